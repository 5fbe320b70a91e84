"""The test picture of a smooth screen: squares and circles for its shape, bars for its colours."""

import math

import numpy as np

from .arrays import Array
from .raster import Raster, text_height

_DUSK = ((0, 190, 200), (20, 110, 235), (105, 60, 220), (225, 55, 150), (255, 110, 70), (255, 190, 60))
_BARS = ((255, 255, 0), (0, 255, 255), (0, 255, 0), (255, 0, 255), (255, 0, 0), (0, 0, 255))
_INK = (12, 14, 32)
_GREYS = 11
_SPOKE = math.radians(15)
# Squares along the shorter side.
_SQUARES = 12


def spectrum(count: int) -> Array:
    """Returns colours from teal on the left to amber on the right, which tell where on a screen one is."""
    stops, along = np.linspace(0, 1, len(_DUSK)), (np.arange(count) + 0.5) / count
    return np.stack([np.interp(along, stops, part) for part in zip(*_DUSK, strict=True)], axis=1)


def card(width: int, height: int, resolution: tuple[int, int]) -> Raster:
    canvas = Raster(_backdrop(width, height))
    square = max(min(width, height) / _SQUARES, 4)
    line = max(round(square / 45), 1)
    _grid(canvas, square, line)
    _dial(canvas, square, line, "{} × {}".format(*resolution))
    _side_marks(canvas, square, line)
    canvas.frame(2 * line)
    return canvas


def _backdrop(width: int, height: int) -> Array:
    """Returns the spectrum, darker toward the bottom."""
    levels, level_of_row = np.unique(
        np.rint(255 - 165 * np.linspace(0, 1, height) ** 1.6), return_inverse=True
    )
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


def polar_card(side: int, resolution: int, aperture: float) -> Raster:
    """Draws rings each 10° from the zenith, and spokes each 15°. The front, at the bottom, has the colour bars."""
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
        canvas.text(
            str(degrees), middle, middle * (1 - (degrees - 3) / rim), min(side / 60, middle * 3 / rim)
        )
    canvas.ring(middle, middle, middle - line, 3 * line)
    for index, color in enumerate(_BARS):
        left = middle + (index - 3) * side / 20
        canvas.box(left, side * 0.82, left + side / 20, side * 0.86, color)
    canvas.text(f"{resolution} × {resolution}", middle, side * 0.77, side / 36)
    for x, letter in ((0.12, "L"), (0.88, "R")):
        canvas.text(letter, side * x, side * 0.54, side / 24)
    return canvas
