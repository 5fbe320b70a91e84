"""Arrows in the viewport. Each starts an operator, which makes the drag one undo step."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import bpy
from bpy.types import Event
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

from ..core.errors import CurvedScreenError
from . import ui
from .context import Context, current

# What Ctrl rounds an arc's angle to.
ARC_STEP = math.radians(5)


class Handle(NamedTuple):
    """An arrow in world space. `axis` is where one unit of the drag takes it."""

    point: Vector
    axis: Vector


class Drag(Protocol):
    """Turns the distance that a handle has moved into a setting."""

    handle: Handle

    def move(self, distance: float, snap: bool) -> None: ...

    def cancel(self) -> None: ...

    def keyframe(self) -> None: ...

    def figures(self, context: Context) -> str: ...


def snapped(value: float, step: float) -> float:
    return round(value / step) * step


def length_step(size: float) -> float:
    """Returns what Ctrl rounds lengths to, on a thing of this size: its second digit."""
    return 10.0 ** math.floor(math.log10(size) - 1)


def dragged_arc(
    start: float, distance: float, length: float, *, snap: bool, widest: float, step: float = ARC_STEP
) -> float:
    """Returns the angle of an arc of this length, once its end has been dragged by a distance.

    A shallow arc's depth is an eighth of its length times its angle, which is smooth through flat.
    """
    angle = start + 8 * distance / length
    if snap:
        angle = snapped(angle, step)
    return float(min(max(angle, -widest), widest))


class Arrows(bpy.types.GizmoGroup):
    """A group of handles. Subclasses write `handles` and `visible`; `styles` has each tip and axis colour."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}
    operator: ClassVar[str]
    styles: ClassVar[Mapping[str, tuple[Literal["BOX", "NORMAL"], str]]]

    @classmethod
    def visible(cls, context: Context) -> bool:
        raise NotImplementedError

    def handles(self, context: Context) -> Mapping[str, Handle]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = context.object
        is_editable = (
            context.mode == "OBJECT" and obj and obj.select_get() and obj.visible_get() and not obj.library
        )
        return bool(is_editable and cls.visible(context))

    def setup(self, context: object) -> None:
        theme = current().preferences.themes[0].user_interface
        self.arrows = {}
        for name, (tip, axis) in self.styles.items():
            arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.target_set_operator(self.operator).handle = name
            arrow.draw_style, arrow.length, arrow.line_width = tip, 0.6, 2
            arrow.color, arrow.alpha = getattr(theme, f"axis_{axis}"), 0.9
            arrow.color_highlight, arrow.alpha_highlight = (1, 1, 1), 1
            self.arrows[name] = arrow

    def draw_prepare(self, context: object) -> None:
        try:
            placed = self.handles(current())
        except CurvedScreenError:
            # A damaged node group: the panel says so.
            placed = {}
        for name, arrow in self.arrows.items():
            arrow.hide = name not in placed
            if not arrow.hide:
                point, axis = placed[name]
                arrow.matrix_basis = Matrix.LocRotScale(point[:], axis.to_track_quat("Z", "Y"), None)


class DragOperator(ui.Operator):
    """The drag of one handle. Subclasses write `begin`, and have the property `handle`."""

    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    def begin(self, context: Context) -> Drag:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        raise CurvedScreenError("Drag a handle in the viewport")

    def invoke(self, _: object, event: Event) -> ui.Result:
        context = current()
        self._drag = self.begin(context)
        self._axis = _on_screen(context, self._drag.handle)
        self._mouse, self._distance = Vector((event.mouse_x, event.mouse_y)), 0.0
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _: object, event: Event) -> ui.Result:
        context = current()
        if event.type in ("ESC", "RIGHTMOUSE"):
            self._drag.cancel()
            context.area.header_text_set(None)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            if context.tool_settings.use_keyframe_insert_auto:
                self._drag.keyframe()
            context.area.header_text_set(None)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            mouse = Vector((event.mouse_x, event.mouse_y))
            moved = (mouse - self._mouse).dot(self._axis) / max(self._axis.length_squared, 1e-12)
            self._mouse, self._distance = mouse, self._distance + moved * (0.1 if event.shift else 1)
            try:
                self._drag.move(self._distance, event.ctrl)
                context.area.header_text_set(self._drag.figures(context))
            except CurvedScreenError as error:
                context.area.header_text_set(str(error))
        return {"RUNNING_MODAL"}


def _on_screen(context: Context, handle: Handle) -> Vector:
    """Returns the pixels that one unit along the handle's axis covers. Seen end on, it is dragged downward."""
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
