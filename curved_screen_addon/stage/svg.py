"""XML elements, and a sheet of paper to draw on. Lengths on it are millimetres, from the upper left."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array
from .maps import color_of

# A3, lying. A sheet grows downward when it needs to.
WIDTH, HEIGHT, MARGIN = 420, 297, 12
GREY = "#666"
# XML can't hold these, though a name can.
_ILLEGAL = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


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


class Sheet:
    def __init__(self, title: str, subtitle: str) -> None:
        self.root = child(None, "svg", xmlns="http://www.w3.org/2000/svg", font_family="sans-serif")
        self._labels: list[tuple[float, float, float, float]] = []
        child(self.root, "title", title)
        child(self.root, "rect", width="100%", height="100%", fill="white")
        self.text(title, MARGIN, MARGIN + 5, 6, font_weight="bold")
        self.text(subtitle, MARGIN, MARGIN + 11, fill=GREY)

    def text(self, words: str, x: float, y: float, size: float = 3, **style: object) -> None:
        child(self.root, "text", words, x=round(x, 2), y=round(y, 2), font_size=round(size, 2), **style)

    def label(self, words: str, at: Array | tuple[float, float], size: float = 2.6, **style: object) -> None:
        """Writes words centred, and readable over lines. It steps up or down out of another label's way."""
        x, y = at
        reach = 0.29 * size * len(words)
        near = [(level, half) for other, level, width, half in self._labels if abs(other - x) < width + reach]
        tries = (y + step * size / 2 for step in sorted(range(-8, 9), key=abs))
        y = next(
            (each for each in tries if all(abs(each - level) >= half + size / 2 for level, half in near)), y
        )
        self._labels.append((x, y, reach, size / 2))
        halo = {
            "stroke": "white",
            "stroke_width": round(size / 4, 2),
            "paint_order": "stroke",
            "stroke_linejoin": "round",
        }
        self.text(words, x, y + 0.35 * size, size, text_anchor="middle", **halo, **style)

    def lines(
        self, lines: ArrayLike, stroke: str = "black", width: float = 0.2, fill: str = "none", **style: object
    ) -> None:
        """Draws (lines, points, 2). Filled ones are closed."""
        end = "" if fill == "none" else "Z"
        path = "".join(
            "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in line) + end for line in np.asarray(lines).tolist()
        )
        child(
            self.root,
            "path",
            d=path,
            stroke=stroke,
            stroke_width=width,
            fill=fill,
            stroke_linejoin="round",
            **style,
        )

    def dot(self, at: Array, radius: float, fill: str, **style: object) -> None:
        x, y = at
        child(self.root, "circle", cx=round(x, 3), cy=round(y, 3), r=round(radius, 3), fill=fill, **style)

    def write(self, path: Path, bottom: float) -> None:
        height = max(HEIGHT, round(bottom + MARGIN))
        self.root.attrib.update(width=f"{WIDTH}mm", height=f"{height}mm", viewBox=f"0 0 {WIDTH} {height}")
        child(self.root, "style", f"@page {{ size: {WIDTH}mm {height}mm; margin: 0 }}")
        write_xml(self.root, path)
