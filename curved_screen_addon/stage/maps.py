"""The pixel maps of the canvas and of its outputs."""

import colorsys
import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.canvas import Rect, Size
from ..core.outputs import Output
from ..core.pixel_map import PixelMap
from ..core.raster import Raster
from .lettering import lettering
from .members import Member, canvas_of

# What a graphics card takes, and can be drawn again at each change.
_LONGEST_TEXTURE, _MOST_TEXELS = 8192, 8192 * 1024
_GOLDEN = (math.sqrt(5) - 1) / 2


def color_of(number: int, saturation: float = 1, value: float = 1) -> tuple[float, float, float]:
    """Returns hues that stay far apart, however many there are."""
    return colorsys.hsv_to_rgb((0.58 + number * _GOLDEN) % 1, saturation, value)


class MapRegion(NamedTuple):
    name: str
    number: int
    region: Rect
    cell: Size
    missing: tuple[tuple[int, int], ...]


class StageMap(NamedTuple):
    """The canvas's pixel map. Each screen has its colour, name, size and place. `share` shrinks the picture."""

    size: Size
    tiles: tuple[MapRegion, ...]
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
        for tile in self.tiles:
            x, y, right, bottom = (
                round(at * self.share) for at in (*tile.region[:2], tile.region.right, tile.region.bottom)
            )
            if (part := pixels[y:bottom, x:right]).size:
                _draw_tile(Raster(part), tile)
        return Raster(pixels)


def stage_map(members: list[Member]) -> StageMap:
    regions = (MapRegion(m.object.name, m.number, m.region, m.cell, m.missing) for m in members)
    return StageMap(canvas_of(members), tuple(sorted(regions)))


def output_map(canvas: Raster, output: Output) -> Raster:
    pixels = np.zeros((*output.size[::-1], 3), np.uint8)
    for _, source, target in output.slices:
        pixels[target.y : target.bottom, target.x : target.right] = canvas.pixels[
            source.y : source.bottom, source.x : source.right
        ]
    return Raster(pixels)


def _draw_tile(canvas: Raster, tile: MapRegion) -> None:
    region, color = tile.region, np.array(color_of(tile.number, 0.85), np.float32)
    if tile.cell == (1, 1):
        _draw_grid(canvas, color)
    else:
        columns, rows = region.width // tile.cell[0], region.height // tile.cell[1]
        cell = math.ceil(canvas.width / columns), math.ceil(canvas.height / rows)
        _recolor(canvas, PixelMap(columns, rows, *cell, tile.missing).draw().pixels, color)
    size = min(canvas.height / 7, canvas.width / 4, 320)
    figures = f"{region.width} × {region.height} at {region.x}, {region.y}"
    lines = [
        lettering(words, share * size, 0.84 * canvas.width)
        for words, share in ((tile.name, 1), (figures, 0.45))
    ]
    width, height = max(each.shape[1] for each in lines), sum(len(each) for each in lines) + size / 5
    x, y = _label_place(tile, width / canvas.width, height / canvas.height) * (canvas.width, canvas.height)
    y, margin = y - height / 2, size / 5
    canvas.box(
        x - width / 2 - margin, y - margin, x + width / 2 + margin, y + height + margin, (0, 0, 0), 0.7
    )
    for line in lines:
        canvas.paint(round(x - line.shape[1] / 2), round(y), line)
        y += len(line) + size / 5
    canvas.frame(1)


def _label_place(tile: MapRegion, width: float, height: float) -> Array:
    """Finds the place nearest to the middle that is not in a hole. All are shares of the tile."""
    size, grid = np.array([width, height]), np.divide(tile.region[2:], tile.cell)
    holes = (np.reshape(tile.missing, (-1, 2)) - 0.5) / grid
    places = 0.5 + (np.indices((21, 21)).reshape(2, -1).T / 20 - 0.5) * (0.95 - size)

    def cost(place: Array) -> tuple[int, float]:
        is_covered = (np.abs(holes - place) < (size + 1 / grid) / 2).all(axis=1)
        return int(is_covered.sum()), float(np.linalg.norm((place - 0.5) * tile.region[2:]))

    return min(places, key=cost) if len(holes) else np.full(2, 0.5)


def _draw_grid(canvas: Raster, color: Array) -> None:
    step = max(min(canvas.width, canvas.height) // 6, 1)
    shades = (np.outer((0.72, 0.42), color) * 255).astype(np.uint8)
    across = np.arange(canvas.width) // step
    for row, top in enumerate(range(0, canvas.height, step)):
        canvas.pixels[top : top + step] = shades[(across + row) % 2]
    line = max(step / 60, 1)
    canvas.ring(canvas.width / 2, canvas.height / 2, (min(canvas.width, canvas.height) - line) / 2, line, 0.8)


def _recolor(canvas: Raster, source: Array, color: Array) -> None:
    """Draws a wall's own map in one hue, at the canvas's size. White and black stay as they are."""
    rows = np.arange(canvas.height) * source.shape[0] // canvas.height
    columns = np.arange(canvas.width) * source.shape[1] // canvas.width
    ramps = (np.outer(color, np.arange(256))).astype(np.uint8)
    for top in range(0, canvas.height, 256):
        red, green, blue = np.moveaxis(source[rows[top : top + 256]].take(columns, axis=1), 2, 0)
        grey = np.minimum(np.minimum(red, green), blue)
        strength = np.maximum(np.maximum(red, green), blue) - grey
        for channel, ramp in enumerate(ramps):
            canvas.pixels[top : top + 256, :, channel] = grey + ramp[strength]
