"""The settings of a screen or an LED wall, and the surface that they describe."""

import math
from typing import Any

import bpy

from ..core.arrays import Array, np
from ..core.bend import curvature
from ..core.curve_views import parse_rating
from ..core.errors import CurvedScreenError, checked_count, checked_number, checked_pair
from ..core.shape import LARGEST_JOINT, Shape, Wing, joint_angle, joint_curvature
from ..core.surface import Surface
from ..nodes import screen_inputs
from ..nodes.modifier import Inputs, ModifierView, Setting, checked_values, find_modifier, require_object
from ..nodes.screen_frame import LEAST_SCALE
from ..nodes.screen_inputs import MOST_CABINETS, Read
from ..nodes.screen_tree import SCREEN
from ..nodes.wall_tree import WALL
from .cage import applied_transform


def is_screen(obj: Any) -> bool:
    """LED walls are screens too."""
    return bool(obj and obj.type == "MESH" and (find_modifier(obj, SCREEN) or find_modifier(obj, WALL)))


def as_radius(value: Any, name: str = "Radius") -> float:
    """A length, or a data sheet's rating such as "1000R"."""
    if isinstance(value, str):
        return parse_rating(value) / metres_per_unit()
    return checked_number(name, value)


def metres_per_unit() -> float:
    scene: Any = bpy.context.scene
    return float(scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0)


def check_cabinets(read: Read) -> None:
    columns = read("Columns") + sum(
        math.floor(read(f"{side} Width") / read("Cabinet Width") + 0.5) for side in screen_inputs.SIDES
    )
    if columns * read("Rows") > MOST_CABINETS:
        raise CurvedScreenError(
            f"A wall has at most {MOST_CABINETS:,} cabinets, not {columns * read('Rows'):,}"
        )


class ScreenInputs(Inputs):
    def update(self, values: Any) -> None:
        values = checked_values(self.spec, values)
        if self.spec is WALL and any(name in ("Columns", "Rows") or "Width" in name for name in values):
            check_cabinets({**self.clamped(), **values}.__getitem__)
        super().update(values)

    def clamped(self) -> dict[str, Any]:
        """Every value as the nodes take it."""
        ports = self.spec.inputs[1:]
        values = self.read(*(port.name for port in ports))
        return {
            port.name: min(max(value, port.low), port.high) if port.low >= 0 else value
            for port, value in zip(ports, values, strict=True)
        }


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


class _WingSetting(Setting[float]):
    def input_name(self, view: Any) -> str:
        return f"{view.side} {self.name}"

    def __set__(self, view: Any, value: Any) -> None:
        super().__set__(view, as_radius(value) if self.name == "Radius" else value)


class WingView(ModifierView):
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
    def left_wing(self) -> WingView:
        return WingView(self.inputs, "Left")

    @property
    def right_wing(self) -> WingView:
        return WingView(self.inputs, "Right")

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
        wings = (Wing._make(map(float, wing)) for wing in (shape.left, shape.right))
        return Surface(Shape._make([*map(float, shape[:5]), *wings]), matrix / [*scale, 1], self.resolution)
