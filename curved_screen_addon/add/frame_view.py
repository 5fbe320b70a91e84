"""In the factory file, and only there, puts a new screen where it can be seen."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Vector

from ..blender.context import Context
from ..blender.meshes import mesh_of, vectors
from ..core.arrays import Array
from .api import Screen


def is_factory_file() -> bool:
    """Whether the file was never saved, and has at most the camera, the light and the untouched cube."""
    objects = bpy.data.objects
    if bpy.data.filepath or len(objects) > 3 or {*objects.keys()} - {"Camera", "Cube", "Light"}:
        return False
    if not (cube := objects.get("Cube")):
        return True
    if cube.type != "MESH" or cube.modifiers or cube.matrix_world != Matrix.Identity(4):
        return False
    return np.array_equal(abs(vectors(mesh_of(cube).vertices, "co")), np.ones((8, 3)))


def step_clear(screen: Screen) -> None:
    """Moves a new screen in front of the cube, if that holds most of it."""
    surface = screen.surface()
    points, corners = surface.point_at(surface.samples(5, 3) * 0.8 + 0.1), _corners(screen.object)
    if "Cube" in bpy.data.objects and (abs(points) < 1).all(axis=1).mean() > 0.5:
        screen.object.location.y -= 1 + corners[:, 1].max() + np.ptp(corners[:, 2]) / 4


def turn_view_to(context: Context, screen: Screen) -> None:
    """Turns a free view that would show a new screen from its edge or from behind."""
    view, normal = context.region_data, Vector(screen.normal_at((0.5, 0.5))[0].tolist())
    is_free = view and view.view_perspective == "PERSP"
    if is_free and (view.view_rotation @ Vector((0, 0, 1))).dot(normal) < 0.5:
        corners, is_overhead = _corners(screen.object), normal.z < -0.5
        view.view_rotation = Euler((2.3, 0, 0) if is_overhead else (1.35, 0, 0.4)).to_quaternion()
        view.view_location = corners.mean(axis=0)
        view.view_distance = float(np.ptp(corners, axis=0).max()) * context.space_data.lens / 18
        view.update()


def _corners(obj: Object) -> Array:
    return np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])
