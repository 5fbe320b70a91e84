"""Screens' regions on one canvas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError

MAX_SIDE, MAX_PIXELS = 32_768, 16_384**2

Size = tuple[int, int]
# For each gap in a screen that the canvas keeps: where it is and how wide, as shares of the screen's own width.
Spaces = tuple[tuple[float, float], ...]


class Rect(NamedTuple):
    """A rectangle in pixels, from the upper left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom
        )

    def within(self, other: "Rect") -> "Rect":
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Rect(x, y, min(self.right, other.right) - x, min(self.bottom, other.bottom) - y)

    def rest(self, width: int, height: int, *, tall: bool) -> list["Rect"]:
        """Returns what is left beside and below its upper left corner. With `tall`, the first has its height."""
        beside = Rect(self.x + width, self.y, self.width - width, self.height if tall else height)
        below = Rect(self.x, self.y + height, width if tall else self.width, self.height - height)
        return [each for each in (beside, below) if each.area]


class Orientation(NamedTuple):
    """How a screen's picture lies on the canvas.

    The flips take a mirrored screen's UVs to those of the screen as it is built. Then its gaps are
    opened, and it is turned clockwise.
    """

    flip_u: bool = False
    flip_v: bool = False
    quarter_turns: int = 0
    spaces: Spaces = ()

    @classmethod
    def of(cls, matrix: Array) -> "Orientation":
        """Undoes the mirroring of a screen with this matrix, about the axis that keeps it upright."""
        if np.linalg.det(matrix[:3, :3]) >= 0:
            return cls()
        is_upside_down = bool(matrix[2, 2] < -0.7 * np.linalg.norm(matrix[:3, 2]))
        return cls(not is_upside_down, is_upside_down)

    def flipped_uv(self, uv: Array) -> Array:
        return np.where(self[:2], 1 - uv, uv)

    def flipped(self, pixels: Array) -> Array:
        """Flips an array of rows and columns."""
        return pixels[:: -1 if self.flip_v else 1, :: -1 if self.flip_u else 1]

    def on_canvas(self, pixels: Array) -> Array:
        """Flips, spaces and turns a screen's picture, which has its top row first."""
        return np.rot90(spaced(self.flipped(pixels), self.spaces), -self.quarter_turns)

    def turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self.quarter_turns % 2 else size


def stretch(spaces: Spaces) -> float:
    """Returns how many times wider a screen is with its gaps."""
    return 1 + sum(width for _, width in spaces)


def spaced(pixels: Array, spaces: Spaces) -> Array:
    """Puts blank columns into a screen's picture, where its gaps are."""
    places, widths = np.rint(np.reshape(spaces, (-1, 2)).T * pixels.shape[1]).astype(int)
    return np.insert(pixels, places.repeat(widths), 0, axis=1) if spaces else pixels


def bounds(regions: Sequence[Rect]) -> Size:
    return max((each.right for each in regions), default=0), max((each.bottom for each in regions), default=0)


def checked_canvas(width: int, height: int) -> Size:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise CurvedScreenError(
            f"A canvas has at most {MAX_SIDE:,} pixels a side and {MAX_PIXELS:,} in all, not {width:,} × {height:,}"
        )
    return width, height


def in_rows(rows: Sequence[Sequence[Size]]) -> list[Rect]:
    """Centres each row under the one before. One that is too long goes on in the next."""
    lines: list[list[Size]] = []
    for row in rows:
        for place, size in enumerate(row):
            if not place or sum(width for width, _ in lines[-1]) + size[0] > MAX_SIDE:
                lines.append([])
            lines[-1].append(size)
    lengths = [sum(width for width, _ in line) for line in lines]
    regions, y = [], 0
    for line, length in zip(lines, lengths, strict=True):
        # Even, as video's colour comes in pairs of pixels.
        x = (max(lengths) - length) // 4 * 2
        for width, height in line:
            regions.append(Rect(x, y, width, height))
            x += width
        y += max(height for _, height in line)
    return regions


def free_place(wanted: Rect, taken: Sequence[Rect], canvas: Size) -> Rect:
    """Returns the wanted place or, if that is taken, where the canvas has to grow least."""
    if not any(map(wanted.overlaps, taken)):
        return wanted

    def cost(place: Rect) -> tuple[int, ...]:
        width, height = max(canvas[0], place.right), max(canvas[1], place.bottom)
        return max(width, height) > MAX_SIDE, width * height, place.y, place.x

    corners = {at for each in taken for at in ((each.right, each.y), (each.x, each.bottom))}
    corners |= {(0, 0), (bounds(taken)[0], 0), (0, bounds(taken)[1])}
    places = sorted((wanted._replace(x=x, y=y) for x, y in corners), key=cost)
    return next(place for place in places if not any(map(place.overlaps, taken)))
