"""Fits an animated shape with a few key shapes, of which at most two are mixed at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .arrays import Array


def fit_keys(shapes: Sequence[Array], tolerance: float) -> tuple[list[Array], Array]:
    """Key shapes and their weights (frames × keys), whose mix is within `tolerance` of each frame's shape."""
    keys: list[Array] = []
    key_of_frame = {}
    # Half of the tolerance goes to the fit, and half to reusing a key when the animation comes back to it.
    for frame in _corners(shapes, tolerance / 2):
        near = (index for index, key in enumerate(keys) if _distance(key, shapes[frame]) <= tolerance / 2)
        key_of_frame[frame] = next(near, len(keys))
        if key_of_frame[frame] == len(keys):
            keys.append(shapes[frame])
    weights = np.zeros((len(shapes), len(keys)))
    weights[-1, key_of_frame[len(shapes) - 1]] = 1
    for first, last in pairwise(key_of_frame):
        for frame in range(first, last):
            share = _nearest_mix(shapes[frame], shapes[first], shapes[last])[0]
            weights[frame, key_of_frame[first]] += 1 - share
            weights[frame, key_of_frame[last]] += share
    return keys, weights


def _corners(shapes: Sequence[Array], tolerance: float) -> list[int]:
    """Douglas–Peucker, with each shape as one point of the line."""
    corners, spans = {0, len(shapes) - 1}, [(0, len(shapes) - 1)]
    while spans:
        first, last = spans.pop()
        errors = [_nearest_mix(shape, shapes[first], shapes[last])[1] for shape in shapes[first + 1 : last]]
        if errors and max(errors) > tolerance:
            worst = first + 1 + int(np.argmax(errors))
            corners.add(worst)
            spans += [(first, worst), (worst, last)]
    return sorted(corners)


def _nearest_mix(shape: Array, start: Array, end: Array) -> tuple[float, float]:
    """The share of `end` in the mix that is most like `shape`, and how far off that mix is."""
    step = end - start
    length = float(np.vdot(step, step))
    share = min(max(float(np.vdot(shape - start, step)) / length, 0.0), 1.0) if length else 0.0
    return share, _distance(start + share * step, shape)


def _distance(first: Array, second: Array) -> float:
    offsets = first - second
    return float(np.sqrt(np.einsum("ij,ij->i", offsets, offsets).max(initial=0)))
