"""`screen.left_wing` and `screen.right_wing`."""

from typing import Any

from ..core.bend import curvature
from ..core.errors import checked_count, checked_number
from ..core.shape import LARGEST_JOINT, joint_angle, joint_curvature
from ..nodes.modifier import ModifierView, Setting
from .groups import screen_inputs
from .inputs import ScreenInputs, as_radius


class _WingSetting(Setting[float]):
    def input_name(self, view: Any) -> str:
        return f"{view.side} {self.name}"

    def __set__(self, view: Any, value: Any) -> None:
        super().__set__(view, as_radius(value) if self.name == "Radius" else value)


class Wing(ModifierView):
    """One wing of a screen. It is there while its width is above 0."""

    __slots__ = ("inputs", "side")

    width = _WingSetting("Width")
    radius = _WingSetting("Radius")
    hinge = _WingSetting("Hinge")
    gap = _WingSetting("Gap")

    def __init__(self, inputs: ScreenInputs, side: str) -> None:
        self.inputs: ScreenInputs = inputs
        self.side = side

    @property
    def columns(self) -> int:
        """On a wall: the width, in whole cabinets."""
        self.inputs.read("Columns")
        return int(screen_inputs.wing_columns(self.inputs.clamped().__getitem__, self.side))

    @columns.setter
    def columns(self, count: int) -> None:
        self.width = (
            checked_count("Columns", count, 0, screen_inputs.MOST_COLUMNS) * self.inputs["Cabinet Width"]
        )

    @property
    def joint_angle(self) -> float:
        """On a wall: the radius, as an angle per joint."""
        return float(joint_angle(curvature(self.radius), self.inputs["Cabinet Width"]))

    @joint_angle.setter
    def joint_angle(self, angle: float) -> None:
        angle = checked_number("Joint Angle", angle, -LARGEST_JOINT, LARGEST_JOINT)
        k = float(joint_curvature(angle, self.inputs["Cabinet Width"]))
        self.radius = 1 / k if abs(k) * screen_inputs.LARGEST_RADIUS > 1 else 0.0
