"""A screen's mesh as other tools want it."""

from typing import Any

import bmesh
import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..host.meshes import vectors
from ..host.plain import plain_mesh
from ..screen.cage import applied_transform
from ..screen.groups.screen_mesh import UV_MAP

# Normals ride in a plain attribute while faces are deleted, turned over and welded.
_NORMAL = "curved_screen_normal"


def own_frame(world: Array) -> Array:
    """The scale and shear of a world matrix, without its place and rotation."""
    upper = np.linalg.qr(world[:3, :3])[1]
    frame = np.identity(4)
    frame[:3, :3] = upper * np.where(np.diag(upper) < 0, -1, 1)[:, None]
    frame[0] *= np.sign(np.linalg.det(world[:3, :3]))
    return frame


def prepare(mesh: Any, obj: Any, matrix: Array, display_only: bool) -> None:
    """Transform `mesh`, the plain mesh of the screen `obj`. Without the body, it is one connected sheet."""
    if np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise CurvedScreenError(f'"{obj.name}" is scaled to nothing')
    is_display = _display_faces(mesh, obj)
    if not is_display.any():
        raise CurvedScreenError(f'"{obj.name}" shows no display: check its modifiers')
    normals = vectors(mesh.corner_normals, "vector") @ np.linalg.inv(matrix[:3, :3])
    points = vectors(mesh.vertices, "co") @ matrix[:3, :3].T + matrix[:3, 3]
    mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
    if custom := mesh.attributes.get("custom_normal"):
        mesh.attributes.remove(custom)
    carried = mesh.attributes.new(_NORMAL, "FLOAT_VECTOR", "CORNER")
    carried.data.foreach_set("vector", normals.astype(np.float32).ravel())
    edit: Any = bmesh.new()
    edit.from_mesh(mesh)
    if display_only:
        body = [face for face, keep in zip(edit.faces, is_display.tolist(), strict=True) if not keep]
        bmesh.ops.delete(edit, geom=body, context="FACES")
        bmesh.ops.remove_doubles(edit, verts=list(edit.verts), dist=float(np.abs(points).max()) * 1e-6)
    if np.linalg.det(matrix[:3, :3]) < 0:
        bmesh.ops.reverse_faces(edit, faces=list(edit.faces))
    edit.to_mesh(mesh)
    edit.free()
    normals = vectors(mesh.attributes[_NORMAL].data, "vector")
    mesh.attributes.remove(mesh.attributes[_NORMAL])
    if any(face.use_smooth for face in mesh.polygons):
        mesh.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30))


def display_vertex_count(obj: Any) -> int:
    mesh = plain_mesh(obj)
    on_display = np.repeat(_display_faces(mesh, obj), _integers(mesh.polygons, "loop_total"))
    vertices = _integers(mesh.loops, "vertex_index")[on_display]
    bpy.data.meshes.remove(mesh)
    return len(np.unique(vertices))


def centre(mesh: Any) -> None:
    points = vectors(mesh.vertices, "co")
    mesh.vertices.foreach_set("co", (points - (points.min(axis=0) + points.max(axis=0)) / 2).ravel())
    mesh.update()


def add_even_uv(mesh: Any, aspect: float) -> None:
    """A second UV map in which a metre is as long across as it is up."""
    even = _uv(mesh) * (min(aspect, 1), min(1 / aspect, 1))
    mesh.uv_layers.new(name="EvenUV").uv.foreach_set("vector", even.astype(np.float32).ravel())


def new_object(name: str, mesh: Any, collection: Any) -> Any:
    obj = bpy.data.objects.new(name, mesh)
    collection.objects.link(obj)
    return obj


def _integers(items: Any, name: str) -> Array:
    numbers = np.empty(len(items), np.int32)
    items.foreach_get(name, numbers)
    return numbers


def _uv(mesh: Any) -> Array:
    flat = np.empty(len(mesh.loops) * 2, np.float32)
    mesh.uv_layers[UV_MAP].uv.foreach_get("vector", flat)
    return flat.reshape(-1, 2)


def _display_faces(mesh: Any, obj: Any) -> Array:
    """Materials can't tell, for both slots may hold the same. The back's UVs run the other way round."""
    if UV_MAP not in mesh.uv_layers:
        return np.zeros(len(mesh.polygons), bool)
    starts, uv = _integers(mesh.polygons, "loop_start"), _uv(mesh).astype(float)
    first, second = uv[starts + 1] - uv[starts], uv[starts + 2] - uv[starts + 1]
    area = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    is_display: Array = area * np.sign(np.linalg.det(applied_transform(obj.data))) > 0
    return is_display
