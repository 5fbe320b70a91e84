"""While one looks through the viewer, its screens are windows: the viewport draws only their edges."""

import bpy
import numpy as np
from bpy.types import Object, SpaceView3D

from ..blender.checks import has
from ..blender.context import WINDOW, current
from ..blender.handlers import after
from ..blender.registry import on
from .viewer_refs import eye_of, viewer_of

_PAUSE = 0.25
# A viewport's threshold for wireframes: Blender's own shows all edges, and ours only outlines and folds.
_ALL_EDGES, _OUTLINES = 1.0, 2**-10


def is_window(screen: Object) -> bool:
    return has(screen, WINDOW)


def set_window(screen: Object, is_open: bool) -> None:
    if screen.library or is_open == is_window(screen):
        return
    if is_open:
        screen[WINDOW], screen.display_type = screen.display_type, "WIRE"
        after(_PAUSE, _close_the_unwatched)
    else:
        screen.display_type = screen.pop(WINDOW)
    _suit_wireframes()


def is_looked_through(viewer: Object | None) -> bool:
    """Whether any viewport stands at its eye."""
    for space in _viewports():
        if viewer and (view := space.region_3d):
            place = np.array(view.view_matrix.inverted_safe().translation)
            is_camera = view.view_perspective == "CAMERA" and space.camera == viewer
            if is_camera or np.linalg.norm(place - eye_of(viewer)) < 0.02 * view.view_distance:
                return True
    return False


def _viewports() -> list[SpaceView3D]:
    areas = (area for window in current().window_manager.windows for area in window.screen.areas)
    return [area.spaces.active for area in areas if isinstance(area.spaces.active, SpaceView3D)]


def _suit_wireframes() -> None:
    before, wanted = (_ALL_EDGES, _OUTLINES)[:: 1 if any(map(is_window, bpy.data.objects)) else -1]
    for space in _viewports():
        if space.overlay.wireframe_threshold == before:
            space.overlay.wireframe_threshold = wanted


def _close_the_unwatched() -> float | None:
    for screen in filter(is_window, bpy.data.objects):
        if not is_looked_through(viewer_of(screen)):
            set_window(screen, False)
    _suit_wireframes()
    return _PAUSE if any(map(is_window, bpy.data.objects)) else None


@on("load_post", "undo_post", "redo_post")
def _watch_again(*_: object) -> None:
    if not bpy.app.background and any(map(is_window, bpy.data.objects)):
        after(_PAUSE, _close_the_unwatched)
