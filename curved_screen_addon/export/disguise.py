"""Displays as meshes for disguise: in metres, with Y up."""

from pathlib import Path

import numpy as np
from bpy.types import Mesh, Object

from ..blender.context import metres_per_unit
from ..blender.evaluation import showing
from ..blender.meshes import integers, mesh_of, vectors
from ..core.canvas import Orientation
from ..core.errors import CurvedScreenError
from ..screen.groups.screen_mesh import UV_MAP
from ..screen.measures import Measures
from ..screen.model import display_faces
from .exporters import run_exporter
from .sheets import display_sheets, named, uv_of

MOST_VERTICES = 150_000


def write_disguise(screen: Measures, path: Path, in_place: bool) -> None:
    require_few_vertices(screen)
    [mesh] = display_sheets({screen: Orientation()}, in_place, metres_per_unit())
    if not in_place:
        points = vectors(mesh.vertices, "co")
        mesh.vertices.foreach_set("co", (points - (points.min(axis=0) + points.max(axis=0)) / 2).ravel())
    save_obj([for_disguise(screen, mesh, path.stem)], path)


def require_few_vertices(screen: Measures) -> None:
    """Refuses a display that disguise won't take, without making its mesh."""
    with showing([screen.object]) as depsgraph:
        mesh = mesh_of(screen.object.evaluated_get(depsgraph))
        if len(mesh.vertices) < MOST_VERTICES:
            return
        sizes = integers(mesh.polygons, "loop_total")
        used = integers(mesh.loops, "vertex_index")[display_faces(mesh, screen.object).repeat(sizes)]
        points = vectors(mesh.vertices, "co")[np.bincount(used, minlength=len(mesh.vertices)) > 0]
    # Cabinets that touch are welded.
    count = len(np.unique(np.rint(points / np.abs(points).max(initial=1e-9) * 1e5), axis=0))
    if count >= MOST_VERTICES:
        raise CurvedScreenError(
            f'disguise takes under {MOST_VERTICES:,} vertices, and "{screen.object.name}" has {count:,}: '
            "use fewer segments"
        )


def for_disguise(screen: Measures, mesh: Mesh, name: str) -> Object:
    """Makes an object of a screen's display, with UVs that fill 0..1."""
    if screen.is_own_mesh:
        uv = uv_of(mesh)
        filled = (uv - uv.min(axis=0)) / np.ptp(uv, axis=0).clip(1e-9)
        mesh.uv_layers[UV_MAP].uv.foreach_set("vector", filled.ravel())
    return named(f"{name}_mesh", mesh)


def save_obj(objects: list[Object], path: Path) -> None:
    axes = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}
    run_exporter(
        "wm.obj_export", objects, path, **axes, export_triangulated_mesh=True, export_materials=False
    )
