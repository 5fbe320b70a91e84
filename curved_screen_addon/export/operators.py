"""The one Export dialog, the base of the exports for scripts, and Copy OpenXR Layer."""

import json
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Menu, Object
from bpy_extras.io_utils import ExportHelper

from ..bake.sources import is_exportable, nearest_root
from ..blender import ui
from ..blender.context import Context, sure
from ..blender.files import absolute_path, file_name
from ..blender.registry import in_menu
from ..core.errors import CurvedScreenError
from ..screen.ui import ScreenOperator, active_screen, drawn_screen
from .api import ExportView, layer_refusal
from .targets import SUBJECTS, Target, implied, targets_of, with_suffix, write_target


class ScriptExport(ui.ActiveOperator):
    """An export for scripts. Without a path, it opens the Export dialog, which has the same targets."""

    bl_options = {"INTERNAL"}

    filepath: StringProperty(name="File Path", description="What to write", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> ui.Result:
        if self.filepath or getattr(self, "folder", ""):
            return self.execute(context)
        attrgetter(CURVED_SCREEN_OT_export.bl_idname)(bpy.ops)("INVOKE_DEFAULT")
        return {"FINISHED"}

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        super().run(context)


def target_property(subject: type, name: str) -> object:
    """Makes the menu of a class's targets."""
    items = [(key, target.label, _tip(target)) for key, target in targets_of(subject).items()]
    return EnumProperty(name=name, description="What to write", items=items, options={"SKIP_SAVE"})


def _tip(target: Target) -> str:
    return f"{target.description} ({target.suffixes[0]})" if target.suffixes else target.description


class _Offer(NamedTuple):
    subject: object
    target: Target


def _offers(root: Object) -> dict[str, _Offer]:
    """Returns the targets of all that the object stands for, by their names in the dialog."""
    offers: dict[str, _Offer] = {}
    for kind, prefix, find in SUBJECTS:
        if subject := find(root):
            for name, target in targets_of(kind).items():
                offers.setdefault(prefix + name, _Offer(subject, target))
    return offers


@cache
def _items() -> list[tuple[str, str, str]]:
    """Lists every target, once all features have added theirs. Blender needs the strings to stay alive."""
    rows = {prefix + name: each for kind, prefix, _ in SUBJECTS for name, each in targets_of(kind).items()}
    # The first is the default.
    return [(name, rows[name].label, _tip(rows[name])) for name in sorted(rows, key="GLTF".__ne__)]


@ui.in_object_menu(31, "EXPORT")
class CURVED_SCREEN_OT_export(ExportHelper, ui.ActiveOperator):
    """Write the active screen, bend, mirror or sketch as it is shown, for another program"""

    bl_idname = "curved_screen.export"
    bl_label = "Export"
    bl_options = set()
    missing = "Select a screen, a bent object, a mirror or a sketch"

    target: EnumProperty(name="Format", description="What to write", items=lambda _, __: _items())
    in_place: BoolProperty(
        name="Keep Position in Scene",
        description="Keep the position and rotation that it has here. Off stands it upright at the origin",
        options={"SKIP_SAVE"},
    )
    filter_glob: StringProperty(options={"HIDDEN"})
    last_name: StringProperty(description="The name that was suggested last time", options={"HIDDEN"})

    @classmethod
    def active(cls, context: Context) -> Object | None:
        root = nearest_root(context.object) if context.object else None
        # A viewer is in no screen's hierarchy.
        return root if root and is_exportable(root) else active_screen(context)

    def invoke(self, context: Any, event: Any) -> ui.Result:
        # The file browser doesn't know which object a panel has pointed at.
        self.root = sure(self.active(context))
        found = _offers(self.root).items()
        self.offers = {name: each for name, each in found if not each.target.refusal(each.subject)}
        self.targets = {name: each.target for name, each in self.offers.items()}
        if self.target not in self.offers:
            self.target = "GLTF"
        patterns = {f"*{suffix}" for each in self.targets.values() for suffix in each.suffixes}
        self.filter_glob, self.checked_for = ";".join(patterns), ""
        # Blender keeps last time's path. Another subject gets its own name, in the same folder.
        last, name = self.properties.filepath, self._suggested_name()
        if not last or name != self.last_name:
            self.filepath, self.last_name = str(Path(last or bpy.data.filepath).parent / name), name
        self.check(context)
        return super().invoke(context, event)

    def _suggested_name(self) -> str:
        """A stage is named after the file, whichever of its screens is active."""
        is_own = self.targets[self.target].name == self.target
        return file_name(self.root.name if is_own else f"{Path(bpy.data.filepath).stem or 'untitled'}_show")

    def check(self, context: Any) -> bool:
        """Takes up a chosen target's default place and warnings. The suffix follows too, for the browser's warning.

        Blender's own rule would cut "wall v1.2" short, and turn .gltf into .glb.
        """
        subject, target = self.offers[self.target]
        if self.checked_for != self.target:
            self.in_place, self.doubts = target.is_placed(subject), getattr(subject, "warnings", ())
            self.checked_for = self.target
            # A name that the user has typed stays.
            if (path := Path(self.filepath)).stem == self.last_name:
                self.last_name = self._suggested_name()
                self.filepath = str(path.with_stem(self.last_name))
        if not (name := bpy.path.basename(self.filepath)):
            return False
        wanted = with_suffix(Path(name), target, self.targets).name
        self.filepath = self.filepath.removesuffix(name) + wanted
        return wanted != name

    def draw(self, context: Any) -> None:
        layout = sure(self.layout)
        for heading in dict.fromkeys(target.heading for target in self.targets.values()):
            column = layout.column(align=True)
            column.label(text=heading)
            grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            for name in (name for name, target in self.targets.items() if target.heading == heading):
                grid.prop_enum(self, "target", name)
        if self.targets[self.target].has_place:
            layout.prop(self, "in_place")
        for doubt in self.doubts:
            ui.paragraph(context, layout, doubt, "ERROR")

    def work(self, context: Context, root: Object) -> None:
        ui.leave_mode(context)
        name, offers = self.target, _offers(root := getattr(self, "root", root))
        # A script may leave the choice to the file's suffix.
        if not (self.options.is_invoke or self.properties.is_property_set("target", ghost=False)):
            own = {key: each.target for key, each in offers.items() if key == each.target.name}
            name = implied(absolute_path(self.filepath), own).name
        if name not in offers:
            known = ", ".join(offers)
            raise CurvedScreenError(f'"{root.name}" can\'t be exported as {name}: use one of {known}')
        in_place = self.in_place if self.properties.is_property_set("in_place") else None
        path, notes = write_target(offers[name].subject, self.filepath, offers[name].target.name, in_place)
        self.report_info(f'Exported "{path}"')
        self.warn(notes)


class CURVED_SCREEN_OT_copy_cylinder_layer(ScreenOperator):
    """Copy the radius, central angle, aspect ratio and pose of an OpenXR cylinder layer, as JSON"""

    bl_idname = "curved_screen.copy_cylinder_layer"
    bl_label = "Copy OpenXR Layer"
    bl_options = set()

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        try:
            return super().poll_reason(context) or layer_refusal(drawn_screen(context))
        except CurvedScreenError as error:
            return str(error)

    def run(self, context: Context) -> None:
        layer = ExportView(active_screen(context)).cylinder_layer()
        context.window_manager.clipboard = json.dumps(layer, indent=2)
        self.report_info("Copied the cylinder layer")


@in_menu("TOPBAR_MT_file_export")
def _draw_export_menu(menu: Menu, context: Context) -> None:
    sure(menu.layout).operator(CURVED_SCREEN_OT_export.bl_idname, text="Curved Screen, Bend or Mirror")
