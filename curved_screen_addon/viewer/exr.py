"""Arrays to and from OpenEXR files, through Blender's own codec."""

from pathlib import Path
from typing import Literal

import bpy
import numpy as np
from bpy.types import Scene

from ..blender.context import sure
from ..blender.scratch import claim, temporary
from ..blender.versions import mark_as_data, set_output_format
from ..core.arrays import Array
from ..core.errors import CurvedScreenError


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
