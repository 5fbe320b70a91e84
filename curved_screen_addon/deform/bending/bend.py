"""Puts one bend on an object, or on several and their children."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bpy.types import Depsgraph, Object

from ...blender.checks import is_local, require_editable, require_object
from ...blender.context import metres_per_unit
from ...blender.evaluation import showing
from ...blender.hierarchy import HELPER, Children, children_by_parent
from ...core.errors import CurvedScreenError, checked_flag
from ...nodes.modifier import Inputs
from ...nodes.setting import View
from ...nodes.socket_spec import Stored
from ...screen.model import is_screen
from ..deformable import DEFORMABLE, needs_subdividing, require_deformable, require_volume, wrapping_of
from ..dependencies import carried_among, cutters_among, idle_bindings, sources_of
from ..derived_inputs import derive_inputs, is_current
from ..groups.bend import BEND
from ..groups.inputs import RADIUS, SCRIPT_DEFAULTS
from ..obstacles import clear_obstacles
from ..record import change_switch
from ..stack import add_modifier, put_in_order, remove_deformer, require_removable
from .api import Bend
from .bend_group import (
    bends_on,
    follow,
    followers_of,
    is_follower,
    leader_of,
    members_of,
    origin_of,
    root_of,
    set_on_group,
    values_of,
)
from .controller import add_controller, move_to_controller
from .facing import checked_facing, natural_facing
from .flat import Settings, lay_flat, switched_off, unseen_by
from .middle import mark_middle


class BendPlan(NamedTuple):
    """Describes what bending will do. Making one changes nothing, and carrying it out refuses nothing."""

    root: Object
    # The object that holds the settings, if there is one already.
    leader: Object | None
    is_another: bool
    values: dict[str, Stored]
    # The objects to bend, and whether each has to be subdivided.
    members: dict[Object, bool]
    skipped: list[str]


def bend(
    obj: Object,
    radius: float | None = None,
    facing: str = "AUTO",
    tolerance: float | None = None,
    *,
    angle: float | None = None,
    hold_angle: bool | None = None,
    center: str | None = None,
    limits: Sequence[float] | None = None,
    roll_gap: float | None = None,
    direction: float | None = None,
    cone: float | None = None,
    arch: bool | None = None,
    radius_vertical: float | None = None,
    amount: float | None = None,
    keep_radius: bool | None = None,
    max_angle: float | None = None,
    max_faces: int | None = None,
    children: bool = True,
    another: bool = False,
) -> Bend:
    """Bends an object, by default to a radius of 2 m. On a bent one, changes the settings or adds `another` bend."""
    given = {name: value for name, value in locals().items() if name in Bend.settings() and value is not None}
    return apply_bend(prepare_bend([obj], {**given, "facing": facing}, children=children, another=another))


def prepare_bend(
    objects: list[Object],
    settings: Mapping[str, object],
    *,
    children: bool = True,
    another: bool = False,
    usual_angle: float = 0,
) -> BendPlan:
    """Plans a bend about the first object. A new one with no radius or angle gets `usual_angle`, or else 2 m."""
    hierarchy, values = children_by_parent(), _as_inputs(settings)
    leader = leader_of(require_object(objects[0]), hierarchy)
    root = root_of(leader) if leader else objects[0]
    require_editable(leader or root)
    _require_free(root, leader, hierarchy)
    old = Inputs(leader, BEND) if leader else None
    is_another = checked_flag("Another", another) and bool(old)
    earlier = members_of(old) if old else []
    reached, refusals = _reach(
        [root, *objects[1:]], leader, hierarchy, deep=checked_flag("Children", children)
    )
    found, skipped = _bendable(root, reached, refusals)
    candidates = list(dict.fromkeys([*found, *(bend.object for bend in earlier)]))
    if old and not is_another:
        start = old.clamped()
        if start["Hold Angle"] and "Radius" in values:
            values.setdefault("Hold Angle", False)
        old.make_slots(values.keys() - {"Angle"})
    else:
        start = {spec.name: spec.default for spec in BEND.inputs}
        if usual_angle and "Radius" not in values:
            values.setdefault("Angle", usual_angle)
        values = {**_first_values(old), **values}
    origin, wanted = origin_of(old) if old else root, {**start, **values}
    # The curve is given by its angle or by its radius, and the other follows.
    is_by_angle = "Angle" in values or (start["Hold Angle"] and "Radius" not in values)
    must_fit = "Angle" in values or is_by_angle != wanted["Hold Angle"]
    is_on_result = is_another and not wanted["Use Limits"]
    to_flatten = unseen_by(earlier, wanted) if must_fit and not is_on_result else []
    with switched_off(to_flatten), showing([origin, *candidates]) as depsgraph:
        require_volume(origin, origin.evaluated_get(depsgraph).matrix_world)
        members = _with_volume(candidates, depsgraph, skipped)
        if not (members or leader):
            raise CurvedScreenError("; ".join(skipped) or f'"{root.name}" has no geometry that can be bent')
        plan = BendPlan(root, leader, is_another, values, members, skipped)
        if not leader and "Facing" not in values:
            shown = [obj.evaluated_get(depsgraph) for obj in members]
            values["Facing"] = natural_facing(root.evaluated_get(depsgraph), shown)
        if must_fit:
            may_turn = bool(usual_angle) and not old and "Direction" not in values
            try:
                _fit(plan, origin, depsgraph, start, is_by_angle=is_by_angle, may_turn=may_turn)
            except CurvedScreenError:
                # A shape with no length keeps the default radius, unless the user asked for this angle.
                if "angle" in settings:
                    raise
    return plan


def _first_values(old: Inputs | None) -> dict[str, Stored]:
    """Returns what a new bend starts with. A further one takes after the first."""
    values = {"Radius": RADIUS.default / metres_per_unit(), **SCRIPT_DEFAULTS}
    if old:
        values |= {
            **values_of(old, "Facing", "Keep Radius", "Tolerance"),
            "Number": len(bends_on(old.object)) + 1,
        }
    return values


def _with_volume(objects: list[Object], depsgraph: Depsgraph, skipped: list[str]) -> dict[Object, bool]:
    """Says of each object whether it has to be subdivided. One with a scale of zero goes to `skipped`."""
    members = {}
    for obj in objects:
        shown = obj.evaluated_get(depsgraph)
        try:
            require_volume(obj, shown.matrix_world)
            members[obj] = needs_subdividing(obj) or needs_subdividing(shown)
        except CurvedScreenError as error:
            skipped.append(str(error))
    return members


def _fit(
    plan: BendPlan,
    origin: Object,
    depsgraph: Depsgraph,
    start: Settings,
    *,
    is_by_angle: bool,
    may_turn: bool,
) -> None:
    """Works out the radius from the angle, or the other way. With `may_turn`, a pole bends along its length."""
    wanted = {**start, **plan.values}
    if "Center" in plan.values or "Hold Angle" in plan.values:
        wanted["Middle"] = None
    flat = lay_flat(origin, list(plan.members), depsgraph, wanted)
    width, depth, height = flat.high - flat.low
    if may_turn and 2 * width < min(height, 2.2 * depth):
        plan.values["Direction"] = wanted["Direction"] = math.pi / 2
        flat = lay_flat(origin, list(plan.members), depsgraph, wanted)
    if is_by_angle:
        plan.values["Radius"] = flat.radius_for(wanted["Angle"], wanted)
    else:
        plan.values["Angle"] = flat.angle_for(wanted["Radius"], wanted)
    if not wanted["Hold Angle"]:
        # A group that is linked from an older file has no place for it.
        plan.values.pop("Angle", None)


def _as_inputs(settings: Mapping[str, object]) -> dict[str, Stored]:
    if "radius" in settings and "angle" in settings:
        raise CurvedScreenError("Give a radius or an angle, not both: each sets the other")
    values: dict[str, Stored] = {}
    for name, value in settings.items():
        if name != "facing" or checked_facing(value) != "AUTO":
            values |= Bend.setting(name).spread(View(), Bend.setting(name).checked(value))
    return values


def _require_free(obj: Object, leader: Object | None, hierarchy: Children) -> None:
    """Refuses what already takes its shape from something other than `leader`."""
    if wrapping_of(obj):
        raise CurvedScreenError(f'"{obj.name}" is attached to a screen: detach it first')
    if is_screen(obj):
        raise CurvedScreenError(
            f'"{obj.name}" is a screen: set its own radius, or bend a mesh before Make Screen'
        )
    own = leader_of(obj, hierarchy)
    if own and own != leader and not is_follower(obj):
        raise CurvedScreenError(f'"{obj.name}" has a bend of its own: remove that first')
    if is_follower(obj) and own != leader:
        require_removable(Inputs(obj, BEND))


def _reach(
    tops: list[Object], leader: Object | None, hierarchy: Children, *, deep: bool
) -> tuple[list[Object], dict[Object, str]]:
    """Lists the objects, with their descendants if `deep`, and why some aren't free. It stops below those."""
    reached, refusals = [obj for obj in tops if not obj.get(HELPER)], {}
    for obj in reached:
        try:
            _require_free(obj, leader, hierarchy)
            if deep:
                reached += [child for child in hierarchy[obj] if not child.get(HELPER)]
        except CurvedScreenError as error:
            refusals[obj] = str(error)
    return reached, refusals


def _bendable(
    root: Object, reached: list[Object], refusals: dict[Object, str]
) -> tuple[list[Object], list[str]]:
    """Picks the objects that can be bent, and says why the others can't. Plain empties only group things."""
    free = [obj for obj in reached if obj not in refusals]
    flat, sources = (cutters_among(free) | carried_among(free)) - {root}, sources_of(root)
    members, reasons = [], dict(refusals)
    for obj in free:
        is_plain_empty = obj.type == "EMPTY" and not obj.instance_collection
        only_groups = is_plain_empty or (obj == root and obj.type not in DEFORMABLE)
        if obj in flat or (only_groups and len(reached) > 1):
            continue
        try:
            if obj in sources:
                raise CurvedScreenError(f'"{obj.name}" stays flat, because "{root.name}" is made from it')
            require_deformable(obj)
            members.append(obj)
        except CurvedScreenError as error:
            reasons[obj] = str(error)
    return members, [reasons[obj] for obj in reached if obj in reasons]


def apply_bend(plan: BendPlan) -> Bend:
    owner = _settings_object(plan)
    joining = {obj for obj in plan.members if not (bends_on(obj) and leader_of(obj) == owner)}
    for obj in joining:
        while is_follower(obj):
            remove_deformer(Inputs(obj, BEND))
    is_new = plan.is_another or not plan.leader
    if plan.is_another:
        for earlier in filter(is_current, bends_on(owner)):
            set_on_group(earlier, {"Number": earlier.place + 1})
    leader = add_modifier(owner, BEND, plan.values) if is_new else Inputs(owner, BEND)
    leader.update(plan.values)
    for obj, subdivide in plan.members.items():
        if obj in joining:
            _join(obj, bends_on(owner), subdivide=subdivide)
        elif is_new:
            _join(obj, [leader], subdivide=subdivide)
    for obj in filter(is_local, plan.members):
        put_in_order(obj)
        clear_obstacles(obj)
        derive_inputs(obj)
    needs_marker = plan.values.get("Center", "ORIGIN") != "ORIGIN" or leader["Hold Angle"]
    if needs_marker and followers_of(leader):
        mark_middle(leader)
    view = Bend(owner, leader.place)
    view.object, view.skipped = plan.root, plan.skipped + _switch_off_bindings(list(plan.members))
    return view


def _settings_object(plan: BendPlan) -> Object:
    """Returns the object for the settings: the one that is bent alone, or else a controller."""
    is_alone = list(plan.members) in ([], [plan.root])
    if not plan.leader:
        return plan.root if is_alone else add_controller(plan.root)
    # The modifier of an override may belong to its library, and so can't give its settings away.
    if plan.leader == plan.root and not is_alone and is_local(plan.root):
        return move_to_controller(plan.root)
    return plan.leader


def _join(obj: Object, leaders: list[Inputs], *, subdivide: bool) -> None:
    """Gives the object a follower of each of these bends, unless that is its own."""
    for leader in leaders:
        bend = leader
        if leader.object != obj:
            bend = add_modifier(obj, BEND, {})
            follow(bend, leader)
        if subdivide:
            bend["Subdivide"] = True


def _switch_off_bindings(objects: list[Object]) -> list[str]:
    messages = []
    for obj, modifier in idle_bindings(objects):
        change_switch(obj, modifier, "show_viewport", to=False)
        change_switch(obj, modifier, "show_render", to=False)
        messages.append(f'"{modifier.name}" of "{obj.name}" is switched off: the bend does its work')
    return messages
