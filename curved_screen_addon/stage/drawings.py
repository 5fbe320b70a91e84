"""The drawings for the crew: the plan and the wiring map."""

import math
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from ..blender.context import metres_per_unit
from ..blender.ui import counted
from ..core.arrays import Array
from ..core.cabling import route
from ..core.joint_text import cabinet_name
from ..core.patch import Feed, Port
from .figures import cabinet_grid, degrees, figures, is_curved, length, runs, totals
from .model import StageModel
from .outline import CORNERS, Mark, Outline
from .svg import COLUMN, GREY, Sheet, Sheets, ink

_NOTE = (
    "To scale when printed on A3 at 100%. "
    "Weight and power are planning figures, without rigging or cables: have them checked before you build."
)
_SCALES = (1, 1.25, 1.5, 2, 2.5, 5, 7.5, 10)
_VIEW, _PADDING = np.array([2 * COLUMN - 3, 140]), 14
# On paper: the most that an unrolled wall takes, and the room for its labels on the left and above.
_UNROLLED, _GUTTER = np.array([4 * COLUMN - 30, 100]), np.array([10, 9])
# The same for the wiring map: the most that a cabinet takes, the room for labels, and what is left for a wall.
_LARGEST, _WIRING_GUTTER = 11, np.array([8, 4])
_WIRING_ROOM = np.array([4 * COLUMN, 200]) - _WIRING_GUTTER

Project = Callable[[Array], Array]
Marks = dict[Outline, dict[str, Mark]]


def write_plan(stage: StageModel, path: Path) -> None:
    """Writes the top view and elevation to scale, and each screen unrolled with its floor marks."""
    items, numbers = list(map(Outline, stage.members)), count(1)
    marks = {item: {f"M{next(numbers)}": mark for mark in item.marks()} for item in items}
    sheets = Sheets("stage plan", _NOTE, stage.revision)
    _draw_views(sheets, marks, stage.eye)
    sheets.section("Totals", "black", list(totals(stage, items)))
    for item in items:
        sheets.section(item.screen.object.name, ink(item.member.picture), list(figures(item)))
    for item in items:
        _draw_unrolled(sheets, item, marks[item])
    sheets.write(path)


def _scale(size: Array, room: Array, most: float = math.inf) -> tuple[float, str]:
    """Returns the largest usual scale at which a size fits, as millimetres for each unit and in words."""
    least = max(*(size / room), 1 / most, 1e-9) * metres_per_unit() * 1000
    power = 10.0 ** math.floor(math.log10(least))
    ratio = next(step * power for step in _SCALES if step * power >= least * (1 - 1e-6))
    return 1000 * metres_per_unit() / ratio, f"1:{ratio:g}"


def _draw_views(sheets: Sheets, marks: Marks, eye: Array | None) -> None:
    places = [mark.point for each in marks.values() for mark in each.values()]
    points = np.vstack(
        [np.zeros(3), *(each.points for each in marks), *places, *([] if eye is None else [eye])]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    scale, ratio = _scale(np.array([(high - low)[0], (high - low)[1:].max()]), _VIEW - 2 * _PADDING)

    def view(axis: int, title: str) -> tuple[Sheet, Project]:
        sheet, corner = sheets.section(f"{title}, {ratio}", "black", drawing=(_VIEW[0], _VIEW[1]))
        sheet.lines([corner + CORNERS * _VIEW], "#bbb", fill="white")
        return (
            sheet,
            lambda at: (at - (low + high) / 2)[..., [0, axis]] * (scale, -scale) + corner + _VIEW / 2,
        )

    (sheet, top), (_, front) = view(1, "Top view"), view(2, "Elevation from the front")
    _draw_top(sheet, marks, top)
    _draw_elevation(sheet, list(marks), front, low, high)
    for project, up in ((top, "Y"), (front, "Z")):
        origin = project(np.zeros(3))
        sheet.lines(origin + np.array([[(-2, 0), (7, 0)], [(0, 2), (0, -7)]]), "#c00", 0.3)
        for words, shift in (("X", (8.5, 1.5)), (up, (1.5, -8)), ("Origin", (-5, 3))):
            sheet.label(words, origin + shift, may_move=True, fill="#c00")
        if eye is not None:
            sheet.dot(project(eye), 1, "white", stroke="black", stroke_width=0.3)
            sheet.label("Viewer", project(eye) - (0, 3), may_move=True)


def _draw_lines(sheet: Sheet, item: Outline, project: Project, axis: int, *, is_edge_on: bool) -> None:
    number, is_wall = item.member.picture, item.screen.is_wall
    width, fill = 0.8 if is_edge_on else 0.1 if is_wall else 0.35, ink(number, 0.2, 1) if is_wall else "none"
    sheet.lines(
        project(item.lines[axis]), ink(number), width, fill, fill_opacity=0.55, stroke_linejoin="round"
    )


def _draw_top(sheet: Sheet, marks: Marks, project: Project) -> None:
    for item in sorted(marks, key=lambda each: each.is_upright):
        _draw_lines(sheet, item, project, 2, is_edge_on=item.is_upright)
        for opening in item.openings if item.is_upright else ():
            shares = np.linspace(opening.x + 1e-6, opening.right - 1e-6, opening.width + 1)
            sheet.lines([project(item.foot(shares / item.present.shape[1]))], "white", 0.45)
    # Where they crowd, ends and jambs keep their names, and the dots between two names can be counted.
    named = [pair for each in marks.values() for pair in each.items()]
    for name, (_, point, away, _) in sorted(named, key=lambda pair: pair[1].place.startswith("joint")):
        sheet.dot(project(point), 0.5, "black")
        sheet.label(name, project(point) + np.multiply(away, (4.5, 2.8)), 2.2)
    for item in marks:
        middle, color = project(item.points.mean(axis=0)) - (0, 3), ink(item.member.picture)
        if item.is_upright:
            middle = project(item.foot(0.5))[0] + item.behind(0.5)[0] * 9
        sheet.label(item.screen.object.name, middle, 3.2, may_move=True, fill=color, font_weight="bold")
        for number, opening in enumerate(item.openings if item.is_upright else (), 1):
            share = (opening.x + opening.width / 2) / item.present.shape[1]
            at = project(item.foot(share))[0] - item.behind(share)[0] * (9, 3.5)
            sheet.label(f"opening {number}", at, may_move=True, fill=color)
        if item.is_upright and is_curved(item) and not item.turn % 2:
            for name, ends, share in (("chord", item.span[:2], 0.25), ("depth", item.span[2:], 0.6)):
                sheet.lines([project(ends)], GREY, 0.15, stroke_dasharray="1.2 0.8")
                if math.dist(*project(ends)) > 12:
                    at = (1 - share, share) @ project(ends)
                    sheet.label(f"{name} {length(math.dist(*ends))}", at, may_move=True, fill=GREY)


def _draw_elevation(sheet: Sheet, items: list[Outline], project: Project, low: Array, high: Array) -> None:
    floor = project(np.array([(low[0], 0, 0), (high[0], 0, 0)])) + np.array([(-8, 0), (8, 0)])
    sheet.lines([floor], GREY, 0.3)
    for item in sorted(items, key=lambda each: -each.points[:, 1].mean()):
        _draw_lines(sheet, item, project, 1, is_edge_on=np.ptp(project(item.points)[:, 1]) < 1)
    for item in items:
        (left, top), (right, bottom) = np.sort(project(item.points), axis=0)[[0, -1]]
        # Under what stands, as a ceiling may hang just over it.
        at = (left + right) / 2, bottom + 3 if item.is_upright else top - 2.5
        words = f"{item.screen.object.name}, top {length(item.points[:, 2].max())}"
        sheet.label(words, at, 2.8, may_move=True, fill=ink(item.member.picture))


def _draw_unrolled(sheets: Sheets, item: Outline, marks: dict[str, Mark]) -> None:
    """Lists a screen's floor marks. A wall is drawn above them, laid flat and seen from the front."""
    name, color = item.screen.object.name, ink(item.member.picture)
    lines = [
        "{}, {}: X {}, Y {}".format(key, mark.place, *map(length, mark.point[:2]))
        for key, mark in marks.items()
    ]
    if not item.screen.is_wall:
        sheets.section(f"{name}: floor marks", color, lines)
        return
    grid, size = np.array(item.present.shape[::-1]), np.array(item.size)
    scale, ratio = _scale(size, _UNROLLED, most=7 / (size / grid).min())
    (width, height), cell = size * scale, size * scale / grid
    room = width + _GUTTER[0] + 20, height + _GUTTER[1] + 10
    sheet, corner = sheets.section(f"{name}: unrolled at {ratio}, with floor marks", color, lines, room)
    left, top = corner = corner + _GUTTER
    cabinets = (np.argwhere(item.present)[:, None, ::-1] + CORNERS) * cell + corner
    sheet.lines(cabinets, color, 0.15, ink(item.member.picture, 0.15, 1))
    for number, opening in enumerate(item.openings, 1):
        sheet.lines([(opening[:2] + CORNERS * opening[2:]) * cell + corner], width=0.4, fill="white")
        words = f"Opening {number}" if opening.width * cell[0] > 14 else f"O{number}"
        sheet.label(words, (opening[:2] + np.divide(opening[2:], 2)) * cell + corner)
    named, axis = cabinet_grid(item), item.turn % 2
    for index, number in enumerate(named[0, :, axis]):
        sheet.label(f"{'CR'[axis]}{number}", (left + (index + 0.5) * cell[0], top - 2), 2.3, fill=GREY)
    for index, number in enumerate(named[:, 0, 1 - axis]):
        sheet.label(f"{'RC'[axis]}{number}", (left - 4.5, top + (index + 0.5) * cell[1]), 2.3, fill=GREY)
    if item.is_upright:
        for level, z in ((top, item.points[:, 2].max()), (top + height, item.points[:, 2].min())):
            sheet.label(length(z), (left + width + 10, level))
    for key, mark in sorted(marks.items(), key=lambda pair: pair[1].place.startswith("joint")):
        if mark.share is not None:
            x = left + mark.share * width
            sheet.lines([[(x, top + height), (x, top + height + 2)]])
            sheet.label(key, (x, top + height + 3.8), 2.2)
    joints = list(map(degrees, item.joints[::-1] if item.turn else item.joints)) if not axis else []
    for first, last, angle in (run for run in runs(joints) if run[2] != "0°"):
        start, end, y = left + first * cell[0], left + last * cell[0], top - 4.5
        sheet.lines([[(start, top), (start, y), (end, y), (end, top)]], color, 0.15)
        words = f"{last - first + 1} × {angle}" if last > first else angle
        sheet.label(words, ((start + end) / 2, y - 1.8), 2.4, fill=color)


def write_wiring(stage: StageModel, path: Path) -> None:
    """Writes each wall from behind, where the crew stands."""
    rule = f"A port carries {stage.port_pixels:,} pixels, counted as the rectangle round its cabinets."
    note = f"Column 1 is on the right. Each run starts at its port's number. {rule}"
    sheets, walls = Sheets("data wiring, seen from behind", note, stage.revision), stage.walls
    for wall, (feed, ports) in zip(walls, stage.patch.ports.items(), strict=True):
        grid, shape = np.array(feed.present.shape[::-1]), np.array(wall.cabinet_size)
        cell = shape * min(_LARGEST / shape.min(), *(_WIRING_ROOM / grid / shape))
        title = f"{feed.name}: {counted(len(ports), 'port')}"
        lines = [_described(port, math.prod(wall.cabinet_pixels)) for port in ports]
        width, height = grid * cell + _WIRING_GUTTER
        sheet, corner = sheets.section(title, "black", lines, (width, height + 3))
        _draw_wall(sheet, feed, ports, corner + _WIRING_GUTTER, cell)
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
