"""Screens' regions on one canvas, and the canvas cut up and packed into video outputs."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from .errors import CurvedScreenError

MAX_SIDE, MAX_PIXELS = 32_768, 16_384**2
MAX_OUTPUTS = 256

Size = tuple[int, int]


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

    def rest(self, width: int, height: int, *, tall: bool) -> list["Rect"]:
        """Returns what is left beside and below its upper left corner. With `tall`, the first has its height."""
        beside = Rect(self.x + width, self.y, self.width - width, self.height if tall else height)
        below = Rect(self.x, self.y + height, width if tall else self.width, self.height - height)
        return [each for each in (beside, below) if each.area]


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


class Tile(NamedTuple):
    """A part of the canvas. It is cut only at multiples of `cell`, a cabinet's pixels."""

    screen: str
    region: Rect
    cell: Size


class Slice(NamedTuple):
    """A part of a screen. `source` lies on the canvas, and `target` on the output."""

    screen: str
    source: Rect
    target: Rect


class Output(NamedTuple):
    size: Size
    slices: list[Slice]


def pack(tiles: Sequence[Tile], size: Size) -> list[Output]:
    """Packs tiles in the best of several ways: the fewest outputs, and then the fewest slices."""
    for name, _, cell in tiles:
        if cell[0] > size[0] or cell[1] > size[1]:
            raise CurvedScreenError(
                f'A cabinet of "{name}" has {cell[0]:,} × {cell[1]:,} pixels, '
                f"and doesn't fit an output of {size[0]:,} × {size[1]:,}"
            )
    least = sum(each.region.area / math.prod(_usable(size, each.cell)) for each in tiles)
    if least > MAX_OUTPUTS:
        raise CurvedScreenError(
            f"That takes about {math.ceil(least):,} outputs, and the limit is {MAX_OUTPUTS}: choose larger ones"
        )
    cut = [part for tile in tiles for part in _cut_to_fit(tile, size)]
    ways = [(cut, 1.0), (cut, 0.3), (cut, 0.1), (tiles, 0.0)]
    tries = [
        _packed(parts, size, share, tall_space=tall_space, tall_rest=tall_rest)
        for parts, share in ways
        for tall_space, tall_rest in product((False, True), repeat=2)
    ]
    return min(tries, key=lambda outputs: (len(outputs), sum(len(each.slices) for each in outputs)))


def _usable(size: Size, cell: Size) -> Size:
    return size[0] // cell[0] * cell[0], size[1] // cell[1] * cell[1]


def _cut_to_fit(tile: Tile, size: Size) -> Iterator[Tile]:
    (width, height), whole = _usable(size, tile.cell), tile.region
    for y, x in product(range(whole.y, whole.bottom, height), range(whole.x, whole.right, width)):
        yield tile._replace(region=Rect(x, y, min(width, whole.right - x), min(height, whole.bottom - y)))


def _packed(
    tiles: Sequence[Tile], size: Size, least: float, *, tall_space: bool, tall_rest: bool
) -> list[Output]:
    """Fills each free space of an output with the most that a tile can give it, if that is the `least` share of it."""
    waiting, outputs = list(tiles), []
    while waiting:
        outputs.append(Output(size, []))
        spaces = [Rect(0, 0, *size)]
        while spaces and waiting:
            space = spaces.pop(0)
            offers = [_offer(tile, space, least) for tile in waiting]
            best = max(range(len(offers)), key=lambda index: offers[index].area)
            if (source := offers[best]).area:
                tile = waiting.pop(best)
                outputs[-1].slices.append(Slice(tile.screen, source, source._replace(x=space.x, y=space.y)))
                waiting += [
                    tile._replace(region=rest) for rest in tile.region.rest(*source[2:], tall=tall_rest)
                ]
                spaces += space.rest(*source[2:], tall=tall_space)
    return outputs


def _offer(tile: Tile, space: Rect, least: float) -> Rect:
    width, height = _usable(space[2:], tile.cell)
    part = tile.region._replace(width=min(width, tile.region.width), height=min(height, tile.region.height))
    return part if part.area >= least * tile.region.area else Rect(0, 0, 0, 0)
