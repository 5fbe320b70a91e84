"""Bakes and exports, each against itself at a tenth of the size."""

import os
import subprocess
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import bpy

from curved_screen_addon import api
from tests.support.blender import ROOT, add_object, run_in_new_blender
from tests.support.scene import triangle

from .measure import Row, growth

RELEASE_2_0 = "7bd9329"
_TIMED = """
from tests.benchmarks.bench_bake import baking, partial, sketch, triangle
from tests.benchmarks.measure import cost
print("Took", cost(baking(partial(sketch, triangle)), {})[0])
"""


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


def baking(make, **options):
    return lambda size: partial(api.bake, make(size), **options)


def against_release(count):
    """Runs the same bake here and in a checkout of 2.0, each in a new Blender."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        subprocess.run(["git", "archive", "-o", archive, RELEASE_2_0], cwd=ROOT, check=True)
        with tarfile.open(archive) as files:
            files.extractall(Path(folder, "release"), filter="data")
        outputs = [
            run_in_new_blender(_TIMED.format(count), folder, {**os.environ, "PYTHONPATH": str(checkout)})
            for checkout in (ROOT, Path(folder, "release"))
        ]
    ours, peer = (float(output.split("Took")[1].split()[0]) for output in outputs)
    return Row(f"Bake {count:,} mesh strokes", "2.0", ours, peer, 0.5, "CPU ms")


def rows():
    yield against_release(4000)
    meshes, tubes = partial(sketch, triangle), partial(sketch, tube)
    yield from growth("Bake {:,} mesh strokes with Replace", baking(meshes, replace=True), 400)
    yield from growth("Bake {:,} drawn tubes with Replace", baking(tubes, replace=True), 400)
    yield from growth("Bake {:,} mesh strokes", baking(meshes), 400)
    yield from growth("Join {:,} drawn tubes with Replace", baking(tubes, replace=True, join=True), 100)
    yield from growth("Bake {:,} frames of a keyed Amount", baking(unrolling), 100)
    yield from growth(
        "Export {:,} cabinets in four formats", lambda size: partial(export_all, wall(size)), 1000
    )
