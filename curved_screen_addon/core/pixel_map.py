"""The picture that shows which pixels belong to which cabinet."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError
from .raster import Raster, text_height
from .test_pattern import card, polar_card, spectrum

LONGEST_SIDE, MOST_PIXELS = 131_072, 400_000_000
# A test picture has to fit a graphics card, and to be drawn again whenever the screen changes.
_LONGEST_TEXTURE, _MOST_TEXELS, _CARD_TEXELS = 16_384, 16_384 * 2048, 1920 * 1080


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
        return card(*self)


class DomeCard(NamedTuple):
    """A dome master's test picture, and the resolution written on it."""

    side: int
    resolution: int
    aperture: float

    @property
    def title(self) -> str:
        return f"Dome Test Picture {self.resolution}"

    def draw(self) -> Raster:
        _check_size(self.side, self.side)
        return polar_card(*self)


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
        for column, row in self.missing:
            canvas.pixels[
                (row - 1) * self.down : row * self.down, (column - 1) * self.across : column * self.across
            ] = 0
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


def cabinet_name(column: int, row: int) -> str:
    return f"C{column} R{row}"


def _check_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise CurvedScreenError(
            f"A pixel map has at most {LONGEST_SIDE:,} pixels a side and {MOST_PIXELS:,} in all, "
            f"not {width:,} × {height:,}"
        )
