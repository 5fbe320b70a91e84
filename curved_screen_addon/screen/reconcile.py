"""The screen's reconcile: it follows Apply Scale, a typed cabinet and a renamed UV map, and drops old surfaces."""

import bpy

from ..blender.changes import Changes, Event
from ..blender.handlers import cache_of, reconciles
from ..blender.ui import log
from ..core.errors import CurvedScreenError
from ..nodes.tree import is_in_file
from .applied_scale import applied_scale, is_animated, move_into_settings, obstacle
from .kinds import KINDS, MESH_KIND, WALL_KIND, Kind, kind_of
from .model import DrawnSurfaces
from .store import ScreenInputs, follow_cabinet
from .uv_maps import follow_uv_map

_SPECS = [kind.spec for kind in KINDS.values()]


@reconciles("screen")
def reconcile(changes: Changes) -> None:
    if not is_in_file(*_SPECS):
        return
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
            try:
                _follow(ScreenInputs(obj, kind.spec), kind)
            except CurvedScreenError as error:
                log.warning('The settings of "%s" stay as they are: %s', obj.name, error)


def _follow(inputs: ScreenInputs, kind: Kind) -> None:
    if kind is MESH_KIND:
        follow_uv_map(inputs)
    if kind is WALL_KIND:
        follow_cabinet(inputs)
    # Keyframes are the user's, so with them the scale stays in the base mesh.
    stored = inputs.stored
    if (scale := applied_scale(stored)) and not is_animated(stored, scale) and not obstacle(stored, scale):
        move_into_settings(stored, scale)
