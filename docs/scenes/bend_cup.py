"""A flat label, and the same one on a tapered cup and on a ball."""

import math
from typing import Any

import bpy

from curved_screen_addon import api

from . import studio

_OUTLINE = (
    (0, 0),
    (0.028, 0),
    (0.043, 0.108),
    (0.045, 0.109),
    (0.045, 0.112),
    (0.042, 0.112),
    (0.027, 0.003),
)


def _label(x: float, y: float, z: float) -> Any:
    band = studio.box("Label", (x, y, z), (0.1, 0.0003, 0.045), studio.material("Band", (0.5, 0.09, 0.02)))
    ink, upright = studio.material("Ink", (1, 0.9, 0.7)), (math.pi / 2, 0, 0)
    for body, size, height in (("COFFEE", 0.018, 0.007), ("fresh every day", 0.0095, -0.011)):
        studio.text(body, size, ink, parent=band, location=(0, -0.0004, height), rotation_euler=upright)
    return band


def build() -> None:
    studio.stage(size=0.25)
    mesh = bpy.data.meshes.new("Cup")
    mesh.from_pydata([(r, 0, z) for r, z in _OUTLINE], [(i, i + 1) for i in range(len(_OUTLINE) - 1)], [])
    mesh.materials.append(studio.material("Paper", (0.75, 0.73, 0.68)))
    cup = studio.add("Cup", mesh, location=(0, 0, 0))
    cup.modifiers.new("Lathe", "SCREW").steps = cup.modifiers[0].render_steps = 96
    cup.modifiers.new("Edges", "EDGE_SPLIT")
    _label(-0.115, 0, 0.056)
    api.bend(_label(0, -0.15, 0.056)).wrap_around(cup)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=0.055, location=(0.115, 0, 0.055))
    bpy.ops.object.shade_smooth()
    ball = bpy.context.object
    ball.data.materials.append(studio.material("Glaze", (0.03, 0.12, 0.35), 0.2))
    api.bend(_label(0.07, -0.15, 0.065)).wrap_around(ball)
    studio.camera((0, -0.52, 0.16), (0, 0, 0.055))
