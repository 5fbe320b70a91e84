"""The UV map that places the picture on a user's mesh: making one, and keeping hold of it when it is renamed."""

from contextlib import ExitStack

import bmesh
import numpy as np
from bmesh.types import BMesh, BMLoop
from bpy.types import Object

from ..blender.checks import is_local
from ..blender.context import current, sure
from ..blender.meshes import mesh_of
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs
from .groups.screen_mesh import UV_MAP

# On a screen: the place of its UV map in the mesh's list, which renaming doesn't change.
_PLACE = "curved_screen_uv_place"


def follow_uv_map(inputs: Inputs) -> None:
    """Keeps the modifier's input on its UV map. If that was deleted, the one in its place takes over."""
    obj = inputs.object
    names = mesh_of(obj).uv_layers.keys()
    if names and inputs["UV Map"] not in names:
        inputs["UV Map"] = names[min(obj.get(_PLACE, 0), len(names) - 1)]
    if names and obj.get(_PLACE) != (place := names.index(inputs["UV Map"])):
        obj[_PLACE] = place


def unwrap_strip(obj: Object, undo: ExitStack) -> None:
    """Gives a strip or a grid of quads a UV map that it fills, with u along its length."""
    mesh = mesh_of(obj)
    current().view_layer.update()
    with ExitStack() as stack:
        edit = bmesh.new()
        stack.callback(edit.free)
        edit.from_mesh(mesh)
        grid = _grid(edit) if is_local(mesh) and not mesh.is_editmode else None
        if not grid:
            raise CurvedScreenError(
                f'"{obj.name}" has no UVs, and only a strip of quads can be unwrapped for you: '
                "in Edit Mode, select all and choose UV > Unwrap"
            )
        corners = [[_round_face(loop) for loop in row] for row in grid]
        indices = [loop.index for row in corners for face in row for loop in face]
        points = np.array([[[loop.vert.co for loop in face] for face in row] for row in corners])
    uv = np.empty((len(indices), 2), np.float32)
    uv[indices] = _upright_uv(points @ np.array(obj.matrix_world)[:3, :3].T).reshape(-1, 2)
    sure(mesh.uv_layers.new(name=UV_MAP)).uv.foreach_set("vector", uv.ravel())
    undo.callback(lambda: mesh.uv_layers.remove(mesh.uv_layers[0]))


def _round_face(loop: BMLoop) -> list[BMLoop]:
    """Lists a quad's corners from this one on. Each stands for the edge that leaves it."""
    return [loop, loop.link_loop_next, loop.link_loop_next.link_loop_next, loop.link_loop_prev]


def _across(start: BMLoop) -> list[BMLoop]:
    """Walks from an edge over quads to the rim, or once round a ring. Lists the edge by which it entered each."""
    walked = [start]
    while (far := _round_face(walked[-1])[2]).edge.is_contiguous and far.link_loop_radial_next != start:
        walked.append(far.link_loop_radial_next)
    return walked


def _grid(edit: BMesh) -> list[list[BMLoop]] | None:
    """Lists the lower left corner of each face by rows, or None if the faces aren't one grid of quads."""
    if any(len(face.loops) != 4 for face in edit.faces):
        return None
    corner = next(iter(edit.faces)).loops[0]
    lowest = _round_face(_across(_round_face(corner)[2])[-1])[2]
    first = _round_face(_across(lowest.link_loop_next)[-1])[3]
    grid = [[left.link_loop_next for left in _across(bottom.link_loop_prev)] for bottom in _across(first)]
    faces = {loop.face for row in grid for loop in row}
    is_whole = len(faces) == len(edit.faces) == len(grid) * len(grid[0])
    return grid if is_whole and all(len(row) == len(grid[0]) for row in grid) else None


def _upright_uv(points: Array) -> Array:
    """Returns UVs for corners by row and column. A strip that stands gets an upright picture, however narrow."""
    across, up = (points[:, :, end] - points[:, :, 0] for end in (1, 3))
    widths, heights = np.linalg.norm(across, axis=2).mean(axis=0), np.linalg.norm(up, axis=2).mean(axis=1)
    u, v = (np.r_[0, steps.cumsum()] / max(steps.sum(), 1e-30) for steps in (widths, heights))
    row, column = np.indices(points.shape[:2])[..., None]
    u, v = u[column + np.array([0, 1, 1, 0])], v[row + np.array([0, 0, 1, 1])]
    rightward, upward = (
        each.sum(axis=(0, 1)) / max(np.linalg.norm(each, axis=2).sum(), 1e-30) for each in (across, up)
    )
    is_wide = widths.sum() >= heights.sum()
    turns = [
        (upward, is_wide, (u, v)),
        (-upward, is_wide, (1 - u, 1 - v)),
        (rightward, not is_wide, (1 - v, u)),
        (-rightward, not is_wide, (v, 1 - u)),
    ]
    best = max(turns, key=lambda turn: (turn[0][2] > 0.7, turn[1], turn[0][2] + 0.1 * turn[0][1]))
    return np.stack(best[2], axis=-1)
