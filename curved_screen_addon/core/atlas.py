"""Triangles in UV space: which one lies under a point, and what is wrong with their layout."""

import math
from functools import reduce

import numpy as np

from .arrays import Array

# A point this far outside a triangle, as a share of it, is still on it.
_SLACK = 1e-4
# Just under the share of a square that a dome master's circle covers.
_LEAST_COVER = 0.75
# Triangles are checked this many at a time, which keeps the working arrays in the processor's cache.
_BATCH = 16_384


def _sides(corners: Array) -> Array:
    """Returns u and v of the side from each triangle's first corner to its second, and then to its third."""
    return np.subtract(corners[:, 1:], corners[:, :1], dtype=float).reshape(-1, 4).T


def uv_areas(corners: Array) -> Array:
    """Returns the areas of (N, 3, 2) triangles, negative for one that is flipped."""
    a, b, c, d = _sides(corners)
    return (a * d - b * c) / 2


class Atlas:
    """A grid of cells, each with the triangles that reach it. `corners` are (N, 3, 2), each with some area.

    NumPy is slow along an axis of two or three, so the parts of a point or a triangle are worked one by one.
    """

    def __init__(self, corners: Array) -> None:
        self.corners, self.areas = corners, uv_areas(corners)
        a, b, c, d = _sides(corners) / (2 * self.areas)
        self.inverses = np.stack([d, -b, -c, a], axis=1).reshape(-1, 2, 2)
        low, high = reduce(np.minimum, corners.swapaxes(0, 1)), reduce(np.maximum, corners.swapaxes(0, 1))
        cells = (1 / np.minimum(high - low, 1).mean(axis=0, dtype=float)).clip(1, 4096)
        self._cells = np.ceil(cells * min(1, math.sqrt(8 * len(corners) / cells.prod()))).astype(np.int32)
        first = self._cell(low - 1e-6)
        columns, rows = (self._cell(high + 1e-6) - first + 1).T
        owners = np.repeat(np.arange(len(corners), dtype=np.int32), counts := columns * rows)
        steps = np.arange(len(owners), dtype=np.int32) - (np.cumsum(counts, dtype=np.int32) - counts)[owners]
        numbers = self._number(first)[owners] + self._number(np.array(np.divmod(steps, rows[owners])).T)
        self._listed = owners[np.argsort(numbers, kind="stable")]
        self._starts = np.r_[0, np.bincount(numbers, minlength=self._cells.prod()).cumsum()]

    def _cell(self, uv: Array) -> Array:
        return np.fmin(np.fmax(uv * self._cells, 0), self._cells - 1).astype(np.int32)

    def _number(self, cells: Array) -> Array:
        return cells[:, 0] * self._cells[1] + cells[:, 1]

    def locate(self, uv: Array, skip: Array | None = None) -> tuple[Array, Array]:
        """Finds each point's triangle, other than the one in `skip`, and its weights, which are NaN for none."""
        cell = self._number(self._cell(uv))
        triangles, weights = np.zeros(len(uv), int), np.full((len(uv), 3), np.nan)
        depth, waiting = np.full(len(uv), -_SLACK), np.arange(len(uv))
        turn, end = self._starts[cell], self._starts[cell + 1]
        while len(waiting := waiting[(turn[waiting] < end[waiting]) & (depth[waiting] < 0)]):
            tried = self._listed[turn[waiting]]
            u, v = (uv.take(waiting, axis=0) - self.corners.take(tried, axis=0)[:, 0]).T
            a, b, c, d = self.inverses.take(tried, axis=0).reshape(-1, 4).T
            second, third = u * a + v * c, u * b + v * d
            shares = np.array([1 - second - third, second, third])
            inside = shares.min(axis=0)
            is_better = (inside > depth[waiting]) & (skip is None or tried != skip[waiting])
            better = waiting[is_better]
            triangles[better], weights[better] = tried[is_better], shares.T[is_better]
            depth[better] = inside[is_better]
            turn[waiting] += 1
        return triangles, weights

    def _overlaps(self, triangles: Array) -> Array:
        middles = reduce(np.add, self.corners[triangles].swapaxes(0, 1).astype(float)) / 3
        return reduce(np.logical_and, self.locate(middles, skip=triangles)[1].T > 1e-3)

    def faults(self) -> list[str]:
        count, found = len(self.corners), []
        batches = np.array_split(np.arange(count), count // _BATCH + 1)
        for is_faulty, fault in (
            (np.concatenate([*map(self._overlaps, batches)]), "overlap others, and show the same pixels"),
            (self.areas < 0, "are flipped, and show the picture mirrored"),
            ((abs(self.corners - 0.5) > 0.5 + 1e-5).any(axis=(1, 2)), "are out of the range 0 to 1"),
        ):
            if is_faulty.any():
                found.append(f"The UVs of {is_faulty.sum():,} of {count:,} triangles {fault}")
        if (covered := abs(self.areas).sum()) < _LEAST_COVER:
            found.append(
                f"The UVs cover only {covered:.0%} of the picture: to show all, spread them over the UV square"
            )
        return found
