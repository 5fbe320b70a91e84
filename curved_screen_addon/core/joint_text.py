"""A wall's joints and cabinets as people type or paste them."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import dropwhile, groupby, zip_longest

from .errors import CurvedScreenError

_MOST = 100_000
_ANGLE = re.compile(r"(?:(\d{1,5})x)?([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d\d?)?)")
_DEGREES = re.compile(r"°|º|(?<![a-z])deg(?:rees?)?(?![a-z])")
_ANGLE_TITLE = re.compile("angle|angul|angol|winkel|hoek|grad|deg|°")
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-"))


def parse_angles(text: str, count: int) -> list[float]:
    """Reads degrees for `count` joints: "5, 5, 2.5", "10x5 4x0", one angle for all, or a spreadsheet's cells."""
    if len(text) > 10 * _MOST:
        raise CurvedScreenError(f"A list has at most {_MOST:,} angles")
    plain = re.sub(r"(?<=\d) *[x×*] *", "x", text.casefold().translate(_DASHES).replace("\ufeff", ""))
    lines = [line for line in plain.splitlines() if line.strip(' \t,;"')]
    if len(lines) > 1:
        readings = [[word for cell in _angle_cells(_table(lines)) for word in _readings(cell)[0]]]
    else:
        readings = _readings(plain)
    lists = [_expanded(words) for words in readings]
    angles = next((each for each in lists if len(each) == count), lists[0])
    return angles * count if len(angles) == 1 else angles


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", _DEGREES.sub(" ", cell)).replace('"', " ").strip()


def _is_angle(cell: str) -> bool:
    return bool(_ANGLE.fullmatch(_bare(cell)))


def _readings(text: str) -> list[list[str]]:
    """Splits a list into words. Where a comma between digits could be a decimal one, the likelier way is first."""
    text = _bare(text)
    if _is_angle(text) and "x" not in text:
        return [[text]]
    at_commas = re.findall(r"[^\s,;]+", text)
    decimal = re.findall(r"[^\s,;]+", re.sub(r"(?<=\d),(?=\d)", ".", text))
    if "." in text or not all(map(_is_angle, decimal)):
        return [at_commas]
    return [decimal, at_commas]


def _table(lines: list[str]) -> list[list[str]]:
    """Splits lines into cells. A comma that may be a decimal one separates cells only under a header that has one."""
    numeric = [line for line in lines if re.match(r'[\s"]*[-+.]?\d', line)]
    header = lines[max(lines.index(numeric[0]) - 1, 0)] if numeric else ""
    is_one_column = bool(numeric) and all(_is_angle(line) and "\t" not in line for line in numeric)
    has_numbers = _is_numbering([line.split(",")[0] for line in numeric])
    if is_one_column and has_numbers and all("," in line for line in numeric):
        if _is_angle(header) or "," not in header:
            raise CurvedScreenError(
                f'"{numeric[0]}" could be one angle, or a joint and its angle: '
                "write decimals with a point, or add a header"
            )
        is_one_column = False
    found = (mark for mark in "\t;, " if mark in lines[-1].strip(" "))
    rows = csv.reader(lines, delimiter="\t" if is_one_column else next(found, "\t"), skipinitialspace=True)
    try:
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise CurvedScreenError(f"The angles can't be read as a table: {error}") from error


def _is_numbering(cells: list[str]) -> bool:
    return len(cells) > 1 and all(_bare(cell).rstrip(".") == str(n) for n, cell in enumerate(cells, 1))


def _starts_with_angle(cell: str) -> bool:
    return any(map(_is_angle, _readings(cell)[0][:1]))


def _angle_cells(rows: list[list[str]]) -> list[str]:
    """Leaves out titles, joint numbers and notes."""
    body = list(dropwhile(lambda row: not any(map(_starts_with_angle, row)), rows))
    if not body:
        raise CurvedScreenError("The text has no angles")
    header = rows[-len(body) - 1] if len(body) < len(rows) else []
    if len(body) == 2 and len(numbers := list(filter(_is_angle, body[0]))) > 2 and _is_numbering(numbers):
        # The joints run across the sheet.
        return [cell for number, cell in zip(*body, strict=False) if _is_angle(number)]
    columns = [list(cells) for cells in zip_longest(*body, fillvalue="")]
    numbering = [index for index, cells in enumerate(columns) if _is_numbering(cells)]
    numeric = [index for index, cells in enumerate(columns) if any(map(_is_angle, cells))]
    others = [index for index in numeric if index not in numbering]
    titled = [index for index in others if _ANGLE_TITLE.search("".join(header[index : index + 1]))]
    if len(columns) == 1 and (not header or _ANGLE_TITLE.search(header[0])):
        return columns[0]
    if len(chosen := titled or others) == 1:
        if "" in (cells := columns[chosen[0]]):
            raise CurvedScreenError(f"The table has no angle for joint {cells.index('') + 1}")
        return cells
    if header or numbering:
        found = "several columns of numbers" if others else "only the joints' numbers"
        raise CurvedScreenError(f"The table has {found}: copy the column of the angles")
    # A list that runs over several lines.
    return [cell for row in body for cell in row]


def _expanded(words: list[str]) -> list[float]:
    angles: list[float] = []
    for word in words:
        if not (match := _ANGLE.fullmatch(word)):
            raise CurvedScreenError(
                f'{word!r} is not an angle: write degrees, as in "5, 5, 2.5" or "10x5 4x0"'
            )
        angles += [math.radians(float(match[2].replace(",", ".")))] * int(match[1] or 1)
        if len(angles) > _MOST:
            raise CurvedScreenError(f"A list has at most {_MOST:,} angles")
    return angles


def format_angles(angles: Iterable[float]) -> str:
    words = (f"{round(math.degrees(angle), 4) + 0:g}" for angle in angles)
    runs = [(word, len(list(run))) for word, run in groupby(words)]
    return " ".join(f"{count}x{word}" if count > 1 else word for word, count in runs)


def parse_numbers(text: str, noun: str, most: int) -> list[int]:
    """Reads numbers from 1 to `most`, as in "3-7, 10". Each may have the noun's initial, as in "C11-C12"."""
    text = re.sub(rf"{noun[0]} *(?=\d)", "", text.casefold().translate(_DASHES))
    numbers: set[int] = set()
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*(?:-|\.\.|to)\s*", "-", text)):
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


def cabinet_name(column: int, row: int) -> str:
    return f"C{column} R{row}"


def format_numbers(numbers: Iterable[int]) -> str:
    by_offset = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in by_offset]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
