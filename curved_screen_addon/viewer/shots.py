"""A content render is a series of Blender's own renders. Whoever runs the series starts each of them."""

import shutil
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

import bpy
from bpy.types import Scene

from ..blender.context import refresh_view_layers, sure
from ..blender.files import require_room, staged
from ..blender.versions import literal_path
from ..core.errors import CurvedScreenError


class Shot(NamedTuple):
    scene: Scene
    animation: bool
    progress: str = ""

    def render(self, how: Literal["EXEC_DEFAULT", "INVOKE_DEFAULT"] = "EXEC_DEFAULT") -> bool:
        """Starts the render, and tells whether it has started."""
        refresh_view_layers(self.scene)
        try:
            result = bpy.ops.render.render(
                how, scene=self.scene.name, animation=self.animation, write_still=not self.animation
            )
        except RuntimeError as error:
            raise CurvedScreenError(
                f"The render failed: {str(error).removeprefix('Error: ').strip()}"
            ) from error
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
    if is_animation := frames[0] >= 0:
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
    path = (
        Path(render.frame_path(frame=frames[0])) if is_animation else folder / f"shot{render.file_extension}"
    )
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
