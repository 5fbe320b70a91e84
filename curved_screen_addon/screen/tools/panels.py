"""The Tools sub-panel."""

from typing import Any

from ..ui import ScreenPanel


class CURVED_SCREEN_PT_tools(ScreenPanel):
    bl_label = "Tools"
    bl_order = 80

    def fill(self, context: Any, layout: Any) -> None:
        column = layout.column()
        column.operator("curved_screen.pick_pixel", icon="EYEDROPPER")
        column.operator("curved_screen.make_collider", icon="RIGID_BODY")
        column.operator("curved_screen.bake", icon="MESH_DATA")
        column.separator()
        column.use_property_split = False
        column.prop(context.scene.curved_screen, "show_gizmos")
        column.prop(context.scene.curved_screen, "show_centre")
