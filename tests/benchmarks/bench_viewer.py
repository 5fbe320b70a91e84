"""Content in Cycles against a plain render of the same things, pixels and samples."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import bpy

from curved_screen_addon import api
from tests.support.blender import add_camera, add_object
from tests.support.viewer import set_sky, use_cycles

from .measure import Row, growth, milliseconds

SIZE, SAMPLES, PAIRS = (720, 240), 16, 7


def seated(pixels):
    use_cycles(1)
    screen = api.add_screen(6, 2, 3, resolution=(pixels // 400, 400))
    screen.add_viewer()
    assert screen.picture
    return screen


def rows():
    yield from against_a_render()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "content.exr")
        for work, job in (
            ("Render {:,} pixels of content", lambda screen: screen.render_content(path)),
            ("Export an ST map of {:,} pixels", lambda screen: screen.export_st_map(path)),
        ):
            yield from growth(work, lambda pixels, job=job: partial(job, seated(pixels)), 200_000)


def against_a_render():
    scene = use_cycles(SAMPLES)
    set_sky((0.4, 0.5, 0.7))
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.7, 0.3, 0))
    bpy.ops.mesh.primitive_plane_add(size=200, location=(0, 0, -1))
    for index in range(21):
        bpy.ops.mesh.primitive_monkey_add(
            location=(index % 7 * 2.2 - 6.6, 2 + index // 7 * 3, index // 7 * 1.4)
        )
    # The camera's frame has the same width and height as the screen, so that both show the same things.
    screen = api.add_screen(6, 2, 8, resolution=SIZE)
    screen.viewer = camera = add_camera((0, -5, 0))
    right, ahead, _ = screen.point_at((1, 0.5))[0] - camera.location
    camera.data.lens = 18 * ahead / right
    screen.object.hide_render = True
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/plain.png"
        pairs = [
            (
                milliseconds(lambda: screen.render_content(Path(folder, "content.png"))),
                milliseconds(lambda: bpy.ops.render.render(write_still=True)),
            )
            for _ in range(PAIRS + 1)
        ]
    ours, plain = map(statistics.median, zip(*pairs[1:], strict=True))
    work = f"Render Content in Cycles, {SIZE[0]} × {SIZE[1]}, {SAMPLES} samples"
    yield Row(work, "A plain render", ours, plain, 1.25)
