"""A screen's display surface in the world: from UV to points, and from rays to UV."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .bend import Triple
from .crossings import Rays, crossings
from .errors import CurvedScreenError
from .shape import Section, Shape

# Rays are cast this many at a time, which keeps the working arrays in the processor's cache.
_BATCH = 16_384
# A ray aimed at an edge of the 32-bit mesh still hits. A share of the screen's size.
_MARGIN = 2e-7


@dataclass
class Hits:
    """One row per ray. A miss is NaN, and −1 in `pixel`. `normal` points out of the picture's side."""

    hit: Array
    front: Array
    position: Array
    normal: Array
    distance: Array
    uv: Array
    pixel: Array
    picture_uv: Array


class Surface(NamedTuple):
    """`matrix` takes the placed shape to the world."""

    shape: Shape
    matrix: Array
    resolution: tuple[int, int]

    def flat_point(self, uv: Any) -> Triple:
        """NaN, as from a ray that missed, stays NaN."""
        uv = _rows("UV", uv, 2)
        if np.isinf(uv).any():
            raise CurvedScreenError("UV must not be infinite")
        x = self.shape.low + uv[:, 0] * self.shape.total_width
        return x, np.zeros(len(uv)), (uv[:, 1] - 0.5) * self.shape.height

    def point_at(self, uv: Any) -> Array:
        placed = np.stack(self.shape.place(self.flat_point(uv)), axis=1)
        return placed @ self.matrix[:3, :3].T + self.matrix[:3, 3]  # type: ignore[no-any-return]

    def normal_at(self, uv: Any) -> Array:
        flat = self.flat_point(uv)
        placed = np.stack(self.shape.place_normal((0.0, -1.0, 0.0), flat), axis=1)
        normals = placed @ np.linalg.pinv(self.matrix[:3, :3])
        return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)  # type: ignore[no-any-return]

    def ray_cast(self, origins: Any, directions: Any) -> Hits:
        origins, directions = _rays(origins, directions)
        hits = _blank_hits(len(origins))
        # A screen scaled to nothing has no sections to hit.
        is_solid = np.linalg.matrix_rank(self.matrix[:3, :3]) == 3
        inverse = np.linalg.inv(self.matrix[:3, :3]) if is_solid else np.identity(3)
        sections = [
            Section._make(map(float, part))
            for part in self.shape.sections()
            if is_solid and part.high > part.low
        ]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for first in range(0, len(origins), _BATCH):
                batch = slice(first, first + _BATCH)
                self._cast(
                    origins[batch].T.copy(), directions[batch].T.copy(), inverse, sections, hits, batch
                )
        return hits

    def _cast(
        self,
        origin: Array,
        direction: Array,
        inverse: Array,
        sections: list[Section],
        hits: Hits,
        batch: slice,
    ) -> None:
        direction *= 1 / np.sqrt(_dot(direction, direction))
        # Working from each ray's point nearest to the screen keeps far rays as exact as near ones.
        offset = origin - self.matrix[:3, 3:]
        earliest = _dot(offset, direction)
        if not np.isfinite(earliest.sum()):
            number = batch.start + np.isfinite(earliest).argmin()
            raise CurvedScreenError(
                f"Ray {number} needs a finite origin, and a finite direction of some length"
            )
        step = earliest * direction
        offset -= step
        found = self._nearest(Rays(inverse @ offset, inverse @ direction, earliest), sections)
        (t, x, z), normal = found[:3], inverse.T @ found[3:]
        distance = np.subtract(t, earliest, out=hits.distance[batch])
        np.greater_equal(distance, 0, out=hits.hit[batch])
        np.less(_dot(normal, direction), 0, out=hits.front[batch])
        np.add(origin, np.multiply(distance, direction, out=step), out=hits.position.T[:, batch])
        np.multiply(normal, 1 / np.sqrt(_dot(normal, normal)), out=hits.normal.T[:, batch])
        u = np.clip((x - self.shape.low) * (1 / self.shape.total_width), 0, 1, out=hits.uv[batch, 0])
        v = np.clip(z * (1 / self.shape.height) + 0.5, 0, 1, out=hits.uv[batch, 1])
        for axis, (share, pixels) in enumerate(zip((u, 1 - v), self.resolution, strict=True)):
            # The far edge belongs to the last pixel, and NaN becomes −1.
            hits.pixel[batch, axis] = np.fmax(share * np.nextafter(pixels, 0), -1)

    def _nearest(self, rays: Rays, sections: list[Section]) -> Array:
        """Rows for each ray's first crossing of the display: its parameter, flat x and z, and the normal."""
        found, is_first = np.empty((6, len(rays.earliest))), True
        margin = _MARGIN * max(self.shape.total_width, self.shape.height)
        for section in sections:
            cosine, sine = math.cos(section.heading), math.sin(section.heading)
            own, rotation = rays, np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
            if section.x or section.y:
                origin = rays.origin - [[section.x], [section.y], [0]]
                own = Rays(rotation @ origin, rotation @ rays.direction, rays.earliest)
            for chosen, t, x, z, normal in crossings(self.shape, section, own, margin):
                is_on = (x <= section.high + margin) & (abs(z) <= self.shape.height / 2 + margin)
                is_on &= t >= rays.earliest[chosen]
                parts = (t, x, z, *(rotation.T @ normal if section.heading else normal))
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


def _blank_hits(count: int) -> Hits:
    """Stored by component, which is how the batches are worked."""
    (hit, front), numbers = np.empty((2, count), bool), np.empty((9, count)).T
    uv, pixel = numbers[:, 7:], np.empty((2, count), int).T
    return Hits(hit, front, numbers[:, :3], numbers[:, 3:6], numbers[:, 6], uv, pixel, picture_uv=uv)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)  # type: ignore[no-any-return]


def _rays(origins: Any, directions: Any) -> tuple[Array, Array]:
    """One origin may serve many directions, and the other way round."""
    origins, directions = _rows("Origins", origins, 3), _rows("Directions", directions, 3)
    if len(origins) != len(directions) and 1 not in (len(origins), len(directions)):
        raise CurvedScreenError(f"There are {len(origins)} origins for {len(directions)} directions")
    origins, directions = np.broadcast_arrays(origins, directions)
    return origins, directions


def _rows(name: str, values: Any, width: int) -> Array:
    try:
        rows = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"{name} must be rows of {width} numbers: {error}") from error
    if rows.shape != (0,) and (rows.ndim not in (1, 2) or rows.shape[-1] != width):
        raise CurvedScreenError(f"{name} must have the shape (N, {width}), not {rows.shape}")
    return rows.reshape(-1, width)
