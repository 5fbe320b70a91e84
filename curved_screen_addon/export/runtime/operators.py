"""The operator that scripts export to an engine with. The Export dialog has the same targets."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Object

from ...blender import ui
from ...blender.context import Context, sure
from ..operators import ExportOperator
from .engines import ENGINES
from .export import export_runtime
from .subject import runtime_root

_ENGINES = [(name, each.label, each.description) for name, each in ENGINES.items()]


class CURVED_SCREEN_OT_export_runtime(ExportOperator):
    """Write a folder for a game engine or a web page, where the curve or the mirror stays live"""

    bl_idname = "curved_screen.export_runtime"
    bl_label = "Export to Game Engine"
    missing = "Select a screen, a bent object or a mirror's parent"
    choice = "engine"
    bl_options = {"INTERNAL"}

    engine: EnumProperty(name="Engine", description="Where it will run", items=_ENGINES)
    folder: StringProperty(name="Folder", description="The folder to write", options={"HIDDEN", "SKIP_SAVE"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def active(cls, context: Context) -> Object | None:
        return runtime_root(context.object)

    def invoke(self, context: Any, event: Any) -> ui.Result:
        return self.execute(context) if self.folder else super().invoke(context, event)

    def work(self, context: Context, root: Object) -> None:
        # What the browser takes for a file's name is the new folder's.
        exported = export_runtime(sure(context.object), self.folder or self.filepath, self.engine)
        self.report_info(f'Exported "{exported.folder}": its README.md says what to do next')
        self.warn([" ".join(exported.notes)])
