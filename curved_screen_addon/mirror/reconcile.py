"""Decides when to sync. A file without a mirror costs almost nothing, and so does a transform or an edit."""

from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..blender.changes import Changes, Event
from ..blender.context import windows
from ..blender.handlers import cache_of, journal_of, reconciles, request_reconcile
from ..blender.hierarchy import Survey
from ..blender.meshes import read
from ..core.errors import CurvedScreenError
from . import look
from .adoption import Adoptions
from .rainbow import spread
from .rig import parent_of
from .settings import settings_of
from .symmetric import Boxes, Candidates, candidates_of
from .sync import Arrivals, sync
from .undo_links import LinkRecord
from .visibility import Layers, hidden_by_the_eye, local_views, view_layers

_IS_SHADING = attrgetter("is_updated_shading")


class LastSync:
    """What the last sync found. It tells which updates can be passed over, and what the panel has to say."""

    def __init__(self) -> None:
        self.has_run = self.has_mirrors = self.has_cutters = False
        self.looks = b""
        # Our empties whose eyes matter, and the view layers in which they and the sources were hidden.
        self.empties: list[Object] = []
        self.hidden: dict[Object, Layers] = {}
        self.local_views: list[list[bool]] = []
        # For each mirror with a hue shift: its parts and its turns of hue, which depend on where those are.
        self.rainbows: dict[Object, tuple[list[Object], list[float]]] = {}
        self.copies: dict[int, int] = {}
        self.refusals: dict[int, str] = {}
        self.candidates: list[Candidates] = []
        # For the calls that a script makes before the next sync, and the number of objects that it has indexed.
        self.survey, self.surveyed = Survey(), 0


@reconciles("mirror")
def reconcile(changes: Changes) -> None:
    """Gives each mirror the rigs that show its copies."""
    last, event = cache_of(LastSync), changes.event
    if event is Event.BEFORE_UNDO:
        journal_of(LinkRecord).take_back()
    elif event is Event.IMPORT:
        journal_of(Arrivals).is_imported = True
    elif last.has_run and not (last.has_mirrors or changes.is_whole_file):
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
    is_due = changes.is_whole_file or not last.has_run
    if changes.event is Event.BEFORE_FRAME:
        # A script's `frame_set` takes in pending changes, and no update follows that would report a new look.
        is_due = is_due or (changes.has("OBJECT") and look.fingerprint() != last.looks)
    adoptions, arrivals = journal_of(Adoptions), journal_of(Arrivals)
    if is_due or _has_scene_changed(changes, last):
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
    if last.has_cutters:
        return True
    try:
        return _hidden(last) != last.hidden
    except ReferenceError:
        # An object was deleted without an update, as in a scene that no window shows.
        return True


def _after_evaluation(changes: Changes, depsgraph: Depsgraph, last: LastSync) -> None:
    """Follows what only an evaluation tells: where the symmetric sources are, and which looks have changed."""
    is_edit = changes.event is Event.AFTER_UPDATE and changes.has("OBJECT")
    try:
        boxes = Boxes()
        marks = [each.update(depsgraph, boxes) for each in last.candidates if is_edit or each.untested]
        # Blender says what is in a Local View only after the update.
        marks.append(changes.has("SCENE") and _in_local_views(last) != last.local_views)
        for parent, (parts, hues) in last.rainbows.items() if is_edit else ():
            symmetry, options = settings_of(parent)
            marks.append(spread(parent, symmetry, options.hue_shift, parts) != hues)
    except (ReferenceError, CurvedScreenError):
        # An object was deleted or a setting damaged without an update, as in a scene that no window shows.
        marks = [True]
    is_restyled = is_edit and last.has_run and any(map(_IS_SHADING, depsgraph.updates))
    if any(marks) or (is_restyled and look.fingerprint() != last.looks):
        _sync(changes, last)
        # This sync could only unlink what is spare. The next one removes it.
        request_reconcile("mirror")


def _sync(changes: Changes, last: LastSync) -> None:
    arrivals = journal_of(Arrivals)
    if changes.event is Event.OPEN:
        arrivals.newest = _newest()
    # An earlier feature may have changed the file since it made the survey.
    changes.survey.forget()
    wanted, last.empties = sync(changes.survey, arrivals, may_remove=changes.may_remove)
    arrivals.newest, arrivals.is_imported = _newest(), False
    last.has_run, last.has_mirrors, last.has_cutters = True, wanted.has_mirrors, bool(wanted.cutters)
    if last.has_mirrors:
        last.hidden, last.looks, last.local_views = _hidden(last), look.fingerprint(), _in_local_views(last)
    last.rainbows = {
        parent: (wanted.hierarchies[parent][1], hues) for parent, hues in wanted.hues.items() if any(hues)
    }
    last.copies = {parent.session_uid: count for parent, count in wanted.copies.items()}
    last.refusals = {parent.session_uid: text for parent, text in wanted.refusals.items()}
    last.candidates = candidates_of(changes.survey, wanted.hierarchies)
    last.survey.forget()
    changes.survey.forget()
    journal_of(Adoptions).note_active(_active_object(changes))


def _hidden(last: LastSync) -> dict[Object, Layers]:
    return hidden_by_the_eye(_sources() + last.empties, view_layers())


def _in_local_views(last: LastSync) -> list[list[bool]]:
    """Tells for each Local View which of the mirrors' parents and sources it holds."""
    if not (views := local_views()):
        return []
    objects = [*filter(None, map(parent_of, last.empties)), *_sources()]
    return [[obj.visible_get(view_layer=layer, viewport=space) for obj in objects] for space, layer in views]


def _sources() -> list[Object]:
    return [obj for holder in look.holders() for obj in holder.objects]


def _active_object(changes: Changes) -> Object | None:
    """Returns the active object of the scene that has changed or, after an undo or a load, of the first window."""
    layers = changes.view_layers or [window.view_layer for window in windows()]
    return next((layer.objects.active for layer in layers if layer), None)


def _newest() -> int:
    return int(read(bpy.data.objects, "session_uid", dtype=np.int32).max(initial=0))
