"""Makes, copies and removes the hidden objects between an attachment and its screen."""

from collections.abc import Iterable, Mapping

import bpy
from bpy.types import CopyTransformsConstraint, Mesh, Object
from mathutils import Matrix

from ...blender.checks import has, is_local
from ...blender.hierarchy import (
    ATTACHMENT,
    HELPER,
    ancestors,
    children_by_parent,
    collections_of,
    new_object,
    remove_helper,
)
from ...blender.scratch import claim
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.tree import TreeSpec
from ...screen.model import is_screen, link_to
from ..groups.attach import ANCHOR
from ..groups.conform import DRAPED, SURFACE_BIND
from .record import ANCHOR_HELPER, CARRIER_HELPER, helpers_of, is_go_between, set_parent


def add_anchor(obj: Object, parent: Object, spec: TreeSpec, values: Mapping[str, object]) -> Object:
    """Three vertices, which `spec` keeps on the display."""
    mesh = claim(bpy.data.meshes.new(f"{obj.name} Anchor"))
    mesh.vertices.add(3)
    anchor = _add_helper(obj, ANCHOR_HELPER, mesh, parent)
    # Together these take the screen's shear and scale out, which the child would inherit.
    anchor.constraints.new("LIMIT_ROTATION")
    limit = anchor.constraints.new("LIMIT_SCALE")
    for bound in (f"{end}_{axis}" for end in ("min", "max") for axis in "xyz"):
        setattr(limit, f"use_{bound}", True)
        setattr(limit, bound, 1)
    Inputs.add(anchor, spec, values)
    return anchor


def moves_on(obj: Object, screen: Object) -> bool:
    """Whether its ancestors move it in a way that they don't move the screen."""
    shared = {screen, *ancestors(screen)}
    return any(
        each.animation_data or each.constraints or each.pose for each in ancestors(obj) if each not in shared
    )


def add_carrier(obj: Object, screen: Object) -> Object:
    """A child of the screen that moves as the object's parent does. Call it before the object leaves that parent."""
    carrier = _add_helper(obj, CARRIER_HELPER, None, screen)
    copying = carrier.constraints.new("COPY_TRANSFORMS")
    assert isinstance(copying, CopyTransformsConstraint)
    copying.target, copying.owner_space = obj.parent, "LOCAL"
    copying.subtarget = obj.parent_bone if obj.parent_type == "BONE" else ""
    # What moves the screen as well must not count twice.
    shared = next((each for each in ancestors(obj) if each in (screen, *ancestors(screen))), None)
    if shared:
        copying.target_space, copying.space_object = "CUSTOM", shared
    carrier.matrix_parent_inverse = screen.matrix_world.inverted_safe() @ (
        shared.matrix_world if shared else Matrix()
    )
    return carrier


def _add_helper(obj: Object, kind: str, mesh: Mesh | None, parent: Object) -> Object:
    helper = new_object(f"{obj.name} {kind.title()}", mesh, collections_of(parent))
    helper[HELPER], helper.parent = kind, parent
    helper.hide_viewport = helper.hide_render = True
    return helper


def mend_duplicates() -> None:
    """A duplicate hangs on its original's helpers, which are hidden and so weren't selected. It gets its own."""
    attached = [obj for obj in bpy.data.objects if obj.parent and has(obj, ATTACHMENT) and is_local(obj)]
    taken = set()
    for obj in sorted(attached, key=lambda obj: obj.session_uid):
        if not (helpers := helpers_of(obj)) or not (present := helpers[-1].parent):
            continue
        screen = obj[ATTACHMENT].get("screen") or present
        if is_screen(screen) and (helpers[0] in taken or screen != present):
            _copy_helpers(obj, helpers, screen)
        taken.add(obj.parent)
        obj[ATTACHMENT]["screen"] = screen


def _copy_helpers(obj: Object, helpers: list[Object], screen: Object) -> None:
    parent = screen
    for helper in reversed(helpers):
        copy = helper.copy()
        assert copy
        copy.name, copy.data = f"{obj.name} {helper[HELPER].title()}", helper.data and helper.data.copy()
        set_parent(copy, parent, helper.matrix_parent_inverse, "OBJECT")
        for home in collections_of(screen):
            home.objects.link(copy)
        if find_modifier(copy, ANCHOR):
            Inputs(copy, ANCHOR).update(link_to(screen))
        if find_modifier(copy, SURFACE_BIND):
            Inputs(copy, SURFACE_BIND)["Screen"] = screen
        parent = copy
    set_parent(obj, parent, obj.matrix_parent_inverse.copy())
    for part in (obj, *obj.children_recursive) if find_modifier(parent, SURFACE_BIND) else ():
        if find_modifier(part, DRAPED):
            Inputs(part, DRAPED)["Anchor"] = parent


def remove_idle(helpers: Iterable[Object]) -> None:
    """Of these objects, the helpers on which no attachment hangs any more."""
    if candidates := [obj for obj in helpers if is_go_between(obj) and is_local(obj)]:
        children = children_by_parent()

        def is_idle(helper: Object) -> bool:
            return all(is_go_between(child) and is_idle(child) for child in children[helper])

        for helper in list(filter(is_idle, candidates)):
            remove_helper(helper)
