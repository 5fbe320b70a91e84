"""The Screen panel, and its sub-panels for the shape."""

import math
from typing import Any

from ..facade.operators import draw_add_buttons
from ..host import ui
from ..host.scene import metres_per_unit
from .data_sheets.operators import CURVED_SCREEN_PT_cabinet_presets, CURVED_SCREEN_PT_monitor_presets
from .groups.screen_inputs import SIDES
from .measures import DrawnMeasures
from .model import is_screen
from .properties import refusal
from .ui import ScreenPanel


def _inputs(layout: Any, screen: DrawnMeasures, labels: dict[str, str | None]) -> None:
    column = layout.column(align=True)
    for name, label in labels.items():
        screen.inputs.draw(column, name, label)


def _views(layout: Any, context: Any, *names: str) -> None:
    column = layout.column(align=True)
    column.enabled = not context.object.library
    for name in names:
        column.prop(context.scene.curved_screen, name)


class CURVED_SCREEN_PT_screen(ui.Panel):
    bl_label = "Screen"
    bl_order = 10

    def draw_header_preset(self, context: Any) -> None:
        if is_screen(context.object):
            is_wall = DrawnMeasures(context.object).is_wall
            presets = CURVED_SCREEN_PT_cabinet_presets if is_wall else CURVED_SCREEN_PT_monitor_presets
            presets.draw_panel_header(self.layout)

    def fill(self, context: Any, layout: Any) -> None:
        if not is_screen(context.object):
            ui.paragraph(context, layout, "Select a screen to change it, or add one:")
            draw_add_buttons(layout.column(align=True))
            return
        screen = DrawnMeasures(context.object)
        if screen.is_wall:
            _inputs(layout, screen, {"Columns": None, "Rows": None})
            _inputs(layout, screen, {"Joint Angle": None, "Amount": None})
        else:
            _inputs(layout, screen, {"Width": None, "Height": None})
            _inputs(layout, screen, {"Radius": None, "Amount": None})
        for warning in screen.warnings:
            ui.paragraph(context, layout, warning, icon="ERROR")


class CURVED_SCREEN_PT_measures(ScreenPanel):
    bl_label = "Measures"
    bl_order = 30

    def fill(self, context: Any, layout: Any) -> None:
        screen = DrawnMeasures(context.object)
        layout.use_property_decorate = False
        _views(layout, context, "radius" if screen.is_wall else "rating", "arc_angle", "chord", "depth")
        if not screen.is_wall:
            _views(layout, context, "diagonal")
            _inputs(layout, screen, {"Resolution X": "Pixels X", "Resolution Y": "Y"})
        if message := refusal(screen):
            ui.paragraph(context, layout, message, icon="ERROR")
        figures = layout.column(align=True)
        has_wings = screen.left_wing.width or screen.right_wing.width
        if screen.is_wall or has_wings:
            ui.read_out(figures, "Total Turn", f"{math.degrees(screen.turn):.5g}°")
        ui.read_out(figures, "Total Width", ui.format_length(context, screen.size[0]))
        ui.read_out(figures, "Height", ui.format_length(context, screen.size[1]))
        pitches = dict.fromkeys(f"{pitch * metres_per_unit() * 1000:.3g}" for pitch in screen.pitch)
        ui.read_out(figures, "Pitch", f"{' × '.join(pitches)} mm")
        if screen.is_wall:
            ui.read_out(figures, "Pixels", "{} × {}".format(*screen.resolution))
            ui.read_out(figures, "Cabinets", f"{screen.cabinet_count:,}")
        if has_wings:
            ui.paragraph(context, layout, "Arc Angle, Chord and Depth leave out the wings.")


class CURVED_SCREEN_PT_cabinet(ScreenPanel):
    bl_label = "Cabinet"
    bl_order = 35

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_screen(context.object) and DrawnMeasures(context.object).is_wall

    def fill(self, context: Any, layout: Any) -> None:
        screen = DrawnMeasures(context.object)
        _inputs(layout, screen, {"Cabinet Width": "Width", "Cabinet Height": "Height", "Thickness": None})
        _inputs(layout, screen, {"Cabinet Pixels X": "Pixels X", "Cabinet Pixels Y": "Y"})
        layout.label(text="Largest Joint")
        _inputs(layout, screen, {"Concave Limit": "Concave", "Convex Limit": "Convex"})


class CURVED_SCREEN_PT_wings(ScreenPanel):
    bl_label = "Wings"
    bl_order = 40

    def fill(self, context: Any, layout: Any) -> None:
        screen = DrawnMeasures(context.object)
        layout.use_property_decorate = not screen.is_wall
        for side in SIDES:
            layout.label(text=side)
            size, rest = layout.column(), layout.column(align=True)
            rest.active = screen.inputs[f"{side} Width"] > 0
            if screen.is_wall:
                _views(size, context, f"{side.lower()}_columns")
                _views(rest, context, f"{side.lower()}_joint_angle")
            else:
                _inputs(size, screen, {f"{side} Width": "Width"})
                _inputs(rest, screen, {f"{side} Radius": "Radius"})
            _inputs(rest, screen, {f"{side} Hinge": "Hinge", f"{side} Gap": "Gap"})
        if screen.is_wall and (message := refusal(screen)):
            ui.paragraph(context, layout, message, icon="ERROR")


class CURVED_SCREEN_PT_details(ScreenPanel):
    bl_label = "Details"
    bl_order = 45

    def fill(self, context: Any, layout: Any) -> None:
        screen = DrawnMeasures(context.object)
        if not screen.is_wall:
            _inputs(layout, screen, {"Vertical Radius": "Vertical R", "Thickness": None, "Segments": None})
        screen.inputs.draw(layout, "Keep Radius")
