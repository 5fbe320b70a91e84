"""The Screen panel."""

from typing import Any

import bpy

from .. import ui


class CURVED_SCREEN_PT_screen(ui.Panel):
    bl_label = "Screen"
    bl_order = 10

    def fill(self, context: Any, layout: Any) -> None:
        ui.paragraph(context, layout, "Add a screen, or select one to change it.")


register, unregister = bpy.utils.register_classes_factory((CURVED_SCREEN_PT_screen,))
