"""Attaches objects to a screen, and detaches them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...blender.checks import has, require_editable, require_object
from ...blender.evaluation import showing
from ...blender.handlers import paused
from ...blender.hierarchy import ATTACHMENT, HELPER, Children, ancestors, children_by_parent
from ...core.errors import CurvedScreenError, checked_choice
from ...nodes.modifier import Inputs
from ...screen.model import ScreenModel, is_screen
from ..bending.bend_group import bends_on
from ..deformable import (
    DEFORMABLE,
    is_generated,
    needs_subdividing,
    require_deformable,
    require_volume,
    wrapping_of,
)
from ..dependencies import carried_among, cutters_among
from ..stack import remove_modifier, require_removable
from .bent import wrap
from .drag_freeze import let_go
from .helpers import add_carrier, moves_on, remove_idle
from .record import attachment_of, helpers_of, is_anchor, remember, restore_parent, screen_of, set_parent
from .rigid import is_pinned, laid_flat, pin
from .surface_bind import SurfacePoint, add_seat, facing_turn, foot_of, seat_space

MODES = ("BEND", "RIGID")
# Looking the children up takes a pass over the file, so it is done once, and only if needed.
Family = Callable[[], Children]


class AttachPlan(NamedTuple):
    """What attaching will do. Making one changes nothing, and carrying it out refuses nothing."""

    screen: Object
    object: Object
    mode: str
    # In the world: the screen, and the object's parent space were the screen flat.
    world: Matrix
    above: Matrix
    # Only on a screen that has no flat state.
    foot: SurfacePoint | None
    to_unwrap: list[Inputs]
    # The objects to bend, and whether each has to be subdivided.
    to_wrap: dict[Object, bool]
    skipped: list[str]


def attach(screen_object: Object, obj: Object, mode: str = "BEND") -> list[str]:
    """With its children. Returns why any of those stays flat. Again: changes the mode, or seats it anew."""
    return carry_out([prepare(screen_object, obj, mode, cache(children_by_parent))])


def prepare(screen_object: Object, obj: Object, mode: str, family: Family) -> AttachPlan:
    model, mode = ScreenModel(screen_object), checked_choice("Mode", mode, MODES)
    screen = model.object
    _require_movable(obj)
    let_go()
    if obj == screen or obj in ancestors(screen):
        raise CurvedScreenError(f'"{obj.name}" can\'t be attached to itself or to its own child')
    is_new = not (attachment_of(obj) or wrapping_of(obj))
    parts = [obj] if mode == "RIGID" and is_new and model.has_flat_state else _parts(obj, family())
    bendable, skipped = _bendable(parts) if mode == "BEND" else ([], [])
    is_kept = mode == "BEND" and model.has_flat_state
    to_unwrap = [each for each in _wrappings(parts) if not (is_kept and each["Screen"] == screen)]
    is_plain = all(map(_is_plainly_placed, (screen, *parts))) and not any(map(is_generated, bendable))
    if is_new and is_plain and model.has_flat_state and not moves_on(obj, screen):
        # Without an update of the scene, so that a script's loop takes linear time.
        for part in bendable:
            require_volume(part, _parent_space(part) @ part.matrix_basis)
        world = _solid(screen, _parent_space(screen) @ screen.matrix_basis)
        to_wrap = {part: needs_subdividing(part) for part in bendable}
        return AttachPlan(screen, obj, mode, world, _parent_space(obj), None, to_unwrap, to_wrap, skipped)
    with showing([screen, *parts]) as depsgraph:
        shown = {part: part.evaluated_get(depsgraph) for part in (screen, *parts)}
        world, above, foot = (
            _solid(screen, shown[screen].matrix_world.copy()),
            _above(screen, obj, depsgraph),
            None,
        )
        for part in bendable:
            require_volume(part, shown[part].matrix_world)
        if not model.has_flat_state:
            foot = foot_of(screen, shown[obj].matrix_world.translation, depsgraph)
            if screen_of(obj) != screen or (mode == "RIGID" and not to_unwrap):
                solids = [shown[part] for part in parts if part.type in DEFORMABLE]
                above = facing_turn(shown[obj], solids, foot.normal) @ above
        to_wrap = {part: needs_subdividing(part) or needs_subdividing(shown[part]) for part in bendable}
    return AttachPlan(screen, obj, mode, world, above, foot, to_unwrap, to_wrap, skipped)


def carry_out(plans: list[AttachPlan]) -> list[str]:
    former = [helper for each in plans for helper in helpers_of(each.object)]
    let_go()
    with paused():
        bases = [
            add_seat(each.screen, each.object, each.foot) if each.foot else _base(each) for each in plans
        ]
        spaces = _spaces([base for base in bases if base.get(HELPER)])
    for each, base in zip(plans, bases, strict=True):
        obj, world = each.object, spaces.get(base, each.world)
        for inputs in each.to_unwrap:
            remove_modifier(inputs)
        remember(obj, each.screen, each.mode)
        if each.mode == "RIGID" and not each.foot:
            pin(each.screen, base, world, obj, each.above)
        else:
            set_parent(obj, base, world.inverted_safe() @ each.above)
        for part, subdivide in each.to_wrap.items():
            wrap(each.screen, part, subdivide, base if each.foot else None)
    remove_idle(former)
    return [message for each in plans for message in each.skipped]


def _spaces(helpers: list[Object]) -> dict[Object, Matrix]:
    """What each gives its children."""
    if not helpers:
        return {}
    with showing(helpers) as depsgraph:
        return {
            each: seat_space(each, depsgraph)
            if each.data
            else each.evaluated_get(depsgraph).matrix_world.copy()
            for each in helpers
        }


def _base(prepare: AttachPlan) -> Object:
    """What the object is laid out on: the screen, or a carrier."""
    if screen_of(prepare.object) == prepare.screen:
        return next((each for each in helpers_of(prepare.object) if not is_anchor(each)), prepare.screen)
    is_carried = not has(prepare.object, ATTACHMENT) and moves_on(prepare.object, prepare.screen)
    return add_carrier(prepare.object, prepare.screen) if is_carried else prepare.screen


def detach(screen_object: Object, obj: Object) -> None:
    """Back to the shape, the parent and the place that it had before."""
    let_go()
    screen, wrapping = ScreenModel(screen_object).object, wrapping_of(require_object(obj))
    if screen_of(obj) != screen and not (wrapping and wrapping["Screen"] == screen):
        raise CurvedScreenError(f'"{obj.name}" is not attached to "{screen.name}"')
    remove_idle(release(obj, children_by_parent()))


def release(obj: Object, children: Children) -> list[Object]:
    """Detach from whichever screen, even one that has been deleted. Returns the helpers that it hung on."""
    _require_movable(obj)
    helpers = helpers_of(obj)
    for inputs in _wrappings(_parts(obj, children)):
        remove_modifier(inputs)
    if has(obj, ATTACHMENT):
        restore_parent(obj)
    return helpers


def _require_movable(obj: Object) -> None:
    if require_editable(obj).get(HELPER):
        raise CurvedScreenError(f'"{obj.name}" is one of Curved Screen\'s own helpers')


def _parts(obj: Object, children: Children) -> list[Object]:
    """The object and its descendants, short of those that follow another screen among them."""
    parts = [obj]
    for part in parts:
        if not is_screen(part):
            parts += [child for child in children[part] if not child.get(HELPER)]
    return parts


def _bendable(parts: list[Object]) -> tuple[list[Object], list[str]]:
    bendable, skipped, flat = [], [], (cutters_among(parts) | carried_among(parts)) - {parts[0]}
    for part in [part for part in parts if part not in flat]:
        try:
            if is_screen(part) or bends_on(part):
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


def _wrappings(parts: list[Object]) -> list[Inputs]:
    """Refuses if one can't be removed."""
    found = list(filter(None, map(wrapping_of, parts)))
    for inputs in found:
        require_removable(inputs)
    return found


def _solid(screen: Object, world: Matrix) -> Matrix:
    if 0 in world.to_scale()[:]:
        raise CurvedScreenError(f'"{screen.name}" has a scale of zero, so nothing can be laid out on it')
    return world


def _above(screen: Object, obj: Object, depsgraph: Depsgraph) -> Matrix:
    shown = obj.evaluated_get(depsgraph)
    if screen_of(obj) == screen and is_pinned(obj):
        return laid_flat(obj, shown.parent.parent.matrix_world)
    if obj.parent and obj.parent_type == "OBJECT":
        return shown.parent.matrix_world @ obj.matrix_parent_inverse
    return shown.matrix_world @ shown.matrix_basis.inverted_safe() if obj.parent else Matrix()


def _is_plainly_placed(obj: Object) -> bool:
    """Whether its matrix follows from its own and its ancestors' transforms alone."""
    return not any(
        each.constraints
        or each.rigid_body
        or (each.parent and (each.parent_type != "OBJECT" or each.parent.type == "CURVE"))
        for each in (obj, *ancestors(obj))
    )


def _parent_space(obj: Object) -> Matrix:
    parent = obj.parent
    return _parent_space(parent) @ parent.matrix_basis @ obj.matrix_parent_inverse if parent else Matrix()
