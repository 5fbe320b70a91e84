"""XML elements, and A3 sheets to draw on. Lengths on a sheet are millimetres, from the upper left."""

import math
import re
import textwrap
import unicodedata
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array
from .maps import color_of

WIDTH, HEIGHT, MARGIN, TOP = 420, 297, 12, 30
COLUMN = (WIDTH - 2 * MARGIN) / 4
GREY = "#666"
_LINE, _HEADING, _LETTERS = 3.8, 8, 62
# XML can't hold these, though a name can.
_ILLEGAL = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_PAGE = f"@page {{ size: {WIDTH}mm {HEIGHT}mm; margin: 0 }}"
# Where a label may go, in steps of its own height, nearest first.
_STEPS = sorted(((x, y / 2) for x in (0, -3, 3) for y in range(-12, 13)), key=lambda step: math.hypot(*step))


def child(
    parent: ET.Element | None, tag: str, text: str | None = None, /, **attributes: object
) -> ET.Element:
    """Adds an element. An underscore in an attribute's name stands for a hyphen."""
    element = ET.Element(tag, {name.replace("_", "-"): _spelt(value) for name, value in attributes.items()})
    element.text = text and _spelt(text)
    if parent is not None:
        parent.append(element)
    return element


def _spelt(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else _ILLEGAL.sub(" ", str(value))


def write_xml(root: ET.Element, path: Path) -> None:
    ET.indent(root, "\t")
    ET.ElementTree(root).write(path, "utf-8", xml_declaration=True)


def ink(number: int, saturation: float = 0.9, value: float = 0.62) -> str:
    return "#{:02x}{:02x}{:02x}".format(*(round(255 * part) for part in color_of(number, saturation, value)))


def _width(words: str) -> float:
    """Returns about the most that words take, in units of their size."""
    narrow = [each for each in words if each not in "MW" and unicodedata.east_asian_width(each) not in "WF"]
    return len(words) - len(narrow) + sum(0.72 if each.isupper() else 0.58 for each in narrow)


class Sheet:
    def __init__(self) -> None:
        size = {"width": f"{WIDTH}mm", "height": f"{HEIGHT}mm", "viewBox": f"0 0 {WIDTH} {HEIGHT}"}
        font = "Arial, Helvetica, sans-serif"
        self.root = child(None, "svg", xmlns="http://www.w3.org/2000/svg", **size, font_family=font)
        child(self.root, "style", _PAGE)
        child(self.root, "rect", width="100%", height="100%", fill="white")
        # Each half millimetre that has a label on it.
        self._taken = np.zeros((2 * HEIGHT, 2 * WIDTH), bool)

    def text(self, words: str, x: float, y: float, size: float = 3, **style: object) -> None:
        child(self.root, "text", words, x=round(x, 2), y=round(y, 2), font_size=round(size, 2), **style)

    def label(
        self, words: str, at: ArrayLike, size: float = 2.6, *, may_move: bool = False, **style: object
    ) -> None:
        """Writes words centred, and readable over lines. Where there is no room between others, it is left out."""
        reach, (across, down) = _width(words) * size / 2 + 0.3, np.asarray(at).tolist()
        for right, lower in _STEPS if may_move else _STEPS[:1]:
            x = min(max(across + right * size, MARGIN + reach), WIDTH - MARGIN - reach)
            y = down + lower * size
            rows = slice(round(2 * y - 1.1 * size), round(2 * y + 1.1 * size))
            box = self._taken[rows, max(round(2 * (x - reach)), 0) : round(2 * (x + reach))]
            if not box.any() and y > TOP:
                box[:] = True
                halo = {"stroke": "white", "stroke_width": round(size / 4, 2), "paint_order": "stroke"}
                self.text(words, x, y + 0.35 * size, size, text_anchor="middle", **halo, **style)
                return

    def lines(
        self, lines: ArrayLike, stroke: str = "black", width: float = 0.2, fill: str = "none", **style: object
    ) -> None:
        """Draws (lines, points, 2). Filled ones are closed."""
        end = "" if fill == "none" else "Z"
        path = "".join(
            "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in line) + end for line in np.asarray(lines).tolist()
        )
        child(self.root, "path", d=path, stroke=stroke, stroke_width=width, fill=fill, **style)

    def dot(self, at: Array, radius: float, fill: str, **style: object) -> None:
        x, y = at
        self._taken[round(2 * y) - 1 : round(2 * y) + 1, round(2 * x) - 1 : round(2 * x) + 1] = True
        child(self.root, "circle", cx=round(x, 3), cy=round(y, 3), r=round(radius, 3), fill=fill, **style)


class Sheets:
    """A set of drawings. Its sections follow each other as one reads, on as many sheets as that takes."""

    def __init__(self, title: str, note: str, revision: str) -> None:
        self.title, self.note, self.revision = title, note, revision
        self.sheets = [Sheet()]
        self._column, self._top, self._bottom = 0, float(TOP), float(TOP)

    def section(
        self, title: str, color: str, lines: Sequence[str] = (), drawing: tuple[float, float] = (0, 0)
    ) -> tuple[Sheet, Array]:
        """Adds a heading, room for a drawing of this size, and text. Returns the drawing's sheet and upper left."""
        columns = min(max(math.ceil(drawing[0] / COLUMN), 1), 4)
        parts = [part for line in lines for part in _wrapped(line)]
        most = int((HEIGHT - MARGIN - TOP - _HEADING - drawing[1]) / _LINE)
        rows = min(math.ceil(len(parts) / columns), most)
        sheet, x, y = self._room(columns, _HEADING + drawing[1] + rows * _LINE)
        size = min(3.8, (columns * COLUMN - 4) / _width(title))
        sheet.text(title, x, y + 5, size, fill=color, font_weight="bold")
        for index, part in enumerate(parts[: rows * columns]):
            column, row = divmod(index, rows)
            sheet.text(part, x + column * COLUMN, y + _HEADING + drawing[1] + (row + 0.6) * _LINE, 2.8)
        if rest := parts[rows * columns :]:
            self.section(f"{title.removesuffix(', continued')}, continued", color, rest, (drawing[0], 0))
        return sheet, np.array([x, y + _HEADING])

    def _room(self, columns: int, height: float) -> tuple[Sheet, float, float]:
        if self._column + columns > 4:
            self._column, self._top = 0, self._bottom + 3
        if self._top + height > HEIGHT - MARGIN:
            self.sheets.append(Sheet())
            self._column, self._top, self._bottom = 0, TOP, TOP
        x = MARGIN + self._column * COLUMN
        self._column, self._bottom = self._column + columns, max(self._bottom, self._top + height)
        return self.sheets[-1], x, self._top

    def write(self, path: Path) -> None:
        """Writes a file for each sheet and, if there are several, a web page that prints them all."""
        project = Path(bpy.data.filepath).stem or "Untitled"
        for number, sheet in enumerate(self.sheets, 1):
            title = f"{project}: {self.title}"
            edition = f"{date.today()}, revision {self.revision}, sheet {number} of {len(self.sheets)}"
            # Words go on top of all lines.
            sheet.root[:] = sorted(sheet.root, key=lambda element: element.tag == "text")
            sheet.root.insert(0, child(None, "title", title))
            sheet.text(title, MARGIN, MARGIN + 5, min(6, 280 / _width(title)), font_weight="bold")
            sheet.text(edition, WIDTH - MARGIN, MARGIN + 5, min(4, 110 / _width(edition)), text_anchor="end")
            sheet.text(self.note, MARGIN, MARGIN + 11, fill=GREY)
            sheet.lines([[(MARGIN, TOP - 3), (WIDTH - MARGIN, TOP - 3)]])
            write_xml(sheet.root, path if number == 1 else path.with_stem(f"{path.stem}_{number}"))
        if len(self.sheets) > 1:
            page = child(None, "html")
            child(page, "meta", charset="utf-8")
            child(page, "style", "body { margin: 0 } svg { display: block }")
            page.extend(sheet.root for sheet in self.sheets)
            html = ET.tostring(page, "unicode", method="html")
            path.with_name(f"{path.stem}_all.html").write_text(f"<!DOCTYPE html>\n{html}\n", "utf-8")


def _wrapped(line: str) -> list[str]:
    """Wraps a line, and keeps each number with its unit and with what it is of."""
    glued = re.sub(r"(?<=\d) (?=[a-zW]{1,2}\b)|(?<=\d:) (?=-?\d)", "\0", line)
    letters = min(_LETTERS, int(_LETTERS * 0.62 * len(line) / _width(line)))
    return [part.replace("\0", " ") for part in textwrap.wrap(glued, letters)]
