"""Makes, copies and removes the hidden objects between an attachment and its screen."""

from collections.abc import Iterable, Mapping
from typing import cast

import bpy
from bpy.types import CopyTransformsConstraint, Mesh, Object

from ...blender.checks import is_local
from ...blender.hierarchy import (
    ATTACHMENT,
    HELPER,
    Survey,
    ancestors,
    collections_of,
    new_object,
    remove_helper,
)
from ...blender.pointers import reparent
from ...blender.scratch import claim, copy_of
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.tree import TreeSpec
from ...screen.model import is_screen, link_to
from ..groups.attach import ANCHOR
from ..groups.conform import CONFORMED, SURFACE_BIND
from .record import ANCHOR_HELPER, CARRIER_HELPER, TARGET_HELPER, helpers_of, is_go_between


def add_helper(obj: Object, kind: str, parent: Object, mesh: Mesh | None = None) -> Object:
    # A search of a collection takes longer the later an object has joined it, so this looks for the screen.
    screen = next((each for each in (parent, *ancestors(parent)) if not is_go_between(each)), parent)
    helper = new_object(f"{obj.name} {kind.title()}", mesh, collections_of(screen))
    helper[HELPER], helper.parent = kind, parent
    helper.hide_viewport = helper.hide_render = True
    return helper


def add_anchor(obj: Object, parent: Object, spec: TreeSpec, values: Mapping[str, object]) -> Object:
    """Adds a mesh of three vertices, which `spec` keeps on the display."""
    mesh = claim(bpy.data.meshes.new(f"{obj.name} Anchor"))
    mesh.vertices.add(3)
    anchor = add_helper(obj, ANCHOR_HELPER, parent, mesh)
    # Together these take the screen's shear and scale out, which the child would inherit.
    anchor.constraints.new("LIMIT_ROTATION")
    limit = anchor.constraints.new("LIMIT_SCALE")
    for bound in (f"{end}_{axis}" for end in ("min", "max") for axis in "xyz"):
        setattr(limit, f"use_{bound}", True)
        setattr(limit, bound, 1)
    Inputs.add(anchor, spec, values)
    return anchor


def needs_carrier(obj: Object, screen: Object) -> bool:
    """Tells whether the object's ancestors move it in a way that they don't move the screen."""
    shared = {screen, *ancestors(screen)}
    return any(
        each.animation_data or each.constraints or each.pose for each in ancestors(obj) if each not in shared
    )


def add_carrier(obj: Object, screen: Object) -> Object:
    """Adds a child of the screen that moves as the object's parent does. Call it while that is still the parent."""
    carrier = add_helper(obj, CARRIER_HELPER, screen)
    copying = cast(CopyTransformsConstraint, carrier.constraints.new("COPY_TRANSFORMS"))
    copying.target, copying.owner_space = obj.parent, "LOCAL"
    copying.subtarget = obj.parent_bone if obj.parent_type == "BONE" else ""
    carrier.matrix_parent_inverse = screen.matrix_world.inverted_safe()
    # What moves the screen as well must not count twice.
    if shared := next((each for each in ancestors(obj) if each in (screen, *ancestors(screen))), None):
        copying.target_space, copying.space_object = "CUSTOM", shared
        carrier.matrix_parent_inverse @= shared.matrix_world
    return carrier


def separate_duplicates(attachments: list[Object], survey: Survey) -> None:
    """Gives each duplicate helpers of its own. Its original's are hidden, so Blender didn't duplicate them."""
    taken = set()
    for obj in sorted(attachments, key=lambda obj: obj.session_uid):
        helpers = helpers_of(obj)
        if not helpers or not (present := helpers[-1].parent):
            continue
        screen = obj[ATTACHMENT].get("screen") or present
        if is_screen(screen) and (helpers[0] in taken or screen != present):
            _copy_helpers(obj, helpers, screen)
            survey.forget()
        taken.add(obj.parent)


def _copy_helpers(obj: Object, helpers: list[Object], screen: Object) -> None:
    parent = screen
    for helper in reversed(helpers):
        copy = copy_of(helper)
        copy.name = f"{obj.name} {helper[HELPER].title()}"
        if helper.data:
            copy.data = copy_of(helper.data)
        reparent(copy, parent)
        for collection in collections_of(screen):
            collection.objects.link(copy)
        parent = copy
    reparent(obj, parent)
    if find_modifier(parent, ANCHOR):
        Inputs(parent, ANCHOR).update({**link_to(screen), "Layout": parent.parent})
    if find_modifier(parent, SURFACE_BIND):
        Inputs(parent, SURFACE_BIND)["Screen"] = screen
        for part in (obj, *obj.children_recursive):
            if find_modifier(part, CONFORMED):
                Inputs(part, CONFORMED)["Anchor"] = parent


def remove_idle(helpers: Iterable[Object], survey: Survey) -> None:
    """Removes those of the helpers on which no attachment hangs any more."""

    def is_idle(helper: Object) -> bool:
        return all(is_go_between(child) and is_idle(child) for child in survey.children[helper])

    idle = []
    for helper in dict.fromkeys(helpers):
        # A target is needed for as long as its anchor is.
        needed_for = helper.parent if helper.get(HELPER) == TARGET_HELPER and helper.parent else helper
        if is_go_between(helper) and is_local(helper) and is_idle(needed_for):
            idle.append(helper)
    for helper in idle:
        remove_helper(helper)
        survey.forget()
