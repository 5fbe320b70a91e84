"""Bakes and exports, each against itself at a tenth of the size."""

import tempfile
from functools import partial
from pathlib import Path

import bpy

from curved_screen_addon import api
from tests.support.blender import add_object
from tests.support.scene import triangle

from .measure import Row, empty_file, milliseconds

GROWTH, ROUNDS = 12, 5


def tube(name):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", 0.02, True
    line = curve.splines.new("POLY")
    line.points.add(19)
    line.points.foreach_set("co", [value for n in range(20) for value in (n / 20, 0, n * n / 400, 1)])
    return curve


def sketch(make, count):
    parent = add_object("Sketch")
    for index in range(count):
        add_object("Stroke", make("Stroke"), parent=parent, location=(1 + index / 10, 0, 0))
    return api.mirror_children(parent).parent


def unrolling(frames):
    screen, bpy.context.scene.frame_end = api.add_screen(), frames
    for frame, screen.amount in ((1, 0), (frames, 1)):
        screen.keyframe("amount", frame)
    return screen.object


def wall(cabinets):
    return api.add_led_wall(cabinets // 20, 20, cabinet_pixels=(8, 8), joint_angle=0.005)


def export_all(screen):
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("glb", "fbx", "obj", "csv"):
            screen.export(Path(folder, f"wall.{suffix}"))


JOBS = (
    ("Bake {:,} mesh strokes with Replace", 400, partial(sketch, triangle), partial(api.bake, replace=True)),
    ("Bake {:,} drawn tubes with Replace", 400, partial(sketch, tube), partial(api.bake, replace=True)),
    ("Bake {:,} mesh strokes", 400, partial(sketch, triangle), api.bake),
    (
        "Join {:,} drawn tubes with Replace",
        100,
        partial(sketch, tube),
        partial(api.bake, replace=True, join=True),
    ),
    ("Bake {:,} frames of a keyed Amount", 100, unrolling, api.bake),
    ("Export {:,} cabinets to glTF, nDisplay, disguise and CSV", 1000, wall, export_all),
)


def timed(make, job, size):
    empty_file()
    subject = make(size)
    bpy.context.view_layer.update()
    return milliseconds(lambda: (job(subject), bpy.context.view_layer.update()))


def rows():
    for work, size, make, job in JOBS:
        rounds = [[timed(make, job, each) for each in (size, 10 * size)] for _ in range(ROUNDS)]
        small, large = (sorted(times)[ROUNDS // 2] for times in zip(*rounds, strict=True))
        yield Row(work.format(10 * size), f"{size:,} of them", large, small, GROWTH)
