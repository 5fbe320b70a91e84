"""Point groups, wallpaper groups and helices. The main axis is Z; a vertical plane is X = 0."""

import math
from functools import cache, lru_cache
from numbers import Real
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError

AXES, HELIX = "AXES", "HELIX"
AXIAL_GROUPS = ("Cn", "Cnv", "Cnh", "Sn", "Dn", "Dnh", "Dnd")
POLYHEDRAL_GROUPS = ("T", "Th", "Td", "O", "Oh", "I", "Ih")
RECTANGLE, SQUARE, HEXAGON = "rectangle", "square", "hexagon"

# The generators of the 17 wallpaper groups move points (x, y, 1), and count in cells.
# A hexagonal cell's edges are 60° apart.
_Generator = tuple[tuple[float, ...], tuple[float, ...]]
_HALF, _QUARTER = ((-1, 0, 0), (0, -1, 0)), ((0, -1, 0), (1, 0, 0))
_THIRD, _SIXTH = ((-1, -1, 0), (1, 0, 0)), ((0, -1, 0), (1, 1, 0))
_MIRROR, _CENTRED = ((-1, 0, 0), (0, 1, 0)), ((1, 0, 0.5), (0, 1, 0.5))
_GLIDE_BETWEEN = ((-1, 0, 0.5), (0, 1, 0.5))
_ACROSS_EDGE, _ALONG_EDGE = ((-1, -1, 0), (0, 1, 0)), ((1, 1, 0), (0, -1, 0))

WALLPAPER_GROUPS: dict[str, tuple[str, list[_Generator]]] = {
    "p1": (RECTANGLE, []),
    "p2": (RECTANGLE, [_HALF]),
    "pm": (RECTANGLE, [_MIRROR]),
    "pg": (RECTANGLE, [((-1, 0, 0), (0, 1, 0.5))]),
    "cm": (RECTANGLE, [_MIRROR, _CENTRED]),
    "pmm": (RECTANGLE, [_MIRROR, _HALF]),
    "pmg": (RECTANGLE, [((-1, 0, 0.5), (0, 1, 0)), _HALF]),
    "pgg": (RECTANGLE, [_GLIDE_BETWEEN, _HALF]),
    "cmm": (RECTANGLE, [_MIRROR, _HALF, _CENTRED]),
    "p4": (SQUARE, [_QUARTER]),
    "p4m": (SQUARE, [_QUARTER, _MIRROR]),
    "p4g": (SQUARE, [_QUARTER, _GLIDE_BETWEEN]),
    "p3": (HEXAGON, [_THIRD]),
    "p3m1": (HEXAGON, [_THIRD, _ACROSS_EDGE]),
    "p31m": (HEXAGON, [_THIRD, _ALONG_EDGE]),
    "p6": (HEXAGON, [_SIXTH]),
    "p6m": (HEXAGON, [_SIXTH, _ACROSS_EDGE]),
}
GROUPS = (AXES, *AXIAL_GROUPS, *POLYHEDRAL_GROUPS, HELIX, *WALLPAPER_GROUPS)
MAX_ORDER = 120
MAX_OPERATIONS = 10_000
# How many times larger or smaller than the first the last copy of a helix may be.
MAX_SCALE = 1e6

_X, _Y, _Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


class Symmetry(NamedTuple):
    """A group with its settings. Each counts only for some groups, and is kept for a change back."""

    group: str = AXES
    axes: str = "X"
    order: int = 6
    cell: tuple[float, ...] = (1.0, 1.0)
    repeat: tuple[int, ...] = (3, 3)
    turn: float = math.radians(30)
    rise: float = 0.1
    growth: float = 1.0

    @property
    def is_point_group(self) -> bool:
        """Whether the operations take the copies onto each other. Those of a helix or a wallpaper lead away."""
        return self.group not in (HELIX, *WALLPAPER_GROUPS)

    def require_within_limits(self) -> None:
        """Refuses settings that are good one by one, but give too many or too large copies together."""
        if self.group in WALLPAPER_GROUPS:
            count = len(_motif(self.group)) * math.prod(self.repeat)
            if count > MAX_OPERATIONS:
                raise CurvedScreenError(
                    f"{self.group} would repeat {count:,} times, and the limit is {MAX_OPERATIONS:,}: lower Repeat"
                )
        if self.group == HELIX and abs(math.log(self.growth)) * (self.order - 1) > math.log(MAX_SCALE):
            raise CurvedScreenError(
                f"The last copy would be scaled over {MAX_SCALE:,.0f} times: bring Growth nearer to 1"
            )

    def operations(self) -> Array:
        """Returns each operation as a 4 × 4 matrix, the identity first."""
        return _operations(self)

    def planes(self) -> Array:
        """Returns a row for each operation that is a reflection: its plane's normal, and its offset along that."""
        found = []
        for op in self.operations():
            if (
                np.linalg.det(op) < 0
                and np.trace(op) > 2 - 1e-9
                and np.allclose(op @ op, np.eye(4), atol=1e-7)
            ):
                normal = _fixed_direction(-op[:3, :3])
                found.append([*normal, normal @ op[:3, 3] / 2])
        return np.reshape(found, (-1, 4))

    def rotation_axes(self) -> list[Array]:
        """Returns the direction of each axis that something turns about, with or without a reflection."""
        if self.group == HELIX:
            return [np.array(_Z, float)]
        found: list[Array] = []
        for op in np.unique(self.operations()[:, :3, :3], axis=0):
            turn = op * np.linalg.det(op)
            if abs(np.trace(op)) < 3 - 1e-9 and abs(np.trace(op) - 1) + abs(np.linalg.det(op) + 1) > 1e-9:
                axis = _fixed_direction(turn)
                if all(abs(axis @ other) < 1 - 1e-9 for other in found):
                    found.append(axis)
        return found


def as_pair(value: object) -> object:
    """Lets one number stand for both of a pair."""
    return (value, value) if isinstance(value, Real) else value


def checked_axes(value: object) -> str:
    """Returns the axes as sorted capitals, however they were typed."""
    parts = value if isinstance(value, str | list | tuple | set | frozenset) else ()
    letters = set("".join(map(str, parts)).upper()) - set(" ,;+")
    if not letters or not letters <= set("XYZ"):
        raise CurvedScreenError(f'Axes must be one or more of X, Y and Z, such as "XY", not {value!r}')
    return "".join(sorted(letters))


@lru_cache(maxsize=64)
def _operations(symmetry: Symmetry) -> Array:
    if symmetry.group in WALLPAPER_GROUPS:
        flat = _wallpaper(symmetry.group, symmetry.cell, symmetry.repeat)
        matrices = np.tile(np.eye(4), (len(flat), 1, 1))
        matrices[:, :2, [0, 1, 3]] = flat[:, :2]
    elif symmetry.group == HELIX:
        matrices = np.tile(np.eye(4), (symmetry.order, 1, 1))
        for step, matrix in enumerate(matrices):
            matrix[:3, :3] = _rotation(_Z, step * symmetry.turn) * symmetry.growth**step
            matrix[2, 3] = step * symmetry.rise
    else:
        turns = _closure(_generators(symmetry))
        matrices = np.tile(np.eye(4), (len(turns), 1, 1))
        matrices[:, :3, :3] = turns
    rounded: Array = np.round(matrices, 14) + 0.0
    rounded.flags.writeable = False
    return rounded


def _generators(symmetry: Symmetry) -> list[Array]:
    if symmetry.group == AXES:
        return [_reflection({"X": _X, "Y": _Y, "Z": _Z}[axis]) for axis in symmetry.axes]
    spin, flip = _turn(_Z, symmetry.order), _turn(_Y, 2)
    vertical, horizontal, inversion = _reflection(_X), _reflection(_Z), -np.eye(3)
    alternate = horizontal @ _turn(_Z, 2 * symmetry.order)
    tetrahedral = [_turn(_Z, 2), _turn((1, 1, 1), 3)]
    octahedral = [_turn(_Z, 4), _turn((1, 1, 1), 3)]
    # Half turn about the middle of an edge that leaves the top corner.
    icosahedral = [_turn(_Z, 5), _turn((0, 1, (1 + math.sqrt(5)) / 2), 2)]
    return {
        "Cn": [spin],
        "Cnv": [spin, vertical],
        "Cnh": [spin, horizontal],
        "Sn": [alternate],
        "Dn": [spin, flip],
        "Dnh": [spin, flip, horizontal],
        "Dnd": [alternate, vertical],
        "T": tetrahedral,
        "Th": [*tetrahedral, inversion],
        "Td": [*tetrahedral, _reflection((1, -1, 0))],
        "O": octahedral,
        "Oh": [*octahedral, inversion],
        "I": icosahedral,
        "Ih": [*icosahedral, inversion],
    }[symmetry.group]


def _closure(generators: list[Array], *, in_cell: bool = False) -> Array:
    """Returns every product of the generators. With `in_cell`, a shift by a whole cell counts as none."""
    elements = [np.eye(3)]
    for element in elements:
        for generator in generators:
            product = generator @ element
            if in_cell:
                product[:2, 2] %= 1
            if np.abs(np.array(elements) - product).max(axis=(1, 2)).min() > 1e-6:
                elements.append(product)
    return np.array(elements)


def _turn(axis: tuple[float, ...], order: int) -> Array:
    return _rotation(axis, math.tau / order)


def _rotation(axis: tuple[float, ...], angle: float) -> Array:
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


def _reflection(normal: tuple[float, ...]) -> Array:
    return np.eye(3) - 2 * np.outer(normal, normal) / np.dot(normal, normal)


def _fixed_direction(turn: Array) -> Array:
    return np.linalg.svd(turn - np.eye(3))[2][-1]


def lattice(group: str, cell: tuple[float, ...]) -> Array:
    """Returns the matrix from cells to lengths. A square or hexagonal cell has one size, the first."""
    width, height = cell
    edges = {RECTANGLE: (0, height), SQUARE: (0, width), HEXAGON: (width / 2, width * math.sqrt(3) / 2)}
    x, y = edges[WALLPAPER_GROUPS[group][0]]
    return np.array([[width, x, 0], [0, y, 0], [0, 0, 1]])


@cache
def _motif(group: str) -> Array:
    """Returns the operations within one cell."""
    return _closure([np.vstack([each, (0, 0, 1)]) for each in WALLPAPER_GROUPS[group][1]], in_cell=True)


def _wallpaper(group: str, cell: tuple[float, ...], repeat: tuple[int, ...]) -> Array:
    """Repeats the motif round the origin, nearest first. Hexagonal rows are staggered, to fill a rectangle."""
    column, row = np.indices(repeat).reshape(2, -1) - (np.array(repeat)[:, None] - 1) // 2
    shifts = np.zeros((len(row), 1, 3, 3))
    shifts[:, 0, :2, 2] = np.column_stack([column - row // 2 * (WALLPAPER_GROUPS[group][0] == HEXAGON), row])
    in_cells = _motif(group) + shifts[np.argsort(np.hypot(column, row), kind="stable")]
    frame = lattice(group, cell)
    return frame @ in_cells.reshape(-1, 3, 3) @ np.linalg.inv(frame)
