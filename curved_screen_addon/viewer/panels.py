"""The Viewer panel."""

import math

import bpy
from bpy.props import BoolProperty
from bpy.types import UILayout

from ..blender import ui
from ..blender.context import Context, current, sure
from ..blender.handlers import cache_of
from ..blender.registry import add_properties
from ..core.view_metrics import Sight, require_in_front, sight
from ..nodes.fields import Fields
from ..nodes.setting import View
from ..screen.ui import ScreenPanel, active_screen, drawn_screen, is_staged
from .api import ViewerView
from .content_scene import screen_of_scene
from .operators import size_property
from .viewer_camera import is_see_through, set_see_through
from .viewer_refs import Pose, eye_of, viewer_of


def _active(context: Context) -> ViewerView | None:
    obj = active_screen(context)
    return ViewerView(obj, read_only=True) if obj else None


_FIELDS = Fields(
    "curved_screen_viewer",
    View,
    _active,
    viewer_name=ui.name_picker(
        "viewer", "Any object. Its origin is the eye", "objects", lambda _: _active(current())
    ),
    leave_out_name=ui.name_picker(
        "leave_out",
        "A collection of real surroundings, such as the building, which the content doesn't show",
        "collections",
        lambda _: _active(current()),
    ),
)
add_properties(
    bpy.types.Object,
    curved_screen_see_through=BoolProperty(
        name="See Through",
        description="Display only the screen's outline and bounds, to build the scene behind it. Renders don't change",
        get=is_see_through,
        set=set_see_through,
        options=set(),
    ),
)
_SIZE = size_property("Under 100%, a quick draft that is saved beside the finished content", set())
add_properties(bpy.types.Scene, curved_screen_content_size=_SIZE)


class _LastSight:
    """The panel's figures. It is drawn far more often than anything moves."""

    pose_key: object = None
    sight: Sight


def _sight(pose: Pose, name: str) -> Sight:
    last = cache_of(_LastSight)
    if last.pose_key != pose.key:
        require_in_front(*pose, name)
        last.sight, last.pose_key = sight(*pose), pose.key
    return last.sight


class CURVED_SCREEN_PT_content_scene(ui.Panel):
    bl_label = "Content Scene"
    bl_order = -20

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(screen_of_scene(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        name = sure(screen_of_scene(context)).name
        ui.paragraph(context, layout, f'F12 and Rendered shading show the content of "{name}".')
        row = layout.row(align=True)
        row.operator("curved_screen.set_up_content_scene", text="Update", icon="FILE_REFRESH")
        row.operator("curved_screen.leave_content_scene", icon="LOOP_BACK")


class CURVED_SCREEN_PT_viewer(ScreenPanel):
    """A staged screen shows the viewer of its whole stage, whose operators have the same names after `stage_`."""

    bl_label = "Viewer"
    bl_order = 60

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not screen_of_scene(context)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen, layout.use_property_decorate = drawn_screen(context), False
        obj, viewer = screen.object, viewer_of(screen.object)
        prefix = "curved_screen.stage_" if is_staged(context) else "curved_screen."
        pickers = context.scene.path_resolve("curved_screen_stage" if is_staged(context) else _FIELDS.name)
        layout.prop_search(pickers, "viewer_name", context.scene, "objects", icon="HIDE_OFF")
        if viewer or is_see_through(obj):
            layout.prop(obj, "curved_screen_see_through")
        if not viewer:
            ui.paragraph(context, layout, "Add a viewer, to render what looks right from that spot.")
            layout.operator(f"{prefix}add_viewer", icon="OUTLINER_OB_CAMERA")
            return
        layout.operator("curved_screen.look_through_viewer", icon="VIEW_CAMERA")
        layout.separator()
        layout.prop_search(pickers, "leave_out_name", context.blend_data, "collections")
        _draw_rendering(context, layout, f"{prefix}render_content")
        layout.operator(f"{prefix}preview_content", icon="IMAGE_DATA")
        column = layout.column(align=True)
        column.operator("curved_screen.set_up_content_scene", icon="SCENE_DATA")
        column.operator("curved_screen.export_st_map", text="Export ST Map…", icon="EXPORT")
        layout.separator()
        _read_outs(context, layout, _sight(Pose(screen.surface(), eye_of(viewer)), obj.name))


def _read_outs(context: Context, layout: UILayout, seen: Sight) -> None:
    angles = (*seen.field_of_view, seen.steepest_angle)
    across, down, steepest = (f"{math.degrees(angle):.1f}°" for angle in angles)
    nearest, farthest = (ui.format_length(context, each) for each in (seen.nearest, seen.farthest))
    column = layout.column(align=True)
    ui.read_out(column, "Field of View", f"{across} × {down}")
    ui.read_out(column, "Distance", f"{nearest} nearest")
    ui.read_out(column, "", f"{farthest} farthest")
    ui.read_out(column, "Sharpness", f"{seen.pixels_per_degree:.1f} px/° center")
    ui.read_out(column, "", f"{seen.worst_pixels_per_degree:.1f} px/° lowest")
    ui.read_out(column, "View Angle", f"{steepest} at most")
    if seen.steepest_angle > math.pi / 2:
        ui.paragraph(context, layout, "Part of the display faces away from the viewer", "INFO")


def _draw_rendering(context: Context, layout: UILayout, operator: str) -> None:
    scene, column = context.scene, layout.column()
    column.prop(scene.render, "filepath", text="Output")
    column.prop(scene, "curved_screen_content_size")
    column.prop(scene.render, "use_overwrite")
    column = layout.column(align=True)
    still = column.operator(operator, icon="RENDER_STILL")
    movie = column.operator(operator, text="Render Animation", icon="RENDER_ANIMATION")
    sure(still).percentage = sure(movie).percentage = scene.path_resolve("curved_screen_content_size")
    sure(movie).animation = True
