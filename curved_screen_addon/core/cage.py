"""What Apply Transform did to a screen's own mesh, the cage, which remembers where its vertices began."""

from collections.abc import Callable

import numpy as np

from .arrays import Value
from .bend import Triple, nonzero

# Attributes of the cage: where each vertex began, and its place in a slab of size 1.
REST, UNIT = ".curved_screen_rest", ".curved_screen_unit"


def is_end(unit_x: Value) -> Value:
    """Only the two ends are fitted: 32-bit sums over every vertex would drift."""
    return np.abs(unit_x) > 0.49999


def cage_transform(position: Triple, rest: Triple, mean: Callable[[Value], Value]) -> list[list[Value]]:
    """The three rows of the affine map from `rest` to `position`.

    Each vertex's shift is regressed on each rest coordinate. That is exact for a transformed box, and gives the
    identity for whatever is left of a cage that was cut up without being moved.
    """
    centre = [mean(coordinate) for coordinate in rest]
    offsets = [coordinate - middle for coordinate, middle in zip(rest, centre, strict=True)]
    rows = []
    for axis in range(3):
        shift = position[axis] - rest[axis]
        slopes = [mean((shift - mean(shift)) * offset) / nonzero(mean(offset * offset)) for offset in offsets]
        origin = mean(shift) - sum(slope * middle for slope, middle in zip(slopes, centre, strict=True))
        rows.append([*(slope + float(column == axis) for column, slope in enumerate(slopes)), origin])
    return rows
