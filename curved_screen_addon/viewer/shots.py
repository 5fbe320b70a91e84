"""A content render is a series of Blender's own renders. Whoever runs the series starts each of them."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..core.errors import CurvedScreenError
from ..picture.watch import make_ready


class Shot(NamedTuple):
    scene: Any
    animation: bool
    progress: str = ""

    def render(self, how: Any = "EXEC_DEFAULT") -> set[Any]:
        make_ready(self.scene)
        try:
            return bpy.ops.render.render(
                how, scene=self.scene.name, animation=self.animation, write_still=not self.animation
            )
        except RuntimeError as error:
            raise CurvedScreenError(
                f"The render failed: {str(error).removeprefix('Error: ').strip()}"
            ) from error


def still(scene: Any, stem: Path, frame: int, progress: str = "") -> tuple[Shot, Path]:
    """The shot of one frame, and the file that it writes."""
    render = scene.render
    render.filepath, render.use_file_extension, render.use_placeholder = str(stem), True, False
    if frame < 0:
        # Only the present frame can be negative.
        return Shot(scene, False, progress), stem.with_name(stem.name + render.file_extension)
    # Blender takes a still's frame from the user's scene, so this is an animation of one frame.
    scene.frame_start = scene.frame_end = frame
    return Shot(scene, True, progress), Path(render.frame_path(frame=frame))


def require_written(path: Path) -> Path:
    if not path.is_file():
        raise CurvedScreenError(f'The render stopped before it wrote "{path.name}"')
    return path


def deliver(written: Path, path: Path) -> None:
    """An earlier picture is replaced only by a finished one."""
    try:
        shutil.move(require_written(written), path)
    except OSError as error:
        raise CurvedScreenError(f'Can\'t write "{path}": {error.strerror}') from error
