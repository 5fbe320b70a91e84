"""Work on This Side, and the labels that say which side is real while a part is edited."""

import math
from typing import Any

import numpy as np
from bpy.props import BoolProperty, IntProperty
from bpy.types import Event, Object

from ..blender import ui
from ..blender.context import Context, current, sure
from ..blender.gpu_draw import draw_text, region_at
from ..blender.handlers import cache_of
from ..blender.preferences import SHORTCUTS, Shortcut
from ..blender.registry import in_viewport
from ..blender.undo import store_whole_file
from ..core.arrays import Array, transformed
from .hue import shows_something
from .mirror import Mirror, MirrorPart
from .picking import on_screen, part_under
from .reconcile import LastSync
from .settings import mirror_parent_of
from .weld import real_middle

_ORANGE, _GREY = (1, 0.65, 0.2, 1), (0.85, 0.85, 0.85, 1)
# With more copies than this, labels would bury the work, and only the original has one.
_MOST_LABELS = 7


def _middles(part: Object, parent: Object) -> Array:
    """Returns the middle of a part and of each of its copies, in the world."""
    middles = Mirror(parent).operations[:, :3] @ (*real_middle(part), 1)
    return transformed(middles, np.array(parent.matrix_world))


def _copy_under(context: Context, pointer: tuple[int, int]) -> tuple[Object, int] | None:
    """Finds the part under the pointer and which of its showings that is, or else the active part's nearest."""
    found = part_under(context, pointer)
    if found and context.mode != "OBJECT" and found.part.mode == "OBJECT":
        found = None
    part = found.part if found else context.object
    if not (part and (parent := mirror_parent_of(part.parent))):
        return None
    if not found:
        misses = on_screen(context, _middles(part, parent))[0] - pointer
    elif found.point and MirrorPart(part).way == "WELD":
        misses = _middles(part, parent) - found.point
    else:
        world = np.array(parent.matrix_world)
        copies = world @ Mirror(parent).operations @ np.linalg.pinv(world) @ np.array(part.matrix_world)
        misses = (copies - np.array(found.matrix)).reshape(-1, 16)
    return part, int(np.linalg.norm(misses, axis=1).argmin())


@ui.in_object_menu(22)
class CURVED_SCREEN_OT_mirror_swap(ui.Operator):
    """Swap a part with its copy, to edit it on that side. Nothing changes on screen"""

    bl_idname = "curved_screen.mirror_swap"
    bl_label = "Work on This Side"
    # Adjust Last Operation would no longer have the pointer.
    bl_options = {"UNDO"}

    copy: IntProperty(  # type: ignore[valid-type]
        name="Copy", description="Which of the copies, from 1", default=1, options={"SKIP_SAVE"}
    )
    use_pointer: BoolProperty(  # type: ignore[valid-type]
        name="Under the Pointer", description="Take the copy under the pointer", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if mirror_parent_of(context.object) else "Select a part of a mirror"

    def invoke(self, context: Any, event: Any) -> ui.Result:
        """Takes the copy under the pointer for the shortcut. A button waits for a click, if there are several."""
        if self.use_pointer:
            return self._swap_at(context, event)
        parent = mirror_parent_of(context.object.parent)
        if parent and len(context.objects_in_mode) < 2 and len(Mirror(parent).operations) == 2:
            return self.execute(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click the copy to work on, or press Esc")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event | None) -> ui.Result:
        if not event or event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"PASS_THROUGH" if event and event.type in _NAVIGATION else "RUNNING_MODAL"}
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        return self._swap_at(context, event) if event.type == "LEFTMOUSE" else {"CANCELLED"}

    def _swap_at(self, context: Context, event: Event) -> ui.Result:
        is_view = context.area and context.area.type == "VIEW_3D"
        if not (is_view and (region := region_at(context.area, event.mouse_x, event.mouse_y))):
            return {"CANCELLED"}
        with context.temp_override(region=region):
            found = _copy_under(context, (event.mouse_x - region.x, event.mouse_y - region.y))
        if not (found and found[1]):
            self.report_info(
                "This is the original already" if found else "There is no copy under the pointer"
            )
            return {"CANCELLED"}
        if context.mode == "OBJECT":
            ui.select_only(context, found[:1])
        context.view_layer.objects.active, self.copy = found
        return self.execute(context)

    def run(self, context: Context) -> None:
        part = sure(context.object)
        Mirror(mirror_parent_of(part.parent) or part).swap(part, self.copy)
        store_whole_file()


_NAVIGATION = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM")
SHORTCUTS.append(
    Shortcut(
        "Work on This Side", "Object Non-modal", CURVED_SCREEN_OT_mirror_swap.bl_idname, "Q",
        shift=True, alt=True, properties=(("use_pointer", True),),
    )
)  # fmt: skip


@in_viewport("POST_PIXEL")
def _label_sides() -> None:
    context = current()
    part = context.object
    if context.mode == "OBJECT" or not (part and sure(context.space_data.overlay).show_overlays):
        return
    parent = mirror_parent_of(part.parent)
    if not parent or parent not in cache_of(LastSync).wanted.mirrors or MirrorPart(part).way == "SINGLE":
        return
    if not (Mirror(parent).enabled and shows_something(part)):
        return
    places, _ = on_screen(context, _middles(part, parent))
    original, *copies = places.tolist()
    for place in copies if len(copies) <= _MOST_LABELS else ():
        # Seen along the plane's normal, a copy lies behind its original.
        if math.dist(place, original) > 40 * context.preferences.system.ui_scale:
            draw_text("Copy", place[0], place[1], _GREY, centered=True)
    draw_text("Original", original[0], original[1], _ORANGE, centered=True)
