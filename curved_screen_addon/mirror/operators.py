"""The buttons of the Mirror panel."""

from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Object, OperatorProperties
from mathutils import Matrix

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.hierarchy import ancestors
from ..nodes.fields import given, takes
from .mirror import Mirror, mirror_children
from .settings import mirror_parent_of
from .strokes import add_sketch, add_stroke, last_curve

# The radius of a sketch's first tube, over the view's distance: about five pixels.
_FIRST_RADIUS = 0.004


def active_mirror(context: Context) -> Mirror | None:
    parent = mirror_parent_of(context.object)
    return Mirror(parent) if parent else None


class _OnMirror(ui.ActiveOperator):
    """Works, in Object Mode, on the mirror that the active object is the parent of, or belongs to."""

    missing = "Select a mirror's parent or one of its children"
    active = staticmethod(active_mirror)

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        super().run(context)


@takes(Mirror, options={"HIDDEN", "SKIP_SAVE"})
class CURVED_SCREEN_OT_mirror_children(ui.Operator):
    """Show every descendant of the active object again, reflected in that object's X"""

    bl_idname = "curved_screen.mirror_children"
    bl_label = "Mirror Children"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.object else "Select the parent of what you want to mirror"

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        mirror_children(sure(context.object), **given(self, Mirror))
        # The update makes the copies, so that the undo step holds them.
        context.view_layer.update()


class CURVED_SCREEN_OT_mirror_add(_OnMirror):
    """Make the selected objects children of the active mirror, where they stand"""

    bl_idname = "curved_screen.mirror_add"
    bl_label = "Add Selected to Mirror"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if outsiders(context) else "Select objects, and then the mirror's parent"

    def work(self, context: Context, mirror: Mirror) -> None:
        mirror.add(outsiders(context))


def outsiders(context: Context) -> list[Object]:
    """Lists the selected objects that could join the active mirror."""
    parent = mirror_parent_of(context.object)
    selected = context.selected_objects if parent else []
    return [obj for obj in selected if parent not in (obj, *ancestors(obj))]


class CURVED_SCREEN_OT_mirror_remove(_OnMirror):
    """Remove all copies, and leave the parent and its children as they are"""

    bl_idname = "curved_screen.mirror_remove"
    bl_label = "Remove Mirror"

    def work(self, context: Context, mirror: Mirror) -> None:
        mirror.remove()


class CURVED_SCREEN_OT_mirror_show_strokes(_OnMirror):
    """Show what Bake has hidden, to go on working. The baked objects are hidden, and kept"""

    bl_idname = "curved_screen.mirror_show_strokes"
    bl_label = "Back to Source"

    def work(self, context: Context, mirror: Mirror) -> None:
        mirror.show_strokes()
        ui.select_only(context, [mirror.parent] if mirror.parent.visible_get() else [])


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
    def description(cls, context: Any, properties: OperatorProperties) -> str:
        tool = "a round tube" if getattr(properties, "kind", "") == "CURVE" else "with Grease Pencil"
        where = "to the sketch" if mirror_parent_of(context.object) else "to a new sketch at the 3D cursor"
        return f"Add a stroke {where}, and start drawing {tool}"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        parent = mirror_parent_of(context.object)
        return "The sketch is hidden or excluded" if parent and not _can_draw_in(parent) else None

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        parent = mirror_parent_of(context.object) or add_sketch().parent
        view = getattr(context.space_data, "region_3d", None)
        radius = (
            float(f"{view.view_distance * _FIRST_RADIUS:.1g}") if view and not last_curve(parent) else None
        )
        stroke = add_stroke(parent, self.kind, radius)
        ui.select_only(context, [stroke])
        bpy.ops.object.mode_set(mode="EDIT" if self.kind == "CURVE" else "PAINT_GREASE_PENCIL")
        if self.kind == "CURVE" and context.area and context.area.type == "VIEW_3D":
            bpy.ops.wm.tool_set_by_id(name="builtin.draw")


def _can_draw_in(parent: Object) -> bool:
    """Tells whether a new stroke would show. It joins the parent's collections, whatever the parent's eye."""
    return bool(parent.visible_get() or parent.hide_get() or parent.hide_viewport)


class CURVED_SCREEN_OT_mirror_move_plane(_OnMirror):
    """Move the mirror's plane and axis to the 3D cursor, and leave the children where they are"""

    bl_idname = "curved_screen.mirror_move_plane"
    bl_label = "Plane to 3D Cursor"

    def work(self, context: Context, mirror: Mirror) -> None:
        parent = mirror.parent
        shift = context.scene.cursor.location - parent.matrix_world.translation
        mirror.move_plane(Matrix.Translation(shift) @ parent.matrix_world)  # type: ignore[arg-type]


class CURVED_SCREEN_OT_mirror_select(_OnMirror):
    """Stop drawing and select the parent, which carries the mirror's plane and axis"""

    bl_idname = "curved_screen.mirror_select"
    bl_label = "Select Parent"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        parent = mirror_parent_of(context.object)
        return "The parent is hidden" if parent and not parent.visible_get() else super().poll_reason(context)

    def work(self, context: Context, mirror: Mirror) -> None:
        ui.select_only(context, [mirror.parent])
