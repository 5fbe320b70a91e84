"""The shells of a mesh, which are its sets of faces joined by edges, and what a printer would make of them."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from mathutils.bvhtree import BVHTree

from ..blender.context import metres_per_unit
from ..blender.meshes import integers, mesh_of
from ..blender.ui import counted
from ..core.arrays import Array, transformed
from .geometry import points_of


class Shells:
    """Measures each shell of a mesh. One whose faces point inward has a negative volume."""

    def __init__(self, mesh: Mesh) -> None:
        sizes = integers(mesh.polygons, "loop_total")
        edges, faces = integers(mesh.loops, "edge_index"), np.repeat(np.arange(len(sizes)), sizes)
        self.of_face = _connected(faces, edges, len(sizes))
        self.count = int(self.of_face.max(initial=-1)) + 1
        self.is_closed = self._sum(self.of_face[faces], np.bincount(edges)[edges] % 2) == 0
        self.points = points_of(mesh).astype(float)
        self.triangles = integers(mesh.loop_triangles, "vertices", 3)
        self.of_triangle = self.of_face[integers(mesh.loop_triangles, "polygon_index")]
        corners = self.points[self.triangles]
        self.low, self.high = np.full((self.count, 3), np.inf), np.full((self.count, 3), -np.inf)
        np.minimum.at(self.low, self.of_triangle, corners.min(axis=1))
        np.maximum.at(self.high, self.of_triangle, corners.max(axis=1))
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1) / 2
        self.area = self._sum(self.of_triangle, areas)
        # Measured from one of its own corners, a flat shell has no volume.
        origins = np.zeros((self.count, 3))
        origins[self.of_triangle] = corners[:, 0]
        heights = ((corners[:, 0] - origins[self.of_triangle]) * normals).sum(axis=1)
        self.volume = self._sum(self.of_triangle, heights / 6)
        moments = [self._sum(self.of_triangle, areas * axis) for axis in corners.mean(axis=1).T]
        self.middle = np.transpose(moments) / self.area.clip(1e-30)[:, None]

    def _sum(self, shells: Array, values: Array) -> Array:
        return np.bincount(shells, values, self.count)

    def faces(self, is_chosen: Array) -> list[int]:
        return np.flatnonzero(is_chosen[self.of_face]).tolist()

    def crosses_itself(self) -> bool:
        """Tells whether any one shell does."""
        tree = BVHTree.FromPolygons(self.points.tolist(), self.triangles.tolist(), all_triangles=True)
        first, second = np.array(tree.overlap(tree), int).reshape(-1, 2).T
        return bool((self.of_triangle[first] == self.of_triangle[second]).any())

    def boxes_meet(self, groups: Array, near: float) -> bool:
        """Tells whether the bounding boxes of any two shells in different groups do."""
        for low, high, group in zip(self.low, self.high, groups, strict=True):
            is_other = groups != group
            if ((self.low[is_other] <= high + near) & (self.high[is_other] >= low - near)).all(axis=1).any():
                return True
        return False

    def cavities(self) -> dict[int, list[int]]:
        """Finds the shells that face the other way than one around them, each with those around it."""
        found, signs = {}, np.sign(self.volume) * self.is_closed
        if not ((signs > 0).any() and (signs < 0).any()):
            return {}
        # From the outside in, so that a solid in a cavity is no cavity of that.
        for shell in np.argsort(-np.abs(self.volume), kind="stable").tolist():
            fits = ((self.low <= self.low[shell]) & (self.high >= self.high[shell])).all(axis=1)
            others = np.flatnonzero(fits & (signs * signs[shell] < 0)).tolist()
            around = [other for other in others if self._encloses(other, shell)]
            if around and not all(other in found for other in around):
                found[shell] = around
        return found

    def _encloses(self, outer: int, inner: int) -> bool:
        """Sums the solid angles of the outer shell's triangles, as seen from a corner of the inner one."""
        eye = self.points[self.triangles[self.of_triangle == inner][0, 0]]
        rays = self.points[self.triangles[self.of_triangle == outer]] - eye
        a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True).clip(1e-30)).transpose(1, 0, 2)
        angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
        return bool(abs(angles.sum()) > np.pi)


def _connected(faces: Array, edges: Array, count: int) -> Array:
    """Numbers the shell of each face, from the face and the edge of each corner."""
    face_at_edge = np.zeros(edges.max(initial=0) + 1, int)
    face_at_edge[edges] = faces
    first, second, roots = faces, face_at_edge[edges], np.arange(count)
    while (differ := first != second).any():
        first, second = first[differ], second[differ]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while (roots != roots[roots]).any():
            roots = roots[roots]
        first, second = roots[first], roots[second]
    return np.unique(roots, return_inverse=True)[1]


class SolidReport(NamedTuple):
    open_edges: int
    pieces: int
    millimetres: tuple[float, ...]

    @property
    def is_closed(self) -> bool:
        return not self.open_edges

    def __str__(self) -> str:
        state = "closed" if self.is_closed else f"not closed ({counted(self.open_edges, 'open edge')})"
        size = " × ".join(f"{round(side, 2):,g}" for side in self.millimetres)
        return f"{state}, {counted(self.pieces, 'piece')}, {size} mm"


def report_on(obj: Object) -> SolidReport:
    """Says whether a mesh can be printed. Its size is along its own axes, at its scale in the world."""
    mesh = mesh_of(obj)
    shells, faces_at_edge = Shells(mesh), np.bincount(integers(mesh.loops, "edge_index"))
    points = transformed(shells.points, np.diag([*obj.matrix_world.to_scale()[:], 1]))
    size = np.ptp(points, axis=0) * metres_per_unit() * 1000
    open_edges = int(((faces_at_edge != 2) & (faces_at_edge > 0)).sum())
    return SolidReport(open_edges, shells.count - len(shells.cavities()), tuple(size.tolist()))
