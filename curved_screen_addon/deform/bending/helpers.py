"""Keeps each bend's controller and marker with its origin, through Blender's Duplicate and Delete."""

import bpy
from bpy.types import Object

from ...blender.checks import is_local
from ...blender.hierarchy import (
    HELPER,
    Children,
    children_by_parent,
    collections_of,
    new_object,
    remove_helper,
)
from ...blender.pointers import reparent
from ...nodes.modifier import Inputs
from ..derived_inputs import is_current
from ..groups.bend import BEND
from .bend_group import (
    CONTROLLER,
    COPIED,
    bends_on,
    follow,
    follows_fully,
    is_controller,
    leading,
    link_of,
    origin_of,
    set_on_group,
    values_of,
)
from .controller import copy_controller, move_to_controller
from .middle import MARKER, copy_marker, hang_marker, owner_of
from .wrapping import follow_duplicated_object


def sync_helpers(bends: list[Inputs]) -> None:
    """Gives a controller and a marker to the bends that lack their own: duplicates, and those of older files."""
    followers = [bend for bend in bends if link_of(bend)]
    copies: dict[tuple[Object, Object], Object] = {}
    for bend in followers:
        leader = leading(bend)
        if leader and is_local(leader.object) and is_current(leader) and not is_controller(leader.object):
            move_to_controller(leader.object)
            leader = leading(bend)
        if leader:
            _sync_follower(bend, leader, copies)
    leaders = [bend for bend in bends if not link_of(bend)]
    for leader in leaders + [bend for copy in copies.values() for bend in bends_on(copy)]:
        marker, origin = leader["Middle"], origin_of(leader)
        if marker and marker.get(HELPER) == MARKER and owner_of(marker) not in (origin, None):
            set_on_group(leader, {"Middle": copy_marker(marker, origin, "Middle")})
        follow_duplicated_object(leader)


def _sync_follower(bend: Inputs, leader: Inputs, copies: dict[tuple[Object, Object], Object]) -> None:
    """Makes it follow a controller of its own origin. `copies` has those made so far, by original and origin."""
    controller, origin = leader.object, bend["Origin"] or bend.object
    if is_local(controller) and not controller.users and bend.object.users_collection:
        # A script has appended the object alone. A driver is no user, so saving would drop the controller.
        for collection in collections_of(bend.object):
            collection.objects.link(controller)
    if (
        is_controller(controller)
        and controller.parent
        and origin not in (controller.parent, leader["Origin"])
    ):
        # The origin was duplicated with this object, and the controller was not.
        if (controller, origin) not in copies:
            copies[controller, origin] = copy_controller(controller, origin)
        follow(bend, Inputs(copies[controller, origin], BEND, leader.place))
    elif is_current(leader) and not follows_fully(bend, leader):
        follow(bend, leader)
    elif is_current(leader):
        bend.update(values_of(leader, *COPIED))


def remove_left_over() -> None:
    """Removes the helpers that serve nothing any more, and lets go of origins that have been deleted.

    Blender keeps a deleted object, and its children's tie to it, for as long as a modifier points at it.
    """
    helpers = [obj for obj in bpy.data.objects if obj.get(HELPER) in (CONTROLLER, MARKER) and is_local(obj)]
    # One that is in no collection may belong to objects that a script has appended and not yet linked.
    helpers = [helper for helper in helpers if helper.users_collection]
    if not helpers:
        return
    children = children_by_parent()
    present = {obj for siblings in children.values() for obj in siblings}
    bends = [bend for obj in bpy.data.objects if obj.modifiers and obj in present for bend in bends_on(obj)]
    members = [bend for bend in bends if not is_controller(bend.object)]
    in_use = {marker for bend in members for marker in bend.read("Middle", "Around")}
    in_use |= {link.id for link in map(link_of, members) if link}
    for origin in dict.fromkeys(map(owner_of, helpers)):
        if origin and origin not in present:
            if any(bend["Origin"] == origin for bend in members):
                _replace_origin(
                    origin, [helper for helper in helpers if owner_of(helper) == origin], children
                )
            else:
                _orphan(children[origin])
    for helper in helpers:
        if helper not in in_use:
            remove_helper(helper)


def _replace_origin(deleted: Object, helpers: list[Object], children: Children) -> None:
    """Puts an empty in the place of a deleted origin, so that the rest of its group stays as it is."""
    empty = new_object(f"{deleted.name} Origin", None, collections_of(helpers[0]))
    if deleted.parent_type == "OBJECT":
        empty.parent = deleted.parent
    empty.matrix_world = deleted.matrix_world
    empty.empty_display_size = max(deleted.dimensions[:]) / 4 or deleted.empty_display_size
    for child in filter(is_local, children[deleted]):
        reparent(child, empty)
    for helper in helpers:
        if not is_controller(helper):
            hang_marker(helper, empty)
    for obj in filter(is_local, bpy.data.objects):
        for bend in bends_on(obj):
            if bend["Origin"] == deleted:
                bend["Origin"] = empty
    # Its own drivers would go on counting it among the group.
    deleted.animation_data_clear()


def _orphan(children: list[Object]) -> None:
    """Unparents the children of a deleted origin, which Blender would have done but for our pointers."""
    for child in filter(is_local, children):
        world, child.parent = child.matrix_world.copy(), None
        child.matrix_world = world
