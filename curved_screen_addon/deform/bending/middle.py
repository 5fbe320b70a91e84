"""A hidden empty marks the middle and the size of a bend of several objects, whose nodes can't see each other."""

import numpy as np
from bpy.types import CopyTransformsConstraint, Object

from ...blender.changes import Changes
from ...blender.checks import is_local
from ...blender.context import current
from ...blender.evaluation import showing
from ...blender.hierarchy import HELPER, collections_of, new_object
from ...blender.pointers import reparent
from ...blender.versions import fcurves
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
from .flat import measure, switched_off

MARKER = "bend middle"


def mark_middle(leader: Inputs) -> None:
    """Measures the group as it is now. The marker's location is the middle, and its scale reaches to the sides."""
    low, high = measure(leader, {"Middle": None}).box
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
                elif link and link.id not in updates:
                    leaders.setdefault((link.id, link.data_path), (leading(bend), False))
    for leader, is_applied in leaders.values():
        if not (leader and leader["Middle"] and is_local(leader["Middle"])):
            continue
        if is_applied or (leader["Hold Angle"] and _is_still(leader)):
            mark_middle(leader)
            # Otherwise the measuring would count as the next edit.
            current().view_layer.update()


def _is_still(leader: Inputs) -> bool:
    """Whether the group's flat shape is the same on every frame. If not, its size would depend on the last edit's."""
    origin = origin_of(leader)
    for obj in (bend.object for bend in members_of(leader)):
        if (obj != origin and fcurves(obj)) or obj.find_armature() or getattr(obj.data, "shape_keys", None):
            return False
    return True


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
