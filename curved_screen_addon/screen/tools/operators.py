"""Dragging a handle, Pick Pixel and Make Collider."""

from typing import Any

from bpy.props import EnumProperty

from ...blender import ui
from ...blender.context import Context
from ...blender.gizmos import DragOperator
from ..measures import Measures
from ..model import ScreenModel, is_screen
from ..ui import ScreenOperator, active_screen, drawn_screen
from .collider import make_collider
from .gizmos import ScreenDrag


class CURVED_SCREEN_OT_drag(DragOperator, ScreenOperator):
    bl_idname = "curved_screen.drag"
    bl_label = "Drag Screen"

    handle: EnumProperty(items=[("WIDTH", "Width", ""), ("HEIGHT", "Height", ""), ("ARC_ANGLE", "Curve", "")])

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        what = (
            "curve, from concave through flat to convex"
            if properties.handle == "ARC_ANGLE"
            else properties.handle.lower()
        )
        return f"Drag to change the {what}. Ctrl snaps, Shift is slower"

    def begin(self, context: Context) -> ScreenDrag:
        return ScreenDrag(Measures(context.object, True), self.handle.lower())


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
