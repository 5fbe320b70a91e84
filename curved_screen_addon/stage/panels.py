"""The Stage panels. They show only for a wall, or for several screens."""

from bpy.types import UILayout

from ..blender import ui
from ..blender.context import Context, current, sure
from ..nodes.fields import Fields
from ..screen.model import is_wall
from ..screen.ui import active_screen
from .api import canvas_warnings
from .model import StageModel
from .operators import active_stage, newcomers


def _stage_now(_: object) -> StageModel | None:
    return active_stage(current())


_FIELDS = Fields(
    "curved_screen_stage",
    StageModel,
    active_stage,
    viewer_name=ui.name_picker("viewer", "Any object. Its origin is the eye", "objects", _stage_now),
    leave_out_name=ui.name_picker(
        "leave_out", "Real surroundings, which the content doesn't show", "collections", _stage_now
    ),
)


class CURVED_SCREEN_PT_make_stage(ui.Panel):
    bl_label = "Stage"
    bl_order = 15

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not active_stage(context) and (len(newcomers(context)) > 1 or is_wall(context.object))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        ui.paragraph(context, layout, "Select all screens of the show, and put them on one canvas.")
        column = layout.column(align=True)
        for text, choice in (("Make Stage", "AUDIENCE"), ("Make Stage, Packed", "PACKED")):
            sure(column.operator("curved_screen.add_stage", text=text)).layout = choice


class CURVED_SCREEN_PT_stage(ui.Panel):
    bl_label = "Stage"
    bl_order = 5
    active = staticmethod(active_stage)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        stage, layout.use_property_decorate = sure(active_stage(context)), False
        layout.operator("curved_screen.stage_show_canvas", text="View Canvas, {} × {}".format(*stage.canvas))
        row = layout.row(align=True)
        row.operator("curved_screen.stage_picture", text="Picture…", icon="FILEBROWSER")
        row.operator("curved_screen.stage_pixel_map", icon="TEXTURE")
        _FIELDS.draw(layout, "media_server")
        export = layout.operator("curved_screen.export", text="Export Show…", icon="EXPORT")
        sure(export).target = "STAGE_SHOW"
        if newcomers(context):
            layout.operator("curved_screen.stage_add", icon="ADD")
        for warning in canvas_warnings(sure(active_screen(context))):
            ui.paragraph(context, layout, warning, "ERROR")


class _StagePanel(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_stage"
    bl_options = {"DEFAULT_CLOSED"}
    active = staticmethod(active_stage)


class CURVED_SCREEN_PT_stage_layout(_StagePanel):
    bl_label = "Canvas and Outputs"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        stage, layout.use_property_decorate = sure(active_stage(context)), False
        _FIELDS.draw(layout, "layout")
        _FIELDS.draw(layout, "canvas")
        column, region = layout.column(align=True), stage.region(sure(active_screen(context)))
        column.operator(
            "curved_screen.stage_place", text=f"Place, now at {region.x}, {region.y}…", icon="TRACKER"
        )
        column.operator("curved_screen.stage_arrange", icon="SNAP_VERTEX")
        column.operator("curved_screen.stage_remove", icon="X")
        _FIELDS.draw(layout, "output_size")
        patch = stage.patch
        ui.read_out(layout, "Outputs", f"{len(patch.by_output)}, in {ui.counted(len(patch.parts), 'slice')}")


class CURVED_SCREEN_PT_stage_crew(_StagePanel):
    bl_label = "Cabling and Totals"

    @classmethod
    def visible(cls, context: Context) -> bool:
        stage = active_stage(context)
        return bool(stage and any(map(is_wall, stage.objects)))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        stage, layout.use_property_decorate = sure(active_stage(context)), False
        _FIELDS.draw(layout, "port_pixels", "cable_corner", "cable_direction")
        _FIELDS.draw(layout, "revision")
        column, ports = layout.column(align=True), stage.patch.ports
        cabinets, weight, largest, typical = stage.totals
        ui.read_out(column, "Ports", f"{sum(map(len, ports.values())):,}")
        ui.read_out(column, "Cabinets", f"{cabinets:,.0f}")
        for label, value, unit in (
            ("Weight", weight, "kg"),
            ("Max Power", largest, "W"),
            ("Typical", typical, "W"),
        ):
            if value:
                ui.read_out(column, label, f"{value:,.0f} {unit}")
