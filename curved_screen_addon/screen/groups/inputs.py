"""The inputs of each kind of screen, and what they mean, for numbers and for sockets alike."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Value
from ...core.bend import curvature
from ...core.segments import LARGEST_JOINT, MOST_COLUMNS, Scaling, Section, joint_curvature
from ...nodes.socket_spec import GEOMETRY, SocketSpec

SMALLEST, LARGEST, LARGEST_RADIUS = 1e-4, 1e6, 1e9
MOST_SEGMENTS, MOST_PIXELS = 4096, 65_536
MOST_ROWS, MOST_CABINETS, MOST_CABINET_PIXELS, MOST_SECTIONS = 1000, 100_000, 8192, 100
LARGEST_HINGE = math.radians(170)
SIDES = ("Left", "Right")

# Gives an input's value by its name, within its limits.
Read = Callable[[str], Value]


def _length(name: str, default: float, description: str, low: float = SMALLEST) -> SocketSpec:
    return SocketSpec(name, "Float", default, description, low, LARGEST, "DISTANCE")


def _radius(name: str, default: float, description: str) -> SocketSpec:
    description += ". Positive is concave, negative is convex, 0 is flat"
    return SocketSpec(name, "Float", default, description, -LARGEST_RADIUS, LARGEST_RADIUS, "DISTANCE")


def _angle(name: str, default: float, description: str, low: float, high: float) -> SocketSpec:
    return SocketSpec(name, "Float", default, description, low, high, "ANGLE")


def _count(name: str, default: int, description: str, high: int, label: str = "") -> SocketSpec:
    return SocketSpec(name, "Int", default, description, 1, high, label=label)


def _before(name: str, *socket_specs: SocketSpec) -> list[SocketSpec]:
    """Shows inputs that were added later in the place that they have in the panel."""
    return [each._replace(before=name) for each in socket_specs]


_HINGE = "Angle between the two edges that meet at this joint. Positive folds the section toward the viewer"
SECTION_INPUTS = (
    _length("Width", 0.0, "Width of the section along its arc", 0.0),
    _radius("Radius", 0.0, "Radius of the section's curve"),
    _angle("Hinge", 0.0, _HINGE, -LARGEST_HINGE, LARGEST_HINGE),
    _length("Gap", 0.0, "Space on the side toward the center, such as two bezels", 0.0),
)
_AMOUNT = SocketSpec(
    "Amount", "Float", 1.0, "How much of the curve applies. Animate it to go from flat", 0, 1, "FACTOR"
)
_KEEP_RADIUS = SocketSpec("Keep Radius", "Bool", True, "Scaling widens the screen along the same circle")
TABLE = SocketSpec(
    "Table", "Object", description="Holds further sections, single joints and missing cabinets", panel="Data"
)
_RESOLUTION = (
    _count("Resolution X", 1920, "Pixels across the whole picture", MOST_PIXELS, "Pixels X"),
    _count("Resolution Y", 1080, "Pixels from top to bottom", MOST_PIXELS, "Pixels Y"),
)
_WINGS = [
    each._replace(name=f"{side} {each.name}", panel=f"{side} Section")
    for side in SIDES
    for each in SECTION_INPUTS
]

SCREEN_INPUTS = (
    GEOMETRY,
    _length(
        "Width", 1.92, "Width along the arc, as on a data sheet, before scale and without further sections"
    ),
    _length("Height", 1.08, "Height of the display, before scale"),
    _radius("Radius", 2.0, "Radius of the curve"),
    _AMOUNT,
    _radius("Vertical Radius", 0.0, "Radius of the curve from bottom to top"),
    _length("Thickness", 0.01, "Depth of the body behind the display. 0 is a single sheet", 0.0),
    _count("Segments", 128, "Faces across the center, and across each other section", MOST_SEGMENTS),
    _KEEP_RADIUS,
    *_RESOLUTION,
    *_WINGS,
    TABLE,
    *_before(
        "Keep Radius",
        _length("Corner Radius", 0.0, "Rounds the display's four corners", 0.0),
        _length("Bezel", 0.0, "Width of the frame round the display. Between sections it fills the gap", 0.0),
        _length("Chin", 0.0, "Width of the frame below the display. At 0 it is as wide as the bezel", 0.0),
    ),
)

SECTION_CABINET = _length(
    "Section Cabinet", 0.0, "The Cabinet Width that the sections were sized for. The add-on sets it", 0.0
)._replace(panel="Data")
_JOINT = "Angle between neighbouring cabinets. Positive is concave, negative is convex"
_STANDING = "The origin is on the bottom edge, which stays there when rows are added"
_STEP = "The steps in which the cabinet's locks set a joint. 0 is any angle"
WALL_INPUTS = (
    GEOMETRY,
    _count("Columns", 20, "Cabinets across, without further sections", MOST_COLUMNS),
    _count("Rows", 8, "Cabinets from bottom to top", MOST_ROWS),
    _angle("Joint Angle", math.radians(5), _JOINT, -LARGEST_JOINT, LARGEST_JOINT),
    _AMOUNT,
    _length("Cabinet Width", 0.5, "Width of one cabinet"),
    _length("Cabinet Height", 0.5, "Height of one cabinet"),
    _length("Thickness", 0.09, "Depth of one cabinet. 0 is a single sheet", 0.0),
    _count("Cabinet Pixels X", 176, "Pixels across one cabinet", MOST_CABINET_PIXELS),
    _count("Cabinet Pixels Y", 176, "Pixels down one cabinet", MOST_CABINET_PIXELS),
    _angle("Concave Limit", LARGEST_JOINT, "Largest concave joint that the cabinet allows", 0, LARGEST_JOINT),
    _angle("Convex Limit", LARGEST_JOINT, "Largest convex joint that the cabinet allows", 0, LARGEST_JOINT),
    _KEEP_RADIUS,
    *_WINGS,
    TABLE,
    SocketSpec("Standing", "Bool", False, _STANDING, before="Cabinet Width"),
    *_before(
        "Keep Radius",
        _angle("Joint Step", 0.0, _STEP, 0, LARGEST_JOINT),
        SocketSpec("Cabinet Model", "String", "", "The cabinet's name in lists and on plans"),
        SocketSpec("Cabinet Weight", "Float", 0.0, "Kilograms for one cabinet, without rigging", 0, 10_000),
        SocketSpec("Largest Power", "Float", 0.0, "Watts that one cabinet draws at most", 0, 100_000),
        SocketSpec("Typical Power", "Float", 0.0, "Watts that one cabinet usually draws", 0, 100_000),
    ),
    SECTION_CABINET,
)

_APERTURE = "How much of the sphere is covered. 180° is a hemisphere"
DOME_INPUTS = (
    GEOMETRY,
    _length("Diameter", 12.0, "Diameter of the sphere that the dome is part of"),
    _angle("Aperture", math.pi, _APERTURE, math.radians(1), math.tau),
    _angle("Tilt", 0.0, "How far the dome leans down toward its front", -math.pi, math.pi),
    _count("Resolution", 4096, "Pixels across the square dome master", MOST_PIXELS, "Pixels"),
    SocketSpec("Segments", "Int", 128, "Faces round the dome", 3, 1024),
)

MESH_INPUTS = (
    GEOMETRY,
    *_RESOLUTION,
    SocketSpec("UV Map", "String", "UVMap", "The UV map that places the picture"),
)


class ScreenFigures(NamedTuple):
    """A screen or a wall after scale, without its table. Saved files hold the numbers in this order."""

    width: Value
    height: Value
    k: Value
    k_vertical: Value
    cabinet: Value
    left: Section
    right: Section
    corner: Value
    amount: Value
    across: Value

    @property
    def scaling(self) -> Scaling:
        return Scaling(self.cabinet, self.amount, self.across)


def wing_names(side: str) -> list[str]:
    return [f"{side} {each.name}" for each in SECTION_INPUTS]


def screen_figures(read: Read, across: Value, up: Value) -> ScreenFigures:
    scaling = Scaling(0.0, read("Amount"), across)
    left, right = (scaling.section(*map(read, wing_names(side))) for side in SIDES)
    k, k_vertical = (curvature(read(name), scaling.amount) for name in ("Radius", "Vertical Radius"))
    size, corner = (read("Width") * across, read("Height") * up), read("Corner Radius")
    return ScreenFigures(*size, k, k_vertical, 0.0, left, right, corner, scaling.amount, across)


def wall_figures(read: Read, across: Value, up: Value) -> ScreenFigures:
    scaling = Scaling(read("Cabinet Width") * across, read("Amount"), across)
    left, right = (scaling.section(*map(read, wing_names(side))) for side in SIDES)
    k = joint_curvature(read("Joint Angle"), read("Cabinet Width")) * scaling.amount
    size = read("Columns") * scaling.cabinet, read("Rows") * read("Cabinet Height") * up
    return ScreenFigures(*size, k, 0.0, scaling.cabinet, left, right, 0.0, scaling.amount, across)


def shown_rows(rows: Value, columns: Value) -> Value:
    """Leaves out the rows past the limit of cabinets, as a slider can't be refused."""
    return np.minimum(rows, np.floor(MOST_CABINETS / columns))
