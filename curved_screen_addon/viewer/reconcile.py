"""The scratch space of a content render, and what an undo or a saved file brings back of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..blender.changes import Changes, Event
from ..blender.checks import has
from ..blender.handlers import journal_of, reconciles
from ..blender.scratch import LEFTOVER, Scratch, remove
from ..core.errors import CurvedScreenError

_KINDS = ("scenes", "collections", "objects", "meshes", "cameras", "materials", "node_groups")


class _ContentRender:
    is_running = False


def is_rendering() -> bool:
    return journal_of(_ContentRender).is_running or bpy.app.is_job_running("RENDER")


@contextmanager
def render_scratch() -> Iterator[Scratch]:
    """Opens the scratch space of the one render that may run. It claims nothing, as the user works on meanwhile."""
    if is_rendering():
        raise CurvedScreenError("A render is running: wait for it, or stop it with Esc")
    render = journal_of(_ContentRender)
    with Scratch() as scratch:
        render.is_running = True
        scratch.callback(setattr, render, "is_running", False)
        yield scratch


@reconciles("viewer")
def reconcile(changes: Changes) -> None:
    """Removes the data-blocks of a render that is over, from a file or an undo step that was stored during it."""
    if changes.event not in (Event.OPEN, Event.AFTER_UNDO) or journal_of(_ContentRender).is_running:
        return
    if leftovers := [block for kind in _KINDS for block in getattr(bpy.data, kind) if has(block, LEFTOVER)]:
        remove(leftovers)
