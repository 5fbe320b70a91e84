from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from mathutils import Matrix

from ..core.symmetry import Symmetry
from ..host import ui
from .drawing import add_sketch, add_stroke
from .mirror import Mirror, mirror_children, mirror_parent_of
from .properties import GROUP_ITEMS, ORDER_TIP, refused


class _OnMirror(ui.Operator):
    """Works on the mirror that the active object is the parent of, or belongs to."""

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if mirror_parent_of(context.object) else "Select a mirrored sketch or one of its strokes"


class CURVED_SCREEN_OT_mirror_children(ui.Operator):
    """Show every descendant of the active object again, reflected in that object's X"""

    bl_idname = "curved_screen.mirror_children"
    bl_label = "Mirror Children"

    axes: StringProperty(
        name="Axes", description="Any mix of X, Y and Z", default="X", options={"HIDDEN", "SKIP_SAVE"}
    )
    group: EnumProperty(
        name="Symmetry",
        description="How the strokes repeat",
        items=GROUP_ITEMS,
        options={"HIDDEN", "SKIP_SAVE"},
    )
    order: IntProperty(
        name="Order", description=ORDER_TIP, default=Symmetry().order, options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.object else "Select the parent of the strokes"

    def run(self, context: Any) -> None:
        given = filter(self.properties.is_property_set, ("axes", "group", "order"))
        mirror_children(context.object, **{name: getattr(self, name) for name in given})


class CURVED_SCREEN_OT_mirror_remove(_OnMirror):
    """Remove the copies, and leave the strokes as they are"""

    bl_idname = "curved_screen.mirror_remove"
    bl_label = "Remove Mirror"

    def run(self, context: Any) -> None:
        Mirror(mirror_parent_of(context.object)).remove()
        refused.clear()


class CURVED_SCREEN_OT_mirror_show_strokes(_OnMirror):
    """Show the strokes that Bake has hidden, to go on drawing. The baked objects stay"""

    bl_idname = "curved_screen.mirror_show_strokes"
    bl_label = "Show Strokes"

    def run(self, context: Any) -> None:
        Mirror(mirror_parent_of(context.object)).show_strokes()


class CURVED_SCREEN_OT_add_stroke(ui.Operator):
    """Add a stroke to the sketch and start drawing. Without a sketch, start one at the 3D cursor"""

    bl_idname = "curved_screen.add_stroke"
    bl_label = "New Stroke"
    # Without REGISTER: Adjust Last Operation would run it again, and throw away what was drawn.
    bl_options = {"UNDO"}

    kind: EnumProperty(
        name="Kind",
        description="What to draw with",
        items=[
            ("CURVE", "Curve", "Round tubes, which render and export as meshes"),
            ("GREASE_PENCIL", "Grease Pencil", "Flat lines, drawn with brushes"),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        tool = "a round tube" if properties.kind == "CURVE" else "with Grease Pencil"
        where = "to the sketch" if mirror_parent_of(context.object) else "to a new sketch at the 3D cursor"
        return f"Add a stroke {where}, and start drawing {tool}"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        parent = mirror_parent_of(context.object)
        return "The sketch is hidden or excluded" if parent and not _can_draw_in(parent) else None

    def run(self, context: Any) -> None:
        stroke = add_stroke(mirror_parent_of(context.object) or add_sketch().parent, self.kind)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        ui.select_only(context, [stroke])
        bpy.ops.object.mode_set(mode="EDIT" if self.kind == "CURVE" else "PAINT_GREASE_PENCIL")
        if self.kind == "CURVE" and context.area and context.area.type == "VIEW_3D":
            bpy.ops.wm.tool_set_by_id(name="builtin.draw")


def _can_draw_in(parent: Any) -> bool:
    """A new stroke joins the parent's collections, so the parent's own eye doesn't matter."""
    return bool(parent.visible_get() or parent.hide_get() or parent.hide_viewport)


class CURVED_SCREEN_OT_mirror_move_plane(_OnMirror):
    """Move the mirror's plane and axis to the 3D cursor, and leave the strokes where they are"""

    bl_idname = "curved_screen.mirror_move_plane"
    bl_label = "Plane to 3D Cursor"

    def run(self, context: Any) -> None:
        parent = mirror_parent_of(context.object)
        shift = context.scene.cursor.location - parent.matrix_world.translation
        Mirror(parent).move_plane(Matrix.Translation(shift) @ parent.matrix_world)


class CURVED_SCREEN_OT_mirror_select(_OnMirror):
    """Select the parent, which carries the mirror's plane and axis"""

    bl_idname = "curved_screen.mirror_select"
    bl_label = "Select Sketch"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        parent = mirror_parent_of(context.object)
        return "The parent is hidden" if parent and not parent.visible_get() else super().obstacle(context)

    def run(self, context: Any) -> None:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        ui.select_only(context, [mirror_parent_of(context.object)])
