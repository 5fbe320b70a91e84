"""The order in which an audience sees the screens."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.surface import Surface, unit

# A screen that leans further than this is a ceiling or a floor.
_LEVEL = math.sin(math.radians(55))
_UP = np.array([0.0, 0.0, 1.0])


def audience_view(surfaces: Sequence[Surface]) -> tuple[Array, Array]:
    """Returns a place in front of the screens, and the level direction in which it faces them."""
    points = np.vstack([surface.point_at(surface.samples(9, 3)) for surface in surfaces])
    upright = [surface for surface in surfaces if abs(_normal(surface)[2]) < _LEVEL]
    facing = np.multiply(sum(-_normal(surface) * math.prod(surface.size) for surface in upright), (1, 1, 0))
    forward = unit(facing) if np.linalg.norm(facing) > 1e-6 else np.array([0.0, 1.0, 0.0])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    outside = middle + forward * (((points - middle) @ forward).min() - np.ptp(points, axis=0).max() / 2)

    def count_facing(eye: Array) -> int:
        return sum(
            bool((eye - surface.point_at(surface.samples(9, 3))).mean(axis=0) @ _normal(surface) > 0)
            for surface in surfaces
        )

    # A room is seen from within.
    return max((outside, middle), key=count_facing), forward


def rows_as_seen(surfaces: Sequence[Surface], eye: Array | None) -> list[list[int]]:
    """Returns the screens' indices, in rows from the top, each from the left."""
    usual, forward = audience_view(surfaces)
    eye, right = usual if eye is None else eye, np.cross(forward, _UP)
    views = [surface.point_at(surface.samples(9, 3)) - eye for surface in surfaces]
    bearings = [np.arctan2(view @ right, view @ forward) for view in views]
    tiers = [int(np.sign(z)) if abs(z) > _LEVEL else 0 for z in (_normal(surface)[2] for surface in surfaces)]

    def hangs_above(upper: int, lower: int) -> bool:
        slack = 0.05 * np.ptp(views[lower][:, 2])
        shared = min(bearings[upper].max(), bearings[lower].max()) - max(
            bearings[upper].min(), bearings[lower].min()
        )
        return bool(views[upper][:, 2].min() >= views[lower][:, 2].max() - slack and shared > 1e-3)

    storeys: dict[int, int] = {}
    for index in sorted(range(len(views)), key=lambda index: views[index][:, 2].min()):
        below = (
            storeys[other] + 1
            for other in storeys
            if tiers[index] == tiers[other] == 0 and hangs_above(index, other)
        )
        storeys[index] = max(below, default=0)
    rows: dict[tuple[int, int], list[int]] = {}
    for index in sorted(storeys, key=lambda index: round(float(np.median(bearings[index])), 6)):
        rows.setdefault((tiers[index], -storeys[index]), []).append(index)
    return [rows[key] for key in sorted(rows)]


def _normal(surface: Surface) -> Array:
    return surface.normal_at(surface.samples(9, 3)).mean(axis=0)
