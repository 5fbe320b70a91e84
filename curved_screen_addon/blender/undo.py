"""Undo steps for settings that change while an object is in Edit Mode or a paint mode."""

import bpy

from .context import current
from .handlers import after

# A drag changes its setting many times, and should be one step.
_PAUSE = 0.3


def record_setting() -> None:
    """Makes a change undoable. Those modes store only their own data, so it would go with the next stroke, or never."""
    store_whole_file()
    if current().mode.startswith("EDIT"):
        after(_PAUSE, _push)


def store_whole_file() -> None:
    """Has the next undo step hold the whole file. Blender does that once a data-block has been made."""
    if current().mode != "OBJECT":
        bpy.data.texts.remove(bpy.data.texts.new("Undo"))


def _push() -> None:
    context = current()
    with context.temp_override(window=context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message="Change Setting")
