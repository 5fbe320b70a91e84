"""While one looks through the viewer, its screens are windows: the viewport draws only their edges."""

import bpy
import numpy as np
from bpy.types import Object, SpaceView3D

from ..host.checks import has
from ..host.context import current
from ..host.registry import after, on
from .links import eye_of, viewer_of

# On a screen that is a window: how it was displayed before.
_WINDOW = "curved_screen_window"
_PAUSE = 0.25


def is_window(screen: Object) -> bool:
    return has(screen, _WINDOW)


def set_window(screen: Object, is_open: bool) -> None:
    if screen.library or is_open == is_window(screen):
        return
    if is_open:
        screen[_WINDOW], screen.display_type = screen.display_type, "WIRE"
        after(_PAUSE, _close_the_unwatched)
    else:
        screen.display_type = screen.pop(_WINDOW)


def is_looked_through(viewer: Object | None) -> bool:
    """Whether any viewport stands at its eye."""
    areas = (area for window in current().window_manager.windows for area in window.screen.areas)
    for space in (area.spaces.active for area in areas):
        if viewer and isinstance(space, SpaceView3D) and (view := space.region_3d):
            place = np.array(view.view_matrix.inverted_safe().translation)
            is_camera = view.view_perspective == "CAMERA" and space.camera == viewer
            if is_camera or np.linalg.norm(place - eye_of(viewer)) < 0.02 * view.view_distance:
                return True
    return False


def _close_the_unwatched() -> float | None:
    for screen in filter(is_window, bpy.data.objects):
        if not is_looked_through(viewer_of(screen)):
            set_window(screen, False)
    return _PAUSE if any(map(is_window, bpy.data.objects)) else None


@on("load_post", "undo_post", "redo_post")
def _watch_again(*_: object) -> None:
    if not bpy.app.background and any(map(is_window, bpy.data.objects)):
        after(_PAUSE, _close_the_unwatched)
