"""A screen's list of attachments, and the panel of an attached object."""

from typing import Literal

from bpy.types import UILayout

from ...blender import ui
from ...blender.context import Context, sure
from ...blender.hierarchy import descendants
from ...screen.ui import ScreenPanel, drawn_screen
from ..deformable import wrapping_of
from ..obstacles import draw_obstacles
from .record import attachment_of, is_attached, mode_of, screen_of

_LISTED = 12
_ICONS: dict[str, Literal["MOD_SIMPLEDEFORM", "SNAP_NORMAL"]] = {
    "BEND": "MOD_SIMPLEDEFORM",
    "RIGID": "SNAP_NORMAL",
}


def _mode_buttons(layout: UILayout, chosen: str | None = None) -> None:
    row = layout.row(align=True)
    for mode, icon in _ICONS.items():
        button = row.operator("curved_screen.attach", text=mode.title(), icon=icon, depress=mode == chosen)
        sure(button).mode = mode


class CURVED_SCREEN_PT_attachments(ScreenPanel):
    bl_label = "Attachments"
    bl_order = 50

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        attached = [obj for obj in descendants(screen.object) if screen_of(obj) == screen.object]
        if len(context.selected_objects) > 1:
            layout.label(text="Attach the selection:")
        else:
            how = (
                "Lay objects out as if the screen were flat"
                if screen.has_flat_state
                else "Put objects at the display"
            )
            ui.paragraph(context, layout, f"{how}. Select them, then Shift-click the screen.")
        if not is_attached(context.object):
            _mode_buttons(layout)
        column = layout.column(align=True)
        for obj in attached[:_LISTED]:
            row = column.row()
            row.label(text=obj.name, icon=_ICONS[mode_of(obj)], translate=False)
            sure(row.operator("curved_screen.detach", text="", icon="X", emboss=False)).name = obj.name
        if len(attached) > _LISTED:
            column.label(text=f"and {len(attached) - _LISTED:,} more")


class CURVED_SCREEN_PT_attachment(ui.Panel):
    bl_label = "Attachment"
    bl_order = 1

    @classmethod
    def visible(cls, context: Context) -> bool:
        return is_attached(context.object)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = sure(context.object)
        owner = attachment_of(obj) or obj
        if screen := screen_of(owner):
            via = "" if owner == obj else f', with "{owner.name}"'
            ui.paragraph(context, layout, f'On "{screen.name}"{via}', "LINKED")
        else:
            ui.paragraph(context, layout, "It is no longer a child of its screen.", "ERROR")
        if screen_of(obj):
            _mode_buttons(layout, mode_of(obj))
        if inputs := wrapping_of(obj):
            for warning in inputs.modifier.node_warnings:
                ui.paragraph(context, layout, warning.message, "ERROR")
            draw_obstacles(context, layout, [obj])
        sure(layout.operator("curved_screen.detach", icon="X")).name = obj.name


class CURVED_SCREEN_PT_attachment_division(ui.Panel):
    bl_label = "Division"
    bl_parent_id = "CURVED_SCREEN_PT_attachment"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(context.object and wrapping_of(context.object))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        inputs, column = sure(wrapping_of(sure(context.object))), layout.column()
        for name in ("Tolerance", "Max Angle", "Max Faces", "Steady", "Subdivide"):
            inputs.draw(column, name)
