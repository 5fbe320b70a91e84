"""Writes strokes into Curves and Grease Pencil data-blocks."""

from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Curves, bpy_struct
from mathutils import Color, Matrix

from ..blender.changes import Changes
from ..blender.checks import has, is_local
from ..blender.handlers import reconciles
from ..blender.meshes import vectors, write_attribute
from ..blender.versions import add_poly_curves
from ..core.arrays import Array
from ..core.tilt.runs import composed
from ..core.tilt.strokes import Strokes
from .groups import BRUSH, COLOR, END_FRAME, FIRST_FRAME, ORDER, ORIENTATION, REST, SHADING, SHAPE, TIME

# On the data-block: the GUIDs that the brush attribute counts in.
BRUSH_GUIDS = "curved_screen_brushes"

_FREE_NORMALS = 2


class StrokePart(NamedTuple):
    """The strokes of one object, which stands at `pose`."""

    strokes: Strokes
    chosen: Array
    pose: Matrix  # A turn and a shift, in metres.
    units_per_metre: float
    is_animated: bool


def fill_curves(curves: Curves, part: StrokePart) -> None:
    strokes, chosen = part.strokes, part.chosen
    points = strokes.points(chosen)
    add_poly_curves(curves, strokes.counts[chosen].tolist())
    _write_shared(curves, part, points)
    write_attribute(curves, REST, "FLOAT_VECTOR", "POINT", vectors(curves.position_data, "vector"))
    write_attribute(curves, COLOR, "FLOAT_COLOR", "CURVE", _colors(part))
    write_attribute(curves, SHAPE, "INT", "CURVE", strokes.shapes[chosen])
    write_attribute(curves, SHADING, "INT", "CURVE", strokes.shadings[chosen])
    write_attribute(curves, "normal_mode", "INT8", "CURVE", np.full(len(chosen), _FREE_NORMALS))
    write_attribute(curves, "custom_normal", "FLOAT_VECTOR", "POINT", strokes.across[points] @ _turn(part))


def fill_grease_pencil(pencil: Any, part: StrokePart, layer_name: str, frame: int) -> "bpy_struct[object]":
    """Draws the strokes on a new layer, and returns that."""
    strokes, counts = part.strokes, part.strokes.counts[part.chosen]
    pencil.stroke_depth_order = "3D"
    layer = pencil.layers.new(layer_name, set_active=True)
    drawing = layer.frames.new(frame).drawing
    drawing.add_strokes(counts.tolist())
    _write_shared(drawing, part, strokes.points(part.chosen))
    # In a vertex color, alpha is how far it replaces the material's.
    colors = np.column_stack([_colors(part)[:, :3], np.ones(len(counts))])
    write_attribute(drawing, "vertex_color", "FLOAT_COLOR", "POINT", np.repeat(colors, counts, axis=0))
    write_attribute(drawing, "opacity", "FLOAT", "POINT", np.repeat(strokes.colors[part.chosen, 3], counts))
    drawing.tag_positions_changed()
    return cast("bpy_struct[object]", layer)


def _write_shared(owner: Curves, part: StrokePart, points: Array) -> None:
    strokes = part.strokes
    positions = (strokes.positions[points] - np.array(part.pose.translation)) @ _turn(part)
    unturn = np.array([part.pose.to_quaternion().inverted()])
    write_attribute(owner, "position", "FLOAT_VECTOR", "POINT", positions * part.units_per_metre)
    write_attribute(owner, "radius", "FLOAT", "POINT", strokes.radii[points] * part.units_per_metre)
    write_attribute(owner, ORIENTATION, "QUATERNION", "POINT", composed(unturn, strokes.orientations[points]))
    write_attribute(owner, TIME, "FLOAT", "POINT", strokes.seconds[points])
    write_attribute(owner, ORDER, "FLOAT", "POINT", strokes.order[points])
    write_attribute(owner, BRUSH, "INT", "CURVE", strokes.brushes[part.chosen])
    if part.is_animated:
        write_attribute(owner, FIRST_FRAME, "INT", "CURVE", strokes.spans[part.chosen, 0])
        write_attribute(owner, END_FRAME, "INT", "CURVE", strokes.spans[part.chosen, 1])
    # Without this attribute, Edit Mode opens with every point selected.
    write_attribute(owner, ".selection", "BOOLEAN", "POINT", np.zeros(len(points)))


def _colors(part: StrokePart) -> Array:
    """Returns the strokes' colors in the file's working color space."""
    primaries = [Color(each).from_rec709_linear_to_scene_linear()[:] for each in np.eye(3).tolist()]
    colors = part.strokes.colors[part.chosen]
    return np.column_stack([colors[:, :3] @ np.round(primaries, 4), colors[:, 3]])


def _turn(part: StrokePart) -> Array:
    return np.array(part.pose.to_3x3(), float)


@reconciles("sketch")
def reconcile(changes: Changes) -> None:
    """Gives the strokes of an older file their rest positions, by which the nodes notice Apply Scale."""
    if not changes.is_whole_file:
        return
    for curves in bpy.data.hair_curves:
        is_ours = has(curves, BRUSH_GUIDS) and is_local(curves)
        if is_ours and curves.points and not curves.attributes.get(REST):
            write_attribute(curves, REST, "FLOAT_VECTOR", "POINT", vectors(curves.position_data, "vector"))
