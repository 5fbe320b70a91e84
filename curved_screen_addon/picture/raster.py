"""A canvas for test pictures: RGB bytes, top row first."""

import math
import struct
import zlib

import numpy as np

from ..blender.lettering import glyph
from ..core.arrays import Array

Color = tuple[int, int, int]
WHITE = (255, 255, 255)
_BAND = 64
# The way from one letter to the next, in heights of a letter.
_ADVANCE = 0.8


class Raster:
    """An image to draw on. Whatever is drawn beyond its edges is left out."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]

    def paint(self, left: int, top: int, coverage: Array, color: Color = WHITE) -> None:
        coverage = coverage[max(-top, 0) :, max(-left, 0) :]
        left, top = max(left, 0), max(top, 0)
        under = self.pixels[top : top + coverage.shape[0], left : left + coverage.shape[1]]
        share = coverage[: under.shape[0], : under.shape[1], None]
        under[:] = under + (np.array(color, np.float32) - under) * share + 0.5

    def box(
        self, left: float, top: float, right: float, bottom: float, color: Color = WHITE, opacity: float = 1
    ) -> None:
        """Fills whole pixels, and at least one of them."""
        x, y = round(left), round(top)
        size = max(round(bottom) - y, 1), max(round(right) - x, 1)
        self.paint(x, y, np.broadcast_to(np.float32(opacity), size), color)

    def frame(self, line: int, color: Color = WHITE) -> None:
        self.pixels[:line] = self.pixels[-line:] = self.pixels[:, :line] = self.pixels[:, -line:] = color

    def ring(self, x: float, y: float, radius: float, line: float, opacity: float = 1) -> None:
        """Draws a ring in bands that hug the line, so that a large ring costs its length and not its area."""
        outer, inner = radius + line / 2 + 1, radius - line / 2 - 1
        middle = round(x)
        for top in range(max(math.floor(y - outer), 0), min(math.ceil(y + outer), self.height), _BAND):
            down = np.arange(top, top + _BAND, dtype=np.float32)[:, None] + (0.5 - y)
            far = math.ceil(math.sqrt(max(outer**2 - abs(down).min() ** 2, 0))) + 1
            near = max(math.floor(math.sqrt(max(max(inner, 0) ** 2 - abs(down).max() ** 2, 0))) - 1, 0)
            for left in (middle - far, middle + near):
                across = np.arange(left, left + far - near, dtype=np.float32) + (0.5 - x)
                off = abs(np.sqrt(across**2 + down**2) - radius)
                self.paint(left, top, (line / 2 + 0.5 - off).clip(0, 1) * opacity)

    def text(self, words: str, x: float, y: float, height: float, color: Color = WHITE) -> None:
        """Writes words centred on (x, y), unless they would be too small to read."""
        size = round(height)
        if size < 5:
            return
        for index, letter in enumerate(words):
            if letter != " ":
                shape, centre = glyph(letter, size), x + (index - (len(words) - 1) / 2) * size * _ADVANCE
                self.paint(round(centre - shape.shape[1] / 2), round(y - shape.shape[0] / 2), shape, color)

    def png(self) -> bytes:
        """Encodes the image. Blender's encoder would want the pixels as floats, in five times the memory."""
        rows = self.pixels.reshape(self.height, -1)
        packer, parts = zlib.compressobj(1), []
        for top in range(0, self.height, _BAND):
            band = rows[top : top + _BAND]
            # Filter 2: each row is stored as its difference from the one above.
            lines = np.full((len(band), band.shape[1] + 1), 2, np.uint8)
            lines[0, 1:] = band[0] - rows[top - 1] if top else band[0]
            np.subtract(band[1:], band[:-1], out=lines[1:, 1:])
            parts.append(packer.compress(lines.data))
        color_type = 6 if self.pixels.shape[-1] == 4 else 2
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, color_type, 0, 0, 0)
        chunks = (b"IHDR" + header, b"".join([b"IDAT", *parts, packer.flush()]), b"IEND")
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks
        )


def text_height(words: str, width: float, height: float) -> float:
    """Returns the largest lettering that fits a box."""
    return min(height, width / (len(words) * _ADVANCE))
