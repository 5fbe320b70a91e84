"""The wiring map: each wall from behind, where the crew stands."""

import math
from pathlib import Path

import numpy as np

from ..add.api import Screen
from ..blender.ui import counted
from ..core.arrays import Array
from ..core.cabling import Run, route
from ..core.pixel_map import cabinet_name
from .model import StageModel
from .svg import GREY, MARGIN, WIDTH, Sheet, ink

# On paper: the most that a cabinet takes, and the least that a column's label does.
_LARGEST, _SMALLEST = 11, 6
# On paper: the rows' labels, and a run in the list.
_GUTTER, _ENTRY = 8, 79
_ROOM = WIDTH - 2 * MARGIN - _GUTTER
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def write_wiring(stage: StageModel, path: Path) -> None:
    cabling = stage.cabling()
    rule = f"A port carries {stage.port_pixels:,} pixels, counted as the rectangle round its cabinets."
    sheet = Sheet(
        "Data wiring, seen from behind",
        f"Column 1 is on the right. Each run starts at its port's number. {rule}",
    )
    x, top, bottom = float(WIDTH), 0.0, MARGIN + 12.0
    for wall, runs in cabling.items():
        width = max(_GUTTER + min(_LARGEST * wall.grid[0], _ROOM), _ENTRY)
        if x + width > WIDTH - MARGIN:
            x, top = MARGIN, bottom + 10
        title = f"{wall.object.name}: {counted(len(runs), 'port')}"
        sheet.text(title, x, top, min(4, 1.7 * width / len(title)), font_weight="bold")
        below = _draw_wall(sheet, wall, runs, x, top + 7)
        bottom = max(bottom, _list_runs(sheet, wall, runs, (x, below), int(width // _ENTRY)))
        x += width + 4
    sheet.write(path, bottom)


def _draw_wall(sheet: Sheet, wall: Screen, runs: dict[int, Run], left: float, top: float) -> float:
    (columns, rows), (width, height) = wall.grid, wall.cabinet_size
    across = min(_LARGEST, _ROOM / columns)
    cell = np.array([across, min(across * height / width, 2 * _LARGEST)])
    side = float(cell.min())

    def at(cabinets: object) -> Array:
        return (np.array(cabinets) * (-1, 1) + (columns + 0.5, -0.5)) * cell + (left + _GUTTER, top)

    for port, run in runs.items():
        centres = at(run)
        sheet.lines(centres[:, None] + _SQUARE * cell, "white", side / 30, ink(port, 0.22, 1))
        # A way round a hole is drawn aside, as it passes cabinets that it doesn't feed there.
        way, fed = route(run), iter(run)
        due, asides = next(fed), []
        for cabinet in way:
            asides.append(cabinet != due)
            due = due if asides[-1] else next(fed, due)
        centres = at(way) + np.array(asides)[:, None] * side / 4
        sheet.lines([centres], ink(port), side / 14)
        steps = np.diff(centres, axis=0)
        ways = steps / np.linalg.norm(steps, axis=1, keepdims=True) * side / 7
        middles, wings = centres[:-1] + steps / 2, ways[:, ::-1] * (0.8, -0.8)
        sheet.lines(
            np.stack([middles - ways + wings, middles + ways, middles - ways - wings], axis=1),
            "none",
            0,
            ink(port),
        )
        sheet.dot(centres[-1], side / 8, ink(port))
        sheet.dot(centres[0], side * 0.4, ink(port))
        x, y = centres[0]
        sheet.text(
            str(port), x, y + side * 0.15, side * 0.44, fill="white", text_anchor="middle", font_weight="bold"
        )
    for column in range(1, columns + 1, int(_SMALLEST // across) + 1):
        sheet.label(f"C{column}", (at((column, 0))[0], top - 2), 2.3, fill=GREY)
    for row in range(1, rows + 1, int(3 // cell[1]) + 1):
        sheet.label(f"R{row}", (left + _GUTTER / 2, at((0, row))[1]), 2.3, fill=GREY)
    return float(top + rows * cell[1])


def _list_runs(
    sheet: Sheet, wall: Screen, runs: dict[int, Run], corner: tuple[float, float], across: int
) -> float:
    pixels, y = math.prod(wall.cabinet_pixels), corner[1]
    for index, (port, run) in enumerate(runs.items()):
        load = int(np.prod(np.ptp(run, axis=0) + 1)) * pixels
        ends = f"{cabinet_name(*run[0])} to {cabinet_name(*run[-1])}"
        x, y = corner[0] + index % across * _ENTRY, corner[1] + 5 + index // across * 4
        sheet.text(
            f"Port {port}: {ends}, {counted(len(run), 'cabinet')}, {load:,} px", x, y, 2.7, fill=ink(port)
        )
    return y
