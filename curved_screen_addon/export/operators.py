"""File > Export > Curved Screen, and Copy OpenXR Layer."""

import json
from pathlib import Path
from typing import cast

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Event, Menu, OperatorProperties, UILayout

from ..blender import ui
from ..blender.context import Context, current
from ..blender.files import file_name
from ..blender.registry import in_menu
from ..core.errors import CurvedScreenError
from ..screen.ui import ScreenOperator, active_screen, drawn_screen
from . import openxr
from .api import ExportView
from .targets import TARGETS, is_placed_by_default, with_suffix

_TIPS = {name: f"{target.description} ({target.suffixes[0]})" for name, target in TARGETS.items()}


class CURVED_SCREEN_OT_export(ScreenOperator):
    """Export the active screen or LED wall for another tool"""

    bl_idname = "curved_screen.export"
    bl_label = "Export Screen"
    bl_options = set()

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    target: EnumProperty(
        name="For",
        description="What to write",
        items=[(name, each.label, _TIPS[name]) for name, each in TARGETS.items()],
    )
    in_place: BoolProperty(
        name="In Place",
        description="Keep the screen's position and rotation in the scene, as part of a stage",
        options={"SKIP_SAVE"},
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for each in TARGETS.values() for suffix in each.suffixes),
        options={"HIDDEN"},
    )

    @classmethod
    def description(cls, context: object, properties: OperatorProperties | None) -> str:
        return _TIPS[properties.target] if properties.is_property_set("target") else str(cls.__doc__)

    def invoke(self, context: Context, event: Event) -> ui.Result:  # type: ignore[override]
        screen, folder = drawn_screen(context), Path(self.filepath or bpy.data.filepath).parent
        self.filepath = str(folder / f"{file_name(screen.object.name)}{TARGETS[self.target].suffixes[0]}")
        self.in_place, self.placed_for = is_placed_by_default(screen, self.target), self.target
        self.defaults = {name: is_placed_by_default(screen, name) for name in TARGETS}
        self.doubts = screen.warnings
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: object) -> bool:
        """The file's suffix follows the target, so that the browser warns of the right file."""
        if getattr(self, "placed_for", self.target) != self.target:
            self.in_place, self.placed_for = self.defaults[self.target], self.target
        path = Path(self.filepath)
        if not bpy.path.basename(self.filepath) or with_suffix(path, self.target) == path:
            return False
        self.filepath = self.filepath.removesuffix(path.name) + with_suffix(path, self.target).name
        return True

    def draw(self, context: object) -> None:
        layout = cast(UILayout, self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.column().prop(self, "target", expand=True)
        if TARGETS[self.target].has_place:
            layout.prop(self, "in_place")
        for doubt in self.doubts:
            ui.paragraph(current(), layout, doubt, "ERROR")

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        screen, is_set = ExportView(active_screen(context)), self.properties.is_property_set
        target = self.target if self.options.is_invoke or is_set("target") else None
        path = screen.export(self.filepath, target, in_place=self.in_place if is_set("in_place") else None)
        self.report_info(f'Exported "{path}"')
        self.warn(screen.warnings)


class CURVED_SCREEN_OT_copy_cylinder_layer(ScreenOperator):
    """Copy the radius, central angle, aspect ratio and pose of an OpenXR cylinder layer, as JSON"""

    bl_idname = "curved_screen.copy_cylinder_layer"
    bl_label = "Copy OpenXR Layer"
    bl_options = set()

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        try:
            return super().poll_reason(context) or openxr.poll_reason(drawn_screen(context))
        except CurvedScreenError as error:
            return str(error)

    def run(self, context: Context) -> None:
        context.window_manager.clipboard = json.dumps(
            ExportView(active_screen(context)).cylinder_layer(), indent=2
        )
        self.report_info("Copied the cylinder layer")


@in_menu("TOPBAR_MT_file_export")
def _draw_export_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(CURVED_SCREEN_OT_export.bl_idname, text="Curved Screen (.glb/.fbx/.obj/.png/.csv)")
