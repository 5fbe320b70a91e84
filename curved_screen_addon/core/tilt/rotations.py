"""Unit quaternions, one to a row: w, x, y, z."""

from __future__ import annotations

import numpy as np

from ..arrays import Array


def rotated_by(rotations: Array, vectors: Array | tuple[int, ...]) -> Array:
    w, axis = rotations[:, :1], rotations[:, 1:]
    twice = 2 * np.cross(axis, vectors)
    turned: Array = vectors + w * twice + np.cross(axis, twice)
    return turned


def composed(outer: Array, inner: Array) -> Array:
    """Returns the rotations that do `inner` first."""
    (a, b, c, d), (w, x, y, z) = outer.T, inner.T
    return np.column_stack(
        [
            a * w - b * x - c * y - d * z,
            a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x,
            a * z + b * y - c * x + d * w,
        ]
    )
