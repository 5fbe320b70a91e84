"""A screen's whole shape as numbers: its sections, and the segments that they come to."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Array, Value
from .bend import Triple
from .segments import Section, Segment, column_key, half_height, joint_angle, lay_out


class ArcRun(NamedTuple):
    """One arc, from flat x `low` to `high`. At `start` it passes through (x, y). It turns by `rate` a metre."""

    low: float
    high: float
    start: float
    x: float
    y: float
    heading: float
    rate: float


class _Arrays(NamedTuple):
    """A `Chain` of arrays. `centre` is the index of the segment at the origin, and ends in .5 at a joint."""

    centre: float

    def shifted(self, values: Value, by: int) -> Value:
        return np.concatenate([[0], values, [0]])[1 + by : 1 + by + np.size(values)]

    def at_centre(self, values: Value) -> Value:
        return np.take(values, math.ceil(self.centre))

    def summed(self, steps: Value) -> Value:
        sums = np.cumsum(steps)
        return sums - (sums[math.floor(self.centre)] + sums[math.ceil(self.centre)]) / 2


@dataclass(frozen=True)
class Profile:
    """A screen's shape, seen from above.

    `sections` run from left to right. Their `numbers` count outward from the one at the origin, which is 0.
    A wall's `joints` replace the angle on the left of single columns, and `missing` names cabinets. Both know
    columns by their `keys`, and count rows from the bottom.
    """

    sections: tuple[Section, ...]
    numbers: tuple[int, ...]
    height: float
    k_vertical: float = 0.0
    corner: float = 0.0
    cabinet: float = 0.0
    rows: int = 1
    joints: tuple[tuple[int, float], ...] = ()
    missing: tuple[tuple[int, int], ...] = ()

    @property
    def centre(self) -> int:
        return self.numbers.index(0)

    @property
    def width(self) -> float:
        """The width of the centre."""
        return float(self.sections[self.centre].width)

    @property
    def k(self) -> float:
        """The curvature of the centre."""
        return float(self.sections[self.centre].k)

    @cached_property
    def total_width(self) -> float:
        return float(sum(section.width for section in self.sections))

    @cached_property
    def low(self) -> float:
        return -self.width / 2 - float(sum(section.width for section in self.sections[: self.centre]))

    @cached_property
    def starts(self) -> Array:
        """Each section's first segment, and then the number of segments."""
        counts = [round(float(each.width) / self.cabinet) if self.cabinet else 1 for each in self.sections]
        return np.cumsum([0, *counts])

    @cached_property
    def keys(self) -> list[int]:
        counts = np.diff(self.starts)
        number, first, count = np.repeat([self.numbers, self.starts[:-1], counts], counts, 1)
        return np.asarray(column_key(number, np.arange(len(first)) - first, count)).tolist()

    @cached_property
    def _columns(self) -> dict[int, int]:
        return {key: column for column, key in enumerate(self.keys)}

    @cached_property
    def _links(self) -> Array:
        width, k, hinge, gap = np.array(self.sections, float).T
        counts = np.diff(self.starts)
        of_sections = [width / counts, 0 * k if self.cabinet else k, joint_angle(k, self.cabinet), 0 * k]
        links = np.repeat(np.array(of_sections), counts, 1)
        for key, angle in self.joints:
            if key in self._columns:
                links[2, self._columns[key]] = angle
        links[2:, self.starts[:-1]] = np.insert(np.delete([hinge, gap], self.centre, 1), 0, 0, 1)
        return links

    @cached_property
    def _segments(self) -> Array:
        first, end = self.starts[self.centre : self.centre + 2]
        return np.array(lay_out(Section(*self._links), _Arrays((first + end - 1) / 2)))

    @property
    def edges(self) -> Array:
        """The flat x at the ends of the segments."""
        return np.append(self._segments[0], self._segments[1, -1])

    @property
    def hinges(self) -> Array:
        """The angle from each segment to the next."""
        return self._links[2, 1:]

    @property
    def gaps(self) -> Array:
        return self._links[3, 1:]

    @property
    def turn(self) -> float:
        """The angle from the left edge's heading to the right edge's."""
        first, last = self.segment(0), self.segment(-1)
        return float(last.heading_at(last.high) - first.heading_at(first.low))

    def segment(self, index: Array | int) -> Segment:
        return Segment(*self._segments[:, index if self.starts[-1] > 1 else 0])

    def index_at(self, x: Value) -> Array:
        return np.searchsorted(self._segments[0, 1:], x, "right")

    def place(self, point: Triple, anchor: Value | None = None) -> Triple:
        """Returns where a flat point ends up. At a joint, `anchor`, a flat x, says which segment is meant."""
        segment = self.segment(self.index_at(point[0] if anchor is None else anchor))
        return segment.place(point, self.k_vertical)

    @cached_property
    def present(self) -> Array:
        """Whether each cabinet is there, by column and by row from the bottom."""
        present = np.ones((self.starts[-1], self.rows), bool)
        for key, row in self.missing:
            if key in self._columns and row < self.rows:
                present[self._columns[key], row] = False
        return present

    def covers(self, x: Array, z: Array) -> Array:
        """Whether flat points within the display's rectangle are neither in a hole nor beyond a round corner."""
        if self.missing:
            row = np.fmin(np.fmax((z / self.height + 0.5) * self.rows, 0), self.rows - 1)
            return self.present[self.index_at(x), row.astype(int)]
        if self.corner:
            reach = half_height(x, self.low, self.low + self.total_width, self.height, self.corner)
            return np.abs(z) <= reach + self.height * 1e-6
        return np.ones(np.shape(x), bool)

    @cached_property
    def runs(self) -> list[ArcRun]:
        """The display as few arcs: on a wall, each is a stretch of equal joints."""
        angles, gaps = self._links[2:].tolist()
        runs, first = [], 0
        for end in range(1, len(angles) + 1):
            if self.cabinet and end < len(angles) and not gaps[end] and angles[end] == angles[first + 1]:
                continue
            segment = Segment(*self._segments[:, first].tolist())
            rate = angles[first + 1] / self.cabinet if end > first + 1 else segment.k
            high = self._segments[1, end - 1]
            runs.append(ArcRun._make(map(float, (segment.low, high, segment.middle, *segment[2:5], rate))))
            first = end
        return runs
