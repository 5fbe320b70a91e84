"""Decides when to sync. A file without a mirror costs almost nothing, and so does a transform or an edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Depsgraph, Scene

from ..blender.checks import has
from ..blender.context import current, is_main_thread
from ..blender.handlers import is_paused
from ..blender.meshes import read
from ..blender.registry import on, while_enabled
from . import look, undo_links
from .adoption import Adopter
from .settings import MIRROR
from .survey import hidden_by_the_eye
from .symmetric import SymmetryDetector
from .sync import sync

# A sync costs a pass over the file. Past this many objects, a script's changes wait for the next update.
_FEW_OBJECTS = 64
_IS_SHADING = attrgetter("is_updated_shading")


class Known:
    """What the last sync found, by session UID: an object itself is not safe to hold across an undo."""

    def __init__(self) -> None:
        self.has_mirrors = self.is_stale = self.is_new_file = True
        self.just_imported = self.is_paused = self.has_cutters = False
        self.newest = self.scene = 0
        self.looks = b""
        self.hidden: dict[int, set[int]] = {}
        self.copies: dict[int, int] = {}
        self.refusals: dict[int, str] = {}
        self.judge, self.adopter = SymmetryDetector(), Adopter()


known = Known()


@contextmanager
def paused() -> Iterator[None]:
    was_paused, known.is_paused = known.is_paused, True
    try:
        yield
    finally:
        known.is_paused = was_paused


def sync_soon() -> None:
    known.has_mirrors = known.is_stale = True
    if not bpy.data.objects[_FEW_OBJECTS : _FEW_OBJECTS + 1] and not known.is_paused and not is_paused():
        sync_now()


def sync_now(may_free: bool = True) -> None:
    just_imported, is_new_file = known.just_imported, known.is_new_file
    known.is_stale, known.just_imported, known.is_new_file = not may_free, False, False
    with paused():
        wanted, survey = sync(just_imported, _newest() if is_new_file else known.newest, may_free)
    known.has_mirrors = bool(wanted.rigs) or _has_mirrors()
    known.has_cutters, known.newest = bool(survey.cutters), max(known.newest, _newest())
    known.hidden, known.looks = (_hidden(), look.fingerprint()) if known.has_mirrors else ({}, b"")
    known.copies = {parent.session_uid: count for parent, count in wanted.copies.items()}
    known.refusals = {parent.session_uid: text for parent, text in wanted.refusals.items()}
    known.judge.take_note(wanted, is_new_file or just_imported)
    known.adopter.look()
    known.scene = current().scene.session_uid


def _newest() -> int:
    return int(read(bpy.data.objects, "session_uid", dtype=np.int32).max(initial=0))


def _has_mirrors() -> bool:
    return any(has(obj, MIRROR) for obj in bpy.data.objects)


def _hidden() -> dict[int, set[int]]:
    return {
        obj.session_uid: {each.as_pointer() for each in layers} for obj, layers in hidden_by_the_eye().items()
    }


def _has_changed(scene: Scene) -> bool:
    context = current()
    for layer in [context.view_layer] if scene == context.scene else scene.view_layers:
        if not (graph := layer.depsgraph):
            continue
        if graph.id_type_updated("SCENE"):
            if graph.id_type_updated("OBJECT") or graph.id_type_updated("COLLECTION"):
                return True
            # The scene alone: a selection, a new frame or the eye.
            is_playing = context.screen and context.screen.is_animation_playing
            if not is_playing and (known.has_cutters or _hidden() != known.hidden):
                return True
    return False


def _may_act() -> bool:
    return known.has_mirrors and not known.is_paused and not is_paused() and is_main_thread()


@on("depsgraph_update_pre")
def _before_update(scene: Scene, *_: object) -> None:
    """Before, not after, so that Blender rebuilds its dependency graph once for the stroke and its copy."""
    if _may_act():
        if known.is_stale or _has_changed(scene):
            if not known.just_imported:
                known.adopter.adopt(known.newest)
            sync_now()
        known.adopter.look()


@on("depsgraph_update_post")
def _after_update(_: Scene, depsgraph: Depsgraph) -> None:
    if _may_act() and depsgraph.mode == "VIEWPORT":
        with paused():
            has_changed = known.judge.judge(depsgraph)
        is_restyled = depsgraph.id_type_updated("OBJECT") and any(map(_IS_SHADING, depsgraph.updates))
        if has_changed or (is_restyled and look.fingerprint() != known.looks):
            # Freeing a data-block here would crash the next handler that lists the updates.
            sync_now(may_free=False)


@on("frame_change_pre")
def _before_frame(scene: Scene, *_: object) -> None:
    """A script's `frame_set` takes in pending changes without the other two handlers."""
    if _may_act() and (shown := current().scene.session_uid) != known.scene:
        # The window has changed scenes. Blender 4.3 crashes if a graph changes before its first evaluation.
        known.scene, known.is_stale = shown, True
        return
    graph = current().view_layer.depsgraph if _may_act() else None
    if graph and graph.id_type_updated("OBJECT") and look.fingerprint() != known.looks:
        known.is_stale = True
    _before_update(scene)


@on("frame_change_post")
def _after_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if known.judge.waiting:
        _after_update(scene, depsgraph)


@on("save_pre")
def _catch_up(*_: object) -> None:
    if known.has_mirrors and (known.is_stale or known.judge.waiting):
        sync_now()
        current().view_layer.update()


@on("load_post")
def _after_load(*_: object) -> None:
    undo_links.forget()
    known.judge, known.adopter, known.is_new_file = SymmetryDetector(), Adopter(), True
    sync_now()


@on("blend_import_post")
def _after_import(*_: object) -> None:
    known.has_mirrors = known.is_stale = known.just_imported = True


@on("undo_pre", "redo_pre")
def _before_undo(*_: object) -> None:
    undo_links.take_back()


@on("undo_post", "redo_post")
def _after_undo(*_: object) -> None:
    undo_links.put_back()
    if known.has_mirrors or _has_mirrors():
        known.adopter.repeat()
        sync_now()


@while_enabled
def _() -> Iterator[None]:
    known.has_mirrors = known.is_stale = True
    yield
    undo_links.store_in_undo_step()
