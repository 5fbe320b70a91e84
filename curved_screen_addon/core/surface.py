"""A display in the world: from UV to points, and from rays to UV. Each kind of screen has one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, transformed, unit
from .bend import Triple
from .errors import CurvedScreenError

# Rays are cast this many at a time, which keeps the working arrays in the processor's cache.
_BATCH = 16_384


@dataclass
class Hits:
    """Where rays met a display, a row for each. A miss is NaN, and −1 in `pixel`. `normal` is the front's."""

    hit: Array
    front: Array
    position: Array
    normal: Array
    distance: Array
    uv: Array
    pixel: Array
    picture_uv: Array


class Rays(NamedTuple):
    """Rays, stored by component. Each starts at the parameter `earliest`."""

    origin: Array
    direction: Array
    earliest: Array


@dataclass(eq=False)
class Surface(ABC):
    """A display in the world. `matrix` takes it there from its own space."""

    matrix: Array
    resolution: tuple[int, int]

    @property
    @abstractmethod
    def size(self) -> tuple[float, float]:
        """The picture's width and height in the world, measured along the surface."""

    @property
    @abstractmethod
    def form(self) -> Hashable:
        """A value that is equal for equal shapes."""

    @abstractmethod
    def _points(self, u: Array, v: Array) -> Triple: ...

    @abstractmethod
    def _normals(self, u: Array, v: Array) -> Triple: ...

    @abstractmethod
    def _covers(self, u: Array, v: Array) -> Array: ...

    @abstractmethod
    def _nearest(self, rays: Rays) -> Array:
        """Returns rows for each ray's first crossing: its parameter, u, v and the normal. NaN for a miss."""

    @property
    def seams(self) -> Array:
        """The u of both edges, and of each crease or gap between them."""
        return np.array([0.0, 1.0])

    @property
    def upright(self) -> Array:
        """The way toward the top of the picture, at its middle."""
        return unit(self.matrix[:3, 2])

    @property
    def key(self) -> Hashable:
        """A value that is equal for equal surfaces."""
        return self.form, self.matrix.tobytes(), self.resolution

    @cached_property
    def stretch(self) -> list[float]:
        """How far the matrix lengthens each axis."""
        return np.linalg.norm(self.matrix[:3, :3], axis=0).clip(1e-30).tolist()

    @cached_property
    def is_solid(self) -> bool:
        """Whether it has not been scaled to nothing."""
        return bool(np.linalg.matrix_rank(self.matrix[:3, :3]) == 3)

    def points(self, u: Array, v: Array) -> Array:
        """Returns world points, for coordinates that broadcast against each other. NaN stays NaN."""
        return transformed(np.stack(np.broadcast_arrays(*self._points(u, v)), axis=-1), self.matrix)

    def normals(self, u: Array, v: Array) -> Array:
        normals = np.stack(np.broadcast_arrays(*self._normals(u, v)), axis=-1)
        return unit(normals @ np.linalg.pinv(self.matrix[:3, :3]))

    def point_at(self, uv: ArrayLike) -> Array:
        return self.points(*_coordinates(uv))

    def normal_at(self, uv: ArrayLike) -> Array:
        return self.normals(*_coordinates(uv))

    def covers(self, uv: ArrayLike) -> Array:
        """Whether the display is there: not in a doorway, past a round corner or outside a dome's circle."""
        return self._covers(*_coordinates(uv))

    def samples(self, columns: int, rows: int) -> Array:
        """Returns UVs spread evenly over what the display covers, rim included."""
        uv = uv_grid(columns, rows)
        is_covered = self.covers(uv)
        if is_covered.sum() < 16 and not is_covered.all() and len(uv) < 100_000:
            return self.samples(4 * columns, 4 * rows)
        return uv[is_covered]

    def ray_cast(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        origins, directions = _rays(origins, directions)
        hits = _blank_hits(len(origins))
        inverse = np.linalg.inv(self.matrix[:3, :3]) if self.is_solid else np.identity(3)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for first in range(0, len(origins), _BATCH):
                batch = slice(first, first + _BATCH)
                self._cast(origins[batch].T.copy(), directions[batch].T.copy(), inverse, hits, batch)
        return hits

    def _cast(self, origin: Array, direction: Array, inverse: Array, hits: Hits, batch: slice) -> None:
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
        rays = Rays(inverse @ offset, inverse @ direction, earliest)
        found = self._nearest(rays) if self.is_solid else np.full((6, len(earliest)), np.nan)
        (t, u, v), normal = found[:3], inverse.T @ found[3:]
        distance = np.subtract(t, earliest, out=hits.distance[batch])
        np.greater_equal(distance, 0, out=hits.hit[batch])
        np.less(_dot(normal, direction), 0, out=hits.front[batch])
        np.add(origin, np.multiply(distance, direction, out=step), out=hits.position.T[:, batch])
        np.multiply(normal, 1 / np.sqrt(_dot(normal, normal)), out=hits.normal.T[:, batch])
        u = np.clip(u, 0, 1, out=hits.uv[batch, 0])
        v = np.clip(v, 0, 1, out=hits.uv[batch, 1])
        for axis, (share, pixels) in enumerate(zip((u, 1 - v), self.resolution, strict=True)):
            # The far edge belongs to the last pixel, and NaN becomes −1.
            hits.pixel[batch, axis] = np.fmax(share * np.nextafter(pixels, 0), -1)


def uv_grid(columns: int, rows: int) -> Array:
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1).reshape(-1, 2)


def _coordinates(uv: ArrayLike) -> Array:
    rows = checked_rows("UV", uv, 2)
    if np.isinf(rows).any():
        raise CurvedScreenError("UV must not be infinite")
    return rows.T


def _blank_hits(count: int) -> Hits:
    """Makes room for the hits, stored by component, which is how the batches are worked."""
    (hit, front), numbers = np.empty((2, count), bool), np.empty((9, count)).T
    uv, pixel = numbers[:, 7:], np.empty((2, count), int).T
    return Hits(hit, front, numbers[:, :3], numbers[:, 3:6], numbers[:, 6], uv, pixel, picture_uv=uv)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->j", first, second)


def _rays(origins: ArrayLike, directions: ArrayLike) -> tuple[Array, Array]:
    """Checks the rays. One origin may serve many directions, and the other way round."""
    origins, directions = checked_rows("Origins", origins, 3), checked_rows("Directions", directions, 3)
    if len(origins) != len(directions) and 1 not in (len(origins), len(directions)):
        raise CurvedScreenError(f"There are {len(origins)} origins for {len(directions)} directions")
    origins, directions = np.broadcast_arrays(origins, directions)
    return origins, directions


def checked_rows(name: str, values: ArrayLike, width: int) -> Array:
    try:
        rows = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"{name} must be rows of {width} numbers: {error}") from error
    if rows.shape != (0,) and (rows.ndim not in (1, 2) or rows.shape[-1] != width):
        raise CurvedScreenError(f"{name} must have the shape (N, {width}), not {rows.shape}")
    return rows.reshape(-1, width)
