"""Puts the bend on an object, or on a parent and its children as one piece."""

from typing import Any, NamedTuple

from ...core.errors import CurvedScreenError
from ...host.checks import require_editable, require_object
from ...host.evaluation import showing
from ...host.family import Children, children_by_parent
from ...host.scene import HELPER, metres_per_unit
from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import is_screen
from ..deformable import (
    DEFORMABLE,
    add_last,
    needs_subdividing,
    remove_modifier,
    require_deformable,
    require_removable,
    require_volume,
)
from ..groups.attach import BENT
from ..groups.bend import BEND
from .facade import Bend
from .facing import checked_facing, natural_facing
from .piece import add_holder, follow, is_follower, leader_of, root_of


class Plan(NamedTuple):
    """What bending `root` will do. Making one changes nothing, and carrying it out refuses nothing."""

    root: Any
    leader: Any
    values: dict[str, Any]
    facing: str | None
    # The objects to bend, and whether each has to be subdivided.
    members: dict[Any, bool]
    skipped: list[str]


def bend(
    obj: Any,
    radius: float | None = None,
    facing: str = "AUTO",
    tolerance: float | None = None,
    *,
    radius_vertical: float | None = None,
    amount: float | None = None,
    keep_radius: bool | None = None,
    max_faces: int | None = None,
    children: bool = True,
) -> Bend:
    """By default to a radius of 2 m, within 1 mm. Again on one object: changes the settings given."""
    values = {
        "Radius": radius,
        "Tolerance": tolerance,
        "Vertical Radius": radius_vertical,
        "Amount": amount,
        "Keep Radius": keep_radius,
        "Max Faces": max_faces,
    }
    given = {name: value for name, value in values.items() if value is not None}
    return carry_out(plan(obj, given, facing, children, children_by_parent()))


def default_lengths() -> dict[str, float]:
    return {"Radius": 2 / metres_per_unit(), "Tolerance": 0.001 / metres_per_unit()}


def plan(obj: Any, values: dict[str, Any], facing: str, with_children: bool, children: Children) -> Plan:
    require_object(obj)
    values, facing = Inputs(obj, BEND).checked(values), checked_facing(facing, "AUTO")
    leader = leader_of(obj, children)
    root = root_of(leader) if leader else obj
    require_editable(leader or root)
    _require_free(root, leader, children)
    members, skipped = _gather(root, leader, children) if with_children else ([], [])
    if root.type in DEFORMABLE or not (members or leader):
        if skipped and root.type not in DEFORMABLE:
            raise CurvedScreenError("; ".join(skipped))
        require_deformable(root)
        members.insert(0, root)
    with showing([root, *members]) as depsgraph:
        shown_root = root.evaluated_get(depsgraph)
        require_volume(shown_root)
        subdivides = {}
        for member in members:
            try:
                require_volume(member.evaluated_get(depsgraph))
                subdivides[member] = needs_subdividing(member) or needs_subdividing(
                    member.evaluated_get(depsgraph)
                )
            except CurvedScreenError as error:
                skipped.append(str(error))
        if not (subdivides or leader):
            raise CurvedScreenError("; ".join(skipped))
        if facing == "AUTO" and not leader:
            facing = natural_facing(shown_root, [member.evaluated_get(depsgraph) for member in subdivides])
    if leader:
        Inputs(leader, BEND).make_slots([port.name for port in BEND.inputs[1:]])
    else:
        values = Inputs(obj, BEND).checked(default_lengths()) | values
    return Plan(root, leader, values, None if facing == "AUTO" else facing, subdivides, skipped)


def _require_free(obj: Any, leader: Any, children: Children) -> None:
    """Refuses what already takes its shape from something other than `leader`."""
    if find_modifier(obj, BENT):
        raise CurvedScreenError(f'"{obj.name}" is attached to a screen: detach it first')
    if is_screen(obj):
        raise CurvedScreenError(f'"{obj.name}" is a screen, and has a radius of its own')
    own = leader_of(obj, children)
    if own and own != leader and not is_follower(obj):
        raise CurvedScreenError(f'"{obj.name}" has a bend of its own: remove that first')
    if is_follower(obj) and own != leader:
        require_removable(obj, find_modifier(obj, BEND))


def _gather(root: Any, leader: Any, children: Children) -> tuple[list[Any], list[str]]:
    """The descendants that can be bent, and why the others can't. Plain empties only group things."""
    members, skipped, waiting = [], [], list(children[root])
    for obj in waiting:
        if obj.get(HELPER):
            continue
        try:
            _require_free(obj, leader, children)
            waiting += children[obj]
            if obj.type != "EMPTY" or obj.instance_collection:
                require_deformable(obj)
                members.append(obj)
        except CurvedScreenError as error:
            skipped.append(str(error))
    return members, skipped


def carry_out(plan: Plan) -> Bend:
    leader = plan.leader or (plan.root if plan.root in plan.members else add_holder(plan.root))
    for obj in plan.members:
        if is_follower(obj) and leader_of(obj) != leader:
            remove_modifier(obj, find_modifier(obj, BEND))
    new = {obj for obj in plan.members if not find_modifier(obj, BEND)}
    add_last(leader, BEND, plan.values)
    view = Bend(leader)
    view.object, view.skipped = plan.root, plan.skipped
    if plan.facing:
        view.facing = plan.facing
    for obj in plan.members:
        inputs = add_last(obj, BEND, {"Subdivide": True} if plan.members[obj] else {})
        if obj != leader and obj in new:
            follow(inputs, view.inputs)
    return view
