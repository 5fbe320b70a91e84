"""Gives results animation of their own: copied, pruned, or keyed from samples."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise, permutations, product
from types import SimpleNamespace
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, Action, Material, Object, bpy_struct
from mathutils import Matrix

from ..blender.context import sure
from ..blender.meshes import mesh_of, set_normals, vectors
from ..blender.scratch import claim, copy_of
from ..blender.versions import all_curves, assign_action, fcurves, played, players
from ..core.arrays import Array
from .clips import CLIP, Clip, Frames, Reel
from .geometry import key_of
from .shapes import SampledShape

TRANSFORMS = ("location", "rotation_", "scale", "delta_")
_IDENTITY = frozenset({"name", "name_full", "tag", "use_fake_user", "use_extra_user", "is_runtime_data"})
_RELABELLINGS = [
    np.diag(signs)[list(order)] for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
]


def copy_properties(source: Any, target: "bpy_struct[object]", skip: tuple[str, ...] = ()) -> None:
    """Copies the plain values that both have, other than those whose names start as in `skip`."""
    for each in target.bl_rna.properties:
        name = each.identifier
        if each.is_readonly or each.type in ("POINTER", "COLLECTION") or name in _IDENTITY:
            continue
        is_wanted = not name.startswith(skip) and hasattr(source, name)
        if (
            is_wanted
            and getattr(source, name) != getattr(target, name)
            and not target.is_property_readonly(name)
        ):
            setattr(target, name, getattr(source, name))


def copy_animation(source: Any, target: Any) -> None:
    if not (old := source.animation_data):
        return
    new = target.animation_data_create()
    assign_action(new, old.action, old)
    copy_properties(old, new, ("action_slot", "last_slot", "use_tweak"))
    for driver in old.drivers:
        new.drivers.from_existing(src_driver=driver)
    for track in old.nla_tracks:
        twin = new.nla_tracks.new()
        twin.name = track.name
        for strip in (strip for strip in track.strips if strip.action):
            copy = twin.strips.new(strip.name, int(strip.frame_start) + 1, strip.action)
            assign_action(copy, strip.action, strip)
            copy_properties(strip, copy, ("action_slot", "last_slot", "frame_"))
            copy.frame_start_raw, copy.frame_end_raw = strip.frame_start, strip.frame_end
        copy_properties(track, twin)


def own_actions(block: ID | None, copies: dict[Action, Action]) -> None:
    """Gives a data-block copies of its actions. `copies` are shared, so that what played one action still does."""
    if not block:
        return
    for player in players(block):
        action = cast(Action, player.action)
        if action not in copies:
            copy = copy_of(action)
            copies[action] = copies[copy] = copy
            copy[CLIP] = action.get(CLIP, action.name)
        assign_action(player, copies[action], player)


def baked_copy(material: Material) -> Material:
    copy = copy_of(material)
    copy.name = f"{material.name} Baked"
    for block in (copy, copy.node_tree):
        own_actions(block, {})
    return copy


def drop_curves(obj: Object, is_dropped: Callable[[str], bool]) -> None:
    """Removes keyframes and drivers by data path. Other objects that play the same action keep theirs."""
    if not (animation := obj.animation_data):
        return
    for driver in [each for each in animation.drivers if is_dropped(each.data_path)]:
        animation.drivers.remove(driver)
    for player in players(obj):
        if any(is_dropped(curve.data_path) for curve in played(player)):
            if sure(player.action).users > 1:
                assign_action(player, copy_of(player.action), player)
            curves = played(player)
            for curve in [each for each in curves if is_dropped(each.data_path)]:
                curves.remove(curve)
    if not all_curves(obj):
        obj.animation_data_clear()
    elif animation.action and not fcurves(obj):
        animation.action = None


def add_shape_keys(obj: Object, key: Any, shape: SampledShape) -> list[Any]:
    """Adds the user's shape keys, as in `key`, and then the morph targets, whose blocks it returns."""
    mesh = mesh_of(obj)
    normals = vectors(mesh.corner_normals, "vector") if mesh.has_custom_normals else None
    basis = vectors(mesh.vertices, "co")
    olds = key.key_blocks[:] if key and shape.keys else []
    base, targets = shape.morph[:2] if shape.morph else (0, ())
    names = [*([old.name for old in olds] or ["Basis"]), *(f"Curve {n + 1}" for n in range(len(targets)))]
    blocks = [obj.shape_key_add(name=name, from_mix=False) for name in names]
    if normals is not None:
        set_normals(mesh, normals)
    mesh.vertices.foreach_set("co", (basis + base).ravel())
    forms = [*(shape.keys or [basis]), *(basis + each for each in targets)]
    for block, points in zip(blocks, forms, strict=True):
        block.data.foreach_set("co", (points + base).ravel())
        block.value = 0
    for old, block in zip(olds, blocks, strict=False):
        # A key's vertex group is in its points already.
        copy_properties(old, block, ("vertex_group", "value"))
        block.relative_key = blocks[key.key_blocks.find(old.relative_key.name)]
        block.value = old.value if key.use_relative else 0
    if olds and (own := key_of(obj)):
        copy_animation(key, own)
        for name, value in key.items():
            own[name] = value
    mesh.update()
    return blocks[len(blocks) - len(targets) :]


def moves(obj: Object, channels: tuple[str, ...] = TRANSFORMS) -> bool:
    return bool(obj.constraints or obj.rigid_body) or any(
        each.data_path.startswith(channels) for each in all_curves(obj)
    )


def without_shear(poses: list[Matrix]) -> tuple[list[Matrix], list[Matrix]]:
    """Splits each pose into a stretch and a turn, for a parent and its child. Keyframes hold no shear."""
    stretches, turns, last = [], [], np.eye(3)
    for pose in poses:
        axes = np.linalg.svd(np.array(pose)[:3, :3])[2]
        # Of the ways to name and point those axes, the one nearest to the frame before.
        last = max(
            (each @ axes for each in _RELABELLINGS if np.linalg.det(each @ axes) > 0),
            key=partial(np.vdot, last),
        )
        turns.append(Matrix(last.tolist()).to_4x4())
        stretches.append(pose @ turns[-1].transposed())
    return stretches, turns


def path_samples(obj: Object, poses: list[Matrix]) -> dict[str, Array]:
    """Splits the poses into the object's own channels. Its rotation mode must not be Axis Angle."""
    mode: Any = obj.rotation_mode
    parts = [pose.decompose() for pose in poses]
    turns = [turn if mode == "QUATERNION" else turn.to_euler(mode) for _, turn, _ in parts]
    for before, after in pairwise(turns):
        after.make_compatible(before)  # type: ignore[arg-type]
    return {
        "location": np.array([part[0] for part in parts]),
        "rotation_quaternion" if mode == "QUATERNION" else "rotation_euler": np.array(turns),
        "scale": np.array([part[2] for part in parts]),
    }


def key_samples(block: ID, samples: Mapping[str, Array], frames: Sequence[int]) -> None:
    """Keys each data path linearly, from its values (frames × components). Holds get only their ends."""
    for path in samples:
        block.keyframe_insert(path, frame=frames[0])
    for curve in fcurves(block):
        if (values := samples.get(curve.data_path)) is not None:
            column = values.reshape(len(values), -1)[:, curve.array_index]
            changes = np.diff(column) != 0
            needed = np.r_[True, changes] | np.r_[changes, True]
            curve.keyframe_points.add(int(needed.sum()) - 1)
            curve.keyframe_points.foreach_set("co", np.c_[frames[: len(column)], column][needed].ravel())
            for point in curve.keyframe_points:
                point.interpolation = "LINEAR"
            curve.update()


def key_clips(block: Any, samples: Mapping[str, Array], frames: Frames) -> None:
    """Keys each clip that changes anything: that of the active actions in the block's, and any other in a track."""
    animation = block.animation_data_create()
    for clip in frames.clips if isinstance(frames, Reel) else [Clip(frames, slice(None))]:
        if all(np.allclose(values[clip.rows], values[0], rtol=0, atol=1e-6) for values in samples.values()):
            continue
        own, slot = animation.action, SimpleNamespace(action_slot=getattr(animation, "action_slot", None))
        if clip.track or not own:
            # Blender would key into the action of a related data-block.
            animation.action = claim(bpy.data.actions.new("Sampled"))
        key_samples(block, {path: values[clip.rows] for path, values in samples.items()}, clip.frames)
        if clip.track:
            animation.action[CLIP], track = clip.name, animation.nla_tracks.new()
            strip = track.strips.new(clip.name, clip.frames[0], animation.action)
            assign_action(strip, animation.action, animation)
            # The exporter plays each track alone, and meanwhile the object rests as it is now.
            track.name, track.mute = clip.track, True
            assign_action(animation, own, slot)


def name_active_clip(obj: Object, name: str | None, fallback: str) -> None:
    """Puts the active actions of an export's object in the clip of this name, or else in that of its own action."""
    animations = [block.animation_data for block in (obj, key_of(obj)) if block and block.animation_data]
    actions = [each.action for each in animations if each.action]
    name = name or next((action[CLIP] for action in actions if action.get(CLIP)), fallback)
    for action in actions:
        action[CLIP] = name
