"""Attaches objects to a screen, and detaches them."""

from contextlib import nullcontext
from typing import NamedTuple

from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...blender.checks import has, require_editable, require_object
from ...blender.evaluation import showing
from ...blender.handlers import paused
from ...blender.hierarchy import ATTACHMENT, HELPER, Survey, ancestors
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
from ..record import parent_to_object, restore_parent
from ..stack import remove_deformer, require_removable
from . import drag_freeze
from .bent import wrap
from .helpers import add_carrier, needs_carrier, remove_idle
from .record import (
    CARRIER_HELPER,
    all_helpers_of,
    helpers_of,
    is_attached,
    keep_record,
    parent_to_vertices,
    remember,
    screen_of,
)
from .rigid import flat_space_of, is_pinned, pin, pinned_space, unpin
from .surface_bind import SurfacePoint, bind, facing_turn, nearest_point, vertex_space

MODES = ("BEND", "RIGID")


class AttachPlan(NamedTuple):
    """What attaching will do. Making one changes nothing, and carrying it out refuses nothing."""

    screen: Object
    object: Object
    mode: str
    screen_world: Matrix
    # The object's parent space in the world, were the screen flat.
    flat_space: Matrix
    # Only a screen without a flat state has this.
    surface_point: SurfacePoint | None
    to_unwrap: list[Inputs]
    # The objects to bend, and whether each has to be subdivided.
    to_wrap: dict[Object, bool]
    skipped: list[str]


def attach(screen_object: Object, obj: Object, mode: str = "BEND") -> list[str]:
    """Attaches an object with its children, or changes its mode. Returns why any child stays flat."""
    return carry_out([prepare(screen_object, obj, mode, Survey())])


def prepare(screen_object: Object, obj: Object, mode: str, survey: Survey) -> AttachPlan:
    model, mode = ScreenModel(screen_object), checked_choice("Mode", mode, MODES)
    screen = model.object
    _require_movable(obj)
    if obj in (screen, *ancestors(screen)):
        raise CurvedScreenError(f'"{obj.name}" can\'t be attached to itself or to its own child')
    drag_freeze.release()
    is_new = not any(map(is_attached, (obj, *ancestors(obj))))
    # Finding the children takes a pass over the file, and those of a new rigid attachment need nothing.
    parts = [obj] if mode == "RIGID" and is_new and model.has_flat_state else _parts(obj, survey)
    bendable, skipped = _bendable(parts) if mode == "BEND" else ([], [])
    to_unwrap = _wrappings(parts)
    if mode == "BEND" and model.has_flat_state:
        to_unwrap = [inputs for inputs in to_unwrap if inputs["Screen"] != screen]

    # An update takes a pass over the scene, so a script's loop stays linear only if plain objects go without.
    is_plain = is_new and model.has_flat_state and _is_plain(screen, parts)
    with nullcontext() if is_plain else showing([screen, *parts]) as depsgraph:
        world = _world_of(screen, depsgraph)
        _require_area(screen, world)
        to_wrap = {part: _must_subdivide(part, depsgraph) for part in bendable}
        flat_space, point = _flat_space(screen, obj, depsgraph), None
        if depsgraph and not model.has_flat_state:
            point = nearest_point(screen, _world_of(obj, depsgraph).translation, depsgraph)
            # A bent attachment that stays on its screen faces it already.
            if screen_of(obj) != screen or (mode == "RIGID" and not to_unwrap):
                shapes = [part.evaluated_get(depsgraph) for part in parts if part.type in DEFORMABLE]
                flat_space = facing_turn(obj.evaluated_get(depsgraph), shapes, point.normal) @ flat_space
    return AttachPlan(screen, obj, mode, world, flat_space, point, to_unwrap, to_wrap, skipped)


def carry_out(plans: list[AttachPlan]) -> list[str]:
    """Attaches what was prepared. Returns why any child stays flat."""
    former = [helper for plan in plans for helper in all_helpers_of(plan.object)]
    # The new helpers are evaluated while nothing hangs on them yet.
    with paused():
        bases = list(map(_base, plans))
        spaces = _child_spaces([base for base in bases if base.get(HELPER)])
    for plan, base in zip(plans, bases, strict=True):
        obj, world = plan.object, spaces.get(base, plan.screen_world)
        for inputs in plan.to_unwrap:
            remove_deformer(inputs)
        unpin(obj)
        remember(obj, plan.screen, plan.mode)
        if plan.surface_point:
            parent_to_vertices(obj, base, world.inverted_safe() @ plan.flat_space)
        elif plan.mode == "RIGID":
            pin(plan.screen, base, world, obj, plan.flat_space)
        else:
            parent_to_object(obj, base, world.inverted_safe() @ plan.flat_space)
        if obj.override_library:
            keep_record(obj)
        for part, subdivide in plan.to_wrap.items():
            wrap(plan.screen, part, base if plan.surface_point else None, subdivide=subdivide)
    remove_idle(former, Survey())
    return [message for plan in plans for message in plan.skipped]


def _base(plan: AttachPlan) -> Object:
    """Finds or adds what the object is laid out on: an anchor on a dome or a mesh, a carrier, or the screen."""
    obj, screen = plan.object, plan.screen
    if plan.surface_point:
        return bind(screen, obj, plan.surface_point)
    if screen_of(obj) == screen:
        return next((helper for helper in helpers_of(obj) if helper[HELPER] == CARRIER_HELPER), screen)
    return add_carrier(obj, screen) if not has(obj, ATTACHMENT) and needs_carrier(obj, screen) else screen


def _child_spaces(helpers: list[Object]) -> dict[Object, Matrix]:
    """Reads the space that each anchor or carrier gives its children."""
    if not helpers:
        return {}
    with showing(helpers) as depsgraph:
        return {each: (vertex_space if each.data else _world_of)(each, depsgraph) for each in helpers}


def detach(screen_object: Object, obj: Object) -> None:
    """Gives an attachment back the shape, the parent and the place that it had before."""
    drag_freeze.release()
    screen, wrapping = ScreenModel(screen_object).object, wrapping_of(require_object(obj))
    if screen_of(obj) != screen and not (wrapping and wrapping["Screen"] == screen):
        raise CurvedScreenError(f'"{obj.name}" is not attached to "{screen.name}"')
    remove_idle(take_off(obj, Survey()), Survey())


def take_off(obj: Object, survey: Survey) -> list[Object]:
    """Detaches an object from whichever screen, even a deleted one. Returns the helpers that placed it."""
    _require_movable(obj)
    drag_freeze.release()
    helpers = all_helpers_of(obj)
    for inputs in _wrappings(_parts(obj, survey)):
        remove_deformer(inputs)
    if has(obj, ATTACHMENT):
        unpin(obj)
        restore_parent(obj, ATTACHMENT)
    return helpers


def _require_movable(obj: Object) -> None:
    if require_editable(obj).get(HELPER):
        raise CurvedScreenError(f'"{obj.name}" is one of Curved Screen\'s own helpers')


def _parts(obj: Object, survey: Survey) -> list[Object]:
    """Lists the object and its descendants, short of those that follow another screen among them."""
    parts = [obj]
    for part in parts:
        if not is_screen(part):
            parts += [child for child in survey.children[part] if not child.get(HELPER)]
    return parts


def _bendable(parts: list[Object]) -> tuple[list[Object], list[str]]:
    """Returns the parts that can be bent, and why any other can't. Cutters and carried parts stay flat."""
    bendable, skipped = [], []
    flat = (cutters_among(parts) | carried_among(parts)) - {parts[0]}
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
    """Lists the modifiers that bend the parts with a screen, and refuses if one can't be removed."""
    found = list(filter(None, map(wrapping_of, parts)))
    for inputs in found:
        require_removable(inputs)
    return found


def _require_area(screen: Object, world: Matrix) -> None:
    if 0 in world.to_scale()[:]:
        raise CurvedScreenError(f'"{screen.name}" has a scale of zero, so nothing can be laid out on it')


def _must_subdivide(part: Object, depsgraph: Depsgraph | None) -> bool:
    """Tells whether a part has to be subdivided to bend, and refuses one that is scaled flat."""
    require_volume(part, _world_of(part, depsgraph))
    return needs_subdividing(part) or bool(depsgraph and needs_subdividing(part.evaluated_get(depsgraph)))


def _is_plain(screen: Object, parts: list[Object]) -> bool:
    """Tells whether the objects' matrices and attributes can be read without evaluating the scene."""
    if needs_carrier(parts[0], screen) or any(map(is_generated, parts)):
        return False
    return not any(
        obj.constraints
        or obj.rigid_body
        or (obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"))
        for obj in (screen, *parts, *ancestors(screen), *ancestors(parts[0]))
    )


def _flat_space(screen: Object, obj: Object, depsgraph: Depsgraph | None) -> Matrix:
    if not obj.parent:
        return Matrix()
    if depsgraph and is_pinned(obj):
        return (flat_space_of if screen_of(obj) == screen else pinned_space)(obj, depsgraph)
    if depsgraph and obj.parent_type != "OBJECT":
        return _world_of(obj, depsgraph) @ obj.evaluated_get(depsgraph).matrix_basis.inverted_safe()
    return _world_of(obj.parent, depsgraph) @ obj.matrix_parent_inverse


def _world_of(obj: Object, depsgraph: Depsgraph | None) -> Matrix:
    return obj.evaluated_get(depsgraph).matrix_world.copy() if depsgraph else plain_world(obj)


def plain_world(obj: Object) -> Matrix:
    """Works out a world matrix from transforms and parents alone. Blender's own is as old as the last update."""
    if not obj.parent:
        return obj.matrix_basis.copy()
    return plain_world(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis
