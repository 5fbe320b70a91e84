"""The one error that every refusal raises, and the checks of typed values."""

import math
from numbers import Real
from typing import Any


class CurvedScreenError(Exception):
    """A request was refused. The message names the cause, and nothing was changed."""


def checked_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise CurvedScreenError(f"{name} must be a finite number, not {value!r}")
    number = float(value)
    # A limit that has passed through Blender's 32-bit floats is still within the limit.
    if number < low - abs(low) * 1e-7:
        raise CurvedScreenError(f"{name} must be at least {low:,.7g}, not {number:,.7g}")
    if number > high + abs(high) * 1e-7:
        raise CurvedScreenError(f"{name} must be at most {high:,.7g}, not {number:,.7g}")
    return number


def checked_count(name: str, value: object, low: float = 0, high: float = math.inf) -> int:
    number = checked_number(name, value, low, high)
    if not number.is_integer():
        raise CurvedScreenError(f"{name} must be a whole number, not {value!r}")
    return int(number)


def checked_choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    """The choice that `value` spells, in any letter case."""
    for choice in choices:
        if isinstance(value, str) and value.strip().casefold() == choice.casefold():
            return choice
    raise CurvedScreenError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def checked_pair(name: str, value: Any) -> tuple[Any, Any]:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != 2:
        raise CurvedScreenError(f"{name} must be a pair of numbers, not {value!r}")
    first, second = value
    return first, second
