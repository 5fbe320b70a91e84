"""Test pictures. Each is packed into the file, and shared by the screens that it suits."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple, Protocol

import bpy
from bpy.types import Image

from ..blender.checks import has
from ..blender.files import source_path
from ..blender.scratch import claim
from ..blender.versions import fcurves
from ..core.patch import as_built
from ..screen.measures import Measures
from .cards import Card, DomeCard, PixelMap
from .display import is_panorama, picture_aspect
from .groups import SIZE, WHOLE
from .raster import Raster

# Marks a test picture with what it was drawn from.
_DRAWING = "curved_screen_drawing"
_SIZES = ("Width", "Height", "Left Width", "Right Width", "Columns", "Rows")


class Pattern(Protocol):
    """The recipe for a test picture. Its `repr` tells it from any other."""

    @property
    def title(self) -> str: ...

    def draw(self) -> Raster: ...

    def __hash__(self) -> int: ...


class Fitting(NamedTuple):
    """A drawing, and the inputs that keep it undistorted while the screen's size is animated."""

    drawing: Pattern
    inputs: Mapping[str, float] = MappingProxyType({})


def is_test_picture(image: Image | None) -> bool:
    """Tells whether we drew this image. One that the user has painted on, or pointed at another file, is theirs."""
    if not image or not has(image, _DRAWING) or image.is_dirty:
        return False
    if image.packed_file:
        return bool(image.packed_file.size == image[_DRAWING]["bytes"])
    return source_path(image).is_file() and source_path(image).stat().st_size == image[_DRAWING]["bytes"]


def is_drawn_from(image: Image, drawing: Pattern) -> bool:
    return bool(image[_DRAWING]["of"] == repr(drawing))


def image_of(drawing: Pattern) -> Image:
    for image in bpy.data.images:
        if not image.library and is_test_picture(image) and is_drawn_from(image, drawing):
            return image
    png = _png(drawing)
    image = packed_image(drawing.title, png)
    image[_DRAWING] = {"of": repr(drawing), "bytes": len(png)}
    return image


def packed_image(name: str, png: bytes) -> Image:
    """Makes a packed image of a PNG. Blender decodes it only when it is first shown."""
    image = claim(bpy.data.images.new(name, 1, 1))
    image.filepath_raw = f"//{bpy.path.clean_name(image.name)}.png"
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    return image


def full_drawing(screen: Measures) -> Pattern:
    """Returns the test picture at the screen's own resolution."""
    width, height = screen.resolution
    if screen.is_wall:
        return PixelMap(*screen.grid, *screen.cabinet_pixels, as_built(screen.profile_surface()).missing)
    if screen.is_dome:
        return DomeCard(width, width, screen.aperture)
    return Card(width, height, (width, height))


def drawing_for(screen: Measures) -> Fitting:
    """Returns the test picture at a size that suits a graphics card."""
    if screen.is_dome and not is_panorama(screen):
        return Fitting(DomeCard(1536, screen.master_size, round(screen.aperture, 4)))
    largest = _largest_keyed(screen)
    if screen.is_wall and largest:
        surface = screen.profile_surface(**largest)
        whole = PixelMap(int(surface.profile.starts[-1]), surface.profile.rows, *screen.cabinet_pixels)
        return Fitting(whole.as_texture(), dict(zip(WHOLE, surface.resolution, strict=True)))
    if screen.is_wall:
        # The holes are in the wall itself, so clicking cabinets draws nothing anew.
        return Fitting(PixelMap(*screen.grid, *screen.cabinet_pixels).as_texture())
    width, height = screen.profile_surface(**largest).size if largest else (picture_aspect(screen), 1)
    card = Card.for_display(width / height, screen.resolution)
    return Fitting(card, {"Always Fill": 1, **dict(zip(SIZE, card[:2], strict=True))} if largest else {})


def _largest_keyed(screen: Measures) -> dict[str, float]:
    curves = {curve.data_path: curve.keyframe_points for curve in fcurves(screen.object)}
    specs = [spec for spec in screen.kind_info.spec.inputs if curves and spec.name in _SIZES]
    keyed = ((spec, curves.get(screen.inputs.path(spec.name))) for spec in specs)
    return {spec.name: spec.clamped(max(key.co.y for key in keys)) for spec, keys in keyed if keys}


# Adjust Last Operation adds the screen anew at each step of a drag.
@lru_cache(maxsize=4)
def _png(drawing: Pattern) -> bytes:
    return drawing.draw().png()
