"""The Select Box tool also takes the source of each copy in the box."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Event, Object

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.evaluation import shown_points
from ..blender.handlers import cache_of
from ..blender.hierarchy import MESH_LIKE
from ..blender.meshes import vectors
from ..blender.preferences import SHORTCUTS, Shortcut
from ..core.arrays import Array
from .picking import on_screen, part_under
from .reconcile import LastSync
from .settings import ROLE, mirror_parent_of


def copied_into(context: Context, box: Array) -> set[Object]:
    """Finds the sources whose copies have a point between two corners in the view, or cover the middle of that."""
    low, high = box.min(axis=0), box.max(axis=0)
    depsgraph, found, reaching = context.evaluated_depsgraph_get(), set(), []
    for instance in depsgraph.object_instances:
        copy, shown = instance.parent, sure(instance.object)
        source = cast(Object, shown.original)
        if copy and copy.get(ROLE) and source not in found and mirror_parent_of(source):
            corners, _ = on_screen(context, np.array(shown.bound_box), instance.matrix_world)
            if not cast(Object, copy.original).visible_get(viewport=context.space_data):
                continue
            if ((low <= corners) & (corners <= high)).all():
                found.add(source)
            elif (corners.min(axis=0) <= high).all() and (low <= corners.max(axis=0)).all():
                reaching.append((source, instance.matrix_world.copy()))
    for source, matrix in reaching:
        if source not in found:
            places, _ = on_screen(context, _points(context, source), matrix)
            if ((low <= places) & (places <= high)).all(axis=1).any():
                found.add(source)
    if (middle := part_under(context, tuple(box.mean(axis=0).astype(int).tolist()))) and middle.is_copy:
        found.add(middle.part)
    return found


def _points(context: Context, source: Object) -> Array:
    if source.type in MESH_LIKE:
        return shown_points(source, context.evaluated_depsgraph_get())
    if isinstance(source.data, bpy.types.Curves):
        return vectors(source.data.position_data, "vector")
    return np.array(source.bound_box)


class CURVED_SCREEN_OT_mirror_select_box(bpy.types.Operator):
    """Select with a box, which also takes the originals of the mirrored copies in it"""

    bl_idname = "curved_screen.mirror_select_box"
    bl_label = "Box Select Copies"
    bl_options = {"UNDO", "INTERNAL"}

    mode: StringProperty(description="ADD or SUB, or nothing for the tool's own", options={"SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "OBJECT" and any(cache_of(LastSync).copies.values())

    def invoke(self, context: Any, event: Any) -> ui.Result:
        """Starts Blender's own box, and watches it."""
        tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
        self.mode = self.mode or tool.operator_properties("view3d.select_box").mode
        if self.mode not in ("SET", "ADD", "SUB"):
            return {"PASS_THROUGH"}
        self._corners, self._timer = [(event.mouse_region_x, event.mouse_region_y)], None
        bpy.ops.view3d.select_box("INVOKE_DEFAULT", wait_for_input=False, mode=self.mode)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event | None) -> ui.Result:
        event = sure(event)
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            sources = copied_into(context, np.array(self._corners))
            for source in sources:
                source.select_set(self.mode != "SUB")
            return {"FINISHED" if sources else "CANCELLED", "PASS_THROUGH"}
        if event.type in ("LEFTMOUSE", "RIGHTMOUSE") and event.value == "RELEASE":
            # Blender's box selects on this event, so ours waits for the next.
            self._corners.append((event.mouse_region_x, event.mouse_region_y))
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        elif event.type in ("ESC", "RIGHTMOUSE", "SPACE"):
            # The box is cancelled, or moved to where we can't tell.
            return {"CANCELLED", "PASS_THROUGH"}
        return {"PASS_THROUGH"}


SHORTCUTS.extend(
    Shortcut(
        label, "3D View Tool: Select Box", CURVED_SCREEN_OT_mirror_select_box.bl_idname, "LEFTMOUSE", "CLICK_DRAG",
        shift=mode == "ADD", ctrl=mode == "SUB", properties=(("mode", mode),), space="VIEW_3D",
    )
    for label, mode in (("Box select by copies", ""), ("Add by copies", "ADD"), ("Subtract by copies", "SUB"))
)  # fmt: skip
