"""Arc angle, chord, depth and the data sheet's "1000R": other ways to state the curvature of a screen's centre."""

import math
import re
from collections.abc import Callable

import numpy as np

from .arrays import Value
from .errors import CurvedScreenError
from .shape import LARGEST_JOINT, Shape, joint_curvature


def arc_angle(shape: Shape) -> Value:
    """The angle that the centre spans, seen from its centre of curvature."""
    return shape.sections()[1].rate * shape.width


def chord(shape: Shape) -> Value:
    return 2 * abs(_edge(shape)[0])


def depth(shape: Shape) -> Value:
    """How far the edges stand in front of the middle. Negative when convex."""
    return -_edge(shape)[1]


def curvature_for_arc_angle(shape: Shape, angle: float) -> float:
    if shape.cabinet and abs(angle) * shape.cabinet / shape.width > LARGEST_JOINT * (1 + 1e-6):
        raise CurvedScreenError(
            f"An arc of {math.degrees(angle):.5g}° needs joints past {math.degrees(LARGEST_JOINT):.0f}°: add columns"
        )
    return float(_curvature(shape, angle))


def curvature_for_chord(shape: Shape, length: float) -> float:
    """Concave. The flat screen's own width is its longest chord."""
    if length > shape.width * (1 + 1e-6):
        raise CurvedScreenError(
            f"The chord is longer than the arc, by {length / shape.width - 1:.2%}: it can't exceed the width"
        )
    if length >= shape.width * (1 - 1e-7):
        return 0.0
    return _solve(
        shape, lambda bent: -2 * _edge(bent)[0], -length, "The chord is too short for so few columns"
    )


def curvature_for_depth(shape: Shape, length: float) -> float:
    """The gentler of the two curves that have this depth."""
    if not length:
        return 0.0
    return math.copysign(_solve(shape, depth, abs(length), "No curve of this width is that deep"), length)


def parse_rating(text: str) -> float:
    """The metres of "1000R", "R1800" or "1,500 r", which give millimetres. "Flat" is 0."""
    if text.strip().casefold() == "flat":
        return 0.0
    number = r"([-−]?)\s*(\d{1,3}(?:[,. '\u00a0\u202f]\d{3})+|\d+)"
    match = re.fullmatch(rf"R\s*{number}(?:\s*mm)?|{number}\s*(?:mm\s*)?R", text.strip(), re.IGNORECASE)
    if not match:
        raise CurvedScreenError(
            f'A curvature rating is whole millimetres and an R, like "1000R", not {text!r}'
        )
    sign, digits = match.group(1, 2) if match[2] else match.group(3, 4)
    return int(re.sub(r"\D", "", digits)) / (-1000 if sign else 1000)


def _edge(shape: Shape) -> tuple[Value, Value]:
    edge = shape.width / 2
    return shape.sections()[1].place(edge, 0.0, edge - shape.cabinet / 2, shape.cabinet)


def _curvature(shape: Shape, angle: Value) -> Value:
    if shape.cabinet:
        return joint_curvature(angle * shape.cabinet / shape.width, shape.cabinet)
    return angle / shape.width


def _solve(shape: Shape, measure: Callable[[Shape], Value], target: float, refusal: str) -> float:
    """The least curvature at which `measure` rises to `target`, by scanning ever finer ranges of angle."""
    widest = LARGEST_JOINT * shape.width / shape.cabinet if shape.cabinet else math.inf
    low, high = 0.0, min(math.tau, widest)
    for _ in range(5):
        angles = np.linspace(low, high, 1025)
        reached = measure(shape._replace(k=_curvature(shape, angles))) >= target - shape.width * 1e-15
        if not reached.any():
            raise CurvedScreenError(refusal)
        first = max(int(reached.argmax()), 1)
        low, high = angles[first - 1 : first + 1]
    return float(_curvature(shape, high))
