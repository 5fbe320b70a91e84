"""The one error that every refusal raises, and the checks of typed values."""

import math
from collections.abc import Callable, Mapping, Sized
from numbers import Real
from typing import Any, ClassVar

import numpy as np

# Blender stores 32-bit floats.
_LARGEST = float(np.finfo(np.float32).max)


class CurvedScreenError(Exception):
    """A request was refused. The message names the cause, and nothing was changed."""


class Number(float):
    """A number as a message shows it."""

    def __format__(self, spec: str) -> str:
        return f"{float(self):,.7g}"


class Angle(Number):
    """Radians, which a message shows as degrees."""

    def __format__(self, spec: str) -> str:
        return f"{math.degrees(self):,.5g}°"


class Length(Number):
    """A length, which a message shows in the scene's unit."""

    write: ClassVar[Callable[[float], str]] = "{:,.7g}".format

    def __format__(self, spec: str) -> str:
        return Length.write(float(self))


def checked_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, unit: type[Number] = Number
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise CurvedScreenError(f"{name} must be a finite number, not {value!r}")
    number = float(value)
    low, high = max(low, -_LARGEST), min(high, _LARGEST)
    # A limit that has passed through Blender's 32-bit floats is still within the limit.
    if number < low - abs(low) * 1e-7:
        raise CurvedScreenError(f"{name} must be at least {unit(low)}, not {unit(number)}")
    if number > high + abs(high) * 1e-7:
        raise CurvedScreenError(f"{name} must be at most {unit(high)}, not {unit(number)}")
    return number


def checked_count(name: str, value: object, low: float = 0, high: float = math.inf) -> int:
    number = checked_number(name, value, low, high)
    if not number.is_integer():
        raise CurvedScreenError(f"{name} must be a whole number, not {value!r}")
    # A count has no rounding to forgive.
    if number > high:
        raise CurvedScreenError(f"{name} must be at most {high:,.0f}, not {number:,.0f}")
    return int(number)


def checked_choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    """Returns the choice that `value` spells, in any letter case."""
    for choice in choices:
        if isinstance(value, str) and value.strip().casefold() == choice.casefold():
            return choice
    raise CurvedScreenError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def checked_flag(name: str, value: object) -> bool:
    if not isinstance(value, Real | np.bool_) or value not in (True, False):
        raise CurvedScreenError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def checked_numbers(name: str, value: Any, *counts: int) -> tuple[Any, ...]:
    """Returns the parts of a sequence that has one of these lengths. The caller checks each part."""
    is_sequence = isinstance(value, Sized) and not isinstance(value, str | set | Mapping)
    if not is_sequence or getattr(value, "ndim", 1) != 1 or len(value) not in counts:
        wanted = "a pair of" if counts[0] == 2 else counts[0]
        raise CurvedScreenError(f"{name} must be {wanted} numbers, not {value!r}")
    return tuple(value)
