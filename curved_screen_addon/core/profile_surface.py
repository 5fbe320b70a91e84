"""The display of a smooth screen or a wall."""

import math

import numpy as np

from .arrays import Array
from .bend import Triple
from .crossings import crossings
from .profile import Profile
from .surface import Rays, Surface

# A ray aimed at an edge of the 32-bit mesh still hits. A share of the screen's size.
_MARGIN = 2e-7


class ProfileSurface(Surface):
    def __init__(self, profile: Profile, matrix: Array, resolution: tuple[int, int]) -> None:
        super().__init__(matrix, resolution)
        self.profile = profile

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
        found, is_first = np.empty((6, len(rays.earliest))), True
        margin = _MARGIN * max(self.profile.total_width, self.profile.height)
        for run in self.profile.runs:
            cosine, sine = math.cos(run.heading), math.sin(run.heading)
            own, rotation = rays, np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
            if run.x or run.y or run.heading:
                origin = rays.origin - [[run.x], [run.y], [0]]
                own = Rays(rotation @ origin, rotation @ rays.direction, rays.earliest)
            for chosen, t, x, z, normal in crossings(self.profile, run, own, margin):
                is_on = (x <= run.high + margin) & (abs(z) <= self.profile.height / 2 + margin)
                is_on &= t >= rays.earliest[chosen]
                if self.profile.missing or self.profile.corner:
                    is_on &= self.profile.covers(x, z)
                u, v = (
                    (x - self.profile.low) * (1 / self.profile.total_width),
                    z * (1 / self.profile.height) + 0.5,
                )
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
