"""`Bend`: the settings of a bent object, as attributes."""

import math
from numbers import Real

from bpy.types import Object

from ...blender.checks import require_editable, require_object
from ...core.errors import CurvedScreenError, checked_count, checked_numbers
from ...nodes.modifier import Inputs
from ...nodes.setting import Setting, View, computed
from ...nodes.socket_spec import SocketSpec, Stored
from ...nodes.store import Store
from ..groups import inputs as bend_inputs
from ..stack import remove_modifier, require_removable
from .bend_group import bends_of, followers_of, link_of, members_of, require_leading
from .facing import checked_facing
from .flat import Flat, measure
from .repair import remove_left_over
from .wrapping import wrap_around

ANGLE = SocketSpec(
    "Angle", "Float", math.pi / 2, "How far the part within the limits turns. Changing it sets the radius",
    low=-1e4, high=1e4, subtype="ANGLE",
    ui_options={"soft_min": -math.tau, "soft_max": math.tau, "step": 100, "precision": 1},
)  # fmt: skip
Pair = tuple[float, float]


class _Limits(Setting[Pair | None]):
    """None stands for Use Limits being off."""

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
    """A view of the bend of an object, or of the piece that it is a part of. `index` counts its bends."""

    inputs: Inputs
    object: Object
    # Why `bend` left each of the other objects as it was.
    skipped: list[str]
    _own: Inputs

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
        self.object, self.inputs, self.skipped = obj, require_leading(self._own), []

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
        """Each object of a piece has its own. This reads true if any has it, and sets them all."""
        return any(bend["Subdivide"] for bend in members_of(self.inputs))

    @subdivide.setter
    def _set_subdivide(self, subdivide: bool) -> None:
        members = members_of(self.inputs)
        for bend in members:
            require_editable(bend.object)
        for bend in members:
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
        return sorted(
            {each.message for bend in members_of(self.inputs) for each in bend.modifier.node_warnings}
        )

    def wrap_around(self, target: Object, offset: float | None = None) -> None:
        """Lay it on a round object, at its present height and side. By default 0.5 mm above the surface."""
        wrap_around(self.inputs, target, offset)

    def remove(self) -> None:
        remove_bend(self._own)


def remove_bend(bend: Inputs) -> None:
    """A leader's goes from the whole piece. A follower's goes from that object alone."""
    bends = [bend] if link_of(bend) else [*followers_of(bend), bend]
    for each in bends:
        require_removable(each)
    for each in bends:
        remove_modifier(each)
    remove_left_over()


def is_bent(obj: Object | None) -> bool:
    return obj is not None and bool(bends_of(obj))
