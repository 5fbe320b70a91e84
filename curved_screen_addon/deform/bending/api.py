"""`Bend`: the settings of a bent object, as attributes."""

import math
from numbers import Real

from bpy.types import Object

from ...blender.checks import is_local, require_editable, require_object
from ...core.errors import CurvedScreenError, Length, checked_count, checked_numbers
from ...nodes.modifier import Inputs
from ...nodes.setting import Setting, SettingOf, View, computed
from ...nodes.socket_spec import Stored
from ...nodes.store import Store
from ..derived_inputs import note_vertex_data
from ..groups import inputs as bend_inputs
from ..obstacles import obstacles_on
from ..stack import remove_deformer, require_removable
from .bend_group import bends_of, followers_of, leading, link_of, members_of, require_leading, root_of
from .facing import checked_facing
from .flat import Flat, measure
from .helpers import remove_left_over
from .middle import mark_middle
from .wrapping import OFFSET, set_offset, take_off_object, wrap_around

Pair = tuple[float, float]


class _Limits(Setting[Pair | None]):
    """The pair of limits. None stands for Use Limits being off."""

    def checked(self, value: object) -> Pair | None:
        if value is None:
            return None
        ends = checked_numbers(self.label, value, 2)
        is_open = [isinstance(end, Real) and math.isinf(end) for end in ends]
        low, high = super().checked(
            [
                math.copysign(bend_inputs.FARTHEST, end) if far else end
                for end, far in zip(ends, is_open, strict=True)
            ]
        )
        if low >= high:
            raise CurvedScreenError(
                f"The limits are in the wrong order: {Length(low)} must be less than {Length(high)}"
            )
        return low, high

    def read(self, view: View) -> Pair | None:
        return super().read(view) if self.store(view)["Use Limits"] else None

    def spread(self, view: View, value: Stored) -> dict[str, Stored]:
        return {"Use Limits": bool(value), **(super().spread(view, value) if value else {})}

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        return self.store(view), [*self.names(view), "Use Limits"]


class _Curve(SettingOf["Bend", float]):
    """The angle or the radius. Hold Angle says which of them is stored, and the other is worked out from it."""

    def is_stored(self, view: "Bend") -> bool:
        return bool(view.inputs["Hold Angle"]) == (self.name == "angle")

    def read(self, view: "Bend") -> float:
        if self.is_stored(view):
            return super().read(view)
        return (Flat.angle if self.name == "angle" else Flat.radius)(view.flat(), view.inputs.clamped())

    def write(self, view: "Bend", value: float) -> None:
        if self.is_stored(view):
            super().write(view, value)
        elif self.name == "angle":
            view.radius = view.flat().radius_for(value, view.inputs.clamped())
        else:
            view.angle = view.flat().angle_for(value, view.inputs.clamped())

    def keyed(self, view: "Bend") -> tuple[Store, list[str]]:
        return view.inputs, ["Angle" if view.hold_angle else "Radius"]


def _checked_cone(cone: object) -> object:
    if (
        isinstance(cone, Real)
        and math.isfinite(cone)
        and abs(float(cone)) > bend_inputs.CONE.high * (1 + 1e-7)
    ):
        raise CurvedScreenError(
            f"Cone must be under 90° either way, at most 89.9°, not {math.degrees(cone):.5g}°"
        )
    return cone


class Bend(View):
    """A view of the bend of an object, or of the group that it belongs to. `index` counts its bends."""

    object: Object
    # Why `bend` left each of the other objects as it was.
    skipped: list[str]
    _own: Inputs
    _leader: Inputs

    angle = _Curve(bend_inputs.ANGLE)
    radius = _Curve(bend_inputs.RADIUS)
    amount = Setting[float](bend_inputs.AMOUNT)
    radius_vertical = Setting[float](bend_inputs.VERTICAL_RADIUS)
    facing = Setting[str](bend_inputs.FACING, parse=checked_facing)
    arch = Setting[bool](bend_inputs.ARCH)
    center = Setting[str](bend_inputs.CENTER)
    direction = Setting[float](bend_inputs.DIRECTION)
    cone = Setting[float](bend_inputs.CONE, parse=_checked_cone)
    limits = _Limits(*bend_inputs.LIMITS, label="Limits")
    roll_gap = Setting[float](bend_inputs.ROLL_GAP)
    keep_radius = Setting[bool](bend_inputs.KEEP_RADIUS)
    tolerance = Setting[float](bend_inputs.TOLERANCE)
    max_angle = Setting[float](bend_inputs.MAX_ANGLE)
    max_faces = Setting[int](bend_inputs.MAX_FACES)
    steady = Setting[bool](bend_inputs.STEADY)

    def __init__(self, obj: Object, index: int = 0) -> None:
        bends = bends_of(require_object(obj))
        if not bends:
            raise CurvedScreenError(f'"{obj.name}" is not bent')
        self._own = bends[checked_count("Index", index, 0, len(bends) - 1)]
        self.object, self._leader, self.skipped = obj, require_leading(self._own), []

    @property
    def inputs(self) -> Inputs:
        """The leader's inputs. They move to a controller when a second object joins the bend."""
        require_object(self._leader.object)
        if link_of(self._leader):
            self._leader = require_leading(self._leader)
        return self._leader

    def flat(self) -> Flat:
        return measure(self.inputs)

    @computed(bend_inputs.HOLD_ANGLE)
    def hold_angle(self) -> bool:
        """Whether the angle is stored, and the radius follows. Changing it leaves the shape as it is."""
        return bool(self.inputs["Hold Angle"])

    @hold_angle.setter
    def _set_hold_angle(self, is_held: bool) -> None:
        if is_held == self.hold_angle:
            return
        radius = measure(self.inputs).radius(self.inputs.clamped())
        self.inputs.update({"Hold Angle": is_held, "Radius": radius})
        if is_held:
            if followers_of(self.inputs):
                mark_middle(self.inputs)
            self.inputs["Angle"] = measure(self.inputs).angle_for(radius, self.inputs.clamped())

    @computed(OFFSET)
    def offset(self) -> float:
        """The gap under a label, after Wrap Around."""
        return float(self.inputs["Label Offset"])

    @offset.setter
    def _set_offset(self, offset: float) -> None:
        set_offset(self.inputs, offset)

    @computed(bend_inputs.SUBDIVIDE)
    def subdivide(self) -> bool:
        """Whether any object of the group is divided evenly. Setting it sets them all."""
        return any(bend["Subdivide"] for bend in members_of(self.inputs))

    @subdivide.setter
    def _set_subdivide(self, subdivide: bool) -> None:
        members = members_of(self.inputs)
        for bend in members:
            require_editable(bend.object)
        for bend in members:
            if is_local(bend.object):
                note_vertex_data(bend.object)
            bend["Subdivide"] = subdivide

    @property
    def settings_object(self) -> Object:
        """The object that has the settings, and that `data_path` starts from."""
        return self.inputs.object

    @property
    def objects(self) -> list[Object]:
        """Everything that these settings bend."""
        return [bend.object for bend in members_of(self.inputs)]

    @property
    def warnings(self) -> list[str]:
        """What is suspect about the shape, as of Blender's last update."""
        members = members_of(self.inputs)
        return node_warnings(members) + [text for bend in members for text in obstacles_on(bend.object)]

    def wrap_around(self, target: Object, offset: float | None = None) -> None:
        """Lays it on a round object, at its present height and side. By default 0.5 mm above the surface."""
        wrap_around(self.inputs, target, offset)
        remove_left_over()

    def remove(self) -> None:
        remove_bend(self._own)


def node_warnings(bends: list[Inputs]) -> list[str]:
    return sorted({warning.message for bend in bends for warning in bend.modifier.node_warnings})


def remove_bend(bend: Inputs) -> None:
    """Removes a root's bend from its whole group, and a follower's from that object alone."""
    leader, bends = leading(bend), [bend]
    if leader and bend.object in (leader.object, root_of(leader.object)):
        bends = [*followers_of(leader), leader]
    for member in bends:
        require_removable(member)
    if leader and leader in bends and leader["Around"]:
        take_off_object(leader)
    for member in bends:
        remove_deformer(member)
    remove_left_over()


def is_bent(obj: Object | None) -> bool:
    return obj is not None and bool(bends_of(obj))
