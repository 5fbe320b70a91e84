"""The patch: where each screen's pixels lie on the canvas and on the outputs, and which port feeds each cabinet.

Every file of a show prints it. Pixels, columns and rows count from the upper left of the screen as it is built.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .cabling import Run, cabling
from .canvas import Orientation, Rect, Size, Spaces
from .errors import CurvedScreenError
from .outputs import Output, Slice, Tile, pack
from .profile_surface import ProfileSurface


class BuiltWall(NamedTuple):
    """A wall as the crew builds it. A mirrored one still counts from the audience's upper left.

    `present` has rows of cabinets, `joints` are angles, and `gaps` the columns with a gap on their right.
    """

    orientation: Orientation
    present: Array
    joints: list[float]
    gaps: tuple[int, ...]

    @property
    def missing(self) -> tuple[tuple[int, int], ...]:
        return tuple((column + 1, row + 1) for row, column in np.argwhere(~self.present).tolist())


def as_built(wall: ProfileSurface) -> BuiltWall:
    orientation, profile = Orientation.of(wall.matrix), wall.profile
    joints, gaps = (each[::-1] if orientation.flip_u else each for each in (profile.hinges, profile.gaps))
    present = orientation.flipped(profile.present.T[::-1])
    return BuiltWall(orientation, present, joints.tolist(), tuple((np.flatnonzero(gaps) + 1).tolist()))


class Feed(NamedTuple):
    """What a screen takes from the canvas.

    `region` holds its `pixels` and `spaces`, scaled and after `turn` quarter turns clockwise. `cell` is a
    cabinet's pixels, or None. `gaps` are the columns with a gap on their right. Meshes of one UV layout have
    one `picture`.
    """

    name: str
    picture: int
    region: Rect
    pixels: Size
    turn: int = 0
    cell: Size | None = None
    missing: tuple[tuple[int, int], ...] = ()
    gaps: tuple[int, ...] = ()
    spaces: Spaces = ()

    @property
    def present(self) -> Array:
        """Whether each cabinet is there, as (rows, columns)."""
        across, down = self.cell or self.pixels
        present = np.ones((self.pixels[1] // down, self.pixels[0] // across), bool)
        for column, row in self.missing:
            present[row - 1, column - 1] = False
        return present

    def on_canvas(self, own: Rect) -> Rect:
        """Returns where some of its own pixels lie on the canvas."""
        (left, top, width, height), (across, down) = own, self.pixels
        for place, space in reversed(self._spaces_in_pixels()):
            left, width = left + space * (place <= left), width + space * (left < place < left + width)
            across += space
        for _ in range(self.turn):
            left, top, width, height, across, down = down - top - height, left, height, width, down, across
        x, right = (round(at * self.region.width / across) for at in (left, left + width))
        y, bottom = (round(at * self.region.height / down) for at in (top, top + height))
        return Rect(self.region.x + x, self.region.y + y, right - x, bottom - y)

    def tiles(self) -> Iterator[Tile]:
        """Yields the stretches of its own pixels that are unbroken on the canvas."""
        across, down = self.pixels
        for left, right in pairwise(sorted({0, across, *(place for place, _ in self._spaces_in_pixels())})):
            yield Tile(self.name, Rect(left, 0, right - left, down), self.cell or (1, 1))

    def _spaces_in_pixels(self) -> list[tuple[int, int]]:
        return [
            (round(place * self.pixels[0]), round(width * self.pixels[0])) for place, width in self.spaces
        ]


class Part(NamedTuple):
    """Those of a screen's `own` pixels that lie together at `target`, on an output that counts from 1."""

    feed: Feed
    own: Rect
    output: int
    target: Rect

    @property
    def source(self) -> Rect:
        return self.feed.on_canvas(self.own)

    def on_output(self, own: Rect) -> Rect:
        """Returns where some of these pixels lie on the output."""
        return own._replace(x=self.target.x + own.x - self.own.x, y=self.target.y + own.y - self.own.y)


class Port(NamedTuple):
    """A data port. Its `run` has (column, row) in cable order, all within one part."""

    number: int
    part: Part
    run: Run


@dataclass(frozen=True)
class Patch:
    """Each answer is worked out when it is first asked for, so a port that is too small stops only the cabling."""

    feeds: Sequence[Feed]
    output_size: Size
    port_pixels: int
    corner: str
    direction: str

    @cached_property
    def parts(self) -> list[Part]:
        """The parts of all outputs. Screens that share a picture are there once, as the first of them."""
        firsts = {(feed.picture, feed.region): feed for feed in reversed(self.feeds)}
        feeds = {feed.name: feed for feed in self.feeds if firsts[feed.picture, feed.region] is feed}
        tiles = [tile for feed in feeds.values() for tile in feed.tiles()]
        return [
            Part(feeds[name], own, number, target)
            for number, output in enumerate(pack(tiles, self.output_size), 1)
            for name, own, target in output.slices
        ]

    def parts_of(self, feed: Feed) -> list[Part]:
        """Lists the parts that a screen shows, from the left."""
        shown = (feed.picture, feed.region)
        parts = [part for part in self.parts if (part.feed.picture, part.feed.region) == shown]
        return sorted(parts, key=lambda part: part.own)

    @cached_property
    def by_output(self) -> dict[int, list[Part]]:
        parts = defaultdict(list)
        for part in self.parts:
            parts[part.output].append(part)
        return dict(parts)

    @property
    def outputs(self) -> list[Output]:
        return [
            Output(self.output_size, [Slice(part.feed.name, part.source, part.target) for part in parts])
            for parts in self.by_output.values()
        ]

    @cached_property
    def ports(self) -> dict[Feed, list[Port]]:
        """Each wall's ports, which count from 1 through the stage."""
        ports, count = {}, 0
        for feed in self.feeds:
            if feed.cell:
                runs = enumerate(self._runs(feed, feed.cell), count + 1)
                ports[feed] = [Port(number, part, run) for number, (part, run) in runs]
                count += len(ports[feed])
        return ports

    def _runs(self, feed: Feed, cell: Size) -> Iterator[tuple[Part, Run]]:
        """Cables each part alone, as a port belongs to one processor and its box is measured on that output."""
        present = feed.present
        parts = self.parts_of(feed)
        for part in reversed(parts) if "RIGHT" in self.corner else parts:
            left, top, columns, rows = (at // side for at, side in zip(part.own, cell * 2, strict=True))
            window = present[top : top + rows, left : left + columns]
            gaps = [gap - left for gap in feed.gaps]
            try:
                runs = cabling(window, cell, self.port_pixels, self.corner, self.direction, gaps)
            except CurvedScreenError as error:
                raise CurvedScreenError(f'"{feed.name}": {error}') from error
            for run in runs:
                yield part, [(column + left, row + top) for column, row in run]

    def cabinets(self, feed: Feed) -> dict[str, tuple[int, ...]]:
        """Lists where a wall's cabinets are patched, as one reads, under the headings of the cabinet list."""
        rows, (across, down) = {}, feed.cell or feed.pixels
        for number, part, run in self.ports[feed]:
            for place, (column, row) in enumerate(run, 1):
                own = Rect((column - 1) * across, (row - 1) * down, across, down)
                rows[row, column] = (
                    *feed.on_canvas(own)[:2],
                    number,
                    place,
                    part.output,
                    *part.on_output(own)[:2],
                )
        headings = "canvas_x", "canvas_y", "port", "place_in_run", "output", "output_x", "output_y"
        return dict(zip(headings, zip(*(rows[key] for key in sorted(rows)), strict=True), strict=True))
