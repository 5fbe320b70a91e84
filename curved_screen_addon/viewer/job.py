"""Runs a content render in Blender's render window, one shot after another, with its progress bar and Esc."""

from pathlib import Path

import bpy

from ..blender.context import Context, current
from .shots import Shot, Shots

# An undo frees the scenes that the shots use.
_STOPPERS = ("render_cancel", "undo_pre", "redo_pre")


class Job:
    def __init__(self, context: Context, shots: Shots, animation: bool) -> None:
        self.shots = shots
        self.path: Path | None = None
        self.waiting = self._next_shot()
        self.is_cancelled = False
        self.is_still = not animation
        self.timer = context.window_manager.event_timer_add(0.05, window=context.window)
        for name in _STOPPERS:
            getattr(bpy.app.handlers, name).append(self._stop)

    def _stop(self, *_: object) -> None:
        self.is_cancelled = True

    def advance(self, context: Context) -> bool:
        """Start the next shot if the last is done. Returns whether the job goes on; if not, it is closed."""
        goes_on = False
        try:
            goes_on = bpy.app.is_job_running("RENDER") or (
                not self.is_cancelled and self._start_next(context)
            )
        finally:
            if not goes_on:
                self.close()
        if self.path and self.is_still:
            _show(context, self.path)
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
        for name in _STOPPERS:
            getattr(bpy.app.handlers, name).remove(self._stop)
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        self.shots.close()


def _show(context: Context, path: Path) -> None:
    """The render result has gone with its scene, so the saved picture takes its place."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            space = area.spaces.active
            if (
                isinstance(space, bpy.types.SpaceImageEditor)
                and space.image
                and space.image.type == "RENDER_RESULT"
            ):
                space.image = bpy.data.images.load(str(path), check_existing=True)
