"""Arc angle, chord, depth and the data sheet's "1000R": other ways to state the curvature of a screen's centre."""

import math
import re
from collections.abc import Callable

import numpy as np

from .arrays import Array, Value
from .bend import FLAT, arc, nonzero
from .errors import Angle, CurvedScreenError
from .profile import Profile
from .segments import LARGEST_JOINT, joint_angle, joint_curvature

# The arc at which a screen of a given width is deepest, about 267°.
_DEEPEST = 4.662244741


def arc_angle(profile: Profile) -> float:
    """Returns the angle that the centre spans, seen from its centre of curvature."""
    first, end = profile.starts[profile.centre : profile.centre + 2]
    if end - first > 1:
        return float(profile.hinges[first : end - 1].mean() * (end - first))
    return float(joint_angle(profile.k, profile.cabinet)) if profile.cabinet else profile.k * profile.width


def chord(profile: Profile) -> float:
    left, right = _ends(profile)
    return abs(right - left)


def depth(profile: Profile) -> float:
    """Returns how far the edges stand in front of the middle. It is negative when convex."""
    return -sum(_ends(profile)).imag / 2


def _ends(profile: Profile) -> list[complex]:
    edges = (-profile.width / 2, profile.width / 2)
    return [complex(*map(float, profile.place((x, 0.0, 0.0), x * 0.999999)[:2])) for x in edges]


def curvature_for_arc_angle(profile: Profile, angle: float) -> float:
    if profile.cabinet and abs(angle) * profile.cabinet / profile.width > LARGEST_JOINT * (1 + 1e-6):
        raise CurvedScreenError(
            f"An arc of {Angle(angle)} needs joints past {Angle(LARGEST_JOINT)}: add columns"
        )
    return float(_curvature(profile, angle))


def curvature_for_chord(profile: Profile, length: float) -> float:
    """Finds the curvature that has this chord, convex if the profile is. The flat screen's own width is the longest."""
    if length > profile.width * (1 + 1e-6):
        raise CurvedScreenError(
            f"The chord is longer than the arc, by {length / profile.width - 1:.2%}: it can't exceed the width"
        )
    if length >= profile.width * (1 - 1e-7):
        return 0.0
    refusal = "The chord is too short for so few columns"
    k = _solve(profile, lambda angles: -2 * _edge(profile, angles)[0], -length, refusal)
    return -k if profile.k < 0 else k


def curvature_for_depth(profile: Profile, length: float) -> float:
    """Finds the gentler of the two curves of this depth, unless the screen is past its deepest already."""
    if not length:
        return 0.0

    def depths(angles: Array) -> Value:
        return -_edge(profile, angles)[1]

    refusal = "No curve of this width is that deep"
    k = _solve(profile, depths, abs(length), refusal)
    is_past = abs(arc_angle(profile)) > _DEEPEST and length * profile.k > 0
    if is_past and depths(np.array(_widest(profile))) <= abs(length):
        k = _solve(profile, depths, abs(length), refusal, backward=True)
    return math.copysign(k, length)


def parse_rating(text: str) -> float:
    """Reads "1000R", "R1800", "1,500 mm", "1800" or "1.8 m" as metres. "Flat" is 0."""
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


def _edge(profile: Profile, angles: Array) -> tuple[Value, Value]:
    """Returns the centre's right edge, were it evenly curved by these angles."""
    k = nonzero(_curvature(profile, angles))
    x, y = arc(np.where(angles > FLAT, angles / 2 / k, profile.width / 2), 0.0, k)
    if profile.cabinet and round(profile.width / profile.cabinet) % 2:
        # The origin is the middle of a cabinet, which lies inside the joints' circle.
        y = y - arc(angles * profile.cabinet / profile.width / 2 / k, 0.0, k)[1]
    return x, y


def _curvature(profile: Profile, angle: Value) -> Value:
    if profile.cabinet:
        return joint_curvature(angle * profile.cabinet / profile.width, profile.cabinet)
    return angle / profile.width


def _widest(profile: Profile) -> float:
    return min(math.tau, LARGEST_JOINT * profile.width / profile.cabinet if profile.cabinet else math.inf)


def _solve(
    profile: Profile, measure: Callable[[Array], Value], target: float, refusal: str, backward: bool = False
) -> float:
    """Finds the first curvature at which `measure` rises to `target`, by scanning ever finer ranges."""
    start, end = (_widest(profile), 0.0) if backward else (0.0, _widest(profile))
    for _ in range(5):
        angles = np.linspace(start, end, 1025)
        reached = np.asarray(measure(angles)) >= target - profile.width * 1e-15
        if not reached.any():
            raise CurvedScreenError(refusal)
        first = max(int(reached.argmax()), 1)
        start, end = angles[first - 1 : first + 1]
    return float(_curvature(profile, end))
