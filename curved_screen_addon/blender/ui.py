"""What the operators and panels of every feature share."""

import logging
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy
from bpy.types import Object, UILayout
from mathutils import Vector

from ..core.errors import CurvedScreenError, Length
from .context import Context, current, sure
from .registry import in_menu

T = TypeVar("T")
Op = TypeVar("Op", bound=type[bpy.types.Operator])
# What an operator returns. The stubs spell it as a set of literals that they don't export.
Result = set[Any]
TAB = "Curved Screen"
_OBJECT_MENU: list[tuple[int, str, Any]] = []
# For what a handler has to say, where no operator is there to report it.
log = logging.getLogger("curved_screen")


class Operator(bpy.types.Operator):
    """One undo step. Subclasses write `run`; a refusal is reported and cancels."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        """Says why the button is greyed out, or returns None."""
        return None

    @classmethod
    def poll(cls, context: Any) -> bool:
        reason = cls.poll_reason(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Any) -> Result:
        try:
            self.run(context)
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def report_info(self, message: str) -> None:
        self.report({"INFO"}, message)

    def warn(self, messages: Iterable[str]) -> None:
        if text := "; ".join(messages):
            self.report({"WARNING"}, text)

    def run_on_each(self, objects: Iterable[T], action: Callable[[T], object]) -> None:
        """Does what can be done, and names the rest. Cancels only if every object was refused."""
        objects = list(objects)
        refusals = []
        for obj in objects:
            try:
                action(obj)
            except CurvedScreenError as error:
                refusals.append(str(error))
        if refusals and len(refusals) == len(objects):
            raise CurvedScreenError("; ".join(refusals))
        self.warn(refusals)


class ActiveOperator(Operator):
    """Works on the thing that `active` finds, such as a mirror or a stage. Subclasses write `work`."""

    # Why the button is greyed out while `active` finds nothing.
    missing = ""

    @classmethod
    def active(cls, context: Context) -> object:
        raise NotImplementedError

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if cls.active(context) else cls.missing

    def run(self, context: Context) -> None:
        self.work(context, self.active(context))

    def work(self, context: Context, active: Any) -> None:
        raise NotImplementedError


class Panel(bpy.types.Panel):
    """A panel in our sidebar tab. Subclasses write `draw_body`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB

    def draw_body(self, context: Context, layout: UILayout) -> None:
        raise NotImplementedError

    @classmethod
    def active(cls, context: Context) -> object:
        """Finds the thing that the panel is about. The panel shows while there is one."""
        return True

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(cls.active(context))

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.visible(context)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        try:
            self.draw_body(context, layout)
        except CurvedScreenError as error:
            paragraph(context, layout, str(error), icon="ERROR")


def name_picker(setting: str, description: str, choices: str, view_of: Callable[[Any], object]) -> object:
    """Makes a property for `prop_search` that reads and sets a view's data-block, by its name in `bpy.data`."""

    def choose(owner: object, name: str) -> None:
        try:
            if view := view_of(owner):
                setattr(view, setting, getattr(bpy.data, choices).get(name))
        except CurvedScreenError as error:
            log.warning(error)

    def chosen(owner: object) -> str:
        return getattr(getattr(view_of(owner), setting, None), "name", "")

    label = setting.replace("_", " ").title()
    return bpy.props.StringProperty(
        name=label, description=description, get=chosen, set=choose, options=set()
    )


class CURVED_SCREEN_MT_object(bpy.types.Menu):
    """Bend, mirror, bake and export"""

    bl_label = TAB

    def draw(self, context: Any) -> None:
        layout = sure(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        for place, operator, icon in sorted(_OBJECT_MENU):
            if place % 10 == 0 and place > min(_OBJECT_MENU)[0]:
                layout.separator()
            layout.operator(operator, icon=icon)


def in_object_menu(place: int, icon: str = "NONE") -> Callable[[Op], Op]:
    """Lists an operator in Object > Curved Screen, where F3 finds it. Each ten of `place` starts a group."""

    def declare(operator: Op) -> Op:
        _OBJECT_MENU.append((place, operator.bl_idname, icon))
        return operator

    return declare


@in_menu("VIEW3D_MT_object")
def _draw_object_menu(menu: bpy.types.Menu, context: Context) -> None:
    sure(menu.layout).separator()
    sure(menu.layout).menu(CURVED_SCREEN_MT_object.__name__)


def paragraph(context: Context, layout: UILayout, text: str, icon: Any = "NONE") -> None:
    """Draws text wrapped to the sidebar. Blender's labels clip instead."""
    margin = 60 if icon == "NONE" else 85
    characters = (context.region.width / context.preferences.system.ui_scale - margin) / 6
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(12, int(characters)))):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1")


def draw_bake_and_export(layout: UILayout) -> UILayout:
    """Draws the row that ends the panel of a screen, a bend or a mirror, and returns it."""
    row = layout.row(align=True)
    row.operator("curved_screen.bake", icon="OBJECT_DATA")
    row.operator("curved_screen.export", text="Export…", icon="EXPORT")
    return row


def read_out(layout: UILayout, label: str, value: str) -> None:
    """Draws a figure that lines up with the properties around it."""
    row = layout.split(factor=0.4)
    name = row.row()
    name.alignment = "RIGHT"
    name.label(text=label)
    row.label(text=value)


def format_length(context: Context, length: float) -> str:
    """Writes a length in the scene's own unit and scale."""
    units = context.scene.unit_settings
    if units.system == "NONE":
        return f"{length:.5g}"
    metres = length * units.scale_length
    if units.length_unit not in _UNITS:
        return str(bpy.utils.units.to_string(units.system, "LENGTH", metres, precision=5))
    # Blender's formatter picks its own unit, whatever the scene's.
    symbol, size = _UNITS[units.length_unit]
    return f"{float(f'{metres / size:.5g}'):.10g}{symbol}" if abs(metres) > 1e-9 else f"0{symbol}"


# `core` words refusals too, and can't ask Blender for the scene's units.
Length.write = lambda length: format_length(current(), length)

_UNITS = {
    "KILOMETERS": (" km", 1e3), "METERS": (" m", 1.0), "CENTIMETERS": (" cm", 1e-2),
    "MILLIMETERS": (" mm", 1e-3), "MICROMETERS": (" µm", 1e-6),
    "MILES": (" mi", 1609.344), "FEET": ("'", 0.3048), "INCHES": ('"', 0.0254), "THOU": (" thou", 2.54e-5),
}  # fmt: skip


def select_only(context: Context, objects: Iterable[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
        context.view_layer.objects.active = obj


def show_in_view(context: Context, objects: Iterable[Object]) -> None:
    """Moves the 3D view, and its Clip End, if these would be cut off, too small to see, or out of the picture."""
    view = context.region_data
    context.view_layer.update()
    corners = [obj.matrix_world @ Vector(corner) for obj in objects for corner in obj.bound_box]
    if not view or not corners:
        return
    middle = sum(corners, Vector()) / len(corners)
    reach = max((corner - middle).length for corner in corners)
    clip = [view.perspective_matrix @ corner.to_4d() for corner in corners]
    is_inside = all(max(map(abs, each[:3])) < each.w for each in clip)
    if reach and not (is_inside and reach > view.view_distance / 50) and view.view_perspective != "CAMERA":
        space = context.space_data
        view.view_location, view.view_distance = middle, reach * space.lens / 14
        space.clip_end = max(space.clip_end, view.view_distance * 20)
        space.clip_start = max(min(space.clip_start, reach / 20), space.clip_end / 1e6)


def leave_mode(context: Context) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
