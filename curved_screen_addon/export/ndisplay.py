"""Displays as meshes for Unreal's nDisplay, which draws each through one perspective view."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ..blender.context import sure
from ..blender.evaluation import showing
from ..core.arrays import Array, unit
from ..core.canvas import Orientation, Rect, Size
from ..core.surface import Surface, uv_grid
from ..screen.groups.screen_mesh import UV_MAP
from ..screen.measures import Measures
from ..viewer.viewer_refs import eye_of, viewer_of
from .exporters import run_exporter
from .sheets import cut_at, display_sheet, faces_of, named, part_of, uv_of

WIDEST, BEST = math.radians(179), math.radians(90)
# Unreal's limit for a viewport.
MOST_PIXELS = 15_360
# A mesh with a sharp fold would be cut without end.
_MOST_ROUNDS = 4


class DisplayPart(NamedTuple):
    """A part of a display, and the screen's pixels that it shows."""

    mesh: Mesh
    pixels: Rect


def narrow_rects(screen: Measures, eye: Array | None, orientation: Orientation) -> list[Rect]:
    """Cuts a screen's pixels, at cabinet edges, into rectangles that one viewport can draw."""
    cell = screen.cabinet_pixels if screen.is_wall else (1, 1)
    cutter = _Cutter(screen.surface(), cell, eye, orientation)
    return list(cutter.narrow(Rect(0, 0, *cutter.surface.resolution)))


def parts_of(
    sheet: Mesh, size: Size, rects: list[Rect], box: Array, *, cuts_faces: bool
) -> list[DisplayPart]:
    """Makes a mesh for each rectangle of a display's pixels.

    In each, UV0 fills 0..1. UV1 runs on across them, within `box`: its lower left, and its size.
    """
    shares = np.array([[(each.x, each.bottom), (each.right, each.y)] for each in rects]) / size
    corners = shares * (1, -1) + (0, 1)
    if cuts_faces:
        cut_at(sheet, corners)
    faces, parts = faces_of(sheet), []
    for low, high in corners:
        if not (group := ((low <= faces.middle) & (faces.middle < high)).all(axis=1)).any():
            continue
        # The faces may use only some of the pixels.
        left, bottom = np.floor(faces.low[group].min(axis=0) * size + 0.02).astype(int).tolist()
        right, top = np.ceil(faces.high[group].max(axis=0) * size - 0.02).astype(int).tolist()
        pixels = Rect(left, size[1] - top, max(right - left, 1), max(top - bottom, 1))
        mesh = sheet if len(rects) == 1 else part_of(sheet, group)
        uv = uv_of(mesh)
        sure(mesh.uv_layers.new(name="EvenUV")).uv.foreach_set("vector", (box[0] + uv * box[1]).ravel())
        mesh.uv_layers[UV_MAP].uv.foreach_set("vector", ((uv - uv.min(axis=0)) / np.ptp(uv, axis=0)).ravel())
        parts.append(DisplayPart(mesh, pixels))
    return parts


def write_ndisplay(screen: Measures, path: Path, in_place: bool) -> None:
    eye, aspect = None, screen.aspect
    if viewer := viewer_of(screen.object):
        with showing([viewer]):
            eye = eye_of(viewer)
    box = np.array([(0, 0), (min(aspect, 1), min(1 / aspect, 1))])
    rects = narrow_rects(screen, eye, Orientation())
    parts = parts_of(display_sheet(screen, in_place), screen.resolution, rects, box, cuts_faces=False)
    save_parts([part.mesh for part in parts], path)


def save_parts(meshes: list[Mesh], path: Path) -> None:
    # The file's name alone is usually the screen's, and would get a ".001".
    name = f"{path.stem}_mesh"
    names = [f"{name}_{number + 1}" for number in range(len(meshes))] if len(meshes) > 1 else [name]
    save_fbx(list(map(named, names, meshes)), path)


def save_fbx(objects: list[Object], path: Path) -> None:
    """Writes an FBX. The exporter itself turns the scene's units into centimetres."""
    axes = {"axis_forward": "Y", "axis_up": "Z", "bake_space_transform": True}
    units = {"apply_unit_scale": True, "apply_scale_options": "FBX_SCALE_NONE"}
    run_exporter("export_scene.fbx", objects, path, **axes, **units, mesh_smooth_type="EDGE", bake_anim=False)


class _Cutter(NamedTuple):
    surface: Surface
    cell: Size
    eye: Array | None
    orientation: Orientation

    def narrow(self, rect: Rect, rounds: int = 0) -> Iterator[Rect]:
        ways = self._ways(rect)
        seen = ways[np.isfinite(ways).all(axis=(2, 3))]
        if not len(seen):
            yield rect
            return
        # The angle from each sample to the next, across and down.
        steps = [_angles(each[1:], each[:-1]) for each in (ways.swapaxes(0, 1), ways)]
        turns = [np.cumsum([0, *np.nan_to_num(each).max(axis=(1, 2))]) for each in steps]
        reach = _angles(seen, unit(seen.mean(axis=0) + 1e-9)).max()
        is_narrow = 2 * reach <= (1.5 * BEST if rounds else WIDEST) or rounds >= _MOST_ROUNDS
        if not is_narrow:
            axis = int(turns[1][-1] > turns[0][-1])
            turn, rounds = turns[axis], rounds + 1
            wanted = np.linspace(0, turn[-1], min(max(math.ceil(turn[-1] / BEST - 0.05), 2), 8) + 1)
            shares = np.interp(wanted, turn, np.linspace(0, 1, len(turn)))
        else:
            axis = int(rect.height > rect.width)
            shares = np.linspace(0, 1, math.ceil(rect[2 + axis] / MOST_PIXELS) + 1)
        start, side, cell = rect[axis], rect[2 + axis], self.cell[axis]
        edges = sorted({0, side, *(round(share * side / cell) * cell for share in shares[1:-1].tolist())})
        if len(edges) == 2:
            yield rect
            return
        for low, high in pairwise(edges):
            names = (("x", "width"), ("y", "height"))[axis]
            yield from self.narrow(rect._replace(**{names[0]: start + low, names[1]: high - low}), rounds)

    def _ways(self, rect: Rect) -> Array:
        """Returns, for rows of samples, the normal and the way to the eye. They are NaN where there is no display."""
        shares = (rect[:2] + uv_grid(33, 17).clip(1e-6, 1 - 1e-6) * rect[2:]) / self.surface.resolution
        uv = self.orientation.flipped_uv(shares * (1, -1) + (0, 1))
        ways = [self.surface.normal_at(uv)]
        if self.eye is not None:
            ways.append(unit(self.eye - self.surface.point_at(uv)))
        is_covered = self.surface.covers(uv)[:, None, None]
        return np.where(is_covered, np.stack(ways, axis=1), np.nan).reshape(17, 33, -1, 3)


def _angles(first: Array, second: Array) -> Array:
    return np.arccos((first * second).sum(axis=-1).clip(-1, 1))
