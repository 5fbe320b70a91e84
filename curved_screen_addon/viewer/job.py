"""Runs a content render in Blender's render window, one shot after another, with its progress bar and Esc."""

from pathlib import Path

import bpy
from bpy.types import SpaceImageEditor

from ..blender.context import Context, current, sure
from ..blender.handlers import interruptions
from .shots import Shot, Shots


class Job:
    def __init__(self, context: Context, shots: Shots) -> None:
        self.shots = shots
        self.path: Path | None = None
        self.waiting = self._next_shot()
        self.is_cancelled = False
        self.interruptions = interruptions()
        self.timer = context.window_manager.event_timer_add(0.05, window=context.window)

    def advance(self, context: Context) -> bool:
        """Starts the next shot if the last is done. Returns whether the job goes on; if not, it is closed."""
        if bpy.app.is_job_running("RENDER"):
            return True
        # A cancelled render ends the job. So does an undo, which frees the scenes that the shots use.
        may_go_on = not self.is_cancelled and interruptions() == self.interruptions
        goes_on = False
        try:
            goes_on = may_go_on and self._start_next(context)
        finally:
            if not goes_on:
                self.close()
        return goes_on

    def _next_shot(self) -> Shot | None:
        try:
            return next(self.shots)
        except StopIteration as end:
            self.path = end.value
            return None

    def _start_next(self, context: Context) -> bool:
        shot, self.waiting = self.waiting or (None if self.path else self._next_shot()), None
        if not shot:
            return False
        context.workspace.status_text_set(f"{shot.progress or 'Rendering the content'}. Esc stops")
        return shot.render("INVOKE_DEFAULT")

    def close(self) -> None:
        context = current()
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        self.shots.close()


def show_saved(context: Context, path: Path) -> None:
    """Shows a saved picture in place of the render result, which has gone with its scene."""
    for window in context.window_manager.windows:
        for area in sure(window.screen).areas:
            space = area.spaces.active
            if isinstance(space, SpaceImageEditor) and space.image and space.image.type == "RENDER_RESULT":
                space.image = bpy.data.images.load(str(path), check_existing=True)
