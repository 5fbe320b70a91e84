"""Screens' pixels, cut at cabinet edges and packed into video outputs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from .canvas import Rect, Size
from .errors import CurvedScreenError

MAX_OUTPUTS = 256


class Tile(NamedTuple):
    """Pixels of one screen. They are cut only at multiples of `cell`, a cabinet's pixels."""

    screen: str
    region: Rect
    cell: Size


class Slice(NamedTuple):
    """A part of a screen, which goes from `source` to `target` on the output."""

    screen: str
    source: Rect
    target: Rect


class Output(NamedTuple):
    size: Size
    slices: list[Slice]


class _Room(NamedTuple):
    """An output that is being filled."""

    slices: list[Slice]
    spaces: list[Rect]


def pack(tiles: Sequence[Tile], size: Size) -> list[Output]:
    """Packs tiles in the best of several ways: the fewest outputs, screens on two outputs, and then slices."""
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
    # Each way is whether the space beside a slice, and the rest of its tile, keep their full height.
    ways = list(product((False, True), repeat=2))
    tries = [
        _packed(parts, size, share, *way)
        for parts, share in ((cut, 1.0), (cut, 0.3), (cut, 0.1), (tiles, 0.0))
        for way in ways
    ]
    count, split, pieces = min(map(_cost, tries))
    if split or pieces > len(cut):
        tries += filter(None, (_kept_together(tiles, size, count, *way) for way in ways))
    return [Output(size, slices) for slices in min(tries, key=_cost)]


def _cost(outputs: list[list[Slice]]) -> tuple[int, int, int]:
    spread = Counter(name for slices in outputs for name in {each.screen for each in slices})
    return len(outputs), sum(count > 1 for count in spread.values()), sum(map(len, outputs))


def _usable(size: Size, cell: Size) -> Size:
    return size[0] // cell[0] * cell[0], size[1] // cell[1] * cell[1]


def _cut_to_fit(tile: Tile, size: Size) -> Iterator[Tile]:
    (width, height), whole = _usable(size, tile.cell), tile.region
    for y, x in product(range(whole.y, whole.bottom, height), range(whole.x, whole.right, width)):
        yield tile._replace(region=Rect(x, y, min(width, whole.right - x), min(height, whole.bottom - y)))


def _packed(
    tiles: Sequence[Tile], size: Size, least: float, tall_space: bool, tall_rest: bool
) -> list[list[Slice]]:
    """Fills one output after the other."""
    waiting, outputs = list(tiles), []
    while waiting:
        room, waiting = _filled(_Room([], [Rect(0, 0, *size)]), waiting, least, tall_space, tall_rest)
        outputs.append(room.slices)
    return outputs


def _kept_together(
    tiles: Sequence[Tile], size: Size, count: int, tall_space: bool, tall_rest: bool
) -> list[list[Slice]] | None:
    """Gives each screen the output that holds it in the fewest slices. Those that none holds take what is left."""
    rooms, waiting = [_Room([], [Rect(0, 0, *size)])] * count, []
    for tile in sorted(tiles, key=lambda each: -each.region.area):
        filled = (_filled(_best_first(room, tile), [tile], 0, tall_space, tall_rest) for room in rooms)
        if whole := {number: room for number, (room, rest) in enumerate(filled) if not rest}:
            number = min(whole, key=lambda each: len(whole[each].slices) - len(rooms[each].slices))
            rooms[number] = whole[number]
        else:
            waiting.append(tile)
    for number in sorted(range(count), key=lambda number: len(rooms[number].slices)):
        rooms[number], waiting = _filled(rooms[number], waiting, 0, tall_space, tall_rest)
    return None if waiting else [room.slices for room in rooms if room.slices]


def _best_first(room: _Room, tile: Tile) -> _Room:
    return _Room(
        room.slices, sorted(room.spaces, key=lambda space: (-_offer(tile, space, 0).area, space.area))
    )


def _filled(
    room: _Room, tiles: Sequence[Tile], least: float, tall_space: bool, tall_rest: bool
) -> tuple[_Room, list[Tile]]:
    """Gives each free space the most that a tile can, if that is the `least` share of it. Returns the rest too."""
    slices, spaces, waiting, unused = list(room.slices), list(room.spaces), list(tiles), []
    while spaces and waiting:
        space = spaces.pop(0)
        # A stage has many screens of one size, and the first of each speaks for all.
        kinds = {(tile.region[2:], tile.cell): tile for tile in reversed(waiting)}
        offers = {tile: _offer(tile, space, least) for tile in reversed(kinds.values())}
        tile = max(offers, key=lambda each: offers[each].area)
        if not (source := offers[tile]).area:
            unused.append(space)
            continue
        waiting.remove(tile)
        slices.append(Slice(tile.screen, source, source._replace(x=space.x, y=space.y)))
        waiting += [tile._replace(region=rest) for rest in tile.region.rest(*source[2:], tall=tall_rest)]
        spaces += space.rest(*source[2:], tall=tall_space)
    return _Room(slices, list(chain(unused, spaces))), waiting


def _offer(tile: Tile, space: Rect, least: float) -> Rect:
    (width, height), whole = _usable(space[2:], tile.cell), tile.region
    part = Rect(whole.x, whole.y, min(width, whole.width), min(height, whole.height))
    return part if part.area >= least * whole.area else Rect(0, 0, 0, 0)
