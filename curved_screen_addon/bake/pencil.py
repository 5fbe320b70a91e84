"""Bakes our modifiers into every frame of a Grease Pencil object."""

from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import ID, Depsgraph, Modifier, Object

from ..blender.context import current
from ..blender.scratch import copy_of
from ..nodes.tree import KIND
from .geometry import points_of
from .timeline import in_sight, play


def has_our_modifier(obj: Object) -> bool:
    return bool(applied_modifiers(obj))


def applied_modifiers(obj: Object) -> list[Modifier]:
    """The stack up to the last of ours. The others stay, for they may play over time."""
    groups = [getattr(each, "node_group", None) for each in obj.modifiers]
    return obj.modifiers[
        : max((place + 1 for place, group in enumerate(groups) if group and KIND in group), default=0)
    ]


def applied(source: Object, frames: range | None, depsgraph: Depsgraph) -> ID:
    """A frame on which the shape changes gets a drawing of its own."""
    changes = _changes(source, frames, depsgraph) if frames else []
    context, obj = current(), copy_of(source)
    obj.data = data = copy_of(source.data)
    for layer in data.layers:
        own = sorted(each.frame_number for each in layer.frames)
        for frame in changes:
            if frame not in own and (earlier := [each for each in own if each < frame]):
                layer.frames.copy(earlier[-1], frame)
    with ExitStack() as undo:
        undo.callback(bpy.data.objects.remove, obj)
        context.scene.collection.objects.link(obj)
        undo.enter_context(in_sight([obj]))
        undo.enter_context(context.temp_override(object=obj, active_object=obj))
        for name in [each.name for each in applied_modifiers(obj) if each.show_render]:
            obj.modifiers[name].show_viewport = True
            bpy.ops.object.modifier_apply(modifier=name, all_keyframes=True)
    return cast(ID, data)


def _changes(source: Object, frames: range, depsgraph: Depsgraph) -> list[int]:
    changes, last = [], None
    for _ in play(frames, [source]):
        drawn = (layer.current_frame() for layer in source.evaluated_get(depsgraph).data.layers)
        stamp = [points_of(each.drawing).tobytes() for each in drawn if each]
        if last is not None and stamp != last:
            changes.append(current().scene.frame_current)
        last = stamp
    return [frames[0], *changes] if changes else []
