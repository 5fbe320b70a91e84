"""The clips of a glTF file: each action or NLA track is sampled alone, and goes out under the user's name for it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, NlaStrip, Object

from ..blender.context import current, sure
from ..blender.scratch import change
from ..blender.versions import assign_action, played, players
from .geometry import key_of

# On an action that was made for an export: the name of the clip that it belongs to.
CLIP = "curved_screen_clip"


class Clip(NamedTuple):
    """`rows` are its samples in a reel. That of the active actions has neither a name nor a track."""

    frames: range
    rows: slice
    name: str = ""
    track: str = ""


class Reel(list[int]):
    """This frame, and then those of each clip. `cues` has, by row, what makes a clip play until the stack unwinds."""

    def __init__(self) -> None:
        super().__init__([current().scene.frame_current])
        self.clips: list[Clip] = []
        self.cues: dict[int, Callable[[ExitStack], None]] = {}

    def add(self, frames: range, cue: Callable[[ExitStack], None], name: str = "", track: str = "") -> None:
        self.clips.append(Clip(frames, slice(len(self), len(self) + len(frames)), name, track))
        self.cues[len(self)] = cue
        self.extend(frames)


Frames = range | Reel


def reel_of(objects: Iterable[Object], frames: range, *, by_track: bool) -> Frames:
    """Lists the clips that the glTF exporter makes of these objects: NLA tracks, or else actions.

    The active actions play over `frames`, which are all that is needed where there are no tracks.
    """
    owners = [obj for obj in objects if obj.animation_data]
    found: dict[str, list[tuple[str, NlaStrip]]] = {}
    for track in (track for obj in owners for track in sure(obj.animation_data).nla_tracks):
        strips = [strip for strip in track.strips if strip.action and not strip.mute]
        if by_track or len(strips) == 1:
            for strip in strips:
                name = track.name if by_track else sure(strip.action).name
                found.setdefault(name, []).append((track.name, strip))
    if not found and not by_track:
        return frames
    reel = Reel()
    for name, members in found.items():
        track_name, first = members[0]
        if by_track:
            ends = [end for _, strip in members for end in (strip.frame_start, strip.frame_end)]
            cue = partial(_play_track, owners, name)
        else:
            ends = list(sure(first.action).frame_range[:])
            cue = partial(_play_strips, owners, {strip.id_data: strip for _, strip in members})
        reel.add(range(int(min(ends)), int(max(ends)) + 1), cue, name, track_name)
    if not by_track:
        reel.add(frames, partial(_play_active_actions, owners))
    return reel


def _play_track(owners: list[Object], name: str, undo: ExitStack) -> None:
    _play_strips(owners, {}, undo)
    for animation in (sure(obj.animation_data) for obj in owners):
        change(undo, animation, use_nla=True)
        for track in animation.nla_tracks:
            change(undo, track, is_solo=False, mute=track.name != name)


def _play_strips(owners: list[Object], strips: Mapping[Any, NlaStrip], undo: ExitStack) -> None:
    _play_active_actions(owners, undo)
    for obj in owners:
        animation, strip = sure(obj.animation_data), strips.get(obj)
        before = SimpleNamespace(action_slot=getattr(animation, "action_slot", None))
        undo.callback(assign_action, animation, animation.action, before)
        assign_action(animation, strip.action if strip else None, strip)


def _play_active_actions(owners: list[Object], undo: ExitStack) -> None:
    for obj in owners:
        # Blender leaves a property at the last value that a clip has given it.
        for path in {curve.data_path for player in players(obj) for curve in played(player)}:
            # A curve may have lost its property.
            with suppress(ValueError):
                undo.callback(_setter(obj, path))
        change(undo, obj.animation_data, use_tweak_mode=False, use_nla=False)


def _setter(block: ID, path: str) -> Callable[[], None]:
    """Returns what gives the property at this data path the value that it has now."""
    value: Any = block.path_resolve(path)
    value = value[:] if hasattr(value, "__len__") else value
    is_custom = path.endswith('"]')
    head, _, name = path.rpartition('["' if is_custom else ".")
    owner: Any = block.path_resolve(head) if head else block
    if is_custom:
        return partial(owner.__setitem__, bpy.utils.unescape_identifier(name[:-2]), value)
    return partial(setattr, owner, name, value)


def clip_names(objects: Iterable[Object]) -> dict[str, str]:
    """Returns the clip's name for each action that these copies play."""
    blocks = (block for obj in objects for block in (obj, key_of(obj)) if block)
    actions = (sure(player.action) for block in blocks for player in players(block))
    return {action.name: action[CLIP] for action in actions if action.get(CLIP)}


def merged_clips(animations: list[Any], names: Mapping[str, str]) -> list[Any]:
    """Renames glTF animations, and makes one of those that then share a name.

    They may be the exporter's objects or the file's dictionaries.
    """

    def fields(item: Any) -> dict[str, Any]:
        return item if isinstance(item, dict) else vars(item)

    def target(channel: Any) -> object:
        return [fields(fields(channel)["target"]).get(key) for key in ("node", "path", "extensions")]

    kept, by_name, ours = [], dict[str, dict[str, Any]](), set(names.values())
    for animation in animations:
        clip = fields(animation)
        clip["name"] = name = names.get(clip["name"], clip["name"])
        (clip.get("extras") or {}).pop(CLIP, None)
        if name not in ours or (first := by_name.setdefault(name, clip)) is clip:
            kept.append(animation)
            continue
        taken = {repr(target(channel)) for channel in first["channels"]}
        for channel in clip["channels"]:
            if repr(target(channel)) not in taken:
                first["samplers"].append(clip["samplers"][fields(channel)["sampler"]])
                fields(channel)["sampler"] = len(first["samplers"]) - 1
                first["channels"].append(channel)
    return kept
