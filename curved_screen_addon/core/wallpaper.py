"""The 17 wallpaper groups, from their generators. Matrices are 3 × 3, and move points (x, y, 1)."""

import math
from functools import cache

import numpy as np

from .arrays import Array

RECTANGLE, SQUARE, HEXAGON = "rectangle", "square", "hexagon"

# Generators count in cells. A hexagonal cell's edges are 60° apart.
_Generator = tuple[tuple[float, ...], tuple[float, ...]]
_HALF, _QUARTER = ((-1, 0, 0), (0, -1, 0)), ((0, -1, 0), (1, 0, 0))
_THIRD, _SIXTH = ((-1, -1, 0), (1, 0, 0)), ((0, -1, 0), (1, 1, 0))
_MIRROR, _CENTRED = ((-1, 0, 0), (0, 1, 0)), ((1, 0, 0.5), (0, 1, 0.5))
_GLIDE_BETWEEN = ((-1, 0, 0.5), (0, 1, 0.5))
_ACROSS_EDGE, _ALONG_EDGE = ((-1, -1, 0), (0, 1, 0)), ((1, 1, 0), (0, -1, 0))

GROUPS: dict[str, tuple[str, list[_Generator]]] = {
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


def lattice(group: str, cell: tuple[float, ...]) -> Array:
    """Returns the matrix from cells to lengths. A square or hexagonal cell has one size, the first."""
    width, height = cell
    edges = {RECTANGLE: (0, height), SQUARE: (0, width), HEXAGON: (width / 2, width * math.sqrt(3) / 2)}
    x, y = edges[GROUPS[group][0]]
    return np.array([[width, x, 0], [0, y, 0], [0, 0, 1]])


@cache
def motif(group: str) -> Array:
    """Returns the operations within one cell."""
    elements = [np.eye(3)]
    for element in elements:
        for generator in GROUPS[group][1]:
            product = np.vstack([generator, (0, 0, 1)]) @ element
            product[:2, 2] %= 1
            if not any(np.array_equal(product, known) for known in elements):
                elements.append(product)
    return np.array(elements)


def operations(group: str, cell: tuple[float, ...], repeat: tuple[int, ...]) -> Array:
    """Repeats the motif round the origin, nearest first. Hexagonal rows are staggered, to fill a rectangle."""
    column, row = np.indices(repeat).reshape(2, -1) - (np.array(repeat)[:, None] - 1) // 2
    shifts = np.zeros((len(row), 1, 3, 3))
    shifts[:, 0, :2, 2] = np.column_stack([column - row // 2 * (GROUPS[group][0] == HEXAGON), row])
    in_cells = motif(group) + shifts[np.argsort(np.hypot(column, row), kind="stable")]
    frame = lattice(group, cell)
    matrices: Array = frame @ in_cells.reshape(-1, 3, 3) @ np.linalg.inv(frame)
    return matrices
