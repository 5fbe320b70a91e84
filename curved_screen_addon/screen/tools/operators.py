"""Dragging a handle, Pick Pixel and Make Collider."""

import math
from typing import Any

from bpy.props import EnumProperty
from bpy_extras import view3d_utils
from mathutils import Vector

from ...core.errors import CurvedScreenError
from ...host import ui
from ...host.context import Context
from ..measures import Measures
from ..model import ScreenModel, is_screen
from ..ui import ScreenOperator, active_screen, drawn_screen
from .collider import make_collider
from .handles import Drag, Handle, handles

_ENDS = {"ESC", "RIGHTMOUSE"}


def _on_screen(context: Any, handle: Handle) -> Vector:
    """The pixels that one unit along the handle's axis covers. An axis seen end on is dragged downward."""
    view, step = context.region_data, context.region_data.view_distance * 1e-3
    up = view.view_rotation @ Vector((0, handle.axis.length, 0))
    start, along, above = (
        view3d_utils.location_3d_to_region_2d(
            context.region, view, handle.point + way * step, default=Vector((0, 0))
        )
        for way in (Vector(), handle.axis, up)
    )
    along, above = (along - start) / step, (above - start) / step
    pixels: Vector = along if along.length > above.length / 4 else -above
    return pixels


class CURVED_SCREEN_OT_drag(ScreenOperator):
    bl_idname = "curved_screen.drag"
    bl_label = "Drag Screen"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    handle: EnumProperty(items=[("WIDTH", "Width", ""), ("HEIGHT", "Height", ""), ("ARC_ANGLE", "Curve", "")])

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        what = (
            "curve, from concave through flat to convex"
            if properties.handle == "ARC_ANGLE"
            else properties.handle.lower()
        )
        return f"Drag to change the {what}. Ctrl snaps, Shift is slower"

    def run(self, context: Context) -> None:
        raise CurvedScreenError("Drag a handle in the viewport")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        screen, setting = Measures(context.object, True), self.handle.lower()
        self._drag, self._axis = Drag(screen, setting), _on_screen(context, handles(screen)[setting])
        self._mouse, self._distance = Vector((event.mouse_x, event.mouse_y)), 0.0
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        screen = self._drag.screen
        if event.type in _ENDS:
            self._drag.cancel()
            context.area.header_text_set(None)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            if context.tool_settings.use_keyframe_insert_auto:
                screen.object.keyframe_insert(screen.inputs.path(self._drag.input))
            context.area.header_text_set(None)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            mouse = Vector((event.mouse_x, event.mouse_y))
            moved = (mouse - self._mouse).dot(self._axis) / max(self._axis.length_squared, 1e-12)
            self._mouse, self._distance = mouse, self._distance + moved * (0.1 if event.shift else 1)
            try:
                self._drag.move(self._distance, snap=event.ctrl)
                context.area.header_text_set(self._figures(context))
            except CurvedScreenError as error:
                context.area.header_text_set(str(error))
        return {"RUNNING_MODAL"}

    def _figures(self, context: Any) -> str:
        screen = self._drag.screen
        width, height, radius = (
            ui.format_length(context, length) for length in (*screen.size, screen.radius)
        )
        return f"Size: {width} × {height}    Radius: {radius}    Arc Angle: {math.degrees(screen.arc_angle):.1f}°"


class CURVED_SCREEN_OT_select_screen(ScreenOperator):
    """Select the screen that the active object belongs to"""

    bl_idname = "curved_screen.select_screen"
    bl_label = "Select Screen"

    def run(self, context: Context) -> None:
        screen = ScreenModel(active_screen(context)).object
        ui.leave_mode(context)
        ui.select_only(context, [screen])


class CURVED_SCREEN_OT_make_collider(ScreenOperator):
    """Give the selected screens a passive rigid body of their present shape, or refresh it"""

    bl_idname = "curved_screen.make_collider"
    bl_label = "Make Collider"

    def run(self, context: Context) -> None:
        screens = dict.fromkeys([drawn_screen(context).object, *filter(is_screen, context.selected_objects)])
        self.run_on_each(screens, make_collider)
        self.report(
            {"INFO"}, "The collider is a hidden child of the screen. Run this again after changing the shape"
        )
