"""The Bake and Export panel of a screen."""

from bpy.types import UILayout

from ..blender.context import Context, sure
from ..screen.ui import ScreenPanel, drawn_screen
from ..viewer.content_scene import screen_of_scene
from . import openxr
from .targets import targets_of


class CURVED_SCREEN_PT_export(ScreenPanel):
    bl_label = "Bake and Export"
    bl_order = 70

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not screen_of_scene(context)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        screen = drawn_screen(context)
        row = layout.row()
        row.context_pointer_set("object", screen.object)
        row.operator("curved_screen.bake", icon="OBJECT_DATA")
        column = layout.column(align=True)
        for name, target in targets_of(type(screen)).items():
            if not target.refusal(screen):
                button = column.operator("curved_screen.export", text=f"{target.label}…", icon=target.icon)
                sure(button).target = name
        layout.operator("curved_screen.export_runtime", text="Run Time…", icon="PLAY")
        if not openxr.layer_refusal(screen):
            layout.operator("curved_screen.copy_cylinder_layer", icon="COPYDOWN")
