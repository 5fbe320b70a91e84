"""The plan's words and numbers."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ..blender.context import current, metres_per_unit
from ..blender.ui import counted
from ..core.arrays import Array
from ..core.canvas import Rect
from ..core.joint_text import cabinet_name
from .model import StageModel
from .outline import Outline


def totals(stage: StageModel, items: list[Outline]) -> Iterator[str]:
    yield "Canvas: {} × {} pixels".format(*stage.canvas)
    walls = [each for each in items if each.screen.is_wall]
    cabinets, *loads = stage.totals
    yield f"{counted(len(items), 'screen')}, {counted(int(cabinets), 'cabinet')}"
    if with_openings := [each.screen.object.name for each in walls if each.openings]:
        yield f"Openings in: {', '.join(with_openings)}"
    if (eye := stage.eye) is not None:
        yield "Viewer: X {}, Y {}, Z {}".format(*map(length, eye))
    yield from _loads(*loads)
    known = [each for each in walls if each.screen.cabinet_weight and each.screen.cabinet_power[0]]
    if unknown := [each.screen.object.name for each in items if each not in known]:
        yield f"Weight or power is not known for: {', '.join(unknown)}"
    yield "Floor marks are X and Y from the origin, plumb under the face of the display."
    yield "Left and right are as seen from the front. Joints and columns count from the left."
    yield "A positive joint or radius is concave."


def figures(item: Outline) -> Iterator[str]:
    screen, (across, down) = item.screen, item.member.pixels
    if screen.has_flat_state:
        yield "Size along the face: {} × {}".format(*map(length, item.size))
    pitches = np.divide(item.surface.size, (across, down)) * metres_per_unit() * 1000
    yield f"{across} × {down} pixels, pitch {' × '.join(dict.fromkeys(f'{each:.2f}' for each in pitches))} mm"
    spans = [" to ".join(dict.fromkeys(map(length, (each.min(), each.max())))) for each in item.points.T]
    yield f"Above the origin: {spans[2]}"
    if not screen.has_flat_state:
        yield "Spans X {}, Y {}".format(*spans[:2])
        return
    if item.turn:
        yield f"Turned {90 * item.turn}° clockwise"
    if is_curved(item):
        yield f"From end to end: chord {length(math.dist(*item.span[:2]))}, depth {length(math.dist(*item.span[2:]))}"
    columns = item.present.shape[1]
    for start, end, _, radius in item.arcs:
        part = f"{start:.0%} to {end:.0%} across"
        if screen.is_wall:
            part = f"columns {round(start * columns) + 1}–{round(end * columns)}"
        yield f"Radius: {length(radius)}" if end - start == 1 else f"Radius of {part}: {length(radius)}"
    if screen.is_wall:
        yield from _wall_figures(item)


def is_curved(item: Outline) -> bool:
    return math.dist(*item.span[2:]) > 1e-4 * item.size[0]


def _wall_figures(item: Outline) -> Iterator[str]:
    wall, (rows, columns) = item.screen, item.present.shape
    model = f" of {wall.cabinet_model}" if wall.cabinet_model else ""
    yield f"{counted(int(item.present.sum()), 'cabinet')}{model}, {columns} across × {rows} high"
    if any(item.joints):
        yield _listed("Joints", list(map(degrees, item.joints)))
    for number, opening in enumerate(item.openings, 1):
        yield f"Opening {number}: {_opening(item, opening)}"
    yield from _loads(*item.present.sum() * np.array([wall.cabinet_weight, *wall.cabinet_power]))
    if weight := wall.cabinet_weight:
        if item.is_upright:
            loads = [" + ".join(_mass(count * weight) for count in _stacks(each)) for each in item.present.T]
            yield _listed("Load on each column", [each or "none" for each in loads])
            if any("+" in each for each in loads):
                yield "A + parts what is above an opening from what is below it, which needs its own support."
        else:
            yield f"Lies level, so no cabinet hangs on another: {_mass(weight)} each"
    yield from (f"Warning: {each}" for each in wall.wall_warnings())


def _stacks(column: Sequence[bool]) -> list[int]:
    """Counts the cabinets of a column that hang together, from the top."""
    return [len(list(stack)) for is_there, stack in groupby(column) if is_there]


def _opening(item: Outline, opening: Rect) -> str:
    corners = [(opening.x, opening.y), (opening.x, opening.bottom), (opening.right, opening.bottom)]
    inward = np.array([(1, 1), (1, -1), (-1, -1)]) * 1e-6
    top, left, right = item.at((corners + inward) / item.present.shape[::-1])
    named = cabinet_grid(item)[opening.y : opening.bottom, opening.x : opening.right].reshape(-1, 2)
    ends = " to ".join(dict.fromkeys(cabinet_name(*each) for each in (named.min(axis=0), named.max(axis=0))))
    sill = f", from {length(left[2])} up" if item.is_upright else ""
    return f"{ends}, {length(math.dist(left, right))} clear × {length(math.dist(top, left))}{sill}"


def cabinet_grid(item: Outline) -> Array:
    """Returns each cabinet's (column, row), as the wall hangs."""
    rows, columns = np.indices(item.member.feed.present.shape) + 1
    return np.rot90(np.dstack([columns, rows]), -item.turn)


def _loads(weight: float, largest: float, typical: float) -> Iterator[str]:
    if weight:
        yield f"Weight: {_mass(weight)}"
    if largest:
        yield f"Power: {largest:,.0f} W at most" + (f", {typical:,.0f} W typical" if typical else "")


def runs(values: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Yields the first and last number, from 1, of each run of equal values."""
    for value, run in groupby(enumerate(values, 1), key=lambda pair: pair[1]):
        numbers = [number for number, _ in run]
        yield numbers[0], numbers[-1], value


def _listed(label: str, values: Sequence[str]) -> str:
    parts = (
        f"{first}–{last}: {value}" if last > first else f"{first}: {value}"
        for first, last, value in runs(values)
    )
    return f"{label} {'; '.join(parts)}"


def degrees(angle: float) -> str:
    return f"{round(math.degrees(angle), 2) + 0:g}°"


def length(value: float) -> str:
    """Writes a length to the millimetre, in the scene's unit."""
    units, metres = current().scene.unit_settings, value * metres_per_unit()
    if units.system == "IMPERIAL":
        hundredths = round(metres / 0.000254)
        is_in_inches = str(units.length_unit) == "INCHES"
        feet, rest = (0, abs(hundredths)) if is_in_inches else divmod(abs(hundredths), 1200)
        return "-" * (hundredths < 0) + (f"{feet}' " if feet else "") + f'{rest / 100:.2f}"'
    symbol, digits = {"MILLIMETERS": ("mm", 0), "CENTIMETERS": ("cm", 1)}.get(units.length_unit, ("m", 3))
    return f"{round(metres * 1000) / 10**digits:.{digits}f} {symbol}"


def _mass(kilograms: float) -> str:
    is_imperial = current().scene.unit_settings.system == "IMPERIAL"
    return f"{round(kilograms, 2):,.10g} kg" + (f" ({kilograms / 0.45359237:,.0f} lb)" if is_imperial else "")
