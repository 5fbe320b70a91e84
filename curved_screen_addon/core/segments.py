"""A screen's profile: a chain of segments, each an arc or one column of flat cabinets.

"Flat" coordinates are those of the screen laid out straight, after scale and without its gaps.
Like the bend, these formulas compute on arrays and emit nodes on traced sockets.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Value
from .bend import Triple, arc, arc_normal, curvature, nonzero, turn

LARGEST_JOINT = math.pi / 2
MOST_COLUMNS = 4000
SECTION_KEYS = 4096


def joint_angle(k: Value, cabinet: Value) -> Value:
    """Returns the angle between cabinets whose joints lie on a circle of curvature k."""
    limit = math.sin(LARGEST_JOINT / 2)
    return 2 * np.arcsin(np.clip(cabinet * k * 0.5, -limit, limit))


def joint_curvature(angle: Value, cabinet: Value) -> Value:
    return 2 * np.sin(angle * 0.5) / cabinet


def whole_columns(width: Value, cabinet: Value) -> Value:
    return np.minimum(np.floor(width / nonzero(cabinet) + 0.5), MOST_COLUMNS)


def column_key(section: Value, place: Value, count: Value) -> Value:
    """Names a column by its section, from the end that stays, so that holes and joints outlast new columns."""
    return section * SECTION_KEYS + np.where(section < 0, count - 1 - place, place)


class Section(NamedTuple):
    """A part of a screen. Its hinge and gap lie toward the centre, and a positive hinge folds toward the viewer."""

    width: Value = 0.0
    k: Value = 0.0
    hinge: Value = 0.0
    gap: Value = 0.0


class Scaling(NamedTuple):
    """What turns settings into what is shown. `cabinet` is a cabinet's scaled width, or 0 if there is none."""

    cabinet: Value
    amount: Value
    across: Value

    def section(self, width: Value, radius: Value, hinge: Value, gap: Value) -> Section:
        width = width * self.across
        width = np.where(self.cabinet > 0, whole_columns(width, self.cabinet) * self.cabinet, width)
        return Section(width, curvature(radius, self.amount), hinge * self.amount, gap * self.across)

    def joint(self, angle: Value) -> Value:
        return joint_angle(joint_curvature(angle, 1.0) * self.amount, self.across)


class Segment(NamedTuple):
    """An arc or a column, from flat x `low` to `high`, with its middle at (x, y) and a hinge at each end."""

    low: Value
    high: Value
    x: Value
    y: Value
    heading: Value
    k: Value
    low_hinge: Value = 0.0
    high_hinge: Value = 0.0

    @property
    def middle(self) -> Value:
        return (self.low + self.high) * 0.5

    def heading_at(self, x: Value) -> Value:
        return self.heading + self.k * (x - self.middle)

    def place(self, point: Triple, k_vertical: Value) -> Triple:
        """Returns where a flat point ends up."""
        x, y, z = point
        z, y = arc(z, y, k_vertical)
        x, y = turn(*arc(x - self.middle, y, self.k), self.heading)
        return self.x + x, self.y + y, z

    def place_normal(self, normal: Triple, point: Triple, k_vertical: Value) -> Triple:
        """Returns where a flat normal ends up, not normalised."""
        (a, b, c), (x, y, z) = normal, point
        c, b = arc_normal(c, b, z, y, k_vertical)
        y = arc(z, y, k_vertical)[1]
        return (*turn(*arc_normal(a, b, x - self.middle, y, self.k), self.heading), c)

    def mitre(self, x: Value, y: Value) -> Value:
        """Draws a flat x in behind convex joints, so that no body pokes through its neighbour's display."""
        low_cut, high_cut = (
            np.minimum(y * np.tan(np.maximum(-angle, 0.0) * 0.5) / (self.high - self.low), 0.49)
            for angle in (self.low_hinge, self.high_hinge)
        )
        return x + low_cut * (self.high - x) - high_cut * (x - self.low)


class Chain(Protocol):
    """Reaches along values that each segment has."""

    def shifted(self, values: Value, by: int) -> Value:
        """Returns each segment's neighbour's value, and 0 past the ends."""

    def at_centre(self, values: Value) -> Value:
        """Returns the value of the segment at the origin or, if a joint is there, of the one to its right."""

    def summed(self, steps: Value) -> Value:
        """Returns running sums, which are 0 midway between the two segments that touch the origin."""


def lay_out(links: Section, chain: Chain) -> Segment:
    """Places each segment. `links` has its width and curve, and the hinge and the gap on its left."""
    width, k, hinge, gap = links

    def from_neighbour(arriving: Value, leaving: Value) -> Value:
        return chain.summed(arriving + chain.shifted(leaving, -1))

    half = width * 0.5
    half_turn = k * half
    middle, heading = from_neighbour(half, half), from_neighbour(hinge + half_turn, half_turn)
    reach, rise = arc(half, 0.0, k)
    gap_in, gap_out = turn(gap * 0.5, 0.0, -half_turn), turn(chain.shifted(gap, 1) * 0.5, 0.0, half_turn)
    arriving = turn(reach + gap_in[0], gap_in[1] - rise, heading)
    leaving = turn(reach + gap_out[0], gap_out[1] + rise, heading)
    x, y = map(from_neighbour, arriving, leaving)
    # With an even number of columns, the origin is the joint behind the two in the middle.
    y = y - chain.at_centre(half * np.sin(heading))
    return Segment(middle - half, middle + half, x, y, heading, k, hinge, chain.shifted(hinge, 1))


def half_height(x: Value, low: Value, high: Value, height: Value, corner: Value) -> Value:
    """Returns half the height of a display with round corners, at a flat x."""
    into = np.maximum(corner - np.minimum(x - low, high - x), 0.0)
    return height * 0.5 - corner + np.sqrt(np.maximum(corner * corner - into * into, 0.0))


def fitting_corner(corner: Value, height: Value, first: Value, last: Value) -> Value:
    """Returns the largest radius up to `corner` that end segments of these widths have room for."""
    return np.minimum(corner, np.minimum(height, np.minimum(first, last)) * 0.4999)
