"""Finds the axis of a round mesh, and the radius, taper and bulge of its wall at one height."""

from typing import NamedTuple

import numpy as np

from .arrays import Array, Value
from .errors import CurvedScreenError

# As shares of the radius: how far the outline's corners may be from a circle, and its sides inside it.
_OFF_CIRCLE, _FACETED = 0.01, 0.036
# As a share of the radius: a place this near the axis is on no side, and so not on the inner one.
_ON_AXIS = 0.1


class Ring(NamedTuple):
    """A circle on a surface that opens along `axis` by the angle `taper`. `flaw` is 0 for a true one.

    `bulge` is the wall's curvature from bottom to top: positive on a ball, and negative on a waist.
    """

    center: Array
    axis: Array
    radius: float
    flaw: float
    taper: float = 0.0
    bulge: float = 0.0
    is_inner: bool = False


def risen(radius: Value, taper: Value, bulge: Value, height: Value) -> tuple[Value, Value]:
    """Returns a wall's radius and taper at a height above the ring."""
    there = np.arcsin(np.clip(np.sin(taper) - bulge * height, -0.999999, 0.999999))
    return np.maximum(radius + height * np.tan((taper + there) / 2), radius / 100), there


def lifted(radius: float, taper: float, bulge: float, lift: float) -> tuple[float, float, float]:
    """Returns the radius, taper and bulge of the wall that lies `lift` further out, at the same height."""
    bulge = bulge / (1 + bulge * lift)
    wider, leaning = risen(radius + lift * np.cos(taper), taper, bulge, lift * np.sin(taper))
    return float(wider), float(leaning), bulge


def ring_at(triangles: Array, place: Array, axes: Array, reach: float) -> Ring:
    """Fits a ring to (N, 3, 3) triangles, level with `place`, and its bulge to `reach` above and below that.

    It tries the likely `axes`, then a fitted one. It takes the inner wall if `place` is in the hollow.
    """
    triangles = triangles - place
    refusals, rings = [], []
    for axis in (*axes, _fitted_axis(triangles)):
        try:
            rings.append(_tapered_ring(triangles, axis / np.linalg.norm(axis), is_inner=False))
        except CurvedScreenError as refusal:
            refusals.append(refusal)
    if not rings:
        raise refusals[0]
    ring = min(rings, key=lambda ring: max(ring.flaw, 1e-4))
    ring = _bulged(triangles, _inner_ring(triangles, ring) or ring, reach)
    return ring._replace(center=ring.center + place)


def _inner_ring(triangles: Array, outer: Ring) -> Ring | None:
    """Fits the inner wall, if there is a round one and it is the nearer of the two."""
    distance = np.linalg.norm(outer.center)
    if not _ON_AXIS * outer.radius < distance < outer.radius:
        return None
    try:
        inner = _tapered_ring(triangles, outer.axis, is_inner=True)
    except CurvedScreenError:
        return None
    is_hollow = inner.radius < outer.radius * 0.9999 or _is_open(triangles, outer)
    return inner if is_hollow and distance < (inner.radius + outer.radius) / 2 else None


def _is_open(triangles: Array, ring: Ring) -> bool:
    """Whether one can look in along the axis, as into a tube or a cup without thickness."""
    corners = triangles - ring.center
    turns = np.cross(corners, np.roll(corners, -1, axis=1)) @ ring.axis
    noise = ring.radius**2 * 1e-6
    is_met = (turns > -noise).all(axis=1) | (turns < noise).all(axis=1)
    is_met &= np.abs(turns.sum(axis=1)) > noise
    heights = corners[is_met].mean(axis=1) @ ring.axis
    return not ((heights > 0).any() and (heights < 0).any())


def _bulged(triangles: Array, ring: Ring, reach: float) -> Ring:
    """Fits an arc to the wall at the heights of its vertices. Where none fits, the wall counts as straight."""
    grid = ring.radius * 1e-5
    levels = np.unique(np.rint(triangles @ ring.axis / grid)) * grid
    levels = levels[np.diff(levels, prepend=-np.inf) > grid * 10]
    # Nothing can be cut at the very ends.
    levels = levels[1:-1]
    levels = np.sort(levels[np.abs(levels).argsort()[: max(4, (np.abs(levels) < reach).sum())]])
    if len(levels) < 3 or np.diff(levels).max() > ring.radius:
        return ring
    heights = levels[np.unique(np.linspace(0, len(levels) - 1, 7).round().astype(int))]
    try:
        radii = [_ring(triangles, ring.axis, each, ring.is_inner).radius for each in heights]
    except CurvedScreenError:
        return ring
    wider = np.array(radii) - ring.radius
    rows = np.c_[np.ones(len(heights)), heights, wider**2 + heights**2]
    a, b, c = fit = np.linalg.lstsq(rows, wider, rcond=None)[0]
    is_arc = max(np.abs(rows @ fit - wider).max() * 3, abs(a)) < _OFF_CIRCLE * ring.radius
    if not is_arc or abs(c) * ring.radius < 1e-3:
        return ring
    shift = 2 * a / (1 + np.sqrt(1 - 4 * a * c))
    bulge = -2 * c / np.sqrt(1 + b * b - 4 * a * c)
    return ring._replace(radius=ring.radius + shift, taper=np.arctan2(b, 1 - 2 * c * shift), bulge=bulge)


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


def _tapered_ring(triangles: Array, axis: Array, *, is_inner: bool) -> Ring:
    ring = _ring(triangles, axis, 0.0, is_inner)
    heights = triangles @ axis
    step = ring.radius * 0.02
    below, above = (height * (heights.min() < height < heights.max()) for height in (-step, step))
    if below == above:
        raise CurvedScreenError("it is flat")
    lower, upper = (_ring(triangles, axis, height, is_inner) for height in (below, above))
    drift = np.linalg.norm((upper.center - lower.center) / (above - below) - axis)
    if drift > 0.05:
        raise CurvedScreenError("it has no straight axis")
    taper = np.arctan2(upper.radius - lower.radius, above - below)
    return ring._replace(flaw=ring.flaw + float(drift), taper=float(taper), is_inner=is_inner)


def _ring(triangles: Array, axis: Array, height: float, is_inner: bool) -> Ring:
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= np.linalg.norm(across)
    plane = np.array([across, np.cross(axis, across)])
    outline = _hull(_wall(_loops(_section(triangles, axis, height) @ plane.T), is_inner))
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
    first, second = triangles[is_cut], np.roll(triangles, -1, axis=1)[is_cut]
    is_falling = is_above[is_cut, None]
    low, rise = np.where(is_falling, second, first), np.where(is_falling, first - second, second - first)
    share = (height - (low * axis).sum(axis=1)) / (rise * axis).sum(axis=1).clip(1e-300)
    return (low + rise * share.clip(0, 1)[:, None]).reshape(-1, 2, 3)


def _wall(loops: list[Array], is_inner: bool) -> Array:
    """Picks the widest loop, or the narrowest that goes round its middle. A cup's handle is neither."""
    loops = sorted(loops, key=lambda loop: np.ptp(loop.real) * np.ptp(loop.imag))
    if is_inner:
        middle = _hull(loops[-1]).mean()
        for loop in loops:
            if all(part.min() < 0 < part.max() for part in ((loop - middle).real, (loop - middle).imag)):
                return loop
    return loops[-1]


def _loops(segments: Array) -> list[Array]:
    """Returns each loop's points, as sorted complex numbers."""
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
    return [np.array(loop) for loop in loops.values()]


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
