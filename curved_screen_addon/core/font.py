"""The few letters that test pictures need, as pen strokes, so that they are drawn without Blender."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from .arrays import Array

ADVANCE = 0.8
_PEN = 0.065

Stroke = list[tuple[float, float]]


def _arc(x: float, y: float, across: float, up: float, start: float, end: float) -> Stroke:
    angles = (math.radians(start + (end - start) * step / 20) for step in range(21))
    return [(x + across * math.cos(angle), y + up * math.sin(angle)) for angle in angles]


def _strokes(letter: str) -> list[Stroke]:
    """Returns a letter that is 10 high, and centred on the origin."""
    six = [_arc(0, -2.1, 2.8, 2.9, 0, 360), [(1.0, 5), (-2.4, -0.6)]]
    letters: dict[str, list[Stroke]] = {
        "0": [[*_arc(0, 2.1, 2.7, 2.9, 0, 180), *_arc(0, -2.1, 2.7, 2.9, 180, 360), (2.7, 2.1)]],
        "1": [[(-1.9, 3.2), (0.7, 5), (0.7, -5)]],
        "2": [[*_arc(0, 2.4, 2.6, 2.6, 165, -38), (-2.6, -5), (2.7, -5)]],
        "3": [_arc(-0.1, 2.65, 2.4, 2.35, 155, -90), _arc(-0.1, -2.35, 2.8, 2.65, 90, -158)],
        "4": [[(1.5, -5), (1.5, 5), (-2.9, -2.3), (2.9, -2.3)]],
        "5": [[(2.3, 5), (-1.7, 5), *_arc(-0.3, -1.9, 3, 3.1, 130, -145)]],
        "6": six,
        "7": [[(-2.7, 5), (2.7, 5), (-1.1, -5)]],
        "8": [_arc(0, 2.7, 2.3, 2.3, 0, 360), _arc(0, -2.3, 2.8, 2.7, 0, 360)],
        "9": [[(-x, -y) for x, y in stroke] for stroke in six],
        "×": [[(-2, -2.4), (2, 1.6)], [(-2, 1.6), (2, -2.4)]],
        "C": [_arc(0.4, 2, 2.9, 3, 25, 180) + _arc(0.4, -2, 2.9, 3, 180, 335)],
        "L": [[(-2.3, 5), (-2.3, -5), (2.7, -5)]],
        "R": [
            [(-2.5, -5), (-2.5, 5), *_arc(0, 2.3, 2.7, 2.7, 90, -90), (-2.5, -0.4)],
            [(0, -0.4), (2.8, -5)],
        ],
    }
    return letters[letter]


@lru_cache(maxsize=64)
def glyph(letter: str, height: int) -> Array:
    """Returns how much of each pixel the letter covers."""
    rows, columns = math.ceil(height * 1.2) + 2, math.ceil(height * ADVANCE) + 2
    x = np.arange(columns, dtype=np.float32) - (columns - 1) / 2
    y = (rows - 1) / 2 - np.arange(rows, dtype=np.float32)[:, None]
    nearest, scale = np.full((rows, columns), np.inf, np.float32), height / 10
    for stroke in _strokes(letter):
        for (x0, y0), (x1, y1) in pairwise(stroke):
            across, up, run, rise = x - x0 * scale, y - y0 * scale, (x1 - x0) * scale, (y1 - y0) * scale
            along = ((across * run + up * rise) / (run**2 + rise**2)).clip(0, 1)
            nearest = np.minimum(nearest, (across - along * run) ** 2 + (up - along * rise) ** 2)
    coverage: Array = (max(_PEN * height, 0.5) + 0.5 - np.sqrt(nearest)).clip(0, 1)
    return coverage
