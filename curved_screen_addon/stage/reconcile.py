"""Keeps each screen's record and its part of the picture true, as screens change, come and go."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..blender.checks import is_local
from ..blender.context import current, is_main_thread
from ..blender.registry import on
from ..core.canvas import Rect, Size
from ..picture.display import Display, display_slot, find_display, require_display
from ..picture.generated import Fitting, is_test_picture
from ..picture.groups import CROP, OFFSET, TILING
from ..picture.material import separate_duplicates
from ..picture.picture import PATTERNS, hold_first_frame, show, show_pattern, wanted_pattern
from ..picture.reconcile import redraw_soon
from ..screen.measures import Measures
from .maps import MapRegion, StageMap
from .members import Member, all_stages, canvas_of, laid_out, new_id, record, recorded, shared, stage_id

# The names of all stages' screens by session UID, as of the last look. None before the first.
_known: list[dict[int, str] | None] = [None]
_scene_count = [0]
_is_held = [False]
# What each of those screens showed then: the session UID of its picture, or 0 for a test picture.
_pictures: dict[int, int] = {}
# And how it played: its first frame, and whether it loops.
_timings: dict[int, tuple[int, bool]] = {}


def framing(region: Rect, canvas: Size) -> dict[str, object]:
    """The display's inputs that show this region of a picture."""
    width, height = canvas
    edges = region.x / width, 1 - region.bottom / height, region.right / width, 1 - region.y / height
    plain = {"Fit": "STRETCH", "Turn": "0", **dict.fromkeys(TILING, 1), **dict.fromkeys(OFFSET, 0)}
    return {**plain, **dict(zip(CROP, edges, strict=True))}


def _stage_map(screen: Measures) -> Fitting | None:
    if screen.object not in (objects := all_stages().get(stage_id(screen.object) or "", [])):
        return None
    members = list(map(recorded, objects))
    return Fitting(StageMap(canvas_of(members), tuple(sorted(map(MapRegion.of, members)))).as_texture())


PATTERNS.append(_stage_map)


def editable_display(obj: Object) -> Display | None:
    display = find_display(obj)
    return display if display and not display.material.library else None


def members_of(key: str) -> list[Member]:
    """From the left. The records are true after an update, except for screens that Blender doesn't evaluate."""
    if not _is_held[0]:
        current().view_layer.update()
    objects, known = all_stages().get(key, []), _known[0] or {}
    if all(
        obj.session_uid in known and is_local(obj) and (_is_held[0] or obj.visible_get()) for obj in objects
    ):
        return sorted(map(recorded, objects), key=lambda each: each.region)
    return settle().get(key, [])


@contextmanager
def held() -> Iterator[None]:
    """For work that changes no screen, but updates the scene for each."""
    settle()
    _is_held[0] = True
    try:
        yield
    finally:
        _is_held[0] = False


def settle() -> dict[str, list[Member]]:
    """Of every stage in the file."""
    stages = all_stages()
    for key, objects in list(stages.items()):
        # A scene's Full Copy has a stage of its own.
        while strangers := [obj for obj in objects if not set(obj.users_scene) & set(objects[0].users_scene)]:
            stages[key] = [obj for obj in objects if obj not in strangers]
            objects = stages[key := new_id()] = strangers
    settled = {key: laid_out(objects) for key, objects in stages.items()}
    for key, members in settled.items():
        settings = shared(stages[key][0])
        shown = {obj.session_uid: _picture_id(each) for obj in stages[key] if (each := find_display(obj))}
        if any(0 < now != _pictures.get(uid, now) for uid, now in shown.items()):
            # The picture was made for this canvas, so losing a screen must not shrink it.
            settings["Canvas X"], settings["Canvas Y"] = canvas_of(members)
        for member in members:
            record(member, key, settings)
        _frame(members)
        _share_picture([each.object for each in members])
        _share_timing(stages[key])
    _known[0] = {obj.session_uid: obj.name for objects in stages.values() for obj in objects}
    _scene_count[0] = len(bpy.data.scenes)
    for uid in _pictures.keys() - (_known[0] or {}).keys():
        del _pictures[uid]
    if stages:
        redraw_soon()
    return settled


def _share_picture(objects: list[Object]) -> None:
    """A picture that is opened or dropped on one screen plays across all."""
    displays = {obj: display for obj in objects if (display := editable_display(obj))}
    shown = {obj: _picture_id(display) for obj, display in displays.items()}
    changed = [obj for obj in shown if _pictures.get(obj.session_uid, shown[obj]) != shown[obj]]
    # After an undo, the screens that had only followed fall back to the test picture.
    if leader := max(changed, key=lambda obj: shown[obj] > 0, default=None):
        for obj in [obj for obj in shown if shown[obj] != shown[leader]]:
            if shown[leader]:
                show(displays[obj], displays[leader].image)
            else:
                show_pattern(displays[obj], wanted_pattern(Measures(obj, read_only=True)))
    _pictures.update({obj.session_uid: _picture_id(display) for obj, display in displays.items()})


def _share_timing(objects: list[Object]) -> None:
    """A video starts and loops on all screens as on the one that was changed, or else the oldest."""
    users = {obj: display.texture.image_user for obj in objects if (display := editable_display(obj))}
    now = {obj: (user.frame_start, user.use_cyclic) for obj, user in users.items()}
    changed = [timing for obj, timing in now.items() if _timings.get(obj.session_uid, timing) != timing]
    for obj, timing in now.items():
        wanted = _timings[obj.session_uid] = next(iter(changed or now.values()))
        if timing != wanted:
            users[obj].frame_start, users[obj].use_cyclic = wanted
            hold_first_frame(require_display(obj))


def _picture_id(display: Display) -> int:
    """−1 for no picture."""
    return 0 if is_test_picture(display.image) else display.image.session_uid if display.image else -1


def _frame(members: list[Member]) -> None:
    materials = [display.material for each in members if (display := find_display(each.object))]
    if len(set(materials)) < len(materials):
        separate_duplicates()
    canvas, seen = canvas_of(members), set()
    for member in members:
        obj, slot = member.object, display_slot(member.object)
        if slot and (display := editable_display(obj)) and display.material in seen and is_local(obj):
            slot.link, slot.material = "OBJECT", display.material.copy()
        if display := editable_display(obj):
            seen.add(display.material)
            display.write(framing(member.region, canvas))


@on("load_post")
def _forget_pictures(*_: object) -> None:
    _pictures.clear()
    _timings.clear()


@on("load_post", "undo_post", "redo_post", "blend_import_post")
def _forget(*_: object) -> None:
    _known[0] = None


def _may_act() -> bool:
    return _known[0] != {} and not _is_held[0] and is_main_thread()


@on("depsgraph_update_pre")
def _before_update(*_: object) -> None:
    """Sharing a picture frees the last one. After an update, that would crash the next handler."""
    graph = current().view_layer.depsgraph if _may_act() else None
    if graph and (
        _known[0] is None or graph.id_type_updated("MATERIAL") or graph.id_type_updated("NODETREE")
    ):
        settle()


@on("depsgraph_update_post")
def _after_update(_: Scene, depsgraph: Depsgraph) -> None:
    known = _known[0]
    if not _may_act() or depsgraph.mode != "VIEWPORT":
        return
    if (
        known is None
        or _scene_count != [len(bpy.data.scenes)]
        or depsgraph.id_type_updated("COLLECTION")
        or (depsgraph.id_type_updated("SCENE") and depsgraph.id_type_updated("OBJECT"))
        or any(
            (block := each.id.original).session_uid in known
            and (each.is_updated_geometry or block.name != known[block.session_uid])
            for each in depsgraph.updates
        )
    ):
        settle()
