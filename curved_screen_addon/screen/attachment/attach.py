"""Attaches objects that are laid out on the flat screen, and detaches them."""

from typing import Any

from mathutils import Matrix

from ...core.errors import CurvedScreenError, checked_choice
from ...nodes.attach import BENT
from ...nodes.bend import BEND
from ...nodes.modifier import Inputs, find_modifier, require_editable, require_object
from ..deformable import (
    needs_subdividing,
    remove_modifier,
    require_deformable,
    require_removable,
    require_volume,
)
from ..evaluation import showing
from ..family import ATTACHMENT, HELPER, Children, ancestors, children_by_parent
from ..model import ScreenModel, is_screen
from .bent import wrap
from .record import (
    attachment_of,
    is_anchor,
    layout_of,
    remember_layout,
    remember_parent,
    restore_parent,
    screen_of,
    set_parent,
)
from .rigid import pin, remove_idle_anchors

MODES = ("BEND", "RIGID")


def attach(screen_object: Any, obj: Any, mode: str = "BEND") -> list[str]:
    """With its children. Returns why any of those stays flat. Again: changes the mode, or seats it anew."""
    screen, mode = ScreenModel(screen_object).object, checked_choice("Mode", mode, MODES)
    _require_movable(obj)
    if obj == screen or obj in ancestors(screen):
        raise CurvedScreenError(f'"{obj.name}" can\'t be attached to itself or to its own child')
    parts = _parts(obj, children_by_parent())
    bendable, skipped = _bendable(parts) if mode == "BEND" else ([], [])
    with showing([screen, obj, *bendable]) as depsgraph:
        layout = _layout(screen, obj, depsgraph)
        for part in bendable:
            require_volume(part.evaluated_get(depsgraph))
        subdivides = {
            part: needs_subdividing(part) or needs_subdividing(part.evaluated_get(depsgraph))
            for part in bendable
        }
    is_again = screen_of(obj) == screen
    orientation = obj.matrix_parent_inverse.to_3x3() if is_again and is_anchor(obj.parent) else None
    _unwrap([part for part in parts if mode == "RIGID" or _wrapped_on(part) != screen])
    remember_parent(obj)
    remember_layout(obj, layout)
    if mode == "RIGID":
        pin(screen, obj, layout, orientation)
    else:
        set_parent(obj, screen, layout)
        for part, subdivide in subdivides.items():
            wrap(screen, part, subdivide)
    remove_idle_anchors(children_by_parent())
    return skipped


def detach(screen_object: Any, obj: Any) -> None:
    """Back to the shape, the parent and the place that it had before."""
    screen = ScreenModel(screen_object).object
    require_object(obj)
    if screen_of(obj) != screen and _wrapped_on(obj) != screen:
        raise CurvedScreenError(f'"{obj.name}" is not attached to "{screen.name}"')
    release(obj)


def release(obj: Any) -> None:
    """Detach from whichever screen, even one that has been deleted."""
    _require_movable(obj)
    if not is_attached(obj):
        owner = attachment_of(obj)
        hint = f': it follows "{owner.name}"' if owner else ""
        raise CurvedScreenError(f'"{obj.name}" is not attached{hint}')
    _unwrap(_parts(obj, children_by_parent()))
    if ATTACHMENT in obj:
        restore_parent(obj)
    remove_idle_anchors(children_by_parent())


def is_attached(obj: Any) -> bool:
    return obj is not None and bool(ATTACHMENT in obj or find_modifier(obj, BENT))


def _require_movable(obj: Any) -> None:
    require_editable(obj)
    if obj.get(HELPER):
        raise CurvedScreenError(f'"{obj.name}" is one of Curved Screen\'s own helpers')


def _wrapped_on(obj: Any) -> Any:
    return Inputs(obj, BENT)["Screen"] if find_modifier(obj, BENT) else None


def _parts(obj: Any, children: Children) -> list[Any]:
    """The object and its descendants, short of those that follow another screen among them."""
    parts = [obj]
    for part in parts:
        if not is_screen(part):
            parts += [child for child in children[part] if not child.get(HELPER)]
    return parts


def _bendable(parts: list[Any]) -> tuple[list[Any], list[str]]:
    bendable, skipped = [], []
    for part in parts:
        try:
            if is_screen(part) or find_modifier(part, BEND):
                raise CurvedScreenError(f'"{part.name}" has a curve of its own')
            if part.type != "EMPTY" or part.instance_collection or len(parts) == 1:
                require_deformable(part)
                bendable.append(part)
        except CurvedScreenError as error:
            skipped.append(str(error))
    if not bendable:
        reasons = "; ".join(skipped) or f'"{parts[0].name}" has no geometry that can be bent'
        raise CurvedScreenError(f"{reasons}{'' if parts[0].library else ': attach it as Rigid'}")
    return bendable, skipped


def _layout(screen: Any, obj: Any, depsgraph: Any) -> Any:
    """The parent inverse that keeps the object where it is, as a child of the screen."""
    if screen_of(obj) == screen:
        return layout_of(obj)
    world, shown = screen.evaluated_get(depsgraph).matrix_world, obj.evaluated_get(depsgraph)
    if min(axis.length for axis in world.to_3x3().col) == 0:
        raise CurvedScreenError(f'"{screen.name}" has a scale of zero, so nothing can be laid out on it')
    if not obj.parent:
        above = Matrix()
    elif obj.parent_type == "OBJECT":
        above = shown.parent.matrix_world @ obj.matrix_parent_inverse
    else:
        above = shown.matrix_world @ shown.matrix_basis.inverted_safe()
    return world.inverted_safe() @ above


def _unwrap(parts: list[Any]) -> None:
    modifiers = {part: modifier for part in parts if (modifier := find_modifier(part, BENT))}
    for part, modifier in modifiers.items():
        require_removable(part, modifier)
    for part, modifier in modifiers.items():
        remove_modifier(part, modifier)
