"""A curved screen, a mirrored sketch, and a corner billboard that plays content rendered for the camera."""

import math
import tempfile
from pathlib import Path

import bpy

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of

from . import studio
from .billboard import add_billboard
from .sketch_file import write_sketch
from .studio import Point

# The camera looks at the billboard's corner, which stands at the origin.
BEARING, DISTANCE, FLOOR = math.radians(40), 23, 2.5
SILVER = 0.4, 0.42, 0.47, 1


def _in_view(left: float, distance: float, height: float) -> Point:
    """From the camera: degrees to the left of the corner, how far, and how high above the floor."""
    heading = BEARING + math.radians(left)
    x = DISTANCE * math.sin(BEARING) - distance * math.sin(heading)
    return x, distance * math.cos(heading) - DISTANCE * math.cos(BEARING), FLOOR + height


def _add_screen() -> None:
    screen = api.add_screen(width=7.36, height=4.14, radius=4, thickness=0.12, shading="GLASS")
    screen.update({"bezel": 0.11, "chin": 0.24, "corner_radius": 0.1, "roughness": 0.08})
    node_tree_of(screen.object.material_slots[1].material).nodes["Principled BSDF"].inputs[
        0
    ].default_value = SILVER
    screen.object.location, screen.object.rotation_euler.z = _in_view(27.4, 27, 2.5), math.radians(82)
    for frame, amount in ((1, 1), (48, 0), (96, 1)):
        screen.amount = amount
        screen.keyframe("amount", frame)


def _add_sketch(folder: str) -> None:
    path = Path(folder, "Butterfly.tilt")
    write_sketch(path)
    root = api.import_tilt(path)
    root.location, root.scale = _in_view(12.9, 23, -1.05), (2.9,) * 3
    root.rotation_euler.z = math.radians(48)


def build() -> None:
    scene, billboard = bpy.context.scene, add_billboard()
    studio.stage(size=24, floor=FLOOR)
    studio.light(_in_view(0, 10, 7), _in_view(8, 23, 2), 0.5)
    viewer = scene.camera = billboard.viewer
    viewer.location, viewer.data.lens = _in_view(0, 0, 1.7), 45
    studio.aim(viewer, _in_view(14.4, 23, 1.7))
    # From this high a viewer, the ring would pass the display's lower edge.
    for name in ("Planet", "Ring"):
        bpy.data.objects[name].location.z += 0.35
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 8, 4
    scene.frame_end = 96
    with tempfile.TemporaryDirectory() as folder:
        billboard.preview_content(billboard.render_content(Path(folder, "Content.png"))).pack()
        content = bpy.data.collections["Billboard Content"]
        content.hide_render = content.hide_viewport = True
        _add_sketch(folder)
    _add_screen()
    # A tall light, for the glass to reflect.
    strip = studio.light(_in_view(40, 6, 4), _in_view(27.4, 27, 2.5), 0.16)
    strip.data.shape, strip.data.size, strip.data.size_y = "RECTANGLE", 6, 8
    paint = studio.material("Plinth", (0.02, 0.023, 0.032))
    studio.box("Plinth", (-2.1, 2.1, FLOOR + 0.35), (3.5, 3.5, 0.7), paint)


def render(path: Path) -> None:
    studio.render(path, (1400, 520))
