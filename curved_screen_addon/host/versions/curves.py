"""Curves and Grease Pencil in each Blender."""

from typing import Any

import bpy
from bpy.types import bpy_struct


def grease_pencils() -> Any:
    data: Any = bpy.data
    return data.grease_pencils if bpy.app.version >= (5, 0) else data.grease_pencils_v3


def sweep_scale(radius: Any) -> dict[str, Any]:
    """The inputs that make Curve to Mesh follow a curve's radius, which before 4.5 it does by itself."""
    return {"Scale": radius} if bpy.app.version >= (4, 5) else {}


def add_poly_curves(curves: Any, sizes: list[int]) -> None:
    """Fill an empty Curves data-block with polylines."""
    if bpy.app.version >= (4, 5):
        curves.add_curves(sizes)
        curves.set_types(type="POLY")
        return
    # Blender caches how many curves have each type, and overruns its buffers if that is stale.
    # Writing the attribute doesn't refresh the count; removing a curve does.
    curves.add_curves([*sizes, 1])
    curves.attributes.new("curve_type", "INT8", "CURVE").data.foreach_set("value", [1] * (len(sizes) + 1))
    curves.remove_curves(indices=[len(sizes)])


def brush_size(tools: Any) -> "tuple[bpy_struct[object], str] | None":
    """The property that holds the size of the Grease Pencil brush, in the scene or in the view."""
    brush = tools.gpencil_paint and tools.gpencil_paint.brush
    in_scene = "unprojected_size" if bpy.app.version >= (5, 0) else "unprojected_radius"
    return (brush, in_scene if brush.use_locked_size == "SCENE" else "size") if brush else None
