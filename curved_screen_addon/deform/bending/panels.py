"""The Bend panel."""

from typing import Any

from ...host import ui
from ...host.family import descendants
from ...host.scene import HELPER
from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import is_screen
from ..deformable import DEFORMABLE, advice, is_deformed
from ..groups.attach import BENT
from ..groups.bend import BEND
from .facade import Bend, is_bent
from .piece import leader_of, root_of


class CURVED_SCREEN_PT_bend(ui.Panel):
    bl_label = "Bend"
    bl_order = 20

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Screens and their attachments have a panel of their own."""
        obj = context.object
        return not obj or is_bent(obj) or not (is_screen(obj) or find_modifier(obj, BENT))

    def fill(self, context: Any, layout: Any) -> None:
        obj = context.object
        if not obj or not leader_of(obj):
            if is_bent(obj):
                ui.paragraph(context, layout, "The bend that this object followed has been deleted.", "ERROR")
                layout.operator("curved_screen.bend_remove", icon="X")
            elif not context.selected_objects:
                ui.paragraph(
                    context, layout, "Select a mesh, text or curve, or a parent of some, to bend it."
                )
            layout.operator("curved_screen.bend", icon="MOD_SIMPLEDEFORM")
            return
        bend = Bend(obj)
        root = root_of(bend.settings_object)
        if root != obj:
            ui.paragraph(context, layout, f'Bent as part of "{root.name}"', "LINKED")
        column = layout.column()
        for name, text in (
            ("Radius", None),
            ("Vertical Radius", "Vertical"),
            ("Amount", None),
            ("Facing", None),
            ("Keep Radius", None),
        ):
            bend.inputs.draw(column, name, text)
        for message in (*bend.warnings, *advice(obj, BEND)):
            ui.paragraph(context, layout, message, "ERROR")
        if any(map(_is_waiting, descendants(root))):
            button = layout.operator("curved_screen.bend", text="Bend New Children", icon="FILE_REFRESH")
            button.children = True
        column = layout.column(align=True)
        column.operator("curved_screen.bake", icon="MESH_DATA")
        column.operator("curved_screen.bend_remove", icon="X")


def _is_waiting(child: Any) -> bool:
    return child.type in DEFORMABLE and not (is_deformed(child) or is_screen(child) or child.get(HELPER))


class CURVED_SCREEN_PT_bend_division(ui.Panel):
    bl_label = "Division"
    bl_parent_id = "CURVED_SCREEN_PT_bend"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and leader_of(context.object))

    def fill(self, context: Any, layout: Any) -> None:
        obj, column = context.object, layout.column()
        for name in ("Tolerance", "Max Faces"):
            Bend(obj).inputs.draw(column, name)
        if find_modifier(obj, BEND):
            Inputs(obj, BEND).draw(column, "Subdivide")
