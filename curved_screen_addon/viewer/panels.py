"""The Viewer panel."""

import math

from bpy.types import UILayout

from ..blender import ui
from ..blender.context import Context
from ..core.errors import CurvedScreenError
from ..core.view_metrics import Sight, sight
from ..screen.ui import ScreenPanel, active_screen, drawn_screen, is_staged
from .content_scene import screen_of_scene, users_scene
from .poses import Pose
from .viewer_refs import eye_of, viewer_of
from .window import is_looked_through

# The panel is drawn far more often than anything moves.
_last: dict[object, Sight] = {}


def _sight(pose: Pose) -> Sight:
    if pose.key not in _last:
        _last.clear()
        _last[pose.key] = sight(*pose)
    return _last[pose.key]


class CURVED_SCREEN_PT_content_scene(ui.Panel):
    bl_label = "Content Scene"
    bl_order = -20

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(screen_of_scene(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        name = screen_of_scene(context).name
        ui.paragraph(
            context,
            layout,
            f'F12 and Rendered shading show the content of "{name}".',
        )
        row = layout.row(align=True)
        row.operator("curved_screen.set_up_content_scene", text="Update", icon="FILE_REFRESH")
        row.operator("curved_screen.leave_content_scene", icon="LOOP_BACK")


def _is_viewer_active(context: Context) -> bool:
    screen = active_screen(context)
    return bool(screen and context.object and viewer_of(screen) == context.object)


class _Seat(ui.Panel):
    bl_label = "Viewer"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        obj, viewer = screen.object, viewer_of(screen.object)
        layout.use_property_decorate = False
        layout.prop_search(obj, "curved_screen_viewer_name", users_scene(), "objects", icon="HIDE_OFF")
        if not viewer:
            ui.paragraph(
                context, layout, "Add a viewer or choose an object, to measure its seat and render for it."
            )
            layout.operator("curved_screen.add_viewer", icon="OUTLINER_OB_CAMERA")
            return
        if not screen_of_scene(context):
            layout.operator("curved_screen.look_through_viewer", icon="VIEW_CAMERA")
            if is_looked_through(viewer):
                layout.prop(obj, "curved_screen_see_through")
        try:
            seen = _sight(Pose(screen.surface(), eye_of(viewer)))
        except CurvedScreenError as error:
            ui.paragraph(context, layout, str(error), "ERROR")
        else:
            _read_outs(context, layout, seen)


class CURVED_SCREEN_PT_viewer(_Seat, ScreenPanel):
    bl_order = 60

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not _is_viewer_active(context)


class CURVED_SCREEN_PT_active_viewer(_Seat):
    """The same at the top of the sidebar, while the viewer itself is selected."""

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
    """The output settings, and the two buttons of a `RenderOperator`."""
    scene = users_scene()
    column = layout.column()
    column.prop(scene.render, "filepath", text="Output")
    column.prop(scene, "curved_screen_content_size")
    column.prop(scene.render, "use_overwrite")
    column = layout.column(align=True)
    for animation, text in ((False, "Render Content"), (True, "Render Animation")):
        button = column.operator(
            operator, text=text, icon="RENDER_ANIMATION" if animation else "RENDER_STILL"
        )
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
