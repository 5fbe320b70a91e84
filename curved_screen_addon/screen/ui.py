"""The screen that the interface works on, and bases for its operators and sub-panels."""

from collections.abc import Callable
from itertools import chain

from bpy.types import Object

from ..blender import ui
from ..blender.context import Context
from ..blender.hierarchy import ancestors
from .kinds import kind_of
from .measures import Measures
from .model import is_screen, is_wall

# On a screen of a stage, which then chooses, places and renders its picture.
STAGE = "curved_screen_stage"
# Features add ways in which an object, or a scene, belongs to a screen.
OWNERS: list[Callable[[Context], Object | None]] = []


def active_screen(context: Context) -> Object | None:
    """Returns the active object if that is a screen, or else the screen that it belongs to."""
    hierarchy = (context.object, *ancestors(context.object)) if context.object else ()
    return next(filter(is_screen, chain(hierarchy, (find(context) for find in OWNERS))), None)


def is_staged(context: Context) -> bool:
    screen = active_screen(context)
    return bool(screen and screen.get(STAGE))


def drawn_screen(context: Context) -> Measures:
    """Returns the active screen for a panel, which must not evaluate the scene."""
    return Measures(active_screen(context), read_only=True)


class ScreenOperator(ui.ActiveOperator):
    missing = "Select a curved screen or an LED wall"

    @classmethod
    def active(cls, context: Context) -> Measures | None:
        obj = active_screen(context)
        return Measures(obj) if obj else None


class WallOperator(ScreenOperator):
    missing = "Select an LED wall"

    @classmethod
    def active(cls, context: Context) -> Measures | None:
        obj = active_screen(context)
        return Measures(obj) if is_wall(obj) else None


class ScreenPanel(ui.Panel):
    """A sub-panel for the kinds of screen that have the input that `needs` names."""

    bl_parent_id = "CURVED_SCREEN_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}
    needs = "Geometry"

    @classmethod
    def visible(cls, context: Context) -> bool:
        kind = kind_of(active_screen(context))
        return bool(kind and any(spec.name == cls.needs for spec in kind.spec.inputs))
