"""The settings of a screen or an LED wall, and the surface that they describe."""

import math
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.bend import curvature
from ..core.errors import CurvedScreenError, checked_number, checked_pair
from ..core.shape import LARGEST_JOINT, Shape, Wing, joint_angle, joint_curvature
from ..core.surface import Surface
from ..nodes.modifier import ModifierView, Setting, find_modifier, require_object
from . import wing
from .cage import applied_transform
from .groups import screen_inputs
from .groups.frame import LEAST_SCALE
from .groups.smooth import SCREEN
from .groups.wall import WALL
from .inputs import ScreenInputs, as_radius


def is_screen(obj: Any) -> bool:
    """LED walls are screens too."""
    return bool(obj and obj.type == "MESH" and (find_modifier(obj, SCREEN) or find_modifier(obj, WALL)))


class _Radius(Setting[float]):
    """On a wall, a view of the joint angle."""

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None or not view.is_wall:
            return super().__get__(view, owner)
        k = float(joint_curvature(*view.inputs.read("Joint Angle", "Cabinet Width")))
        return 1 / k if k else 0.0

    def __set__(self, view: Any, value: float | str) -> None:
        radius = as_radius(value)
        if view.is_wall:
            view.inputs["Joint Angle"] = _joint_for_radius(radius, view.inputs["Cabinet Width"])
        else:
            super().__set__(view, radius)


def _joint_for_radius(radius: float, cabinet: float) -> float:
    tightest = 1 / float(joint_curvature(LARGEST_JOINT, cabinet))
    if 0 < abs(radius) < tightest * (1 - 1e-6):
        raise CurvedScreenError(f"Cabinets of this width need a radius of at least {tightest:.5g}")
    return float(joint_angle(curvature(radius), cabinet))


class _Extent(Setting[float]):
    """On a wall, a view of a count of cabinets."""

    def __init__(self, name: str, count: str) -> None:
        super().__init__(name)
        self.count = count

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None or not view.is_wall:
            return super().__get__(view, owner)
        return math.prod(view.inputs.read(self.count, f"Cabinet {self.name}"))

    def __set__(self, view: Any, value: float) -> None:
        if view.is_wall:
            length = checked_number(self.name, value, screen_inputs.SMALLEST)
            view.inputs[self.count] = max(1, round(length / view.inputs[f"Cabinet {self.name}"]))
        else:
            super().__set__(view, value)


class _Pair:
    """Two inputs that are read and written together."""

    def __init__(self, label: str, *names: str) -> None:
        self.label, self.names = label, names

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        return self if view is None else tuple(view.inputs.read(*self.names))

    def __set__(self, view: Any, value: Any) -> None:
        view.inputs.update(dict(zip(self.names, checked_pair(self.label, value), strict=True)))


class _Resolution(_Pair):
    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None or not view.is_wall:
            return super().__get__(view, owner)
        return tuple(map(int, screen_inputs.wall_resolution(view.inputs.clamped().get)))

    def __set__(self, view: Any, value: Any) -> None:
        if view.is_wall:
            raise CurvedScreenError("A wall's resolution follows from its cabinets: set cabinet_pixels")
        super().__set__(view, value)


class ScreenModel(ModifierView):
    """Holds nothing but the object: every value is read from its modifier when it is asked for."""

    __slots__ = ("inputs",)

    width = _Extent("Width", "Columns")
    height = _Extent("Height", "Rows")
    radius = _Radius("Radius")
    amount = Setting[float]("Amount")
    radius_vertical = Setting[float]("Vertical Radius")
    thickness = Setting[float]("Thickness")
    segments = Setting[int]("Segments")
    keep_radius = Setting[bool]("Keep Radius")
    resolution = _Resolution("Resolution", "Resolution X", "Resolution Y")

    columns = Setting[int]("Columns")
    rows = Setting[int]("Rows")
    joint_angle = Setting[float]("Joint Angle")
    cabinet_size = _Pair("Cabinet size", "Cabinet Width", "Cabinet Height")
    cabinet_pixels = _Pair("Cabinet pixels", "Cabinet Pixels X", "Cabinet Pixels Y")
    joint_limits = _Pair("Joint limits", "Concave Limit", "Convex Limit")

    def __init__(self, obj: Any) -> None:
        require_object(obj)
        if not is_screen(obj):
            raise CurvedScreenError(f'"{obj.name}" is not a curved screen or an LED wall')
        self.inputs: ScreenInputs = ScreenInputs(obj, WALL if find_modifier(obj, WALL) else SCREEN)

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
