"""A screen's attachments, and the panel of one that has lost its screen."""

from typing import Literal

from bpy.types import Object, UILayout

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
    bl_order = 70
    bl_options = set()

    @classmethod
    def visible(cls, context: Context) -> bool:
        return super().visible(context) and bool(len(context.selected_objects) > 1 or _attached(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj, attached = sure(context.object), _attached(context)
        if is_attached(obj):
            _draw_active(context, layout, obj)
        elif len(context.selected_objects) > 1:
            layout.label(text="Attach the selection:")
            _mode_buttons(layout)
        column = layout.column(align=True)
        for each in attached[:_LISTED]:
            row = column.row()
            row.label(text=each.name, icon=_ICONS[mode_of(each)], translate=False)
            sure(row.operator("curved_screen.detach", text="", icon="X", emboss=False)).name = each.name
        if len(attached) > _LISTED:
            column.label(text=f"and {len(attached) - _LISTED:,} more")


def _attached(context: Context) -> list[Object]:
    screen = drawn_screen(context).object
    return [obj for obj in descendants(screen) if screen_of(obj) == screen]


def _draw_active(context: Context, layout: UILayout, obj: Object) -> None:
    if screen_of(obj):
        _mode_buttons(layout, mode_of(obj))
    elif owner := attachment_of(obj):
        ui.paragraph(context, layout, f'Attached with "{owner.name}"', "LINKED")
    if inputs := wrapping_of(obj):
        for warning in inputs.modifier.node_warnings:
            ui.paragraph(context, layout, warning.message, "ERROR")
        draw_obstacles(context, layout, [obj])
    sure(layout.operator("curved_screen.detach", icon="X")).name = obj.name


class CURVED_SCREEN_PT_attachment_quality(ui.Panel):
    bl_label = "Quality"
    bl_parent_id = "CURVED_SCREEN_PT_attachments"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(context.object and wrapping_of(context.object))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        inputs, column = sure(wrapping_of(sure(context.object))), layout.column()
        for name in ("Tolerance", "Max Faces", "Subdivide", "Max Angle", "Steady", "Divide in Steps"):
            inputs.draw(column, name)


class CURVED_SCREEN_PT_lost_attachment(ui.Panel):
    bl_label = "Attachment"
    bl_order = 1

    @classmethod
    def visible(cls, context: Context) -> bool:
        return is_attached(context.object) and not screen_of(attachment_of(context.object))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        ui.paragraph(context, layout, "It is no longer a child of a screen.", "ERROR")
        sure(layout.operator("curved_screen.detach", icon="X")).name = sure(context.object).name
