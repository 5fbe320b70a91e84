"""File > Export > Curved Screen, and Copy OpenXR Layer."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..core.errors import CurvedScreenError
from ..host.registry import in_menu
from ..screen.ui import ScreenOperator
from . import openxr
from .view import SUFFIXES, ExportView, with_suffix

TARGETS = [
    ("GLTF", "glTF", "The curved screen with its picture, for the web and game engines (.glb)"),
    ("NDISPLAY", "Unreal nDisplay", "The display in centimeters, Z up, with both UV maps (.fbx)"),
    ("DISGUISE", "disguise", "The display in meters, Y up and centered (.obj)"),
    ("PIXEL_MAP", "Pixel Map", "The test picture at the screen's own resolution (.png)"),
    ("CABINETS", "Cabinet List", "Each cabinet's pixels, position and heading, for a spreadsheet (.csv)"),
]


class CURVED_SCREEN_OT_export(ScreenOperator):
    """Export the active screen or LED wall for another tool"""

    bl_idname = "curved_screen.export"
    bl_label = "Export Screen"
    bl_options: set[Any] = set()

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    target: EnumProperty(name="For", description="What to write", items=TARGETS)
    in_place: BoolProperty(
        name="In Place",
        description="Keep the screen's position and rotation in the scene, as part of a stage",
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffixes in SUFFIXES.values() for suffix in suffixes),
        options={"HIDDEN"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        tips = {target: tip for target, _, tip in TARGETS}
        return tips[properties.target] if properties.is_property_set("target") else str(cls.__doc__)

    def invoke(self, context: Any, event: Any) -> Any:
        folder = Path(self.filepath or bpy.data.filepath).parent
        self.filepath = str(folder / f"{bpy.path.clean_name(context.object.name)}{SUFFIXES[self.target][0]}")
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """The file's suffix follows the target, so that the browser warns of the right file."""
        path = Path(self.filepath)
        if not bpy.path.basename(self.filepath) or with_suffix(path, self.target) == path:
            return False
        self.filepath = self.filepath.removesuffix(path.name) + with_suffix(path, self.target).name
        return True

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.column().prop(self, "target", expand=True)
        if self.target in ("GLTF", "NDISPLAY", "DISGUISE"):
            layout.prop(self, "in_place")

    def run(self, context: Any) -> None:
        is_chosen = self.options.is_invoke or self.properties.is_property_set("target")
        target = self.target if is_chosen else None
        path = ExportView(context.object).export(self.filepath, target, in_place=self.in_place)
        self.report({"INFO"}, f'Exported "{path}"')


class CURVED_SCREEN_OT_copy_cylinder_layer(ScreenOperator):
    """Copy the radius, central angle, aspect ratio and pose of an OpenXR cylinder layer, as JSON"""

    bl_idname = "curved_screen.copy_cylinder_layer"
    bl_label = "Copy OpenXR Layer"
    bl_options: set[Any] = set()

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        try:
            return super().obstacle(context) or openxr.obstacle(ExportView(context.object))
        except CurvedScreenError as error:
            return str(error)

    def run(self, context: Any) -> None:
        context.window_manager.clipboard = json.dumps(ExportView(context.object).cylinder_layer(), indent=2)
        self.report({"INFO"}, "Copied the cylinder layer")


@in_menu("TOPBAR_MT_file_export")
def _draw_export_menu(menu: Any, context: Any) -> None:
    menu.layout.operator(CURVED_SCREEN_OT_export.bl_idname, text="Curved Screen (.glb/.fbx/.obj/.png/.csv)")
