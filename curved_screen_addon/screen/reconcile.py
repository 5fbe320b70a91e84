"""The screen's reconcile: it follows an applied scale and a renamed UV map, and drops surfaces that are out of date."""

import bpy

from ..blender.changes import Changes, Event
from ..blender.handlers import cache_of, reconciles
from ..nodes.modifier import Inputs
from .applied_scale import applied_scale, is_animated, move_into_settings, obstacle
from .kinds import kind_of
from .model import DrawnSurfaces
from .uv_maps import follow_uv_map


@reconciles("screen")
def reconcile(changes: Changes) -> None:
    drawn = cache_of(DrawnSurfaces)
    if changes.is_whole_file:
        drawn.clear()
        objects = list(bpy.data.objects)
    else:
        if drawn:
            for obj in changes.objects:
                drawn.pop(obj.session_uid, None)
        objects = changes.objects if changes.event is Event.AFTER_UPDATE and changes.has("MESH") else []
    for obj in objects:
        if not obj.library and (kind := kind_of(obj)):
            inputs = Inputs(obj, kind.spec)
            if not kind.surface:
                follow_uv_map(inputs)
            # Keyframes are the user's, so with them the scale stays in the base mesh.
            if (
                (scale := applied_scale(inputs))
                and not is_animated(inputs, scale)
                and not obstacle(inputs, scale)
            ):
                move_into_settings(inputs, scale)
