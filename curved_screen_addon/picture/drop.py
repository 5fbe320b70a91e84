"""Finds the screen that a file is dropped on.

Blender shows a menu of what to do with the file, and by the click on that, the pointer has moved on.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Event, Object, Region

from ..blender import ui
from ..blender.context import Context, current
from ..blender.gpu_draw import pointer_ray, region_at
from ..blender.handlers import after, cache_of
from ..screen.model import ScreenModel, is_screen
from .files import IMAGE_SUFFIXES, VIDEO_SUFFIXES


class _Drop:
    """The drop that is under way."""

    # The window and the area that the file is over.
    place: dict[str, object]
    # The name of the screen under it, or "" for none. It is None until the pointer has been noted.
    screen: str | None = None


class CURVED_SCREEN_OT_note_pointer(bpy.types.Operator):
    """Note which screen is under the pointer, which only an operator is told"""

    bl_idname = "curved_screen.note_pointer"
    bl_label = "Note Pointer"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> ui.Result:
        cache_of(_Drop).screen = _under_pointer(context, event)
        return {"CANCELLED"}


class CURVED_SCREEN_FH_picture(bpy.types.FileHandler):
    bl_label = "Show on Screen"
    bl_import_operator = "curved_screen.open_picture"
    bl_file_extensions = ";".join(sorted(IMAGE_SUFFIXES | VIDEO_SUFFIXES))

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        window, area = context.window, context.area
        if not (area and area.type == "VIEW_3D" and any(map(is_screen, context.visible_objects))):
            return False
        drop = cache_of(_Drop)
        drop.place, drop.screen = {"window": window, "area": area}, None
        # No operator may run in a poll.
        after(0, _note_pointer)
        return True


def _note_pointer() -> None:
    with current().temp_override(**cache_of(_Drop).place):
        bpy.ops.curved_screen.note_pointer("INVOKE_DEFAULT")  # type: ignore[attr-defined]


def dropped_on(context: Context, event: Event) -> str:
    """Returns the name of the screen under the drop. Without a menu, the pointer is still there."""
    drop = cache_of(_Drop)
    name, drop.screen = drop.screen, None
    return _under_pointer(context, event) if name is None else name


def _under_pointer(context: Context, event: Event) -> str:
    region = region_at(context.area, event.mouse_x, event.mouse_y)
    screen = region and _screen_at(context, region, (event.mouse_x - region.x, event.mouse_y - region.y))
    return screen.name if screen else ""


def _screen_at(context: Context, region: Region, pointer: tuple[int, int]) -> Object | None:
    ray = [np.array(part) for part in pointer_ray(region, pointer)]
    hits = {
        obj: ScreenModel(obj, read_only=True).surface().ray_cast(*ray)
        for obj in filter(is_screen, context.visible_objects)
    }
    distances = {obj: found.distance[0] for obj, found in hits.items() if found.hit[0]}
    return min(distances, key=distances.__getitem__, default=None)
