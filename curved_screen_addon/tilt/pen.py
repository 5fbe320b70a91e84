"""The pen of an imported sketch. Its modifier draws each new line as a tube, until the pen changes."""

import numpy as np
from bpy.types import Curves

from ..blender.checks import data_of
from ..blender.meshes import read, write_attribute
from ..core.arrays import Array
from ..core.tilt.brushes import TUBE
from ..mirror.strokes import PENS, Color, Pen
from ..nodes.modifier import Inputs, find_modifier
from .groups import COLOR, DRAWN_COLOR, DRAWN_THICKNESS, ORDER, SHAPE, STROKES


class SketchPen(Pen):
    def read_color(self) -> Color:
        return tuple(Inputs(self.object, STROKES)[DRAWN_COLOR.name])

    def write_color(self, color: Color) -> None:
        self._keep_new_lines()
        Inputs(self.object, STROKES)[DRAWN_COLOR.name] = color

    def read_thickness(self) -> float:
        return float(Inputs(self.object, STROKES)[DRAWN_THICKNESS.name])

    def write_thickness(self, thickness: float) -> None:
        self._keep_new_lines()
        Inputs(self.object, STROKES)[DRAWN_THICKNESS.name] = thickness

    def recolor(self) -> None:
        curves = data_of(self.object, Curves)
        colors, selection = self._values(COLOR, len(curves.curves), 4), curves.attributes.get(".selection")
        # Without the attribute, everything is selected.
        chosen = np.ones(len(colors), bool)
        if selection and self.object.mode != "OBJECT" and len(colors):
            chosen = read(selection.data, "value") > 0
            if selection.domain == "POINT":
                chosen = np.logical_or.reduceat(chosen, self._starts()[:-1])
        colors[chosen] = (*self.color, 1)
        write_attribute(curves, COLOR, "FLOAT_COLOR", "CURVE", colors)

    def _keep_new_lines(self) -> None:
        """Writes the pen's look into the lines that have none of their own yet."""
        curves = data_of(self.object, Curves)
        colors, starts = self._values(COLOR, len(curves.curves), 4), self._starts()
        is_new = (colors[:, 3] <= 0) & (self._values(ORDER, len(curves.points))[starts[:-1]] <= 0)
        if not is_new.any():
            return
        shapes, radii = self._values(SHAPE, len(colors)), self._values("radius", len(curves.points))
        colors[is_new], shapes[is_new] = (*self.color, 1), TUBE
        radii[np.repeat(is_new, np.diff(starts))] *= self.thickness / 2
        write_attribute(curves, COLOR, "FLOAT_COLOR", "CURVE", colors)
        write_attribute(curves, SHAPE, "INT", "CURVE", shapes)
        write_attribute(curves, "radius", "FLOAT", "POINT", radii)
        curves.update_tag()

    def _starts(self) -> Array:
        return read(data_of(self.object, Curves).curve_offset_data, "value", dtype=np.int32)

    def _values(self, name: str, count: int, width: int = 1) -> Array:
        if attribute := data_of(self.object, Curves).attributes.get(name):
            return read(attribute.data, "color" if width > 1 else "value", width)
        return np.zeros((count, width) if width > 1 else count)


PENS["CURVES"] = lambda obj: SketchPen(obj) if find_modifier(obj, STROKES) else None
