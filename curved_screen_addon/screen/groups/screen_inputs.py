"""The settings of screens and LED walls, and the shape that they mean, for numbers and for sockets alike."""

import math
from collections.abc import Callable

import numpy as np

from ...core.arrays import Value
from ...core.bend import Triple, curvature
from ...core.shape import LARGEST_JOINT, Shape, Wing, joint_curvature
from ...nodes.port import GEOMETRY, Port

SMALLEST, LARGEST, LARGEST_RADIUS = 1e-4, 1e6, 1e9
MOST_SEGMENTS, MOST_PIXELS = 4096, 65_536
MOST_COLUMNS, MOST_ROWS, MOST_CABINETS, MOST_CABINET_PIXELS = 4000, 1000, 100_000, 8192
LARGEST_HINGE = math.radians(170)
SIDES = ("Left", "Right")

# Gives an input's value by its name, within its limits.
Read = Callable[[str], Value]


def _length(name: str, default: float, description: str, low: float = SMALLEST, panel: str = "") -> Port:
    return Port(name, "Float", default, description, low, LARGEST, "DISTANCE", panel)


def _radius(name: str, default: float, description: str, panel: str = "") -> Port:
    description += ". Positive is concave, negative is convex, 0 is flat"
    return Port(name, "Float", default, description, -LARGEST_RADIUS, LARGEST_RADIUS, "DISTANCE", panel)


def _angle(name: str, default: float, description: str, low: float, high: float, panel: str = "") -> Port:
    return Port(name, "Float", default, description, low, high, "ANGLE", panel)


def _wing_ports(side: str) -> tuple[Port, ...]:
    panel = f"{side} Wing"
    hinge = "Angle between the wing and the center. Positive folds it toward the viewer"
    return (
        _length(f"{side} Width", 0.0, "Width of the wing along its arc. 0 is no wing", 0.0, panel),
        _radius(f"{side} Radius", 0.0, "Radius of the wing's curve", panel),
        _angle(f"{side} Hinge", 0.0, hinge, -LARGEST_HINGE, LARGEST_HINGE, panel),
        _length(f"{side} Gap", 0.0, "Space between the wing and the center, such as two bezels", 0.0, panel),
    )


_AMOUNT = Port(
    "Amount", "Float", 1.0, "How much of the curve applies. Animate it to go from flat", 0, 1, "FACTOR"
)
_KEEP_RADIUS = Port("Keep Radius", "Bool", True, "Scaling widens the screen along the same circle")
_WINGS = (*_wing_ports("Left"), *_wing_ports("Right"))

SCREEN_PORTS = (
    GEOMETRY,
    _length("Width", 1.92, "Width along the arc, as on a data sheet, before scale and without the wings"),
    _length("Height", 1.08, "Height of the display, before scale"),
    _radius("Radius", 2.0, "Radius of the curve"),
    _AMOUNT,
    _radius("Vertical Radius", 0.0, "Radius of the curve from bottom to top"),
    _length("Thickness", 0.01, "Depth of the body behind the display. 0 is a single sheet", 0.0),
    Port("Segments", "Int", 128, "Faces across the center, and across each wing", 1, MOST_SEGMENTS),
    _KEEP_RADIUS,
    Port("Resolution X", "Int", 1920, "Pixels across the whole picture, wings included", 1, MOST_PIXELS),
    Port("Resolution Y", "Int", 1080, "Pixels from top to bottom", 1, MOST_PIXELS),
    *_WINGS,
)

WALL_PORTS = (
    GEOMETRY,
    Port("Columns", "Int", 20, "Cabinets across, without the wings", 1, MOST_COLUMNS),
    Port("Rows", "Int", 8, "Cabinets from bottom to top", 1, MOST_ROWS),
    _angle(
        "Joint Angle",
        math.radians(5),
        "Angle between neighbouring cabinets. Positive is concave, negative is convex",
        -LARGEST_JOINT,
        LARGEST_JOINT,
    ),
    _AMOUNT,
    _length("Cabinet Width", 0.5, "Width of one cabinet"),
    _length("Cabinet Height", 0.5, "Height of one cabinet"),
    _length("Thickness", 0.09, "Depth of one cabinet. 0 is a single sheet", 0.0),
    Port("Cabinet Pixels X", "Int", 176, "Pixels across one cabinet", 1, MOST_CABINET_PIXELS),
    Port("Cabinet Pixels Y", "Int", 176, "Pixels down one cabinet", 1, MOST_CABINET_PIXELS),
    _angle("Concave Limit", LARGEST_JOINT, "Largest concave joint that the cabinet allows", 0, LARGEST_JOINT),
    _angle("Convex Limit", LARGEST_JOINT, "Largest convex joint that the cabinet allows", 0, LARGEST_JOINT),
    _KEEP_RADIUS,
    *_WINGS,
)


def screen_shape(read: Read, scale: Triple) -> Shape:
    (across, _, up), amount = scale, read("Amount")
    left, right = (_wing(read, side, read(f"{side} Width"), across) for side in SIDES)
    k, k_vertical = curvature(read("Radius"), amount), curvature(read("Vertical Radius"), amount)
    return Shape(read("Width") * across, read("Height") * up, k, k_vertical, 0.0, left, right)


def wall_shape(read: Read, scale: Triple) -> Shape:
    (across, _, up), cabinet = scale, read("Cabinet Width")
    left, right = (_wing(read, side, wing_columns(read, side) * cabinet, across) for side in SIDES)
    k = joint_curvature(read("Joint Angle"), cabinet) * read("Amount")
    height = wall_grid(read)[1] * read("Cabinet Height") * up
    return Shape(read("Columns") * cabinet * across, height, k, 0.0, cabinet * across, left, right)


def wing_columns(read: Read, side: str) -> Value:
    """A wall's wing is whole cabinets."""
    return np.minimum(np.floor(read(f"{side} Width") / read("Cabinet Width") + 0.5), MOST_COLUMNS)


def wall_grid(read: Read) -> tuple[Value, Value]:
    """All columns and rows. A slider can't be refused, so the rows past the limit of cabinets are left out."""
    columns = wing_columns(read, "Left") + read("Columns") + wing_columns(read, "Right")
    return columns, np.minimum(read("Rows"), np.floor(MOST_CABINETS / columns))


def wall_resolution(read: Read) -> tuple[Value, Value]:
    columns, rows = wall_grid(read)
    return columns * read("Cabinet Pixels X"), rows * read("Cabinet Pixels Y")


def _wing(read: Read, side: str, width: Value, across: Value) -> Wing:
    amount = read("Amount")
    k = curvature(read(f"{side} Radius"), amount)
    return Wing(width * across, k, read(f"{side} Hinge") * amount, read(f"{side} Gap") * across)
