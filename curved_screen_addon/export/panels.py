"""The Export panel."""

from typing import Any

from ..screen.ui import ScreenPanel, drawn_screen
from .operators import TARGETS


class CURVED_SCREEN_PT_export(ScreenPanel):
    bl_label = "Export"
    bl_order = 70

    def fill(self, context: Any, layout: Any) -> None:
        is_wall = drawn_screen(context).is_wall
        meshes, tables = layout.column(align=True), layout.column(align=True)
        places = [(meshes, "MESH_DATA")] * 3 + [(tables, "IMAGE_DATA"), (tables, "SPREADSHEET")]
        for (target, label, _), (column, icon) in zip(TARGETS, places, strict=True):
            if is_wall or target != "CABINETS":
                column.operator("curved_screen.export", text=f"{label}…", icon=icon).target = target
        if not is_wall:
            layout.operator("curved_screen.copy_cylinder_layer", icon="COPYDOWN")
