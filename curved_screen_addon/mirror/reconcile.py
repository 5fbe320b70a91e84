"""Decides when to sync. A file without a mirror costs almost nothing, and so does a transform or an edit."""

from collections.abc import Iterable
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..blender.changes import Changes, Event
from ..blender.context import sure, windows
from ..blender.handlers import cache_of, journal_of, reconciles, request_reconcile
from ..blender.hierarchy import Survey
from ..blender.meshes import read
from .adoption import Adoptions
from .desired_state import DesiredState
from .hue import spread
from .look import Layers, Look, hidden_by_the_eye, local_views, view_layers
from .symmetric import Boxes, Candidates, candidates_of
from .sync import Arrivals, sync
from .undo_links import LinkRecord

_IS_SHADING = attrgetter("is_updated_shading")


class LastSync:
    """What the last sync found. It tells which updates can be passed over, and what the panel has to say."""

    def __init__(self) -> None:
        self.has_run = False
        # Whether it ran just before the update that is under way.
        self.is_fresh = False
        self.wanted = DesiredState()
        # Our empties whose eyes matter, and the view layers in which they and the sources were hidden.
        self.empties: list[Object] = []
        self.hidden: dict[Object, Layers] = {}
        self.local_views: list[list[bool]] = []
        self.candidates: list[Candidates] = []
        # For the calls that a script makes before the next sync, and how many objects and collections it saw.
        self.survey, self.surveyed = Survey(), (0, 0)


@reconciles("mirror")
def reconcile(changes: Changes) -> None:
    """Gives each mirror the rigs that show its copies."""
    last, event = cache_of(LastSync), changes.event
    if event is Event.BEFORE_UNDO:
        journal_of(LinkRecord).take_back()
    elif event is Event.IMPORT:
        journal_of(Arrivals).is_imported = True
    elif last.has_run and not (last.wanted.has_mirrors or changes.is_whole_file):
        return
    elif event in (Event.BEFORE_UPDATE, Event.BEFORE_FRAME):
        _before_evaluation(changes, last)
    elif changes.depsgraph:
        _after_evaluation(changes, changes.depsgraph, last)
    elif changes.is_whole_file:
        if event is Event.AFTER_UNDO:
            journal_of(LinkRecord).put_back()
            journal_of(Adoptions).apply()
        _sync(changes, last)


def _before_evaluation(changes: Changes, last: LastSync) -> None:
    """Syncs ahead of the update, so that Blender rebuilds its dependency graph once for a source and its copy."""
    try:
        is_due = changes.is_whole_file or not last.has_run or _has_scene_changed(changes, last)
        if changes.event is Event.BEFORE_FRAME and changes.has("OBJECT"):
            # A script's `frame_set` takes in pending changes, and no update follows that would report a new look.
            is_due = is_due or _has_new_look(last.wanted.looks, last)
    except ReferenceError:
        # An object was deleted without an update, as in a scene that no window shows.
        is_due = True
    adoptions, arrivals, last.is_fresh = journal_of(Adoptions), journal_of(Arrivals), is_due
    if is_due:
        if not arrivals.is_imported:
            adoptions.adopt(_active_object(changes), arrivals.newest)
        _sync(changes, last)
    else:
        adoptions.note_active(_active_object(changes))


def _has_scene_changed(changes: Changes, last: LastSync) -> bool:
    if not changes.has("SCENE"):
        return False
    if changes.has("OBJECT") or changes.has("COLLECTION"):
        return True
    # The scene alone changes with a selection, a new frame or the eye.
    if any(window.screen and window.screen.is_animation_playing for window in windows()):
        return False
    return bool(last.wanted.cutters) or _hidden(last) != last.hidden


def _after_evaluation(changes: Changes, depsgraph: Depsgraph, last: LastSync) -> None:
    """Follows what only an evaluation tells: where the symmetric sources are, and which looks have changed."""
    is_edit = changes.event is Event.AFTER_UPDATE and changes.has("OBJECT")
    try:
        boxes = Boxes()
        marks = [each.update(depsgraph, boxes) for each in last.candidates if is_edit or each.untested]
        # Blender says what is in a Local View only after the update.
        marks.append(changes.has("SCENE") and _in_local_views(last) != last.local_views)
        if is_edit:
            # The turns of hue depend on where the first part is.
            shifted = (pair for pair in last.wanted.mirrors.items() if pair[1].settings.hue_shift)
            marks += [spread(parent, each.settings, each.hierarchy) != each.hues for parent, each in shifted]
        if is_edit and not last.is_fresh:
            restyled = (sure(each.id).original for each in filter(_IS_SHADING, depsgraph.updates))
            marks.append(_has_new_look(restyled, last))
    except ReferenceError:
        # An object was deleted without an update, as in a scene that no window shows.
        marks = [True]
    if any(marks):
        _sync(changes, last)
        # This sync could only unlink what is spare. The next one removes it.
        request_reconcile("mirror")


def _sync(changes: Changes, last: LastSync) -> None:
    arrivals = journal_of(Arrivals)
    if changes.event is Event.OPEN:
        arrivals.newest = _newest()
    # An earlier feature may have changed the file since it made the survey.
    changes.survey.forget()
    last.wanted, last.empties = sync(changes.survey, arrivals, may_remove=changes.may_remove)
    arrivals.newest, arrivals.is_imported = _newest(), False
    last.has_run, last.hidden, last.local_views = True, _hidden(last), _in_local_views(last)
    last.candidates = candidates_of(changes.survey, last.wanted.mirrors)
    last.survey.forget()
    changes.survey.forget()
    journal_of(Adoptions).note_active(_active_object(changes))


def _has_new_look(blocks: Iterable[object], last: LastSync) -> bool:
    """Tells whether a source among these looks different. Blender doesn't say which property an update was for."""
    looks = last.wanted.looks
    return any(isinstance(obj, Object) and obj in looks and Look.of(obj) != looks[obj] for obj in blocks)


def _hidden(last: LastSync) -> dict[Object, Layers]:
    return hidden_by_the_eye([*last.wanted.looks, *last.empties], view_layers())


def _in_local_views(last: LastSync) -> list[list[bool]]:
    """Tells for each Local View which of the mirrors' parents and sources it holds."""
    return [
        [
            obj.visible_get(view_layer=layer, viewport=space)
            for obj in (*last.wanted.mirrors, *last.wanted.looks)
        ]
        for space, layer in local_views()
    ]


def _active_object(changes: Changes) -> Object | None:
    """Returns the active object of the scene that has changed or, after an undo or a load, of the first window."""
    layers = changes.view_layers or [window.view_layer for window in windows()]
    return next((layer.objects.active for layer in layers if layer), None)


def _newest() -> int:
    return int(read(bpy.data.objects, "session_uid", dtype=np.int32).max(initial=0))
