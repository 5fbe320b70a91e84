"""Triangles in UV space: which one lies under a point, and what is wrong with their layout."""

import math

import numpy as np

from .arrays import Array

# A point this far outside a triangle, as a share of it, is still on it.
_SLACK = 1e-4
# Just under the share of a square that a dome master's circle covers.
_LEAST_COVER = 0.75


def uv_areas(corners: Array) -> Array:
    """Returns the areas of (N, 3, 2) triangles, negative for one that is flipped."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return (first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2


class Atlas:
    """A grid of cells, each with the triangles that reach it. `corners` are (N, 3, 2), each with some area."""

    def __init__(self, corners: Array) -> None:
        self.corners = corners
        self._inverses = np.linalg.inv(corners[:, 1:] - corners[:, :1])
        low, high = corners.min(axis=1) - 1e-6, corners.max(axis=1) + 1e-6
        cells = (1 / np.minimum(high - low, 1).mean(axis=0)).clip(1, 4096)
        self._cells = np.ceil(cells * min(1, math.sqrt(8 * len(corners) / cells.prod()))).astype(int)
        first, spans = self._cell(low), self._cell(high) - self._cell(low) + 1
        counts = spans.prod(axis=1)
        owners = np.repeat(np.arange(len(corners)), counts)
        steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        numbers = self._number(first[owners] + np.stack(np.divmod(steps, spans[owners, 1]), axis=1))
        order = np.argsort(numbers, kind="stable")
        self._listed = owners[order]
        self._starts = np.searchsorted(numbers[order], np.arange(self._cells.prod() + 1))

    def _cell(self, uv: Array) -> Array:
        return np.fmin(np.fmax(uv * self._cells, 0), self._cells - 1).astype(int)

    def _number(self, cells: Array) -> Array:
        return cells[:, 0] * self._cells[1] + cells[:, 1]

    def locate(self, uv: Array, skip: Array | None = None) -> tuple[Array, Array]:
        """Finds each point's triangle, other than the one in `skip`, and its weights, which are NaN for none."""
        cell = self._number(self._cell(uv))
        triangles, weights = np.zeros(len(uv), int), np.full((len(uv), 3), np.nan)
        depth, waiting, turn = np.full(len(uv), -_SLACK), np.arange(len(uv)), self._starts[cell]
        while len(
            waiting := waiting[(turn[waiting] < self._starts[cell[waiting] + 1]) & (depth[waiting] < 0)]
        ):
            tried = self._listed[turn[waiting]]
            pair = np.einsum("ni,nij->nj", uv[waiting] - self.corners[tried, 0], self._inverses[tried])
            shares = np.column_stack([1 - pair.sum(axis=1), pair])
            inside = shares.min(axis=1)
            is_better = (inside > depth[waiting]) & (skip is None or tried != skip[waiting])
            better = waiting[is_better]
            triangles[better], weights[better] = tried[is_better], shares[is_better]
            depth[better] = inside[is_better]
            turn[waiting] += 1
        return triangles, weights

    def faults(self) -> list[str]:
        count, found = len(self.corners), []
        covering = self.locate(self.corners.mean(axis=1), skip=np.arange(count))[1]
        for is_faulty, fault in (
            ((covering > 1e-3).all(axis=1), "overlap others, and show the same pixels"),
            (uv_areas(self.corners) < 0, "are flipped, and show the picture mirrored"),
            ((abs(self.corners - 0.5) > 0.5 + 1e-5).any(axis=(1, 2)), "are out of the range 0 to 1"),
        ):
            if is_faulty.any():
                found.append(f"The UVs of {is_faulty.sum():,} of {count:,} triangles {fault}")
        if (covered := abs(uv_areas(self.corners)).sum()) < _LEAST_COVER:
            found.append(
                f"The UVs cover only {covered:.0%} of the picture: to show all, spread them over the UV square"
            )
        return found
