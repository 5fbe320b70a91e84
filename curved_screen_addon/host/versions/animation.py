"""Actions, which have slots from Blender 4.4."""

from typing import Any

import bpy


def fcurves(owner: Any) -> Any:
    """The keyframed curves of a data-block."""
    animation = owner.animation_data
    if not animation or not animation.action:
        return ()
    if bpy.app.version < (4, 4):
        return animation.action.fcurves
    for layer in animation.action.layers:
        for strip in layer.strips:
            if animation.action_slot and (channels := strip.channelbag(animation.action_slot)):
                return channels.fcurves
    return ()


def key_as_one_clip(name: str, writers: dict[Any, Any]) -> None:
    """Call each data-block's writer of keyframes, so that glTF exports all of them as one animation."""
    action: Any = bpy.data.actions.new(name) if bpy.app.version >= (4, 4) else None
    for block, write in writers.items():
        animation = block.animation_data_create()
        if action:
            animation.action = action
            animation.action_slot = action.slots.new(block.id_type, block.name)
        write()
        if not action:
            track = animation.nla_tracks.new()
            track.name = name
            track.strips.new(name, int(animation.action.frame_range[0]), animation.action)
            animation.action = None
