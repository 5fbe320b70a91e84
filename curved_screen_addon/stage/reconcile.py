"""Keeps each screen's record and its part of the picture true, as screens change, come and go."""

from collections import defaultdict
from dataclasses import dataclass, field

from bpy.types import ID, Object

from ..blender.changes import Changes, Event
from ..blender.checks import has, is_local
from ..blender.handlers import cache_of, reconciles, request_rest
from ..core.canvas import Size
from ..picture.picture import redraw_if_stale, wanted_pattern
from ..screen.measures import Measures
from ..screen.ui import STAGE
from .displays import DrawnMaps, show_regions
from .members import (
    all_stages,
    canvas_of,
    laid_out,
    new_id,
    record,
    recorded,
    scale_of,
    shared_settings,
    stage_id,
)


@dataclass
class _StageCache:
    """Spares a file without a stage the search for one, and a drag the cropping of every screen."""

    may_have_stage: bool = True
    # The size that each stage's screens were last cropped for.
    canvases: dict[str, Size] = field(default_factory=dict)


@reconciles("stage")
def reconcile(changes: Changes) -> None:
    if changes.event is Event.IMPORT:
        _set_apart(changes.imported)
    elif changes.is_whole_file:
        sync_stages(is_at_rest=changes.is_at_rest)
    elif cache_of(_StageCache).may_have_stage and _may_concern_a_stage(changes):
        sync_stages(updated=changes.objects, has_edited_material=changes.has("MATERIAL"))


def sync_stages(
    *, updated: list[Object] | None = None, has_edited_material: bool = False, is_at_rest: bool = False
) -> None:
    """Records where each screen is shown, and crops its picture to that. The pixel map waits for a drag to end.

    With `updated`, only those screens can have changed their size.
    """
    stages, maps = all_stages(), cache_of(DrawnMaps)
    drawn = dict(maps)
    maps.clear()
    cache_of(_StageCache).may_have_stage, canvases = bool(stages), cache_of(_StageCache).canvases
    for key, objects in stages.items():
        members = laid_out(objects, () if updated is None else set(objects).difference(updated))
        is_changed = record(members, key, shared_settings(members))
        # A screen that has gone changes no record, but may change the canvas.
        is_same = canvases.get(key) == (canvas := canvas_of(members)) and not is_changed
        show_regions(members, updated if is_same and not has_edited_material else None)
        canvases[key] = canvas
        if not is_at_rest:
            request_rest()
        elif drawn.get(objects[0].session_uid) != wanted_pattern(Measures(objects[0], read_only=True)):
            # The pictures have had their turn, and were drawn from the old records.
            for obj in objects:
                redraw_if_stale(Measures(obj, read_only=True))


def _may_concern_a_stage(changes: Changes) -> bool:
    """Whether a screen may have come, gone or changed its pixels, or a crop may have been edited."""
    if changes.event is not Event.AFTER_UPDATE:
        return False
    if (
        changes.has("COLLECTION")
        or changes.has("MATERIAL")
        or (changes.has("SCENE") and changes.has("OBJECT"))
    ):
        return True
    updates = {obj: changes.updates[obj] for obj in changes.objects if has(obj, STAGE)}
    return any(
        update.is_updated_geometry or not update.is_updated_transform or _is_rescaled(obj)
        for obj, update in updates.items()
    )


def _is_rescaled(obj: Object) -> bool:
    """Whether a move has changed a screen's true size, or the way that its picture must be flipped."""
    return bool(stage_id(obj)) and (obj.matrix_world.is_negative or scale_of(obj) != recorded(obj).scale)


def _set_apart(imported: list[ID]) -> None:
    """Gives appended screens a stage of their own. They may come from an earlier version of this file."""
    ids: dict[str, str] = defaultdict(new_id)
    for obj in imported:
        if isinstance(obj, Object) and is_local(obj) and (key := stage_id(obj)):
            obj[STAGE]["id"] = ids[key]
