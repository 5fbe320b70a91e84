"""A wall's joints and cabinets as people write them, and the nearest joints that its locks allow."""

import math
import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from .errors import CurvedScreenError

_MOST = 100_000


def parse_angles(text: str, count: int) -> list[float]:
    """Reads degrees, as in "5, 5, 2.5", "10x5 4x0" or a pasted column. `count` settles what a comma means."""
    plain = re.sub(r"°|º|deg(?:rees?)?", " ", text.casefold().replace("−", "-"))
    plain = re.sub(r"\s*[x×*]\s*", "x", plain)
    readings = [plain]
    if "." not in plain and not re.search(r"\d,\d+,\d", plain):
        decimal = re.sub(r"(?<=\d),(?=\d)", ".", plain)
        # Beside another separator, a comma between digits is a decimal one.
        readings.insert(0 if re.search(r"[\s;]", plain.strip()) else 1, decimal)
    lists = [_expanded(reading) for reading in readings]
    return next((angles for angles in lists if len(angles) == count), lists[0])


def _expanded(text: str) -> list[float]:
    angles: list[float] = []
    for word in re.findall(r"[^\s,;]+", text):
        if not (match := re.fullmatch(r"(?:(\d{1,5})x)?([-+]?(?:\d+\.?\d*|\.\d+))", word)):
            raise CurvedScreenError(
                f'{word!r} is not an angle: write degrees, as in "5, 5, 2.5" or "10x5 4x0"'
            )
        angles += [math.radians(float(match[2]))] * int(match[1] or 1)
        if len(angles) > _MOST:
            raise CurvedScreenError(f"A list has at most {_MOST:,} angles")
    return angles


def format_angles(angles: Iterable[float]) -> str:
    runs = [
        (word, len(list(run))) for word, run in groupby(f"{round(math.degrees(a), 4) + 0:g}" for a in angles)
    ]
    return " ".join(f"{count}x{word}" if count > 1 else word for word, count in runs)


def parse_numbers(text: str, noun: str, most: int) -> list[int]:
    """Reads numbers from 1 to `most`, as in "3-7, 10"."""
    numbers: set[int] = set()
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*(?:-|–|\.\.|to)\s*", "-", text.casefold())):
        if not (match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)):
            raise CurvedScreenError(f'{word!r} is not a {noun}: write numbers or ranges, as in "3-7, 10"')
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        if first < 1 or last > most:
            raise CurvedScreenError(
                f"There is no {noun} {first if first < 1 else last}: the wall has 1 to {most}"
            )
        numbers.update(range(first, last + 1))
    if not numbers:
        raise CurvedScreenError(f'Name at least one {noun}, as in "3-7, 10"')
    return sorted(numbers)


def format_numbers(numbers: Iterable[int]) -> str:
    runs = [
        [n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def nearest_joints(ideal: float, arc: float, step: float) -> list[float]:
    """Returns an angle for each cabinet of an arc with `ideal` joints. Two steps mix if neither is near."""
    even = round(ideal / step) * step if step else ideal
    if abs(even - ideal) <= 0.05 * abs(ideal):
        return [even] * max(1, round(arc / abs(even)))
    columns = max(1, round(arc / abs(ideal)))
    turned = np.linspace(-0.5, 0.5, columns + 1) * math.copysign(round(arc / step), ideal)
    return (np.diff(np.floor(turned - turned[0] + 0.5)) * step).tolist()
