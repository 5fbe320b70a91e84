"""Draws the planes and axes of the active object's mirror in the viewport."""

import math
from functools import lru_cache
from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..core.errors import CurvedScreenError
from ..core.symmetry import Symmetry
from ..host.registry import in_viewport
from .mirror import mirror_parent_of
from .settings import symmetry_of

COLOUR = (0.25, 0.75, 1.0)
_RIM_SEGMENTS = 64
# The discs' radius over the view's distance: like a gizmo, they suit a sketch of any size.
_SIZE = 0.2


@lru_cache(maxsize=8)
def _shapes(symmetry: Symmetry) -> tuple[list[Any], list[Any]]:
    """The lines and triangles of a unit disc for each plane, and a line for each axis."""
    lines, triangles = [], []
    for normal in symmetry.planes()[:, :3]:
        turn = Vector(normal.tolist()).to_track_quat("Z", "Y")
        angles = (math.tau * step / _RIM_SEGMENTS for step in range(_RIM_SEGMENTS))
        rim = [turn @ Vector((math.cos(angle), math.sin(angle), 0)) for angle in angles]
        for start, end in zip(rim, rim[1:] + rim[:1], strict=True):
            lines += [start, end]
            triangles += [Vector(), start, end]
    for axis in symmetry.rotation_axes():
        lines += [Vector(axis.tolist()) * reach for reach in (-1.2, 1.2)]
    return lines, triangles


@in_viewport()
def _draw() -> None:
    context: Any = bpy.context
    parent = mirror_parent_of(context.object)
    if not parent or not context.space_data.overlay.show_overlays:
        return
    try:
        lines, triangles = _shapes(symmetry_of(parent))
    except CurvedScreenError:
        # Damaged settings have no planes. The panel names the damage.
        return
    size = context.region_data.view_distance * _SIZE / (parent.matrix_world.median_scale or 1)
    faintness = math.sqrt(max(1, len(triangles) / 3 / _RIM_SEGMENTS))
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    with gpu.matrix.push_pop():  # type: ignore[attr-defined]
        gpu.matrix.multiply_matrix(parent.matrix_world)
        gpu.matrix.scale_uniform(size)
        fill = gpu.shader.from_builtin("UNIFORM_COLOR")
        fill.uniform_float("color", (*COLOUR, 0.08 / faintness**2))
        batch_for_shader(fill, "TRIS", {"pos": triangles}).draw(fill)
        line = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        line.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        line.uniform_float("lineWidth", context.preferences.system.ui_scale)
        line.uniform_float("color", (*COLOUR, 0.8 / faintness))
        batch_for_shader(line, "LINES", {"pos": lines}).draw(line)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")
