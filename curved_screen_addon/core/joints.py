"""The joints that come nearest to a curve, of those that a wall's locks allow."""

import math

import numpy as np

from .segments import MOST_COLUMNS

# Equal joints are preferred while they are off by no more than this share.
_NEAR = 0.05


def nearest_joints(ideal: float, arc: float, step: float) -> list[float]:
    """Returns an angle for each cabinet of an arc with `ideal` joints. Two steps mix if neither is near."""
    even = round(ideal / step) * step if step else ideal
    if abs(even - ideal) <= _NEAR * ideal:
        return [even] * max(1, round(arc / even))
    return _mixed(round(arc / step), max(1, round(arc / ideal)), step)


def exact_joints(ideal: float, total: float, step: float, largest: float) -> list[float]:
    """Returns joints near to `ideal` that add up to `total`, or none if the locks can't.

    Those of a whole circle repeat round it, for only then do its ends meet.
    """
    wanted = total / ideal
    counts = sorted(
        range(math.ceil(total / largest - 1e-4), MOST_COLUMNS), key=lambda count: abs(count - wanted)
    )
    if not step:
        return [total / count for count in counts[:1] for _ in range(count)]
    steps = round(total / step)
    if abs(steps * step - total) > 1e-4:
        return []
    even = [count for count in counts if steps % count == 0 and abs(count - wanted) <= _NEAR * wanted]
    mixed = [count for count in counts if total < math.tau or math.gcd(count, steps) > 1]
    return _mixed(steps, (even or mixed)[0], step) if mixed else []


def _mixed(steps: int, count: int, step: float) -> list[float]:
    """Shares steps among joints as evenly as can be."""
    return (np.diff((2 * steps * np.arange(count + 1) + count) // (2 * count)) * step).tolist()


def resampled_joints(joints: list[float], columns: int, new_columns: int) -> list[float]:
    """Returns the joints with which other columns follow the same curve."""
    middles = np.r_[0, np.arange(columns) + 0.5, columns]
    turns = np.r_[joints[0] / 2, joints[: columns - 1], joints[-1] / 2]
    places = (np.arange(new_columns) + 0.5) * columns / new_columns
    return np.diff(np.interp(places, middles, np.r_[0, turns.cumsum()])).tolist()
