"""Puts rendered content on its screen."""

from pathlib import Path
from typing import Any

import bpy

from ..core.errors import CurvedScreenError
from .output import checked_path, direct_output, frame_file
from .scratch import scratch, scratch_space


def rendered_content(screen: Any) -> tuple[Path, bool]:
    """The newest content in the scene's output, and whether it is a whole animation."""
    source: Any = bpy.context.scene
    with scratch_space():
        scene = scratch(source.copy())
        first = direct_output(scene, screen, None, animation=True)
        is_whole = first.is_file() and source.frame_step == 1 and source.frame_end > source.frame_start
        is_whole = is_whole and frame_file(scene, source.frame_end).is_file()
        is_movie = scene.render.is_movie_format
        scene.render.filepath = source.render.filepath
        still = direct_output(scene, screen, None, animation=False)
    if is_whole and not (is_movie and still.is_file() and still.stat().st_mtime > first.stat().st_mtime):
        return first, True
    if not still.is_file():
        raise CurvedScreenError(f'Render the content first: there is no "{still}"')
    return still, False


def preview_content(screen: Any, filepath: Any) -> Any:
    """Anything that would move the picture on the display is reset."""
    path, is_animation = (
        rendered_content(screen.object) if filepath is None else (checked_path(filepath), False)
    )
    scene: Any = bpy.context.scene
    image = screen.open_picture(path, sequence=is_animation and not scene.render.is_movie_format)
    screen.fit, screen.crop, screen.tiling, screen.offset = "STRETCH", (0, 0, 1, 1), (1, 1), (0, 0)
    if is_animation:
        screen.video_start = scene.frame_start
    return image
