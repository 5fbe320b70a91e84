"""The controller: a child without geometry that holds the settings of a bend of several objects.

The user may then apply or delete any of those objects' modifiers, and the others stay as they are.
"""

from collections.abc import Mapping

import bpy
from bpy.types import AnimData, NlaStrip, Object

from ...blender.context import sure
from ...blender.hierarchy import HELPER, collections_of, new_object
from ...blender.scratch import claim, copy_of
from ...blender.versions import assign_action, played
from ..groups.bend import BEND
from ..stack import add_modifier, remove_keyframes
from .bend_group import CONTROLLER, COPIED, SHARED, bends_on, follow, followers_of, link_of, values_of

_BLENDING = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")
# Setting one of these changes some of those after it.
_STRIP = (
    "action_frame_start", "action_frame_end", "repeat", "scale", "frame_start_ui", "use_reverse",
    "blend_type", "extrapolation", "blend_in", "blend_out", "mute",
)  # fmt: skip


def add_controller(root: Object) -> Object:
    """Adds a controller that has no bend yet. It is a mesh, because an empty can't have a modifier."""
    name = f"{root.name} Bend"
    controller = new_object(name, claim(bpy.data.meshes.new(name)), collections_of(root))
    controller[HELPER] = CONTROLLER
    controller.parent, controller.hide_render = root, True
    return controller


def copy_controller(controller: Object, root: Object) -> Object:
    """Gives a duplicate of the root a controller of its own, with its own keyframes."""
    copy = copy_of(controller)
    copy.data, copy.parent, copy.name = copy_of(controller.data), root, f"{root.name} Bend"
    if (animation := controller.animation_data) and animation.action:
        assign_action(copy.animation_data, copy_of(animation.action), animation)
    for collection in collections_of(root):
        collection.objects.link(copy)
    return copy


def move_to_controller(root: Object) -> Object:
    """Moves the settings and the animation of an object's own bends to a new controller, and returns that."""
    controller, names = add_controller(root), (*SHARED, *COPIED, "Origin")
    moves = [
        (old, add_modifier(controller, BEND, values_of(old, *names)))
        for old in bends_on(root)
        if not link_of(old)
    ]
    paths = {old.path(name): new.path(name) for old, new in moves for name in SHARED}
    if root.animation_data:
        _copy_animation(root.animation_data, sure(controller.animation_data_create()), paths)
        remove_keyframes(root, lambda curve: curve.data_path in paths)
    for old, new in moves:
        for bend in (*followers_of(old), old):
            if not bend.object.library:
                follow(bend, new)
    return controller


def _copy_animation(source: AnimData, target: AnimData, paths: Mapping[str, str]) -> None:
    """Copies the drivers, keyframes and NLA strips of some data paths, and gives them their new paths."""
    for driver in source.drivers:
        if driver.data_path in paths:
            sure(target.drivers.from_existing(src_driver=driver)).data_path = paths[driver.data_path]
    _copy_properties(source, target, _BLENDING)
    if _plays_any(source, paths):
        _copy_action(source, target, paths)
    for track in source.nla_tracks:
        if strips := [strip for strip in track.strips if _plays_any(strip, paths)]:
            new_track = sure(target.nla_tracks.new())
            _copy_properties(track, new_track, ("name", "mute"))
            for strip in strips:
                # A new strip is as long as its action, so it starts where it can overlap no other.
                new_strip = sure(
                    new_track.strips.new(strip.name, int(strips[-1].frame_end) + 1, sure(strip.action))
                )
                _copy_action(strip, new_strip, paths)
                _copy_properties(strip, new_strip, _STRIP)


def _plays_any(player: AnimData | NlaStrip, paths: Mapping[str, str]) -> bool:
    return any(curve.data_path in paths for curve in played(player))


def _copy_action(source: AnimData | NlaStrip, target: AnimData | NlaStrip, paths: Mapping[str, str]) -> None:
    assign_action(target, copy_of(source.action), source)
    curves = played(target)
    for curve in list(curves):
        if curve.data_path in paths:
            curve.data_path = paths[curve.data_path]
        else:
            curves.remove(curve)


def _copy_properties(source: object, target: object, names: tuple[str, ...]) -> None:
    for name in names:
        setattr(target, name, getattr(source, name))
