"""The Imported Sketch panel."""

from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.context import Context, sure
from ..mirror.panels import draw_done
from ..mirror.pen import Pen, draw_pen
from ..mirror.settings import is_mirrored, mirror_parent_of
from ..nodes.fields import Fields
from .groups import REVEAL
from .pen import pen_of
from .settings import Sketch, root_of

_PEN = Fields("curved_screen_sketch_pen", Pen, lambda context: pen_of(context.object))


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
                draw_pen(context, layout, _PEN, "curved_screen.sketch_recolor")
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
