"""A curved menu with bent labels and buttons, and rigid dials."""

import math
from typing import Any

import bpy

from curved_screen_addon import api

from . import studio

_UPRIGHT = (math.pi / 2, 0, 0)
_HEIGHT = 0.75


def _label(body: str, size: float, x: float, z: float, ink: Any) -> Any:
    return studio.text(body, size, ink, 0.003, location=(x, -0.04, _HEIGHT + z), rotation_euler=_UPRIGHT)


def _button(x: float, z: float, size: tuple[float, float], paint: Any) -> Any:
    obj = studio.box("Button", (x, -0.015, _HEIGHT + z), (size[0], 0.03, size[1]), paint)
    bevel = obj.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments = 0.012, 4
    return obj


def build() -> None:
    studio.stage(size=3)
    screen = api.add_screen(width=3.2, height=1.1, radius=1.7, thickness=0.02)
    screen.object.location.z, screen.corner_radius = _HEIGHT, 0.1
    screen.object.data.materials[0] = studio.material("Glass", (0.015, 0.03, 0.08), roughness=0.35, glow=0.8)
    white = studio.material("White", (0.9, 0.95, 1), glow=0.9)
    blue = studio.material("Blue", (0.03, 0.16, 0.5), roughness=0.3, glow=0.35)
    orange = studio.material("Orange", (1, 0.3, 0.04), roughness=0.3, glow=0.6)
    screen.attach(_label("Choose a world", 0.24, 0, 0.35, white))
    for index, name in enumerate(("Forest", "Harbour", "Orbit", "Desert")):
        x = (index - 1.5) * 0.76
        screen.attach(_button(x, -0.02, (0.68, 0.34), orange if name == "Orbit" else blue))
        screen.attach(_label(name, 0.15, x, -0.02, white))
    screen.attach(_button(0, -0.37, (2.9, 0.025), blue))
    for x in (-1.2, 0.38, 1.2):
        bpy.ops.mesh.primitive_cylinder_add(
            radius=0.055, depth=0.06, location=(x, -0.03, _HEIGHT - 0.37), rotation=_UPRIGHT
        )
        dial: Any = bpy.context.object
        dial.data.materials.append(orange if x == 0.38 else white)
        screen.attach(dial, "RIGID")
    studio.camera((0.9, -4.6, 1.75), (0, -0.3, _HEIGHT - 0.12), lens=43)
