"""Keeps a bend of several objects whole through Blender's own commands, and its division steady."""

import bpy
from bpy.types import FCurve, Object

from ...blender.checks import is_local
from ...blender.hierarchy import HELPER, children_by_parent, collections_of, new_object, remove_helper
from ...blender.versions import fcurves
from ...nodes.modifier import Inputs
from ..dependencies import sources_of
from ..derived_inputs import keyed_values, set_rounded, tightest
from ..groups.bend import BEND
from ..groups.inputs import SWEPT, TIGHTEST
from ..stack import add_modifier, remove_modifier
from .bend_group import (
    HOLDER,
    SHARED,
    add_holder,
    bends_on,
    follow,
    followers_at,
    is_holder,
    last_settings,
    leading,
    link_of,
    origin_of,
    remember,
)
from .middle import MARKER, copy_marker, mark_middle, point_at


class Mender:
    """For one update, in which several followers may need the same new helper."""

    def __init__(self) -> None:
        self._holders: dict[tuple[Object, Object], Object] = {}
        self._markers: dict[tuple[Object, Object], Object] = {}

    def mend(self, bend: Inputs) -> None:
        if link_of(bend):
            self._mend_follower(bend)
        else:
            self._mend_leader(bend)

    def _mend_leader(self, bend: Inputs) -> None:
        marker, origin = bend["Middle"], origin_of(bend)
        if marker and marker.get(HELPER) == MARKER and marker.parent not in (origin, None):
            if (marker, origin) not in self._markers:
                self._markers[marker, origin] = copy_marker(marker, origin)
            bend["Middle"] = self._markers[marker, origin]
        if marker and bend["Center"] == "ORIGIN" and not keyed_values(bend, "Center"):
            point_at(bend, None)
        _steady(bend)
        remember(bend)

    def _mend_follower(self, bend: Inputs) -> None:
        link, leader, origin = link_of(bend), leading(bend), bend["Origin"] or bend.object
        assert link
        if not leader:
            if isinstance(link.id, Object) and not is_holder(link.id):
                _hand_over(bend, link.id, link.data_path)
            return
        if is_holder(leader.object) and leader.object.parent not in (origin, None):
            # The origin was duplicated with this object, and the holder was not.
            if (key := (leader.object, origin)) not in self._holders:
                self._holders[key] = _copy_holder(leader.object, origin)
            leader = Inputs(self._holders[key], BEND, leader.place)
            self._mend_leader(leader)
            follow(bend, leader)
        elif (
            not bend.object.animation_data.drivers.find(bend.path(SHARED[-1]))
            and leader.slots(SHARED[-1:])[0]
        ):
            # It is from before the newest settings.
            follow(bend, leader)
        if leader["Center"] == "MIDDLE" and not leader["Middle"] and is_local(leader.object):
            mark_middle(leader)
        bend["Middle"] = leader["Middle"]


def free_sources(obj: Object) -> None:
    """A follower that has become this object's cutter would make a dependency cycle."""
    for source in filter(is_local, sources_of(obj)):
        for bend in reversed(bends_on(source)):
            if link_of(bend) and bend["Origin"] == obj:
                remove_modifier(bend)


def remove_left_over() -> None:
    """Holders and markers that serve nothing any more. Users can't see them, to delete them with the rest."""
    if not (
        helpers := {obj for obj in bpy.data.objects if obj.get(HELPER) in (HOLDER, MARKER) and is_local(obj)}
    ):
        return
    children = children_by_parent()
    present = {obj for group in children.values() for obj in group}
    bends = [bend for obj in present - helpers if obj.modifiers for bend in bends_on(obj)]
    idle = helpers - {bend["Middle"] for bend in bends} - {link.id for link in map(link_of, bends) if link}
    deleted = {helper.parent for helper in idle if helper.parent} - present
    # Blender kept these parents only because we pointed at them, and would now keep them for their children.
    for child in (child for obj in deleted - {bend["Origin"] for bend in bends} for child in children[obj]):
        world, child.parent = child.matrix_world.copy(), None
        child.matrix_world = world
    for helper in idle:
        remove_helper(helper)


def _steady(bend: Inputs) -> None:
    def keyed(*names: str) -> list[float]:
        return keyed_values(bend, *names) if bend["Steady"] else []

    limits = keyed("Limit Start", "Limit End") or [0.0]
    values = (tightest(keyed("Radius")), tightest(keyed("Vertical Radius")), min(limits), max(limits))
    for socket_spec, value in zip((*TIGHTEST, *SWEPT), values, strict=True):
        set_rounded(bend, socket_spec.name, value)


def _copy_holder(holder: Object, origin: Object) -> Object:
    copy = holder.copy()
    assert copy
    copy.data, copy.parent, copy.name = holder.data.copy(), origin, f"{origin.name} Bend"
    if copy.animation_data and copy.animation_data.action:
        copy.animation_data.action = copy.animation_data.action.copy()
    for home in collections_of(origin):
        home.objects.link(copy)
    return copy


def _hand_over(bend: Inputs, former: Object, path: str) -> None:
    """The leader or its modifier has been applied or deleted. A holder takes over its settings and keyframes."""
    if not (values := last_settings.get((former.session_uid, path))):
        return
    origin = bend["Origin"] or former
    if not origin.users_collection:
        origin = _replace_origin(origin, bend.object)
    holder = next(filter(is_holder, origin.children), None) or add_holder(origin)
    leader = add_modifier(holder, BEND, {**values, "Middle": bend["Middle"]})
    for name in SHARED:
        driver = bend.object.animation_data.drivers.find(bend.path(name))
        old_path = (
            driver.driver.variables[0].targets[0].data_path if driver and driver.driver.variables else ""
        )
        for curve in [
            curve for curve in fcurves(former) if curve.data_path == old_path and curve.keyframe_points
        ]:
            leader.keyframe([name], curve.keyframe_points[0].co[0])
            _copy_keys(curve, fcurves(holder).find(leader.path(name)))
    for each in followers_at(former, path):
        if is_local(each.object):
            follow(each, leader)


def _replace_origin(deleted: Object, follower: Object) -> Object:
    """An empty in its place. Blender keeps a deleted object for as long as modifiers point at it."""
    empty = new_object(f"{deleted.name} Origin", None, collections_of(follower))
    if deleted.parent_type == "OBJECT":
        empty.parent = deleted.parent
    empty.matrix_world, empty.empty_display_size = deleted.matrix_world, max(deleted.dimensions[:]) / 4
    for obj in filter(is_local, bpy.data.objects):
        if obj.parent == deleted:
            inverse, obj.parent = obj.matrix_parent_inverse.copy(), empty
            obj.matrix_parent_inverse = inverse
        for bend in (bend for bend in bends_on(obj) if bend["Origin"] == deleted):
            bend["Origin"] = empty
    return empty


def _copy_keys(source: FCurve, target: FCurve) -> None:
    target.keyframe_points.add(len(source.keyframe_points) - len(target.keyframe_points))
    for old, new in zip(source.keyframe_points, target.keyframe_points, strict=True):
        for name in (
            "co",
            "interpolation",
            "easing",
            "handle_left_type",
            "handle_right_type",
            "handle_left",
            "handle_right",
        ):
            setattr(new, name, getattr(old, name))
    target.update()
