"""Displays as meshes for Unreal's nDisplay, which draws each through one perspective view."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ..blender.context import sure
from ..blender.evaluation import showing
from ..blender.meshes import vectors
from ..core.arrays import Array
from ..core.surface import unit
from ..screen.groups.screen_mesh import UV_MAP
from ..screen.measures import Measures
from ..viewer.viewer_refs import eye_of, viewer_of
from .exporters import run_exporter
from .sheets import Faces, display_sheet, faces_of, named, part_of, placement, uv_of

WIDEST, BEST = math.radians(179), math.radians(90)


class DisplayPart(NamedTuple):
    """A part of a display. `low` and `high` are the corners of its share of the picture, in UV."""

    mesh: Mesh
    low: Array
    high: Array


def parts_of(screen: Measures, in_place: bool = True) -> list[DisplayPart]:
    """Makes meshes, from left to right. In each, UV0 fills 0..1, and UV1 keeps the aspect and runs on."""
    sheet = display_sheet(screen, in_place)
    faces, ways = faces_of(sheet), _ways(screen, sheet, in_place)
    groups = _strips(faces, ways) if screen.has_flat_state else [np.ones(len(faces.middle), bool)]
    parts = []
    for group in (each for strip in groups for each in _halved(strip, faces, ways, WIDEST)):
        mesh, low, high = part_of(sheet, group), faces.low[group].min(axis=0), faces.high[group].max(axis=0)
        uv, aspect = uv_of(mesh), screen.aspect
        even = uv * np.array([min(aspect, 1), min(1 / aspect, 1)], np.float32)
        sure(mesh.uv_layers.new(name="EvenUV")).uv.foreach_set("vector", even.ravel())
        mesh.uv_layers[UV_MAP].uv.foreach_set("vector", ((uv - low) / (high - low)).ravel())
        parts.append(DisplayPart(mesh, low, high))
    return parts


def write_ndisplay(screen: Measures, path: Path, in_place: bool) -> None:
    parts = parts_of(screen, in_place)
    # The file's name alone is usually the screen's, and would get a ".001".
    name = f"{path.stem}_mesh"
    names = [f"{name}_{number + 1}" for number in range(len(parts))] if len(parts) > 1 else [name]
    save_fbx([named(name, part.mesh) for name, part in zip(names, parts, strict=True)], path)


def save_fbx(objects: list[Object], path: Path) -> None:
    """Writes an FBX. The exporter itself turns the scene's units into centimetres."""
    axes = {"axis_forward": "Y", "axis_up": "Z", "bake_space_transform": True}
    units = {"apply_unit_scale": True, "apply_scale_options": "FBX_SCALE_NONE"}
    run_exporter("export_scene.fbx", objects, path, **axes, **units, mesh_smooth_type="EDGE", bake_anim=False)


def _ways(screen: Measures, sheet: Mesh, in_place: bool) -> Array:
    """Returns each face's normal and, if there is a viewer, the way to the eye."""
    ways = [vectors(sheet.polygon_normals, "vector")]
    if viewer := viewer_of(screen.object):
        with showing([viewer]):
            eye = placement(screen, in_place) @ np.linalg.solve(
                placement(screen, in_place=True), (*eye_of(viewer), 1)
            )
        ways.append(unit(eye[:3] - vectors(sheet.polygons, "center")))
    return np.stack(ways, axis=1)


def _strips(faces: Faces, ways: Array) -> list[Array]:
    """Groups whole columns of faces, which on a wall are cabinets, in equal shares of the turn."""
    _, column = np.unique(faces.middle[:, 0].round(5), return_inverse=True)
    sums = np.zeros((column.max() + 1, *ways.shape[1:]))
    np.add.at(sums, column, ways)
    turns = np.arccos((unit(sums[1:]) * unit(sums[:-1])).sum(axis=-1).clip(-1, 1)).max(axis=1)
    # A column reaches half a turn to each side.
    shares = (np.r_[turns[:1], turns] + np.r_[turns, turns[-1:]]) / 2 if len(turns) else np.zeros(1)
    if shares.sum() <= WIDEST:
        return [np.ones(len(column), bool)]
    count = math.ceil(shares.sum() / BEST - 0.05)
    strip = ((np.cumsum(shares) - shares / 2) / shares.sum() * count).astype(int)[column]
    return [strip == number for number in np.unique(strip)]


def _halved(group: Array, faces: Faces, ways: Array, most: float) -> list[Array]:
    """Cuts what is still too wide, such as a dome, until each part is near the best width."""
    middles, own = faces.middle[group], ways[group]
    reach = np.arccos((own * unit(own.mean(axis=0) + 1e-9)).sum(axis=-1).clip(-1, 1)).max()
    # The rims lie up to a face farther out than the middles.
    if 2 * reach * (1 + len(own) ** -0.5 / 4) <= most or not np.ptp(middles, axis=0).any():
        return [group]
    axis = int(np.ptp(middles, axis=0).argmax())
    is_low = faces.middle[:, axis] < (middles[:, axis].min() + middles[:, axis].max()) / 2
    return [
        part for half in (group & is_low, group & ~is_low) for part in _halved(half, faces, ways, 1.5 * BEST)
    ]
