"""What the plan shows of one screen: its lines, openings and curve, and the marks that the crew puts on the floor."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..add.api import Screen
from ..blender.meshes import read, vectors
from ..blender.scratch import temporary
from ..core.arrays import Array, unit
from ..core.canvas import Rect
from ..core.patch import as_built
from ..core.surface import uv_grid
from ..export.sheets import display_sheet
from .members import Member

CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_CORNER_NAMES = ("upper left", "upper right", "lower right", "lower left")
_MOST_MARKS = 60
# Just inside, as sections can have a gap between them.
_INSIDE = 1e-8


class Mark(NamedTuple):
    """A floor mark. `away` is where its label goes on paper, and `share` how far along the lower edge it is."""

    place: str
    point: Array
    away: Array | tuple[float, float] = (0, 1)
    share: float | None = None


class Arc(NamedTuple):
    """A curved section, between two shares of the screen's width. A convex one has a negative radius."""

    start: float
    end: float
    centre: Array
    radius: float


class Outline:
    """A screen on the plan, as it hangs: a place on it is (x, y), in shares from the upper left as seen.

    `points` bound it, and `lines` has its cabinets or edges, seen along Z and Y. `turn` is in clockwise quarters.
    """

    def __init__(self, member: Member) -> None:
        self.screen, self.member, self.turn = Screen(member.object), member, 0
        self.surface, self.present = self.screen.surface(), member.feed.present
        self.is_upright, self.size = False, self.surface.size
        self.joints: list[float] = []
        if self.screen.has_flat_state:
            self.shape = self.screen.profile_surface()
            left, right, top, bottom = self.at([(0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])[:, 2]
            rises = (left - right) / self.size[0], (top - bottom) / self.size[1]
            self.is_upright = abs(self.surface.normal_at(uv_grid(9, 3))[:, 2]).mean() < 0.7
            self.turn = round(math.atan2(*rises) / (math.pi / 2)) % 4 if self.is_upright else 0
        self.present = np.rot90(self.present, -self.turn)
        self.size = self.size[::-1] if self.turn % 2 else self.size
        if self.screen.is_wall:
            self.joints = as_built(self.shape).joints
        self.points, self.lines = self._cabinets() if self.screen.is_wall else self._edges()

    def _uv(self, places: ArrayLike) -> Array:
        x, y = np.reshape(places, (-1, 2)).T
        for _ in range(self.turn):
            x, y = y, 1 - x
        return self.member.orientation.flipped_uv(np.column_stack([x, 1 - y]))

    def at(self, places: ArrayLike) -> Array:
        """Returns points of the display. Where a modifier's mesh has a hole, they are those of the settings."""
        points = self.surface.point_at(uv := self._uv(places))
        return self.shape.point_at(uv) if np.isnan(points).any() else points

    def foot(self, shares: ArrayLike) -> Array:
        """Returns points of its lower edge."""
        return self.at(np.stack(np.broadcast_arrays(np.clip(shares, 0, 1), 1), axis=-1))

    def behind(self, shares: ArrayLike) -> Array:
        """Returns the directions on paper that lead away from the picture."""
        places = np.stack(np.broadcast_arrays(shares, 0.5), axis=-1)
        return unit(self.shape.normal_at(self._uv(places))[:, :2] * (-1, 1))

    @cached_property
    def span(self) -> Array:
        """The ends of the whole screen's chord, and then those of its depth."""
        along = np.linspace(0, 1, self.member.feed.present.shape[1] + 1 if self.screen.is_wall else 2001)
        points = self.at(np.roll(np.column_stack([along, np.ones(len(along))]), self.turn % 2, axis=1))
        chord = points[-1] - points[0]
        # A closed ring has no chord, and its depth is its diameter.
        way = unit(chord) * (np.linalg.norm(chord) > 1e-5 * self.size[0])
        bases = points[0] + np.outer((points - points[0]) @ way, way)
        apex = np.linalg.norm(points - bases, axis=1).argmax()
        return np.array([points[0], points[-1], points[apex], bases[apex]])

    @cached_property
    def seams(self) -> Array:
        """The shares of the width at which its sections start and end."""
        if self.turn % 2:
            return np.array([0.0, 1.0])
        ends = np.cumsum([0, *(each.width for each in self.shape.profile.sections)])
        is_reversed = self.member.orientation.flip_u != (self.turn == 2)
        return np.sort(1 - ends / ends[-1]) if is_reversed else ends / ends[-1]

    @cached_property
    def arcs(self) -> list[Arc]:
        """The sections of an upright screen that lie on a circle."""
        arcs = []
        for start, end in pairwise(self.seams.tolist() if self.is_upright else ()):
            count = round((end - start) * self.present.shape[1]) + 1 if self.screen.is_wall else 9
            points = self.foot(np.linspace(start + _INSIDE, end - _INSIDE, count))
            flat = points[:, :2] - points[0, :2]
            terms = np.column_stack([2 * flat, np.ones(count)])
            solution, _, rank, _ = np.linalg.lstsq(terms, (flat**2).sum(axis=1), 1e-5)
            radii = np.linalg.norm(flat - solution[:2], axis=1)
            if rank == 3 and np.ptp(radii) < 0.005 * radii.mean():
                is_concave = solution[:2] * (1, -1) @ self.behind(start + _INSIDE)[0] < 0
                centre = points[0] + (*solution[:2], 0)
                arcs.append(Arc(start, end, centre, radii.mean() if is_concave else -radii.mean()))
        return arcs

    @cached_property
    def openings(self) -> list[Rect]:
        """The missing cabinets as rectangles, in cabinets from the upper left."""
        openings: dict[tuple[int, int, int], Rect] = {}
        edges = np.argwhere(np.diff(~self.present.T, prepend=False, append=False)).reshape(-1, 4)
        for column, top, _, bottom in edges.tolist():
            before = openings.pop((column, top, bottom), Rect(column, top, 0, bottom - top))
            openings[column + 1, top, bottom] = before._replace(width=before.width + 1)
        return sorted(openings.values())

    def _cabinets(self) -> tuple[Array, dict[int, Array]]:
        middles = np.argwhere(self.present)[:, ::-1] + 0.5
        points = self.at((middles[:, None] + (CORNERS - 0.5) * (1 - 1e-6)) / self.present.shape[::-1])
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

    def marks(self) -> Iterator[Mark]:
        if not self.screen.has_flat_state:
            yield Mark("its origin", self.surface.matrix[:3, 3])
        elif not self.is_upright:
            corners = self.at(CORNERS)
            for name, point in zip(_CORNER_NAMES, corners, strict=True):
                yield Mark(f"{name} corner", point, unit(point - corners.mean(axis=0))[:2] * (1, -1))
        else:
            yield from self._foot_marks()
            # A centre must be near enough to swing a tape from.
            near = (arc for arc in self.arcs if abs(arc.radius) < 2 * self.size[0])
            yield from (Mark("center of the curve", arc.centre) for arc in near)

    def _foot_marks(self) -> Iterator[Mark]:
        steps = self.present.shape[1] if self.screen.is_wall else 4
        ways = self.behind((np.arange(steps) + 0.5) / steps)
        bends = np.flatnonzero(np.abs(np.diff(ways, axis=0)).max(axis=1) > 1e-5) + 1
        shares = [*self.seams, *bends[:: len(bends) // _MOST_MARKS + 1] / steps]
        noun = "joint {}" if self.screen.is_wall else "{1:.0%} across"
        places = {round(share, 9): noun.format(round(share * steps), share) for share in shares}
        places |= {0: "left end", 1: "right end"}
        for number, opening in enumerate(self.openings, 1):
            for side, column in (("left", opening.x), ("right", opening.right)):
                places[round(column / steps, 9)] = f"{side} jamb of opening {number}"
        at = np.array(sorted(places))
        for share, left, right, away in zip(
            at.tolist(), self.foot(at - _INSIDE), self.foot(at + _INSIDE), self.behind(at), strict=True
        ):
            if math.dist(left, right) > 1e-6 * self.size[0]:
                yield Mark(f"{places[share]}, left of the gap", left, away, share - 0.5 / steps)
                yield Mark(f"{places[share]}, right of the gap", right, away, share + 0.5 / steps)
            else:
                yield Mark(places[share], left, away, share)
