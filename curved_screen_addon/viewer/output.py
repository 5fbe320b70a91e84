"""Where the content goes, and in which format."""

import os
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import CurvedScreenError
from ..host.versions.render import set_output_format

_FORMATS = {
    ".png": "PNG", ".exr": "OPEN_EXR", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF",
    ".tga": "TARGA", ".bmp": "BMP", ".webp": "WEBP", ".dpx": "DPX", ".hdr": "HDR",
}  # fmt: skip
_CONTAINERS = {".mp4": "MPEG4", ".mov": "QUICKTIME", ".mkv": "MKV", ".avi": "AVI", ".webm": "WEBM"}
_SUFFIXES = (*_FORMATS, *_CONTAINERS)


def default_output(scene: Any, screen: Any) -> str:
    """The scene's output path with the screen's name in it, so that no render of the scene is overwritten."""
    path = scene.render.filepath
    cut = max(path.rfind("/"), path.rfind("\\")) + 1
    folder, name = path[:cut], Path(path[cut:] or "_")
    stem = name.stem if name.suffix.lower() in _SUFFIXES else path[cut:]
    # Blender's own clean_name would give all names in another script the same file.
    own = "".join(letter if letter.isalnum() else "_" for letter in screen.name)
    return f"{folder}{own}_{stem}"


def checked_path(filepath: Any) -> Path:
    if not isinstance(filepath, str | os.PathLike) or not str(filepath).strip() or "\0" in str(filepath):
        raise CurvedScreenError(f"Expected the path of a file, not {filepath!r}")
    text = str(filepath)
    if text.startswith("//") and not bpy.data.filepath:
        raise CurvedScreenError(f'"{text}" is relative to the .blend file: save that first')
    return Path(bpy.path.abspath(text)).expanduser().absolute()


def is_folder(filepath: Any) -> bool:
    return str(filepath).endswith(("/", os.sep)) or checked_path(filepath).is_dir()


def make_folder(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CurvedScreenError(f'Can\'t make the folder "{path.parent}": {error.strerror}') from error
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CurvedScreenError(f'Can\'t write "{path}"')


def direct_output(scene: Any, screen: Any, filepath: Any, animation: bool) -> Path:
    """Set our own scene's output. Returns the still's file, or the animation's first."""
    render = scene.render
    is_named = filepath is not None and not is_folder(filepath)
    if filepath is not None and not is_named:
        render.filepath = f"{checked_path(filepath)}{os.sep}"
    path = checked_path(filepath) if is_named else None
    suffix = path.suffix.lower() if path else ""
    _choose_format(render, suffix, animation)
    render.use_file_extension |= is_named
    if path is None:
        render.filepath = default_output(scene, screen)
        checked_path(render.filepath)
    elif not animation:
        is_complete = suffix in (*_FORMATS, render.file_extension)
        return path if is_complete else path.with_name(path.name + render.file_extension)
    else:
        # Blender would number "wall.png" as "wall.png0001.png".
        render.filepath = str(path.with_suffix("") if suffix in _FORMATS else path)
    return frame_file(scene, scene.frame_start if animation else scene.frame_current)


def frame_file(scene: Any, frame: int) -> Path:
    return Path(scene.render.frame_path(frame=frame)).absolute()


def _choose_format(render: Any, suffix: str, animation: bool) -> None:
    """The scene's own, unless the file's name asks for another."""
    settings = render.image_settings
    if suffix in _CONTAINERS:
        if not animation:
            raise CurvedScreenError(
                f"One frame can't be a {suffix} movie: render the animation, or name a picture"
            )
        if not render.is_movie_format or render.ffmpeg.format != _CONTAINERS[suffix]:
            set_output_format(settings, "FFMPEG")
            render.ffmpeg.format = _CONTAINERS[suffix]
            render.ffmpeg.codec = "WEBM" if suffix == ".webm" else "H264"
    elif suffix in _FORMATS:
        if render.is_movie_format or _FORMATS.get(render.file_extension) != _FORMATS[suffix]:
            set_format(settings, _FORMATS[suffix])
    elif render.is_movie_format and not animation:
        set_format(settings, "PNG")


def set_format(settings: Any, file_format: str) -> None:
    set_output_format(settings, file_format)
    if (
        file_format in ("PNG", "OPEN_EXR", "TIFF", "TARGA", "WEBP")
        and settings.id_data.render.film_transparent
    ):
        settings.color_mode = "RGBA"
