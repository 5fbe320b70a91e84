"""A screen's display alone, as the meshes that media servers and engines take."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ..bake.export_copy import placement
from ..blender.evaluation import mesh_from, showing
from ..blender.meshes import integers, items_of, read, set_normals, store, transform, vectors
from ..blender.scratch import claim, copy_of
from ..core.arrays import Array
from ..core.canvas import Orientation
from ..core.errors import CurvedScreenError
from ..screen.groups.screen_mesh import UV_MAP, display_uv_map
from ..screen.measures import Measures
from ..screen.model import display_faces

# Normals ride in a plain attribute while faces are deleted and welded.
_NORMAL = "curved_screen_normal"
# What 32 bits lose of a UV.
_SLACK = 5e-7


class Faces(NamedTuple):
    """The UVs of each face's middle, and of its lower left and upper right."""

    middle: Array
    low: Array
    high: Array


def display_sheet(screen: Measures, in_place: bool) -> Mesh:
    return display_sheets({screen: Orientation()}, in_place)[0]


def display_sheets(screens: Mapping[Measures, Orientation], in_place: bool, scale: float = 1) -> list[Mesh]:
    """Makes a mesh of each display: connected, with no materials, and one UV map that its orientation flips.

    All are read first, as each new mesh makes Blender work through the whole scene when it is next asked.
    """
    if any(screen.object.mode != "OBJECT" for screen in screens):
        raise CurvedScreenError("Meshes are exported in Object Mode")
    with showing(objects := [screen.object for screen in screens]) as depsgraph:
        matrices = [Matrix.Scale(scale, 4) @ placement(obj, in_place) for obj in objects]
        meshes = [mesh_from(obj.evaluated_get(depsgraph), obj) for obj in objects]
    return list(map(_sheet, objects, meshes, matrices, screens.values()))


def _sheet(obj: Object, mesh: Mesh, matrix: Matrix, orientation: Orientation) -> Mesh:
    is_display = display_faces(mesh, obj)
    if not is_display.any():
        raise CurvedScreenError(f'"{obj.name}" shows no display: check its modifiers')
    mesh.materials.clear()
    kept = display_uv_map(mesh)
    for name in [layer.name for layer in mesh.uv_layers if layer.name != kept]:
        mesh.uv_layers.remove(mesh.uv_layers[name])
    mesh.uv_layers[0].name = UV_MAP
    if orientation.flip_u or orientation.flip_v:
        mesh.uv_layers[UV_MAP].uv.foreach_set("vector", orientation.flipped_uv(uv_of(mesh)).ravel())
    transform(mesh, matrix)
    return part_of(mesh, is_display)


def part_of(mesh: Mesh, is_kept: Array) -> Mesh:
    """Makes a mesh of these faces, welded, and shaded as they were."""
    part = copy_of(mesh)
    with _edited(part) as edit:
        others = [face for face, keep in zip(edit.faces, is_kept.tolist(), strict=True) if not keep]
        bmesh.ops.delete(edit, geom=others, context="FACES")  # type: ignore[arg-type]
    return part


def cut_at(mesh: Mesh, boxes: Array) -> None:
    """Cuts the faces that lie across the edge of a box. Each box is its lower left and upper right, in UV."""
    faces = faces_of(mesh)
    lines = [
        (axis, at)
        for axis in (0, 1)
        for at in np.unique(boxes[..., axis]).tolist()
        if ((faces.low[:, axis] < at - _SLACK) & (at + _SLACK < faces.high[:, axis])).any()
    ]
    if not lines:
        return
    with _edited(mesh) as edit:
        # Each face is laid on its UVs, where the cuts are straight, and its vertices carry their places along.
        bmesh.ops.split_edges(edit, edges=edit.edges[:])
        place, uv = edit.verts.layers.float_vector.new("Place"), edit.loops.layers.uv[UV_MAP]
        for vertex in edit.verts:
            vertex[place] = vertex.co
            vertex.co = vertex.link_loops[0][uv].uv.to_3d()
        for axis, at in lines:
            normal = np.identity(3)[axis]
            everything = [*edit.verts, *edit.edges, *edit.faces]
            bmesh.ops.bisect_plane(edit, geom=everything, dist=_SLACK, plane_co=normal * at, plane_no=normal)
        for vertex in edit.verts:
            vertex.co = vertex[place]
        edit.verts.layers.float_vector.remove(place)


@contextmanager
def _edited(part: Mesh) -> Iterator[bmesh.types.BMesh]:
    """Opens a mesh for editing. Afterwards it is welded, and shaded as it was."""
    normals = vectors(part.corner_normals, "vector")
    if custom := part.attributes.get("custom_normal"):
        part.attributes.remove(custom)
    store(part, _NORMAL, "FLOAT_VECTOR", "CORNER", normals)
    edit = bmesh.new()
    edit.from_mesh(part)
    yield edit
    reach = float(np.abs(vectors(part.vertices, "co")).max())
    bmesh.ops.remove_doubles(edit, verts=edit.verts[:], dist=reach * 1e-6)
    edit.to_mesh(part)
    edit.free()
    normals = vectors(items_of(part, _NORMAL), "vector")
    part.attributes.remove(part.attributes[_NORMAL])
    if read(part.polygons, "use_smooth", dtype=bool).any():
        set_normals(part, normals)


def uv_of(mesh: Mesh) -> Array:
    return read(mesh.uv_layers[UV_MAP].uv, "vector", 2)


def faces_of(mesh: Mesh) -> Faces:
    starts, uv = integers(mesh.polygons, "loop_start"), uv_of(mesh)
    low, high = np.minimum.reduceat(uv, starts), np.maximum.reduceat(uv, starts)
    return Faces((low + high) / 2, low, high)


def named(name: str, mesh: Mesh) -> Object:
    mesh.name = name
    return claim(bpy.data.objects.new(name, mesh))
