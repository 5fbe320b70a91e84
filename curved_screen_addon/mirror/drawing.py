"""New, empty strokes to draw into."""

from typing import Any

import bpy

from ..core.errors import CurvedScreenError, checked_choice, checked_number
from ..host.scene import metres_per_unit
from ..host.versions.curves import grease_pencils
from .mirror import Mirror, start_mirror
from .survey import Survey, editable

KINDS = ("CURVE", "GREASE_PENCIL")
DEFAULT_RADIUS = 0.02


def add_sketch() -> Mirror:
    """An empty at the 3D cursor, mirrored in X, with no strokes yet."""
    context: Any = bpy.context
    homes = _active_homes()
    parent = bpy.data.objects.new("Sketch", None)
    parent.matrix_world = context.scene.cursor.matrix
    parent.empty_display_size = 0.2 / metres_per_unit()
    for home in homes:
        home.objects.link(parent)
    return start_mirror(parent)


def add_stroke(parent: Any, kind: str = "CURVE", radius: float | None = None) -> Any:
    """A child of a mirrored parent. `radius` is a curve's; without it, the last curve's look is continued."""
    Mirror(parent)
    kind = checked_choice("Kind", kind, KINDS)
    radius = None if radius is None else checked_number("Radius", radius, 0)
    survey = Survey()
    homes = editable(survey.homes(parent)) or _active_homes()
    curves = [child for child in survey.children.get(parent, ()) if child.type == "CURVE"]
    data = _new_curve(curves[-1].data if curves else None, radius) if kind == "CURVE" else _new_pencil()
    stroke = bpy.data.objects.new("Stroke", data)
    stroke.parent = parent
    for home in homes:
        home.objects.link(stroke)
    return stroke


def _active_homes() -> list[Any]:
    collection: Any = bpy.context.collection
    if not editable(frozenset([collection])):
        raise CurvedScreenError(f'The collection "{collection.name}" is linked: choose a local one')
    return [collection]


def _new_curve(last: Any, radius: float | None) -> Any:
    curve: Any = bpy.data.curves.new("Stroke", "CURVE")
    curve.dimensions, curve.use_fill_caps = "3D", True
    usual = (last and last.bevel_depth) or DEFAULT_RADIUS / metres_per_unit()
    curve.bevel_depth = usual if radius is None else radius
    for material in last.materials if last else ():
        curve.materials.append(material)
    return curve


def _new_pencil() -> Any:
    scene: Any = bpy.context.scene
    pencil = grease_pencils().new("Stroke")
    pencil.layers.new("Layer", set_active=True).frames.new(scene.frame_current)
    ink = bpy.data.materials.new("Ink")
    bpy.data.materials.create_gpencil_data(ink)
    pencil.materials.append(ink)
    return pencil
