"""Keeps each screen's record and its part of the picture true, as screens change, come and go."""

from collections import defaultdict
from collections.abc import Container

from bpy.types import ID, Material, Object

from ..blender.changes import Changes, Event
from ..blender.checks import has, is_local
from ..blender.handlers import cache_of, reconciles, request_rest
from ..picture.picture import redraw_if_stale, wanted_pattern
from ..screen.measures import Measures
from ..screen.ui import STAGE
from .displays import DrawnMaps, show_regions
from .members import all_stages, laid_out, new_id, record, recorded, remeasured, shared_settings, stage_id


class _StageSearch:
    """Spares a file without a stage the search for one."""

    may_have_stage = True


class DrawnStages(dict[tuple[int, int], object]):
    """What the panels have read of each screen's stage. Finding one takes a pass over the file."""


@reconciles("stage")
def reconcile(changes: Changes) -> None:
    cache_of(DrawnStages).clear()
    if changes.event is Event.IMPORT:
        _set_apart(changes.imported)
    elif changes.is_whole_file:
        sync_stages(is_at_rest=changes.is_at_rest)
    elif changes.event is Event.AFTER_UPDATE and cache_of(_StageSearch).may_have_stage:
        _after_update(changes)


def _after_update(changes: Changes) -> None:
    """Syncs if a screen may have come, gone or changed its region, or a crop may have been edited."""
    updated = {obj: changes.updates[obj] for obj in changes.objects if has(obj, STAGE) and stage_id(obj)}
    # Blender lists every object whenever one is added, but not as moved or reshaped.
    moved = (
        obj for obj, update in updated.items() if update.is_updated_geometry or update.is_updated_transform
    )
    changed = {old.object for old in map(recorded, moved) if remeasured(old) != old}
    is_regrouped = changes.has("COLLECTION") or (changes.has("SCENE") and changes.has("OBJECT"))
    if changed or is_regrouped or changes.materials:
        sync_stages(changed, set(changes.materials))
    elif updated:
        # The pixel map has its name.
        cache_of(DrawnMaps).clear()
        request_rest()


def sync_stages(
    changed: Container[Object] | None = None,
    edited: Container[Material] | None = None,
    *,
    is_at_rest: bool = False,
) -> None:
    """Records where each screen is shown, and crops its picture to that. The pixel map waits for a drag to end.

    `changed` and `edited` narrow down which screens and materials can differ from their records.
    """
    stages, maps = all_stages(), cache_of(DrawnMaps)
    drawn = dict(maps)
    maps.clear()
    cache_of(DrawnStages).clear()
    cache_of(_StageSearch).may_have_stage = bool(stages)
    for key, objects in stages.items():
        members = laid_out(objects, changed)
        record(members, key, shared_settings(members))
        show_regions(members, edited)
        if not is_at_rest:
            request_rest()
        elif drawn.get(objects[0].session_uid) != wanted_pattern(Measures(objects[0], read_only=True)):
            # The pictures have had their turn, and were drawn from the old records.
            for obj in objects:
                redraw_if_stale(Measures(obj, read_only=True))


def _set_apart(imported: list[ID]) -> None:
    """Gives appended screens a stage of their own. They may come from an earlier version of this file."""
    ids: dict[str, str] = defaultdict(new_id)
    for obj in imported:
        if isinstance(obj, Object) and is_local(obj) and (key := stage_id(obj)):
            obj[STAGE]["id"] = ids[key]
