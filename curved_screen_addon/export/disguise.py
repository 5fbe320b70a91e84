"""Displays as meshes for disguise: in metres, with Y up."""

from pathlib import Path

from bpy.types import Object

from ..blender.context import metres_per_unit
from ..blender.meshes import vectors
from ..core.errors import CurvedScreenError
from ..screen.measures import Measures
from .exporters import run_exporter
from .sheets import display_sheet, named

MOST_VERTICES = 150_000


def write_disguise(screen: Measures, path: Path, in_place: bool) -> None:
    save_obj([for_disguise(screen, path.stem, in_place=in_place)], path)


def for_disguise(screen: Measures, name: str, *, in_place: bool) -> Object:
    """Makes an object of the display. Unless it is in place, it is centred."""
    mesh = display_sheet(screen, in_place, metres_per_unit())
    points = vectors(mesh.vertices, "co")
    if len(points) >= MOST_VERTICES:
        raise CurvedScreenError(
            f"disguise takes under {MOST_VERTICES:,} vertices, and this display has {len(points):,}: "
            "use fewer segments"
        )
    if not in_place:
        mesh.vertices.foreach_set("co", (points - (points.min(axis=0) + points.max(axis=0)) / 2).ravel())
    return named(f"{name}_mesh", mesh)


def save_obj(objects: list[Object], path: Path) -> None:
    axes = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}
    run_exporter(
        "wm.obj_export", objects, path, **axes, export_triangulated_mesh=True, export_materials=False
    )
