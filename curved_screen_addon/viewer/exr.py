"""Arrays to and from OpenEXR files, through Blender's own codec."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..host.versions.render import set_output_format


def read_exr(path: Path) -> Array:
    image: Any = bpy.data.images.load(str(path))
    try:
        pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    finally:
        bpy.data.images.remove(image)
    return pixels


def write_exr(path: Path, pixels: Array, is_data: bool = False) -> None:
    """With 32 bits a channel. Data is never converted between colour spaces."""
    size = pixels.shape[1], pixels.shape[0]
    image: Any = bpy.data.images.new(path.name, *size, alpha=True, float_buffer=True, is_data=is_data)
    # Image.save would encode the values as sRGB.
    settings = bpy.data.scenes.new("OpenEXR")
    try:
        write_linear(settings.render, "ZIP")
        image.pixels.foreach_set(pixels.ravel())
        image.save_render(str(path), scene=settings)
    except RuntimeError as error:
        raise CurvedScreenError(f'Can\'t write "{path}": {str(error).strip()}') from error
    finally:
        bpy.data.images.remove(image)
        bpy.data.scenes.remove(settings)


def write_linear(render: Any, codec: str) -> None:
    """Make a scene write its pixels as they are."""
    settings = render.image_settings
    set_output_format(settings, "OPEN_EXR")
    settings.color_mode, settings.color_depth, settings.exr_codec = "RGBA", "32", codec
    settings.color_management, render.use_stamp = "FOLLOW_SCENE", False
