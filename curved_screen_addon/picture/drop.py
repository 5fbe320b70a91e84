"""Finds the screen that a file was dropped on."""

from typing import Any

from bpy_extras import view3d_utils

from ..screen.model import ScreenModel, is_screen


def screen_at(context: Any, pointer: tuple[int, int]) -> Any:
    """The nearest screen under a position in the 3D view's main region, or None."""
    view = (context.region, context.region_data, pointer)
    ray = view3d_utils.region_2d_to_origin_3d(*view), view3d_utils.region_2d_to_vector_3d(*view)
    hits = {
        obj: ScreenModel(obj).surface().ray_cast(*ray) for obj in context.visible_objects if is_screen(obj)
    }
    distances = {obj: found.distance[0] for obj, found in hits.items() if found.hit[0]}
    return min(distances, key=distances.__getitem__, default=None)
