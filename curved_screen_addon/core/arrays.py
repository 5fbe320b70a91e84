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
    axes = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-30)
    return bool(np.abs(np.triu(axes.T @ axes, 1)).max() > 2e-5)
