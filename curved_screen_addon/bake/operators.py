"""Bake, and the way back to what it has hidden."""

from collections import Counter

import bpy
from bpy.props import BoolProperty
from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.baked import RESULTS, is_baked_away, results_of, show_sources
from ..blender.checks import has
from ..blender.context import Context
from ..blender.hierarchy import ancestors, topmost
from ..core.errors import CurvedScreenError
from ..mirror.settings import is_mirrored, mirror_parent_of
from ..screen.ui import active_screen
from .bake import Baked, bake_hierarchy
from .sources import is_shaped, whole_of


def _option(name: str, description: str, default: bool = False) -> object:
    return BoolProperty(name=name, description=description, default=default, options={"SKIP_SAVE"})


class CURVED_SCREEN_OT_bake(ui.Operator):
    """Turn the selected screens, bends and mirrors into plain objects, ready for any exporter"""

    bl_idname = "curved_screen.bake"
    bl_label = "Bake"

    replace: _option("Replace", "Turn the sources themselves into plain objects, instead of hiding them")
    shape_keys: _option("Shape Keys", "Keep shapes that change. Off takes this frame's shape alone", True)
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
        wholes = topmost(map(whole_of, chosen))
        # Redo doesn't know the panel's object, and a viewer is in no screen's family.
        if wholes == [context.object] and not (is_shaped(wholes[0]) or is_mirrored(wholes[0])):
            wholes = [active_screen(context) or wholes[0]]
        options = self.replace, self.shape_keys, self.join, self.bisect
        self.run_on_each(wholes, lambda obj: baked.append(bake_hierarchy(obj, *options)))
        made = [obj for each in baked for obj in each.objects]
        others = [obj for each in baked for obj in each.others if obj.type != "CAMERA"]
        ui.select_only(context, [obj for obj in (*others, *reversed(made)) if obj.visible_get()])
        self.report_info(_summary(made, self.replace))
        self.warn(_warnings(made, [name for each in baked for name in each.spared]))


def _summary(made: list[Object], replace: bool) -> str:
    kinds = Counter(
        {"MESH": "mesh object", "GREASEPENCIL": "drawing"}.get(obj.type, "other object") for obj in made
    )
    keyed = sum(bool(getattr(obj.data, "shape_keys", None)) for obj in made)
    text = ", ".join(ui.counted(count, kind) for kind, count in kinds.items())
    return f"Baked {text}{f', {keyed} with shape keys' * bool(keyed)}{'. The sources are hidden' * (not replace)}"


def _warnings(made: list[Object], spared: list[str]) -> list[str]:
    warnings = []
    if any(obj.type == "GREASEPENCIL" for obj in made):
        warnings.append("Exporters skip pencil strokes: tick Join to make a mesh of them")
    if spared:
        more = f" and {len(spared) - 1:,} more" * (len(spared) > 1)
        warnings.append(
            f'Hid "{spared[0]}"{more} instead of replacing: the bake would lose some of that work'
        )
    return warnings


def _source_of(obj: Object | None) -> Object | None:
    """The outermost baked object that this one is, or was made of."""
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
            raise CurvedScreenError(f'"{context.object.name}" has no hidden source')
        ui.leave_mode(context)
        show_sources(source)
        context.view_layer.update()
        ui.select_only(context, [source] * source.visible_get())


class CURVED_SCREEN_PT_baked(ui.Panel):
    bl_label = "Baked"
    bl_order = -10
    # The last answer, for it takes a pass over the file.
    _known: tuple[object, str] = (None, "")

    @classmethod
    def visible(cls, context: Context) -> bool:
        if not (obj := context.object):
            return False
        stamp = obj.session_uid, len(bpy.data.objects), obj.hide_viewport, is_baked_away(obj)
        if cls._known[0] != stamp:
            # A mirror's own panel has the button.
            source = _source_of(obj)
            cls._known = stamp, source.name if source and source != mirror_parent_of(obj) else ""
        return bool(cls._known[1])

    def draw_body(self, context: Context, layout: UILayout) -> None:
        ui.paragraph(context, layout, f'Bake has hidden the live "{self._known[1]}".')
        layout.operator(CURVED_SCREEN_OT_show_source.bl_idname, icon="LOOP_BACK")
