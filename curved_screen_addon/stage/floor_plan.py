"""The plan for the crew: top view and elevation to scale, with each screen's figures and floor marks."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..add.api import Screen
from ..blender.context import current, metres_per_unit
from ..blender.ui import counted, format_length
from ..core.arrays import Array
from ..core.surface import unit
from .model import StageModel
from .outline import CORNERS, MOST_MARKS, Outline
from .svg import GREY, MARGIN, WIDTH, Sheet, ink

T = TypeVar("T")

_NOTE = (
    "Weight and power are planning figures, without rigging or cables: have them checked before you build."
)
_SCALES = (1, 1.25, 1.5, 2, 2.5, 5, 7.5)
_VIEW, _PADDING, _TOP = np.array([(WIDTH - 2 * MARGIN) / 2, 135]), 14, MARGIN + 22
_COLUMN, _LINE, _LETTERS = (WIDTH - 2 * MARGIN) / 4, 3.7, 60

Project = Callable[[Array], Array]


def write_plan(stage: StageModel, path: Path) -> None:
    items, eye = [Outline(member, index) for index, member in enumerate(stage.members)], stage.eye
    marks = [mark.point for each in items for mark in each.marks.values()]
    points = np.vstack(
        [np.zeros(3), *(each.points for each in items), *marks, *([] if eye is None else [eye])]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    width, depth, height = (high - low) * metres_per_unit() * 1000
    ratio = _round_up(max(np.array([width, max(depth, height)]) / (_VIEW - 2 * _PADDING)))
    scale = 1000 * metres_per_unit() / ratio
    sheet = Sheet("Stage plan", f"Scale 1:{ratio:g} when printed {WIDTH} mm wide. {_NOTE}")

    def view(place: int, axis: int, title: str) -> Project:
        corner = np.array([MARGIN + place * _VIEW[0], _TOP])
        sheet.lines([corner + CORNERS * _VIEW], "#bbb", fill="white")
        sheet.text(title, corner[0] + 3, corner[1] + 6, 4, font_weight="bold")
        return lambda at: (at - (low + high) / 2)[..., [0, axis]] * (scale, -scale) + corner + _VIEW / 2

    top, front = view(0, 1, "Top view"), view(1, 2, "Elevation, from the front")
    _draw_top(sheet, items, top)
    _draw_elevation(sheet, items, front, low, high)
    for project, name in ((top, "Y"), (front, "Z")):
        _draw_origin(sheet, project(np.zeros(3)), name)
        if eye is not None:
            sheet.dot(project(eye), 1, "white", stroke="black", stroke_width=0.3)
            sheet.label("Viewer", project(eye) - (0, 3))
    bar = _round_up(20 / scale, (1, 2, 5))
    left, y = MARGIN + 3, _TOP + _VIEW[1] - 3
    sheet.lines([[(left, y - 1), (left, y), (left + bar * scale, y), (left + bar * scale, y - 1)]], width=0.3)
    sheet.label(_length(bar), (left + bar * scale / 2, y - 2.2))
    blocks = [("Totals", "black", list(_totals(stage)))]
    blocks += [(each.screen.object.name, ink(each.member.number), list(_figures(each))) for each in items]
    sheet.write(path, _draw_blocks(sheet, blocks))


def _draw_lines(sheet: Sheet, item: Outline, project: Project, axis: int, *, is_edge_on: bool) -> None:
    number, is_wall = item.member.number, item.screen.is_wall
    width, fill = 0.8 if is_edge_on else 0.1 if is_wall else 0.35, ink(number, 0.2, 1) if is_wall else "none"
    sheet.lines(project(item.lines[axis]), ink(number), width, fill, fill_opacity=0.55)


def _draw_top(sheet: Sheet, items: list[Outline], project: Project) -> None:
    for item in sorted(items, key=lambda each: each.is_upright):
        _draw_lines(sheet, item, project, 2, is_edge_on=item.is_upright)
    for item in items:
        last = np.full(2, np.inf)
        for name, (_, point, away) in item.marks.items():
            sheet.dot(at := project(point), 0.5, "black")
            # Where they crowd, the dots between two names can be counted.
            if math.dist(at, last) > 6.2:
                sheet.label(name, (last := at) + np.multiply(away, 3.2), 2.2)
    for item in items:
        middle = project(item.points.mean(axis=0)) - (0, 3)
        if item.is_upright:
            middle = project(item.foot([0.5]))[0] + item.behind(0.5) * 11
            _draw_curve(sheet, item, project)
        sheet.label(item.screen.object.name, middle, 3.2, fill=ink(item.member.number), font_weight="bold")


def _draw_curve(sheet: Sheet, item: Outline, project: Project) -> None:
    """Draws the chord, depth and radius of the whole screen, and its joint angles."""
    left, apex, right = item.foot([0, 0.5, 1])
    along = unit(right - left)
    base = left + along * ((apex - left) @ along)
    lengths = [("chord", left, right, 0.2), ("depth", apex, base, 0.6)]
    if item.centre is not None:
        lengths.append(("radius", np.append(item.centre[:2], right[2]), right, 0.5))
    if math.dist(apex, base) <= 1e-4 * item.surface.size[0]:
        lengths = []
    for name, start, end, share in lengths:
        ends = project(np.array([start, end]))
        sheet.lines([ends], GREY, 0.15, stroke_dasharray="1.2 0.8")
        if math.dist(*ends) > 12:
            sheet.label(f"{name} {_length(math.dist(start, end))}", (1 - share, share) @ ends, fill=GREY)
    runs = list(_runs(_joints(item.screen))) if item.screen.is_wall else []
    if len(runs) > MOST_MARKS / 2:
        return
    for first, last, angle in runs:
        if angle != "0°":
            u = (first + (last - first) * 0.2) / item.screen.grid[0]
            at = project(item.foot([u]))[0] + item.behind(u) * 11
            words = f"{last - first + 1} × {angle}" if last > first else angle
            sheet.label(words, at, fill=ink(item.member.number))


def _joints(wall: Screen) -> list[str]:
    return [f"{round(math.degrees(each), 2) + 0:g}°" for each in wall.joint_angles]


def _draw_elevation(sheet: Sheet, items: list[Outline], project: Project, low: Array, high: Array) -> None:
    floor = project(np.array([(low[0], 0, 0), (high[0], 0, 0)])) + np.array([(-8, 0), (8, 0)])
    sheet.lines([floor], GREY, 0.3)
    for item in sorted(items, key=lambda each: -each.points[:, 1].mean()):
        _draw_lines(sheet, item, project, 1, is_edge_on=np.ptp(project(item.points)[:, 1]) < 1)
    for item in items:
        (left, top), (right, bottom) = np.sort(project(item.points), axis=0)[[0, -1]]
        # Under what stands, as a ceiling may hang just over it.
        at = (left + right) / 2, bottom + 7 if item.is_upright else top - 2.5
        words = f"{item.screen.object.name}, top {_length(item.points[:, 2].max())}"
        sheet.label(words, at, 2.8, fill=ink(item.member.number))


def _draw_origin(sheet: Sheet, at: Array, up: str) -> None:
    sheet.lines(at + np.array([[(-2, 0), (7, 0)], [(0, 2), (0, -7)]]), "#c00", 0.3)
    for words, shift in (("X", (8.5, 1.5)), (up, (1.5, -8)), ("Origin", (-5, 3))):
        sheet.label(words, (at + shift), fill="#c00")


def _totals(stage: StageModel) -> Iterator[str]:
    yield "Canvas: {} × {} pixels".format(*stage.canvas)
    cabinets = sum(each.cabinet_count for each in stage.walls)
    yield f"{counted(len(stage.screens), 'screen')}, {counted(cabinets, 'cabinet')}"
    if (eye := stage.eye) is not None:
        yield "Viewer: X {}, Y {}, Z {}".format(*map(_length, eye))
    yield from _loads(stage.weight, stage.power)
    if unknown := [
        each.object.name for each in stage.screens if not (each.is_wall and each.weight and each.power[0])
    ]:
        yield f"Weight or power is not known for: {', '.join(unknown)}"
    yield "Floor marks are X and Y from the origin, plumb under the face of the display."
    yield "Left and right are as seen from the front. Joints and columns count from the left."
    yield "A positive joint is concave."


def _loads(weight: float, power: tuple[float, float]) -> Iterator[str]:
    if weight:
        yield f"Weight: {_mass(weight)}"
    if power[0]:
        typical = f", {power[1]:,.0f} W typical" if power[1] else ""
        yield f"Power: {power[0]:,.0f} W at most{typical}"


def _figures(item: Outline) -> Iterator[str]:
    screen = item.screen
    size = "{} × {}, ".format(*map(_length, item.surface.size)) if screen.has_flat_state else ""
    yield "Size: {}{} × {} pixels".format(size, *item.member.region[2:])
    spans = [" to ".join(dict.fromkeys(map(_length, (each.min(), each.max())))) for each in item.points.T]
    yield f"Above the origin: {spans[2]}"
    if not screen.has_flat_state:
        yield "Spans X {}, Y {}".format(*spans[:2])
    elif screen.radius:
        of = " of the center section" if len(screen.profile_surface().profile.sections) > 1 else ""
        yield f"Radius{of}: {_length(screen.radius)}, chord {_length(screen.chord)}, depth {_length(screen.depth)}"
    if screen.is_wall:
        model = f" of {screen.cabinet_model}" if screen.cabinet_model else ""
        yield f"{counted(screen.cabinet_count, 'cabinet')}{model}, " + "{} columns × {} rows".format(
            *screen.grid
        )
        if any(screen.joint_angles):
            yield _listed("Joints", _joints(screen))
        yield from _loads(screen.weight, screen.power)
        if screen.weight:
            yield _listed("Load on each column", list(map(_mass, screen.column_weights)))
        yield from (f"Warning: {each}" for each in screen.wall_warnings())
    for name, (place, point, _) in item.marks.items():
        yield "{} ({}): X {}, Y {}".format(name, place, *map(_length, point[:2]))


def _draw_blocks(sheet: Sheet, blocks: list[tuple[str, str, list[str]]]) -> float:
    """Puts each block into the shortest of four columns. Returns where the longest ends."""
    ends = [float(_TOP + _VIEW[1] + 8)] * 4
    for title, color, lines in blocks:
        column = ends.index(min(ends))
        x, y = MARGIN + column * _COLUMN, ends[column]
        for part in textwrap.wrap(title, _LETTERS * 2 // 3):
            sheet.text(part, x, y, 3.4, fill=color, font_weight="bold")
            y += _LINE + 0.6
        for part in (part for line in lines for part in _wrapped(line)):
            sheet.text(part, x, y, 2.8)
            y += _LINE
        ends[column] = y + 4
    return max(ends) - 8


def _wrapped(line: str) -> list[str]:
    """Wraps a line, and keeps each number with its unit."""
    glued = re.sub(r"(?<=\d) (?=[a-zW]{1,2}\b)", "\0", line)
    return [part.replace("\0", " ") for part in textwrap.wrap(glued, _LETTERS)]


def _runs(values: Sequence[T]) -> Iterator[tuple[int, int, T]]:
    """Yields the first and last number, from 1, of each run of equal values."""
    for value, run in groupby(enumerate(values, 1), key=lambda pair: pair[1]):
        numbers = [number for number, _ in run]
        yield numbers[0], numbers[-1], value


def _listed(label: str, values: Sequence[str]) -> str:
    parts = (
        f"{first}–{last}: {value}" if last > first else f"{first}: {value}"
        for first, last, value in _runs(values)
    )
    return f"{label} {'; '.join(parts)}"


def _length(length: float) -> str:
    """Formats a length to a tenth of a millimetre."""
    return format_length(current(), round(length * metres_per_unit(), 4) / metres_per_unit())


def _mass(kilograms: float) -> str:
    pounds = (
        f" ({kilograms / 0.45359237:,.0f} lb)" if current().scene.unit_settings.system == "IMPERIAL" else ""
    )
    return f"{round(kilograms, 2):,.10g} kg{pounds}"


def _round_up(value: float, steps: Sequence[float] = _SCALES) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 1e-9)))
    return next(step * power for step in (*steps, 10) if step * power >= value)
