"""Puts one bend on an object, or on several and their children."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from bpy.types import Object

from ...blender.checks import require_editable, require_object
from ...blender.context import metres_per_unit
from ...blender.evaluation import showing
from ...blender.hierarchy import HELPER, Children, children_by_parent
from ...core.errors import CurvedScreenError, checked_flag
from ...nodes.modifier import Inputs
from ...nodes.setting import View
from ...nodes.socket_spec import Stored
from ...screen.model import is_screen
from ..deformable import DEFORMABLE, needs_subdividing, require_deformable, require_volume, wrapping_of
from ..dependencies import carried_among, cutters_among, release_idle_bindings, sources_of
from ..groups.bend import BEND
from ..groups.inputs import RADIUS
from ..stack import add_modifier, put_in_order, remove_modifier, require_removable
from .api import Bend
from .bend_group import (
    add_holder,
    bends_on,
    follow,
    followers_of,
    is_follower,
    is_holder,
    leader_of,
    members_of,
    origin_of,
    root_of,
)
from .facing import checked_facing, natural_facing
from .flat import before, lay_flat
from .middle import mark_middle


class BendPlan(NamedTuple):
    """What bending will do. Making one changes nothing, and carrying it out refuses nothing."""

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
    center: str | None = None,
    limits: Sequence[float] | None = None,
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
    """By default to a radius of 2 m. Again on one object: changes the settings given, or adds `another` bend."""
    given = {name: value for name, value in locals().items() if name in Bend.settings() and value is not None}
    return carry_out(prepare([obj], {**given, "facing": facing}, children, another))


def prepare(
    objects: list[Object],
    settings: Mapping[str, object],
    with_children: bool,
    another: bool,
    usual_angle: float = 0,
) -> BendPlan:
    """The first object leads. A new bend that is given no radius or angle gets `usual_angle`, or else 2 m."""
    family, values = children_by_parent(), _as_inputs(settings)
    leader = leader_of(require_object(objects[0]), family)
    root = root_of(leader) if leader else objects[0]
    require_editable(leader or root)
    _require_free(root, leader, family)
    old = Inputs(leader, BEND) if leader else None
    is_another = checked_flag("Another", another) and bool(old)
    earlier = members_of(old) if old else []
    found, skipped = _gather([root, *objects[1:]], leader, family, checked_flag("Children", with_children))
    candidates = list(dict.fromkeys([*found, *(each.object for each in earlier)]))
    angle = values.pop("Angle", None)
    if old and not is_another:
        old.make_slots(values)
        start = old.clamped()
    else:
        start = {socket_spec.name: socket_spec.default for socket_spec in BEND.inputs}
        inherited = {name: old[name] for name in ("Facing", "Keep Radius", "Tolerance")} if old else {}
        angle = usual_angle if angle is None and usual_angle and "Radius" not in values else angle
        values = {"Radius": RADIUS.default / metres_per_unit(), **inherited, **values}
    origin = origin_of(old) if old else root
    with (
        before(earlier if angle is not None and not is_another else ()),
        showing([origin, *candidates]) as depsgraph,
    ):
        require_volume(origin, origin.evaluated_get(depsgraph).matrix_world)
        shown = {obj: obj.evaluated_get(depsgraph) for obj in candidates}
        members = {}
        for obj in candidates:
            try:
                require_volume(obj, shown[obj].matrix_world)
                members[obj] = needs_subdividing(obj) or needs_subdividing(shown[obj])
            except CurvedScreenError as error:
                skipped.append(str(error))
        if not (members or leader):
            raise CurvedScreenError("; ".join(skipped) or f'"{root.name}" has no geometry that can be bent')
        if not leader and "Facing" not in values:
            values["Facing"] = natural_facing(root.evaluated_get(depsgraph), [shown[obj] for obj in members])
        if angle is not None:
            wanted = {**start, **values, **({"Middle": None} if "Center" in values else {})}
            flat = lay_flat(origin, list(members), depsgraph, wanted)
            width, depth, height = flat.high - flat.low
            if usual_angle and not old and "Direction" not in values and 2 * width < min(height, 2.2 * depth):
                # A pole or a pipe bends along its length.
                values["Direction"] = wanted["Direction"] = math.pi / 2
                flat = lay_flat(origin, list(members), depsgraph, wanted)
            with suppress(*(() if "angle" in settings else (CurvedScreenError,))):
                values["Radius"] = flat.radius_for(angle, wanted)
    return BendPlan(root, leader, is_another, values, members, skipped)


def _as_inputs(settings: Mapping[str, object]) -> dict[str, Stored]:
    if "radius" in settings and "angle" in settings:
        raise CurvedScreenError("Give a radius or an angle, not both: each sets the other")
    values: dict[str, Stored] = {}
    for name, value in settings.items():
        if name != "facing" or checked_facing(value, "AUTO") != "AUTO":
            values |= Bend.setting(name).spread(View(), Bend.setting(name).checked(value))
    return values


def _require_free(obj: Object, leader: Object | None, family: Children) -> None:
    """Refuses what already takes its shape from something other than `leader`."""
    if wrapping_of(obj):
        raise CurvedScreenError(f'"{obj.name}" is attached to a screen: detach it first')
    if is_screen(obj):
        raise CurvedScreenError(f'"{obj.name}" is a screen, and has a radius of its own')
    own = leader_of(obj, family)
    if own and own != leader and not is_follower(obj):
        raise CurvedScreenError(f'"{obj.name}" has a bend of its own: remove that first')
    if is_follower(obj) and own != leader:
        require_removable(Inputs(obj, BEND))


def _gather(
    tops: list[Object], leader: Object | None, family: Children, with_children: bool
) -> tuple[list[Object], list[str]]:
    """The objects that can be bent, and why the others can't. Plain empties only group things."""
    members, skipped, free, waiting = [], {}, [], list(tops)
    for obj in waiting:
        try:
            if not obj.get(HELPER):
                _require_free(obj, leader, family)
                free.append(obj)
                waiting += family[obj] if with_children else []
        except CurvedScreenError as error:
            skipped[obj] = str(error)
    flat, read = (cutters_among(free) | carried_among(free)) - {tops[0]}, sources_of(tops[0])
    for obj in free:
        try:
            is_group = obj.type == "EMPTY" and not obj.instance_collection and len(waiting) > 1
            if (
                obj in flat
                or is_group
                or (obj == tops[0] and obj.type not in DEFORMABLE and len(waiting) > 1)
            ):
                continue
            if obj in read:
                raise CurvedScreenError(f'"{obj.name}" stays flat, because "{tops[0].name}" is made from it')
            require_deformable(obj)
            members.append(obj)
        except CurvedScreenError as error:
            skipped[obj] = str(error)
    return members, [skipped[obj] for obj in waiting if obj in skipped]


def carry_out(prepare: BendPlan) -> Bend:
    holder = prepare.leader or (prepare.root if prepare.root in prepare.members else add_holder(prepare.root))
    joining = {
        obj for obj in prepare.members if obj != holder and not (bends_on(obj) and leader_of(obj) == holder)
    }
    for obj in joining:
        while is_follower(obj):
            remove_modifier(Inputs(obj, BEND))
    is_new = prepare.is_another or not prepare.leader
    leader = add_modifier(holder, BEND, prepare.values) if is_new else Inputs(holder, BEND)
    leader.update(prepare.values)
    leading = bends_on(holder)
    for obj, subdivide in prepare.members.items():
        for each in leading if obj in joining else [leader] if is_new and obj != holder else []:
            follow(add_modifier(obj, BEND, {}), each)
        for each in bends_on(obj) if subdivide and (is_new or obj in joining) else ():
            each["Subdivide"] = True
    for obj in prepare.members:
        if not obj.override_library:
            put_in_order(obj)
    if prepare.values.get("Center") == "MIDDLE" and (is_holder(holder) or followers_of(leader)):
        mark_middle(leader)
    view = Bend(holder, leader.place)
    view.object, view.skipped = prepare.root, prepare.skipped + release_idle_bindings(prepare.members)
    return view
