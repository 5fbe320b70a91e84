"""A 270° LED volume that shows its pixel map, around a chrome ball and a grey one."""

import math

import bpy

from curved_screen_addon import api

from . import studio


def build() -> None:
    studio.stage(size=12)
    wall = api.add_led_wall(columns=60, rows=8, preset="ROE BP2V2")
    wall.arc_angle = math.radians(270)
    wall.object.location = (0, wall.radius, wall.height / 2)
    for x, colour, roughness, metallic in ((-0.9, 0.9, 0.03, 1), (0.9, 0.5, 0.6, 0)):
        bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32, radius=0.7, location=(x, -0.5, 0.7))
        bpy.ops.object.shade_smooth()
        bpy.context.object.data.materials.append(studio.material("Ball", (colour,) * 3, roughness, metallic))
    studio.camera((1.2, -16.5, 6.6), (0, 0, 0.7), lens=36)
