"""A screen's shape: a centre and two wings, each an arc or a run of flat cabinets.

"Flat" coordinates are those of the screen laid out straight, after scale and without its gaps. Where two pieces
meet, a point could belong to either: its `anchor` is a flat x inside its own piece.
Like the bend, all of this computes on arrays and emits nodes on traced sockets.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Value
from .bend import Triple, arc, arc_normal, nonzero, turn

LARGEST_JOINT = math.pi / 2


def joint_angle(k: Value, cabinet: Value) -> Value:
    """Between cabinets whose joints lie on a circle of curvature k."""
    limit = math.sin(LARGEST_JOINT / 2)
    return 2 * np.arcsin(np.clip(cabinet * k * 0.5, -limit, limit))


def joint_curvature(angle: Value, cabinet: Value) -> Value:
    return 2 * np.sin(angle * 0.5) / cabinet


class Wing(NamedTuple):
    """A positive hinge folds the wing toward the viewer."""

    width: Value = 0.0
    k: Value = 0.0
    hinge: Value = 0.0
    gap: Value = 0.0


class Section(NamedTuple):
    """Covers flat x from `low` to `high`. At `start` it passes through (x, y), and turns by `rate` a metre."""

    low: Value
    high: Value
    start: Value
    x: Value
    y: Value
    heading: Value
    rate: Value
    low_hinge: Value
    high_hinge: Value

    def heading_at(self, middle: Value) -> Value:
        return self.heading + self.rate * (middle - self.start)

    def place(self, x: Value, y: Value, middle: Value, cabinet: Value) -> tuple[Value, Value]:
        """Follow the circle as far as the middle of the point's cabinet, then go straight."""
        half_joint = nonzero(self.rate * cabinet * 0.5)
        inscribed = half_joint / np.tan(half_joint)
        a, b = turn(*arc(middle - self.start, 0.0, self.rate), self.heading)
        along, across = turn(x - middle, y, self.heading_at(middle))
        return self.x + a * inscribed + along, self.y + b * inscribed + across


class Shape(NamedTuple):
    """`width` and `k` are the centre's. `cabinet` is a cabinet's width, or 0 on a smooth screen."""

    width: Value
    height: Value
    k: Value = 0.0
    k_vertical: Value = 0.0
    cabinet: Value = 0.0
    left: Wing = Wing()
    right: Wing = Wing()

    @property
    def low(self) -> Value:
        return self.width * -0.5 - self.left.width

    @property
    def high(self) -> Value:
        return self.width * 0.5 + self.right.width

    @property
    def total_width(self) -> Value:
        return self.left.width + self.width + self.right.width

    def place(self, point: Triple, anchor: Value = None) -> Triple:
        """Where a flat point ends up."""
        x, y, z = point
        section, middle = self.piece_at(x, anchor)
        z, y = arc(z, y, self.k_vertical)
        return (*section.place(x, y, middle, self.cabinet), z)

    def place_normal(self, normal: Triple, point: Triple, anchor: Value = None) -> Triple:
        """Where the normal at a flat point ends up. Not normalised."""
        (a, b, c), (x, y, z) = normal, point
        section, middle = self.piece_at(x, anchor)
        c, b = arc_normal(c, b, z, y, self.k_vertical)
        # A cabinet is rigid: nothing in front of it or behind it is stretched.
        y = np.where(self.cabinet > 0, 0.0, arc(z, y, self.k_vertical)[1])
        return (*turn(*arc_normal(a, b, middle - section.start, y, section.rate), section.heading), c)

    def mitre(self, x: Value, y: Value, anchor: Value) -> Value:
        """A flat x, drawn in behind convex joints so that no body pokes through its neighbour's display."""
        section, middle = self.piece_at(x, anchor)
        half, joint = self.cabinet * 0.5, section.rate * self.cabinet
        low = np.where(self.cabinet > 0, middle - half, section.low)
        high = np.where(self.cabinet > 0, middle + half, section.high)
        angles = (
            np.where(low > section.low + half, joint, section.low_hinge),
            np.where(high < section.high - half, joint, section.high_hinge),
        )
        low_cut, high_cut = (
            np.minimum(y * np.tan(np.maximum(-angle, 0.0) * 0.5) / (high - low), 0.49) for angle in angles
        )
        return x + low_cut * (high - x) - high_cut * (x - low)

    def piece_at(self, x: Value, anchor: Value = None) -> tuple[Section, Value]:
        """The point's section, and the flat x of its cabinet's middle (on a smooth screen, x itself)."""
        half = self.cabinet * 0.5
        anchor = np.clip(x if anchor is None else anchor, self.low + half, self.high - half)
        left, centre, right = self.sections()
        is_left, is_right = anchor < centre.low, anchor > centre.high
        section = Section._make(
            np.where(is_left, on_left, np.where(is_right, on_right, in_centre))
            for on_left, in_centre, on_right in zip(left, centre, right, strict=True)
        )
        column = np.floor((anchor - section.low) / nonzero(self.cabinet))
        middle = np.minimum(section.low + column * self.cabinet + half, section.high - half)
        return section, np.where(self.cabinet > 0, middle, x)

    def sections(self) -> tuple[Section, Section, Section]:
        rate, edge = self._rate(self.k), self.width * 0.5
        # With an even number of columns the origin is a joint, which lies outside the cabinets' circle.
        is_even = np.rint(self.width / nonzero(self.cabinet)) % 2 < 0.5
        y = np.where(is_even, self.cabinet * -0.5 * np.tan(rate * self.cabinet * 0.25), 0.0)
        hinges = (np.where(wing.width > 0, wing.hinge, 0.0) for wing in (self.left, self.right))
        centre = Section(-edge, edge, 0.0, 0.0, y, 0.0, rate, *hinges)
        low, high, start, x, y, heading, rate, hinge, _ = self._wing(centre, self.left)
        left = Section(-high, -low, -start, -x, y, -heading, rate, 0.0, hinge)
        return left, centre, self._wing(centre, self.right)

    def _wing(self, centre: Section, wing: Wing) -> Section:
        """The wing as if it were on the right. Half of the gap lies on each side of the hinge."""
        edge, half = centre.high, self.cabinet * 0.5
        before = centre.heading_at(edge - half)
        after = before + wing.hinge
        x, y = centre.place(edge + wing.gap * 0.5, 0.0, edge - half, self.cabinet)
        along, across = turn(wing.gap * 0.5 + half, 0.0, after)
        origin = (edge + half, x + along, y + across)
        return Section(edge, edge + wing.width, *origin, after, self._rate(wing.k), wing.hinge, 0.0)

    def _rate(self, k: Value) -> Value:
        return np.where(self.cabinet > 0, joint_angle(k, self.cabinet) / nonzero(self.cabinet), k)
