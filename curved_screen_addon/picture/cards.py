"""The test pictures: squares and circles for a screen's shape, bars for its colours, and a wall's pixel map."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.joint_text import cabinet_name
from .raster import Raster, text_height

LONGEST_SIDE, MOST_PIXELS = 131_072, 400_000_000
# A test picture has to fit a graphics card, and to be drawn again whenever the screen changes.
_LONGEST_TEXTURE, _MOST_TEXELS, _CARD_TEXELS = 16_384, 16_384 * 2048, 1920 * 1080
_DUSK = ((0, 190, 200), (20, 110, 235), (105, 60, 220), (225, 55, 150), (255, 110, 70), (255, 190, 60))
_BARS = ((255, 255, 0), (0, 255, 255), (0, 255, 0), (255, 0, 255), (255, 0, 0), (0, 0, 255))
_INK = (12, 14, 32)
_GREYS = 11
_SPOKE = math.radians(15)
# Squares along the shorter side.
_SQUARES = 12


class Card(NamedTuple):
    """A smooth screen's test picture, and the resolution written on it."""

    width: int
    height: int
    resolution: tuple[int, int]

    @classmethod
    def for_display(cls, aspect: float, resolution: tuple[int, int]) -> "Card":
        """Makes a card of the display's shape, so that its circles are round."""
        aspect = min(max(aspect, 1 / 64), 64)
        height = math.sqrt(_CARD_TEXELS / aspect)
        return cls(round(height * aspect), round(height), resolution)

    @property
    def title(self) -> str:
        return "Test Picture {}x{}".format(*self.resolution)

    def draw(self) -> Raster:
        _check_size(self.width, self.height)
        canvas = Raster(_backdrop(self.width, self.height))
        square = max(min(self.width, self.height) / _SQUARES, 4)
        line = max(round(square / 45), 1)
        _grid(canvas, square, line)
        _dial(canvas, square, line, "{} × {}".format(*self.resolution))
        _side_marks(canvas, square, line)
        canvas.frame(2 * line)
        return canvas


class DomeCard(NamedTuple):
    """A dome master's test picture, and the resolution written on it."""

    side: int
    resolution: int
    aperture: float

    @property
    def title(self) -> str:
        return f"Dome Test Picture {self.resolution}"

    def draw(self) -> Raster:
        """Draws rings each 10° from the zenith, and spokes each 15°. The front, at the bottom, has colour bars."""
        side, resolution, aperture = self
        _check_size(side, side)
        pixels, middle, line = np.zeros((side, side, 3), np.uint8), side / 2, max(side / 700, 1)
        across, colors = np.arange(side, dtype=np.float32) + (0.5 - middle), spectrum(side).astype(np.float32)
        for top in range(0, side, 64):
            down = across[top : top + 64, None]
            reach, bearing = np.hypot(across, down), np.arctan2(across, down)
            spoke = reach * abs((bearing + _SPOKE / 2) % _SPOKE - _SPOKE / 2)
            light = (line / 2 + 0.5 - spoke).clip(0, 1)[..., None] * 0.5 * (reach > side / 20)[..., None]
            fill = colors * (0.35 + 0.5 * reach / middle)[..., None]
            pixels[top : top + 64] = (fill + (255 - fill) * light) * (reach < middle + 2)[..., None]
        canvas, rim = Raster(pixels), math.degrees(aperture) / 2
        for degrees in range(10, math.ceil(rim - 1e-3), 10):
            canvas.ring(middle, middle, middle * degrees / rim, line * (1 if degrees % 30 else 2), 0.7)
            height = min(side / 60, middle * 3 / rim)
            canvas.text(str(degrees), middle, middle * (1 - (degrees - 3) / rim), height)
        canvas.ring(middle, middle, middle - line, 3 * line)
        for index, color in enumerate(_BARS):
            left = middle + (index - 3) * side / 20
            canvas.box(left, side * 0.82, left + side / 20, side * 0.86, color)
        canvas.text(f"{resolution} × {resolution}", middle, side * 0.77, side / 36)
        for x, letter in ((0.12, "L"), (0.88, "R")):
            canvas.text(letter, side * x, side * 0.54, side / 24)
        return canvas


class PixelMap(NamedTuple):
    """A wall's test picture. Cabinets are numbered from 1 as one reads. `across` and `down` are one's pixels."""

    columns: int
    rows: int
    across: int
    down: int
    missing: tuple[tuple[int, int], ...] = ()

    @property
    def title(self) -> str:
        return f"Pixel Map {self.columns}x{self.rows}"

    def as_texture(self) -> "PixelMap":
        """Returns itself or, if that is too large, the same cabinets with fewer pixels."""
        width, height = self.columns * self.across, self.rows * self.down
        share = min(1, _LONGEST_TEXTURE / max(width, height), math.sqrt(_MOST_TEXELS / (width * height)))
        return self._replace(across=max(int(self.across * share), 1), down=max(int(self.down * share), 1))

    def draw(self, color: tuple[float, float, float] | None = None) -> Raster:
        """Draws the cabinets in a spectrum from left to right, or in shades of one colour."""
        _check_size(self.columns * self.across, self.rows * self.down)
        colors = spectrum(self.columns)
        if color:
            colors = colors.min(axis=1, keepdims=True) + np.outer(np.ptp(colors, axis=1), color)
        canvas = self._cabinets(colors)
        self._circles(canvas)
        self._numbers(canvas)
        canvas.frame(1)
        cabinets = canvas.pixels.reshape(self.rows, self.down, self.columns, self.across, 3)
        for column, row in self.missing:
            cabinets[row - 1, :, column - 1] = 0
        return canvas

    def _cabinets(self, colors: Array) -> Raster:
        """Draws a chequerboard, with each cabinet's outermost pixels lighter."""
        pixels = np.empty((self.rows, self.down, self.columns, self.across, 3), np.uint8)
        for parity, rows in enumerate((pixels[0::2], pixels[1::2])):
            shade = np.where((np.arange(self.columns) + parity) % 2, 0.42, 0.72)[:, None]
            fill = (colors * shade).astype(np.uint8)[:, None].repeat(self.across, axis=1)
            edge = fill + (255 - fill) // 2 if min(self.across, self.down) > 4 else fill
            fill[:, [0, -1]] = edge[:, [0, -1]]
            rows[:] = fill
            rows[:, 0] = rows[:, -1] = edge
        return Raster(pixels.reshape(self.rows * self.down, -1, 3))

    def _circles(self, canvas: Raster) -> None:
        """Draws a row of circles along the wall. A cabinet that is out of place breaks one."""
        width, height = canvas.width, canvas.height
        diameter, line = min(width, height), max(min(self.across, self.down) / 60, 1)
        reach = (max(width, height) // diameter - 1) // 2
        for step in range(-reach, reach + 1):
            x, y = (side / 2 + (step * diameter if side > diameter else 0) for side in (width, height))
            canvas.ring(x, y, (diameter - line) / 2, line, 0.8)
        if not reach and max(width, height) >= 2 * diameter:
            for x, y in product(*((diameter / 4, side - diameter / 4) for side in (width, height))):
                canvas.ring(x, y, diameter / 4 - line / 2, line, 0.8)

    def _numbers(self, canvas: Raster) -> None:
        large = text_height(str(self.columns * self.rows), 0.7 * self.across, 0.24 * self.down)
        small = text_height(cabinet_name(self.columns, self.rows), 0.7 * self.across, 0.085 * self.down)
        for index in range(self.columns * self.rows):
            row, column = divmod(index, self.columns)
            x, top = (column + 0.5) * self.across, row * self.down
            canvas.text(str(index + 1), x, top + 0.45 * self.down, large)
            canvas.text(cabinet_name(column + 1, row + 1), x, top + 0.74 * self.down, small, (215, 220, 235))


def _check_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise CurvedScreenError(
            f"A pixel map has at most {LONGEST_SIDE:,} pixels a side and {MOST_PIXELS:,} in all, "
            f"not {width:,} × {height:,}"
        )


def spectrum(count: int) -> Array:
    """Returns colours from teal on the left to amber on the right, which tell where on a screen one is."""
    stops, along = np.linspace(0, 1, len(_DUSK)), (np.arange(count) + 0.5) / count
    return np.stack([np.interp(along, stops, part) for part in zip(*_DUSK, strict=True)], axis=1)


def _backdrop(width: int, height: int) -> Array:
    """Returns the spectrum, darker toward the bottom."""
    shades = np.rint(255 - 165 * np.linspace(0, 1, height) ** 1.6)
    levels, level_of_row = np.unique(shades, return_inverse=True)
    # Green fades fastest, or amber would turn muddy.
    light = (levels[:, None, None] / 255) ** np.array([0.8, 1.35, 0.7])
    rows: Array = (spectrum(width) * light + np.array(_INK) * (1 - light)).astype(np.uint8)
    return rows.take(level_of_row, axis=0)


def _grid(canvas: Raster, square: float, line: int) -> None:
    for pixels in (canvas.pixels, canvas.pixels.swapaxes(0, 1)):
        reach = math.floor(len(pixels) / 2 / square)
        for step in range(-reach, reach + 1):
            start = max(round(len(pixels) / 2 + step * square - line / 2), 0)
            under = pixels[start : start + line]
            under += (255 - under) // (4 if step else 2)


def _dial(canvas: Raster, square: float, line: int, label: str) -> None:
    x, y = canvas.width / 2, canvas.height / 2
    canvas.ring(x, y, 5 * square, 2.5 * line)
    canvas.box(x - 4 * square, y - 2 * square, x + 4 * square, y + 2 * square, _INK)
    left, span = x - 3.75 * square, 7.5 * square
    greys = [(level, level, level) for level in (round(255 * step / (_GREYS - 1)) for step in range(_GREYS))]
    for colors, top in ((_BARS, y - 1.75 * square), (greys, y + square)):
        step = span / len(colors)
        for index, color in enumerate(colors):
            canvas.box(left + index * step, top, left + (index + 1) * step, top + 0.75 * square, color)
    canvas.text(label, x, y, text_height(label, 6.6 * square, 0.8 * square))


def _side_marks(canvas: Raster, square: float, line: int) -> None:
    """Draws rings and letters on the grid's crossings nearest to the edges."""
    x, y = canvas.width / 2, canvas.height / 2
    across, down = (math.floor(half / square - 1.4) * square for half in (x, y))
    if max(across, down) < 7 * square:
        return
    for side, letter in ((-1, "L"), (1, "R")):
        for level in (-1, 1):
            canvas.ring(x + side * across, y + level * down, square, 1.5 * line, 0.9)
            canvas.ring(x + side * across, y + level * down, 0, 7 * line)
        canvas.text(letter, x + side * (across - square / 2), y - square / 2, 0.55 * square)
