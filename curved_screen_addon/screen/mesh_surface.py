"""The display of a user's own mesh, or of a screen that further modifiers have changed."""

import hashlib
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh
from mathutils.bvhtree import BVHTree

from ..blender.handlers import cache_of
from ..blender.meshes import read, vectors
from ..core.arrays import Array
from ..core.atlas import Atlas, uv_areas
from ..core.bend import Triple
from ..core.errors import CurvedScreenError
from ..core.surface import Rays, Surface, unit
from .groups.screen_mesh import display_uv_map


class Triangles(NamedTuple):
    """A mesh's triangles, with a value for each corner of each."""

    points: Array
    normals: Array
    uv: Array


def triangles_of(mesh: Mesh, faces: Array) -> Triangles:
    """Reads the triangles of the faces for which `faces` is true."""
    loops = read(mesh.loop_triangles, "loops", 3, np.int32)
    loops = loops[faces[read(mesh.loop_triangle_polygons, "value", dtype=np.int32)]]
    points = vectors(mesh.vertices, "co")[read(mesh.loops, "vertex_index", dtype=np.int32)[loops]]
    uv = (
        read(mesh.uv_layers[display_uv_map(mesh)].uv, "vector", 2)[loops]
        if len(loops)
        else np.empty((0, 3, 2))
    )
    return Triangles(points, vectors(mesh.corner_normals, "vector")[loops], uv)


class _Sheet:
    """The look-up structures of a display mesh. They are slow to build, and the same wherever it stands."""

    def __init__(self, triangles: Triangles, digest: bytes) -> None:
        has_area = abs(uv_areas(triangles.uv.astype(float))) > 1e-14
        self.points, self.normals, uv = (part[has_area].astype(float) for part in triangles)
        if not len(uv):
            raise CurvedScreenError("The display has no faces with UVs: unwrap it, and check its modifiers")
        self.atlas, self.digest = Atlas(uv), digest

    @cached_property
    def tree(self) -> BVHTree:
        faces = np.arange(3 * len(self.points)).reshape(-1, 3)
        return BVHTree.FromPolygons(self.points.reshape(-1, 3).tolist(), faces.tolist(), all_triangles=True)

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

    @cached_property
    def _tangents(self) -> Array:
        """Each triangle's world vectors across a whole picture, and up it."""
        points, uv = self._sheet.points @ self.matrix[:3, :3].T, self._sheet.atlas.corners
        return np.linalg.solve(uv[:, 1:] - uv[:, :1], points[:, 1:] - points[:, :1])

    @property
    def upright(self) -> Array:
        middle = np.linalg.norm(self._sheet.atlas.corners.mean(axis=1) - 0.5, axis=1).argmin()
        mean = unit(self._tangents[:, 1]).mean(axis=0)
        return unit(mean if np.linalg.norm(mean) > 0.5 else self._tangents[middle, 1])

    @property
    def size(self) -> tuple[float, float]:
        return self._size

    @cached_property
    def _size(self) -> tuple[float, float]:
        lengths = np.linalg.norm(self._tangents, axis=2)
        width, height = np.average(lengths, axis=0, weights=abs(uv_areas(self._sheet.atlas.corners)))
        return float(width), float(height)

    @cached_property
    def pitch_range(self) -> tuple[float, float]:
        """The shortest and the longest side of any pixel."""
        pitches = np.linalg.norm(self._tangents, axis=2) / self.resolution
        return float(pitches.min()), float(pitches.max())

    @property
    def faults(self) -> list[str]:
        return self._sheet.faults

    @property
    def form(self) -> bytes:
        return self._sheet.digest

    def _mixed(self, values: Array, u: Array, v: Array) -> Triple:
        uv = np.stack(np.broadcast_arrays(u, v), axis=-1)
        triangles, weights = self._sheet.atlas.locate(uv.reshape(-1, 2))
        x, y, z = np.einsum("ni,nij->jn", weights, values[triangles]).reshape(3, *uv.shape[:-1])
        return x, y, z

    def _points(self, u: Array, v: Array) -> Triple:
        return self._mixed(self._sheet.points, u, v)

    def _normals(self, u: Array, v: Array) -> Triple:
        return self._mixed(self._sheet.normals, u, v)

    def _covers(self, u: Array, v: Array) -> Array:
        return np.isfinite(self._points(u, v)[0])

    def _nearest(self, rays: Rays) -> Array:
        """Has Blender find the triangle, and works the crossing out again in 64 bits."""
        sheet, reach = self._sheet, np.linalg.norm(self._sheet.points, axis=2).max()
        start = np.maximum(rays.earliest, -2 * reach * max(self.stretch))
        origins, directions = (rays.origin + start * rays.direction).T, rays.direction.T
        struck = [hit[2] for hit in map(sheet.tree.ray_cast, origins.tolist(), directions.tolist())]
        index = np.array([-1 if face is None else face for face in struck])
        corners = sheet.points[index]
        first, second, offset = (end - corners[:, 0] for end in (corners[:, 1], corners[:, 2], origins))
        across, up = np.cross(directions, second), np.cross(offset, first)
        determinant = (first * across).sum(1)
        a, b, t = np.einsum("knj,knj->kn", [offset, directions, second], [across, up, up]) / determinant
        weights = np.stack([1 - a - b, a, b])
        mixed = (
            np.einsum("in,nij->jn", weights, part[index]) for part in (sheet.atlas.corners, sheet.normals)
        )
        return np.where(index < 0, np.nan, np.vstack([start + t.clip(0), *mixed]))
