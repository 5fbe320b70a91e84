"""Where the content goes and in which format, and arrays to and from OpenEXR files, through Blender's own codec."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import bpy
import numpy as np
from bpy.types import RenderSettings, Scene

from ..blender.context import sure
from ..blender.files import FilePath, absolute_path, file_name, is_folder
from ..blender.scratch import change, claim, temporary
from ..blender.versions import literal_path, mark_as_data, set_output_format
from ..core.arrays import Array
from ..core.errors import CurvedScreenError

_FORMATS = {
    ".png": "PNG", ".exr": "OPEN_EXR", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF",
    ".tga": "TARGA", ".bmp": "BMP", ".webp": "WEBP", ".dpx": "DPX", ".hdr": "HDR",
}  # fmt: skip
_CONTAINERS = {".mp4": "MPEG4", ".mov": "QUICKTIME", ".mkv": "MKV", ".avi": "AVI", ".webm": "WEBM"}
_LONGEST_WEBP = 16_383


def default_output(path: str, name: str) -> str:
    """Puts a name into a scene's output path, so that no render of the scene is overwritten."""
    cut = max(path.rfind("/"), path.rfind("\\")) + 1
    folder, own = path[:cut], Path(path[cut:] or "_")
    stem = own.stem if own.suffix.lower() in (*_FORMATS, *_CONTAINERS) else path[cut:]
    return f"{folder}{file_name(name)}_{stem}"


def expanded(source: Scene, path: str) -> str:
    """Fills in Blender's templates for the user's scene, since our copies have other names and cameras."""
    if "{" not in path:
        return path
    if path.startswith("//"):
        absolute_path(path)
    with ExitStack() as undo:
        # The frame's number goes after the mark.
        change(undo, source.render, filepath=f"{path}|#")
        try:
            return sure(source.render).frame_path(frame=1).rpartition("|")[0]
        except RuntimeError as error:
            cause = str(error).strip()
            raise CurvedScreenError(f'The output path "{path}" has a bad template: {cause}') from error


def direct_output(
    scene: Scene, source: Scene, name: str, filepath: FilePath | None, *, animation: bool
) -> Path:
    """Sets our own scene's output. Returns the still's file, or the animation's first."""
    render, path, suffix = sure(scene.render), None, ""
    if filepath is None:
        wanted = expanded(source, sure(source.render).filepath)
        suffix = os.path.splitext(wanted)[1].lower()  # noqa: PTH122  (Path would drop a folder's last slash.)
        if suffix in _CONTAINERS and not animation:
            # One frame of a scene that is set up for a movie is a picture, as with F12.
            suffix = ""
    else:
        wanted = str(absolute_path(filepath))
        # Other braces are part of the name.
        if re.search(r"\{(\w+_name|blend_\w+|fps|resolution_[xy])(:[#.]+)?\}", wanted):
            wanted = expanded(source, wanted)
        path = None if is_folder(filepath) else Path(wanted)
        wanted, suffix = wanted + os.sep, path.suffix.lower() if path else ""
    _choose_format(render, suffix, animation=animation)
    if path is None:
        absolute_path(wanted := default_output(wanted, name))
    else:
        render.use_file_extension = True
        if not animation:
            has_suffix = suffix in (*_FORMATS, render.file_extension)
            return path if has_suffix else path.with_name(path.name + render.file_extension)
        # Blender would number "wall.png" as "wall.png0001.png".
        wanted = str(path.with_suffix("") if suffix in _FORMATS else path)
    render.filepath = literal_path(wanted)
    return frame_file(scene, scene.frame_start if animation else scene.frame_current)


def frame_file(scene: Scene, frame: int) -> Path:
    return absolute_path(sure(scene.render).frame_path(frame=frame))


def require_writable(scene: Scene, path: Path, *, resumes: bool) -> None:
    """Refuses what can be known to fail before the first frame. An animation that `resumes` skips files."""
    render = sure(scene.render)
    is_webp = sure(render.image_settings).file_format == "WEBP"
    if is_webp and max(render.resolution_x, render.resolution_y) > _LONGEST_WEBP:
        raise CurvedScreenError(f"WebP holds at most {_LONGEST_WEBP:,} pixels a side: choose PNG or OpenEXR")
    nearest = next(each for each in (path, *path.parents) if each.exists())
    refusal = f'"{path}" can\'t be written: "{nearest.name}" is'
    if path.is_dir():
        raise CurvedScreenError(f"{refusal} a folder")
    if nearest != path and not nearest.is_dir():
        raise CurvedScreenError(f"{refusal} a file")
    if not os.access(nearest, os.W_OK):
        raise CurvedScreenError(f"{refusal} read-only")
    if path.exists() and not (render.use_overwrite or resumes):
        raise CurvedScreenError(f'"{path}" exists, and Overwrite is off')


def _choose_format(render: RenderSettings, suffix: str, *, animation: bool) -> None:
    """Keeps the scene's own format, unless the file's name asks for another."""
    if suffix in _CONTAINERS:
        if not animation:
            raise CurvedScreenError(
                f"One frame can't be a {suffix} movie: render the animation, or name a picture"
            )
        ffmpeg = sure(render.ffmpeg)
        if not render.is_movie_format or ffmpeg.format != _CONTAINERS[suffix]:
            set_output_format(render.image_settings, "FFMPEG")
            ffmpeg.format = _CONTAINERS[suffix]  # type: ignore[assignment]
            ffmpeg.codec = "WEBM" if suffix == ".webm" else "H264"
    elif suffix in _FORMATS:
        if render.is_movie_format or _FORMATS.get(render.file_extension) != _FORMATS[suffix]:
            _set_format(render, _FORMATS[suffix])
    elif render.is_movie_format and not animation:
        _set_format(render, "PNG")


def _set_format(render: RenderSettings, file_format: str) -> None:
    set_output_format(render.image_settings, file_format)
    if file_format in ("PNG", "OPEN_EXR", "TIFF", "TARGA", "WEBP") and render.film_transparent:
        sure(render.image_settings).color_mode = "RGBA"


def read_exr(path: Path) -> Array:
    with temporary():
        image = claim(bpy.data.images.load(str(path)))
        pixels = np.empty((*np.array(image.size)[::-1], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    return pixels


def write_exr(path: Path, pixels: Array, *, is_data: bool = False) -> None:
    """Writes 32 bits a channel. Data is never converted between colour spaces."""
    size = pixels.shape[1], pixels.shape[0]
    with temporary():
        image = claim(bpy.data.images.new(path.name, *size, alpha=True, float_buffer=True, is_data=is_data))
        image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]
        # Image.save would encode the values as sRGB.
        scene = claim(bpy.data.scenes.new("OpenEXR"))
        write_linear(scene, codec="ZIP")
        if is_data:
            mark_as_data(sure(scene.render).image_settings)
        try:
            image.save_render(str(path), scene=scene)
        except RuntimeError as error:
            raise CurvedScreenError(f'"{path.name}" can\'t be written: {str(error).strip()}') from error


def write_linear(scene: Scene, codec: Literal["NONE", "ZIP"] = "NONE") -> None:
    """Makes a scene write its pixels as they are."""
    render = sure(scene.render)
    settings = sure(render.image_settings)
    set_output_format(settings, "OPEN_EXR")
    settings.color_mode, settings.color_depth, settings.exr_codec = "RGBA", "32", codec
    settings.color_management, render.use_stamp = "FOLLOW_SCENE", False
