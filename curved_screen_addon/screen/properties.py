"""Fields for the panel and for presets. They store nothing: each is a view of the active screen's modifier."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..core.errors import CurvedScreenError
from ..core.shape import LARGEST_JOINT
from ..host.registry import add_properties
from .data_sheets import files
from .measures import DrawnMeasures
from .model import is_screen


def _view(name: str, description: str, subtype: str = "DISTANCE") -> dict[str, Any]:
    return {
        "name": name,
        "description": description,
        "subtype": subtype,
        "precision": 4,
    }


VIEWS: dict[str, dict[str, Any]] = {
    "radius": _view("Radius", "Radius of the curve. Positive is concave, negative is convex, 0 is flat"),
    "rating": {"name": "Rating", "description": 'The radius in millimeters, as on a data sheet: "1000R"'},
    "arc_angle": _view(
        "Arc Angle", "The angle that the screen spans, seen from its center of curvature", "ANGLE"
    ),
    "chord": _view("Chord", "The straight distance from edge to edge"),
    "depth": _view("Depth", "How far the edges stand in front of the middle. Negative is convex"),
    "diagonal": _view(
        "Diagonal", "From corner to corner, laid flat. Sets the size, with the aspect of the resolution"
    ),
}
_WING_COLUMNS = {"name": "Columns", "description": "Cabinets across the wing. 0 is no wing", "min": 0}
_WING_JOINT = {
    **_view("Joint Angle", "Angle between the wing's cabinets. Positive is concave", "ANGLE"),
    "min": -LARGEST_JOINT,
    "max": LARGEST_JOINT,
}

# A field can't report an error, so the panel shows it for as long as the screen stays as it was.
_refusals: dict[str, str] = {}


def refusal(screen: DrawnMeasures) -> str | None:
    return _refusals.get(_state(screen))


def _state(screen: DrawnMeasures) -> str:
    return repr((screen.object.name, screen.inputs.clamped()))


def _accessors(
    read: Callable[[DrawnMeasures], Any], write: Callable[[DrawnMeasures, Any], None], blank: Any
) -> dict[str, Any]:
    def get(self: Any) -> Any:
        obj = bpy.context.object
        try:
            return read(DrawnMeasures(obj)) if is_screen(obj) else blank
        except CurvedScreenError:
            # Blender's data browser reads every field, also a wall's on a plain screen.
            return blank

    def set_(self: Any, value: Any) -> None:
        screen = DrawnMeasures(bpy.context.object)
        _refusals.clear()
        try:
            write(screen, value)
        except CurvedScreenError as error:
            _refusals[_state(screen)] = str(error)

    return {"get": get, "set": set_, "options": set()}


def _attribute(path: str, blank: Any = 0) -> dict[str, Any]:
    *owners, name = path.split(".")
    return _accessors(
        lambda screen: getattr(reduce(getattr, owners, screen), name),
        lambda screen, value: setattr(reduce(getattr, owners, screen), name, value),
        blank,
    )


def _figure(name: str, blank: Any) -> dict[str, Any]:
    return _accessors(
        lambda screen: files.figure(screen, name),
        lambda screen, value: files.apply_figures(screen, {name: value}),
        blank,
    )


class CURVED_SCREEN_PG_active_screen(bpy.types.PropertyGroup):
    radius: FloatProperty(**VIEWS["radius"], **_attribute("radius"))
    rating: StringProperty(**VIEWS["rating"], **_attribute("rating", ""))
    arc_angle: FloatProperty(**VIEWS["arc_angle"], **_attribute("arc_angle"), step=100)
    chord: FloatProperty(**VIEWS["chord"], **_attribute("chord"), min=0, step=0.1)
    depth: FloatProperty(**VIEWS["depth"], **_attribute("depth"), step=0.5)
    diagonal: FloatProperty(**VIEWS["diagonal"], **_attribute("diagonal"), min=0)
    left_columns: IntProperty(**_WING_COLUMNS, **_attribute("left_wing.columns"))
    right_columns: IntProperty(**_WING_COLUMNS, **_attribute("right_wing.columns"))
    left_joint_angle: FloatProperty(**_WING_JOINT, **_attribute("left_wing.joint_angle"))
    right_joint_angle: FloatProperty(**_WING_JOINT, **_attribute("right_wing.joint_angle"))

    # What presets hold, in a data sheet's units so that they suit any unit scale.
    size_mm: FloatVectorProperty(size=2, **_figure("size_mm", (0, 0)))
    radius_mm: FloatProperty(**_figure("radius_mm", 0))
    thickness_mm: FloatProperty(**_figure("thickness_mm", 0))
    pixels: IntVectorProperty(size=2, **_figure("pixels", (0, 0)))
    joint_limits_degrees: FloatVectorProperty(size=2, **_figure("joint_limits_degrees", (0, 0)))

    show_gizmos: BoolProperty(
        name="Gizmos",
        description="Show handles for the width, height and curve of the active screen",
        default=True,
        options=set(),
    )
    show_centre: BoolProperty(
        name="Center of Curvature",
        description="Show where the selected screens curve around",
        default=True,
        options=set(),
    )


# On the scene, a change is an undo step, and also works on a library override.
add_properties(bpy.types.Scene, curved_screen=PointerProperty(type=CURVED_SCREEN_PG_active_screen))
