"""Actions, which have slots from Blender 4.4."""

from collections.abc import Callable, Mapping
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip


def fcurves(owner: Any) -> Any:
    """The keyframed curves of a data-block."""
    return played(owner.animation_data)


def played(player: Any) -> Any:
    """The curves that animation data or an NLA strip plays."""
    if not player or not player.action:
        return ()
    if bpy.app.version < (4, 4):
        return player.action.fcurves
    for layer in player.action.layers:
        for strip in layer.strips:
            if player.action_slot and (channels := strip.channelbag(player.action_slot)):
                return channels.fcurves
    return ()


def players(block: ID) -> list[AnimData | NlaStrip]:
    """Whatever plays an action on the data-block."""
    animation = getattr(block, "animation_data", None)
    strips = [strip for track in animation.nla_tracks for strip in track.strips] if animation else []
    return [each for each in (animation, *strips) if each and each.action]


def all_curves(block: ID) -> list[FCurve]:
    """Keyframes, those of NLA strips, and drivers."""
    animation = getattr(block, "animation_data", None)
    return [
        *(curve for each in players(block) for curve in played(each)),
        *(animation.drivers if animation else ()),
    ]


def play(player: Any, action: Action | None, like: Any) -> None:
    """Assigns an action, with the slot that has the name of the one that `like` plays."""
    slot = getattr(like, "action_slot", None)
    name = slot and slot.identifier
    player.action = action
    if name and action:
        player.action_slot = action.slots[name]


def key_as_one_clip(
    name: str, writers: Mapping[Any, Callable[[], None]], action: Action | None = None
) -> None:
    """Call each data-block's writer of keyframes, so that glTF exports all of them as one animation.

    A data-block that has an action keeps it. From 4.4, the others get slots in `action`, or in a new one.
    """
    for block, write in writers.items():
        animation = block.animation_data_create()
        is_new = not animation.action
        if is_new and bpy.app.version >= (4, 4):
            animation.action = action = action or bpy.data.actions.new(name)
            animation.action_slot = action.slots.new(block.id_type, block.name)
        write()
        if is_new and bpy.app.version < (4, 4):
            track = animation.nla_tracks.new()
            track.name = name
            track.strips.new(name, int(animation.action.frame_range[0]), animation.action)
            animation.action = None


def animated_paths(obj: bpy.types.Object) -> set[str]:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return {curve.data_path for curve in (*fcurves(obj), *drivers)}
