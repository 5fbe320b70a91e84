"""The bend in Blender's own menus: Add Modifier, and the node editor's Add."""

from typing import Any

import bpy
from bpy.types import Event

from ...blender import ui
from ...blender.registry import in_menu
from ...core.errors import CurvedScreenError
from ..deformable import DEFORMABLE
from ..groups.bend import BEND


@in_menu("OBJECT_MT_modifier_add_deform")
def _draw_in_modifier_menu(menu: Any, context: Any) -> None:
    if context.object and context.object.type in DEFORMABLE:
        menu.layout.operator("curved_screen.bend", text=BEND.name, icon="MOD_SIMPLEDEFORM").another = True


@in_menu("NODE_MT_add")
def _draw_in_node_menu(menu: Any, context: Any) -> None:
    if _edited_tree(context):
        menu.layout.operator_context = "INVOKE_REGION_WIN"
        menu.layout.operator("curved_screen.add_bend_node")


def _edited_tree(context: Any) -> Any:
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname == "GeometryNodeTree" and not tree.library else None


class CURVED_SCREEN_OT_add_bend_node(ui.Operator):
    """Add a node that bends geometry round a true circle"""

    bl_idname = "curved_screen.add_bend_node"
    bl_label = BEND.name

    @classmethod
    def poll_reason(cls, context: Any) -> str | None:
        return None if _edited_tree(context) else "Open a Geometry Nodes tree"

    def run(self, context: Any) -> None:
        tree, group = _edited_tree(context), BEND.ensure()
        if group.contains_tree(tree):
            raise CurvedScreenError(f'"{tree.name}" is a part of the bend itself')
        for other in tree.nodes:
            other.select = False
        node = tree.nodes.active = tree.nodes.new("GeometryNodeGroup")
        node.node_tree, node.location, node.width = group, context.space_data.cursor_location, 200

    def invoke(self, context: Any, event: Event) -> ui.Result:
        context.space_data.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        result = self.execute(context)
        if "FINISHED" in result:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result
