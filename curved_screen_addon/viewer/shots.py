"""A content render is a series of Blender's own renders. A script runs them at once, and a button as a `Job`."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import bpy
from bpy.types import Scene, SpaceImageEditor

from ..blender.changes import Changes, Event
from ..blender.checks import has
from ..blender.context import Context, current, refresh_view_layers, sure
from ..blender.files import require_room, staged
from ..blender.handlers import interruptions, journal_of, reconciles
from ..blender.scratch import LEFTOVER, Scratch, remove
from ..blender.versions import literal_path
from ..core.errors import CurvedScreenError

_KINDS = ("scenes", "collections", "objects", "meshes", "cameras", "materials", "node_groups")


class Shot(NamedTuple):
    scene: Scene
    animation: bool
    progress: str = ""

    def render(self, how: Literal["EXEC_DEFAULT", "INVOKE_DEFAULT"] = "EXEC_DEFAULT") -> bool:
        """Starts the render, and tells whether it has started."""
        scene, animation, _ = self
        refresh_view_layers(scene)
        try:
            result = bpy.ops.render.render(
                how, scene=scene.name, animation=animation, write_still=not animation
            )
        except RuntimeError as error:
            cause = str(error).removeprefix("Error: ").strip()
            raise CurvedScreenError(f"The render failed: {cause}") from error
        return "CANCELLED" not in result


# Yields each render that is needed, and returns a file. Closing it cancels, and tidies up.
Shots = Generator[Shot, None, Path]


def finish(shots: Shots) -> Path:
    """Renders all of the shots at once, as a script does."""
    with closing(shots):
        try:
            while True:
                shot = next(shots)
                try:
                    shot.render()
                except CurvedScreenError as error:
                    shots.throw(error)
        except StopIteration as end:
            return Path(end.value)


def shoot(scene: Scene, folder: Path, frames: range, progress: str = "") -> Shots:
    """Renders one frame, or a movie, into a file of its own in our folder."""
    render = sure(scene.render)
    render.filepath = literal_path(str(folder / "shot"))
    render.use_file_extension, render.use_placeholder, render.use_overwrite = True, False, True
    # Blender takes a still's frame from the user's scene, so a frame is an animation, unless it is negative.
    path = folder / f"shot{render.file_extension}"
    if is_animation := frames[0] >= 0:
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
        path = Path(render.frame_path(frame=frames[0]))
    try:
        yield Shot(scene, is_animation, progress)
    except CurvedScreenError:
        require_room(folder)
        raise
    require_room(folder)
    if not path.is_file():
        raise CurvedScreenError("The render stopped before it wrote its file")
    return path


def only(frame: int) -> range:
    return range(frame, frame + 1)


def deliver(written: Path, path: Path) -> None:
    """Moves a finished file into place, so that nothing half written replaces an earlier one."""
    with staged(path) as temp_path:
        shutil.move(written, temp_path)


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
