"""What Apply Transform and Join did to a screen's base mesh, which remembers where its vertices began."""

from collections.abc import Callable

import numpy as np

from .arrays import Array, Value
from .bend import nonzero

# Attributes of the base mesh: where each vertex began, and its place in a slab of size 1.
REST, UNIT = ".curved_screen_rest", ".curved_screen_unit"


def is_end(unit_x: Value) -> Value:
    """Picks the two ends of the slab. Only they are fitted, as 32-bit sums over every vertex would drift."""
    return np.abs(unit_x) > 0.49999


def is_corner(x: Array, y: Array, z: Array) -> Array:
    """Picks the slab's eight corners, by their unit coordinates."""
    return (np.abs(x) > 0.49999) & (np.abs(y - 0.5) > 0.49999) & (np.abs(z) > 0.49999)


def is_first_slab(corners_before: Array, corners: Array) -> Array:
    """Picks the screen's own vertices. Join puts another screen's base mesh after them, as a plain slab."""
    return (corners < 8.5) | (corners_before < 7.5)


def applied_change(position: Array, rest: Array, mean: Callable[[Array], Array]) -> list[Array]:
    """Fits the affine map from `rest` to `position`: its four columns, less the identity. Vectors go by component.

    Each vertex's shift is regressed on each rest coordinate. That is exact for a transformed box, and gives
    zeros for whatever is left of a base mesh that was cut up without being moved.
    """
    shift, offsets = position - rest, rest - mean(rest)
    slopes = [
        mean((shift - mean(shift)) * offset) / nonzero(spread)
        for offset, spread in zip(offsets, mean(offsets * offsets), strict=True)
    ]
    at_middle = sum(slope * middle for slope, middle in zip(slopes, mean(rest), strict=True))
    return [*slopes, mean(shift) - at_middle]
