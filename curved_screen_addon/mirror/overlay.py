"""Draws the planes, axes and cell of the active object's mirror, and labels the real side of a part in Edit Mode."""

import math
from functools import lru_cache

import gpu
import numpy as np
from mathutils import Vector

from ..blender.context import current, sure
from ..blender.gpu_draw import draw_lines, draw_text, draw_triangles
from ..blender.handlers import cache_of
from ..blender.registry import in_viewport
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.symmetry import WALLPAPER_GROUPS, Symmetry, lattice
from .hue import shows_something
from .mirror import Mirror, MirrorPart
from .picking import middles, on_screen
from .reconcile import LastSync
from .rig import mirror_of
from .settings import mirror_parent_of, settings_of

_BLUE, _AMBER = (0.25, 0.75, 1.0), (1.0, 0.8, 0.3)
_ORANGE, _GREY = (1, 0.65, 0.2, 1), (0.85, 0.85, 0.85, 1)
# With more copies than this, labels would bury the work, and only the original has one.
_MOST_LABELS = 7
_RIM_SEGMENTS = 64
# The discs' radius over the view's distance: like a gizmo, they suit a sketch of any size.
_SIZE = 0.2


def _polygon(sides: int) -> Array:
    """Returns the ends of each side, on the unit circle in XY."""
    angles = math.tau / sides * (np.arange(sides)[:, None] + (0, 1))
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1)


@lru_cache(maxsize=8)
def _discs(symmetry: Symmetry) -> tuple[Array, Array]:
    """Returns the lines and triangles of a unit disc for each plane, and a line for each axis."""
    turns = [Vector(plane[:3]).to_track_quat("Z", "Y").to_matrix() for plane in symmetry.planes().tolist()]
    rims = np.reshape([_polygon(_RIM_SEGMENTS) @ np.array(turn).T for turn in turns], (-1, 2, 3))
    axes = np.reshape([(-1.2 * axis, 1.2 * axis) for axis in symmetry.rotation_axes()], (-1, 2, 3))
    return np.vstack([rims, axes]), np.pad(rims, ((0, 0), (0, 1), (0, 0)))


@lru_cache(maxsize=8)
def _tile(group: str, cell: tuple[float, ...]) -> tuple[Array, Array]:
    """Returns the outline of the middle cell; and its mirror lines, with a polygon on each centre of turning."""
    frame = lattice(group, cell)
    outline = _polygon(4) @ np.array([(0.5, 0.5, 0), (-0.5, 0.5, 0), (0, 0, 0)]) @ frame.T
    near, reach = Symmetry(group, cell=cell, repeat=(5, 5)), np.linalg.norm(outline, axis=2).max()
    marks = [np.empty((0, 2, 3))]
    for *normal, offset in near.planes():
        if abs(offset) < reach:
            along = np.cross(normal, (0, 0, 1)) * math.sqrt(reach**2 - offset**2)
            marks.append(np.array([[along, -along]]) + np.multiply(normal, offset))
    ops = near.operations()
    turns = ops[(np.linalg.det(ops) > 0) & (ops[:, 0, 0] < 0.9)]
    centres = np.linalg.solve(np.eye(2) - turns[:, :2, :2], turns[:, :2, 3:])[..., 0]
    for centre, count in zip(*np.unique(centres.round(6) + 0.0, axis=0, return_counts=True), strict=True):
        if np.abs(np.linalg.solve(frame[:2, :2], centre)).max() < 0.501:
            shape = _polygon(4) * (1, 0.4, 1) if count == 1 else _polygon(count + 1)
            marks.append(shape * reach / 20 + (*centre, 0))
    return outline, np.vstack(marks)


@in_viewport()
def _draw() -> None:
    context = current()
    parent = mirror_of(context.object)
    if not parent or not sure(context.space_data.overlay).show_overlays:
        return
    try:
        symmetry = settings_of(parent).symmetry
    except CurvedScreenError:
        # Damaged settings have no planes. The panel names the damage.
        return
    with gpu.matrix.push_pop():  # type: ignore[attr-defined]
        gpu.matrix.multiply_matrix(parent.matrix_world)
        if symmetry.group in WALLPAPER_GROUPS:
            outline, marks = _tile(symmetry.group, symmetry.cell)
            draw_lines(marks, (*_BLUE, 0.7))
            draw_lines(outline, (*_AMBER, 0.9), 1.5)
            return
        lines, triangles = _discs(symmetry)
        planes = max(1, len(triangles) / _RIM_SEGMENTS)
        gpu.matrix.scale_uniform(
            context.region_data.view_distance * _SIZE / (parent.matrix_world.median_scale or 1)
        )
        gpu.state.depth_test_set("LESS_EQUAL")
        draw_triangles(triangles, (*_BLUE, 0.08 / planes))
        draw_lines(lines, (*_BLUE, 0.8 / math.sqrt(planes)))
        gpu.state.depth_test_set("NONE")


@in_viewport("POST_PIXEL")
def _label_sides() -> None:
    context = current()
    part = context.object
    if context.mode == "OBJECT" or not (part and sure(context.space_data.overlay).show_overlays):
        return
    parent = mirror_parent_of(part.parent)
    if not parent or parent not in cache_of(LastSync).wanted.mirrors or MirrorPart(part).way == "SINGLE":
        return
    if not (Mirror(parent).enabled and shows_something(part)):
        return
    places, _ = on_screen(context, middles(part, parent))
    original, *copies = places.tolist()
    for place in copies if len(copies) <= _MOST_LABELS else ():
        # Seen along the plane's normal, a copy lies behind its original.
        if math.dist(place, original) > 40 * context.preferences.system.ui_scale:
            draw_text("Copy", place[0], place[1], _GREY, centered=True)
    draw_text("Original", original[0], original[1], _ORANGE, centered=True)
