"""A screen's own mesh: a flat slab that holds its materials and remembers the transforms applied to it."""

from itertools import product
from typing import Any

import bmesh
import numpy as np
from bpy.types import Mesh

from ..blender.meshes import items_of, vectors, write_vectors
from ..core.arrays import Array
from ..core.base_mesh import REST, UNIT, applied_change, is_end
from .groups.screen_mesh import UV_MAP

# Of corners numbered by their x, y and z: one segment's display, back, bottom and top, then the two ends.
_SEGMENT = ((0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_LEFT_END, _RIGHT_END = (0, 1, 3, 2), (0, 2, 3, 1)


def fill_base_mesh(mesh: Mesh, width: float, height: float, segments: int) -> None:
    """Slot 0 is the display's and slot 1 the body's. Any thinner, and rounding would tilt the slab's Y axis."""
    unit = np.array(list(product(np.linspace(-0.5, 0.5, segments + 1), (0, 1), (-0.5, 0.5))))
    points = unit * (width, max(width, height) / 20, height)
    around = (np.arange(segments)[:, None, None] * 4 + _SEGMENT).reshape(-1, 4)
    faces = np.r_[around, [_LEFT_END, np.add(_RIGHT_END, 4 * segments)]]
    mesh.from_pydata(points.tolist(), [], faces.tolist(), shade_flat=False)
    mesh.set_sharp_from_angle(angle=1)
    mesh.uv_layers.new(name=UV_MAP).uv.foreach_set("vector", (unit[faces.ravel()][:, ::2] + 0.5).ravel())
    for attribute, values in ((REST, points), (UNIT, unit)):
        write_vectors(mesh, attribute, values)
    mesh.materials.append(None)
    mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", unit[faces, 1].max(axis=1).astype(int).tolist())


def applied_transform(mesh: Mesh) -> Array:
    """What has been applied to the base mesh since it was made."""
    transform = np.identity(4)
    if REST in mesh.attributes and UNIT in mesh.attributes:
        now, then, unit = _vertices(mesh)
        ends = np.asarray(is_end(unit[:, 0]))
        now, then = now[ends], then[ends]
        if not np.array_equal(now, then):
            now, then = now.T.astype(float), then.T.astype(float)
            transform[:3] += np.hstack(
                applied_change(now, then, lambda rows: rows.mean(axis=1, keepdims=True))
            )
    return transform


def rescale_rest(mesh: Mesh, scale: Array) -> None:
    """As if the base mesh had been made that much larger."""
    now, then, unit = _vertices(mesh)
    then = (then * scale).astype(np.float32)
    is_base_mesh = unit.any(axis=1)
    if np.allclose(then[is_base_mesh], now[is_base_mesh], rtol=1e-5, atol=0):
        then[is_base_mesh] = now[is_base_mesh]
    write_vectors(mesh, REST, then)
    mesh.update()


def disown_joined_base_meshes(mesh: Mesh) -> None:
    """Another screen that was joined to this one is a plain slab, as a joined object loses its modifiers."""
    if REST in mesh.attributes and UNIT in mesh.attributes:
        _, then, unit = _vertices(mesh)
        corners = np.flatnonzero((abs(unit - (0, 0.5, 0)) == 0.5).all(axis=1))
        if len(corners) > 8:
            for name, values in ((REST, then), (UNIT, unit)):
                values[corners[7] + 1 :] = 0
                write_vectors(mesh, name, values)
            mesh.update()


def _vertices(mesh: Mesh) -> list[Array]:
    """Positions, then the two attributes. In Edit Mode, only the edit mesh has those."""
    if not mesh.is_editmode:
        return [
            vectors(mesh.vertices, "co"),
            *(vectors(items_of(mesh, name), "vector") for name in (REST, UNIT)),
        ]
    edited: Any = bmesh.from_edit_mesh(mesh)
    rest, unit = (edited.verts.layers.float_vector[name] for name in (REST, UNIT))
    return list(np.reshape([(v.co, v[rest], v[unit]) for v in edited.verts], (-1, 3, 3)).swapaxes(0, 1))
