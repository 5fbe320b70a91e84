"""Finds the axis, radius and taper of a round mesh at one height."""

from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError

# As shares of the radius: how far the outline's corners may be from a circle, and its sides inside it.
_OFF_CIRCLE, _FACETED = 0.01, 0.036


class Ring(NamedTuple):
    """A circle on a surface that opens along `axis` by the angle `taper`. `flaw` is 0 for a true one."""

    center: Array
    axis: Array
    radius: float
    flaw: float
    taper: float = 0.0


def ring_at(triangles: Array, place: Array, axes: Array) -> Ring:
    """Fits a ring to (N, 3, 3) triangles, level with `place`. It tries the likely `axes`, then a fitted one."""
    triangles = triangles - place
    refusals, rings = [], []
    for axis in (*axes, _fitted_axis(triangles)):
        try:
            rings.append(_tapered_ring(triangles, axis / np.linalg.norm(axis)))
        except CurvedScreenError as refusal:
            refusals.append(refusal)
    if not rings:
        raise refusals[0]
    ring = min(rings, key=lambda ring: max(ring.flaw, 1e-4))
    return ring._replace(center=ring.center + place)


def _fitted_axis(triangles: Array) -> Array:
    """Fits the axis that every normal meets. A handle's don't, so each round trusts them less."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    normals = normals / areas.clip(1e-30)[:, None]
    moments, weights = np.cross((a + b + c) / 3 - a.mean(axis=0), normals), areas
    for _ in range(8):
        mixed = (normals.T * weights) @ moments
        shift = np.linalg.pinv((normals.T * weights) @ normals, 1e-9) @ mixed
        axis = np.linalg.eigh((moments.T * weights) @ moments - mixed.T @ shift)[1][:, 0]
        misses = (moments @ axis - normals @ (shift @ axis)) ** 2
        weights = areas / (1 + misses / ((misses @ weights) / weights.sum().clip(1e-30) * 4 + 1e-30))
    return axis


def _tapered_ring(triangles: Array, axis: Array) -> Ring:
    ring = _ring(triangles, axis, 0.0)
    heights = triangles @ axis
    step = ring.radius * 0.02
    below, above = (height * (heights.min() < height < heights.max()) for height in (-step, step))
    if below == above:
        raise CurvedScreenError("it is flat")
    lower, upper = _ring(triangles, axis, below), _ring(triangles, axis, above)
    drift = np.linalg.norm((upper.center - lower.center) / (above - below) - axis)
    if drift > 0.05:
        raise CurvedScreenError("it has no straight axis")
    taper = np.arctan2(upper.radius - lower.radius, above - below)
    return ring._replace(flaw=ring.flaw + float(drift), taper=float(taper))


def _ring(triangles: Array, axis: Array, height: float) -> Ring:
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= np.linalg.norm(across)
    plane = np.array([across, np.cross(axis, across)])
    outline = _hull(_widest_loop(_section(triangles, axis, height) @ plane.T))
    sides = np.roll(outline, -1) - outline
    # Points along a side are no corners: they turn by nothing, and so weigh nothing.
    turns = np.abs(np.angle(sides / np.roll(sides, 1)))
    middle = outline.mean()
    points = outline - middle
    rows = np.c_[2 * points.real, 2 * points.imag, np.ones(len(points))]
    x, y, rest = np.linalg.lstsq(rows * turns[:, None], np.abs(points) ** 2 * turns, rcond=None)[0]
    radius, points = np.sqrt(rest + x * x + y * y), points - complex(x, y)
    flaw = np.sqrt(np.average((np.abs(points) / radius - 1) ** 2, weights=turns**2))
    nearest = np.abs((points.conj() * sides).imag / np.abs(sides)).min()
    if flaw > _OFF_CIRCLE or nearest < radius * (1 - _FACETED):
        spread = 1 - nearest / np.abs(points).max()
        raise CurvedScreenError(f"its outline is {spread:.0%} nearer the middle in one place than in another")
    return Ring((middle.real + x, middle.imag + y) @ plane + axis * height, axis, float(radius), float(flaw))


def _section(triangles: Array, axis: Array, height: float) -> Array:
    """Cuts the triangles with a plane, into (N, 2, 3) ends. Both triangles of an edge give the same point."""
    is_above = (triangles * axis).sum(axis=2) > height
    is_cut = is_above != np.roll(is_above, -1, axis=1)
    if not is_cut.any():
        raise CurvedScreenError("it doesn't reach that height")
    first, second, is_falling = (
        triangles[is_cut],
        np.roll(triangles, -1, axis=1)[is_cut],
        is_above[is_cut, None],
    )
    low, rise = np.where(is_falling, second, first), np.where(is_falling, first - second, second - first)
    share = (height - (low * axis).sum(axis=1)) / (rise * axis).sum(axis=1).clip(1e-300)
    return (low + rise * share.clip(0, 1)[:, None]).reshape(-1, 2, 3)


def _widest_loop(segments: Array) -> Array:
    """Returns the outer loop's points as sorted complex numbers. A cup's inner wall and its handle are other loops."""
    ends = segments[..., 0] + 1j * segments[..., 1]
    grid = np.abs(ends - ends.mean()).max() * 1e-7 + 1e-300
    points, numbers = np.unique(np.rint(ends / grid).ravel(), return_inverse=True)
    leads = list(range(len(points)))

    def loop_of(number: int) -> int:
        while leads[number] != number:
            leads[number] = leads[leads[number]]
            number = leads[number]
        return number

    for first, second in numbers.reshape(-1, 2).tolist():
        leads[loop_of(first)] = loop_of(second)
    loops: dict[int, list[complex]] = {}
    for number, point in enumerate((points * grid).tolist()):
        loops.setdefault(loop_of(number), []).append(point)
    return np.array(max(loops.values(), key=lambda loop: np.ptp(np.real(loop)) * np.ptp(np.imag(loop))))


def _hull(points: Array) -> Array:
    """Returns the convex outline of sorted points, without the corners that only rounding has made."""
    noise = np.abs(points - points.mean()).max() * 1e-5
    outline: list[complex] = []
    for way in (points.tolist(), points[::-1].tolist()):
        half: list[complex] = []
        for point in way:
            while len(half) > 1 and (
                ((half[-1] - half[-2]).conjugate() * (point - half[-2])).imag <= noise * abs(point - half[-2])
            ):
                half.pop()
            half.append(point)
        outline += half[:-1]
    if len(outline) < 3:
        raise CurvedScreenError("it is flat")
    return np.array(outline)
