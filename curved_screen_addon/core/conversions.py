"""Arc angle, chord, depth and the data sheet's "1000R": other ways to state the curvature of a screen's centre."""

import math
import re
from collections.abc import Callable

import numpy as np

from .arrays import Array, Value
from .bend import FLAT, arc, nonzero
from .errors import CurvedScreenError
from .profile import Profile
from .segments import LARGEST_JOINT, joint_angle, joint_curvature

# The arc at which a screen of a given width is deepest, about 267°.
_DEEPEST = 4.662244741


def arc_angle(shape: Profile) -> float:
    """The angle that the centre spans, seen from its centre of curvature."""
    first, end = shape.starts[shape.centre : shape.centre + 2]
    if end - first > 1:
        return float(shape.hinges[first : end - 1].mean() * (end - first))
    return float(joint_angle(shape.k, shape.cabinet)) if shape.cabinet else shape.k * shape.width


def chord(shape: Profile) -> float:
    left, right = _ends(shape)
    return abs(right - left)


def depth(shape: Profile) -> float:
    """How far the edges stand in front of the middle. Negative when convex."""
    return -sum(_ends(shape)).imag / 2


def _ends(shape: Profile) -> list[complex]:
    edges = (-shape.width / 2, shape.width / 2)
    return [complex(*map(float, shape.place((x, 0.0, 0.0), x * 0.999999)[:2])) for x in edges]


def curvature_for_arc_angle(shape: Profile, angle: float) -> float:
    if shape.cabinet and abs(angle) * shape.cabinet / shape.width > LARGEST_JOINT * (1 + 1e-6):
        raise CurvedScreenError(
            f"An arc of {math.degrees(angle):.5g}° needs joints past {math.degrees(LARGEST_JOINT):.0f}°: add columns"
        )
    return float(_curvature(shape, angle))


def curvature_for_chord(shape: Profile, length: float) -> float:
    """Concave. The flat screen's own width is its longest chord."""
    if length > shape.width * (1 + 1e-6):
        raise CurvedScreenError(
            f"The chord is longer than the arc, by {length / shape.width - 1:.2%}: it can't exceed the width"
        )
    if length >= shape.width * (1 - 1e-7):
        return 0.0
    refusal = "The chord is too short for so few columns"
    return _solve(shape, lambda angles: -2 * _edge(shape, angles)[0], -length, refusal)


def curvature_for_depth(shape: Profile, length: float) -> float:
    """Two curves have each depth. This is the gentler, unless the shape is past its deepest already."""
    if not length:
        return 0.0

    def depths(angles: Array) -> Value:
        return -_edge(shape, angles)[1]

    refusal = "No curve of this width is that deep"
    k = _solve(shape, depths, abs(length), refusal)
    is_past = abs(arc_angle(shape)) > _DEEPEST and length * shape.k > 0
    if is_past and depths(np.array(_widest(shape))) <= abs(length):
        k = _solve(shape, depths, abs(length), refusal, backward=True)
    return math.copysign(k, length)


def parse_rating(text: str) -> float:
    """The metres of "1000R", "R1800", "1,500 mm", "1800" or "1.8 m". "Flat" is 0."""
    plain = text.strip().casefold().replace("−", "-")
    if plain == "flat":
        return 0.0
    plain = plain.removeprefix("r") if plain.startswith("r") else plain.removesuffix("r")
    if match := re.fullmatch(r"\s*(-?)\s*(\d{1,3}(?:[,. '\u00a0\u202f]\d{3})+|\d+)\s*(?:mm)?\s*", plain):
        return int(match[1] + re.sub(r"\D", "", match[2])) / 1000
    if match := re.fullmatch(r"\s*(-?\d*[.,]?\d+)\s*(mm|cm|m)\s*", plain):
        return float(match[1].replace(",", ".")) / {"mm": 1000, "cm": 100, "m": 1}[match[2]]
    raise CurvedScreenError(
        f'A rating is whole millimetres, like "1000R", or has a unit, like "1.8 m": not {text!r}'
    )


def _edge(shape: Profile, angles: Array) -> tuple[Value, Value]:
    """The centre's right edge, were it evenly curved by these angles."""
    k = nonzero(_curvature(shape, angles))
    x, y = arc(np.where(angles > FLAT, angles / 2 / k, shape.width / 2), 0.0, k)
    if shape.cabinet and round(shape.width / shape.cabinet) % 2:
        # The origin is the middle of a cabinet, which lies inside the joints' circle.
        y = y - arc(angles * shape.cabinet / shape.width / 2 / k, 0.0, k)[1]
    return x, y


def _curvature(shape: Profile, angle: Value) -> Value:
    if shape.cabinet:
        return joint_curvature(angle * shape.cabinet / shape.width, shape.cabinet)
    return angle / shape.width


def _widest(shape: Profile) -> float:
    return min(math.tau, LARGEST_JOINT * shape.width / shape.cabinet if shape.cabinet else math.inf)


def _solve(
    shape: Profile, measure: Callable[[Array], Value], target: float, refusal: str, backward: bool = False
) -> float:
    """The first curvature at which `measure` rises to `target`, by scanning ever finer ranges of angle."""
    start, end = (_widest(shape), 0.0) if backward else (0.0, _widest(shape))
    for _ in range(5):
        angles = np.linspace(start, end, 1025)
        reached = np.asarray(measure(angles)) >= target - shape.width * 1e-15
        if not reached.any():
            raise CurvedScreenError(refusal)
        first = max(int(reached.argmax()), 1)
        start, end = angles[first - 1 : first + 1]
    return float(_curvature(shape, end))
