"""A screen's base mesh: a flat slab that holds its materials and remembers the transforms applied to it."""

import math
from itertools import product
from typing import Any

import bmesh
import numpy as np
from bpy.types import Mesh

from ..blender.context import sure
from ..blender.meshes import items_of, vectors, write_vectors
from ..core.arrays import Array
from ..core.base_mesh import REST, UNIT, applied_change, is_corner, is_end, is_first_slab
from .groups.screen_mesh import UV_MAP

# Faces, with corners numbered by their x, y and z: one segment's display, back, bottom and top, then the two ends.
_SEGMENT = ((0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_LEFT_END, _RIGHT_END = (0, 1, 3, 2), (0, 2, 3, 1)
# The first vertex's neighbours along Z and Y, and the far end.
_PROBES = (1, 2, -1)


def fill_base_mesh(mesh: Mesh, width: float, height: float, segments: int) -> None:
    """Makes the slab, with the display in slot 0 and the body in slot 1. Any thinner, rounding would tilt it."""
    unit = np.array(list(product(np.linspace(-0.5, 0.5, segments + 1), (0, 1), (-0.5, 0.5))))
    points = unit * (width, max(width, height) / 20, height)
    around = (np.arange(segments)[:, None, None] * 4 + _SEGMENT).reshape(-1, 4)
    faces = np.r_[around, [_LEFT_END, np.add(_RIGHT_END, 4 * segments)]]
    mesh.from_pydata(points.tolist(), [], faces.tolist(), shade_flat=False)
    mesh.set_sharp_from_angle(angle=1)
    uv = unit[faces.ravel()][:, ::2] + 0.5
    sure(mesh.uv_layers.new(name=UV_MAP)).uv.foreach_set("vector", uv.ravel())
    write_vectors(mesh, REST, points)
    write_vectors(mesh, UNIT, unit)
    mesh.materials.append(None)
    mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", unit[faces, 1].max(axis=1).astype(int).tolist())


def applied_transform(mesh: Mesh) -> Array:
    """Returns the transform that has been applied to the base mesh since it was made."""
    transform = np.identity(4)
    if REST in mesh.attributes and UNIT in mesh.attributes:
        now, then, unit = _vertices(mesh)
        ends = is_end(unit[:, 0]) & _is_own(unit)
        now, then = now[ends], then[ends]
        if not np.array_equal(now, then):
            now, then = now.T.astype(float), then.T.astype(float)
            columns = applied_change(now, then, lambda rows: rows.mean(axis=1, keepdims=True))
            transform[:3] += np.hstack(columns)
    return transform


def rescale_rest(mesh: Mesh, scale: Array) -> None:
    """Changes the base mesh's record, as if it had been made that much larger."""
    now, then, unit = _vertices(mesh)
    then = (then * scale).astype(np.float32)
    is_own = _is_own(unit)
    if np.allclose(then[is_own], now[is_own], rtol=1e-5, atol=0):
        then[is_own] = now[is_own]
    write_vectors(mesh, REST, then)
    mesh.update()


def may_be_scaled(mesh: Mesh) -> bool:
    """Rules a scale out quickly enough for every read of a setting. In Edit Mode, three edges tell."""
    if REST not in mesh.attributes or UNIT not in mesh.attributes:
        return False
    if not mesh.is_editmode:
        now, then = (vectors(items_of(mesh, name), "vector").tobytes() for name in ("position", REST))
        return now != then
    edited: Any = bmesh.from_edit_mesh(mesh).verts
    edited.ensure_lookup_table()
    if len(edited) < 8:
        return False
    first, rest = edited[0], edited.layers.float_vector[REST]
    edges = ((edited[end].co - first.co, edited[end][rest] - first[rest]) for end in _PROBES)
    return not all(math.isclose(now.length, then.length, rel_tol=2e-6) for now, then in edges)


def _is_own(unit: Array) -> Array:
    """Picks the vertices that are the screen's, and not joined to it."""
    corners = is_corner(*unit.T)
    return unit.any(axis=1) & is_first_slab(np.cumsum(corners) - corners, corners.sum())


def _vertices(mesh: Mesh) -> list[Array]:
    """Reads the positions, then the two attributes. In Edit Mode, only the edit mesh has those."""
    if not mesh.is_editmode:
        return [vectors(items_of(mesh, name), "vector") for name in ("position", REST, UNIT)]
    edited: Any = bmesh.from_edit_mesh(mesh)
    rest, unit = (edited.verts.layers.float_vector[name] for name in (REST, UNIT))
    return list(np.reshape([(v.co, v[rest], v[unit]) for v in edited.verts], (-1, 3, 3)).swapaxes(0, 1))
