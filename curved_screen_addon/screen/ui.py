"""The screen that the interface works on, and bases for its operators and sub-panels."""

from collections.abc import Callable
from itertools import chain

from bpy.types import Object

from ..blender import ui
from ..blender.context import Context
from ..blender.hierarchy import ancestors
from .kinds import kind_of
from .measures import Measures
from .model import is_screen

# On a screen of a stage, which then chooses, places and renders its picture.
STAGE = "curved_screen_stage"
# Features add ways in which an object, or a scene, belongs to a screen.
OWNERS: list[Callable[[Context], Object | None]] = []


def active_screen(context: Context) -> Object | None:
    """The active object, or the screen that it belongs to."""
    family = (context.object, *ancestors(context.object)) if context.object else ()
    return next(filter(is_screen, chain(family, (find(context) for find in OWNERS))), None)


def is_staged(context: Context) -> bool:
    screen = active_screen(context)
    return bool(screen and screen.get(STAGE))


def drawn_screen(context: Context) -> Measures:
    return Measures(active_screen(context), read_only=True)


class ScreenOperator(ui.Operator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if active_screen(context) else "Select a curved screen or an LED wall"


class ScreenPanel(ui.Panel):
    """Shown for the kinds of screen that have the input that `needs` names."""

    bl_parent_id = "CURVED_SCREEN_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}
    needs = "Geometry"

    @classmethod
    def visible(cls, context: Context) -> bool:
        kind = kind_of(active_screen(context))
        return bool(kind and any(socket_spec.name == cls.needs for socket_spec in kind.spec.inputs))
