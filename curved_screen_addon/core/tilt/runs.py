"""Array operations on strokes whose points lie end to end in one array, `counts` points each."""

import numpy as np

from ..arrays import Array


def starts_of(counts: Array) -> Array:
    starts: Array = np.cumsum(counts) - counts
    return starts


def ramp(counts: Array) -> Array:
    """Numbers each point within its stroke."""
    numbers: Array = np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)
    return numbers


def points_of(starts: Array, counts: Array) -> Array:
    """Returns the indices of the points of some strokes."""
    indices: Array = np.repeat(starts, counts) + ramp(counts)
    return indices


def dot(first: Array, second: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", first, second)
    return products


def length(vectors: Array) -> Array:
    lengths: Array = np.sqrt(dot(vectors, vectors))
    return lengths


def unit(vectors: Array) -> Array:
    """Normalizes the vectors. Zero stays zero."""
    units: Array = vectors / np.maximum(length(vectors), 1e-20)[:, None]
    return units
