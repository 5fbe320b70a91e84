"""The Stage panels. They show only for a wall, or for several screens."""

from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.context import Context, current, sure
from ..nodes.fields import Fields
from ..nodes.setting import View, computed
from ..nodes.socket_spec import SocketSpec
from ..picture.display import find_display
from ..screen.model import is_wall
from ..screen.ui import active_screen
from ..viewer.panels import draw_rendering
from .api import Stage, canvas_warnings
from .operators import active_stage, newcomers

_AT = SocketSpec(
    "Place",
    "Int",
    0,
    "This screen's upper left corner on the canvas, in pixels",
    0,
    ui_options={"subtype": "XYZ"},
)


class _Placed(View):
    screen: Object

    def __init__(self, screen: Object) -> None:
        self.screen = screen

    @computed(_AT, _AT)
    def place(self) -> tuple[int, int]:
        return Stage(self.screen, read_only=True).region(self.screen)[:2]

    @place.setter
    def _set_place(self, at: tuple[int, int]) -> None:
        Stage(self.screen).place(self.screen, *at)


def _stage_now(_: object) -> Stage | None:
    return active_stage(current())


_FIELDS = Fields(
    "curved_screen_stage",
    Stage,
    active_stage,
    viewer_name=ui.name_picker("viewer", "Any object. Its origin is the eye", "objects", _stage_now),
    leave_out_name=ui.name_picker(
        "leave_out", "Real surroundings, which the content doesn't show", "collections", _stage_now
    ),
)
_PLACE = Fields("curved_screen_place", _Placed, lambda c: _Placed(obj) if (obj := active_screen(c)) else None)


class CURVED_SCREEN_PT_stage(ui.Panel):
    bl_label = "Stage"
    bl_order = 15

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(active_stage(context) or len(newcomers(context)) > 1 or is_wall(context.object))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        if not (stage := active_stage(context)):
            ui.paragraph(context, layout, "Select all screens of the show, and put them on one canvas.")
            layout.operator("curved_screen.add_stage", icon="NODE_COMPOSITING")
            return
        screen = sure(active_screen(context))
        for warning in canvas_warnings(screen):
            ui.paragraph(context, layout, warning, "ERROR")
        if (display := find_display(screen)) and display.image:
            layout.template_icon(layout.icon(display.image), scale=5)
        layout.operator("curved_screen.stage_show_canvas", text="View Canvas, {} × {}".format(*stage.canvas))
        row = layout.row(align=True)
        row.operator("curved_screen.stage_picture", text="Picture…", icon="FILEBROWSER")
        row.operator("curved_screen.stage_pixel_map", icon="TEXTURE")
        if newcomers(context):
            layout.operator("curved_screen.stage_add", icon="ADD")
        layout.operator("curved_screen.export_show", text="Export Show…", icon="EXPORT")


class _StagePanel(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_stage"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(active_stage(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        self.show(context, layout, sure(active_stage(context)))

    def show(self, context: Context, layout: UILayout, stage: Stage) -> None:
        raise NotImplementedError


class CURVED_SCREEN_PT_stage_layout(_StagePanel):
    bl_label = "Canvas and Outputs"

    def show(self, context: Context, layout: UILayout, stage: Stage) -> None:
        _PLACE.draw(layout, "place")
        _FIELDS.draw(layout, "canvas")
        column = layout.column(align=True)
        column.operator("curved_screen.stage_arrange", icon="SNAP_VERTEX")
        column.operator("curved_screen.stage_remove", icon="X")
        _FIELDS.draw(layout, "output_size")
        outputs = stage.outputs()
        ui.read_out(
            layout,
            "Outputs",
            f"{len(outputs)}, in {ui.counted(sum(len(output.slices) for output in outputs), 'slice')}",
        )


class CURVED_SCREEN_PT_stage_crew(_StagePanel):
    bl_label = "Cabling and Totals"

    @classmethod
    def visible(cls, context: Context) -> bool:
        stage = active_stage(context)
        return bool(stage and any(map(is_wall, stage.objects)))

    def show(self, context: Context, layout: UILayout, stage: Stage) -> None:
        _FIELDS.draw(layout, "port_pixels", "cable_corner", "cable_direction")
        column, (largest, typical) = layout.column(align=True), stage.power
        ui.read_out(column, "Ports", f"{sum(map(len, stage.cabling().values())):,}")
        ui.read_out(column, "Cabinets", f"{sum(wall.cabinet_count for wall in stage.walls):,}")
        for label, value, unit in (
            ("Weight", stage.weight, "kg"),
            ("Max Power", largest, "W"),
            ("Typical", typical, "W"),
        ):
            if value:
                ui.read_out(column, label, f"{value:,.0f} {unit}")


class CURVED_SCREEN_PT_stage_content(_StagePanel):
    bl_label = "Content for a Viewer"

    def show(self, context: Context, layout: UILayout, stage: Stage) -> None:
        fields = getattr(context.scene, _FIELDS.name)
        layout.prop_search(fields, "viewer_name", context.scene, "objects", icon="HIDE_OFF")
        if stage.viewer:
            layout.prop_search(fields, "leave_out_name", context.blend_data, "collections")
            draw_rendering(context, layout, "curved_screen.stage_render_content")
            layout.operator("curved_screen.stage_preview_content", icon="IMAGE_DATA")
        else:
            ui.paragraph(context, layout, "Add or choose the camera for which the scene should look right.")
            layout.operator("curved_screen.stage_add_viewer", icon="OUTLINER_OB_CAMERA")
