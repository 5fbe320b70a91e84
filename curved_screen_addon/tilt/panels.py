"""The Sketch panel."""

from typing import Any

from ..host import ui
from .settings import Sketch, root_of


class CURVED_SCREEN_PT_sketch(ui.Panel):
    bl_label = "Sketch"
    bl_order = 40

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(root_of(context.object))

    def fill(self, context: Any, layout: Any) -> None:
        sketch = Sketch(context.object)
        found = sketch.found
        if not found.strokes:
            ui.paragraph(context, layout, "This sketch was saved without any strokes.", icon="INFO")
            return
        for name in sketch.inputs.ports:
            sketch.inputs.draw(layout, name)
        buttons = layout.column(align=True)
        buttons.operator("curved_screen.edit_strokes", icon="EDITMODE_HLT")
        buttons.operator("curved_screen.bake", icon="MESH_DATA")
        column = layout.column(align=True)
        column.label(text="Found in the file:")
        ui.read_out(column, "Strokes", f"{found.strokes:,}")
        ui.read_out(column, "Pairs", f"{found.pairs:,}")
        ui.read_out(column, "Planes", f"{found.planes:,}")
