"""Finds the screen that a file is dropped on.

Blender shows a menu of what to do with the file, and by the click on that, the pointer has moved on.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Region

from ..host import ui
from ..host.context import Context
from ..host.drawing import pointer_ray, region_at
from ..screen.model import ScreenModel, is_screen
from .files import IMAGE_SUFFIXES, VIDEO_SUFFIXES

_under_pointer = [""]


class CURVED_SCREEN_OT_note_pointer(bpy.types.Operator):
    """Note which screen is under the pointer, which only an operator is told"""

    bl_idname = "curved_screen.note_pointer"
    bl_label = "Note Pointer"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> ui.Result:
        region = region_at(context.area, event.mouse_x, event.mouse_y)
        screen = region and _screen_at(context, region, (event.mouse_x - region.x, event.mouse_y - region.y))
        _under_pointer[0] = screen.name if screen else ""
        return {"CANCELLED"}


class CURVED_SCREEN_FH_picture(bpy.types.FileHandler):
    bl_label = "Show on Screen"
    bl_import_operator = "curved_screen.open_picture"
    bl_file_extensions = ";".join(sorted(IMAGE_SUFFIXES | VIDEO_SUFFIXES))

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        if not (
            context.area and context.area.type == "VIEW_3D" and any(map(is_screen, context.visible_objects))
        ):
            return False
        bpy.ops.curved_screen.note_pointer("INVOKE_DEFAULT")  # type: ignore[attr-defined]
        return True


def take_dropped_on() -> str:
    """The name of the screen under the last drop, once."""
    name, _under_pointer[0] = _under_pointer[0], ""
    return name


def _screen_at(context: Context, region: Region, pointer: tuple[int, int]) -> Object | None:
    ray = [np.array(part) for part in pointer_ray(region, pointer)]
    hits = {
        obj: ScreenModel(obj, True).surface().ray_cast(*ray)
        for obj in filter(is_screen, context.visible_objects)
    }
    distances = {obj: found.distance[0] for obj, found in hits.items() if found.hit[0]}
    return min(distances, key=distances.__getitem__, default=None)
