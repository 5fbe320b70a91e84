"""Bake, and the way back to what it has hidden."""

from collections import Counter

import bpy
from bpy.props import BoolProperty
from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.baked import RESULTS, is_baked_away, results_of, show_sources
from ..blender.checks import has
from ..blender.context import Context, sure
from ..blender.handlers import cache_of
from ..blender.hierarchy import ancestors, topmost
from ..core.errors import CurvedScreenError
from ..mirror.settings import is_mirrored, mirror_parent_of
from ..screen.ui import active_screen
from .bake import Baked, BakeOptions, bake_hierarchy
from .sources import is_shaped, nearest_root


def _option(name: str, description: str, *, default: bool = False) -> object:
    return BoolProperty(name=name, description=description, default=default, options={"SKIP_SAVE"})


class CURVED_SCREEN_OT_bake(ui.Operator):
    """Turn the selected screens, bends and mirrors into plain objects, ready for any exporter"""

    bl_idname = "curved_screen.bake"
    bl_label = "Bake"

    replace: _option("Replace", "Turn the sources themselves into plain objects, instead of hiding them")
    shape_keys: _option(
        "Shape Keys", "Keep shapes that change. Off takes this frame's shape alone", default=True
    )
    join: _option("Join", "Make one mesh of everything, pencil strokes too, as it is on this frame")
    bisect: _option(
        "Bisect", "Also cut at the mirror planes, weld the seams and unite what crosses, for printing"
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return (
            None
            if context.selected_objects or context.object
            else "Select a screen, a bent object or a mirror"
        )

    def run(self, context: Context) -> None:
        ui.leave_mode(context)
        baked: list[Baked] = []
        # A panel may point at an object that isn't selected, such as the parent of the selected stroke.
        is_selection = not context.object or context.object in context.selected_objects
        chosen = context.selected_objects if is_selection else filter(None, [context.object])
        roots = topmost(map(nearest_root, chosen))
        # Redo doesn't know the panel's object, and a viewer is in no screen's hierarchy.
        if roots == [context.object] and not (is_shaped(roots[0]) or is_mirrored(roots[0])):
            roots = [active_screen(context) or roots[0]]
        options = BakeOptions(
            replace=self.replace, shape_keys=self.shape_keys, join=self.join, bisect=self.bisect
        )
        self.run_on_each(roots, lambda obj: baked.append(bake_hierarchy(obj, options)))
        made = [obj for each in baked for obj in each.objects]
        others = [obj for each in baked for obj in each.others if obj.type != "CAMERA"]
        ui.select_only(context, [obj for obj in (*others, *reversed(made)) if obj.visible_get()])
        self.report_info(_summary(made, options))
        self.warn(_warnings(made, [name for each in baked for name in each.spared]))


def _summary(made: list[Object], options: BakeOptions) -> str:
    kinds = Counter(
        {"MESH": "mesh object", "GREASEPENCIL": "drawing"}.get(obj.type, "other object") for obj in made
    )
    keyed = sum(bool(getattr(obj.data, "shape_keys", None)) for obj in made)
    text = ", ".join(ui.counted(count, kind) for kind, count in kinds.items())
    if keyed:
        text += f", {keyed} with shape keys"
    return f"Baked {text}" if options.replace else f"Baked {text}. The sources are hidden"


def _warnings(made: list[Object], spared: list[str]) -> list[str]:
    warnings = []
    if any(obj.type == "GREASEPENCIL" for obj in made):
        warnings.append("Exporters skip pencil strokes: tick Join to make a mesh of them")
    if spared:
        more = f" and {len(spared) - 1:,} more" if len(spared) > 1 else ""
        warnings.append(
            f'Hid "{spared[0]}"{more} instead of replacing: the bake would lose some of that work'
        )
    return warnings


def _source_of(obj: Object | None) -> Object | None:
    """Returns the outermost baked object that this one is, or was made of."""
    if obj and not is_baked_away(obj):
        obj = next(
            (each for each in bpy.data.objects if has(each, RESULTS) and obj in results_of(each)), None
        )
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
