"""A click on a copy, or a box round it, selects its source. In Edit Mode on Curves, a click selects the point."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from bpy.props import BoolProperty, StringProperty
from bpy.types import Curves, Depsgraph, Event, Object
from mathutils import Matrix, Vector

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.evaluation import shown_points
from ..blender.gpu_draw import pointer_ray
from ..blender.handlers import cache_of
from ..blender.hierarchy import MESH_LIKE
from ..blender.meshes import read, vectors
from ..blender.preferences import SHORTCUTS, Shortcut
from ..core.arrays import Array, transformed
from .mirror import Mirror, MirrorPart
from .reconcile import LastSync
from .settings import ROLE, mirror_parent_of
from .weld import real_middle

Pixel = tuple[int, int]
# In pixels: how near a thin source, and how near a point, a click has to be.
_SOURCE_REACH, _POINT_REACH = 4, 20


class Showing(NamedTuple):
    """One place at which a part is shown, and the point at which a ray has met it."""

    part: Object
    matrix: Matrix
    is_copy: bool
    point: Vector | None = None


def part_under(context: Context, pointer: Pixel) -> Showing | None:
    """Finds the part of a mirror that is the nearest thing under the pointer, itself or as a copy."""
    depsgraph = context.evaluated_depsgraph_get()
    if pencil := _pencil_under(context, depsgraph, pointer):
        return pencil
    x, y = pointer
    for right, up in ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)):
        ray = pointer_ray(context.region, (x + right * _SOURCE_REACH, y + up * _SOURCE_REACH))
        is_hit, point, _, _, obj, matrix = context.scene.ray_cast(depsgraph, *ray)
        if is_hit and obj:
            source = _source_shown(depsgraph, obj, matrix)
            part = source or obj
            return Showing(part, matrix, bool(source), point) if mirror_parent_of(part.parent) else None
    return None


def _source_shown(depsgraph: Depsgraph, obj: Object, matrix: Matrix) -> Object | None:
    """Finds the source of the instance that a ray has hit. What a source instances in turn stands for that source."""
    for instance in depsgraph.object_instances:
        copy = instance.parent.original if instance.parent else None
        if copy and instance.matrix_world == matrix and isinstance(copy, Object) and copy.get(ROLE) == "copy":
            sources = copy.instance_collection.objects[:] if copy.instance_collection else []
            instancers = (
                s for s in sources if s.instance_collection and obj in s.instance_collection.all_objects[:]
            )
            return obj if mirror_parent_of(obj) else next((s for s in instancers if not s.get(ROLE)), None)
    return None


def _instances(depsgraph: Depsgraph, kind: str) -> Iterator[tuple[Object, Matrix, bool]]:
    """Yields each showing of an object of this type in a mirror, and whether it is a copy."""
    for instance in depsgraph.object_instances:
        obj = instance.object.original if instance.object and instance.object.type == kind else None
        if isinstance(obj, Object) and mirror_parent_of(obj) and obj.visible_get():
            yield obj, instance.matrix_world.copy(), bool(instance.parent and instance.parent.get(ROLE))


def on_screen(context: Context, points: Array, matrix: Matrix | None = None) -> tuple[Array, Array]:
    """Returns each point's place in the view, infinite behind the eye, and how many pixels a unit is there."""
    view, size = context.region_data, np.array([context.region.width, context.region.height]) / 2
    matrix = matrix or Matrix()
    clip = np.column_stack([points, np.ones(len(points))]) @ np.array(view.perspective_matrix @ matrix).T
    depth = np.maximum(clip[:, 3], 1e-9)
    places = np.where(clip[:, 3:] > 0, (clip[:, :2] / depth[:, None] + 1) * size, np.inf)
    return places, view.window_matrix[0][0] * size[0] * matrix.median_scale / depth


def _misses(context: Context, points: Array, matrix: Matrix, pointer: Pixel) -> tuple[Array, Array]:
    """Returns each point's distance from the pointer in pixels, and how many pixels a unit is there."""
    places, scales = on_screen(context, points, matrix)
    return np.linalg.norm(places - pointer, axis=1), scales


def _pencil_under(context: Context, depsgraph: Depsgraph, pointer: Pixel) -> Showing | None:
    """Finds the Grease Pencil object whose copy is under the pointer. Rays pass through those."""
    for obj, matrix, is_copy in _instances(depsgraph, "GREASEPENCIL"):
        for layer in getattr(obj.data, "layers", ()) if is_copy else ():
            frame = layer.current_frame()
            attributes = frame.drawing.attributes if frame and not layer.hide else {}
            if "position" in attributes and "radius" in attributes:
                points = vectors(attributes["position"].data, "vector")
                misses, scales = _misses(context, points, matrix @ layer.matrix_local, pointer)
                if (misses < read(attributes["radius"].data, "value") * scales + 2 * _SOURCE_REACH).any():
                    return Showing(obj, matrix, is_copy)
    return None


def middles(part: Object, parent: Object) -> Array:
    """Returns the middle of a part and of each of its copies, in the world."""
    middles = Mirror(parent).operations[:, :3] @ (*real_middle(part), 1)
    return transformed(middles, np.array(parent.matrix_world))


def copy_under(context: Context, pointer: tuple[int, int]) -> tuple[Object, int] | None:
    """Finds the part under the pointer and which of its showings that is, or else the active part's nearest."""
    found = part_under(context, pointer)
    if found and context.mode != "OBJECT" and found.part.mode == "OBJECT":
        found = None
    part = found.part if found else context.object
    if not (part and (parent := mirror_parent_of(part.parent))):
        return None
    if not found:
        misses = on_screen(context, middles(part, parent))[0] - pointer
    elif found.point and MirrorPart(part).way == "WELD":
        misses = middles(part, parent) - found.point
    else:
        world = np.array(parent.matrix_world)
        copies = world @ Mirror(parent).operations @ np.linalg.pinv(world) @ np.array(part.matrix_world)
        misses = (copies - np.array(found.matrix)).reshape(-1, 16)
    return part, int(np.linalg.norm(misses, axis=1).argmin())


def _pick_point(context: Context, pointer: Pixel, *, extend: bool) -> bool:
    """Selects the point of Curves whose copy was clicked. Blender draws those, but picks only originals."""
    best: tuple[float, Curves | None, int] = _POINT_REACH * context.preferences.system.ui_scale, None, 0
    for obj, matrix, is_copy in _instances(context.evaluated_depsgraph_get(), "CURVES"):
        if obj.mode == "EDIT" and isinstance(obj.data, Curves) and obj.data.points:
            misses, _ = _misses(context, vectors(obj.data.position_data, "vector"), matrix, pointer)
            if misses.min() < best[0]:
                best = misses.min(), obj.data if is_copy else None, int(misses.argmin())
    _, curves, index = best
    if not curves:
        return False
    if not extend:
        bpy.ops.curves.select_all(action="DESELECT")
    # Without the attribute, everything is selected.
    if selection := curves.attributes.get(".selection"):
        if selection.domain == "CURVE":
            starts = read(curves.curve_offset_data, "value", dtype=np.int32)
            index = int(np.searchsorted(starts, index, "right")) - 1
        item = selection.data[index]
        item.value = not item.value
    curves.update_tag()
    return True


class CURVED_SCREEN_OT_mirror_pick(bpy.types.Operator):
    """Select the original of the mirrored copy under the pointer"""

    bl_idname = "curved_screen.mirror_pick"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    extend: BoolProperty(name="Extend", description="Add to the selection", options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        """Takes a click on a copy, and passes any other on to Blender."""
        keys = context.window_manager.keyconfigs.active.preferences
        button = f"{getattr(keys, 'select_mouse', 'LEFT')}MOUSE"
        if event and event.type == button and cache_of(LastSync).wanted.mirrors:
            pointer = event.mouse_region_x, event.mouse_region_y
            if context.region_data and self._pick(context, pointer):
                return {"FINISHED"}
        return {"PASS_THROUGH"}

    def _pick(self, context: Context, pointer: Pixel) -> bool:
        if context.mode != "OBJECT":
            return _pick_point(context, pointer, extend=self.extend)
        found = part_under(context, pointer)
        if not (found and found.is_copy) or (source := found.part).hide_select or not source.visible_get():
            return False
        if self.extend and source == context.object and source.select_get():
            source.select_set(False)
        else:
            kept = context.selected_objects if self.extend else []
            ui.select_only(context, [*kept, source])
        return True


SHORTCUTS.extend(
    Shortcut(label, keymap, CURVED_SCREEN_OT_mirror_pick.bl_idname, key, value, shift, (("extend", shift),))
    for keymap in ("Object Mode", "Curves")
    for key, value in (("LEFTMOUSE", "CLICK"), ("RIGHTMOUSE", "PRESS"))
    for label, shift in (("Select by a copy", False), ("Add to the selection by a copy", True))
)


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
        return context.mode == "OBJECT" and bool(cache_of(LastSync).wanted.rigs)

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
