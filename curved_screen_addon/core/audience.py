"""The screens as an audience sees them: from where, in what order, and unrolled at true size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array, unit

# A screen that leans further than this is a ceiling or a floor.
_LEVEL = math.sin(math.radians(55))
_UP = np.array([0.0, 0.0, 1.0])


class Samples(NamedTuple):
    """Points spread over a display as it is built, with their UVs and normals, and its picture's true size."""

    uv: Array
    points: Array
    normals: Array
    size: tuple[float, float]

    @property
    def normal(self) -> Array:
        return self.normals.mean(axis=0)

    @property
    def tier(self) -> int:
        """−1 for a ceiling, 1 for a floor, and 0 for what stands."""
        z = self.normal[2]
        return int(np.sign(z)) if abs(z) > _LEVEL else 0

    @property
    def area(self) -> float:
        return math.prod(self.size)


class Unrolled(NamedTuple):
    """A screen on the unrolled stage, with x to the right and y down. `turn` counts clockwise quarters."""

    x: float
    y: float
    width: float
    height: float
    turn: int


def audience_view(screens: Sequence[Samples]) -> tuple[Array, Array]:
    """Returns a place in front of the screens, and the level direction in which it faces them."""
    points = np.vstack([each.points for each in screens])
    facing = np.multiply(sum(-each.normal * each.area for each in screens if not each.tier), (1, 1, 0))
    forward = unit(facing) if np.linalg.norm(facing) > 1e-6 else np.array([0.0, 1.0, 0.0])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    outside = middle + forward * (((points - middle) @ forward).min() - np.ptp(points, axis=0).max() / 2)

    def count_facing(eye: Array) -> int:
        return sum(bool((eye - each.points.mean(axis=0)) @ each.normal > 0) for each in screens)

    # A room is seen from within.
    return max((outside, middle), key=count_facing), forward


def view_point(screens: Sequence[Samples], eye_height: float) -> Array:
    """Returns an eye inside the largest dome or volume, or else in front of the screens."""
    for screen in sorted(screens, key=lambda each: -each.area):
        # A wall that curves through about 100° has normals this far apart.
        if np.linalg.norm(screen.normal) < 0.87:
            # The place that is nearest to all of its normals.
            across = np.identity(3) - screen.normals[:, :, None] * screen.normals[:, None]
            centre = np.linalg.lstsq(across.sum(0), np.einsum("nij,nj->i", across, screen.points), None)[0]
            if ((centre - screen.points) * screen.normals).sum() > 0:
                if np.ptp(screen.normals[:, 2]) > 0.5:
                    # A dome can be smaller than a person, or hang over one.
                    eye_height = np.clip(eye_height, centre[2], (centre[2] + screen.points[:, 2].max()) / 2)
                return np.array([*centre[:2], eye_height])
    return np.array([*audience_view(screens)[0][:2], eye_height])


def rows_as_seen(screens: Sequence[Samples], eye: Array | None) -> list[list[int]]:
    """Returns the screens' indices, in rows from the top, each from the left."""
    usual, forward = audience_view(screens)
    eye, right = usual if eye is None else eye, np.cross(forward, _UP)
    views, tiers = [each.points - eye for each in screens], np.array([each.tier for each in screens])
    bearings = [np.arctan2(view @ right, view @ forward) for view in views]
    low, high, first, last = np.array(
        [
            (view[:, 2].min(), view[:, 2].max(), at.min(), at.max())
            for view, at in zip(views, bearings, strict=True)
        ]
    ).T
    storeys = np.zeros(len(screens), int)
    for index in np.argsort(low, kind="stable"):
        is_below = (low[index] >= high - 0.05 * (high - low)) & (low < low[index]) & (tiers == 0)
        is_below &= np.minimum(last, last[index]) - np.maximum(first, first[index]) > 1e-3
        storeys[index] = (storeys[is_below] + 1).max(initial=0) if not tiers[index] else 0
    rows: dict[tuple[int, int], list[int]] = {}
    for index in sorted(range(len(views)), key=lambda i: (round(float(np.median(bearings[i])), 6), low[i])):
        rows.setdefault((tiers[index], -storeys[index]), []).append(index)
    return [rows[key] for key in sorted(rows)]


def unrolled(screens: Sequence[Samples]) -> list[Unrolled]:
    """Lays the stage flat. Screens keep their gaps, heights and turns; ceilings fold up, and floors down."""
    forward = audience_view(screens)[1]
    # Of walls of one size, the one that faces the audience leads.
    order = sorted(
        range(len(screens)), key=lambda i: (-float(f"{screens[i].area:.4g}"), screens[i].normal @ forward)
    )
    standing = [index for index in order if not screens[index].tier]
    laid = dict(zip(standing, _side_by_side([screens[index] for index in standing], forward), strict=True))
    if standing:
        wall, place = screens[standing[0]], laid[standing[0]]
        offsets = _offsets(wall, place.turn)
        middle = np.abs(offsets[:, 0] - place.width / 2).argmin()
        hinge, outward = wall.points[middle], unit(wall.normals[middle] * (1, 1, 0))
        x, edges = place.x + offsets[middle, 0], (place.y, place.y + place.height)
    else:
        hinge, outward, x, edges = screens[order[0]].points[0], -forward, 0.0, (0.0, 0.0)
    for tier, edge in zip((-1, 1), edges, strict=True):
        level = {}
        for index in (index for index in order if screens[index].tier == tier):
            screen = screens[index]
            flat = (screen.points - hinge) @ np.array([np.cross(_UP, outward), tier * outward]).T
            # The way from the wall's edge to the screen's height is a gap too.
            rise = max(tier * (-screen.points[:, 2].mean() - edge), 0) if standing else 0
            level[index] = _laid(
                screen, _turn(screen, -tier * outward), np.add(flat, (x, edge + tier * rise))
            )
        # One shift for them all keeps them together, and off what is there.
        shift = max(
            (_reach(own, other, tier) for own in level.values() for other in laid.values()), default=0
        )
        laid |= {index: each._replace(y=each.y + tier * max(shift, 0)) for index, each in level.items()}
    return [laid[index] for index in range(len(screens))]


def _side_by_side(screens: Sequence[Samples], forward: Array) -> list[Unrolled]:
    """Places each standing screen by the nearest one that has its place already, starting from the first."""
    if not screens:
        return []
    turns = [_turn(screen, _UP) for screen in screens]
    lines = [
        _Line(_offsets(screen, turn)[:, 0], screen.points * (1, 1, 0), unit(np.cross(_UP, screen.normals)))
        for screen, turn in zip(screens, turns, strict=True)
    ]
    # The rows of an upright screen's samples have the same feet.
    distinct = [np.unique(line.feet, axis=0) for line in lines]
    feet, starts = np.vstack(distinct), np.cumsum([0, *map(len, distinct)])
    distances, nearest = np.full(len(lines), np.inf), np.zeros(len(lines), int)
    lefts, last = {0: 0.0}, 0
    while len(lefts) < len(lines):
        own = distinct[last]
        squares = ((own**2).sum(1)[:, None] - 2 * own @ feet.T).min(axis=0) + (feet**2).sum(1)
        reach = np.minimum.reduceat(squares, starts[:-1])
        nearest[reach < distances], distances = last, np.minimum(reach, distances)
        distances[list(lefts)] = np.inf
        last = int(distances.argmin())
        lefts[last] = lefts[nearest[last]] + _step(lines[nearest[last]], lines[last], np.cross(forward, _UP))
    return [
        _laid(screen, turn, np.column_stack([lefts[index] + lines[index].along, -screen.points[:, 2]]))
        for index, (screen, turn) in enumerate(zip(screens, turns, strict=True))
    ]


class _Line(NamedTuple):
    """A standing screen from above: how far along it each sample is, where, and its way to the right."""

    along: Array
    feet: Array
    rights: Array


def _step(known: _Line, new: _Line, right: Array) -> float:
    """Returns how far the new screen's left edge lies to the right of the known one's."""
    ways, tangents = new.feet - known.feet[:, None], known.rights[:, None] + new.rights
    distances = np.linalg.norm(ways, axis=2)
    # The way leads along one and then along the other, or round by the front between two that face each other.
    squares = (tangents**2).sum(axis=2)
    round_corner = (2 * (ways * tangents).sum(axis=2) / squares.clip(1e-9)).clip(-distances, distances)
    gaps = np.where(squares < 1e-6, distances * np.sign(ways @ right), round_corner)
    steps = known.along[:, None] + gaps - new.along
    if min((line.rights @ right).mean() for line in (known, new)) > 0.1:
        # Two that the audience sees apart stay apart, however they curve.
        if (aside := (ways @ right).min()) > 0:
            ends = known.along.argmax(), new.along.argmin()
            return float(steps[ends] + max(aside - gaps[ends], 0))
        if (aside := (ways @ right).max()) < 0:
            ends = known.along.argmin(), new.along.argmax()
            return float(steps[ends] + min(aside - gaps[ends], 0))
    closest = np.sort(steps[distances <= distances.min() + 1e-5 * np.ptp(known.along)])
    return float(closest[len(closest) // 2])


def _turn(screen: Samples, up: Array) -> int:
    """Returns the clockwise quarter turns that set the picture's u and v as they run against `up`."""
    uv = np.column_stack([screen.uv * screen.size, np.ones(len(screen.uv))])
    along_u, along_v, _ = np.linalg.lstsq(uv, screen.points @ up, None)[0]
    return round(math.atan2(-along_u, along_v) / (math.pi / 2)) % 4


def _offsets(screen: Samples, turn: int) -> Array:
    """Returns each sample's place from the upper left of the turned picture."""
    x, y = screen.uv[:, 0], 1 - screen.uv[:, 1]
    for _ in range(turn):
        x, y = 1 - y, x
    return np.column_stack([x, y]) * np.roll(screen.size, turn)


def _laid(screen: Samples, turn: int, places: Array) -> Unrolled:
    """Lays a screen at true size where its samples come nearest to these places."""
    x, y = (places - _offsets(screen, turn)).mean(axis=0).tolist()
    width, height = np.roll(screen.size, turn).tolist()
    return Unrolled(x, y, width, height, turn)


def _reach(own: Unrolled, other: Unrolled, tier: int) -> float:
    """Returns how far a ceiling must go up, or a floor down, to clear another screen."""
    if min(own.x + own.width, other.x + other.width) - max(own.x, other.x) < 1e-4 * own.width:
        return 0
    return own.y + own.height - other.y if tier < 0 else other.y + other.height - own.y
