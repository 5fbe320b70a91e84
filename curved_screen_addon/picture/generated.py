"""Test pictures. Each is packed into the file, and shared by the screens that it suits."""

from functools import lru_cache
from typing import Any

import bpy

from ..core.pixel_map import Card, PixelMap
from ..screen.measures import Measures

# On a test picture: what it was drawn from.
_DRAWING = "curved_screen_drawing"


def is_test_picture(image: Any) -> bool:
    """One that the user has painted on, or pointed at another file, is theirs."""
    return bool(image and _DRAWING in image and image.packed_file and not image.is_dirty) and bool(
        image.packed_file.size == image[_DRAWING]["bytes"]
    )


def is_stale(image: Any, screen: Measures) -> bool:
    return is_test_picture(image) and bool(image[_DRAWING]["of"] != repr(_drawing(screen)))


def picture_for(screen: Measures) -> Any:
    drawing = _drawing(screen)
    image: Any
    for image in bpy.data.images:
        if not image.library and is_test_picture(image) and image[_DRAWING]["of"] == repr(drawing):
            return image
    png = _png(drawing)
    image = packed_image(drawing.title, png)
    image[_DRAWING] = {"of": repr(drawing), "bytes": len(png)}
    return image


def packed_image(name: str, png: bytes) -> Any:
    """Blender decodes it only when it is first shown."""
    image: Any = bpy.data.images.new(name, 1, 1)
    image.filepath_raw = f"//{bpy.path.clean_name(image.name)}.png"
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def pixel_map(wall: Measures) -> PixelMap:
    (columns, rows), (width, height) = wall.grid, wall.resolution
    return PixelMap(columns, rows, width // columns, height // rows)


def _drawing(screen: Measures) -> Card | PixelMap:
    if screen.is_wall:
        return pixel_map(screen).as_texture()
    width, height = screen.size
    return Card.for_display(width / height, screen.resolution)


# Adjust Last Operation adds the screen anew at each step of a drag.
@lru_cache(maxsize=4)
def _png(drawing: Card | PixelMap) -> bytes:
    return drawing.draw().png()
