"""The Imported Sketch panel."""

from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.context import Context, sure
from ..mirror.settings import is_mirrored
from ..nodes.modifier import Inputs, find_modifier
from .groups import DRAWN_COLOR, DRAWN_THICKNESS, REVEAL, STROKES
from .settings import Sketch, root_of


class CURVED_SCREEN_PT_sketch(ui.Panel):
    bl_label = "Imported Sketch"
    bl_order = 17

    @classmethod
    def active(cls, context: Context) -> Object | None:
        return root_of(context.object)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = sure(context.object)
        sketch = Sketch(obj)
        if not sketch.found.strokes:
            ui.paragraph(context, layout, "This sketch was saved without any strokes.", icon="INFO")
            return
        is_editing = context.mode != "OBJECT"
        if obj != sketch.object:
            layout.operator(
                "curved_screen.sketch_select", text="Done" if is_editing else None, icon="FILE_PARENT"
            )
        for name in sketch.inputs.socket_specs:
            # A key made now would not show in the Timeline.
            if name != REVEAL.name or sketch.object.select_get():
                sketch.inputs.draw(layout, name)
        if not is_editing:
            layout.operator("curved_screen.edit_strokes", icon="EDITMODE_HLT")
            # A plane's own panel has the button.
            if not is_mirrored(obj):
                layout.operator("curved_screen.bake", icon="MESH_DATA")
        elif find_modifier(obj, STROKES):
            layout.label(text="Strokes that you draw:")
            for spec in (DRAWN_COLOR, DRAWN_THICKNESS):
                Inputs(obj, STROKES).draw(layout, spec.name, spec.name.split()[1])
