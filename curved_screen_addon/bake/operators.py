"""Bake, and the way back to what it has hidden."""

import time
from collections import Counter
from contextvars import copy_context
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.baked import is_baked_away, results_of, show_sources
from ..blender.context import Context, current, sure
from ..blender.handlers import cache_of
from ..blender.hierarchy import ancestors, topmost
from ..core.errors import CurvedScreenError
from ..mirror.settings import is_mirrored, mirror_parent_of
from ..screen.ui import active_screen
from .bake import Baked, bake_hierarchy
from .geometry import key_of
from .results import BakeOptions
from .shells import report_on
from .sources import is_shaped, nearest_root
from .steps import Steps, finish

# Seconds of work after which the window shows the progress, and looks for Esc.
_SLICE = 0.2
_RESULTS = [
    ("OBJECTS", "Objects", "An object for each part and each copy, with its animation"),
    ("MESH", "One Mesh", "One mesh of everything, pencil strokes too, as it is on this frame"),
    ("SOLID", "Solid for Printing", "One mesh, cut at the mirror planes and welded, with no faces inside"),
]


def _option(name: str, description: str, *, default: bool = False) -> object:
    return BoolProperty(name=name, description=description, default=default, options={"SKIP_SAVE"})


@ui.in_object_menu(30, "OBJECT_DATA")
class CURVED_SCREEN_OT_bake(ui.Operator):
    """Turn the selected screens, bends and mirrors into plain objects, ready for any exporter"""

    bl_idname = "curved_screen.bake"
    bl_label = "Bake"

    result: EnumProperty(name="Make", description="What you get", items=_RESULTS, options={"SKIP_SAVE"})
    replace: _option("Replace", "Turn the sources themselves into plain objects, instead of hiding them")
    shape_keys: _option(
        "Shape Keys", "Keep shapes that change. Off takes this frame's shape alone", default=True
    )
    merge_distance: FloatProperty(
        name="Merge Distance",
        description="Close a rim that is this near to a mirror plane. 0 takes 1 mm, or less for a tiny model",
        min=0,
        precision=4,
        subtype="DISTANCE",
        options={"SKIP_SAVE"},
    )
    join: BoolProperty(name="Join", description="For scripts: One Mesh", options={"HIDDEN", "SKIP_SAVE"})
    bisect: BoolProperty(
        name="Solid", description="For scripts: Solid for Printing", options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if context.selected_objects or context.object:
            return None
        return "Select a screen, a bent object or a mirror"

    def invoke(self, context: Any, event: Any) -> ui.Result:
        # The dialog doesn't know which object a panel has pointed at.
        self.roots = _roots(context)
        result: ui.Result = context.window_manager.invoke_props_dialog(self, confirm_text="Bake")
        return result

    def draw(self, context: Any) -> None:
        layout = sure(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.column().prop(self, "result", expand=True)
        layout.prop(self, "replace")
        if self.result != "MESH":
            layout.prop(self, "shape_keys" if self.result == "OBJECTS" else "merge_distance")

    def run(self, context: Context) -> None:
        finish(self._bake(context))

    def execute(self, context: Any) -> ui.Result:
        if not self.options.is_invoke or self.options.is_repeat or bpy.app.background:
            return super().execute(context)
        # What the bake claims must not take in what Blender's other work makes between two steps.
        self.steps, self.variables, self.timer = self._bake(context), copy_context(), None
        if (result := self._advance(context)) == {"RUNNING_MODAL"}:
            self.timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Any, event: Any) -> ui.Result:
        """Takes every event, since the file is half changed."""
        if event.type == "ESC":
            self.cancel(context)
            self.report_info("Bake was cancelled, and has changed nothing")
            return {"CANCELLED"}
        return self._advance(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        """Stops the work. If it isn't finished, that takes it back."""
        if steps := getattr(self, "steps", None):
            self.variables.run(steps.close)
            if self.timer:
                context.window_manager.event_timer_remove(self.timer)
            if context.workspace:
                context.workspace.status_text_set(None)

    def _advance(self, context: Any) -> ui.Result:
        end, status = time.monotonic() + _SLICE, None
        try:
            while (status := self.variables.run(next, self.steps, None)) and time.monotonic() < end:
                status = None
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            if not status:
                self.cancel(context)
        if status:
            context.workspace.status_text_set(f"Bake: {status}. Esc cancels")
        return {"RUNNING_MODAL" if status else "FINISHED"}

    def _bake(self, context: Context) -> Steps[None]:
        ui.leave_mode(context)
        options = BakeOptions(
            replace=self.replace,
            shape_keys=self.shape_keys,
            join=self.join or self.result == "MESH",
            bisect=self.bisect or self.result == "SOLID",
            merge_distance=self.merge_distance or None,
        )
        roots = _roots(context) if self.options.is_repeat else getattr(self, "roots", None) or _roots(context)
        baked: list[Baked] = []
        refusals = []
        for root in roots:
            try:
                steps = bake_hierarchy(root, options)
                # Once one is baked, a cancelled operator would leave it without an undo step.
                baked.append(finish(steps) if baked else (yield from steps))
            except CurvedScreenError as error:
                refusals.append(str(error))
        if not baked:
            raise CurvedScreenError("; ".join(refusals))
        made = [obj for each in baked for obj in each.objects]
        others = [obj for each in baked for obj in each.others if obj.type != "CAMERA"]
        ui.select_only(current(), [obj for obj in (*others, *reversed(made)) if obj.visible_get()])
        reports = {obj.name: report_on(obj) for obj in made if options.bisect}
        faults = [f'"{name}" is {report}' for name, report in reports.items() if not report.is_closed]
        if reports and not faults:
            self.report_info(f"Baked a solid: {'; '.join(map(str, reports.values()))}")
        elif not reports:
            self.report_info(_summary(made, options))
        self.warn([*refusals, *faults, *_warnings(made, [name for each in baked for name in each.spared])])


def _roots(context: Context) -> list[Object]:
    # A panel may point at an object that isn't selected, such as the parent of the selected stroke.
    is_selection = not context.object or context.object in context.selected_objects
    chosen = context.selected_objects if is_selection else filter(None, [context.object])
    roots = topmost(map(nearest_root, chosen))
    # Redo doesn't know the panel's object, and a viewer is in no screen's hierarchy.
    if roots == [context.object] and not (is_shaped(roots[0]) or is_mirrored(roots[0])):
        return [active_screen(context) or roots[0]]
    return roots


def _summary(made: list[Object], options: BakeOptions) -> str:
    nouns = {"MESH": "mesh object", "GREASEPENCIL": "drawing"}
    kinds = Counter(nouns.get(obj.type, "other object") for obj in made)
    keyed = sum(bool(key_of(obj)) for obj in made)
    text = ", ".join(ui.counted(count, kind) for kind, count in kinds.items())
    if keyed:
        text += f", {keyed} with shape keys"
    return f"Baked {text}" if options.replace else f"Baked {text}. The sources are hidden"


def _warnings(made: list[Object], spared: list[str]) -> list[str]:
    warnings = []
    if any(obj.type == "GREASEPENCIL" for obj in made):
        warnings.append("Blender's own exporters skip pencil strokes: choose One Mesh, or use Export")
    if spared:
        more = f" and {len(spared) - 1:,} more" if len(spared) > 1 else ""
        warnings.append(f'Hid "{spared[0]}"{more} instead of replacing: some of that work would be lost')
    return warnings


def _source_of(obj: Object | None) -> Object | None:
    """Returns the outermost baked object that this one is, or was made of."""
    if obj and not is_baked_away(obj):
        obj = next((each for each in bpy.data.objects if obj in results_of(each)), None)
    while obj and (outer := next(filter(is_baked_away, ancestors(obj)), None)):
        obj = outer
    return obj


class CURVED_SCREEN_OT_show_source(ui.Operator):
    """Go back to what was baked, to change it. The baked objects are hidden, and stay in the file"""

    bl_idname = "curved_screen.show_source"
    bl_label = "Back to Source"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.object else "Select a baked object"

    def run(self, context: Context) -> None:
        if not (source := _source_of(context.object)):
            raise CurvedScreenError(f'"{sure(context.object).name}" has no hidden source')
        ui.leave_mode(context)
        show_sources(source)
        context.view_layer.update()
        ui.select_only(context, [source] if source.visible_get() else [])


class _SourceName:
    """The panel's last answer, since finding a source takes a pass over the file."""

    stamp: object = None
    name = ""


class CURVED_SCREEN_PT_baked(ui.Panel):
    bl_label = "Baked"
    bl_order = -10

    @classmethod
    def visible(cls, context: Context) -> bool:
        if not (obj := context.object):
            return False
        stamp = obj.session_uid, len(bpy.data.objects), obj.hide_viewport, is_baked_away(obj)
        if (known := cache_of(_SourceName)).stamp != stamp:
            # A mirror's own panel has the button.
            source = _source_of(obj)
            known.stamp, known.name = stamp, source.name if source and source != mirror_parent_of(obj) else ""
        return bool(known.name)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        ui.paragraph(context, layout, f'Bake has hidden the live "{cache_of(_SourceName).name}".')
        layout.operator(CURVED_SCREEN_OT_show_source.bl_idname, icon="LOOP_BACK")
        layout.operator("curved_screen.export", text="Export…", icon="EXPORT")
