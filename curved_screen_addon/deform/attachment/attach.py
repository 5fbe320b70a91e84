"""Attaches objects that are laid out on the flat screen, and detaches them."""

from typing import Any, NamedTuple

from mathutils import Matrix

from ...core.errors import CurvedScreenError, checked_choice
from ...host.checks import require_editable, require_object
from ...host.evaluation import showing
from ...host.family import ATTACHMENT, Children, children_by_parent
from ...host.scene import HELPER, ancestors
from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import ScreenModel, is_screen
from ..deformable import (
    needs_subdividing,
    require_deformable,
    require_volume,
)
from ..groups.attach import BENT
from ..groups.bend import BEND
from ..stack import remove_modifier, require_removable
from .bent import wrap
from .record import layout_of, remember_layout, remember_parent, restore_parent, screen_of, set_parent
from .rigid import orientation_on, pin, remove_idle_anchors

MODES = ("BEND", "RIGID")


class Plan(NamedTuple):
    """What attaching will do. Making one changes nothing, and carrying it out refuses nothing."""

    screen: Any
    object: Any
    layout: Any
    # Only a rigid attachment has one.
    orientation: Any
    to_unwrap: list[Any]
    # The objects to bend, and whether each has to be subdivided.
    to_wrap: dict[Any, bool]
    skipped: list[str]


def attach(screen_object: Any, obj: Any, mode: str = "BEND") -> list[str]:
    """With its children. Returns why any of those stays flat. Again: changes the mode, or seats it anew."""
    return carry_out([plan(screen_object, obj, mode, children_by_parent())])


def plan(screen_object: Any, obj: Any, mode: str, children: Children) -> Plan:
    screen, mode = ScreenModel(screen_object).object, checked_choice("Mode", mode, MODES)
    _require_movable(obj)
    if obj == screen or obj in ancestors(screen):
        raise CurvedScreenError(f'"{obj.name}" can\'t be attached to itself or to its own child')
    parts = _parts(obj, children)
    bendable, skipped = _bendable(parts) if mode == "BEND" else ([], [])
    to_unwrap = _wrapped([part for part in parts if mode == "RIGID" or _wrapped_on(part) != screen])
    with showing([screen, obj, *bendable]) as depsgraph:
        layout = _layout(screen, obj, depsgraph)
        orientation = orientation_on(screen, obj, layout) if mode == "RIGID" else None
        to_wrap = {}
        for part in bendable:
            require_volume(shown := part.evaluated_get(depsgraph))
            to_wrap[part] = needs_subdividing(part) or needs_subdividing(shown)
    return Plan(screen, obj, layout, orientation, to_unwrap, to_wrap, skipped)


def carry_out(plans: list[Plan]) -> list[str]:
    for screen, obj, layout, orientation, to_unwrap, to_wrap, _ in plans:
        _unwrap(to_unwrap)
        remember_parent(obj)
        remember_layout(obj, layout)
        if orientation is None:
            set_parent(obj, screen, layout)
        else:
            pin(screen, obj, layout, orientation)
        for part, subdivide in to_wrap.items():
            wrap(screen, part, subdivide)
    remove_idle_anchors()
    return [message for planned in plans for message in planned.skipped]


def detach(screen_object: Any, obj: Any) -> None:
    """Back to the shape, the parent and the place that it had before."""
    screen = ScreenModel(screen_object).object
    require_object(obj)
    if screen_of(obj) != screen and _wrapped_on(obj) != screen:
        raise CurvedScreenError(f'"{obj.name}" is not attached to "{screen.name}"')
    release(obj, children_by_parent())
    remove_idle_anchors()


def release(obj: Any, children: Children) -> None:
    """Detach from whichever screen, even one that has been deleted. Leaves an idle anchor behind."""
    _require_movable(obj)
    _unwrap(_wrapped(_parts(obj, children)))
    if ATTACHMENT in obj:
        restore_parent(obj)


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


def _wrapped(parts: list[Any]) -> list[Any]:
    """Those that have our modifier. Refuses if one can't lose it."""
    wrapped = [part for part in parts if find_modifier(part, BENT)]
    for part in wrapped:
        require_removable(Inputs(part, BENT))
    return wrapped


def _unwrap(parts: list[Any]) -> None:
    for part in parts:
        remove_modifier(Inputs(part, BENT))
