"""Meshes as arrays, and transformed with their normals."""

from typing import Any

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix
from mathutils.kdtree import KDTree
from numpy.typing import DTypeLike

from ..core.arrays import Array, transformed
from .checks import data_of
from .versions import CAN_SET_NORMALS


def read(items: Any, name: str, width: int = 1, dtype: DTypeLike = np.float32) -> Array:
    """Reads one property of each item of a Blender collection: (N,), or (N, width)."""
    flat = np.empty(len(items) * width, dtype)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width) if width > 1 else flat


def vectors(items: object, name: str) -> Array:
    return read(items, name, 3)


def integers(items: object, name: str, width: int = 1) -> Array:
    return read(items, name, width, np.int32)


def items_of(mesh: Mesh, attribute: str) -> Any:
    """Returns an attribute's items. The stubs don't know that every attribute has `data`."""
    return mesh.attributes[attribute].data  # type: ignore[attr-defined]


def write_attribute(owner: Any, name: str, kind: str, domain: str, values: Array) -> None:
    """Fills an attribute of a mesh, curves or a drawing, and adds it if it is missing."""
    attribute = owner.attributes.get(name) or owner.attributes.new(name, kind, domain)
    flat = values.astype({"INT": "int32", "INT8": "int32", "BOOLEAN": "bool"}.get(kind, "float32"), order="C")
    field = {"FLOAT2": "vector", "FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}.get(kind, "value")
    attribute.data.foreach_set(field, flat.ravel())


def write_vectors(mesh: Mesh, attribute: str, values: Array) -> None:
    """Stores a vector for each vertex."""
    write_attribute(mesh, attribute, "FLOAT_VECTOR", "POINT", values)


def store(mesh: Mesh, name: str, kind: Any, domain: Any, values: Array) -> None:
    """Stores an attribute, in place of any of that name."""
    if old := mesh.attributes.get(name):
        mesh.attributes.remove(old)
    write_attribute(mesh, name, kind, domain, values)


def kd_tree(points: list[Any]) -> Any:
    """Makes a tree whose `find` gives the nearest point, its index and its distance."""
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    return tree


def mesh_of(obj: Object) -> Mesh:
    return data_of(obj, Mesh)


def maps_onto_itself(points: Array, matrix: Array) -> bool:
    """Tells whether the matrix takes each point to one of the points, so that a copy would lie on its original."""
    tolerance = 1e-4 * float(np.linalg.norm(np.ptp(points, axis=0))) + 1e-6 * float(np.abs(points).max())
    moved = transformed(points, matrix)
    if any(np.abs(end(moved, axis=0) - end(points, axis=0)).max() > tolerance for end in (np.min, np.max)):
        return False
    tree = kd_tree(points.tolist())
    return all(tree.find(point)[2] <= tolerance for point in moved.tolist())


def transform(mesh: Mesh, matrix: Matrix) -> None:
    """Transforms a mesh with its shape keys. Its faces and normals still point outward, and it is shaded as before."""
    # Smooth normals that Blender worked out anew on a stretched mesh would differ.
    is_carried = mesh.has_custom_normals or (mesh.normals_domain != "FACE" and not matrix.is_orthogonal)
    normals = vectors(mesh.corner_normals, "vector") if is_carried else None
    mesh.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        mesh.flip_normals()
    if normals is not None:
        normals = normals @ np.array(matrix.to_3x3().inverted_safe())
        set_normals(mesh, normals[_flipped_corners(mesh)] if matrix.is_negative else normals)
    mesh.update()


def set_normals(mesh: Mesh, normals: Array) -> None:
    """Sets each corner's normal. Free normals are exact and quick, but only the older kind follows shape keys."""
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    if old := mesh.attributes.get("custom_normal"):
        mesh.attributes.remove(old)
    if CAN_SET_NORMALS and not mesh.shape_keys:
        stored: Any = mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        stored.data.foreach_set("vector", normals.astype(np.float32).ravel())
    else:
        mesh.normals_split_custom_set(normals.tolist())


def _flipped_corners(mesh: Mesh) -> Array:
    """Returns the corners' order after a flip, which keeps each face's first and reverses the others."""
    sizes = read(mesh.polygons, "loop_total", dtype=np.int32)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    order: Array = starts + (starts - np.arange(len(starts))) % np.repeat(sizes, sizes)
    return order
