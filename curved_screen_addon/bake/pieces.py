"""What Blender shows of a stroke, as plain data that can be reflected and sheared."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..core.arrays import Array
from ..host.versions.mesh import CAN_SET_NORMALS
from ..mirror.hiding import set_switch

# Text and curves with a surface are missing: Blender reports those as instances of a mesh.
_CONTENT = {"MESH": "vertices", "CURVES": "points", "POINTCLOUD": "points", "GREASEPENCIL": "layers"}


class Piece(NamedTuple):
    data: Any
    matrix: Any
    materials: list[Any]


def pieces_of(strokes: list[Any], depsgraph: Any) -> dict[Any, list[Piece]]:
    """A stroke's own geometry and its instances. Data that no modifier changes is shared, not copied."""
    pieces: dict[Any, list[Piece]] = {stroke: [] for stroke in strokes}
    plain: dict[int, Any] = {}
    for instance in depsgraph.object_instances:
        shown = instance.object
        stroke = (instance.parent if instance.is_instance else shown).original
        if stroke in pieces and _has_content(shown):
            key = shown.data.as_pointer()
            if key not in plain:
                plain[key] = _plain_data(shown)
            pieces[stroke].append(Piece(plain[key], instance.matrix_world.copy(), _materials(shown)))
    for stroke in strokes:
        if stroke.type == "CURVE" and stroke.data.splines and not pieces[stroke]:
            wire = stroke.evaluated_get(depsgraph)
            mesh = bpy.data.meshes.new_from_object(wire)
            pieces[stroke].append(Piece(mesh, wire.matrix_world.copy(), _materials(wire)))
    return pieces


def transformed(source: Any, matrix: Any) -> Any:
    """A copy of a mesh whose faces and normals still point outward."""
    mesh = source.copy()
    mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()
    # Smooth normals that Blender worked out anew on a stretched mesh would shade it differently.
    if source.has_custom_normals or (source.normals_domain != "FACE" and not matrix.is_orthogonal):
        normals = _read(source.corner_normals, "vector", np.float32, 3).reshape(-1, 3)
        normals = normals @ np.array(matrix.to_3x3().inverted_safe())
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        _set_normals(mesh, normals[_flipped_corners(source)] if matrix.is_negative else normals)
    mesh.update()
    return mesh


@contextmanager
def showing(objects: list[Any]) -> Iterator[Any]:
    """Blender evaluates and lists only what is visible."""
    context: Any = bpy.context
    context.view_layer.update()
    root = context.scene.collection.objects
    at_root = set(root)
    hidden = [obj for obj in objects if not obj.visible_get()]
    with ExitStack() as restore:
        for obj in [obj for obj in hidden if obj.hide_get()]:
            obj.hide_set(False)
            restore.callback(obj.hide_set, True)
        disabled = [obj for obj in hidden if obj.hide_viewport]
        set_switch("hide_viewport", dict.fromkeys(disabled, False))
        restore.callback(set_switch, "hide_viewport", dict.fromkeys(disabled, True))
        for obj in [obj for obj in hidden if obj not in at_root and not obj.visible_get()]:
            root.link(obj)
            restore.callback(root.unlink, obj)
        yield context.evaluated_depsgraph_get()


def _has_content(shown: Any) -> bool:
    return shown.type == "VOLUME" or (
        shown.type in _CONTENT and len(getattr(shown.data, _CONTENT[shown.type])) > 0
    )


def _plain_data(shown: Any) -> Any:
    source = shown.original
    if source.type == shown.type and not source.modifiers and not getattr(source.data, "shape_keys", None):
        return source.data
    data = bpy.data.meshes.new_from_object(shown) if shown.type == "MESH" else shown.data.copy()
    data.name = source.name
    for index, material in enumerate(data.materials):
        data.materials[index] = material and material.original
    return data


def _materials(shown: Any) -> list[Any]:
    return [slot.material and slot.material.original for slot in shown.material_slots]


def _flipped_corners(mesh: Any) -> Array:
    """A flipped face keeps its first corner, and has the others in reverse."""
    sizes = _read(mesh.polygons, "loop_total", np.int32)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    order: Array = starts + (starts - np.arange(len(starts))) % np.repeat(sizes, sizes)
    return order


def _set_normals(mesh: Any, normals: Array) -> None:
    if CAN_SET_NORMALS:
        if mesh.has_custom_normals:
            mesh.attributes.remove(mesh.attributes["custom_normal"])
        stored = mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        stored.data.foreach_set("vector", normals.astype(np.float32).ravel())
    else:
        mesh.normals_split_custom_set(normals.tolist())


def _read(items: Any, name: str, dtype: Any, width: int = 1) -> Array:
    flat = np.empty(len(items) * width, dtype)
    items.foreach_get(name, flat)
    return flat
