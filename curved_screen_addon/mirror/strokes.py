"""New, empty strokes to draw into."""

import bpy
from bpy.types import ID, Curve, Object

from ..blender.checks import is_local
from ..blender.context import current, metres_per_unit, sure
from ..blender.hierarchy import collections_of, new_object
from ..blender.scratch import claim
from ..blender.versions import grease_pencils
from ..core.errors import checked_choice, checked_number
from .mirror import Mirror, new_parent, start_mirror
from .pen import COLOR, INK, new_pencil_material, pen_of
from .settings import LAST_CURVE

KINDS = ("CURVE", "GREASE_PENCIL")
DEFAULT_RADIUS = 0.02


def add_sketch() -> Mirror:
    """Adds an empty at the 3D cursor, mirrored in X, with no strokes yet."""
    parent = new_parent("Sketch")
    parent.matrix_world = current().scene.cursor.matrix
    return start_mirror(parent, adopt=True)


def add_stroke(
    parent: Object, kind: str = "CURVE", radius: float | None = None, color: object = None
) -> Object:
    """Adds an empty stroke to a mirrored parent. Without `radius` and `color`, the last curve's look is continued."""
    Mirror(parent)
    kind = checked_choice("Kind", kind, KINDS)
    radius = None if radius is None else checked_number("Radius", radius, 0)
    color = None if color is None else COLOR.checked(color)
    data = _new_curve(last_curve(parent), radius) if kind == "CURVE" else _new_pencil()
    stroke = new_object("Stroke", data, collections_of(parent))
    stroke.parent = parent
    if kind == "CURVE" and is_local(parent):
        parent[LAST_CURVE] = stroke.name
    if color:
        sure(pen_of(stroke)).color = color
    return stroke


def last_curve(parent: Object) -> Curve | None:
    newest = bpy.data.objects.get(parent.get(LAST_CURVE, ""))
    children = [newest] if newest and newest.parent == parent else parent.children
    curves = [child.data for child in children if child.type == "CURVE" and isinstance(child.data, Curve)]
    return curves[-1] if curves else None


def _new_curve(last: Curve | None, radius: float | None) -> Curve:
    curve = claim(bpy.data.curves.new("Stroke", "CURVE"))
    curve.dimensions, curve.use_fill_caps = "3D", True
    usual = (last and last.bevel_depth) or DEFAULT_RADIUS / metres_per_unit()
    curve.bevel_depth = usual if radius is None else radius
    curve.materials.append(last.materials[0] if last and last.materials else INK.new())
    return curve


def _new_pencil() -> ID:
    pencil = claim(grease_pencils().new("Stroke"))
    layer = pencil.layers.new("Layer", set_active=True)
    layer.frames.new(current().scene.frame_current)
    layer.use_lights = False
    pencil.materials.append(new_pencil_material())
    data: ID = pencil
    return data
