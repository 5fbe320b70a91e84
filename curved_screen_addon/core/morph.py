"""Fits an animated shape with a few morph targets, which are all mixed at once.

On a bend, the weights are close to Lagrange's polynomials: a quarter circle needs two targets for a millimetre,
where mixing two neighbours needs six. They are then brought into 0 to 1, for some importers clamp them.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Array

# Past this, targets would be far from any shape that is shown.
_MOST_LEAN = 8


class Morph(NamedTuple):
    """Each frame's offsets are `base`, plus its `weights` times the `targets`."""

    base: Array
    targets: Array
    weights: Array


def fit_morph(offsets: Array, tolerance: float) -> Morph:
    """Fits targets to within `tolerance` of each frame of `offsets` (frames × points × 3)."""
    flat = offsets.reshape(len(offsets), -1)
    # From one end of a motion, every frame lies the same way.
    for base in (np.zeros_like(flat[0]), flat[_longest(flat)]):
        targets, weights = _interpolate(flat - base, tolerance * 0.98)
        if one_way := _leaned(targets, weights, tolerance * 0.02):
            targets, weights = one_way
            break
    else:
        targets, weights = np.vstack([targets, -targets]), np.hstack([weights, -weights]).clip(0)
    peaks = weights.max(axis=0)
    is_used = peaks > 0
    targets = (targets * peaks[:, None])[is_used].reshape(-1, *offsets.shape[1:]).astype(np.float32)
    return Morph(base.reshape(-1, 3), targets, (weights[:, is_used] / peaks[is_used]).round(7))


def _interpolate(offsets: Array, tolerance: float) -> tuple[Array, Array]:
    """Picks some of the frames as targets. Each has the weight 1 on its own frame, and 0 on the others'."""
    rest = offsets.astype(np.float32)
    chosen: list[int] = []
    shares: list[Array] = []
    while len(chosen) < len(offsets) and _farthest(rest) > tolerance:
        # Taking the worst frame next keeps the weights small.
        chosen.append(_longest(rest))
        direction = rest[chosen[-1]] / np.linalg.norm(rest[chosen[-1]])
        shares.append(rest @ direction)
        rest -= np.outer(shares[-1], direction)
    along = np.array(shares, float).reshape(len(chosen), len(offsets))
    return offsets[chosen], np.linalg.solve(along[:, chosen], along).T if chosen else along.T


def _leaned(targets: Array, weights: Array, tolerance: float) -> tuple[Array, Array] | None:
    """Finds the same mixes without negative weights, by adding to each some of the progress along the first."""
    if not len(targets):
        return targets, weights
    progress = targets @ targets[0] / (targets[0] @ targets[0])
    lean = (-weights / (weights @ progress).clip(1e-5)[:, None]).max(axis=0).clip(0, _MOST_LEAN)
    change = np.eye(len(targets)) + np.outer(progress, lean)
    change[:, 0] = progress
    targets, weights = np.linalg.solve(change, targets), weights @ change
    error = _farthest(weights.min(axis=0).clip(max=0)[:, None] * targets)
    return (targets, weights.clip(0)) if error <= tolerance else None


def _longest(offsets: Array) -> int:
    return int(np.einsum("fi,fi->f", offsets, offsets).argmax())


def _farthest(offsets: Array) -> float:
    points = offsets.reshape(-1, 3)
    return float(np.sqrt(np.einsum("ij,ij->i", points, points).max(initial=0)))
