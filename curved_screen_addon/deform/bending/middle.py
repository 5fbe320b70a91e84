"""The middle of a bend of several objects. No object's nodes see the others, so a hidden empty marks it."""

import bpy
from bpy.types import Curve, Object

from ...blender.checks import is_local
from ...blender.evaluation import showing
from ...blender.hierarchy import HELPER, collections_of, new_object
from ...nodes.modifier import Inputs
from .bend_group import followers_of, origin_of
from .flat import measure

MARKER = "bend middle"


def mark_middle(leader: Inputs) -> None:
    """As a child of the origin, it stays in place through Apply Scale and Set Origin."""
    place = measure(leader, {"Middle": None}).middle
    marker = leader["Middle"] or _add_marker(origin_of(leader))
    marker.matrix_parent_inverse.identity()
    marker.location = place
    point_at(leader, marker)


def copy_marker(marker: Object, origin: Object) -> Object:
    """For a duplicate that was made without its hidden marker."""
    copy = _add_marker(origin)
    copy.matrix_parent_inverse, copy.matrix_basis = marker.matrix_parent_inverse, marker.matrix_basis
    return copy


def _stop_path(curve: Object) -> None:
    """A new curve is a path for its children, who so depend on its geometry. If it is still, it needn't be."""
    if not (isinstance(curve.data, Curve) and curve.data.use_path and is_local(curve.data)):
        return
    if not curve.data.animation_data:
        children = [obj for obj in bpy.data.objects if obj.parent and obj.parent.data == curve.data]
        with showing(children):
            worlds = [child.matrix_world.copy() for child in children]
        curve.data.use_path = False
        with showing(children):
            for child, world in zip(children, worlds, strict=True):
                above = child.parent.matrix_world
                moved = above.inverted_safe() @ world @ child.matrix_world.inverted_safe() @ above
                child.matrix_parent_inverse = moved @ child.matrix_parent_inverse


def _add_marker(origin: Object) -> Object:
    _stop_path(origin)
    marker = new_object(f"{origin.name} Middle", None, collections_of(origin))
    marker[HELPER] = MARKER
    marker.parent = origin
    marker.hide_viewport = marker.hide_render = True
    return marker


def point_at(leader: Inputs, marker: Object | None) -> None:
    for bend in (leader, *followers_of(leader)):
        bend["Middle"] = marker
