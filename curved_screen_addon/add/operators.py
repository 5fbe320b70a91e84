"""The Add menu's entries, and Make Screen."""

import math
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Event, Menu, UILayout

from ..blender import ui
from ..blender.checks import require_object
from ..blender.context import Context, current, metres_per_unit, sure
from ..blender.registry import in_menu
from ..deform.bending.api import is_bent
from ..mirror.settings import mirror_parent_of
from ..nodes.fields import field, given, takes
from ..screen.groups.wall import WALL
from ..screen.model import is_screen
from ..screen.presets import CABINETS, MONITORS, preset_files
from ..screen.sections import Wing
from ..screen.ui import active_screen
from .add import add_corner, add_dome, add_led_wall, add_screen, make_screen
from .api import Screen
from .frame_view import show_pictures, step_clear, turn_view_to

_CUSTOM = "CUSTOM"
_CABINET = ("cabinet_size", "cabinet_pixels", "thickness")
_CURVE_VIEWS = ("radius", "rating", "arc_angle", "chord", "depth")
# The fields of Add Curved Screen that can follow from others.
_DERIVED = ("width", "height", "diagonal", "resolution", *_CURVE_VIEWS)


@cache
def _preset_item(name: str) -> tuple[str, str, str]:
    """Makes an enum item and keeps it. Blender doesn't hold on to strings that come from a function."""
    return name, name, "Check the figures against your own data sheet"


def _preset_property(subdir: str, description: str) -> object:
    def items(self: object, context: object) -> list[tuple[str, str, str]]:
        return [(_CUSTOM, "Custom", "Enter the figures below"), *map(_preset_item, preset_files(subdir))]

    return EnumProperty(name="Preset", description=description, items=items)


class _Add(ui.Operator):
    lengths: tuple[str, ...]
    length_views: tuple[str, ...] = ()

    # Blender remembers it along with the lengths, also into a file of another unit scale.
    unit_metres: FloatProperty(default=1, options={"HIDDEN"})
    shading: field(Screen.shading)

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        """Keeps the real size of default and remembered lengths, whatever the scene's unit scale."""
        units, self.unit_metres = self.unit_metres / metres_per_unit(), metres_per_unit()
        # A view that has no value yet stays unset, or it would count as the one that was given.
        views = [name for name in self.length_views if self.properties.is_property_set(name, ghost=False)]
        for name in (*self.lengths, *views):
            if not self.properties.is_property_set(name):
                value = getattr(self, name)
                setattr(self, name, value * units if isinstance(value, float) else value.copy() * units)
        show_pictures(context)
        return self.execute(context)

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split = True
        self.draw_body(layout)
        layout.row().prop(self, "shading", expand=True)

    def draw_body(self, layout: UILayout) -> None:
        for prop in self.properties.bl_rna.properties:
            if not prop.is_hidden and prop.identifier not in ("rna_type", "shading"):
                layout.prop(self, prop.identifier)

    def arguments(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*names, "shading")}

    def finish(self, context: Context, screen: Screen, derived: tuple[str, ...] = ()) -> None:
        """Selects and shows the new screen, and puts the figures that were worked out into the dialog."""
        for name in derived:
            setattr(self, name, getattr(screen, name))
        ui.leave_mode(context)
        ui.select_only(context, [screen.object])
        if self.options.is_invoke or self.options.is_repeat:
            step_clear(context, screen.object)
            if not self.options.is_repeat:
                turn_view_to(context, screen)
            ui.show_in_view(context, [screen.object])
        self.warn(screen.warnings)


@takes(Screen, *_DERIVED, "radius_vertical", "thickness", "segments")
class CURVED_SCREEN_OT_add(_Add):
    """Add a screen that bends to a radius"""

    bl_idname = "curved_screen.add"
    bl_label = "Add Curved Screen"
    lengths = ("width", "height", "radius", "radius_vertical", "thickness")
    length_views = ("diagonal", "chord", "depth")

    preset: _preset_property(MONITORS, "A monitor's size, curve and resolution")
    size_by: EnumProperty(
        name="Size",
        description="How you know the size",
        items=[
            ("WIDTH", "Width and Height", "The active area"),
            ("DIAGONAL", "Diagonal", "The diagonal, with the aspect of the resolution"),
        ],
    )
    curve_by: EnumProperty(
        name="Curve",
        description="How you know the curve",
        items=[
            (name.upper(), Screen.setting(name).label, Screen.setting(name).socket_specs[0].description)
            for name in _CURVE_VIEWS
        ],
    )

    def _known(self, choice: str, views: tuple[str, ...]) -> str:
        """Returns the view that was chosen in the dialog or, from a script, the one that was given."""
        if not self.properties.is_property_set(choice, ghost=False):
            given = [view for view in views if self.properties.is_property_set(view, ghost=False)]
            if given:
                setattr(self, choice, given[-1].upper())
        return str(getattr(self, choice).lower())

    def run(self, context: Context) -> None:
        size, curve = self._known("size_by", ("width", "diagonal")), self._known("curve_by", _CURVE_VIEWS)
        names = ["width", "height", "radius_vertical", "thickness", "segments", "shading", "resolution"]
        preset = _chosen(self.preset)
        arguments = {name: getattr(self, name) for name in names + ([] if preset else [size, curve])}
        if "rating" in arguments:
            arguments["radius"] = arguments.pop("rating")
        screen = add_screen(**arguments, preset=preset)
        self.size_by, self.curve_by = size.upper(), curve.upper()
        self.finish(context, screen, _DERIVED)

    def draw_body(self, layout: UILayout) -> None:
        layout.prop(self, "preset")
        sheet = layout.column()
        sheet.enabled = self.preset == _CUSTOM
        sheet.prop(self, "size_by")
        _fields(sheet, self, *(("width", "height") if self.size_by == "WIDTH" else ("diagonal",)))
        sheet.prop(self, "resolution")
        sheet.separator()
        sheet.prop(self, "curve_by")
        sheet.prop(self, self.curve_by.lower())
        _fields(layout, self, "radius_vertical", "thickness", "segments")


@takes(Screen, "columns", "rows", "joint_angle", *_CABINET)
class CURVED_SCREEN_OT_add_led_wall(_Add):
    """Add a wall of flat LED cabinets, with an angle at each joint"""

    bl_idname = "curved_screen.add_led_wall"
    bl_label = "Add LED Wall"
    lengths = ("cabinet_size", "thickness")

    preset: _preset_property(CABINETS, "A cabinet's size, pixels and largest joints")
    thickness: field(Screen.thickness, default=WALL.socket_spec("Thickness").default)
    standing: field(Screen.standing, default=True)

    def run(self, context: Context) -> None:
        arguments = self.arguments("columns", "rows", "joint_angle", "standing", *_CABINET)
        self.finish(context, add_led_wall(**arguments, preset=_chosen(self.preset)), _CABINET)

    def draw_body(self, layout: UILayout) -> None:
        _fields(layout, self, "columns", "rows")
        layout.prop(self, "joint_angle")
        arc = math.prod(getattr(self, name) for name in ("joint_angle", "columns"))
        ui.read_out(layout, "Angle", f"{math.degrees(arc):.5g}°")
        layout.prop(self, "preset")
        sheet = layout.column()
        sheet.enabled = self.preset == _CUSTOM
        for name in _CABINET:
            sheet.prop(self, name)
        layout.prop(self, "standing")


@takes(Screen, "diameter", "aperture", "tilt")
class CURVED_SCREEN_OT_add_dome(_Add):
    """Add a dome that shows a dome master inside"""

    bl_idname = "curved_screen.add_dome"
    bl_label = "Add Dome"
    lengths = ("diameter",)

    resolution: field(Screen.master_size)

    def run(self, context: Context) -> None:
        self.finish(context, add_dome(**self.arguments("diameter", "aperture", "tilt", "resolution")))


class CURVED_SCREEN_OT_add_corner(_Add):
    """Add a screen that goes round a corner"""

    bl_idname = "curved_screen.add_corner"
    bl_label = "Add Corner"
    lengths = ("left_width", "right_width", "radius", "height")

    left_width: field(Screen.width, name="Left Width", description="Width of the flat left face", default=4)
    right_width: field(
        Screen.width, name="Right Width", description="Width of the flat right face", default=4
    )
    height: field(Screen.height, default=3)
    angle: field(
        Wing.hinge, name="Angle", description="How far the corner turns", default=math.pi / 2, soft_min=0
    )
    radius: field(Screen.radius, description="Radius of the corner. 0 is sharp", default=0.5, soft_min=0)
    inside: BoolProperty(name="Inside", description="The corner of a room, and not of a building")
    pixels_down: IntProperty(
        name="Pixels Down", description="The pixels across follow", default=1080, soft_min=1
    )

    def run(self, context: Context) -> None:
        self.finish(context, add_corner(**self.arguments(*self.lengths, "angle", "inside", "pixels_down")))


class CURVED_SCREEN_OT_make_screen(ui.Operator):
    """Show a picture on the active mesh, by its UVs. Its geometry stays as it is"""

    bl_idname = "curved_screen.make_screen"
    bl_label = "Make Screen"

    resolution: field(Screen.resolution, options={"SKIP_SAVE"})

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        is_ready = context.object and context.object.type == "MESH" and not is_screen(context.object)
        return None if is_ready else "Select a mesh that has UVs"

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        screen = make_screen(require_object(context.object), **given(self, Screen))
        self.resolution = screen.resolution
        show_pictures(context)
        self.warn(screen.warnings)


def _chosen(preset: str) -> str | None:
    return None if preset == _CUSTOM else preset


def _fields(layout: UILayout, owner: bpy.types.Operator, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


def _draw_buttons(layout: UILayout) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.operator("curved_screen.add", text="Curved Screen", icon="MOD_SIMPLEDEFORM")
    layout.operator("curved_screen.add_led_wall", text="LED Wall", icon="MESH_GRID")
    layout.operator("curved_screen.add_corner", text="Corner", icon="MOD_BEVEL")
    layout.operator("curved_screen.add_dome", text="Dome", icon="SPHERECURVE")
    if not CURVED_SCREEN_OT_make_screen.poll_reason(current()):
        layout.separator()
        layout.operator("curved_screen.make_screen", text="Make Screen of Mesh", icon="UV")


class CURVED_SCREEN_MT_add(bpy.types.Menu):
    bl_label = "Curved Screen"

    def draw(self, context: object) -> None:
        _draw_buttons(sure(self.layout))


@in_menu("VIEW3D_MT_add")
def _draw_add_menu(menu: Menu, context: Context) -> None:
    sure(menu.layout).separator()
    sure(menu.layout).menu(CURVED_SCREEN_MT_add.__name__, icon="MOD_SIMPLEDEFORM")


class CURVED_SCREEN_PT_new_screen(ui.Panel):
    bl_label = "New Screen"
    bl_order = 19

    @classmethod
    def visible(cls, context: Context) -> bool:
        """Hides the panel beside that of anything else of ours."""
        is_ours = active_screen(context) or is_bent(context.object) or mirror_parent_of(context.object)
        return context.mode == "OBJECT" and not is_ours

    def draw_body(self, context: Context, layout: UILayout) -> None:
        _draw_buttons(layout.column(align=True))
