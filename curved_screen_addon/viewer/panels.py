"""The Viewer panel."""

import math
from typing import Any

from ..core.errors import CurvedScreenError
from ..core.sight import Sight, sight
from ..host import ui
from ..screen.model import ScreenModel
from ..screen.ui import ScreenPanel
from .links import eye_of, viewer_of
from .poses import Pose

# The panel is drawn far more often than anything moves.
_last: dict[object, Sight] = {}


def _sight(pose: Pose) -> Sight:
    if pose.key not in _last:
        _last.clear()
        _last[pose.key] = sight(*pose)
    return _last[pose.key]


class CURVED_SCREEN_PT_viewer(ScreenPanel):
    bl_label = "Viewer"
    bl_order = 60

    def fill(self, context: Any, layout: Any) -> None:
        obj, viewer = context.object, viewer_of(context.object)
        layout.use_property_decorate = False
        layout.prop_search(obj, "curved_screen_viewer_name", context.scene, "objects", icon="HIDE_OFF")
        if not viewer:
            ui.paragraph(
                context, layout, "Add a viewer or choose an object, to measure its seat and render for it."
            )
            layout.operator("curved_screen.add_viewer", icon="OUTLINER_OB_CAMERA")
            return
        layout.operator("curved_screen.look_through_viewer", icon="VIEW_CAMERA")
        try:
            seen = _sight(Pose(ScreenModel(obj, is_drawn=True).surface(), eye_of(viewer)))
        except CurvedScreenError as error:
            ui.paragraph(context, layout, str(error), "ERROR")
        else:
            _read_outs(context, layout, seen)


def _read_outs(context: Any, layout: Any, seen: Sight) -> None:
    across, down, steepest = (
        f"{math.degrees(angle):.1f}°" for angle in (*seen.field_of_view, seen.steepest_angle)
    )
    column = layout.column(align=True)
    ui.read_out(column, "Field of View", f"{across} × {down}")
    ui.read_out(column, "Nearest", ui.format_length(context, seen.nearest))
    ui.read_out(column, "Farthest", ui.format_length(context, seen.farthest))
    ui.read_out(column, "At Center", f"{seen.pixels_per_degree:.1f} px/°")
    ui.read_out(column, "At Worst", f"{seen.worst_pixels_per_degree:.1f} px/°")
    ui.read_out(column, "Steepest", f"{steepest} off axis")
    if seen.steepest_angle > math.pi / 2:
        ui.paragraph(context, layout, "Part of the display faces away from the viewer", "INFO")


class CURVED_SCREEN_PT_viewer_content(ScreenPanel):
    bl_label = "Content for the Viewer"
    bl_parent_id = "CURVED_SCREEN_PT_viewer"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return ScreenPanel.poll(context) and bool(viewer_of(context.object))

    def fill(self, context: Any, layout: Any) -> None:
        layout.use_property_decorate = False
        column, render = layout.column(), context.scene.render
        column.prop_search(context.object, "curved_screen_leave_out_name", context.blend_data, "collections")
        column.prop(render, "filepath", text="Output")
        row = column.row()
        row.active = not render.is_movie_format
        row.prop(render, "use_overwrite")
        column = layout.column(align=True)
        column.operator("curved_screen.render_content", icon="RENDER_STILL")
        frames = column.operator(
            "curved_screen.render_content", text="Render Animation", icon="RENDER_ANIMATION"
        )
        frames.animation = True
        column.operator("curved_screen.preview_content", icon="IMAGE_DATA")
        column = layout.column(align=True)
        column.operator("curved_screen.set_up_content_scene", icon="SCENE_DATA")
        column.operator("curved_screen.export_st_map", icon="EXPORT")
