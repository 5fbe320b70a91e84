"""What a stage sets on its screens' displays, and puts back when one is taken out."""

from collections.abc import Container

import bpy
from bpy.types import FCurve, Image, Material, Object

from ..blender.checks import has, is_local
from ..blender.context import current
from ..blender.handlers import cache_of
from ..blender.scratch import copy_of
from ..blender.versions import all_curves, node_tree_of
from ..core.canvas import Size
from ..nodes.socket_spec import Stored
from ..picture.display import Display, display_slot, find_display
from ..picture.generated import Fitting, image_of, is_test_picture
from ..picture.groups import CROP, FIT, OFFSET, TILING
from ..picture.picture import (
    AFTER_CHOICE,
    PATTERNS,
    copy_timing,
    hold_first_frame,
    show,
    show_pattern,
    wanted_pattern,
)
from ..screen.measures import Measures
from ..screen.ui import STAGE
from .maps import StageMap
from .members import Member, canvas_of, find_stage, laid_out, record, recorded, shared_settings

# On a staged screen: how its display was before it joined.
_BEFORE = "curved_screen_before_stage"
# The display's inputs that show a region.
_INPUTS = ("Fit", "Behind Bezels", "Projection", "Turn", *TILING, *OFFSET, *CROP)


def editable_display(obj: Object) -> Display | None:
    display = find_display(obj)
    return display if display and not display.material.library else None


class _Crops(dict[int, tuple[object, ...]]):
    """What each material was last given, by session UID. It spares a drag the cropping of every screen."""


def show_regions(members: list[Member], edited: Container[Material] | None = None) -> None:
    """Crops the displays to their regions. With `edited`, no other materials have been changed by the user.

    Screens that share a material get one each, as their crops differ.
    """
    canvas, crops, seen = canvas_of(members), cache_of(_Crops), set()
    for member in members:
        obj, wanted = member.object, _showing(member, canvas)
        if not ((slot := display_slot(obj)) and (material := slot.material)):
            continue
        if material in seen and is_local(obj) and editable_display(obj):
            slot.link, slot.material = "OBJECT", (material := copy_of(material))
        seen.add(material)
        is_due = edited is None or material in edited or crops.get(material.session_uid) != wanted
        if is_due and (display := editable_display(obj)):
            display.write(dict(zip(_INPUTS, wanted, strict=True)))
            crops[material.session_uid] = wanted


def _showing(member: Member, canvas: Size) -> tuple[object, ...]:
    """Returns the inputs that show a region the right way round, on a screen that may be mirrored or turned."""
    (width, height), region, (flip_u, flip_v, turns, spaces) = canvas, member.region, member.orientation
    tiling = member.orientation.turned((-1 if flip_u else 1, -1 if flip_v else 1))
    crop = region.x / width, 1 - region.bottom / height, region.right / width, 1 - region.y / height
    return "STRETCH", bool(spaces), "DOME_MASTER", str(-90 * turns % 360), *tiling, 0, 0, *crop


def overriding_curves(display: Display) -> list[FCurve]:
    """Lists the keyframes and drivers that would move the picture off the screen's region."""
    curves = [curve for curve in all_curves(node_tree_of(display.material)) if not curve.mute]
    paths = set(map(display.inputs.path, _INPUTS)) if curves else set()
    return [curve for curve in curves if curve.data_path in paths]


def take_over(objects: list[Object]) -> None:
    """Notes how the displays of joining screens are, and mutes the animation that would override their regions."""
    # This gives a script's fresh duplicate a material of its own.
    current().view_layer.update()
    for obj in objects:
        if display := editable_display(obj):
            curves = overriding_curves(display)
            obj[_BEFORE] = {
                "inputs": dict(zip(_INPUTS, display.inputs.read(*_INPUTS), strict=True)),
                "muted": {str(number): curve.data_path for number, curve in enumerate(curves)},
                "timing": [display.playback.frame_start, int(display.playback.use_cyclic)],
                "picture": None if is_test_picture(display.image) else display.image,
            }
            for curve in curves:
                curve.mute = True


def hand_back(obj: Object) -> None:
    """Puts back what `take_over` noted. Without a note, as in format 2, the display gets its defaults."""
    before = obj[_BEFORE].to_dict() if obj.get(_BEFORE) else {}
    obj.pop(_BEFORE, None)
    if not (display := editable_display(obj)):
        return
    display.write(before.get("inputs") or {name: FIT.socket_spec(name).default for name in _INPUTS})
    if not (image := before.get("picture")):
        show_pattern(display, wanted_pattern(Measures(obj, read_only=True)))
    elif display.image != image:
        show(display, image)
    if before:
        display.playback.frame_start, display.playback.use_cyclic = before["timing"]
        hold_first_frame(display)
    for curve in all_curves(node_tree_of(display.material)):
        if curve.data_path in before.get("muted", {}).values():
            curve.mute = False


def play_across(
    key: str, members: list[Member], settings: dict[str, Stored], image: Image | None, leader: Object
) -> None:
    """Records the screens, and shows a picture or else the pixel map on all of them, in step with the leader."""
    record(members, key, settings)
    if image and not is_test_picture(image):
        # The picture was made for this canvas, so losing a screen must not shrink it.
        width, height = canvas_of(members)
        record(members, key, {**settings, "Canvas X": width, "Canvas Y": height})
    else:
        image = image_of(_map_of(members))
    show_regions(members)
    lead = find_display(leader)
    for display in filter(None, (editable_display(member.object) for member in members)):
        if display.image != image:
            show(display, image)
        copy_timing(display, lead or display)
    if not image.users and is_test_picture(image):
        bpy.data.images.remove(image)


def _pass_on(obj: Object) -> None:
    """Makes a command on one screen's picture a command on its whole stage."""
    if not (stage := find_stage(obj)) or not (display := find_display(obj)):
        return
    if display.image:
        members = laid_out(stage[1])
        play_across(stage[0], members, shared_settings(members), display.image, obj)
    else:
        for other in filter(None, map(editable_display, stage[1])):
            show(other, None)


class DrawnMaps(dict[int, Fitting]):
    """Each staged screen's pixel map, by session UID. The reconcile empties it, and redraws what has changed."""


def _pixel_map(screen: Measures) -> Fitting | None:
    maps = cache_of(DrawnMaps)
    if not has(screen.object, STAGE):
        return None
    if screen.object.session_uid not in maps and (stage := find_stage(screen.object)):
        fitting = Fitting(_map_of(list(map(recorded, stage[1]))))
        maps.update({obj.session_uid: fitting for obj in stage[1]})
    return maps.get(screen.object.session_uid)


def _map_of(members: list[Member]) -> StageMap:
    feeds = (member.feed for member in sorted(members, key=lambda each: each.number))
    return StageMap(canvas_of(members), tuple(feeds)).as_texture()


AFTER_CHOICE.append(_pass_on)
PATTERNS.append(_pixel_map)
