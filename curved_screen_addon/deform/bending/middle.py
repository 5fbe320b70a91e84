"""The middle of a bend of several objects. No object's nodes see the others, so a hidden empty marks it."""

from bpy.types import CopyTransformsConstraint, Object

from ...blender.hierarchy import HELPER, new_object
from ...blender.pointers import reparent
from ...nodes.modifier import Inputs
from ..derived_inputs import keyed_values
from .bend_group import followers_of, is_controller, is_path, origin_of
from .controller import collections_beside
from .flat import measure

MARKER = "bend middle"


def mark_middle(leader: Inputs) -> None:
    """Measures the middle of the group as it is now, and puts the marker there."""
    place = measure(leader, {"Middle": None}).middle
    marker = leader["Middle"] or _add_marker(origin_of(leader))
    marker.matrix_parent_inverse.identity()
    marker.location = place
    point_at(leader, marker)


def sync_middle(leader: Inputs) -> None:
    """Gives a group a marker while its Center is Middle, and none otherwise."""
    marker, center = leader.read("Middle", "Center")
    if not marker:
        if center == "MIDDLE" and is_controller(leader.object):
            mark_middle(leader)
    elif center == "ORIGIN" and not keyed_values(leader, "Center"):
        point_at(leader, None)
    elif marker.get(HELPER) == MARKER and marker.parent and is_path(marker.parent):
        hang_marker(marker, marker.parent)


def point_at(leader: Inputs, marker: Object | None) -> None:
    for bend in (leader, *followers_of(leader)):
        bend["Middle"] = marker


def copy_marker(marker: Object, origin: Object) -> Object:
    """Gives a marker to a duplicate, which was made without the hidden one."""
    copy = _add_marker(origin)
    copy.matrix_parent_inverse, copy.matrix_basis = marker.matrix_parent_inverse, marker.matrix_basis
    return copy


def hang_marker(marker: Object, origin: Object) -> None:
    """Makes the marker the origin's child, which stays in place through Apply Scale and Set Origin.

    A path's child waits for the path's geometry, which waits for the marker. There a constraint stands in.
    """
    marker.constraints.clear()
    if not is_path(origin):
        reparent(marker, origin)
        return
    marker.matrix_basis = marker.matrix_parent_inverse @ marker.matrix_basis
    marker.parent = None
    constraint = marker.constraints.new("COPY_TRANSFORMS")
    assert isinstance(constraint, CopyTransformsConstraint)
    constraint.target, constraint.mix_mode = origin, "BEFORE_FULL"


def owner_of(helper: Object) -> Object | None:
    """Returns the origin that a controller or a marker belongs to."""
    targets = (each.target for each in helper.constraints if isinstance(each, CopyTransformsConstraint))
    return helper.parent or next(targets, None)


def _add_marker(origin: Object) -> Object:
    marker = new_object(f"{origin.name} Middle", None, collections_beside(origin))
    marker[HELPER] = MARKER
    marker.hide_viewport = marker.hide_render = True
    hang_marker(marker, origin)
    return marker
