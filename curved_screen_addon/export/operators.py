"""The base of every export's operator, File > Export > Curved Screen, and Copy OpenXR Layer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Menu, OperatorProperties
from bpy_extras.io_utils import ExportHelper

from ..blender import ui
from ..blender.context import Context, current, sure
from ..blender.files import file_name
from ..blender.registry import in_menu
from ..core.errors import CurvedScreenError
from ..screen.measures import Measures
from ..screen.ui import ScreenOperator, active_screen, drawn_screen
from . import openxr
from .api import ExportView
from .targets import Target, targets_of, with_suffix


class ExportOperator(ExportHelper, ui.ActiveOperator):
    """Asks for a path in the file browser. Subclasses write `work`."""

    bl_options = set()
    # The class whose targets are offered, and the property that chooses among them.
    subject: type = object
    choice = "target"
    # What the browser warns of.
    doubts: Sequence[str] = ()

    def suggested_name(self, active: Any) -> str:
        raise NotImplementedError

    def chosen_target(self) -> str | None:
        """Returns None if a script has left the choice to the file's suffix."""
        is_chosen = self.options.is_invoke or self.properties.is_property_set(self.choice, ghost=False)
        return getattr(self, self.choice) if is_chosen else None

    def invoke(self, context: Any, event: Any) -> ui.Result:
        active = self.active(context)
        self.doubts = getattr(active, "warnings", ())
        folder = Path(self.properties.filepath or bpy.data.filepath).parent
        self.filepath = str(folder / self.suggested_name(active))
        self.check(context)
        return ExportHelper.invoke(self, context, event)

    def check(self, context: Any) -> bool:
        """Makes the suffix follow the target, so that the browser warns of the right file.

        Blender's own rule would cut "wall v1.2" short, and turn .gltf into .glb.
        """
        targets, name = targets_of(self.subject), bpy.path.basename(self.filepath)
        if not name or not (target := targets.get(getattr(self, self.choice))):
            return False
        wanted = with_suffix(Path(name), target, targets).name
        self.filepath = self.filepath.removesuffix(name) + wanted
        return wanted != name

    def draw(self, context: Any) -> None:
        layout = sure(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.column().prop(self, self.choice, expand=True)
        target = targets_of(self.subject).get(getattr(self, self.choice))
        if target and target.has_place:
            layout.prop(self, "in_place")
        for doubt in self.doubts:
            ui.paragraph(current(), layout, doubt, "ERROR")

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        super().run(context)


def target_property(subject: type, name: str) -> object:
    """Makes the menu of a class's targets."""
    items = [(key, target.label, _tip(target)) for key, target in targets_of(subject).items()]
    return EnumProperty(name=name, description="What to write", items=items)


def _tip(target: Target) -> str:
    return f"{target.description} ({target.suffixes[0]})" if target.suffixes else target.description


_SCREEN_TARGETS = targets_of(Measures)


class CURVED_SCREEN_OT_export(ExportOperator):
    """Export the active screen or LED wall for another tool"""

    bl_idname = "curved_screen.export"
    bl_label = "Export Screen"
    missing = "Select a curved screen or an LED wall"
    subject = Measures

    target: target_property(Measures, "For")
    in_place: BoolProperty(
        name="In Place",
        description="Keep the screen's position and rotation in the scene, as part of a stage",
        options={"SKIP_SAVE"},
    )
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for target in _SCREEN_TARGETS.values() for suffix in target.suffixes),
        options={"HIDDEN"},
    )

    @classmethod
    def active(cls, context: Context) -> ExportView | None:
        return ExportView(obj) if (obj := active_screen(context)) else None

    @classmethod
    def description(cls, context: object, properties: OperatorProperties | None) -> str:
        if properties and properties.is_property_set("target"):
            return _tip(_SCREEN_TARGETS[properties.target])
        return str(cls.__doc__)

    def suggested_name(self, screen: ExportView) -> str:
        self.screen, self.placed_for = screen, ""
        return file_name(screen.object.name)

    def check(self, context: Any) -> bool:
        """Gives In Place the default of each target that is chosen."""
        if getattr(self, "placed_for", self.target) != self.target:
            self.in_place, self.placed_for = _SCREEN_TARGETS[self.target].is_placed(self.screen), self.target
        return super().check(context)

    def work(self, context: Context, screen: ExportView) -> None:
        in_place = self.in_place if self.properties.is_property_set("in_place") else None
        path = screen.export(self.filepath, self.chosen_target(), in_place=in_place)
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
            return super().poll_reason(context) or openxr.layer_refusal(drawn_screen(context))
        except CurvedScreenError as error:
            return str(error)

    def run(self, context: Context) -> None:
        context.window_manager.clipboard = json.dumps(
            ExportView(active_screen(context)).cylinder_layer(), indent=2
        )
        self.report_info("Copied the cylinder layer")


@in_menu("TOPBAR_MT_file_export")
def _draw_export_menu(menu: Menu, context: Context) -> None:
    sure(menu.layout).operator(
        CURVED_SCREEN_OT_export.bl_idname, text="Curved Screen (.glb/.fbx/.obj/.png/.csv)"
    )
