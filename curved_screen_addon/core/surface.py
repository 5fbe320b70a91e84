"""A screen's display surface in the world: from UV to points, and from rays to UV."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from .arrays import Array, np
from .bend import Triple
from .crossings import crossings
from .errors import CurvedScreenError
from .shape import Section, Shape

# Rays are cast this many at a time, which keeps the working arrays in the processor's cache.
_BATCH = 8192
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

    def flat_point(self, uv: Array) -> Triple:
        x = self.shape.low + uv[:, 0] * self.shape.total_width
        return x, np.zeros(len(uv)), (uv[:, 1] - 0.5) * self.shape.height

    def point_at(self, uv: Any) -> Array:
        placed = np.stack(self.shape.place(self.flat_point(_rows("UV", uv, 2, np.isinf))), axis=1)
        return placed @ self.matrix[:3, :3].T + self.matrix[:3, 3]  # type: ignore[no-any-return]

    def normal_at(self, uv: Any) -> Array:
        flat = self.flat_point(_rows("UV", uv, 2, np.isinf))
        placed = np.stack(self.shape.place_normal((0.0, -1.0, 0.0), flat), axis=1)
        normals = placed @ np.linalg.pinv(self.matrix[:3, :3])
        return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)  # type: ignore[no-any-return]

    def ray_cast(self, origins: Any, directions: Any) -> Hits:
        origins, directions = _rays(origins, directions)
        count = len(origins)
        hits = _misses(count)
        # A screen scaled to nothing can't be hit.
        if np.linalg.matrix_rank(self.matrix[:3, :3]) == 3:
            inverse = np.linalg.inv(self.matrix[:3, :3])
            sections = [
                Section._make(map(float, part)) for part in self.shape.sections() if part.high > part.low
            ]
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                for first in range(0, count, _BATCH):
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
        length = np.sqrt(_dot(direction, direction))
        if not length.all():
            raise CurvedScreenError(f"Direction {batch.start + length.argmin()} has no length")
        direction /= length
        # Working from each ray's point nearest to the screen keeps far rays as exact as near ones.
        offset = origin - self.matrix[:3, 3:]
        lead = -_dot(offset, direction)
        t, x, z, normal = self._nearest(
            inverse @ (offset + lead * direction), inverse @ direction, -lead, sections
        )
        hit, normal, distance = ~np.isnan(x), inverse.T @ normal, t + lead
        uv = np.array([(x - self.shape.low) / self.shape.total_width, z / self.shape.height + 0.5]).clip(0, 1)
        hits.hit[batch], hits.front[batch] = hit, _dot(normal, direction) < 0
        hits.position.T[:, batch] = origin + distance * direction
        hits.normal.T[:, batch] = normal / np.sqrt(_dot(normal, normal))
        hits.distance[batch], hits.uv.T[:, batch] = distance, uv
        for axis, (share, pixels) in enumerate(zip((uv[0], 1 - uv[1]), self.resolution, strict=True)):
            hits.pixel[batch, axis] = np.fmax(np.minimum(share * pixels, pixels - 1), -1)

    def _nearest(
        self, origin: Array, direction: Array, earliest: Array, sections: list[Section]
    ) -> tuple[Array, Array, Array, Array]:
        """Each ray's first crossing of the display: its parameter, flat x and z, and the normal."""
        found = np.full((6, len(earliest)), np.nan)
        margin = _MARGIN * max(self.shape.total_width, self.shape.height)
        for section in sections:
            is_moved = section.x or section.y or section.heading
            cosine, sine = math.cos(section.heading), math.sin(section.heading)
            rotation = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
            own_origin = rotation @ (origin - [[section.x], [section.y], [0]]) if is_moved else origin
            own_direction = rotation @ direction if is_moved else direction
            for rays, t, x, z, normal in crossings(
                self.shape, section, tuple(own_origin), tuple(own_direction), margin
            ):
                is_on = (x <= section.high + margin) & (abs(z) <= self.shape.height / 2 + margin)
                chosen = np.flatnonzero(is_on & (t >= earliest[rays]) & ~(t >= found[0][rays]))
                turned = rotation.T @ normal if is_moved else normal
                rays = rays[chosen]
                for row, part in zip(found, (t, x, z, *turned), strict=True):
                    row[rays] = part[chosen]
        return found[0], found[1], found[2], found[3:]


def _misses(count: int) -> Hits:
    """Stored by component, which is how the batches are worked."""
    (hit, front), numbers = np.zeros((2, count), bool), np.full((9, count), np.nan).T
    uv, pixel = numbers[:, 7:], np.full((2, count), -1).T
    return Hits(hit, front, numbers[:, :3], numbers[:, 3:6], numbers[:, 6], uv, pixel, picture_uv=uv)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)  # type: ignore[no-any-return]


def _rays(origins: Any, directions: Any) -> tuple[Array, Array]:
    """One origin may serve many directions, and the other way round."""
    origins = _rows("Origins", origins, 3, lambda numbers: ~np.isfinite(numbers))
    directions = _rows("Directions", directions, 3, lambda numbers: ~np.isfinite(numbers))
    if len(origins) != len(directions) and 1 not in (len(origins), len(directions)):
        raise CurvedScreenError(f"There are {len(origins)} origins for {len(directions)} directions")
    origins, directions = np.broadcast_arrays(origins, directions)
    return origins, directions


def _rows(name: str, values: Any, width: int, is_bad: Any) -> Array:
    try:
        rows = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"{name} must be rows of {width} numbers: {error}") from error
    if rows.shape != (0,) and (rows.ndim not in (1, 2) or rows.shape[-1] != width):
        raise CurvedScreenError(f"{name} must have the shape (N, {width}), not {rows.shape}")
    if is_bad(rows).any():
        raise CurvedScreenError(f"{name} must be finite numbers")
    return rows.reshape(-1, width)
