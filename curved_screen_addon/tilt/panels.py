"""The Imported Sketch panel."""

from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.context import Context, sure
from ..mirror.panels import draw_done
from ..mirror.pen import draw_pen, pen_of
from ..mirror.settings import is_mirrored, mirror_parent_of
from .groups import REVEAL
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
        for name in sketch.inputs.socket_specs:
            # A key made now would not show in the Timeline.
            if name != REVEAL.name or sketch.object.select_get():
                sketch.inputs.draw(layout, name)
        if context.mode != "OBJECT":
            if pen_of(obj):
                draw_pen(context, layout)
            if mirror_parent_of(obj):
                layout.operator("curved_screen.mirror_swap", icon="ARROW_LEFTRIGHT")
            draw_done(layout)
            return
        layout.operator("curved_screen.edit_strokes", icon="EDITMODE_HLT")
        if obj != sketch.object:
            layout.operator("curved_screen.sketch_select", icon="FILE_PARENT")
        # A plane's own panel has the buttons.
        if not is_mirrored(obj):
            ui.draw_bake_and_export(layout)
