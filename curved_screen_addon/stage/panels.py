"""The Stage panels. They show only for a wall, or for several screens."""

from bpy.props import StringProperty
from bpy.types import Object, PropertyGroup, UILayout

from ..blender import ui
from ..blender.context import Context, current
from ..nodes.fields import Fields
from ..nodes.setting import View, computed
from ..nodes.socket_spec import SocketSpec
from ..picture.display import find_display
from ..screen.kinds import WALL_KIND, kind_of
from ..screen.ui import active_screen
from ..viewer.panels import draw_rendering
from .api import Stage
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


def _picker(name: str, description: str, choices: str) -> object:
    """A view of one of the stage's data-blocks, by its name in this list of `bpy.data`."""

    def choose(_: PropertyGroup, text: str) -> None:
        stage, block = active_stage(current()), getattr(current().blend_data, choices).get(text)
        # The viewer's picker lists the screens too.
        if stage and block not in stage.objects:
            setattr(stage, name, block)

    return StringProperty(
        name=name.replace("_", " ").title(),
        description=description,
        get=lambda _: getattr(getattr(active_stage(current()), name, None), "name", ""),
        set=choose,
        options=set(),
    )


_FIELDS = Fields(
    "curved_screen_stage",
    Stage,
    active_stage,
    viewer_name=_picker("viewer", "Any object. Its origin is the eye", "objects"),
    leave_out_name=_picker("leave_out", "Real surroundings, which the content doesn't show", "collections"),
)
_PLACE = Fields("curved_screen_place", _Placed, lambda c: _Placed(obj) if (obj := active_screen(c)) else None)


class CURVED_SCREEN_PT_stage(ui.Panel):
    bl_label = "Stage"
    bl_order = 15

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(
            active_stage(context) or len(newcomers(context)) > 1 or kind_of(context.object) is WALL_KIND
        )

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        if not (stage := active_stage(context)):
            ui.paragraph(context, layout, "Select all screens of the show, and put them on one canvas.")
            layout.operator("curved_screen.add_stage", icon="NODE_COMPOSITING")
            return
        screen = active_screen(context)
        assert screen
        if (display := find_display(screen)) and display.image:
            layout.template_icon(layout.icon(display.image), scale=5)
        layout.operator("curved_screen.stage_show_canvas", text="View Canvas, {} × {}".format(*stage.canvas))
        row = layout.row(align=True)
        row.operator("curved_screen.stage_picture", text="Picture…", icon="FILEBROWSER")
        row.operator("curved_screen.stage_pixel_map", icon="TEXTURE")
        if newcomers(context):
            layout.operator("curved_screen.stage_add", icon="ADD")
        layout.operator("curved_screen.export_show", text="Export Show…", icon="EXPORT")


class _Part(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_stage"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(active_stage(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        stage = active_stage(context)
        assert stage
        self.show(context, layout, stage)

    def show(self, context: Context, layout: UILayout, stage: Stage) -> None:
        raise NotImplementedError


class CURVED_SCREEN_PT_stage_layout(_Part):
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
            f"{len(outputs)}, in {ui.counted(sum(len(each.slices) for each in outputs), 'slice')}",
        )


class CURVED_SCREEN_PT_stage_crew(_Part):
    bl_label = "Cabling and Totals"

    @classmethod
    def visible(cls, context: Context) -> bool:
        stage = active_stage(context)
        return bool(stage and any(kind_of(obj) is WALL_KIND for obj in stage.objects))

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


class CURVED_SCREEN_PT_stage_content(_Part):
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
