"""File > Import, drag and drop, and the Imported Sketch panel with its buttons."""

from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Event, Menu, Object, UILayout
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.registry import in_menu
from ..core.errors import CurvedScreenError
from ..mirror.panels import draw_done
from ..mirror.settings import is_mirrored, mirror_parent_of
from ..mirror.strokes import draw_pen, pen_of
from ..nodes.fields import takes
from .groups import REVEAL
from .importing import import_tilt, summary
from .settings import NOT_IMPORTED, Sketch, root_of

_UNSAVED: ui.Result = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}
_SWITCHES, _LOOKS = ("recover_mirrors", "grease_pencil", "camera"), ("shading", "shape", "glow")


@takes(Sketch, *_LOOKS)
class CURVED_SCREEN_OT_import_tilt(ui.Operator, ImportHelper):
    """Import Tilt Brush or Open Brush sketches as editable strokes, with their mirrors live again"""

    bl_idname = "curved_screen.import_tilt"
    bl_label = "Import Sketch"

    # The helper's own would be remembered, and the next import would take it for a dropped file.
    filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=_UNSAVED)
    directory: StringProperty(name="Folder", subtype="DIR_PATH", options=_UNSAVED)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_UNSAVED)
    filter_glob: StringProperty(default="*.tilt;data.sketch", options={"HIDDEN"})
    recover_mirrors: BoolProperty(
        name="Recover Mirrors",
        description="Keep one stroke of each mirrored pair and mirror it live, so that an edit changes both",
        default=True,
    )
    grease_pencil: BoolProperty(
        name="Grease Pencil", description="Make Grease Pencil objects instead of Curves"
    )
    camera: BoolProperty(name="Camera", description="Also add the camera that took the sketch's thumbnail")

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        """Imports a dropped file at once, and otherwise opens the file browser."""
        if self.filepath or self.directory:
            return self.execute(context)
        return cast(ui.Result, ImportHelper.invoke(self, context, sure(event)))

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in (*_SWITCHES, *_LOOKS):
            row = layout.row()
            row.active = not (self.grease_pencil and name in ("shape", "glow"))
            row.prop(self, name)

    def run(self, context: Context) -> None:
        picked = [Path(self.directory, file.name) for file in self.files if file.name]
        options = {name: getattr(self, name) for name in (*_SWITCHES, *_LOOKS)}
        roots: list[Object] = []
        paths = picked or [self.filepath or self.directory]
        self.run_on_each(paths, lambda path: roots.append(cast(Object, import_tilt(path, **options))))
        # An edit mode's undo step wouldn't hold the new objects.
        ui.leave_mode(context)
        ui.select_only(context, roots)
        if self.options.is_invoke and not self.options.is_repeat:
            ui.show_in_view(context, [obj for root in roots for obj in Sketch(root).stroke_objects])
            _show_colors(context.screen)
        self.report_info(f"Imported {'; '.join(map(summary, roots))}")


def _show_colors(screen: bpy.types.Screen) -> None:
    """Changes the largest view to Material Preview. Solid shading doesn't show the strokes' colors."""
    views = [area for area in screen.areas if area.type == "VIEW_3D"] if screen else []
    if views:
        space = max(views, key=lambda area: area.width * area.height).spaces.active
        if isinstance(space, bpy.types.SpaceView3D) and space.shading.type == "SOLID":
            space.shading.type = "MATERIAL"


class _OnSketch(ui.ActiveOperator):
    missing = "Select a part of an imported sketch"

    @classmethod
    def active(cls, context: Context) -> Object | None:
        return root_of(context.object)


class CURVED_SCREEN_OT_edit_strokes(_OnSketch):
    """Edit all strokes of the sketch at once. Their mirrored copies follow"""

    bl_idname = "curved_screen.edit_strokes"
    bl_label = "Edit Strokes"

    def work(self, context: Context, root: Object) -> None:
        ui.leave_mode(context)
        editable = [
            obj
            for obj in Sketch(root).stroke_objects
            if obj.visible_get() and obj.data and obj.data.is_editable
        ]
        if not editable:
            raise CurvedScreenError(f'"{root.name}" shows no strokes that can be edited')
        # The last becomes the active one, which the Draw tool adds to.
        editable.sort(key=lambda obj: (obj == context.object, is_mirrored(obj.parent)))
        # The Timeline shows the keys of Reveal only while the root is selected.
        ui.select_only(context, [root, *editable] if root.visible_get() else editable)
        bpy.ops.object.mode_set(mode="EDIT")


class CURVED_SCREEN_OT_sketch_select(_OnSketch):
    """Select the whole sketch, whose keyframes the Timeline then shows"""

    bl_idname = "curved_screen.sketch_select"
    bl_label = "Select Whole Sketch"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        root = root_of(context.object)
        return "The sketch is hidden" if root and not root.visible_get() else super().poll_reason(context)

    def work(self, context: Context, root: Object) -> None:
        ui.leave_mode(context)
        ui.select_only(context, [root])


class CURVED_SCREEN_FH_tilt(bpy.types.FileHandler):
    bl_idname = "CURVED_SCREEN_FH_tilt"
    bl_label = "Tilt Brush Sketch"
    bl_import_operator = CURVED_SCREEN_OT_import_tilt.bl_idname
    bl_file_extensions = ".tilt"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(poll_file_object_drop(context))


@in_menu("TOPBAR_MT_file_import")
def import_menu(menu: Menu, context: Context) -> None:
    sure(menu.layout).operator(CURVED_SCREEN_OT_import_tilt.bl_idname, text="Tilt Brush / Open Brush (.tilt)")


class CURVED_SCREEN_PT_sketch(ui.Panel):
    bl_label = "Imported Sketch"
    bl_order = 17

    @classmethod
    def active(cls, context: Context) -> Object | None:
        return root_of(context.object)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = sure(context.object)
        sketch = Sketch(obj)
        if left_out := sketch.object.get(NOT_IMPORTED):
            ui.paragraph(context, layout, f"Its {left_out} were not imported.", icon="INFO")
        if not sketch.found.strokes:
            ui.paragraph(context, layout, "This sketch was saved without any strokes.", icon="INFO")
            return
        for name in sketch.inputs.socket_specs:
            # A key made now would not show in the Timeline.
            if name != REVEAL.name or sketch.object.select_get():
                sketch.inputs.draw(layout, name)
        if context.mode != "OBJECT":
            if pen_of(obj):
                draw_pen(context, layout)
            if mirror_parent_of(obj):
                layout.operator("curved_screen.mirror_swap", icon="ARROW_LEFTRIGHT")
            draw_done(layout)
            return
        layout.operator("curved_screen.edit_strokes", icon="EDITMODE_HLT")
        if obj != sketch.object:
            layout.operator("curved_screen.sketch_select", icon="FILE_PARENT")
        # A plane's own panel has the buttons.
        if not is_mirrored(obj):
            ui.draw_bake_and_export(layout)
