"""The pixel maps of the canvas and of its outputs, and the designers' template."""

import colorsys
import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ..blender.lettering import lettering
from ..core.arrays import Array
from ..core.canvas import Rect, Size, spaced, stretch
from ..core.patch import Feed, Patch
from ..picture.cards import PixelMap
from ..picture.raster import Raster

# What a graphics card takes, and can be drawn again at each change.
_LONGEST_TEXTURE, _MOST_TEXELS = 8192, 8192 * 1024
_GOLDEN = (math.sqrt(5) - 1) / 2
# A smaller cabinet has no number on it.
_LEAST_NUMBERED = 19


def color_of(number: int, saturation: float = 1, value: float = 1) -> tuple[float, float, float]:
    """Returns hues that stay far apart, however many there are."""
    return colorsys.hsv_to_rgb((0.58 + number * _GOLDEN) % 1, saturation, value)


class StageMap(NamedTuple):
    """The canvas's pixel map. Each screen has its colour, name, size and place. `share` shrinks the picture."""

    size: Size
    feeds: tuple[Feed, ...]
    share: float = 1

    @property
    def title(self) -> str:
        return "Stage Map {}x{}".format(*self.size)

    def as_texture(self) -> "StageMap":
        share = min(1, _LONGEST_TEXTURE / max(self.size), math.sqrt(_MOST_TEXELS / math.prod(self.size)))
        return self._replace(share=share)

    def draw(self) -> Raster:
        width, height = (max(round(side * self.share), 1) for side in self.size)
        pixels = np.zeros((height, width, 3), np.uint8)
        for feed in _back_to_front(self.feeds):
            if (part := _upright(pixels, feed, self.share)).size:
                part[:] = _filling(part, _screen_map(feed, (part.shape[1], part.shape[0])), feed)
        return Raster(pixels)


def full_maps(size: Size, patch: Patch) -> Iterator[Raster]:
    """Yields the map of the canvas, and then that of each output."""
    own = {feed: _screen_map(feed, feed.pixels) for feed in dict.fromkeys(part.feed for part in patch.parts)}
    canvas = np.zeros((*size[::-1], 3), np.uint8)
    for feed in _back_to_front(tuple(own)):
        part = _upright(canvas, feed)
        part[:] = _filling(part, own[feed], feed)
    yield Raster(canvas)
    for parts in patch.by_output.values():
        pixels = np.zeros((*patch.output_size[::-1], 3), np.uint8)
        for feed, source, _, target in parts:
            _within(pixels, target)[:] = _within(own[feed], source)
        yield Raster(pixels)


def template(size: Size, lit: dict[Feed, Array]) -> Raster:
    """Draws each screen in its colour, and leaves the rest clear. `lit` says where a screen has LEDs."""
    pixels = np.zeros((*size[::-1], 4), np.uint8)
    for feed in sorted(lit, key=lambda each: -each.region.area):
        part = _upright(pixels, feed)
        width, height = part.shape[1], part.shape[0]
        drawn = Raster(np.empty((height, width, 3), np.uint8))
        drawn.pixels[:] = np.multiply(color_of(feed.picture, 0.6, 0.6), 255)
        _draw_name(drawn, feed, f"{feed.region.width} × {feed.region.height}", is_numbered=False)
        is_lit = _filling(part, lit[feed], feed)
        np.copyto(part[..., :3], drawn.pixels, where=is_lit[..., None])
        part[..., 3][is_lit] = 255
    return Raster(pixels)


def _back_to_front(feeds: tuple[Feed, ...]) -> list[Feed]:
    """Lists each picture once, the largest first, so that a booth shows in front of its wall."""
    firsts = {(feed.picture, feed.region): feed for feed in reversed(feeds)}
    return sorted(firsts.values(), key=lambda feed: (-feed.region.area, feed.picture))


def _within(pixels: Array, rect: Rect) -> Array:
    return pixels[rect.y : rect.bottom, rect.x : rect.right]


def _upright(canvas: Array, feed: Feed, share: float = 1) -> Array:
    """Returns a view of a screen's region, turned back to the screen's own rows and columns."""
    region = feed.region
    x, y, right, bottom = (round(at * share) for at in (region.x, region.y, region.right, region.bottom))
    return np.rot90(canvas[y:bottom, x:right], feed.turn)


def _filling(part: Array, picture: Array, feed: Feed) -> Array:
    """Scales a screen's picture to its part of the canvas, and opens its gaps."""
    height, width = part.shape[:2]
    picture = _resized(picture, (max(round(width / stretch(feed.spaces)), 1), height))
    return _resized(spaced(picture, feed.spaces), (width, height))


def _resized(pixels: Array, size: Size) -> Array:
    """Takes the nearest pixel."""
    for axis, side in ((1, size[0]), (0, size[1])):
        if side != pixels.shape[axis]:
            pixels = pixels.take((2 * np.arange(side) + 1) * pixels.shape[axis] // (2 * side), axis)
    return pixels


def _screen_map(feed: Feed, size: Size) -> Array:
    color = color_of(feed.picture, 0.85)
    if feed.cell:
        rows, columns = feed.present.shape
        cell = math.ceil(size[0] / columns), math.ceil(size[1] / rows)
        canvas = Raster(_resized(PixelMap(columns, rows, *cell, feed.missing).draw(color).pixels, size))
    else:
        canvas = _grid(size, color)
    _draw_name(canvas, feed, "{} × {}".format(*feed.pixels))
    return canvas.pixels


def _draw_name(canvas: Raster, feed: Feed, pixels: str, *, is_numbered: bool = True) -> None:
    """Draws a frame and a name plate. On a wall, the plate fits between two rows of cabinet numbers."""
    cabinet = canvas.height / (rows := len(feed.present))
    size, levels = min(canvas.height / 7, canvas.width / 4, 320), None
    if is_numbered and feed.cell and cabinet >= _LEAST_NUMBERED:
        size = min(size, (cabinet * (0.5 if rows > 1 else 0.3) - 4) / 2)
        levels = (np.arange(1, rows) + 0.055) / rows if rows > 1 else np.array([0.16])
    lines = [
        lettering(words, share * size, 0.84 * canvas.width)
        for words, share in ((feed.name, 1), (f"{pixels} at {feed.region.x}, {feed.region.y}", 0.45))
    ]
    width, height, margin = max(each.shape[1] for each in lines), sum(map(len, lines)) + size / 5, size / 5
    x, y = _plate_place(feed, np.array([width / canvas.width, height / canvas.height]), levels)
    x, y = x * canvas.width, y * canvas.height - height / 2
    canvas.box(
        x - width / 2 - margin, y - margin, x + width / 2 + margin, y + height + margin, (0, 0, 0), 0.7
    )
    for line in lines:
        canvas.paint(round(x - line.shape[1] / 2), round(y), line)
        y += len(line) + margin
    canvas.frame(1)


def _plate_place(feed: Feed, size: Array, levels: Array | None) -> Array:
    """Finds the place nearest to the middle that is not in a hole, on one of the `levels` if there are any.

    All are shares of the screen.
    """
    across, down = 0.5 + np.outer(0.95 - size, np.linspace(-0.5, 0.5, 21 if feed.missing else 3))
    places = np.array(list(product(across, down if levels is None else levels)))
    grid = np.array(feed.present.shape[::-1])
    holes = (np.reshape(feed.missing, (-1, 2)) - 0.5) / grid
    covered = [(np.abs(holes - place) < (size + 1 / grid) / 2).all(axis=1).sum() for place in places]
    return np.array(places[np.lexsort([np.linalg.norm((places - 0.5) * feed.pixels, axis=1), covered])[0]])


def _grid(size: Size, color: tuple[float, float, float]) -> Raster:
    canvas, step = Raster(np.empty((*size[::-1], 3), np.uint8)), max(min(size) // 6, 1)
    shades = (np.outer((0.72, 0.42), color) * 255).astype(np.uint8)
    across = np.arange(canvas.width) // step
    for row, top in enumerate(range(0, canvas.height, step)):
        canvas.pixels[top : top + step] = shades[(across + row) % 2]
    line = max(step / 60, 1)
    canvas.ring(canvas.width / 2, canvas.height / 2, (min(size) - line) / 2, line, 0.8)
    return canvas
