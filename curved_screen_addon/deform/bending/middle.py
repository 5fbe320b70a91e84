"""A hidden empty marks the middle and the size of a bend of several objects, whose nodes can't see each other."""

import numpy as np
from bpy.types import CopyTransformsConstraint, Object

from ...blender.changes import Changes
from ...blender.checks import is_local
from ...blender.context import current
from ...blender.evaluation import showing
from ...blender.hierarchy import HELPER, ancestors, collections_of, new_object
from ...blender.pointers import reparent
from ...blender.versions import fcurves
from ...core.arrays import Array, transformed
from ...nodes.modifier import Inputs
from ..derived_inputs import keyed_values
from .bend_group import (
    bends_on,
    is_controller,
    is_path,
    leading,
    link_of,
    members_of,
    origin_of,
    set_on_group,
)
from .facing import natural_facing
from .flat import CUBE, measure, switched_off

MARKER = "bend middle"


def mark_middle(leader: Inputs, box: Array | None = None) -> None:
    """Marks a box, by default the group's. The marker's location is the middle, and its scale reaches to the sides."""
    low, high = measure(leader, {"Middle": None}).box if box is None else box
    marker = leader["Middle"] or add_marker(origin_of(leader), "Middle")
    marker.matrix_parent_inverse.identity()
    # A scale of zero would mean that there is no marker.
    reach = (high - low) / 2
    marker.location, marker.rotation_euler = (low + high) / 2, (0, 0, 0)
    marker.scale = np.maximum(reach, reach.max() * 1e-6 + 1e-9)
    set_on_group(leader, {"Middle": marker})


def sync_middle(leader: Inputs) -> None:
    """Gives a group what its objects can't each work out alone: a facing, and a marker while it needs one."""
    marker, center, is_held, facing = leader.read("Middle", "Center", "Hold Angle", "Facing")
    is_needed = center != "ORIGIN" or is_held
    if facing == "AUTO" and is_controller(leader.object) and (members := members_of(leader)):
        objects = [origin_of(leader), *(bend.object for bend in members)]
        with switched_off(members), showing(objects) as depsgraph:
            root, *shown = (obj.evaluated_get(depsgraph) for obj in objects)
            leader["Facing"] = natural_facing(root, shown)
    if not marker:
        if is_needed and is_controller(leader.object):
            mark_middle(leader)
    elif not is_needed and not keyed_values(leader, "Center", "Hold Angle"):
        set_on_group(leader, {"Middle": None})
    elif marker.get(HELPER) == MARKER and marker.parent and is_path(marker.parent):
        hang_marker(marker, marker.parent)


def remeasure_groups(changes: Changes) -> None:
    """Measures a group again, where an edit has left its marker behind."""
    updates, leaders = changes.updates, {}
    for obj in changes.objects:
        if obj.animation_data and (obj.data in updates or updates[obj].is_updated_transform):
            # Apply Scale and Set Origin change both, and keep only children in place. A path's marker is none.
            is_applied = is_path(obj) and obj.data in updates and updates[obj].is_updated_transform
            for bend in bends_on(obj):
                if (link := link_of(bend)) and is_applied and not bend["Origin"]:
                    leaders[link.id, link.data_path] = leading(bend), True
                # A controller that is updated too has had a setting changed, or has moved with the whole group.
                elif link and link.id not in updates and _is_still(obj, bend["Origin"] or obj):
                    leaders.setdefault((link.id, link.data_path), (leading(bend), False))
    for leader, is_applied in leaders.values():
        if (
            leader
            and leader["Middle"]
            and is_local(leader["Middle"])
            and (is_applied or leader["Hold Angle"])
        ):
            mark_middle(leader, None if is_applied else _box_after_edit(leader))
            # Otherwise the measuring would count as the next edit.
            current().view_layer.update()


def _box_after_edit(leader: Inputs) -> Array:
    """Measures the group. Animated parts count only as far as it reached before, for one may have flown away."""
    origin, objects = origin_of(leader), [bend.object for bend in members_of(leader)]
    still = [obj for obj in objects if _is_still(obj, origin)]
    box = measure(leader, {"Middle": None}).box
    if len(still) == len(objects):
        return box
    before = transformed(CUBE, np.array(origin.matrix_world.inverted_safe() @ leader["Middle"].matrix_world))
    corners = np.r_[box.clip(before.min(axis=0), before.max(axis=0)), measure(leader, only=still).box]
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _is_still(obj: Object, origin: Object) -> bool:
    """Whether its flat shape, and its place within the group, are the same on every frame."""
    movers = set(ancestors(obj)) - set(ancestors(origin)) | {obj}
    is_keyed = any(fcurves(each) for each in movers - {origin})
    return not (is_keyed or obj.find_armature() or getattr(obj.data, "shape_keys", None))


def copy_marker(marker: Object, origin: Object, role: str) -> Object:
    """Gives a marker to a duplicate, which was made without the hidden one."""
    copy = add_marker(origin, role)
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


def add_marker(origin: Object, role: str) -> Object:
    marker = new_object(f"{origin.name} {role}", None, collections_of(origin))
    marker[HELPER] = MARKER
    marker.hide_viewport = marker.hide_render = True
    hang_marker(marker, origin)
    return marker
