"""`Bend`: the settings of a bent object, as attributes."""

import math
from numbers import Real

from bpy.types import Object

from ...blender.checks import is_local, require_editable, require_object
from ...core.errors import CurvedScreenError, checked_count, checked_numbers
from ...nodes.modifier import Inputs
from ...nodes.setting import Setting, View, computed
from ...nodes.socket_spec import SocketSpec, Stored
from ...nodes.store import Store
from ..derived_inputs import note_vertex_data
from ..groups import inputs as bend_inputs
from ..obstacles import obstacles_on
from ..stack import remove_deformer, require_removable
from .bend_group import bends_of, followers_of, leading, link_of, members_of, require_leading, root_of
from .facing import checked_facing
from .flat import Flat, measure
from .helpers import remove_left_over
from .wrapping import wrap_around

ANGLE = SocketSpec(
    "Angle", "Float", math.pi / 2, "How far the part within the limits turns. Changing it sets the radius",
    low=-1e4, high=1e4, subtype="ANGLE",
    ui_options={"soft_min": -math.tau, "soft_max": math.tau, "step": 100, "precision": 1},
)  # fmt: skip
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
            raise CurvedScreenError(f"The limits are in the wrong order: {low:g} must be less than {high:g}")
        return low, high

    def read(self, view: View) -> Pair | None:
        return super().read(view) if self.store(view)["Use Limits"] else None

    def spread(self, view: View, value: Stored) -> dict[str, Stored]:
        return {"Use Limits": bool(value), **(super().spread(view, value) if value else {})}

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        return self.store(view), [*self.names(view), "Use Limits"]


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

    radius = Setting[float](bend_inputs.RADIUS)
    amount = Setting[float](bend_inputs.AMOUNT)
    radius_vertical = Setting[float](bend_inputs.VERTICAL_RADIUS)
    facing = Setting[str](bend_inputs.FACING, parse=checked_facing)
    arch = Setting[bool](bend_inputs.ARCH)
    center = Setting[str](bend_inputs.CENTER)
    direction = Setting[float](bend_inputs.DIRECTION)
    cone = Setting[float](bend_inputs.CONE, parse=_checked_cone)
    limits = _Limits(*bend_inputs.LIMITS, label="Limits")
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

    @computed(ANGLE, keys="radius")
    def angle(self) -> float:
        return self.flat().angle(self.inputs.clamped())

    @angle.setter
    def _set_angle(self, angle: float) -> None:
        self.radius = self.flat().radius_for(angle, self.inputs.clamped())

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
    for member in bends:
        remove_deformer(member)
    remove_left_over()


def is_bent(obj: Object | None) -> bool:
    return obj is not None and bool(bends_of(obj))
