"""A screen's list of attachments, and the panel of an attached object."""

from typing import Any

from ...host import ui
from ...host.family import descendants
from ...nodes.modifier import Inputs, find_modifier
from ...screen.ui import ScreenPanel
from ..groups.attach import BENT
from .attach import is_attached
from .record import attachment_of, mode_of, screen_of

_LISTED = 12
_ICONS = {"BEND": "MOD_SIMPLEDEFORM", "RIGID": "SNAP_NORMAL"}


def _mode_buttons(layout: Any, chosen: str | None = None) -> None:
    row = layout.row(align=True)
    for mode, icon in _ICONS.items():
        row.operator("curved_screen.attach", text=mode.title(), icon=icon, depress=mode == chosen).mode = mode


class CURVED_SCREEN_PT_attachments(ScreenPanel):
    bl_label = "Attachments"
    bl_order = 50

    def fill(self, context: Any, layout: Any) -> None:
        screen = context.object
        attached = [obj for obj in descendants(screen) if screen_of(obj) == screen]
        if len(context.selected_objects) > 1:
            layout.label(text="Attach the selection:")
        else:
            text = "Lay objects out as if the screen were flat. Select them, then Shift-click the screen."
            ui.paragraph(context, layout, text)
        _mode_buttons(layout)
        column = layout.column(align=True)
        for obj in attached[:_LISTED]:
            row = column.row()
            row.label(text=obj.name, icon=_ICONS[mode_of(obj)], translate=False)
            row.operator("curved_screen.detach", text="", icon="X", emboss=False).name = obj.name
        if len(attached) > _LISTED:
            column.label(text=f"and {len(attached) - _LISTED:,} more")


class CURVED_SCREEN_PT_attachment(ui.Panel):
    bl_label = "Attachment"
    bl_order = 19

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_attached(context.object)

    def fill(self, context: Any, layout: Any) -> None:
        obj = context.object
        owner = attachment_of(obj)
        if screen := screen_of(owner):
            via = "" if owner == obj else f', with "{owner.name}"'
            ui.paragraph(context, layout, f'On "{screen.name}"{via}', "LINKED")
        else:
            ui.paragraph(context, layout, "It is no longer a child of its screen.", "ERROR")
        if screen_of(obj):
            _mode_buttons(layout, mode_of(obj))
            if mode_of(obj) == "RIGID":
                ui.paragraph(context, layout, "After moving it, click Rigid to seat it on the curve again.")
        if modifier := find_modifier(obj, BENT):
            column = layout.column()
            for name in ("Tolerance", "Max Faces", "Subdivide"):
                Inputs(obj, BENT).draw(column, name)
            for message in (warning.message for warning in modifier.node_warnings):
                ui.paragraph(context, layout, message, "ERROR")
        layout.operator("curved_screen.detach", icon="X").name = obj.name
