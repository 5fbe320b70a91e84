"""File > Import, drag and drop, and the buttons of the Imported Sketch panel."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Event, Menu, Object
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.registry import in_menu
from ..core.errors import CurvedScreenError
from ..mirror.settings import is_mirrored
from ..nodes.fields import takes
from .importing import import_tilt, summary
from .settings import Sketch, root_of

_UNSAVED: ui.Result = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}


@takes(Sketch, "shape", "shading", "glow")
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

    if TYPE_CHECKING:
        glow: float
        shape: str
        shading: str

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        """Imports a dropped file at once, and otherwise opens the file browser."""
        if self.filepath or self.directory:
            return self.execute(context)
        return cast(ui.Result, ImportHelper.invoke(self, context, sure(event)))

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "recover_mirrors")
        layout.prop(self, "grease_pencil")
        layout.prop(self, "camera")
        layout.prop(self, "shading")
        column = layout.column()
        column.active = not self.grease_pencil
        column.prop(self, "shape")
        column.prop(self, "glow")

    def run(self, context: Context) -> None:
        picked = [Path(self.directory, file.name) for file in self.files if file.name]
        options = (self.recover_mirrors, self.shape, self.shading, self.grease_pencil)
        roots: list[Object] = []
        self.run_on_each(
            picked or [self.filepath or self.directory],
            lambda path: roots.append(
                cast(Object, import_tilt(path, *options, camera=self.camera, glow=self.glow))
            ),
        )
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
