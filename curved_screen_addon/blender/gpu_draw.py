"""Lines, faces and text in the viewport, and the ray under the pointer."""

from typing import Literal

import blf
import gpu
import numpy as np
from bpy.types import Area, Region, RegionView3D
from bpy_extras import view3d_utils
from gpu_extras.batch import batch_for_shader
from mathutils import Vector
from numpy.typing import ArrayLike

from .context import current

Color = tuple[float, float, float, float]


def draw_lines(points: ArrayLike, color: Color, width: float = 1) -> None:
    """Draws a line for each pair of points."""
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * current().preferences.system.ui_scale)
    _draw(shader, "LINES", points, color)


def draw_triangles(points: ArrayLike, color: Color) -> None:
    _draw(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", points, color)


def _draw(
    shader: gpu.types.GPUShader, kind: Literal["LINES", "TRIS"], points: ArrayLike, color: Color
) -> None:
    if corners := np.reshape(points, (-1, 3)).tolist():
        shader.uniform_float("color", color)
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, kind, {"pos": corners}).draw(shader)
        gpu.state.blend_set("NONE")


def draw_text(text: str, x: float, y: float, color: Color = (1, 1, 1, 1), *, centered: bool = False) -> None:
    """Draws outlined text at a pixel of the region."""
    blf.size(0, 13 * current().preferences.system.ui_scale)
    blf.color(0, *color)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.shadow_offset(0, 0, 0)
    blf.position(0, x - blf.dimensions(0, text)[0] / 2 if centered else x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def pointer_ray(region: Region, pointer: tuple[int, int]) -> tuple[Vector, Vector]:
    """Returns the origin and direction under a position in a 3D view's main region."""
    view = region.data
    assert isinstance(view, RegionView3D)
    return (
        view3d_utils.region_2d_to_origin_3d(region, view, pointer),
        view3d_utils.region_2d_to_vector_3d(region, view, pointer),
    )


def region_at(area: Area, x: int, y: int) -> Region | None:
    """Finds the 3D view's main region under a position in the window, unless a sidebar or toolbar covers it."""
    under = [each for each in area.regions if 0 <= x - each.x < each.width and 0 <= y - each.y < each.height]
    is_covered = any(each.type in ("UI", "TOOLS") and each.width > 1 for each in under)
    return None if is_covered else next((each for each in under if each.type == "WINDOW"), None)
