"""Where rays cross one arc of a screen, carried on past its edges. All is in that arc's own frame."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .bend import FLAT, arc, turn
from .plan import Run, Shape
from .surface import Rays

Vectors = tuple[Array, Array, Array]


class Crossing(NamedTuple):
    """For the rays that `rays` picks: the ray's parameter, the flat x and z, and the normal."""

    rays: Array | slice
    t: Array
    x: Array
    z: Array
    normal: Vectors


def crossings(shape: Shape, run: Run, rays: Rays, margin: float) -> Iterator[Crossing]:
    """Each holds a ray at most once. `margin` is how far past an edge still counts as on it."""
    if shape.cabinet:
        return _cabinets(shape.cabinet, run, rays, margin)
    if abs(shape.k_vertical) > FLAT:
        return _torus(shape, run, rays.origin, rays.direction, margin)
    return _cylinder(run, rays, margin)


def _cylinder(run: Run, rays: Rays, margin: float) -> Iterator[Crossing]:
    k = run.rate or FLAT
    for t in _circle(run.rate, *rays.origin[:2], *rays.direction[:2]):
        if (chosen := _worth_working(t >= rays.earliest)) is not None:
            x, y, z = rays.origin[:, chosen] + t[chosen] * rays.direction[:, chosen]
            nx, ny = -k * x, -1 - k * y
            yield Crossing(chosen, t[chosen], _flat_x(run, -nx, -ny, margin), z, (nx, ny, np.zeros(len(z))))


def _worth_working(is_wanted: Array) -> Array | slice | None:
    """Picking rays out costs more than working on a few too many."""
    count = np.count_nonzero(is_wanted)
    return slice(None) if count > len(is_wanted) / 2 else np.flatnonzero(is_wanted) if count else None


def _cabinets(width: float, run: Run, rays: Rays, margin: float) -> Iterator[Crossing]:
    """A cabinet is a chord of the circle through the joints: a ray that crosses it also crosses its arc."""
    (ox, oy, oz), (dx, dy, dz) = rays.origin, rays.direction
    half_joint = (run.rate or FLAT) * width / 2
    k, outside = 2 * math.sin(half_joint) / width, width / 2 * math.tan(half_joint / 2)
    middles = run.low + (np.arange(round((run.high - run.low) / width)) + 0.5) * width
    centres = np.array(arc(middles - run.start, 0.0, run.rate)) * half_joint / math.tan(half_joint)
    normals = np.array(turn(0.0, -1.0, run.rate * (middles - run.start)))
    for t in _circle(k, ox, oy - outside, dx, dy):
        x = _flat_x(run, k * (ox + t * dx), 1 + k * (oy - outside + t * dy), margin)
        if (chosen := _worth_working(x <= run.high + margin)) is not None:
            column = np.fmax(np.fmin((x[chosen] - run.low) / width, len(middles) - 1), 0).astype(int)
            (cx, cy), (nx, ny) = centres.take(column, axis=1), normals.take(column, axis=1)
            px, py, ax, ay = ox[chosen] - cx, oy[chosen] - cy, dx[chosen], dy[chosen]
            t = -(px * nx + py * ny) / (ax * nx + ay * ny)
            along = (py + t * ay) * nx - (px + t * ax) * ny
            x = np.where(abs(along) <= width / 2 + margin, middles[column] + along, np.nan)
            yield Crossing(chosen, t, x, oz[chosen] + t * dz[chosen], (nx, ny, np.zeros(len(t))))


def _torus(shape: Shape, run: Run, origin: Array, direction: Array, margin: float) -> Iterator[Crossing]:
    """The turning points of the torus's quartic separate its roots, which are then found by birun."""
    k, kv = run.rate or FLAT, shape.k_vertical
    ends = _stretches(k, kv, run.high - run.low + shape.height, origin, direction)
    # A deep vertical curve passes through the horizontal one's axis, and comes out on the other side.
    deepest = arc(min(shape.height / 2, math.pi / abs(kv)), 0.0, kv)[1]
    for side in (1, -1) if 1 + k * deepest < 0 else (1,):

        def profile(t: Array, ray: Array, side: int = side) -> tuple[Array, ...]:
            """Undo the horizontal bend: the sine and cosine of its angle, then y and z."""
            x, y, z = ray[:3] + t * ray[3:]
            reach = side * np.sqrt((k * x) ** 2 + (1 + k * y) ** 2)
            depth = (k * (x * x + y * y) + 2 * y) / (1 + reach) if side > 0 else (reach - 1) / k
            return k * x / reach, (1 + k * y) / reach, depth, z

        def off_surface(t: Array, ray: Array) -> Array:
            _, _, y, z = profile(t, ray)
            return kv * (y * y + z * z) + 2 * y

        every_ray = np.array([*origin, *direction])
        for low, high in pairwise(ends):
            rays, t = _bisect(off_surface, every_ray, low, high)
            sine, cosine, y, z = profile(t, every_ray[:, rays])
            x, upright = _flat_x(run, sine, cosine, margin), 1 + kv * y
            normal = (-sine * upright, -cosine * upright, -kv * z)
            yield Crossing(rays, t, x, np.arctan2(kv * z, upright) / kv, normal)


def _stretches(k: float, kv: float, reach: float, o: Array, d: Array) -> list[Array]:
    """Parameters between which 4(k − kv)²z² + kv²Q² − 4(k − kv)Q, with Q = k|p|² + 2y, only rises or falls."""
    gap = k - kv
    speed, toward = (d * d).sum(0), (o * d).sum(0)
    a, b, c = k * speed, 2 * (k * toward + d[1]), k * (o * o).sum(0) + 2 * o[1]
    slope = np.array(
        [
            4 * kv**2 * a * a,
            6 * kv**2 * a * b,
            2 * (kv**2 * (b * b + 2 * a * c) + 4 * gap**2 * d[2] ** 2 - 4 * gap * a),
            2 * kv**2 * b * c + 8 * gap**2 * o[2] * d[2] - 4 * gap * b,
        ]
    )
    first, last = (-toward / speed + way * reach / np.sqrt(speed) for way in (-1, 1))
    bends = np.array(quadratic(3 * slope[0], slope[1], slope[2]))
    bends = np.sort(np.fmin(np.fmax(bends, first), last), axis=0)
    ends = [first]
    for low, high in pairwise([first, *bends, last]):
        rays, t = _bisect(
            lambda t, cubic: ((cubic[0] * t + cubic[1]) * t + cubic[2]) * t + cubic[3], slope, low, high
        )
        ends.append(ends[-1].copy())
        ends[-1][rays] = t
    return [*ends, last]


def _bisect(
    function: Callable[[Array, Array], Array], terms: Array, low: Array, high: Array
) -> tuple[Array, Array]:
    """The columns of `terms` for which `function` changes sign between `low` and `high`, and where it does."""
    rises = function(low, terms) < 0
    columns = np.flatnonzero(rises != (function(high, terms) < 0))
    terms, rises, low, step = terms[:, columns], rises[columns], low[columns], (high - low)[columns]
    for _ in range(20):
        step = step / 2
        low = low + step * ((function(low + step, terms) < 0) == rises)
    before, after = function(low, terms), function(low + step, terms)
    return columns, low + step * np.fmin(np.fmax(before / (before - after), 0), 1)


def _circle(k: float, ox: Array, oy: Array, dx: Array, dy: Array) -> tuple[Array, Array]:
    """The two parameters at which k(x² + y²) + 2y = 0. This form holds as the circle becomes a line."""
    return quadratic(k * (dx * dx + dy * dy), k * (ox * dx + oy * dy) + dy, k * (ox * ox + oy * oy) + 2 * oy)


def quadratic(a: Array, half_b: Array, c: Array) -> tuple[Array, Array]:
    q = -(half_b + np.copysign(np.sqrt(half_b * half_b - a * c), half_b))
    return c / q, q / a


def _flat_x(run: Run, sine: Array, cosine: Array, margin: float) -> Array:
    """The first flat x from the arc's low edge on that has this angle."""
    rate = run.rate or FLAT
    x, lap = np.arctan2(sine, cosine) / rate + run.start, math.tau / abs(rate)
    return x + lap * np.ceil((run.low - margin - x) / lap)
