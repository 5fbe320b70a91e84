"""A screen's viewer, and what its content leaves out. Both are ID properties of the screen."""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..deform.attachment.record import attachment_of, screen_of
from ..host.checks import require_editable, require_object
from ..screen.model import is_screen

VIEWER, LEAVE_OUT = "curved_screen_viewer", "curved_screen_leave_out"


def viewer_of(screen: Any) -> Any:
    """Deleting an object that something points at only takes it out of its collections."""
    viewer = screen.get(VIEWER)
    return viewer if isinstance(viewer, bpy.types.Object) and viewer.users_collection else None


def require_viewer(screen: Any) -> Any:
    viewer = viewer_of(screen)
    if not viewer:
        raise CurvedScreenError(f'"{screen.name}" has no viewer: add one, or choose any object as its viewer')
    return viewer


def set_viewer(screen: Any, viewer: Any) -> None:
    if viewer is not None:
        require_object(viewer)
        if viewer == screen:
            raise CurvedScreenError("A screen can't be its own viewer")
        if not viewer.users_collection:
            raise CurvedScreenError(f'"{viewer.name}" is in no collection: link it to the scene first')
    _point(screen, VIEWER, viewer)


def leave_out_of(screen: Any) -> Any:
    collection = screen.get(LEAVE_OUT)
    return collection if isinstance(collection, bpy.types.Collection) else None


def set_leave_out(screen: Any, collection: Any) -> None:
    if collection is not None and (
        not isinstance(collection, bpy.types.Collection) or collection.is_embedded_data
    ):
        raise CurvedScreenError(
            f"Leave Out must be one of the file's collections, or None, not {collection!r}"
        )
    _point(screen, LEAVE_OUT, collection)


def _point(screen: Any, name: str, target: Any) -> None:
    require_editable(screen)
    screen.pop(name, None)
    if target is not None:
        screen[name] = target
        screen.property_overridable_library_set(f'["{name}"]', True)
    screen.update_tag()


def eye_of(viewer: Any) -> Array:
    return np.array(viewer.matrix_world.translation, dtype=float)


def left_out(screen: Any, scene: Any) -> set[Any]:
    """What belongs to the real place: the viewer, all of its screens, and what is attached to those."""
    viewer, collection = require_viewer(screen), leave_out_of(screen)
    screens = {screen, *(obj for obj in scene.objects if obj.get(VIEWER) == viewer and is_screen(obj))}
    attached = {obj for obj in scene.objects if screen_of(attachment_of(obj)) in screens}
    # A lamp that is the viewer still lights the scene.
    body = () if viewer.type in ("CAMERA", "LIGHT") else (viewer,)
    return {*screens, *attached, *body, *(collection.all_objects if collection else ())}
