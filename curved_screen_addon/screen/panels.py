"""The Screen panel, and its sub-panels for the shape."""

from typing import Any

from bl_ui.utils import PresetPanel
from bpy.types import Menu, UILayout

from ..blender import ui
from ..blender.context import Context, metres_per_unit, sure
from ..core.errors import Angle
from .applied_scale import applied_scale, is_animated, obstacle
from .groups.inputs import SIDES
from .groups.profile import JOINT
from .measures import Measures
from .model import is_wall
from .preset_menus import CURVED_SCREEN_PT_cabinet_presets, CURVED_SCREEN_PT_monitor_presets
from .presets import CABINETS, MONITORS
from .sections import Wing
from .table import read_table
from .ui import FIELDS, SECTION_FIELDS, ScreenPanel, active_screen, active_section, choices, drawn_screen

_PRESETS: dict[str, type[PresetPanel]] = {
    MONITORS: CURVED_SCREEN_PT_monitor_presets,
    CABINETS: CURVED_SCREEN_PT_cabinet_presets,
}
# The sidebar would cut these off.
_SHORT_LABELS = {"radius_vertical": "Vertical", "corner_radius": "Corners"}


def _has_uneven_centre(wall: Measures) -> bool:
    return any(kind == JOINT and 0 < column < wall.columns for kind, column, _ in read_table(wall.inputs))


class CURVED_SCREEN_PT_screen(ui.Panel):
    bl_label = ""
    bl_order = 10

    @classmethod
    def active(cls, context: Context) -> object:
        return active_screen(context)

    def draw_header(self, context: Any) -> None:
        screen = drawn_screen(context)
        title = screen.kind_info.label if screen.object == context.object else screen.object.name
        sure(self.layout).label(text=title)

    def draw_header_preset(self, context: Any) -> None:
        screen, layout = drawn_screen(context), sure(self.layout)
        if screen.object != context.object and screen.object.visible_get():
            layout.operator("curved_screen.select_screen", text="", icon="RESTRICT_SELECT_OFF", emboss=False)
        if presets := _PRESETS.get(screen.kind_info.presets):
            presets.draw_panel_header(self.layout)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        if screen.is_wall:
            _draw_wall_figures(context, layout, screen)
        is_uneven = screen.is_wall and _has_uneven_centre(screen)
        hidden = ("joint_angle", "arc_angle") if is_uneven else ()
        for names in screen.kind_info.rows:
            FIELDS.draw(layout, *(name for name in names if name not in hidden))
        if is_uneven:
            layout.operator("curved_screen.even_joints")
        is_scaled = any(abs(abs(each) - 1) > 1e-5 for each in screen.object.matrix_world.to_scale()[:])
        if screen.has_flat_state and (is_scaled or not screen.keep_radius):
            FIELDS.draw(layout, "keep_radius")
        for warning in screen.warnings:
            ui.paragraph(context, layout, warning, icon="ERROR")
        stored = screen.inputs.stored
        if (scale := applied_scale(stored)) and is_animated(stored, scale) and not obstacle(stored, scale):
            note = "The keyframes hold the sizes from before Apply Scale."
            ui.paragraph(context, layout, note, icon="INFO")
            layout.operator("curved_screen.scale_keyframes")
        layout.separator(factor=0.3)
        row = layout.row(align=True)
        commands = row.row(align=True)
        commands.context_pointer_set("object", screen.object)
        ui.draw_bake_and_export(commands)
        row.menu(CURVED_SCREEN_MT_tools.__name__, text="", icon="DOWNARROW_HLT")


def _draw_wall_figures(context: Context, layout: UILayout, wall: Measures) -> None:
    width, height = (ui.format_length(context, length) for length in wall.size)
    column = layout.column(align=True)
    ui.read_out(column, "Size", f"{width} × {height}")
    ui.read_out(column, "Radius", ui.format_length(context, wall.radius) if wall.radius else "Flat")
    ui.read_out(column, "Pixels", "{} × {}".format(*wall.resolution))


def _draw_pitch(layout: UILayout, screen: Measures) -> None:
    pitches, word = (screen.pitch_range, " to ") if screen.is_own_mesh else (screen.pitch, " × ")
    figures = dict.fromkeys(f"{pitch * metres_per_unit() * 1000:.3g}" for pitch in pitches)
    ui.read_out(layout, "Pixel Pitch", f"{word.join(figures)} mm")
    if screen.is_own_mesh:
        ui.read_out(layout, "Uneven By", f"{pitches[1] / max(pitches[0], 1e-30) - 1:.1%}")


class CURVED_SCREEN_MT_tools(Menu):
    bl_label = "Screen Tools"
    bl_description = "More to do with this screen"

    def draw(self, context: Any) -> None:
        if not active_screen(context):
            return
        layout, screen = sure(self.layout), drawn_screen(context)
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("curved_screen.attach", text="Attach Selected", icon="LINKED")
        layout.operator("curved_screen.pick_pixel", icon="EYEDROPPER")
        layout.operator("curved_screen.make_collider", icon="RIGID_BODY")
        if screen.is_smooth:
            layout.operator("curved_screen.copy_cylinder_layer", icon="COPYDOWN")
        if screen.has_flat_state:
            layout.separator()
            layout.prop(choices(context), "show_gizmos")
            layout.prop(choices(context), "show_centre")


class CURVED_SCREEN_PT_shape(ScreenPanel):
    bl_label = "Shape"
    bl_order = 30

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not is_wall(active_screen(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        for name in screen.kind_info.details:
            FIELDS.draw(layout, name, text=_SHORT_LABELS.get(name))
        if screen.is_smooth:
            layout.separator()
            FIELDS.draw(layout, "rating", "chord", "depth", "diagonal")
            FIELDS.draw(layout, "resolution")
        figures = layout.column(align=True)
        if screen.is_smooth:
            ui.read_out(figures, "In Inches", f"{screen.diagonal * metres_per_unit() / 0.0254:.1f}″ diagonal")
        else:
            ui.read_out(figures, "Size", " × ".join(ui.format_length(context, each) for each in screen.size))
        _draw_pitch(figures, screen)


class CURVED_SCREEN_PT_cabinet(ScreenPanel):
    bl_label = "Cabinet"
    bl_order = 35
    needs = "Columns"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        wall, layout.use_property_decorate = drawn_screen(context), False
        FIELDS.draw(layout, "cabinet_model", text="Model")
        FIELDS.draw(layout, "cabinet_size", text="Size", exact=True)
        FIELDS.draw(layout, "thickness", exact=True)
        for rows in (
            {"Cabinet Pixels X": "Pixels X", "Cabinet Pixels Y": "Y"},
            {"Concave Limit": "Max Concave", "Convex Limit": "Max Convex", "Joint Step": "Joint Step"},
            {"Cabinet Weight": "Weight (kg)", "Largest Power": "Max (W)", "Typical Power": "Typical (W)"},
        ):
            column = layout.column(align=True)
            for name, label in rows.items():
                wall.inputs.draw(column, name, label)
        column = layout.column(align=True)
        _draw_pitch(column, wall)
        ui.read_out(column, "Cabinets", f"{wall.cabinet_count:,}")
        if wall.cabinet_weight:
            ui.read_out(column, "Total Weight", f"{wall.weight:,.0f} kg")
            ui.read_out(column, "Per Column", f"up to {max(wall.column_weights):,.1f} kg")
        for label, watts in zip(("Max Power", "Typical"), wall.power, strict=True):
            if watts:
                ui.read_out(column, label, f"{watts / 1000:,.1f} kW")


class CURVED_SCREEN_PT_sections(ScreenPanel):
    bl_label = "Sections"
    bl_order = 40
    needs = "Amount"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen, active, rows = drawn_screen(context), active_section(context), layout.box().column(align=True)
        sections = screen.sections
        centre = sections.index(Wing(screen, 0))
        for place, section in enumerate(sections, -centre):
            name = f"{section.side.title()} {abs(place)}" if place else "Center"
            if screen.is_wall:
                text = f"{name}: {ui.counted(section.columns, 'column')}"
            else:
                text = f"{name}: {ui.format_length(context, section.width)}"
            row = rows.row(align=True)
            button = row.operator("curved_screen.choose_section", text=text, depress=section == active)
            sure(button).number = section.number
            if section.number:
                sure(row.operator("curved_screen.remove_section", text="", icon="X")).number = section.number
        row = layout.row(align=True)
        for side in SIDES:
            sure(row.operator("curved_screen.add_section", text=side, icon="ADD")).side = side.upper()
        if active and active.number:
            _draw_section(layout, active)
        if len(sections) > 1:
            column = layout.column(align=True)
            ui.read_out(column, "Full Width", ui.format_length(context, screen.size[0]))
            ui.read_out(column, "Ends Turn By", f"{Angle(screen.turn)}")


def _draw_section(layout: UILayout, section: Wing) -> None:
    if section.screen.is_wall:
        layout.use_property_decorate = False
        SECTION_FIELDS.draw(layout, "columns", "joint_angle")
    else:
        row = layout.row(align=True)
        # The field sets the pixels too, so it has no keyframe dot of Blender's until the width is animated.
        is_unkeyed = abs(section.number) == 1 and not Wing.width.is_stored(section)
        row.use_property_decorate = not is_unkeyed
        SECTION_FIELDS.draw(row, "width")
        if is_unkeyed:
            key = row.operator("curved_screen.key_section_width", text="", icon="DECORATE", emboss=False)
            sure(key).number = section.number
        SECTION_FIELDS.draw(layout, "radius")
    SECTION_FIELDS.draw(layout, "hinge", "gap")


class CURVED_SCREEN_PT_joints(ScreenPanel):
    bl_label = "Joints"
    bl_order = 36
    needs = "Columns"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        chosen, layout.use_property_decorate = choices(context), False
        FIELDS.draw(layout, "radius", "chord", "depth")
        row = layout.row(align=True)
        FIELDS.draw(row, "joint_list", text="")
        row.operator("curved_screen.paste_joints", text="", icon="PASTEDOWN")
        layout.operator("curved_screen.fit_arc", text="Nearest Buildable…", icon="SNAP_INCREMENT")
        ui.paragraph(context, layout, drawn_screen(context).joint_summary)
        column = layout.column(align=True)
        column.prop(chosen, "chosen_joints", placeholder="3-7, 10")
        column.prop(chosen, "chosen_angle")
        row = layout.row(align=True)
        row.operator("curved_screen.pick_joints", text="Pick", icon="EYEDROPPER")
        button = sure(row.operator("curved_screen.set_joints", text="Set"))
        button.joints, button.angle = chosen.chosen_joints, chosen.chosen_angle


class CURVED_SCREEN_PT_missing(ScreenPanel):
    bl_label = "Missing Cabinets"
    bl_order = 42
    needs = "Columns"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        chosen, layout.use_property_decorate = choices(context), False
        layout.operator("curved_screen.pick_cabinets", icon="EYEDROPPER")
        column = layout.column(align=True)
        column.prop(chosen, "chosen_columns", placeholder="11-12")
        column.prop(chosen, "chosen_rows", placeholder="5-8")
        row = layout.row(align=True)
        for text, restore in (("Remove", False), ("Put Back", True)):
            button = sure(row.operator("curved_screen.remove_cabinets", text=text))
            button.columns, button.rows, button.restore = chosen.chosen_columns, chosen.chosen_rows, restore
