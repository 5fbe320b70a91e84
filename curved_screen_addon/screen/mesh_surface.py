"""The display of a user's own mesh, or of a screen that further modifiers have changed."""

import hashlib
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh
from mathutils.bvhtree import BVHTree

from ..blender.handlers import cache_of
from ..blender.meshes import integers, items_of, read, vectors
from ..core.arrays import Array, unit
from ..core.atlas import Atlas, uv_areas
from ..core.bend import Triple
from ..core.errors import CurvedScreenError
from ..core.surface import Rays, Surface
from .groups.screen_mesh import display_uv_map


class Triangles(NamedTuple):
    """Some of a mesh's triangles: the numbers of each one's vertices and corners, and the mesh's values."""

    vertices: Array
    corners: Array
    positions: Array
    corner_normals: Array
    corner_uv: Array

    @property
    def points(self) -> Array:
        return self.positions.take(self.vertices, axis=0)

    @property
    def uv(self) -> Array:
        return self.corner_uv.take(self.corners, axis=0)

    @property
    def normals(self) -> Array:
        return self.corner_normals.take(self.corners, axis=0)

    def part(self, chosen: Array) -> "Triangles":
        return self._replace(vertices=self.vertices[chosen], corners=self.corners[chosen])


def corner_vertices(mesh: Mesh) -> Array:
    """Reads each corner's vertex. The attribute is many times as quick to read as `mesh.loops`."""
    return integers(items_of(mesh, ".corner_vert"), "value") if mesh.loops else np.empty(0, int)


def triangles_of(mesh: Mesh, faces: Array) -> Triangles:
    """Reads the triangles of the faces for which `faces` is true."""
    corners = integers(mesh.loop_triangles, "loops", 3)
    corners = corners[faces[integers(mesh.loop_triangle_polygons, "value")]]
    uv = read(mesh.uv_layers[display_uv_map(mesh)].uv, "vector", 2) if len(corners) else np.empty((0, 2))
    normals = vectors(mesh.corner_normals, "vector")
    return Triangles(corner_vertices(mesh)[corners], corners, vectors(mesh.vertices, "co"), normals, uv)


class _Sheet:
    """The look-up structures of a display mesh. They are slow to build, and the same wherever it stands."""

    def __init__(self, triangles: Triangles, digest: bytes) -> None:
        has_area = abs(uv_areas(triangles.uv)) > 1e-14
        if not has_area.any():
            raise CurvedScreenError("The display has no faces with UVs: unwrap it, and check its modifiers")
        self.mesh = triangles.part(has_area)
        self.atlas, self.digest = Atlas(self.mesh.uv), digest

    @cached_property
    def tree(self) -> BVHTree:
        # Python's garbage collector would go through as many lists again and again, but soon forgets tuples.
        points, faces = (
            list(zip(*rows.T.tolist(), strict=True)) for rows in (self.mesh.positions, self.mesh.vertices)
        )
        return BVHTree.FromPolygons(points, faces, all_triangles=True)

    @cached_property
    def faults(self) -> list[str]:
        return self.atlas.faults()


class _RecentSheets(dict[bytes, _Sheet]):
    """The last few sheets, by a digest of their triangles. Panels ask for the same mesh again and again."""


class MeshSurface(Surface):
    def __init__(self, triangles: Triangles, matrix: Array, resolution: tuple[int, int]) -> None:
        super().__init__(matrix, resolution)
        digest = hashlib.sha1(b"".join(part.tobytes() for part in triangles)).digest()
        recent = cache_of(_RecentSheets)
        self._sheet = recent[digest] = recent.pop(digest) if digest in recent else _Sheet(triangles, digest)
        if len(recent) > 4:
            del recent[next(iter(recent))]

    def _tangents(self, axis: int) -> Array:
        """Returns each triangle's world vector across a whole picture (axis 0), or up it (1), by component."""
        positions, shares = self._sheet.mesh.positions, self._sheet.atlas.inverses[:, axis].T
        first, second, third = (positions.take(each, axis=0).T for each in self._sheet.mesh.vertices.T)
        own = (second - first) * shares[0] + (third - first) * shares[1]
        return np.einsum("ij,jn->in", self.matrix[:3, :3], own)

    @property
    def upright(self) -> Array:
        middle = np.linalg.norm(self._sheet.atlas.corners.mean(axis=1) - 0.5, axis=1).argmin()
        ways = unit(self._tangents(1).T)
        mean = ways.mean(axis=0)
        return unit(mean if np.linalg.norm(mean) > 0.5 else ways[middle])

    @cached_property
    def _spans(self) -> Array:
        """Each triangle's width of a whole picture, and its height."""
        return np.array([np.linalg.norm(self._tangents(axis), axis=0) for axis in (0, 1)])

    @property
    def size(self) -> tuple[float, float]:
        width, height = np.average(self._spans, axis=1, weights=abs(self._sheet.atlas.areas))
        return float(width), float(height)

    @cached_property
    def pitch_range(self) -> tuple[float, float]:
        """The shortest and the longest side of any pixel."""
        pitches = self._spans.T / self.resolution
        return float(pitches.min()), float(pitches.max())

    @property
    def faults(self) -> list[str]:
        return self._sheet.faults

    @property
    def form(self) -> bytes:
        return self._sheet.digest

    def _mixed(self, name: str, u: Array, v: Array) -> Triple:
        uv = np.stack(np.broadcast_arrays(u, v), axis=-1)
        triangles, weights = self._sheet.atlas.locate(uv.reshape(-1, 2))
        values = getattr(self._sheet.mesh.part(triangles), name)
        x, y, z = np.einsum("ni,nij->jn", weights, values).reshape(3, *uv.shape[:-1])
        return x, y, z

    def _points(self, u: Array, v: Array) -> Triple:
        return self._mixed("points", u, v)

    def _normals(self, u: Array, v: Array) -> Triple:
        return self._mixed("normals", u, v)

    def _covers(self, u: Array, v: Array) -> Array:
        return np.isfinite(self._points(u, v)[0])

    def _nearest(self, rays: Rays) -> Array:
        """Has Blender find the triangle, and works the crossing out again in 64 bits."""
        sheet, reach = self._sheet, math.sqrt(3) * float(abs(self._sheet.mesh.positions).max())
        start = np.maximum(rays.earliest, -2 * reach * max(self.stretch))
        origins, directions = (rays.origin + start * rays.direction).T, rays.direction.T
        struck = [hit[2] for hit in map(sheet.tree.ray_cast, origins.tolist(), directions.tolist())]
        index = np.array([-1 if face is None else face for face in struck])
        met = sheet.mesh.part(index)
        corners = met.points.astype(float)
        first, second, offset = (end - corners[:, 0] for end in (corners[:, 1], corners[:, 2], origins))
        across, up = np.cross(directions, second), np.cross(offset, first)
        determinant = (first * across).sum(1)
        a, b, t = np.einsum("knj,knj->kn", [offset, directions, second], [across, up, up]) / determinant
        mixed = (np.einsum("in,nij->jn", [1 - a - b, a, b], part) for part in (met.uv, met.normals))
        return np.where(index < 0, np.nan, np.vstack([start + t.clip(0), *mixed]))
