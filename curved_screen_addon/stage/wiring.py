"""The wiring map: each wall from behind, where the crew stands."""

import math
from pathlib import Path

import numpy as np

from ..blender.ui import counted
from ..core.arrays import Array
from ..core.cabling import route
from ..core.patch import Feed, Port
from ..core.pixel_map import cabinet_name
from .model import StageModel
from .outline import CORNERS
from .svg import COLUMN, GREY, Sheet, Sheets, ink

# On paper: the most that a cabinet takes, and the room for the rows' and columns' labels.
_LARGEST, _GUTTER = 11, np.array([8, 4])
_ROOM = np.array([4 * COLUMN, 200]) - _GUTTER


def write_wiring(stage: StageModel, path: Path) -> None:
    rule = f"A port carries {stage.port_pixels:,} pixels, counted as the rectangle round its cabinets."
    note = f"Column 1 is on the right. Each run starts at its port's number. {rule}"
    sheets, walls = Sheets("data wiring, seen from behind", note, stage.revision), stage.walls
    for wall, (feed, ports) in zip(walls, stage.patch.ports.items(), strict=True):
        grid, shape = np.array(feed.present.shape[::-1]), np.array(wall.cabinet_size)
        cell = shape * min(_LARGEST / shape.min(), *(_ROOM / grid / shape))
        title = f"{feed.name}: {counted(len(ports), 'port')}"
        lines = [_described(port, math.prod(wall.cabinet_pixels)) for port in ports]
        width, height = grid * cell + _GUTTER
        sheet, corner = sheets.section(title, "black", lines, (width, height + 3))
        _draw_wall(sheet, feed, ports, corner + _GUTTER, cell)
    sheets.write(path)


def _described(port: Port, pixels: int) -> str:
    number, part, run = port
    load = int(np.prod(np.ptp(run, axis=0) + 1)) * pixels
    ends = f"{cabinet_name(*run[0])} to {cabinet_name(*run[-1])}"
    return f"Port {number}, output {part.output}: {ends}, {counted(len(run), 'cabinet')}, {load:,} px"


def _draw_wall(sheet: Sheet, feed: Feed, ports: list[Port], corner: Array, cell: Array) -> None:
    (rows, columns), side = feed.present.shape, float(cell.min())

    def at(cabinets: object) -> Array:
        return (np.array(cabinets) * (-1, 1) + (columns + 0.5, -0.5)) * cell + corner

    for port, _, run in ports:
        sheet.lines(at(run)[:, None] + (CORNERS - 0.5) * cell, "white", side / 30, ink(port, 0.22, 1))
        # A way round a hole is drawn aside, as it passes cabinets that it doesn't feed there.
        way, fed = route(run), iter(run)
        due, asides = next(fed), []
        for cabinet in way:
            asides.append(cabinet != due)
            due = due if asides[-1] else next(fed, due)
        centres = at(way) + np.array(asides)[:, None] * side / 4
        sheet.lines([centres], ink(port), side / 14, stroke_linejoin="round")
        steps = np.diff(centres, axis=0)
        ways = steps / np.linalg.norm(steps, axis=1, keepdims=True) * side / 7
        middles, wings = centres[:-1] + steps / 2, ways[:, ::-1] * (0.8, -0.8)
        arrows = np.stack([middles - ways + wings, middles + ways, middles - ways - wings], axis=1)
        sheet.lines(arrows, "none", 0, ink(port))
        sheet.dot(centres[-1], side / 8, ink(port))
        sheet.dot(centres[0], side * 0.4, ink(port))
        x, y = centres[0]
        sheet.text(
            str(port), x, y + side * 0.15, side * 0.42, fill="white", text_anchor="middle", font_weight="bold"
        )
    for gap in feed.gaps:
        sheet.lines([at([(gap + 0.5, 0.5), (gap + 0.5, rows + 0.5)])], width=0.5, stroke_dasharray="1.5 1")
    for column in range(1, columns + 1):
        sheet.label(f"C{column}", (at((column, 0))[0], corner[1] - 2), 2.3, fill=GREY)
    for row in range(1, rows + 1):
        sheet.label(f"R{row}", (corner[0] - 4, at((0, row))[1]), 2.3, fill=GREY)
