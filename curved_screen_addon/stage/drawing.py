"""The plan for the crew: top view and elevation to scale, with each screen's figures and floor marks."""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ..core.arrays import Array
from ..core.surface import Surface, unit
from ..facade.screen import Screen
from ..host.context import current
from ..host.scene import metres_per_unit
from ..host.ui import counted, format_length
from .members import Member
from .model import StageModel
from .svg import GREY, MARGIN, WIDTH, Sheet, ink

T = TypeVar("T")

_NOTE = (
    "Weight and power are planning figures, without rigging or cables: have them checked before you build."
)
_SCALES = (1, 2, 2.5, 5, 7.5)
_VIEW, _PADDING, _TOP = np.array([(WIDTH - 2 * MARGIN) / 2, 135]), 14, MARGIN + 22
_COLUMN, _LINE, _LETTERS = (WIDTH - 2 * MARGIN) / 4, 3.7, 60
_MOST_MARKS = 12
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class _Item(NamedTuple):
    """`faces` are its cabinets or patches. Each mark has a name, a place in words and a u."""

    screen: Screen
    member: Member
    surface: Surface
    faces: Array
    marks: list[tuple[str, str, float]]

    @property
    def is_upright(self) -> bool:
        return bool(abs(self.surface.upright[2]) > 0.7 and self.screen.has_flat_state)

    def foot(self, u: Sequence[float]) -> Array:
        """Points of its lower edge."""
        return self.surface.point_at([(each, float(self.surface.upright[2] < -0.7)) for each in u])


def write_plan(stage: StageModel, path: Path) -> None:
    items = [_item(member, index) for index, member in enumerate(stage.members)]
    eye = stage.eye
    points = np.vstack(
        [np.zeros(3), *(each.faces.reshape(-1, 3) for each in items), *([] if eye is None else [eye])]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    width, depth, height = (high - low) * metres_per_unit() * 1000
    ratio = _round_up(max(np.array([width, max(depth, height)]) / (_VIEW - 2 * _PADDING)))
    scale = 1000 * metres_per_unit() / ratio
    sheet = Sheet("Stage plan", f"Scale 1:{ratio:g} when printed {WIDTH} mm wide. {_NOTE}")

    def view(place: int, axis: int, title: str) -> Callable[[Array], Array]:
        corner = np.array([MARGIN + place * _VIEW[0], _TOP])
        sheet.lines([corner + _CORNERS * _VIEW], "#bbb", fill="white")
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
    bar = _round_up(20 / scale)
    left, y = MARGIN + 3, _TOP + _VIEW[1] - 3
    sheet.lines([[(left, y - 1), (left, y), (left + bar * scale, y), (left + bar * scale, y - 1)]], width=0.3)
    sheet.label(_length(bar), (left + bar * scale / 2, y - 2.2))
    blocks = [("Totals", "black", list(_totals(stage)))]
    blocks += [(each.screen.object.name, ink(each.member.number), list(_figures(each))) for each in items]
    sheet.write(path, _draw_blocks(sheet, blocks))


def _item(member: Member, index: int) -> _Item:
    screen = Screen(member.object)
    surface, grid = screen.surface(), screen.grid if screen.is_wall else (48, 24)
    cells = np.indices(grid).reshape(2, -1).T
    cells = cells[surface.covers((cells + 0.5) / grid)]
    # Just inside, as sections can have a gap between them.
    uv = (cells[:, None] + _CORNERS.clip(1e-6, 1 - 1e-6)) / grid
    faces = surface.point_at(uv.reshape(-1, 2)).reshape(-1, 4, 3)
    steps = grid[0] if screen.is_wall else 4
    is_curved = bool(
        np.ptp(surface.normal_at([(u, 0.5) for u in np.linspace(0, 1, 33)]), axis=0).max() > 1e-5
    )
    joints = {*range(0, steps, math.ceil(steps / _MOST_MARKS) if is_curved else steps)}
    places = sorted({*(round(joint / steps, 6) for joint in joints), *_section_ends(screen)})
    letter = chr(ord("A") + index % 26) * (index // 26 + 1)
    marks = [
        (f"{letter}{number}", _place(u, steps, screen.is_wall), _inside(u, steps))
        for number, u in enumerate(places, 1)
    ]
    return _Item(
        screen, member, surface, faces[np.isfinite(faces).all(axis=(1, 2))], marks * screen.has_flat_state
    )


def _inside(u: float, steps: int) -> float:
    """A joint's own u, without the rounding."""
    return round(u * steps) / steps if abs(u * steps - round(u * steps)) < 1e-6 * steps else u


def _section_ends(screen: Screen) -> list[float]:
    """As u."""
    widths = [each.width for each in screen.plan().shape.sections] if screen.has_flat_state else [1]
    return [round(float(each / sum(widths)), 6) for each in accumulate(widths, initial=0)]


def _place(u: float, steps: int, is_wall: bool) -> str:
    inside = f"joint {round(u * steps)}" if is_wall else f"{u:.0%} across"
    return {0.0: "left end", 1.0: "right end"}.get(u, inside)


def _draw_faces(sheet: Sheet, item: _Item, project: Callable[[Array], Array], width: float) -> None:
    number = item.member.number
    stroke = ink(number) if item.screen.is_wall or width > 0.5 else ink(number, 0.35, 0.95)
    sheet.lines(project(item.faces), stroke, width, ink(number, 0.2, 1), fill_opacity=0.55)


def _draw_top(sheet: Sheet, items: list[_Item], project: Callable[[Array], Array]) -> None:
    for item in sorted(items, key=lambda each: each.is_upright):
        _draw_faces(sheet, item, project, 0.8 if item.is_upright else 0.1)
    for item in items:
        for name, _, u in item.marks:
            at = project(item.foot([u]))[0]
            sheet.dot(at, 0.6, "black")
            sheet.label(name, (at + _behind(item, u) * 3.2), 2.2)
    for item in items:
        color = ink(item.member.number)
        middle = project(item.faces.mean(axis=(0, 1)))
        if item.is_upright:
            middle = project(item.foot([0.5]))[0] + _behind(item, 0.5) * 9
            _draw_curve(sheet, item, project)
        sheet.label(item.screen.object.name, middle, 3.2, fill=color, font_weight="bold")


def _behind(item: _Item, u: float) -> Array:
    """On paper, away from the picture."""
    return unit(item.surface.normal_at([(u, 0.5)])[0, :2] * (-1, 1)) * item.is_upright + (
        0,
        not item.is_upright,
    )


def _draw_curve(sheet: Sheet, item: _Item, project: Callable[[Array], Array]) -> None:
    """The chord and depth of the whole screen, and its joint angles."""
    left, apex, right = item.foot([0, 0.5, 1])
    along = unit(right - left)
    base = left + along * ((apex - left) @ along)
    if np.linalg.norm(apex - base) > 1e-4 * item.surface.size[0]:
        for name, ends, share in (("chord", (left, right), 0.28), ("depth", (apex, base), 0.6)):
            start, end = project(np.array(ends))
            sheet.lines([[start, end]], GREY, 0.15, stroke_dasharray="1.2 0.8")
            if math.dist(start, end) > 12:
                sheet.label(f"{name} {_length(math.dist(*ends))}", (start + (end - start) * share), fill=GREY)
    runs = (
        list(_runs([round(math.degrees(each), 2) for each in item.screen.joint_angles]))
        if item.screen.is_wall
        else []
    )
    for first, last, angle in runs if len(runs) <= _MOST_MARKS else ():
        if angle:
            u = (first + (last - first) * 0.3) / item.screen.grid[0]
            words = f"{last - first + 1} × {angle:g}°" if last > first else f"{angle:g}°"
            sheet.label(
                words, (project(item.foot([u]))[0] - _behind(item, u) * 6), fill=ink(item.member.number)
            )


def _draw_elevation(
    sheet: Sheet, items: list[_Item], project: Callable[[Array], Array], low: Array, high: Array
) -> None:
    sheet.lines(
        [project(np.array([(low[0], 0, 0), (high[0], 0, 0)])) + np.array([(-8, 0), (8, 0)])], GREY, 0.3
    )
    for item in sorted(items, key=lambda each: -each.faces[..., 1].mean()):
        _draw_faces(sheet, item, project, 0.1 if np.ptp(project(item.faces)[..., 1]) > 1 else 0.8)
    for item in items:
        on_paper, heights = project(item.faces), item.faces[..., 2]
        x, y, color = on_paper[..., 0].mean(), on_paper[..., 1].min(), ink(item.member.number)
        sheet.label(f"{item.screen.object.name}, top {_length(heights.max())}", (x, y - 2.2), 2.8, fill=color)


def _draw_origin(sheet: Sheet, at: Array, up: str) -> None:
    sheet.lines(at + np.array([[(-2, 0), (7, 0)], [(0, 2), (0, -7)]]), "#c00", 0.3)
    for words, shift in (("X", (8.5, 1.5)), (up, (1.5, -8)), ("Origin", (-5, 3))):
        sheet.label(words, (at + shift), fill="#c00")


def _totals(stage: StageModel) -> Iterator[str]:
    yield "Canvas: {} × {} pixels".format(*stage.canvas)
    cabinets = sum(each.cabinet_count for each in stage.walls)
    yield f"{counted(len(stage.screens), 'screen')}, {counted(cabinets, 'cabinet')}"
    yield from _loads(stage.weight, stage.power)
    if unknown := [
        each.object.name for each in stage.screens if not (each.is_wall and each.weight and each.power[0])
    ]:
        yield f"Weight or power is not known for: {', '.join(unknown)}"
    yield "Floor marks lie under the lower edge of the picture, as X and Y from the origin."
    yield "Left and right are as seen from the front. Joints and columns count from the left."
    yield "A positive joint is concave."


def _loads(weight: float, power: tuple[float, float]) -> Iterator[str]:
    if weight:
        yield f"Weight: {_mass(weight)}"
    if power[0]:
        yield f"Power: {power[0]:,.0f} W at most" + f", {power[1]:,.0f} W typical" * bool(power[1])


def _figures(item: _Item) -> Iterator[str]:
    screen, region, heights = item.screen, item.member.region, item.faces[..., 2]
    yield (
        "Size: {} × {}".format(*map(_length, item.surface.size))
        + f", {region.width} × {region.height} pixels"
    )
    yield "Above the origin: " + " to ".join(dict.fromkeys(map(_length, (heights.min(), heights.max()))))
    if screen.has_flat_state and screen.radius:
        of = " of the centre section" * (len(_section_ends(screen)) > 2)
        yield f"Radius{of}: {_length(screen.radius)}, chord {_length(screen.chord)}, depth {_length(screen.depth)}"
    if screen.is_wall:
        model = f" of {screen.cabinet_model}" * bool(screen.cabinet_model)
        yield f"{counted(screen.cabinet_count, 'cabinet')}{model}, " + "{} columns × {} rows".format(
            *screen.grid
        )
        if any(screen.joint_angles):
            yield _listed(
                "Joints", [f"{round(math.degrees(each), 2) + 0:g}°" for each in screen.joint_angles]
            )
        yield from _loads(screen.weight, screen.power)
        if screen.weight:
            yield _listed("Load on each column", list(map(_mass, screen.column_weights)))
        yield from (f"Warning: {each}" for each in screen.wall_warnings())
    for name, place, u in item.marks:
        yield "{} ({}): X {}, Y {}".format(name, place, *map(_length, item.foot([u])[0, :2]))


def _draw_blocks(sheet: Sheet, blocks: list[tuple[str, str, list[str]]]) -> float:
    """Each goes into the shortest of four columns. Returns where the longest ends."""
    ends = [float(_TOP + _VIEW[1] + 8)] * 4
    for title, color, lines in blocks:
        column = ends.index(min(ends))
        x, y = MARGIN + column * _COLUMN, ends[column]
        for part in textwrap.wrap(title, _LETTERS * 2 // 3):
            sheet.text(part, x, y, 3.4, fill=color, font_weight="bold")
            y += _LINE + 0.6
        for part in (part for line in lines for part in textwrap.wrap(line, _LETTERS)):
            sheet.text(part, x, y, 2.8)
            y += _LINE
        ends[column] = y + 4
    return max(ends) - 8


def _runs(values: Sequence[T]) -> Iterator[tuple[int, int, T]]:
    """The first and last number, from 1, of each run of equal values."""
    for value, run in groupby(enumerate(values, 1), key=lambda pair: pair[1]):
        numbers = [number for number, _ in run]
        yield numbers[0], numbers[-1], value


def _listed(label: str, values: Sequence[str]) -> str:
    parts = (f"{first}{f'–{last}' * (last > first)}: {value}" for first, last, value in _runs(values))
    return f"{label} {'; '.join(parts)}"


def _length(length: float) -> str:
    """To a tenth of a millimetre."""
    return format_length(current(), round(length * metres_per_unit(), 4) / metres_per_unit())


def _mass(kilograms: float) -> str:
    pounds = f" ({kilograms / 0.45359237:,.0f} lb)" * (current().scene.unit_settings.system == "IMPERIAL")
    return f"{round(kilograms, 2):,.10g} kg{pounds}"


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 1e-9)))
    return next(step * power for step in (*_SCALES, 10) if step * power >= value)
