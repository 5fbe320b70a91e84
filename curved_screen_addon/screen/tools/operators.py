"""Dragging a handle, Pick Pixel and Make Collider."""

import math
from typing import Any

from bpy.props import EnumProperty
from bpy_extras import view3d_utils
from mathutils import Vector

from ...core.errors import CurvedScreenError
from ...host import ui
from ..measures import DrawnMeasures
from ..model import ScreenModel, is_screen
from ..ui import ScreenOperator
from .collider import make_collider
from .handles import Drag, Handle, handles
from .overlay import pointer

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

    def run(self, context: Any) -> None:
        raise CurvedScreenError("Drag a handle in the viewport")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        screen, setting = DrawnMeasures(context.object), self.handle.lower()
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


class CURVED_SCREEN_OT_pick_pixel(ScreenOperator):
    """Hover over the screen to read its UV and pixel. Click to copy the pixel, Esc to stop"""

    bl_idname = "curved_screen.pick_pixel"
    bl_label = "Pick Pixel"
    bl_options = set()

    def run(self, context: Any) -> None:
        raise CurvedScreenError("Pick Pixel needs the mouse: scripts use screen.ray_cast")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        self._area, self._pixel = context.area, ""
        pointer.begin(context, "Pick Pixel: click to copy the pixel, Esc to stop")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type in _ENDS or not is_screen(context.object) or context.area != self._area:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt:
            if self._pixel:
                context.window_manager.clipboard = self._pixel
                self.report({"INFO"}, pointer.text)
            self.cancel(context)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            self._hover(context, event)
        # The view can still be turned.
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        pointer.end()

    def _hover(self, context: Any, event: Any) -> None:
        self._pixel = pointer.text = ""
        for region in context.area.regions:
            mouse = (event.mouse_x - region.x, event.mouse_y - region.y)
            if region.type == "WINDOW" and 0 <= mouse[0] < region.width and 0 <= mouse[1] < region.height:
                origin = view3d_utils.region_2d_to_origin_3d(region, region.data, mouse)
                direction = view3d_utils.region_2d_to_vector_3d(region, region.data, mouse)
                hits = ScreenModel(context.object).surface(update=False).ray_cast(origin, direction)
                pointer.region, pointer.mouse, pointer.text = region, mouse, "Hover over the screen"
                if hits.hit[0]:
                    self._pixel = "{}, {}".format(*hits.pixel[0])
                    pointer.text = "Pixel {}    UV {:.4f}, {:.4f}".format(self._pixel, *hits.uv[0])
        context.area.tag_redraw()


class CURVED_SCREEN_OT_make_collider(ScreenOperator):
    """Give the selected screens a passive rigid body of their present shape, or refresh it"""

    bl_idname = "curved_screen.make_collider"
    bl_label = "Make Collider"

    def run(self, context: Any) -> None:
        screens = dict.fromkeys([context.object, *filter(is_screen, context.selected_objects)])
        self.run_on_each(screens, make_collider)
        self.report(
            {"INFO"}, "The collider is a hidden child of the screen. Run this again after changing the shape"
        )
