"""`screen.left_wing` and `screen.right_wing`."""

from ..core.bend import curvature
from ..core.errors import checked_count, checked_number
from ..core.shape import LARGEST_JOINT, joint_angle, joint_curvature
from ..nodes.port import Port
from ..nodes.setting import Setting, View
from .groups import screen_inputs
from .groups.smooth import SCREEN
from .inputs import ScreenInputs, as_radius


def _port(name: str) -> Port:
    return SCREEN.port(f"Left {name}")._replace(name=name)


class Wing(View):
    """One wing of a screen. It is there while its width is above 0."""

    inputs: ScreenInputs
    side: str

    width = Setting[float](_port("Width"))
    radius = Setting[float](_port("Radius"), parse=as_radius)
    hinge = Setting[float](_port("Hinge"))
    gap = Setting[float](_port("Gap"))

    def __init__(self, inputs: ScreenInputs, side: str) -> None:
        self.inputs, self.side = inputs, side

    def stored_name(self, port: Port) -> str:
        return f"{self.side} {port.name}"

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
