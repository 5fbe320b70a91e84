"""A curved screen, a mirrored sketch, and a corner billboard that plays content rendered for the camera."""

import math
import tempfile
from pathlib import Path

import bpy

from curved_screen_addon import api

from . import studio
from .billboard import add_billboard
from .sketch_file import write_sketch


def _add_screen() -> None:
    screen = api.add_screen(width=11.2, height=6.3, radius=6.5, thickness=0.15)
    screen.object.location, screen.object.rotation_euler.z = (-17.6, 0.5, 3.6), math.radians(32)
    for frame, amount in ((1, 1), (48, 0), (96, 1)):
        screen.amount = amount
        screen.keyframe("amount", frame)


def _add_sketch(folder: str) -> None:
    path = Path(folder, "Butterfly.tilt")
    write_sketch(path)
    root = api.import_tilt(path)
    root.location, root.scale, root.rotation_euler.z = (-8.1, -2.5, -1.2), (4.2,) * 3, math.radians(10)


def build() -> None:
    scene, billboard = bpy.context.scene, add_billboard()
    studio.stage(size=24)
    studio.light((2, -14, 9), (-4, 0, 4), 0.5)
    viewer = scene.camera = billboard.viewer
    viewer.location, viewer.data.lens = (3.5, -30, 4.6), 42
    studio.aim(viewer, (-9.3, 0, 3.7))
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 8, 4
    scene.frame_end = 96
    with tempfile.TemporaryDirectory() as folder:
        billboard.preview_content(billboard.render_content(Path(folder, "Content.png"))).pack()
        content = bpy.data.collections["Billboard Content"]
        content.hide_render = content.hide_viewport = True
        _add_sketch(folder)
    _add_screen()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(-2.05, 2.05, 1.6), scale=(3.7, 3.7, 3.2))
    bpy.context.object.name = "Plinth"
    bpy.context.object.data.materials.append(studio.material("Plinth", (0.04, 0.045, 0.055)))
