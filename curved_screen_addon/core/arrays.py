"""The types that formulas take, and what every feature does with 4 × 4 matrices."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# Whatever a formula is called with. To a type checker, a traced value is an array.
Value = float | Array


def transformed(points: Array, matrix: Array) -> Array:
    """Applies a matrix to points, one to a row."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def has_shear(matrix: Array) -> bool:
    # Plain floats, because a bake asks this of thousands of objects.
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (matrix[:3, :3].T @ matrix[:3, :3]).tolist()
    return any(abs(dot) > 2e-5 * (a * b) ** 0.5 for dot, a, b in ((xy, xx, yy), (xz, xx, zz), (yz, yy, zz)))


def unit(vectors: Array) -> Array:
    """Normalizes vectors, one to a row. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(1e-300)[..., None]
