"""The screen that the interface works on, its fields, and bases for its operators and sub-panels."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Object

from ..blender import ui
from ..blender.context import Context, current
from ..blender.hierarchy import ancestors
from ..nodes.fields import Fields, field
from ..nodes.setting import Setting
from .kinds import SMOOTH_KIND, WALL_KIND, Kind, kind_of
from .measures import Measures
from .model import is_screen, is_wall
from .presets import FIGURES, apply_figures, figure
from .sections import Wing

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


def _active(context: Context) -> Measures | None:
    return drawn_screen(context) if active_screen(context) else None


def active_section(context: Context) -> Wing | None:
    """Returns the section that was chosen in the panel, or the nearest that the active screen has."""
    screen, chosen = _active(context), choices(context).section
    if not (screen and screen.has_flat_state):
        return None
    number = min((section.number for section in screen.sections), key=lambda number: abs(number - chosen))
    return Wing(screen, number, is_in_panel=True)


def choices(context: Context) -> Any:
    """Returns what the user has typed or picked in the panels."""
    return context.scene.path_resolve("curved_screen")


def _figure(name: str, kind: Kind, inputs: tuple[str, ...]) -> object:
    """Makes a property that preset files set and are saved from, such as `scene.curved_screen.size_mm`."""
    specs = [kind.spec.socket_spec(each) for each in inputs]
    blank = specs[0].default if len(specs) == 1 else [spec.default for spec in specs]

    def get(_: object) -> object:
        value = figure(screen, name) if (screen := _active(current())) else None
        return blank if value is None else value

    def set_(_: object, value: object) -> None:
        apply_figures(drawn_screen(current()), {name: value})

    return field(Setting[object](*specs), get=get, set=set_, options={"HIDDEN"})


def _typed(name: str, description: str) -> object:
    return StringProperty(name=name, description=description, options=set())


def _switch(name: str, description: str) -> object:
    return BoolProperty(name=name, description=description, default=True, options=set())


FIELDS = Fields(
    "curved_screen",
    Measures,
    _active,
    **{
        name: _figure(name, kind, inputs)
        for kind in (SMOOTH_KIND, WALL_KIND)
        for name, inputs in FIGURES[kind.presets].items()
    },
    section=IntProperty(name="Section", description="The section whose settings are shown", options=set()),
    chosen_joints=_typed("Joints", 'Joints by number from the left, such as "3-7, 10"'),
    chosen_columns=_typed("Columns", 'Columns from the left, such as "11-12"'),
    chosen_rows=_typed("Rows", 'Rows from the top, such as "5-8"'),
    chosen_angle=FloatProperty(
        name="Angle", description="Positive is concave", subtype="ANGLE", precision=3, options=set()
    ),
    show_gizmos=_switch("Handles", "Show handles for the active screen's size and curve"),
    show_centre=_switch("Center of Curvature", "Show where the selected screens curve around"),
)
SECTION_FIELDS = Fields("curved_screen_section", Wing, active_section)


class ScreenOperator(ui.ActiveOperator):
    missing = "Select a curved screen or an LED wall"

    @classmethod
    def active(cls, context: Context) -> Measures | None:
        return Measures(obj) if (obj := active_screen(context)) else None


class WallOperator(ScreenOperator):
    missing = "Select an LED wall"

    @classmethod
    def active(cls, context: Context) -> Measures | None:
        return super().active(context) if is_wall(active_screen(context)) else None


class ScreenPanel(ui.Panel):
    """A sub-panel for the kinds of screen that have the input that `needs` names."""

    bl_parent_id = "CURVED_SCREEN_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}
    needs = "Geometry"

    @classmethod
    def visible(cls, context: Context) -> bool:
        kind = kind_of(active_screen(context))
        return bool(kind and cls.needs in kind.spec.inputs_by_name)
