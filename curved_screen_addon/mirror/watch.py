"""Decides when to sync. A file without a mirror costs almost nothing, and so does a transform or an edit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..host.registry import on, while_enabled
from . import links
from .settings import MIRROR
from .survey import hidden_by_the_eye
from .sync import sync


class Known:
    """What the last sync found, by session UID: an object itself is not safe to hold across an undo."""

    def __init__(self) -> None:
        self.has_mirrors = self.is_stale = True
        self.just_imported = self.is_paused = False
        self.hidden: dict[int, set[str]] = {}
        self.copies: dict[int, int] = {}
        self.refusals: dict[int, str] = {}


known = Known()


@contextmanager
def paused() -> Iterator[None]:
    was_paused, known.is_paused = known.is_paused, True
    try:
        yield
    finally:
        known.is_paused = was_paused


def sync_now() -> None:
    just_imported = known.just_imported
    known.is_stale = known.just_imported = False
    with paused():
        wanted, rigs = sync(just_imported)
    known.has_mirrors = bool(rigs) or _has_mirrors()
    known.hidden = _hidden() if known.has_mirrors else {}
    known.copies = {parent.session_uid: count for parent, count in wanted.copies.items()}
    known.refusals = {parent.session_uid: text for parent, text in wanted.refusals.items()}


def _has_mirrors() -> bool:
    objects: Any = bpy.data.objects
    return any(MIRROR in obj for obj in objects)


def _hidden() -> dict[int, set[str]]:
    return {obj.session_uid: {layer.name for layer in layers} for obj, layers in hidden_by_the_eye().items()}


def _has_changed(scene: Any) -> bool:
    context: Any = bpy.context
    for layer in [context.view_layer] if scene == context.scene else scene.view_layers:
        graph = layer.depsgraph
        if graph and graph.id_type_updated("SCENE"):
            if graph.id_type_updated("COLLECTION") or graph.id_type_updated("OBJECT"):
                return True
            # The scene alone: a selection, a new frame or the eye.
            if not (context.screen and context.screen.is_animation_playing) and _hidden() != known.hidden:
                return True
    return False


# A script's `frame_set` takes in pending changes without `depsgraph_update_pre`.
@on("depsgraph_update_pre", "frame_change_pre")
def _before_update(scene: Any, *_: Any) -> None:
    """Before, not after, so that Blender rebuilds its dependency graph once for the stroke and its copy."""
    if not known.has_mirrors or known.is_paused:
        return
    # Renders and exports evaluate in threads of their own, where nothing may be changed.
    if threading.current_thread() is threading.main_thread() and (known.is_stale or _has_changed(scene)):
        sync_now()


@on("load_post")
def _after_load(*_: Any) -> None:
    links.forget()
    sync_now()


@on("blend_import_post")
def _after_import(*_: Any) -> None:
    known.has_mirrors = known.is_stale = known.just_imported = True


@on("undo_pre", "redo_pre")
def _before_undo(*_: Any) -> None:
    links.take_back()


@on("undo_post", "redo_post")
def _after_undo(*_: Any) -> None:
    links.put_back()
    if known.has_mirrors or _has_mirrors():
        sync_now()


@while_enabled
def _() -> Iterator[None]:
    known.has_mirrors = known.is_stale = True
    yield
    links.store_in_undo_step()
