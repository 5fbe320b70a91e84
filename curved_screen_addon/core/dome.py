"""A dome: part of a sphere about the origin, with a dome master inside."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Value, unit
from .bend import Triple, nonzero, turn
from .surface import Rays, Surface


def dome_direction(u: Value, v: Value, aperture: Value, tilt: Value) -> Triple:
    """Returns the way from the centre through a point of the picture. A tilt lowers the front, +Y."""
    right, front = u * 2 - 1, 1 - v * 2
    reach = nonzero(np.sqrt(right * right + front * front))
    angle = reach * aperture * 0.5
    share = np.sin(angle) / reach
    return (right * share, *turn(front * share, np.cos(angle), tilt))


@dataclass(eq=False)
class DomeSurface(Surface):
    radius: float
    aperture: float
    tilt: float

    @property
    def size(self) -> tuple[float, float]:
        across = self.radius * self.aperture
        return across * self.stretch[0], across * self.stretch[1]

    @property
    def form(self) -> tuple[float, float, float]:
        return self.radius, self.aperture, self.tilt

    @property
    def upright(self) -> Array:
        return unit(self.matrix[:3, :3] @ np.array([0.0, *turn(-1.0, 0.0, self.tilt)]))

    def _points(self, u: Array, v: Array) -> Triple:
        x, y, z = dome_direction(u, v, self.aperture, self.tilt)
        return x * self.radius, y * self.radius, z * self.radius

    def _normals(self, u: Array, v: Array) -> Triple:
        x, y, z = dome_direction(u, v, self.aperture, self.tilt)
        return -x, -y, -z

    def _covers(self, u: Array, v: Array) -> Array:
        return np.hypot(u - 0.5, v - 0.5) <= 0.5 + 2e-7

    def _nearest(self, rays: Rays) -> Array:
        origin, direction, earliest = rays
        terms = (direction * direction).sum(0), (origin * direction).sum(0), (origin * origin).sum(0)
        root = np.sqrt(terms[1] ** 2 - terms[0] * (terms[2] - self.radius**2))
        found = np.full((6, len(earliest)), np.nan)
        for t in ((root - terms[1]) / terms[0], (-root - terms[1]) / terms[0]):
            point = origin + t * direction
            front, up = turn(point[1], point[2], -self.tilt)
            reach = np.arctan2(np.hypot(point[0], front), up) / self.aperture
            bearing = np.arctan2(front, point[0])
            u, v = 0.5 + reach * np.cos(bearing), 0.5 - reach * np.sin(bearing)
            found = np.where((t >= earliest) & self._covers(u, v), [t, u, v, *-point], found)
        return found
