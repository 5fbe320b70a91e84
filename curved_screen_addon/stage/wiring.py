"""The wiring map: each wall from behind, where the crew stands."""

import math
from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..core.cabling import Run, route
from ..core.pixel_map import cabinet_name
from ..facade.screen import Screen
from ..host.ui import counted
from .model import StageModel
from .svg import GREY, MARGIN, WIDTH, Sheet, ink

# On paper: the most that a cabinet takes, and the least that a column's label does.
_LARGEST, _SMALLEST = 14, 6
_ROOM = WIDTH - 2 * MARGIN - 8
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def write_wiring(stage: StageModel, path: Path) -> None:
    cabling = stage.cabling()
    rule = f"A port carries {stage.port_pixels:,} pixels, counted as the rectangle round its cabinets."
    sheet = Sheet(
        "Data wiring, seen from behind",
        f"Column 1 is on the right. Each run starts at its port's number. {rule}",
    )
    y: float = MARGIN + 22
    for wall, runs in cabling.items():
        sheet.text(f"{wall.object.name}: {counted(len(runs), 'port')}", MARGIN, y, 4, font_weight="bold")
        y = _list_runs(sheet, wall, runs, _draw_wall(sheet, wall, runs, y + 7)) + 10
    sheet.write(path, y)


def _draw_wall(sheet: Sheet, wall: Screen, runs: dict[int, Run], top: float) -> float:
    (columns, rows), (width, height) = wall.grid, wall.cabinet_size
    across = min(_LARGEST, _ROOM / columns)
    cell = np.array([across, min(across * height / width, 2 * _LARGEST)])
    side = float(cell.min())

    def at(cabinets: object) -> Array:
        return (np.array(cabinets) * (-1, 1) + (columns + 0.5, -0.5)) * cell + (MARGIN + 8, top)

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
        sheet.label(f"R{row}", (MARGIN + 4, at((0, row))[1]), 2.3, fill=GREY)
    return float(top + rows * cell[1])


def _list_runs(sheet: Sheet, wall: Screen, runs: dict[int, Run], top: float) -> float:
    pixels, y = math.prod(wall.cabinet_pixels), top
    for index, (port, run) in enumerate(runs.items()):
        load = int(np.prod(np.ptp(run, axis=0) + 1)) * pixels
        ends = f"{cabinet_name(*run[0])} to {cabinet_name(*run[-1])}"
        x, y = MARGIN + index % 4 * (WIDTH - 2 * MARGIN) / 4, top + 5 + index // 4 * 4
        sheet.text(
            f"Port {port}: {ends}, {counted(len(run), 'cabinet')}, {load:,} px", x, y, 2.8, fill=ink(port)
        )
    return y
