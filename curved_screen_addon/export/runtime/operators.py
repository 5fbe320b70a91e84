"""Export for Run Time."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Event, Menu

from ...blender import ui
from ...blender.context import Context
from ...blender.files import file_name
from ...blender.registry import in_menu
from .engines import ENGINES
from .export import export_runtime
from .subject import runtime_root


class CURVED_SCREEN_OT_export_runtime(ui.Operator):
    """Write a folder for a game engine or a web page, where a shader keeps the curve or the mirror live"""

    bl_idname = "curved_screen.export_runtime"
    bl_label = "Export for Run Time"
    bl_options = set()

    engine: EnumProperty(
        name="Engine",
        description="Where it will run",
        items=[(name, *each[:2]) for name, each in ENGINES.items()],
    )
    folder: StringProperty(name="Folder", description="The folder to write", options={"HIDDEN", "SKIP_SAVE"})
    # The file browser's: what it takes for a file's name is the new folder's.
    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if runtime_root(context.object) else "Select a screen, a bent object or a mirror's parent"

    def invoke(self, context: Context, event: Event) -> ui.Result:  # type: ignore[override]
        if self.folder:
            return self.execute(context)
        self.filepath = str(
            Path(self.filepath or bpy.data.filepath).parent / file_name(runtime_root(context.object).name)
        )
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: object) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.column().prop(self, "engine", expand=True)

    def run(self, context: Context) -> None:
        assert context.object
        ui.leave_mode(context)
        exported = export_runtime(context.object, self.folder or self.filepath, self.engine)
        self.report_info(f'Exported "{exported.folder}": its README.md says what to do next')
        self.warn([" ".join(exported.notes)])


@in_menu("TOPBAR_MT_file_export")
def _draw_export_menu(menu: Menu, context: object) -> None:
    menu.layout.operator(
        CURVED_SCREEN_OT_export_runtime.bl_idname, text="Curved Screen for Run Time (folder)"
    )
