"""Data cables through a wall's cabinets: a serpentine for each port, within the rectangle rule."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError, checked_choice, checked_count

# As seen from the front, like the columns.
CORNERS = ("TOP_LEFT", "TOP_RIGHT", "BOTTOM_LEFT", "BOTTOM_RIGHT")
DIRECTIONS = ("VERTICAL", "HORIZONTAL")
PORT_PIXELS = 650_000

Run = list[tuple[int, int]]


class _Stretch(NamedTuple):
    """Cabinets side by side in one line, without a hole."""

    line: int
    first: int
    last: int


def as_corner(value: object) -> object:
    return "_".join(value.replace("-", " ").split()) if isinstance(value, str) else value


def cabling(
    present: Array,
    cabinet: tuple[int, int],
    port_pixels: int,
    corner: str,
    direction: str,
    gaps: Sequence[int] = (),
) -> list[Run]:
    """Returns, for each port, its (column, row) in cable order. `present` has the top row first.

    No run crosses `gaps`, which are the columns that have one on their right.
    """
    corner = checked_choice("Corner", as_corner(corner), CORNERS)
    is_vertical = checked_choice("Direction", direction, DIRECTIONS) == "VERTICAL"
    capacity = checked_count("Port pixels", port_pixels, 1) // (cabinet[0] * cabinet[1])
    if not capacity:
        raise CurvedScreenError(
            f"A cabinet has {cabinet[0] * cabinet[1]:,} pixels, and a port carries only {port_pixels:,.0f}"
        )
    rows, columns = np.indices(present.shape) + 1
    cells = np.dstack([present, columns, rows])
    # A column without cabinets stands for each gap.
    cells = np.insert(cells, [gap for gap in gaps if 0 < gap < present.shape[1]], 0, axis=1)
    if "BOTTOM" in corner:
        cells = cells[::-1]
    if "RIGHT" in corner:
        cells = cells[:, ::-1]
    cells = cells.transpose(1, 0, 2) if is_vertical else cells
    names = cells[..., 1:].tolist()
    return [[tuple(names[line][place]) for line, place in run] for run in _runs(cells[..., 0], capacity)]


def _runs(present: Array, capacity: int) -> list[Run]:
    """Lays runs along the lines of `present`, from its first corner."""
    waiting: list[set[_Stretch]] = [set() for _ in range(len(present) + 1)]
    for line, first, end in (
        np.argwhere(np.diff(present, prepend=0, append=0)).reshape(-1, 4)[:, [0, 1, 3]].tolist()
    ):
        waiting[line].add(_Stretch(line, first, end - 1))
    runs = []
    for stretches in waiting:
        while stretches:
            runs.append(_run(min(stretches), waiting, capacity))
    return runs


def _run(start: _Stretch, waiting: list[set[_Stretch]], capacity: int) -> Run:
    """Lays one run. It goes on only to stretches that touch it, so its cable can always go round a hole."""
    run: Run = []
    at, box = start.first, (start.line, start.line, start.first, start.first)
    touching = {start}
    while touching:
        stretch = min(
            touching, key=lambda each: (each.line, min(abs(each.first - at), abs(each.last - at)), each)
        )
        touching.remove(stretch)
        line, first, last = stretch
        places = range(first, last + 1)
        if abs(last - at) < abs(first - at):
            places = places[::-1]
        count = 0
        for place in places:
            grown = min(box[0], line), max(box[1], line), min(box[2], place), max(box[3], place)
            if (grown[1] - grown[0] + 1) * (grown[3] - grown[2] + 1) > capacity:
                break
            at, box, count = place, grown, count + 1
            run.append((line, place))
        if count:
            waiting[line].remove(stretch)
            if rest := places[count:]:
                waiting[line].add(_Stretch(line, *sorted((rest[0], rest[-1]))))
            low, high = sorted((places[0], at))
            # The list ends in an empty line, which also stands before the first.
            beside = (*waiting[line - 1], *waiting[line + 1])
            touching.update(each for each in beside if each.first <= high and low <= each.last)
    return run


def route(run: Run) -> Run:
    """Returns the way of a run's cable behind its cabinets, which is round any hole between two of them."""
    own, way = set(run), run[:1]
    for start, end in pairwise(run):
        came_from, reached = {end: end}, [end]
        for column, row in reached:
            if start in came_from:
                break
            for step in ((column, row + 1), (column, row - 1), (column + 1, row), (column - 1, row)):
                if step in own and step not in came_from:
                    came_from[step] = column, row
                    reached.append(step)
        while way[-1] != end:
            way.append(came_from.get(way[-1], end))
    return way
