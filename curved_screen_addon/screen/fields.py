"""The panel's fields, and the figures that preset files set: `scene.curved_screen.size_mm` and the like."""

from typing import Any

from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)

from ..blender.context import Context, current
from ..nodes.fields import Fields
from .measures import Measures
from .presets import apply_figures, figure, sheet_inputs
from .sections import Wing
from .ui import active_screen, drawn_screen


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


def _figure(name: str, blank: object) -> dict[str, Any]:
    def get(_: object) -> object:
        screen = _active(current())
        return figure(screen, name) if screen and name in sheet_inputs(screen) else blank

    def set_(_: object, value: object) -> None:
        apply_figures(drawn_screen(current()), {name: value})

    return {"get": get, "set": set_, "options": {"HIDDEN"}}


def _typed(name: str, description: str) -> object:
    return StringProperty(name=name, description=description, options=set())


FIELDS = Fields(
    "curved_screen",
    Measures,
    _active,
    size_mm=FloatVectorProperty(size=2, **_figure("size_mm", (0, 0))),
    radius_mm=FloatProperty(**_figure("radius_mm", 0)),
    thickness_mm=FloatProperty(**_figure("thickness_mm", 0)),
    pixels=IntVectorProperty(size=2, **_figure("pixels", (0, 0))),
    joint_limits_degrees=FloatVectorProperty(size=2, **_figure("joint_limits_degrees", (0, 0))),
    joint_step_degrees=FloatProperty(**_figure("joint_step_degrees", 0)),
    model=StringProperty(**_figure("model", "")),
    weight_kg=FloatProperty(**_figure("weight_kg", 0)),
    power_watts=FloatVectorProperty(size=2, **_figure("power_watts", (0, 0))),
    section=IntProperty(name="Section", description="The section whose settings are shown", options=set()),
    chosen_joints=_typed("Joints", 'Joints by number from the left, such as "3-7, 10"'),
    chosen_columns=_typed("Columns", 'Columns from the left, such as "11-12"'),
    chosen_rows=_typed("Rows", 'Rows from the top, such as "5-8"'),
    chosen_angle=FloatProperty(
        name="Angle", description="Positive is concave", subtype="ANGLE", precision=3, options=set()
    ),
    show_gizmos=BoolProperty(
        name="Handles",
        description="Show handles for the active screen's size and curve",
        default=True,
        options=set(),
    ),
    show_centre=BoolProperty(
        name="Center of Curvature",
        description="Show where the selected screens curve around",
        default=True,
        options=set(),
    ),
)
SECTION_FIELDS = Fields("curved_screen_section", Wing, active_section)
