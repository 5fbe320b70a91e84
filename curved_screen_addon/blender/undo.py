"""Undo steps for settings that change while an object is in Edit Mode or a paint mode."""

import bpy

from .context import current
from .handlers import after

# A drag changes its setting many times, and should be one step.
_PAUSE = 0.3


def record_setting() -> None:
    """Those modes store only their own data, so the change would be undone with the next stroke, or never."""
    if not bpy.app.background and current().mode != "OBJECT":
        _store_the_file_with_the_next_step()
        if current().mode.startswith("EDIT"):
            after(_PAUSE, _push)


def _store_the_file_with_the_next_step() -> None:
    """Blender does so whenever a data-block has been made."""
    bpy.data.texts.remove(bpy.data.texts.new("Undo"))


def _push() -> None:
    context = current()
    with context.temp_override(window=context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message="Change Setting")
