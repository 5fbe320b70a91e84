"""The dispatcher: the only module that registers app handlers and timers.

It collects what has changed, and hands that to each feature's `reconcile` in the order of `FEATURES`.
"""

import atexit
import time
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, TypeVar, cast, get_args

import bpy
from bpy.types import ID, BlendImportContext, Depsgraph, Scene

from .changes import Changes, Event
from .context import current, refresh_view_layers, windows
from .hierarchy import OURS
from .scratch import LEFTOVER, Scratch

T = TypeVar("T")
Feature = Literal[
    "nodes",
    "viewer",
    "export",
    "bake",
    "screen",
    "attachment",
    "bend",
    "sketch",
    "mirror",
    "picture",
    "stage",
]
# Each feature reads what those before it have made.
FEATURES: tuple[Feature, ...] = get_args(Feature)

# Seconds without an edit after which a drag counts as being at rest.
_REST = 0.3
# Seconds that a render waits for the main thread. Esc blocks that thread until the render has stopped.
_LONGEST_WAIT = 30
_MAIN_THREAD = get_ident()


Reconcile = Callable[[Changes], None]


@dataclass
class _Memory:
    """Holds all that the add-on remembers of the open file."""

    caches: dict[type, object] = field(default_factory=dict)
    journals: dict[type, object] = field(default_factory=dict)
    # None until the file has been looked at.
    has_ours: bool | None = None
    stale: set[Feature] = field(default_factory=set)


class _Dispatcher:
    def __init__(self) -> None:
        self.reconciles: dict[Feature, Reconcile] = {}
        self.memory = _Memory()
        self.timers: set[Callable[[], float | None]] = set()
        self.pauses = self.interruptions = 0
        self.is_rest_put_off = False
        self.shown_scenes: list[int] = []
        self.is_reconciling = False
        self.is_render_waiting = False
        self.is_own_import = False


_state = _Dispatcher()


def reconciles(feature: Feature) -> Callable[[Reconcile], Reconcile]:
    """Declares a feature's one `reconcile`. It makes the file what it should be, and twice changes nothing."""

    def declare(reconcile: Reconcile) -> Reconcile:
        _state.reconciles[feature] = reconcile
        return reconcile

    return declare


def cache_of(kind: type[T]) -> T:
    """Returns the file's one instance of a class. It is made anew after a load, an undo or an import."""
    return _instance(_state.memory.caches, kind)


def journal_of(kind: type[T]) -> T:
    """Returns an instance that lasts until another file is opened, for a record that an undo needs."""
    return _instance(_state.memory.journals, kind)


def _instance(instances: dict[type, object], kind: type[T]) -> T:
    if kind not in instances:
        instances[kind] = kind()
    return cast(T, instances[kind])


def note_ours() -> None:
    """Tells the dispatcher that a command has put something of ours in the file."""
    _state.memory.has_ours, _state.shown_scenes = True, _shown_scenes()
    # A script's `read_factory_settings` disables every add-on, and the script goes on using `api`.
    _add_handlers()


def request_reconcile(feature: Feature) -> None:
    """Has the feature look at the whole file before the next update, or when the user pauses."""
    _state.memory.has_ours = True
    _state.memory.stale.add(feature)
    request_rest()


def request_rest() -> None:
    """Sends `Event.REST` once this has not been called for a moment."""
    _state.is_rest_put_off = True
    if not bpy.app.timers.is_registered(_rest) and is_listening():
        after(0, _rest)


@contextmanager
def paused() -> Iterator[None]:
    """Keeps the features away from work that is half done. They catch up on any update that they miss."""
    _state.pauses += 1
    try:
        yield
    finally:
        _state.pauses -= 1


def is_reconciling() -> bool:
    return _state.is_reconciling


@contextmanager
def own_import() -> Iterator[None]:
    """Keeps the features from taking our own node groups for something that the user has imported."""
    _state.is_own_import = True
    try:
        yield
    finally:
        _state.is_own_import = False


def interruptions() -> int:
    """Counts cancelled renders and undos, so that a job of many renders can tell that it must stop."""
    return _state.interruptions


def is_paused() -> bool:
    return _state.pauses > 0


@contextmanager
def watching_frames(note: Callable[[Depsgraph], None]) -> Iterator[None]:
    """Calls `note` after each change of frame meanwhile. Blender lists a graph's updates only to a handler."""

    def handler(_: Scene, depsgraph: Depsgraph) -> None:
        note(depsgraph)

    bpy.app.handlers.frame_change_post.append(handler)  # type: ignore[arg-type]
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_post.remove(handler)  # type: ignore[arg-type]


def flush() -> None:
    """Brings everything up to date, for a save, a bake, an export or a render. It does nothing while paused."""
    if is_paused() or _state.is_reconciling or not _has_ours():
        return
    context = current()
    context.view_layer.update()
    _dispatch(Changes(Event.FLUSH, context.scene))
    for scene in bpy.data.scenes:
        refresh_view_layers(scene)
    context.view_layer.update()


def _dispatch(changes: Changes) -> None:
    if get_ident() != _MAIN_THREAD or _state.is_reconciling or not _has_ours():
        return
    stale = _state.memory.stale
    # Only this event can tell an appended object from a duplicate, so no pause holds it back.
    if is_paused() and changes.event is not Event.IMPORT:
        if changes.event in (Event.AFTER_UPDATE, Event.OPEN, Event.AFTER_UNDO):
            stale.update(FEATURES)
        return
    is_new = changes.event in (Event.OPEN, Event.AFTER_UNDO, Event.FLUSH)
    _state.is_reconciling = True
    try:
        # What a feature makes must not go with the scratch space of a command that is running.
        with Scratch().claiming():
            for feature in FEATURES:
                changes.is_whole_file = is_new or (changes.may_remove and feature in stale)
                if changes.is_whole_file:
                    stale.discard(feature)
                if reconcile := _state.reconciles.get(feature):
                    reconcile(changes)
    finally:
        _state.is_reconciling = False


def _has_ours() -> bool:
    memory, data = _state.memory, bpy.data
    if memory.has_ours is None:
        blocks: list[ID] = [*data.node_groups, *data.materials, *data.objects]
        memory.has_ours = any(key.startswith(OURS) for block in blocks for key in block.keys())  # noqa: SIM118
    return memory.has_ours


def _drop_caches() -> None:
    _state.memory = _Memory(journals=_state.memory.journals)


def _after_load(*_: object) -> None:
    _state.memory = _Memory()
    _state.shown_scenes = _shown_scenes()
    _dispatch(Changes(Event.OPEN))


def _after_import(context: BlendImportContext, *_: object) -> None:
    """Has the features look at the file before the next update, for the objects are not yet in the scene."""
    if _state.is_own_import:
        return
    _drop_caches()
    _dispatch(Changes(Event.IMPORT, imported=[item.id for item in context.import_items if item.id]))
    _state.memory.stale.update(FEATURES)


def _count_interruption(*_: object) -> None:
    _state.interruptions += 1


def _before_undo(*_: object) -> None:
    _count_interruption()
    _dispatch(Changes(Event.BEFORE_UNDO))


def _after_undo(*_: object) -> None:
    _drop_caches()
    _dispatch(Changes(Event.AFTER_UNDO))


def _before_update(scene: Scene, *_: object) -> None:
    _dispatch(Changes(Event.BEFORE_UPDATE, scene))


def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":
        if _state.memory.has_ours:
            _state.shown_scenes = _shown_scenes()
        _dispatch(Changes(Event.AFTER_UPDATE, scene, depsgraph))


def _before_frame(scene: Scene, *_: object) -> None:
    if get_ident() != _MAIN_THREAD or not _has_ours():
        return
    before, _state.shown_scenes = _state.shown_scenes, _shown_scenes()
    if before != _state.shown_scenes:
        # A window has changed scenes. Blender 4.3 crashes if a graph changes before its first evaluation.
        _state.memory.stale.update(FEATURES)
        request_rest()
    else:
        _dispatch(Changes(Event.BEFORE_FRAME, scene))


def _shown_scenes() -> list[int]:
    return [window.scene.session_uid for window in windows() if window.scene]


def _after_frame(scene: Scene, depsgraph: Depsgraph | None) -> None:
    if depsgraph and depsgraph.mode == "VIEWPORT":
        _dispatch(Changes(Event.AFTER_FRAME, scene, depsgraph))


def _before_save(*_: object) -> None:
    flush()


def _before_render(scene: Scene, *_: object) -> None:
    """Flushes. A window renders in a thread that may change nothing, so that one waits for the main thread."""
    if scene.get(LEFTOVER):
        # The command that made this scene has flushed once for all of its renders.
        return
    if get_ident() == _MAIN_THREAD:
        flush()
    elif _state.memory.has_ours is not False and not is_paused():
        _state.is_render_waiting = True
        after(0, _flush_for_render)
        deadline = time.monotonic() + _LONGEST_WAIT
        while _state.is_render_waiting and time.monotonic() < deadline:
            time.sleep(0.002)
        _state.is_render_waiting = False


def _flush_for_render() -> None:
    try:
        if _state.is_render_waiting:
            flush()
    finally:
        _state.is_render_waiting = False


def _rest() -> float | None:
    """Waits for a whole interval without a request, so that a slow redraw between two steps is no rest."""
    was_put_off, _state.is_rest_put_off = _state.is_rest_put_off, False
    # A render reads the file from its own thread.
    if was_put_off or bpy.app.is_job_running("RENDER"):
        return _REST
    _dispatch(Changes(Event.REST))
    return 0 if _state.is_rest_put_off else None


_HANDLERS: dict[str, Callable[..., None]] = {
    "load_post": _after_load,
    "blend_import_post": _after_import,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "depsgraph_update_pre": _before_update,
    "depsgraph_update_post": _after_update,
    "frame_change_pre": _before_frame,
    "frame_change_post": _after_frame,
    "save_pre": _before_save,
    "render_init": _before_render,
    "render_cancel": _count_interruption,
}


def is_listening() -> bool:
    return _after_load in bpy.app.handlers.load_post


def listen() -> None:
    """Registers the handlers, and brings the file that is already open up to date."""
    _add_handlers()
    if isinstance(bpy.data, bpy.types.BlendData):
        _catch_up()
    else:
        # Blender hides the file while it enables an add-on.
        _drop_caches()
        _state.memory.stale.update(FEATURES)
        after(0, _catch_up)


def _catch_up() -> None:
    _drop_caches()
    _state.shown_scenes = _shown_scenes()
    _dispatch(Changes(Event.OPEN))


def _add_handlers() -> None:
    if is_listening():
        return
    for event, handler in _HANDLERS.items():
        bpy.app.handlers.persistent(handler)
        getattr(bpy.app.handlers, event).append(handler)
    if not bpy.app.binary_path:
        # The bpy wheel hangs at exit while it holds a handler.
        atexit.register(stop_listening)


def stop_listening() -> None:
    atexit.unregister(stop_listening)
    for work in list(_state.timers):
        _cancel(work)
    if is_listening():
        for event, handler in _HANDLERS.items():
            getattr(bpy.app.handlers, event).remove(handler)
    _state.memory = _Memory()


def after(seconds: float, work: Callable[[], float | None]) -> None:
    """Starts a timer anew. It is cancelled if the add-on is disabled first. Without a window it never runs."""
    _cancel(work)
    _state.timers.add(work)
    bpy.app.timers.register(work, first_interval=seconds)


def _cancel(work: Callable[[], float | None]) -> None:
    _state.timers.discard(work)
    if bpy.app.timers.is_registered(work):
        bpy.app.timers.unregister(work)
