"""What the plan shows of one screen: its lines, and the marks that the crew puts on the floor."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..add.api import Screen
from ..blender.meshes import read, vectors
from ..blender.scratch import temporary
from ..core.arrays import Array
from ..core.surface import unit
from ..export.sheets import display_sheet
from ..screen.tools.overlay import centre_lines
from .members import Member

MOST_MARKS = 24
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_CORNER_NAMES = ("lower left", "lower right", "upper right", "upper left")
# Just inside, as sections can have a gap between them.
_INSIDE = 1e-6


class Mark(NamedTuple):
    """A floor mark. `away` is where its label goes, on paper."""

    place: str
    point: Array
    away: Array | tuple[float, float] = (0, 1)


class Outline:
    """A screen on the plan. `points` bound it, and `lines` has its cabinets or edges, seen along Z and Y."""

    def __init__(self, member: Member, index: int) -> None:
        self.screen, self.member = Screen(member.object), member
        self.surface = self.screen.surface()
        self.points, self.lines = self._cabinets() if self.screen.is_wall else self._edges()
        self.is_upright = bool(abs(self.surface.upright[2]) > 0.7 and self.screen.has_flat_state)
        letter = chr(ord("A") + index % 26) * (index // 26 + 1)
        self.marks = {f"{letter}{number}": mark for number, mark in enumerate(self._marks(), 1)}

    def foot(self, u: Sequence[float]) -> Array:
        """Returns points of its lower edge."""
        return self.surface.point_at([(each, float(self.surface.upright[2] < -0.7)) for each in u])

    def behind(self, u: float) -> Array:
        """Returns the direction on paper that leads away from the picture."""
        return unit(self.surface.normal_at([(u, 0.5)])[0, :2] * (-1, 1))

    @cached_property
    def centre(self) -> Array | None:
        """The centre of its curve, if it has just one, and that is near enough to swing a tape from."""
        crosses = centre_lines(self.screen.profile_surface())[0] if self.is_upright else np.empty(0)
        is_near = len(crosses) == 6 and math.dist(crosses[0], self.points[0]) < 2 * self.surface.size[0]
        return crosses.mean(axis=0) if is_near else None

    def _cabinets(self) -> tuple[Array, dict[int, Array]]:
        uv = self.screen.cabinets.uv[:, None] + (CORNERS - 0.5) * (1 - _INSIDE) / self.screen.grid
        points = self.surface.point_at(uv.reshape(-1, 2))
        return points, dict.fromkeys((2, 1), points.reshape(-1, 4, 3))

    def _edges(self) -> tuple[Array, dict[int, Array]]:
        """Returns the edges of the rim, and those where the display turns away from the view."""
        with temporary():
            mesh = display_sheet(self.screen, in_place=True)
            points = vectors(mesh.vertices, "co").astype(float)
            ends = points[read(mesh.edges, "vertices", 2, np.int32)]
            edges = read(mesh.loops, "edge_index", dtype=np.int32)
            sizes = read(mesh.polygons, "loop_total", dtype=np.int32)
            sides = np.where(vectors(mesh.polygon_normals, "vector") > 1e-4, 1, -1).repeat(sizes, axis=0)
        return points, {axis: ends[abs(np.bincount(edges, sides[:, axis], len(ends))) < 2] for axis in (2, 1)}

    def _marks(self) -> Iterator[Mark]:
        if not self.screen.has_flat_state:
            yield Mark("its origin", self.surface.matrix[:3, 3])
        elif not self.is_upright:
            corners = self.surface.point_at(CORNERS)
            for name, point in zip(_CORNER_NAMES, corners, strict=True):
                yield Mark(name, point, unit(point - corners.mean(axis=0))[:2] * (1, -1))
        else:
            yield from self._foot_marks()
            if self.centre is not None:
                yield Mark("center of the curve", self.centre)

    def _foot_marks(self) -> Iterator[Mark]:
        is_wall = self.screen.is_wall
        normals = self.surface.normal_at([(u, 0.5) for u in np.linspace(0, 1, 33)])
        is_curved = np.ptp(normals, axis=0).max() > 1e-5
        steps = self.screen.grid[0] if is_wall else 4
        ends = np.cumsum([0, *(each.width for each in self.screen.profile_surface().profile.sections)])
        places = {*(ends / ends[-1]).round(9)}
        if is_curved:
            places.update((np.arange(0, steps, math.ceil(steps / MOST_MARKS)) / steps).round(9))
        for u in sorted(places):
            inside = f"joint {round(u * steps)}" if is_wall else f"{u:.0%} across"
            place = {0: "left end", 1: "right end"}.get(u, inside)
            left, right = self.foot(np.clip([u - _INSIDE / 100, u + _INSIDE / 100], 0, 1).tolist())
            if math.dist(left, right) > _INSIDE * self.surface.size[0]:
                yield Mark(f"{place}, left side", left, self.behind(u))
                yield Mark(f"{place}, right side", right, self.behind(u))
            else:
                yield Mark(place, left, self.behind(u))
