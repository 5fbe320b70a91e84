"""The Viewer panel."""

import math
from typing import Literal

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.handlers import cache_of
from ..blender.registry import add_properties
from ..core.view_metrics import Sight, sight
from ..screen.model import is_screen
from ..screen.ui import ScreenPanel, active_screen, drawn_screen, is_staged
from .api import ViewerView
from .content_scene import screen_of_scene, users_scene
from .poses import Pose
from .see_through import is_see_through, set_see_through
from .viewer_refs import eye_of, viewer_of


def _view_of(obj: Object) -> ViewerView | None:
    return ViewerView(obj, read_only=True) if is_screen(obj) else None


add_properties(
    bpy.types.Object,
    curved_screen_viewer_name=ui.name_picker(
        "viewer", "Any object. Its origin is the eye", "objects", _view_of
    ),
    curved_screen_leave_out_name=ui.name_picker(
        "leave_out",
        "A collection of real surroundings, such as the building, which the content doesn't show",
        "collections",
        _view_of,
    ),
    curved_screen_see_through=BoolProperty(
        name="See Through",
        description="Display only the screen's outline and bounds, to build the scene behind it. Renders don't change",
        get=is_see_through,
        set=set_see_through,
        options=set(),
    ),
)
add_properties(
    bpy.types.Scene,
    curved_screen_content_size=IntProperty(
        name="Size",
        description="Under 100%, a quick draft that is saved beside the finished content",
        default=100,
        min=1,
        max=100,
        subtype="PERCENTAGE",
        options=set(),
    ),
)


class _LastSight:
    """The panel's figures. It is drawn far more often than anything moves."""

    pose_key: object = None
    sight: Sight


def _sight(pose: Pose) -> Sight:
    last = cache_of(_LastSight)
    if last.pose_key != pose.key:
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


def _is_viewer_active(context: Context) -> bool:
    screen = active_screen(context)
    return bool(screen and context.object and viewer_of(screen) == context.object)


class _ViewerPanel(ui.Panel):
    bl_label = "Viewer"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        obj, viewer = screen.object, viewer_of(screen.object)
        layout.use_property_decorate = False
        layout.prop_search(obj, "curved_screen_viewer_name", users_scene(), "objects", icon="HIDE_OFF")
        if not viewer:
            ui.paragraph(
                context, layout, "Add a viewer or choose an object, to measure its view and render for it."
            )
            layout.operator("curved_screen.add_viewer", icon="OUTLINER_OB_CAMERA")
        elif not screen_of_scene(context):
            layout.operator("curved_screen.look_through_viewer", icon="VIEW_CAMERA")
        if viewer or is_see_through(obj):
            layout.prop(obj, "curved_screen_see_through")
        if viewer:
            _read_outs(context, layout, _sight(Pose(screen.surface(), eye_of(viewer))))


class CURVED_SCREEN_PT_viewer(_ViewerPanel, ScreenPanel):
    bl_order = 60

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not _is_viewer_active(context)


class CURVED_SCREEN_PT_active_viewer(_ViewerPanel):
    """The same panel at the top of the sidebar, while the viewer itself is selected."""

    @classmethod
    def visible(cls, context: Context) -> bool:
        return _is_viewer_active(context)


def _read_outs(context: Context, layout: UILayout, seen: Sight) -> None:
    across, down, steepest = (
        f"{math.degrees(angle):.1f}°" for angle in (*seen.field_of_view, seen.steepest_angle)
    )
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


def draw_rendering(context: Context, layout: UILayout, operator: str) -> None:
    """Draws the output settings, and the two buttons of a `RenderOperator`."""
    scene = users_scene()
    column = layout.column()
    column.prop(scene.render, "filepath", text="Output")
    column.prop(scene, "curved_screen_content_size")
    column.prop(scene.render, "use_overwrite")
    column = layout.column(align=True)
    for animation, text in ((False, "Render Content"), (True, "Render Animation")):
        icon: Literal["RENDER_ANIMATION", "RENDER_STILL"] = (
            "RENDER_ANIMATION" if animation else "RENDER_STILL"
        )
        button = sure(column.operator(operator, text=text, icon=icon))
        button.animation, button.percentage = animation, scene.path_resolve("curved_screen_content_size")


class _Content(ScreenPanel):
    bl_label = "Content for the Viewer"

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool((screen := active_screen(context)) and viewer_of(screen) and not screen_of_scene(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        if not is_staged(context):
            layout.prop_search(
                active_screen(context), "curved_screen_leave_out_name", context.blend_data, "collections"
            )
            draw_rendering(context, layout, "curved_screen.render_content")
            layout.operator("curved_screen.preview_content", icon="IMAGE_DATA")
        column = layout.column(align=True)
        column.operator("curved_screen.set_up_content_scene", icon="SCENE_DATA")
        column.operator("curved_screen.export_st_map", text="Export ST Map…", icon="EXPORT")


class CURVED_SCREEN_PT_viewer_content(_Content):
    bl_parent_id = "CURVED_SCREEN_PT_viewer"


class CURVED_SCREEN_PT_active_viewer_content(_Content):
    bl_parent_id = "CURVED_SCREEN_PT_active_viewer"
