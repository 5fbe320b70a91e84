"""The Add menu's entries, and Make Screen."""

import math
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Event, Menu, UILayout
from bpy_extras.object_utils import AddObjectHelper
from mathutils import Matrix

from ..blender import ui
from ..blender.checks import require_object
from ..blender.context import Context, metres_per_unit, sure
from ..blender.registry import in_menu
from ..core.errors import Angle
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
from .frame_view import is_factory_file, step_clear, turn_view_to

_CUSTOM = "CUSTOM"
_CABINET = ("cabinet_size", "cabinet_pixels", "thickness")
_CURVE_VIEWS = ("radius", "rating", "arc_angle", "chord", "depth")
# The fields of Add Curved Screen that can follow from others.
_DERIVED = ("width", "height", "diagonal", "resolution", *_CURVE_VIEWS)
_PLACEMENT = ("align", "location", "rotation")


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
    align: EnumProperty(
        name="Align",
        description="Which way the new screen is turned",
        items=[
            ("WORLD", "World", "Upright, facing the Front view"),
            ("VIEW", "View", "Facing this view"),
            ("CURSOR", "3D Cursor", "With the rotation of the 3D cursor"),
        ],
        update=AddObjectHelper.align_update_callback,
        options={"SKIP_SAVE"},
    )
    location: FloatVectorProperty(
        name="Location", description="Where the new screen is", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    rotation: FloatVectorProperty(
        name="Rotation", description="How the new screen is turned", subtype="EULER", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        """Keeps the real size of default and remembered lengths, whatever the scene's unit scale."""
        units, self.unit_metres = self.unit_metres / metres_per_unit(), metres_per_unit()
        # A view that has no value yet stays unset, or it would count as the one that was given.
        views = [name for name in self.length_views if self.properties.is_property_set(name, ghost=False)]
        for name in (*self.lengths, *views):
            if not self.properties.is_property_set(name):
                value = getattr(self, name)
                setattr(self, name, value * units if isinstance(value, float) else value.copy() * units)
        return self.execute(context)

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split = True
        self.draw_body(layout)
        layout.row().prop(self, "shading", expand=True)
        for name in _PLACEMENT:
            layout.prop(self, name)

    def draw_body(self, layout: UILayout) -> None:
        for prop in self.properties.bl_rna.properties:
            if not prop.is_hidden and prop.identifier not in ("rna_type", "shading", *_PLACEMENT):
                layout.prop(self, prop.identifier)

    def arguments(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*names, "shading")}

    def make(self) -> Screen:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        may_frame = (self.options.is_invoke or self.options.is_repeat) and is_factory_file()
        is_placed = self.properties.is_property_set("location")
        screen = self.make()
        obj, space = screen.object, context.space_data
        ui.leave_mode(context)
        if getattr(space, "local_view", None):
            context.view_layer.update()
            obj.local_view_set(space, True)
        ui.select_only(context, [obj])
        self._align(context)
        obj.rotation_euler = self.rotation
        if is_placed:
            obj.location = self.location
        elif may_frame:
            step_clear(screen)
        self.location = obj.location
        if may_frame:
            if not self.options.is_repeat:
                turn_view_to(context, screen)
            ui.show_in_view(context, [obj])
        self.warn(screen.warnings)

    def _align(self, context: Context) -> None:
        """Sets the rotation as Blender's own Add does, but for a screen, which faces −Y and not +Z."""
        if not any(map(self.properties.is_property_set, ("align", "rotation"))):
            self.align = sure(context.preferences.edit).object_align
        view = getattr(context.space_data, "region_3d", None)
        if self.align == "CURSOR":
            self.rotation = context.scene.cursor.matrix.to_euler()
        elif self.align == "VIEW" and view:
            upright = Matrix.Rotation(-math.pi / 2, 3, "X")
            self.rotation = (view.view_rotation.to_matrix() @ upright).to_euler()

    def with_figures(self, screen: Screen, names: tuple[str, ...]) -> Screen:
        """Puts the figures that were worked out into the dialog."""
        for name in names:
            setattr(self, name, getattr(screen, name))
        return screen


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

    def make(self) -> Screen:
        size, curve = self._known("size_by", ("width", "diagonal")), self._known("curve_by", _CURVE_VIEWS)
        preset = _chosen(self.preset)
        arguments = self.arguments(
            "width", "height", "radius_vertical", "thickness", "segments", "resolution"
        )
        if not preset:
            arguments |= self.arguments(size, curve)
        if "rating" in arguments:
            arguments["radius"] = arguments.pop("rating")
        screen = add_screen(**arguments, preset=preset)
        self.size_by, self.curve_by = size.upper(), curve.upper()
        return self.with_figures(screen, _DERIVED)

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


@takes(Screen, "columns", "rows", "joint_angle", *_CABINET)
class CURVED_SCREEN_OT_add_led_wall(_Add):
    """Add a wall of flat LED cabinets, with an angle at each joint"""

    bl_idname = "curved_screen.add_led_wall"
    bl_label = "Add LED Wall"
    lengths = ("cabinet_size", "thickness")

    preset: _preset_property(CABINETS, "A cabinet's size, pixels and largest joints")
    thickness: field(Screen.thickness, default=WALL.socket_spec("Thickness").default)
    standing: field(Screen.standing, default=True)

    def make(self) -> Screen:
        arguments = self.arguments("columns", "rows", "joint_angle", "standing", *_CABINET)
        return self.with_figures(add_led_wall(**arguments, preset=_chosen(self.preset)), _CABINET)

    def draw_body(self, layout: UILayout) -> None:
        _fields(layout, self, "columns", "rows")
        layout.prop(self, "joint_angle")
        arc = math.prod(getattr(self, name) for name in ("joint_angle", "columns"))
        ui.read_out(layout, "Angle", f"{Angle(arc)}")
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

    def make(self) -> Screen:
        return add_dome(**self.arguments("diameter", "aperture", "tilt", "resolution"))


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

    def make(self) -> Screen:
        return add_corner(**self.arguments(*self.lengths, "angle", "inside", "pixels_down"))


@ui.in_object_menu(13, "UV")
class CURVED_SCREEN_OT_make_screen(ui.Operator):
    """Show a picture on the active mesh, by its UVs. Its geometry stays as it is"""

    bl_idname = "curved_screen.make_screen"
    bl_label = "Make Screen"

    resolution: field(Screen.resolution, options={"SKIP_SAVE"})

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        # A screen passes too, or Blender would hide Adjust Last Operation.
        return None if context.object and context.object.type == "MESH" else "Select a mesh"

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        screen = make_screen(require_object(context.object), **given(self, Screen))
        self.resolution = screen.resolution
        self.warn(screen.warnings)


def _chosen(preset: str) -> str | None:
    return None if preset == _CUSTOM else preset


def _fields(layout: UILayout, owner: bpy.types.Operator, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


def _draw_plain(layout: UILayout) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.operator("curved_screen.add", text="Curved Screen", icon="MOD_SIMPLEDEFORM")


def _draw_other_kinds(context: Context, layout: UILayout) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.operator("curved_screen.add_led_wall", text="LED Wall", icon="MESH_GRID")
    layout.operator("curved_screen.add_corner", text="Corner", icon="MOD_BEVEL")
    layout.operator("curved_screen.add_dome", text="Dome", icon="SPHERECURVE")
    if context.object and context.object.type == "MESH" and not is_screen(context.object):
        layout.separator()
        layout.operator("curved_screen.make_screen", text="Make Screen of Mesh", icon="UV")


class CURVED_SCREEN_MT_add(bpy.types.Menu):
    # Without the word "Curved", so that a search for it finds the plain screen first.
    bl_label = "More Screens"
    bl_description = "LED walls, corners, domes, and a screen of your own mesh"

    def draw(self, context: Any) -> None:
        _draw_other_kinds(context, sure(self.layout))


@in_menu("VIEW3D_MT_add")
def _draw_add_menu(menu: Menu, context: Context) -> None:
    layout = sure(menu.layout)
    layout.separator()
    _draw_plain(layout)
    layout.menu(CURVED_SCREEN_MT_add.__name__, icon="MESH_GRID")


class CURVED_SCREEN_PT_new_screen(ui.Panel):
    bl_label = "New Screen"
    bl_order = 40

    @classmethod
    def visible(cls, context: Context) -> bool:
        """Hides the panel beside that of anything else of ours."""
        is_ours = active_screen(context) or is_bent(context.object) or mirror_parent_of(context.object)
        return context.mode == "OBJECT" and not is_ours

    def draw_body(self, context: Context, layout: UILayout) -> None:
        column = layout.column(align=True)
        _draw_plain(column)
        _draw_other_kinds(context, column)
