"""Text that arches round a coin, and text that closes a ring."""

import math

import bpy

from curved_screen_addon import api

from . import studio


def build() -> None:
    studio.stage(size=5)
    gold = studio.material("Gold", (1, 0.6, 0.15), 0.4, metallic=0.5)
    bpy.ops.mesh.primitive_cylinder_add(vertices=128, radius=1.15, depth=0.1, location=(-1.4, 0, 0.05))
    bpy.context.object.data.materials.append(studio.material("Enamel", (0.03, 0.12, 0.35), 0.35))
    studio.text("360", 0.6, gold, 0.02, location=(-1.4, 0, 0.11))
    for body, radius in (("ROUND A COIN", 0.88), ("IN ITS OWN PLANE", -0.88)):
        arch = studio.text(body, 0.3, gold, 0.02, location=(-1.4, radius, 0.11))
        api.bend(arch, radius=radius, arch=True, center="MIDDLE")
    ring = studio.text("AND ALL THE WAY ROUND ·", 0.5, gold, 0.02, location=(1.4, -1, 0.2))
    ring.rotation_euler.x = math.pi / 2
    api.bend(ring, angle=math.radians(-352), center="MIDDLE")
    studio.camera((0, -5.6, 5.6), (0, -0.1, 0))
