"""Separates duplicated screens, and keeps each display's material in step with its picture and its screen."""

from collections.abc import Iterable

import bpy
from bpy.types import Material

from ..blender import ui
from ..blender.changes import Changes, Event
from ..blender.handlers import cache_of, reconciles, request_reconcile, request_rest
from ..blender.registry import in_viewport
from ..core.errors import CurvedScreenError
from ..nodes.tree import is_in_file
from ..screen.measures import Measures
from ..screen.model import is_screen
from . import solid, undo
from .display import displays_of, own_displays
from .groups import FIT
from .material import follow_opacity, separate_duplicates
from .picture import follow_color, follow_image, redraw_if_stale


class _Searched:
    """Holds how many scenes the file had at the last search for duplicates."""

    scene_count = 0


@reconciles("picture")
def reconcile(changes: Changes) -> None:
    solid.drop_stale(changes)
    if not is_in_file(FIT):
        return
    if changes.event is Event.BEFORE_UNDO:
        undo.detach()
        return
    if changes.event is Event.AFTER_UNDO:
        undo.attach()
    is_update = changes.event is Event.AFTER_UPDATE
    if changes.event is not Event.IMPORT and (
        changes.is_whole_file or _has_new_scene() or (is_update and changes.has("COLLECTION"))
    ):
        cache_of(_Searched).scene_count = len(bpy.data.scenes)
        separate_duplicates(changes.graphs if changes.event is Event.BEFORE_UPDATE else ())
    if changes.is_whole_file:
        _follow(bpy.data.materials)
    elif is_update:
        _follow(changes.materials)
    if changes.is_at_rest:
        _redraw_test_pictures()
    elif changes.is_whole_file or (
        is_update and (_has_reshaped_screen(changes) or own_displays(changes.materials))
    ):
        # Drawing at each step of a drag would make it stutter.
        request_rest()


def _has_new_scene() -> bool:
    return cache_of(_Searched).scene_count != len(bpy.data.scenes)


@in_viewport()
def _notice_full_copy() -> None:
    """Asks for a reconcile when a scene's Full Copy is first drawn. No handler hears of it until it is edited."""
    if _has_new_scene() and is_in_file(FIT):
        request_reconcile("picture")


def _has_reshaped_screen(changes: Changes) -> bool:
    return any(changes.updates[obj].is_updated_geometry and is_screen(obj) for obj in changes.objects)


def _follow(materials: Iterable[Material]) -> None:
    """Writes what follows from the settings of these materials, which users edit in the nodes themselves."""
    displays = own_displays(materials)
    for display in displays:
        follow_image(display)
        follow_color(display)
    if clear := {display.material for display in displays if display.is_see_through}:
        for obj, display in displays_of(bpy.data.objects):
            if display.material in clear:
                follow_opacity(obj)


def _redraw_test_pictures() -> None:
    """Draws the test pictures that no longer suit their screens. Of screens that share one, the first decides."""
    first = {display.material: obj for obj, display in reversed(displays_of(bpy.data.objects))}
    for obj in reversed(first.values()):
        try:
            redraw_if_stale(Measures(obj, read_only=True))
        except CurvedScreenError as error:
            ui.log.warning('The test picture of "%s" stays as it is: %s', obj.name, error)
