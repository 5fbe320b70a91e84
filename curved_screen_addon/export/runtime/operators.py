"""The operator that scripts export to an engine with. The Export dialog has the same targets."""

from bpy.props import EnumProperty, StringProperty
from bpy.types import Object

from ...blender.context import Context, sure
from ..operators import ScriptExport
from .engines import ENGINES
from .export import export_runtime
from .subject import runtime_root

_ENGINES = [(name, each.label, each.description) for name, each in ENGINES.items()]


class CURVED_SCREEN_OT_export_runtime(ScriptExport):
    """Write a folder for a game engine or a web page, where the curve or the mirror stays live"""

    bl_idname = "curved_screen.export_runtime"
    bl_label = "Export to Game Engine"
    missing = "Select a screen, a bent object or a mirror's parent"

    engine: EnumProperty(name="Engine", description="Where it will run", items=_ENGINES)
    folder: StringProperty(name="Folder", description="The folder to write", options={"SKIP_SAVE"})

    @classmethod
    def active(cls, context: Context) -> Object | None:
        return runtime_root(context.object)

    def work(self, context: Context, root: Object) -> None:
        exported = export_runtime(sure(context.object), self.folder or self.filepath, self.engine)
        self.report_info(f'Exported "{exported.folder}": its README.md says what to do next')
        self.warn([" ".join(exported.notes)])
