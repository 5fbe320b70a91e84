"""Makes objects of other types mesh objects, in place: only Blender's Convert can."""

from contextlib import ExitStack

import bpy
from bpy.types import Object, TextCurve

from ..blender.context import current
from ..blender.evaluation import selecting
from ..blender.pointers import remove_modifier
from ..blender.scratch import claim, copy_of
from .timeline import in_sight


def make_meshes(objects: list[Object]) -> None:
    """They lose their data and their modifiers."""
    if not objects:
        return
    for obj in objects:
        for modifier in list(obj.modifiers):
            remove_modifier(obj, modifier)
    # Convert passes over the whole file for each curve, and takes along every object that shares it.
    chosen = {obj.type: obj for obj in objects}
    for kind in {"CURVE", "FONT", "SURFACE"} & chosen.keys():
        stand_in = claim(bpy.data.curves.new("Bake", kind))  # type: ignore[arg-type]
        if isinstance(stand_in, TextCurve):
            stand_in.body = "I"
        for obj in (obj for obj in objects if obj.type == kind):
            obj.data = stand_in
    others = [obj for obj in objects if obj.type not in ("CURVE", "FONT", "SURFACE")]
    for obj in others:
        obj.data = copy_of(obj.data)
    selected = list({*chosen.values(), *others})
    with ExitStack() as undo:
        # Outside a viewport, which may be in local view.
        undo.enter_context(current().temp_override(area=None, region=None))
        undo.enter_context(in_sight(selected))
        undo.enter_context(selecting(selected))
        bpy.ops.object.convert(target="MESH")
