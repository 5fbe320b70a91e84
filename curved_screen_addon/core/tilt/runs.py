"""Array operations on strokes whose points lie end to end in one array, `counts` points each."""

import numpy as np

from ..arrays import Array


def starts_of(counts: Array) -> Array:
    return np.cumsum(counts) - counts


def ramp(counts: Array) -> Array:
    """Numbers each point within its stroke."""
    return np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)


def dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->i", first, second)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def rotated_by(rotations: Array, vectors: Array | tuple[int, ...]) -> Array:
    """Turns vectors by unit quaternions, one to a row: w, x, y, z."""
    w, axis = rotations[:, :1], rotations[:, 1:]
    twice = 2 * np.cross(axis, vectors)
    return vectors + w * twice + np.cross(axis, twice)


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
