"""Arrays to and from OpenEXR files, through Blender's own codec."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import RenderSettings

from ..blender.versions import mark_as_data, set_output_format
from ..core.arrays import Array
from ..core.errors import CurvedScreenError


def read_exr(path: Path) -> Array:
    image = bpy.data.images.load(str(path))
    try:
        pixels = np.empty((*np.array(image.size)[::-1], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    finally:
        bpy.data.images.remove(image)
    return pixels


def write_exr(path: Path, pixels: Array, is_data: bool = False) -> None:
    """With 32 bits a channel. Data is never converted between colour spaces."""
    size = pixels.shape[1], pixels.shape[0]
    image = bpy.data.images.new(path.name, *size, alpha=True, float_buffer=True, is_data=is_data)
    # Image.save would encode the values as sRGB.
    settings = bpy.data.scenes.new("OpenEXR")
    try:
        write_linear(settings.render, is_packed=True)
        if is_data:
            mark_as_data(settings.render.image_settings)
        image.pixels.foreach_set(pixels.ravel())  # type: ignore[arg-type]
        image.save_render(str(path), scene=settings)
    except RuntimeError as error:
        raise CurvedScreenError(f'"{path.name}" can\'t be written: {str(error).strip()}') from error
    finally:
        bpy.data.images.remove(image)
        bpy.data.scenes.remove(settings)


def write_linear(render: RenderSettings, is_packed: bool = False) -> None:
    """Make a scene write its pixels as they are."""
    settings = render.image_settings
    set_output_format(settings, "OPEN_EXR")
    settings.color_mode, settings.color_depth, settings.exr_codec = (
        "RGBA",
        "32",
        "ZIP" if is_packed else "NONE",
    )
    settings.color_management, render.use_stamp = "FOLLOW_SCENE", False
