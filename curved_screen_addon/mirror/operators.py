"""The buttons of the Mirror panel, and the rows of a symmetry that it shares with Adjust Last Operation."""

from collections.abc import Iterator
from itertools import compress
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, BoolVectorProperty, EnumProperty, IntProperty
from bpy.types import Event, Object, OperatorProperties, UILayout
from mathutils import Matrix

from ..blender import ui
from ..blender.checks import has
from ..blender.context import Context, sure
from ..blender.gpu_draw import region_at
from ..blender.handlers import flush
from ..blender.hierarchy import ATTACHMENT, HELPER, ancestors
from ..blender.preferences import SHORTCUTS, Shortcut
from ..blender.undo import store_whole_file
from ..blender.versions import brush_size
from ..core.symmetry import AXES, AXIAL_GROUPS, HELIX, RECTANGLE, WALLPAPER_GROUPS
from ..nodes.fields import field, given, takes
from ..nodes.setting import Setting
from ..nodes.socket_spec import Stored
from .mirror import Mirror, mirror_children, mirror_objects
from .picking import copy_under
from .rig import mirror_of
from .settings import SYMMETRIC, is_mirrored, mirror_parent_of
from .strokes import add_sketch, add_stroke

# Over the view's distance: the radius of a sketch's first line, about five pixels, and a wallpaper's first cell.
_FIRST_RADIUS, _FIRST_CELL = 0.004, 0.2


def active_mirror(context: Context) -> Mirror | None:
    parent = mirror_of(context.object)
    return Mirror(parent) if parent else None


def _view_size(context: Context, share: float) -> float | None:
    """Returns a share of the 3D view's distance, as a round number."""
    view = getattr(context.space_data, "region_3d", None)
    return float(f"{view.view_distance * share:.1g}") if view else None


def planes_field() -> Stored:
    """Defines three switches that read and set their owner's `axes`. The last one stays on."""
    return BoolVectorProperty(
        name="Axes",
        description="Reflect along this axis of the parent",
        options={"SKIP_SAVE"},
        get=lambda owner: [axis in owner.axes for axis in "XYZ"],  # type: ignore[attr-defined]
        set=lambda owner, flags: setattr(owner, "axes", "".join(compress("XYZ", flags)) or owner.axes),  # type: ignore[attr-defined]
    )


def cell_size_field() -> Stored:
    """Defines one length that reads and sets both sides of its owner's `cell`."""
    return field(
        Setting[float](Mirror.cell.socket_specs[0], label="Cell"),
        options={"SKIP_SAVE"},
        get=lambda owner: owner.cell[0],
        set=lambda owner, size: setattr(owner, "cell", (size, size)),
    )


def draw_symmetry(layout: UILayout, owner: object, group: str) -> None:
    """Draws the settings that count for this group."""
    if group == AXES:
        row = layout.row(heading="Axes", align=True)
        for index, axis in enumerate("XYZ"):
            row.prop(owner, "planes", index=index, text=axis, toggle=True)
    elif group in AXIAL_GROUPS:
        layout.prop(owner, "order")
    elif group == HELIX:
        for name in ("order", "turn", "rise", "growth"):
            layout.prop(owner, name)
    elif group in WALLPAPER_GROUPS:
        layout.prop(owner, "cell" if WALLPAPER_GROUPS[group][0] == RECTANGLE else "cell_size")
        layout.prop(owner, "repeat")


class _OnMirror(ui.ActiveOperator):
    """Works, in Object Mode, on the mirror that the active object is the parent of, or belongs to."""

    missing = "Select a mirror's parent or one of its children"
    active = staticmethod(active_mirror)

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        super().run(context)


class _NewMirror(ui.Operator):
    """Makes a mirror, whose symmetry shows in Adjust Last Operation. Subclasses write `make`."""

    planes: planes_field()
    cell_size: cell_size_field()

    if TYPE_CHECKING:
        group: str

    def make(self, context: Context, settings: dict[str, Stored]) -> Mirror:
        raise NotImplementedError

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        if not (is_mirrored(context.object) or "cell" in given(self, Mirror)):
            self.cell = (_view_size(context, _FIRST_CELL) or 1,) * 2
        return self.execute(context)

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "group")
        draw_symmetry(layout, self, self.group)
        layout.prop(self, "adopt")

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        settings = given(self, Mirror)
        if self.options.is_repeat and self.group != AXES:
            settings.pop("axes", None)
        parent = self.make(context, settings).parent
        # The copies are made now, so that the undo step holds them.
        flush()
        if singles := [obj.name for obj in parent.children_recursive if has(obj, SYMMETRIC)]:
            others = f", as are {len(singles) - 1} more" if len(singles) > 1 else ""
            weld = ", or click Weld" if self.group == AXES else ""
            self.report_info(f'"{singles[0]}" is its own mirror image{others}: move it aside{weld}')


@ui.in_object_menu(20, "MOD_MIRROR")
@takes(Mirror, options={"SKIP_SAVE"})
class CURVED_SCREEN_OT_mirror_objects(_NewMirror):
    """Mirror the selected objects across the 3D cursor, under a new parent that carries the plane"""

    bl_idname = "curved_screen.mirror_objects"
    bl_label = "Mirror Selected"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if any(_selected_parts(context)) else "Select the objects to mirror"

    def make(self, context: Context, settings: dict[str, Stored]) -> Mirror:
        return mirror_objects(
            sorted(_selected_parts(context), key=lambda obj: obj != context.object), **settings
        )


def _selected_parts(context: Context) -> Iterator[Object]:
    return (obj for obj in context.selected_objects if can_be_part(obj))


def can_be_part(obj: Object) -> bool:
    """Tells whether an object may join a mirror. An attachment goes where its screen goes."""
    return obj.type != "CAMERA" and not (has(obj, ATTACHMENT) or has(obj, HELPER))


@ui.in_object_menu(21)
@takes(Mirror, options={"SKIP_SAVE"})
class CURVED_SCREEN_OT_mirror_children(_NewMirror):
    """Show every descendant of the active object again, reflected in that object's X"""

    bl_idname = "curved_screen.mirror_children"
    bl_label = "Mirror Children"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.object else "Select the parent of what you want to mirror"

    def make(self, context: Context, settings: dict[str, Stored]) -> Mirror:
        return mirror_children(sure(context.object), **settings)


class CURVED_SCREEN_OT_mirror_add(_OnMirror):
    """Make the selected objects children of the active mirror, where they stand"""

    bl_idname = "curved_screen.mirror_add"
    bl_label = "Add Selected to Mirror"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if outsiders(context) else "Select objects, and then a part of the mirror"

    def work(self, context: Context, mirror: Mirror) -> None:
        mirror.add(outsiders(context))


def outsiders(context: Context) -> list[Object]:
    """Lists the selected objects that could join the active mirror."""
    if not (parent := mirror_of(context.object)):
        return []
    above = (parent, *ancestors(parent))
    return [obj for obj in _selected_parts(context) if obj not in above and parent not in ancestors(obj)]


class CURVED_SCREEN_OT_mirror_remove(_OnMirror):
    """Remove all copies and welds, and leave the parent and its children as they are"""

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
        where = "to the sketch" if mirror_of(context.object) else "to a new sketch at the 3D cursor"
        return f"Add a stroke {where}, and start drawing {tool}"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        parent = mirror_of(context.object)
        return "The sketch is hidden or excluded" if parent and not _can_draw_in(parent) else None

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        if not (parent := mirror_of(context.object)):
            sketch = add_sketch()
            parent, sketch.cell = sketch.parent, _view_size(context, _FIRST_CELL) or sketch.cell
        kind = self.kind.replace("_", "")
        is_first = all(child.type != kind for child in parent.children)
        radius = _view_size(context, _FIRST_RADIUS) if is_first else None
        ui.select_only(context, [add_stroke(parent, self.kind, radius)])
        bpy.ops.object.mode_set(mode="EDIT" if kind == "CURVE" else "PAINT_GREASE_PENCIL")
        if kind != "CURVE" and radius:
            _size_brush(context, radius)
        elif kind == "CURVE" and context.area and context.area.type == "VIEW_3D":
            bpy.ops.wm.tool_set_by_id(name="builtin.draw")


def _size_brush(context: Context, radius: float) -> None:
    """Sets the size of the Grease Pencil brush, unless that is in pixels and so follows the view already."""
    brush, name = brush_size(context.tool_settings) or (None, "size")
    if name != "size":
        setattr(brush, name, radius if name.endswith("radius") else 2 * radius)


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
    """Select the parent, which carries the mirror's plane and axis"""

    bl_idname = "curved_screen.mirror_select"
    bl_label = "Select Parent"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        parent = mirror_of(context.object)
        return "The parent is hidden" if parent and not parent.visible_get() else super().poll_reason(context)

    def work(self, context: Context, mirror: Mirror) -> None:
        ui.select_only(context, [mirror.parent])


@ui.in_object_menu(22)
class CURVED_SCREEN_OT_mirror_swap(ui.Operator):
    """Swap a part with its copy, to edit it on that side. Nothing changes on screen"""

    bl_idname = "curved_screen.mirror_swap"
    bl_label = "Work on This Side"
    # Adjust Last Operation would no longer have the pointer.
    bl_options = {"UNDO"}

    copy: IntProperty(
        name="Copy", description="Which of the copies, from 1", default=1, options={"SKIP_SAVE"}
    )
    use_pointer: BoolProperty(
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
            found = copy_under(context, (event.mouse_x - region.x, event.mouse_y - region.y))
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
