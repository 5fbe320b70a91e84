"""Makes a joined mesh fit to print: sheets are cut at the mirror planes and welded, and solids are united."""

from typing import cast

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh, BMFace
from bpy.types import BooleanModifier, Mesh
from mathutils import Matrix, Vector

from ..core.arrays import Array
from ..host.evaluation import showing
from ..host.plain import mesh_from
from .geometry import points_of

# Vertices this close are one, as a share of the size.
_WELD = 1e-5


def cut_sheet(mesh: Mesh, into_parent: Matrix, operations: list[Matrix]) -> Mesh | None:
    """Each open part keeps the side of each plane that its middle is on. None if no plane cuts any."""
    edit, is_cut, near = _edit(mesh), False, _near(mesh)
    # A plane is a row of four, so it goes into the mesh's space by the transpose.
    planes = [plane @ np.array(into_parent) for plane in _planes(operations)]
    for faces in (each for each in _parts(edit) if not _is_closed(each)):
        middle = sum((face.calc_center_median() * face.calc_area() for face in faces), Vector())
        middle /= sum(face.calc_area() for face in faces) or 1
        geometry = list({part for face in faces for part in (face, *face.edges, *face.verts)})
        for plane in planes:
            normal, offset = Vector(plane[:3]).normalized(), plane[3] / np.linalg.norm(plane[:3])
            side = normal.dot(middle) + offset
            corners = (part.co for part in geometry if isinstance(part, bmesh.types.BMVert))
            # What the plane halves evenly has no side to keep.
            if abs(side) > near and any(
                (normal.dot(each) + offset) * np.sign(side) < -near for each in corners
            ):
                cut = bmesh.ops.bisect_plane(
                    edit,
                    geom=geometry,
                    dist=near,
                    plane_co=normal * -offset,
                    plane_no=normal * side,
                    clear_inner=True,
                )
                geometry, is_cut = [part for part in cut["geom"] if part.is_valid], True
    return _finish(edit, mesh) if is_cut else None


def unite(mesh: Mesh) -> Mesh:
    """By Blender's exact Boolean. Sheets stay as they are, but for their seams."""
    edit, near = _edit(mesh), _near(mesh)
    bmesh.ops.remove_doubles(edit, verts=[each for each in edit.verts if each.is_boundary], dist=near)
    solids = [faces for faces in _parts(edit) if _is_closed(faces)]
    bmesh.ops.recalc_face_normals(edit, faces=[face for faces in solids for face in faces])
    _close_gaps(edit, solids, near)
    sheets = edit.copy()
    for part, is_solid in ((edit, True), (sheets, False)):
        others = [face for faces in _parts(part) if _is_closed(faces) != is_solid for face in faces]
        bmesh.ops.delete(part, geom=others, context="FACES")
    if edit.faces:
        sheets.from_mesh(_welded(_union(_finish(edit, mesh)), near))
    return _finish(sheets, mesh)


def _planes(operations: list[Matrix]) -> list[Array]:
    """Of the reflections: a normal, and the offset that makes the plane's points zero."""
    planes = []
    for each in map(np.array, operations):
        if np.allclose(each @ each, np.eye(4), atol=1e-5) and np.isclose(np.trace(each), 2, atol=1e-5):
            rows = np.eye(4) - each
            planes.append(rows[np.abs(rows[:, :3]).sum(axis=1).argmax()])
    return planes


def _close_gaps(edit: BMesh, solids: list[list[BMFace]], near: float) -> None:
    """Solids that only touch on a plane, where rounding would leave the Boolean a hair of a gap."""
    corners = list({vertex for faces in solids for face in faces for vertex in face.verts})
    twins = bmesh.ops.find_doubles(edit, verts=corners, dist=near)["targetmap"]
    for vertex, twin in twins.items():
        vertex.co = twin.co


def _union(mesh: Mesh) -> Mesh:
    obj = bpy.data.objects.new("Union", mesh)
    modifier = cast(BooleanModifier, obj.modifiers.new("Union", "BOOLEAN"))
    modifier.operation, modifier.operand_type, modifier.solver = "UNION", "COLLECTION", "EXACT"
    with showing([obj]) as depsgraph:
        united = mesh_from(obj.evaluated_get(depsgraph), obj)
    bpy.data.objects.remove(obj)
    return united


def _welded(mesh: Mesh, near: float) -> Mesh:
    """Without the slivers that crossings on a plane leave, unless removing them would open it."""
    edit = _edit(mesh)
    bmesh.ops.dissolve_degenerate(edit, edges=edit.edges[:], dist=near)
    bmesh.ops.remove_doubles(edit, verts=edit.verts[:], dist=near)
    return _finish(edit, mesh) if all(edge.is_contiguous for edge in edit.edges) else mesh


def _parts(edit: BMesh) -> list[list[BMFace]]:
    seen: set[BMFace] = set()
    parts = []
    for start in edit.faces:
        if start not in seen:
            seen.add(start)
            parts.append(faces := [start])
            for face in faces:
                new = {other for edge in face.edges for other in edge.link_faces} - seen
                seen |= new
                faces += new
    return parts


def _is_closed(faces: list[BMFace]) -> bool:
    return all(len(edge.link_faces) % 2 == 0 for face in faces for edge in face.edges)


def _near(mesh: Mesh) -> float:
    return _WELD * float(np.abs(points_of(mesh)).max(initial=0))


def _edit(mesh: Mesh) -> BMesh:
    edit = bmesh.new()
    edit.from_mesh(mesh)
    return edit


def _finish(edit: BMesh, like: Mesh) -> Mesh:
    mesh = cast(Mesh, like.copy())
    edit.to_mesh(mesh)
    edit.free()
    return mesh
