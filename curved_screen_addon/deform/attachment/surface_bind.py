"""On a dome or a mesh, an attachment rides on the nearest place of the picture."""

from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

from ...blender.evaluation import shown_points
from ...blender.meshes import mesh_of
from ...core.arrays import Array, transformed
from ...core.errors import CurvedScreenError
from ...screen.mesh_surface import triangles_of
from ...screen.model import display_faces
from ..bending.facing import natural_facing
from ..groups.conform import SURFACE_BIND
from .helpers import add_anchor


class SurfacePoint(NamedTuple):
    uv: Vector
    # Another UV in the same triangle.
    toward: Vector
    normal: Vector


def nearest_point(screen: Object, point: Vector, depsgraph: Depsgraph) -> SurfacePoint:
    """Finds the place of the display that is nearest to a point of the world."""
    shown = screen.evaluated_get(depsgraph)
    triangles = triangles_of(mesh_of(shown), display_faces(mesh_of(shown), screen))
    world = np.array(shown.matrix_world)
    corners = transformed(triangles.points, world)
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    nearest, _, index, _ = BVHTree.FromPolygons(corners.reshape(-1, 3).tolist(), faces.tolist()).find_nearest(
        point
    )
    if index is None or nearest is None:
        raise CurvedScreenError(f'"{screen.name}" has no display with UVs to attach anything to')
    # Just inside the triangle, for a seam may lie beyond it.
    weights = np.array(poly_3d_calc(corners[index].tolist(), nearest[:])) * 0.997 + 0.001
    uv = np.c_[triangles.uv[index], np.zeros(3)]
    normal = Vector(
        (weights @ triangles.normals[index] @ np.linalg.pinv(world[:3, :3])).tolist()
    ).normalized()
    if _layers_at(triangles.uv, (weights @ uv)[:2]) != 1:
        raise CurvedScreenError(f'The UVs of "{screen.name}" overlap or have no area there: unwrap it again')
    return SurfacePoint(
        Vector((weights @ uv).tolist()), Vector(((weights @ uv + uv[weights.argmin()]) / 2).tolist()), normal
    )


def _layers_at(triangles: Array, uv: Array) -> int:
    """Counts the triangles of a UV map that contain this UV."""
    corners = (triangles - uv) @ (1, 1j)
    turns = (corners.conj() * np.roll(corners, -1, axis=1)).imag
    return int(((turns > 0).all(axis=1) | (turns < 0).all(axis=1)).sum())


def facing_turn(shown: Object, parts: list[Object], normal: Vector) -> Matrix:
    """Turns a shape about its origin until it faces along the normal, and keeps it upright."""
    if not parts:
        return Matrix()
    facing, world = natural_facing(shown, parts), shown.matrix_world
    front = Vector((0, 0, 0))
    front["XYZ".index(facing[-1])] = -1 if facing.startswith("-") else 1
    front = (world.to_3x3().inverted_safe().transposed() @ front).normalized()
    is_level = max(abs(front.z), abs(normal.z)) < 0.99
    about_z = Matrix.Rotation(-front.xy.angle_signed(normal.xy) if is_level else 0, 3, "Z")
    turn = (about_z @ front).rotation_difference(normal).to_matrix() @ about_z
    shift = Matrix.Translation(world.translation[:])
    return shift @ turn.to_4x4() @ shift.inverted()


def bind(screen: Object, obj: Object, point: SurfacePoint) -> Object:
    """Adds an anchor that stays at this place of the picture."""
    values = {"Screen": screen, "UV": point.uv[:], "Toward": point.toward[:]}
    return add_anchor(obj, screen, SURFACE_BIND, values)


def vertex_space(anchor: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns the space that the anchor's three vertices give a child."""
    first, second, third = map(Vector, shown_points(anchor, depsgraph).tolist())
    across, up = (second - first).normalized(), (third - first).normalized()
    space = Matrix([across[:], up[:], np.cross(across[:], up[:]).tolist()]).transposed().to_4x4()
    space.translation = (first + second + third) / 3
    return anchor.evaluated_get(depsgraph).matrix_world @ space
