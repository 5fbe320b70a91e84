"""What a stage sets on its screens' displays, and puts back when one is taken out."""

from collections.abc import Container

import bpy
from bpy.types import FCurve, Image, Object

from ..blender.checks import has, is_local
from ..blender.handlers import cache_of
from ..blender.scratch import copy_of
from ..blender.versions import all_curves, node_tree_of
from ..core.canvas import Size
from ..nodes.socket_spec import Stored
from ..picture.display import Display, display_slot, find_display
from ..picture.generated import Fitting, image_of, is_test_picture
from ..picture.groups import CROP, FIT, OFFSET, TILING
from ..picture.picture import AFTER_CHOICE, PATTERNS, hold_first_frame, show, show_pattern, wanted_pattern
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


def show_regions(members: list[Member], only: Container[Object] | None = None) -> None:
    """Crops the displays to their regions. Screens that share a material get one each, as their crops differ."""
    canvas, seen = canvas_of(members), set()
    for member in members:
        obj, slot = member.object, display_slot(member.object)
        is_due = only is None or obj in only
        if slot and slot.material in seen and is_local(obj) and editable_display(obj):
            slot.link, slot.material, is_due = "OBJECT", copy_of(slot.material), True
        seen.add(slot.material if slot else None)
        if is_due and (display := editable_display(obj)):
            display.write(dict(zip(_INPUTS, _showing(member, canvas), strict=True)))


def _showing(member: Member, canvas: Size) -> tuple[object, ...]:
    """Returns the inputs that show a region the right way round, on a screen that may be mirrored or turned."""
    (width, height), region, (flip_u, flip_v, turns) = canvas, member.region, member.orientation
    tiling = member.orientation.turned((-1 if flip_u else 1, -1 if flip_v else 1))
    crop = region.x / width, 1 - region.bottom / height, region.right / width, 1 - region.y / height
    return "STRETCH", False, "DOME_MASTER", str(-90 * turns % 360), *tiling, 0, 0, *crop


def overriding_curves(display: Display) -> list[FCurve]:
    """Lists the keyframes and drivers that would move the picture off the screen's region."""
    curves = [curve for curve in all_curves(node_tree_of(display.material)) if not curve.mute]
    paths = set(map(display.inputs.path, _INPUTS)) if curves else set()
    return [curve for curve in curves if curve.data_path in paths]


def take_over(obj: Object) -> None:
    """Notes how a joining screen's display is, and mutes the animation that would override its region."""
    if not (display := editable_display(obj)):
        return
    curves = overriding_curves(display)
    obj[_BEFORE] = {
        "inputs": {name: display.inputs[name] for name in _INPUTS},
        "muted": {str(number): curve.data_path for number, curve in enumerate(curves)},
        "timing": list(map(int, _timing_of(display))),
        "picture": None if is_test_picture(display.image) else display.image,
    }
    for curve in curves:
        curve.mute = True


def hand_back(obj: Object) -> None:
    """Puts back what `take_over` noted. Without a note, as in format 2, the display gets its defaults."""
    before = obj[_BEFORE].to_dict() if obj.get(_BEFORE) else {}
    if display := editable_display(obj):
        display.write(before.get("inputs") or {name: FIT.socket_spec(name).default for name in _INPUTS})
        _show(obj, display, before.get("picture"))
        _set_timing(display, before.get("timing") or _timing_of(display))
        for curve in all_curves(node_tree_of(display.material)):
            if curve.data_path in before.get("muted", {}).values():
                curve.mute = False
    obj.pop(_BEFORE, None)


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
        _set_timing(display, _timing_of(lead or display))
    if not image.users and is_test_picture(image):
        bpy.data.images.remove(image)


def _show(obj: Object, display: Display, image: Image | None) -> None:
    if image is None:
        show_pattern(display, wanted_pattern(Measures(obj, read_only=True)))
    elif display.image != image:
        show(display, image)


def _timing_of(display: Display) -> tuple[int, bool]:
    return display.playback.frame_start, display.playback.use_cyclic


def _set_timing(display: Display, timing: tuple[int, bool]) -> None:
    if _timing_of(display) != tuple(timing):
        display.playback.frame_start, display.playback.use_cyclic = timing
        hold_first_frame(display)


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
        maps.update(
            dict.fromkeys(
                (obj.session_uid for obj in stage[1]), Fitting(_map_of(list(map(recorded, stage[1]))))
            )
        )
    return maps.get(screen.object.session_uid)


def _map_of(members: list[Member]) -> StageMap:
    feeds = (member.feed for member in sorted(members, key=lambda each: each.number))
    return StageMap(canvas_of(members), tuple(feeds)).as_texture()


AFTER_CHOICE.append(_pass_on)
PATTERNS.append(_pixel_map)
