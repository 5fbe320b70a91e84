"""The settings of a screen or an LED wall, and the surface that they describe."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.bend import curvature
from ..core.errors import CurvedScreenError
from ..core.shape import LARGEST_JOINT, Shape, Wing, joint_angle, joint_curvature
from ..core.surface import Surface
from ..host.checks import require_object
from ..nodes.modifier import find_modifier
from ..nodes.port import Port, Stored
from ..nodes.setting import Computed, Setting, View
from ..nodes.store import Store
from . import wing
from .cage import applied_transform
from .groups import screen_inputs
from .groups.frame import LEAST_SCALE
from .groups.smooth import SCREEN
from .groups.wall import WALL
from .inputs import ScreenInputs, as_radius

T = TypeVar("T")


def is_screen(obj: Any) -> bool:
    """LED walls are screens too."""
    return bool(obj and obj.type == "MESH" and (find_modifier(obj, SCREEN) or find_modifier(obj, WALL)))


def _ports(*names: str) -> list[Port]:
    return [
        SCREEN.port(name) if name in {p.name for p in SCREEN.inputs} else WALL.port(name) for name in names
    ]


class _ComputedOnWall(Setting[T]):
    """Stored on a screen. On a wall, a view of the setting that `keys` names."""

    def __init__(
        self,
        names: tuple[str, ...],
        keys: str,
        read: Callable[["ScreenModel"], T],
        write: Callable[["ScreenModel", T], None] | None = None,
        **options: Stored,
    ) -> None:
        super().__init__(*_ports(*names), **options)
        self.on_wall = Computed(read, keys, *self.ports, **options)
        if write:
            self.on_wall.setter(write)

    def is_stored(self, view: View) -> bool:
        return not getattr(view, "is_wall", False)

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        return super().keyed(view) if self.is_stored(view) else self.on_wall.keyed(view)

    def read(self, view: View) -> T:
        return super().read(view) if self.is_stored(view) else self.on_wall.read(view)

    def write(self, view: View, value: Stored) -> None:
        (super().write if self.is_stored(view) else self.on_wall.write)(view, value)


def _wall_radius(wall: "ScreenModel") -> float:
    k = float(joint_curvature(*wall.inputs.read("Joint Angle", "Cabinet Width")))
    return 1 / k if k else 0.0


def _set_wall_radius(wall: "ScreenModel", radius: float) -> None:
    cabinet = wall.inputs["Cabinet Width"]
    tightest = 1 / float(joint_curvature(LARGEST_JOINT, cabinet))
    if 0 < abs(radius) < tightest * (1 - 1e-6):
        raise CurvedScreenError(f"Cabinets of this width need a radius of at least {tightest:.5g}")
    wall.joint_angle = float(joint_angle(curvature(radius), cabinet))


def _extent(name: str, count: str) -> Setting[float]:
    def write(wall: "ScreenModel", length: float) -> None:
        wall.inputs[count] = max(1, round(length / wall.inputs[f"Cabinet {name}"]))

    return _ComputedOnWall(
        (name,), count.lower(), lambda wall: math.prod(wall.inputs.read(count, f"Cabinet {name}")), write
    )


def _wall_resolution(wall: "ScreenModel") -> tuple[int, int]:
    across, down = screen_inputs.wall_resolution(wall.inputs.clamped().__getitem__)
    return int(across), int(down)


def _refuse_resolution(wall: "ScreenModel", _: object) -> None:
    raise CurvedScreenError("A wall's resolution follows from its cabinets: set cabinet_pixels")


class ScreenModel(View):
    """Holds nothing but the object: every value is read from its modifier when it is asked for."""

    inputs: ScreenInputs

    width = _extent("Width", "Columns")
    height = _extent("Height", "Rows")
    radius = _ComputedOnWall(("Radius",), "joint_angle", _wall_radius, _set_wall_radius, parse=as_radius)
    amount = Setting[float](*_ports("Amount"))
    radius_vertical = Setting[float](*_ports("Vertical Radius"))
    thickness = Setting[float](*_ports("Thickness"))
    segments = Setting[int](*_ports("Segments"))
    keep_radius = Setting[bool](*_ports("Keep Radius"))
    resolution = _ComputedOnWall(
        ("Resolution X", "Resolution Y"),
        "cabinet_pixels",
        _wall_resolution,
        _refuse_resolution,
        label="Resolution",
    )

    columns = Setting[int](*_ports("Columns"))
    rows = Setting[int](*_ports("Rows"))
    joint_angle = Setting[float](*_ports("Joint Angle"))
    cabinet_size = Setting[tuple[float, float]](
        *_ports("Cabinet Width", "Cabinet Height"), label="Cabinet size"
    )
    cabinet_pixels = Setting[tuple[int, int]](
        *_ports("Cabinet Pixels X", "Cabinet Pixels Y"), label="Cabinet pixels"
    )
    joint_limits = Setting[tuple[float, float]](
        *_ports("Concave Limit", "Convex Limit"), label="Joint limits"
    )

    def __init__(self, obj: Any) -> None:
        require_object(obj)
        if not is_screen(obj):
            raise CurvedScreenError(f'"{obj.name}" is not a curved screen or an LED wall')
        self.inputs = ScreenInputs(obj, WALL if find_modifier(obj, WALL) else SCREEN)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScreenModel) and other.object == self.object

    def __hash__(self) -> int:
        return hash(self.object)

    @property
    def object(self) -> Any:
        return self.inputs.object

    @property
    def is_wall(self) -> bool:
        return self.inputs.spec is WALL

    @property
    def left_wing(self) -> wing.Wing:
        return wing.Wing(self.inputs, "Left")

    @property
    def right_wing(self) -> wing.Wing:
        return wing.Wing(self.inputs, "Right")

    @property
    def grid(self) -> tuple[int, int]:
        """A wall's columns, wings included, and rows."""
        self.inputs.read("Columns")
        columns, rows = screen_inputs.wall_grid(self.inputs.clamped().__getitem__)
        return int(columns), int(rows)

    def surface(self, update: bool = True, **instead: Any) -> Surface:
        """The display as it stands. Code that draws passes `update=False`: it mustn't evaluate the scene."""
        require_object(self.object)
        if update:
            # Brings matrix_world and driven settings up to date.
            bpy.context.evaluated_depsgraph_get()
        read = {**self.inputs.clamped(), **instead}.__getitem__
        matrix: Array = np.array(self.object.matrix_world) @ applied_transform(self.object.data)
        scale = (
            np.linalg.norm(matrix[:3, :3], axis=0).clip(LEAST_SCALE) if read("Keep Radius") else np.ones(3)
        )
        shape = (screen_inputs.wall_shape if self.is_wall else screen_inputs.screen_shape)(
            read, (scale[0], scale[1], scale[2])
        )
        wings = (Wing._make(map(float, side)) for side in (shape.left, shape.right))
        return Surface(Shape._make([*map(float, shape[:5]), *wings]), matrix / [*scale, 1], self.resolution)
