"""A welded hull under Subdivision, with a wing and a fin that are modelled on one side."""

from typing import Any

import bpy

from curved_screen_addon import api

from . import studio


def taper(obj: Any, axis: int, side: int, scale: studio.Point, shift: studio.Point) -> None:
    """Scales and moves one end of a box."""
    for vertex in obj.data.vertices:
        if vertex.co[axis] * side > 0:
            vertex.co = [part * size + step for part, size, step in zip(vertex.co, scale, shift, strict=True)]


def build() -> None:
    white = studio.material("Hull", (0.75, 0.78, 0.82), 0.3, metallic=0.3)
    orange = studio.material("Wing", (0.95, 0.25, 0.03), 0.35)
    hull = studio.box("Hull", (0, 0, 1), (1.5, 5.5, 1.1), white)
    taper(hull, 1, -1, (0.35, 1.2, 0.3), (0, 0, -0.15))
    hull.modifiers.new("Subdivision", "SUBSURF").render_levels = 4
    hull.data.shade_smooth()
    wing = studio.box("Wing", (1.3, 0.3, 0.95), (2.2, 1.9, 0.1), orange)
    taper(wing, 0, 1, (1, 0.3, 0.4), (0, 1.1, 0.2))
    fin = studio.box("Fin", (0.3, 1.4, 1.6), (0.07, 1.0, 0.9), orange)
    taper(fin, 2, 1, (0.5, 0.4, 1), (0.3, 0.6, 0))
    for part in (wing, fin):
        part.modifiers.new("Bevel", "BEVEL").width = 0.015
    api.mirror_objects([hull, wing, fin]).weld(hull)
    bpy.context.view_layer.update()
    studio.stage(size=5)
    studio.camera((4.2, -7.2, 4.6), (0, 0.1, 0.85), lens=48)
