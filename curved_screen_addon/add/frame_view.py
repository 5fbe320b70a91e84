"""Puts what has been added by hand where it can be seen."""

import numpy as np
from bpy.types import Object
from mathutils import Euler, Vector

from ..blender.context import Context
from ..core.arrays import Array
from ..screen.model import is_screen
from .api import Screen


def step_clear(context: Context, obj: Object) -> None:
    """Moves a new screen in front of an object that holds most of it, such as the factory file's cube."""
    depsgraph = context.evaluated_depsgraph_get()
    corners = _corners(obj)
    samples = Screen(obj).surface()
    points = samples.point_at(samples.samples(5, 3) * 0.8 + 0.1)
    for other in context.visible_objects:
        if other != obj and other.type == "MESH" and not is_screen(other) and other.display_type != "WIRE":
            box = _corners(other)
            if ((points > box.min(axis=0)) & (points < box.max(axis=0))).all(axis=1).mean() > 0.5:
                shown = other.evaluated_get(depsgraph)
                local = shown.matrix_world.inverted_safe() @ Vector(points[len(points) // 2].tolist())
                is_found, nearest, normal, _ = shown.closest_point_on_mesh(local)
                if is_found and (nearest - local).dot(normal) > 0:
                    obj.location.y += box[:, 1].min() - corners[:, 1].max() - np.ptp(corners[:, 2]) / 4
                    return


def turn_view_to(context: Context, screen: Screen) -> None:
    """Turns a free view that would show a new screen from its edge or from behind."""
    view, normal = context.region_data, Vector(screen.normal_at((0.5, 0.5))[0].tolist())
    if (
        view
        and view.view_perspective == "PERSP"
        and (view.view_rotation @ Vector((0, 0, 1))).dot(normal) < 0.5
    ):
        corners, is_overhead = _corners(screen.object), normal.z < -0.5
        view.view_rotation = Euler((2.3, 0, 0) if is_overhead else (1.35, 0, 0.4)).to_quaternion()
        view.view_location = corners.mean(axis=0)
        view.view_distance = float(np.ptp(corners, axis=0).max()) * context.space_data.lens / 18
        view.update()


def _corners(obj: Object) -> Array:
    return np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])


def show_pictures(context: Context) -> None:
    """Makes Solid view show textures. Whatever has no picture keeps its material's colour."""
    shading = getattr(context.space_data, "shading", None)
    if shading and shading.type == "SOLID" and shading.color_type == "MATERIAL":
        shading.color_type = "TEXTURE"
