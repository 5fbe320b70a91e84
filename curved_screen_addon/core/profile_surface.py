"""The display of a smooth screen or a wall, and where rays cross each of its arcs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .bend import FLAT, Triple, arc, bend, turn
from .profile import ArcRun, Profile
from .surface import Rays, Surface

# A ray aimed at an edge of the 32-bit mesh still hits. A share of the screen's size.
_MARGIN = 2e-7
Vectors = tuple[Array, Array, Array]
_STEPS = np.linspace(0, 1, 33)
# A ray that only grazes halves its distance at each step.
_MOST_STEPS = 50


@dataclass(eq=False)
class ProfileSurface(Surface):
    profile: Profile

    @property
    def size(self) -> tuple[float, float]:
        return self.profile.total_width * self.stretch[0], self.profile.height * self.stretch[2]

    @property
    def form(self) -> Profile:
        return self.profile

    @property
    def seams(self) -> Array:
        return (self.profile.edges - self.profile.low) / self.profile.total_width

    def flat_point(self, u: Array, v: Array) -> tuple[Array, float, Array]:
        return self.profile.low + u * self.profile.total_width, 0.0, (v - 0.5) * self.profile.height

    def _points(self, u: Array, v: Array) -> Triple:
        return self.profile.place(self.flat_point(u, v))

    def _normals(self, u: Array, v: Array) -> Triple:
        point = self.flat_point(u, v)
        segment = self.profile.segment(self.profile.index_at(point[0]))
        return segment.place_normal((0.0, -1.0, 0.0), point, self.profile.k_vertical)

    def _covers(self, u: Array, v: Array) -> Array:
        return self.profile.covers(*self.flat_point(u, v)[::2])

    def _nearest(self, rays: Rays) -> Array:
        profile, found, is_first = self.profile, np.empty((6, len(rays.earliest))), True
        margin = _MARGIN * max(profile.total_width, profile.height)
        for run in profile.runs:
            cosine, sine = math.cos(run.heading), math.sin(run.heading)
            own, rotation = rays, np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
            if run.x or run.y or run.heading:
                origin = rays.origin - [[run.x], [run.y], [0]]
                own = Rays(rotation @ origin, rotation @ rays.direction, rays.earliest)
            for chosen, t, x, z, normal in crossings(profile, run, own, margin):
                is_on = (x <= run.high + margin) & (abs(z) <= profile.height / 2 + margin)
                is_on &= t >= rays.earliest[chosen]
                if profile.missing or profile.corner:
                    is_on &= profile.covers(x, z)
                u, v = (x - profile.low) * (1 / profile.total_width), z * (1 / profile.height) + 0.5
                parts = (t, u, v, *(rotation.T @ normal if run.heading else normal))
                if is_first and isinstance(chosen, slice):
                    # 1 or NaN. Multiplying is several times faster than picking.
                    mask = np.divide(is_on, is_on)
                    for row, part in zip(found, parts, strict=True):
                        np.multiply(part, mask, out=row)
                else:
                    if is_first:
                        found.fill(np.nan)
                    nearer = np.flatnonzero(is_on & ~(t >= found[0][chosen]))
                    numbers = nearer if isinstance(chosen, slice) else chosen[nearer]
                    for row, part in zip(found, parts, strict=True):
                        row[numbers] = part[nearer]
                is_first = False
        return np.full_like(found, np.nan) if is_first else found


class Crossing(NamedTuple):
    """A crossing by each of the rays that `rays` picks: its parameter, the flat x and z, and the normal."""

    rays: Array | slice
    t: Array
    x: Array
    z: Array
    normal: Vectors


def crossings(profile: Profile, run: ArcRun, rays: Rays, margin: float) -> Iterator[Crossing]:
    """Yields crossings of an arc that is carried on past its edges, in its own frame. Each has a ray at most once.

    `margin` is how far past an edge is still on it.
    """
    if profile.cabinet:
        return _cabinets(profile.cabinet, run, rays, margin)
    if abs(profile.k_vertical) > FLAT:
        return _torus(profile, run, rays, margin)
    return _cylinder(run, rays, margin)


def _cylinder(run: ArcRun, rays: Rays, margin: float) -> Iterator[Crossing]:
    k = run.rate or FLAT
    for t in quadratic(*_circle_terms(run.rate, *rays.origin[:2], *rays.direction[:2])):
        if (chosen := _worth_working(t >= rays.earliest)) is not None:
            x, y, z = rays.origin[:, chosen] + t[chosen] * rays.direction[:, chosen]
            nx, ny = -k * x, -1 - k * y
            yield Crossing(chosen, t[chosen], _flat_x(run, -nx, -ny, margin), z, (nx, ny, np.zeros(len(z))))


def _worth_working(is_wanted: Array) -> Array | slice | None:
    """Picks the rays to work on. Picking costs more than working on a few too many."""
    count = np.count_nonzero(is_wanted)
    if count > len(is_wanted) / 2:
        return slice(None)
    return np.flatnonzero(is_wanted) if count else None


def _cabinets(width: float, run: ArcRun, rays: Rays, margin: float) -> Iterator[Crossing]:
    """Crosses flat cabinets. Each is a chord of the joints' circle, so a ray through it crosses its arc."""
    (ox, oy, oz), (dx, dy, dz) = rays.origin, rays.direction
    half_joint = (run.rate or FLAT) * width / 2
    k, outside = 2 * math.sin(half_joint) / width, width / 2 * math.tan(half_joint / 2)
    middles = run.low + (np.arange(round((run.high - run.low) / width)) + 0.5) * width
    centres = np.array(arc(middles - run.start, 0.0, run.rate)) * half_joint / math.tan(half_joint)
    normals = np.array(turn(0.0, -1.0, run.rate * (middles - run.start)))
    for t in quadratic(*_circle_terms(k, ox, oy - outside, dx, dy)):
        x = _flat_x(run, k * (ox + t * dx), 1 + k * (oy - outside + t * dy), margin)
        if (chosen := _worth_working(x <= run.high + margin)) is not None:
            column = np.fmax(np.fmin((x[chosen] - run.low) / width, len(middles) - 1), 0).astype(int)
            (cx, cy), (nx, ny) = centres.take(column, axis=1), normals.take(column, axis=1)
            px, py, ax, ay = ox[chosen] - cx, oy[chosen] - cy, dx[chosen], dy[chosen]
            t = -(px * nx + py * ny) / (ax * nx + ay * ny)
            along = (py + t * ay) * nx - (px + t * ax) * ny
            x = np.where(abs(along) <= width / 2 + margin, middles[column] + along, np.nan)
            yield Crossing(chosen, t, x, oz[chosen] + t * dz[chosen], (nx, ny, np.zeros(len(t))))


def _torus(profile: Profile, run: ArcRun, rays: Rays, margin: float) -> Iterator[Crossing]:
    """Crosses a doubly curved arc. Where a function curves one way, Newton from both ends finds all roots."""
    k, kv = run.rate or FLAT, profile.k_vertical
    (ox, oy, oz), (dx, dy, dz) = rays.origin, rays.direction
    terms = np.array([*_circle_terms(k, ox, oy, dx, dy), oz, dz])
    first, last = _in_bounds(profile, run, rays)
    # A deep vertical curve passes through the horizontal one's axis, and comes out on the other side.
    deepest = arc(min(profile.height / 2, math.pi / abs(kv)), 0.0, kv)[1]
    sides = (1, -1) if 1 + k * deepest < 0 else (1,)
    for side in sides:
        off_surface = partial(_off_torus, k, kv, side)
        stretches = [(first, last, kv)]
        if side * (kv - k) / kv > 0:
            low, high = (np.fmin(np.fmax(end, first), last) for end in _inflections(k, kv, terms))
            stretches = [(first, low, kv), (low, high, -kv), (high, last, kv)]
        for low, high, curving in stretches:
            if not (low < high).any():
                continue
            for start, end in ((low, high), (high, low)):
                value, slope = off_surface(start, terms)
                is_ahead = (low < high) & (value * curving >= 0) & (slope * curving * (end - start) < 0)
                if (chosen := _worth_working(is_ahead)) is None:
                    continue
                t = (start - value / slope * np.divide(is_ahead, is_ahead))[chosen]
                t = _newton(off_surface, terms[:, chosen], t, end[chosen], margin)
                reach, y, z, _ = _unbent(k, side, t, terms[:, chosen])
                sine = k * (ox[chosen] + t * dx[chosen]) / reach
                cosine, upright = (1 + k * (oy[chosen] + t * dy[chosen])) / reach, 1 + kv * y
                normal = (-sine * upright, -cosine * upright, -kv * z)
                x = _flat_x(run, sine, cosine, margin)
                yield Crossing(chosen, t, x, np.arctan2(kv * z, upright) / kv, normal)


def _in_bounds(profile: Profile, run: ArcRun, rays: Rays) -> tuple[Array, Array]:
    """Returns the parameters at which each ray enters and leaves a box round the arc."""
    width = min(run.high - run.low, math.tau / abs(run.rate or FLAT))
    height = min(profile.height, math.tau / abs(profile.k_vertical))
    x, z = run.low - run.start + _STEPS * width, (_STEPS[:, None] - 0.5) * height
    points = bend((x, 0.0, z), run.rate, profile.k_vertical)
    first, last, spare = rays.earliest, np.full(len(rays.earliest), np.inf), (width + height) / 200
    for along, origin, direction in zip(points, rays.origin, rays.direction, strict=True):
        ends = [(end - origin) / direction for end in (np.min(along) - spare, np.max(along) + spare)]
        first, last = np.fmax(first, np.fmin(*ends)), np.fmin(last, np.fmax(*ends))
    return first, last


def _unbent(k: float, side: int, t: Array, terms: Array) -> tuple[Array, Array, Array, Array]:
    """Undoes the horizontal bend. Returns the distance from its axis in radii, y, z, and y's slope."""
    a, half_b, c, oz, dz = terms
    rising = a * t + half_b
    circle = (rising + half_b) * t + c
    reach = np.sqrt(np.abs(1 + k * circle))
    y = circle / (1 + reach) if side > 0 else (-1 - reach) / k
    reach *= side
    return reach, y, oz + t * dz, rising / reach


def _off_torus(k: float, kv: float, side: int, t: Array, terms: Array) -> tuple[Array, Array]:
    """Returns a function along each ray that is 0 on the surface, and its slope."""
    _, y, z, y_slope = _unbent(k, side, t, terms)
    return kv / 2 * (y * y + z * z) + y, (kv * y + 1) * y_slope + kv * z * terms[4]


def _inflections(k: float, kv: float, terms: Array) -> tuple[Array, Array]:
    """Returns the ends of the stretch, near the axis, in which `_off_torus` curves against kv."""
    a, half_b, c, _, dz = terms
    middle, level = -half_b / a, a / k
    # Through the axis itself the function has a kink, which the floor keeps inside the stretch.
    nearest = np.fmax(1 + k * (c + half_b * middle), 1e-18)
    turning = np.cbrt((1 - k / kv) * level * nearest / (level + dz * dz))
    half = np.sqrt(np.fmax(turning * turning - nearest, 0) / (k * a))
    return middle - half, middle + half


def _newton(
    function: Callable[[Array, Array], tuple[Array, Array]], terms: Array, t: Array, end: Array, near: float
) -> Array:
    """Finds each ray's root on the way from `t` to `end`. NaN if a step turns back or passes the end."""
    roots, numbers = np.full(len(t), np.nan), np.arange(len(t))
    for _ in range(_MOST_STEPS):
        step = np.divide(*function(t, terms))
        t = t - step
        is_root = np.abs(step) < near
        is_going = (step * (t - end) > 0) & ~is_root
        is_kept = is_root | is_going
        t *= np.divide(is_kept, is_kept)
        if np.count_nonzero(is_going) <= len(t) / 2:
            roots[numbers] = t
            if not len(going := np.flatnonzero(is_going)):
                break
            numbers, terms, t, end = numbers[going], terms[:, going], t[going], end[going]
    return roots


def _circle_terms(k: float, ox: Array, oy: Array, dx: Array, dy: Array) -> Vectors:
    """Returns the terms of k(x² + y²) + 2y along a ray. This form holds as the circle becomes a line."""
    return k * (dx * dx + dy * dy), k * (ox * dx + oy * dy) + dy, k * (ox * ox + oy * oy) + 2 * oy


def quadratic(a: Array, half_b: Array, c: Array) -> tuple[Array, Array]:
    q = -(half_b + np.copysign(np.sqrt(half_b * half_b - a * c), half_b))
    return c / q, q / a


def _flat_x(run: ArcRun, sine: Array, cosine: Array, margin: float) -> Array:
    """Returns the first flat x from the arc's low edge on that has this angle, or one past its high edge."""
    rate = run.rate or FLAT
    if max(run.start - run.low, run.high - run.start) * abs(rate) < 1.5:
        # Within a quarter turn either way the tangent tells the angle, in half the time.
        x = np.arctan(sine / np.maximum(cosine, 0)) * (1 / rate) + run.start
        return np.where(x < run.low - margin, np.inf, x)
    x, lap = np.arctan2(sine, cosine) / rate + run.start, math.tau / abs(rate)
    return x + lap * np.ceil((run.low - margin - x) / lap)
