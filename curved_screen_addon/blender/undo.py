"""Undo steps for settings that change while an object is in Edit Mode or a paint mode."""

import bpy

from .context import current
from .handlers import after

# A drag changes its setting many times, and should be one step.
_PAUSE = 0.3


def record_setting() -> None:
    """Makes a change undoable. Those modes store only their own data, so it would go with the next stroke, or never."""
    mode = current().mode
    if mode == "OBJECT":
        return
    # Once a data-block has been made, Blender stores the whole file with the next step. It has no other switch.
    bpy.data.texts.remove(bpy.data.texts.new("Undo"))
    if mode.startswith("EDIT"):
        after(_PAUSE, _push)


def _push() -> None:
    context = current()
    with context.temp_override(window=context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message="Change Setting")
