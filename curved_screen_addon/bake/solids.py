"""Makes a joined mesh fit to print: sheets are cut at the mirror planes and welded, and solids are united."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import TypeVar, cast

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh, BMFace, BMVert
from bpy.types import BooleanModifier, Mesh
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ..blender.evaluation import mesh_from, showing
from ..blender.meshes import read
from ..blender.scratch import Scratch, copy_of
from ..blender.versions import HAS_MANIFOLD_SOLVER
from ..core.arrays import Array
from ..nodes.tracer import Graph, Socket
from .geometry import points_of
from .timeline import add_nodes

T = TypeVar("T")

# Vertices this close are one, as a share of the size.
_WELD = 1e-5
_TRIES = 4
_CREASE = math.radians(40)


def cut_sheet(mesh: Mesh, into_parent: Matrix, operations: list[Matrix]) -> Mesh | None:
    """Cuts each open part at the planes, and keeps the side that its middle is on. Returns None if nothing is cut."""
    edit, is_cut, near = _edit(mesh), False, _near(mesh)
    # A plane is a row of four, so it goes into the mesh's space by the transpose.
    planes = [plane @ np.array(into_parent) for plane in _planes(operations)]
    for faces in (each for each in _parts(edit) if not _is_closed(each)):
        middle = sum((face.calc_center_median() * face.calc_area() for face in faces), Vector())
        middle /= sum(face.calc_area() for face in faces) or 1
        geometry = _distinct(part for face in faces for part in (face, *face.edges, *face.verts))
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


def unite(mesh: Mesh, may_cross_itself: bool) -> Mesh:
    """Unites the solids with Blender's Boolean. Sheets stay as they are, but for their seams.

    Only the exact solver sees a solid cross itself, and it takes minutes over many copies.
    """
    edit, near = _edit(mesh), _near(mesh)
    bmesh.ops.remove_doubles(edit, verts=[each for each in edit.verts if each.is_boundary], dist=near)
    solids = [faces for faces in _parts(edit) if _is_closed(faces)]
    bmesh.ops.recalc_face_normals(edit, faces=[face for faces in solids for face in faces])
    edit.normal_update()
    if _weld_touching(edit, solids, near):
        may_cross_itself = may_cross_itself or _crosses_itself(edit)
    sheets = edit.copy()
    for part, is_solid in ((edit, True), (sheets, False)):
        others = [face for faces in _parts(part) if _is_closed(faces) != is_solid for face in faces]
        bmesh.ops.delete(part, geom=[*others], context="FACES")
    if edit.faces:
        sheets.from_mesh(_best_union(_finish(edit, mesh), near, may_cross_itself or not HAS_MANIFOLD_SOLVER))
    return _finish(sheets, mesh)


def _planes(operations: list[Matrix]) -> list[Array]:
    """Returns the plane of each reflection: a normal, and the offset that makes the plane's points zero."""
    planes = []
    for each in map(np.array, operations):
        if np.allclose(each @ each, np.eye(4), atol=1e-5) and np.isclose(np.trace(each), 2, atol=1e-5):
            rows = np.eye(4) - each
            planes.append(rows[np.abs(rows[:, :3]).sum(axis=1).argmax()])
    return planes


def _weld_touching(edit: BMesh, solids: list[list[BMFace]], near: float) -> bool:
    """Joins solids that lie face to face, and returns whether any did. Rounding would hide that from a Boolean."""
    faces = [face for solid in solids for face in solid]
    corners = _distinct(vertex for face in faces for vertex in face.verts)
    twins = bmesh.ops.find_doubles(edit, verts=corners, dist=near)["targetmap"]
    for vertex, twin in twins.items():
        vertex.co = twin.co
    stacks: dict[frozenset[BMVert], list[BMFace]] = defaultdict(list)
    for face in faces:
        stacks[frozenset(twins.get(vertex, vertex) for vertex in face.verts)].append(face)
    inner = [face for stack in stacks.values() if _is_face_to_face(stack) for face in stack]
    if not inner:
        return False
    rim = _distinct(vertex for face in inner for vertex in face.verts)
    bmesh.ops.delete(edit, geom=[*inner], context="FACES")
    bmesh.ops.remove_doubles(edit, verts=[vertex for vertex in rim if vertex.is_valid], dist=near)
    return True


def _is_face_to_face(stack: list[BMFace]) -> bool:
    return len(stack) == 2 and stack[0].normal.dot(stack[1].normal) < 0


def _crosses_itself(edit: BMesh) -> bool:
    """Tells whether any one part does."""
    edit.faces.index_update()
    part_of = {face.index: number for number, faces in enumerate(_parts(edit)) for face in faces}
    tree = BVHTree.FromBMesh(edit)
    return any(part_of[first] == part_of[second] for first, second in tree.overlap(tree))


def _best_union(mesh: Mesh, near: float, is_exact: bool) -> Mesh:
    """Unites the parts. Where images that meet edge on edge trip the solver, it moves them a hair and retries."""
    tries = []
    for seed in range(_TRIES):
        moved = _shaken(mesh, near * 2**seed, seed) if seed else mesh
        # The quick solver gives nothing for solids that share an edge.
        if not (united := _union(moved, is_exact)).polygons:
            united = _union(moved, is_exact=True)
        united = _welded(united, near / 100 if seed else near, near)
        tries.append((_faults(united), seed, united))
        if not any(tries[-1][0]):
            break
    return min(tries)[2]


def _shaken(mesh: Mesh, reach: float, seed: int) -> Mesh:
    edit, chance = _edit(mesh), np.random.default_rng(seed)
    for faces in _parts(edit):
        shift = Vector(chance.uniform(-reach, reach, 3).tolist())
        for vertex in {vertex for face in faces for vertex in face.verts}:
            vertex.co += shift
    return _finish(edit, mesh)


def _faults(mesh: Mesh) -> tuple[int, int]:
    """Counts the edges that don't have two faces: in Blender, and for a slicer, which gets triangles and welds them."""
    places = np.unique(points_of(mesh), axis=0, return_inverse=True)[1].ravel()
    corners = places[read(mesh.loop_triangles, "vertices", 3, np.int32)]
    sides = np.sort([corners, np.roll(corners, 1, axis=1)], axis=0)
    counts = (
        np.bincount(read(mesh.loops, "edge_index", dtype=np.int32)),
        np.unique(sides[0] * len(places) + sides[1], return_counts=True)[1],
    )
    return int((counts[0] != 2).sum()), int((counts[1] != 2).sum())


def _union(mesh: Mesh, is_exact: bool) -> Mesh:
    with Scratch() as scratch:
        obj = scratch.add(bpy.data.objects.new("Union", mesh))
        if is_exact:
            modifier = cast(BooleanModifier, obj.modifiers.new("Union", "BOOLEAN"))
            modifier.operation, modifier.operand_type, modifier.solver = "UNION", "COLLECTION", "EXACT"
        else:
            add_nodes(scratch, {obj: 0}, _unite_islands)
        with showing([obj]) as depsgraph:
            return mesh_from(obj.evaluated_get(depsgraph), obj)


def _unite_islands(graph: Graph, mesh: Socket) -> Socket:
    groups = {0: mesh, "Group ID": graph.add("GeometryNodeInputMeshIsland")}
    islands = graph.add("GeometryNodeSplitToInstances", groups, domain="FACE")
    return graph.add("GeometryNodeMeshBoolean", {0: islands}, operation="UNION", solver="MANIFOLD")


def _welded(mesh: Mesh, shortest: float, thinnest: float) -> Mesh:
    """Removes the slivers and cavities that crossings leave, and marks the seams sharp."""
    edit = _edit(mesh)
    _collapse_short_edges(edit, shortest)
    _triangulate(edit)
    _collapse_short_edges(edit, shortest)
    edit.normal_update()
    flakes = [face for faces in _parts(edit) if _thickness(faces) < thinnest for face in faces]
    bmesh.ops.delete(edit, geom=[*flakes], context="FACES")
    # Where the surface touches itself, a slicer would weld it into a pinch.
    for vertex in bmesh.ops.find_doubles(edit, verts=edit.verts[:], dist=shortest / 10)["targetmap"]:
        vertex.co -= vertex.normal * thinnest
    for edge in edit.edges:
        edge.smooth &= edge.calc_face_angle(0.0) < _CREASE
    return _finish(edit, mesh)


def _triangulate(edit: BMesh) -> None:
    """Triangulates the faces. Where two are cut along the same line, one cut gets a vertex in its middle."""
    origins = bmesh.ops.triangulate(edit, faces=[face for face in edit.faces if len(face.verts) > 3])[
        "face_map"
    ]
    for edge in [edge for edge in edit.edges if len(edge.link_faces) > 2]:
        for pair in combinations(edge.link_faces[:], 2):
            is_cut = (
                all(face.is_valid for face in pair) and len({origins.get(face, face) for face in pair}) == 1
            )
            if is_cut and len(edge.link_faces) > 2:
                middle = edit.verts.new((edge.verts[0].co + edge.verts[1].co) / 2, edge.verts[0])
                for face in pair:
                    for end in edge.verts:
                        half = edit.faces.new([middle if each == end else each for each in face.verts], face)
                        half.copy_from_face_interp(face, False)
                        origins[half] = origins.get(face, face)
                    edit.faces.remove(face)


def _collapse_short_edges(edit: BMesh, near: float) -> None:
    """Collapses short edges, a few apart from each other at a time. Merge by Distance would pinch the surface."""
    while True:
        chosen, taken = [], set[BMVert]()
        for edge in (edge for edge in edit.edges if edge.calc_length() < near):
            first, second = (
                {end for each in vertex.link_edges for end in each.verts} for vertex in edge.verts
            )
            beside = {vertex for face in edge.link_faces if len(face.verts) == 3 for vertex in face.verts}
            shared = set(edge.verts[0].link_faces).intersection(edge.verts[1].link_faces)
            if (
                first & second <= beside.union(edge.verts)
                and len(shared) == 2
                and taken.isdisjoint(first | second)
            ):
                chosen.append(edge)
                taken |= first | second
        if not chosen:
            return
        bmesh.ops.collapse(edit, edges=chosen, uvs=True)


def _thickness(faces: list[BMFace]) -> float:
    """Returns a closed part's volume over its area. That of a cavity is negative."""
    start, area = faces[0].verts[0].co, sum(face.calc_area() for face in faces)
    volume = sum((face.verts[0].co - start).dot(face.normal) * face.calc_area() for face in faces) / 3
    return volume / (area or 1)


def _parts(edit: BMesh) -> list[list[BMFace]]:
    seen: set[BMFace] = set()
    parts = []
    for start in edit.faces:
        if start not in seen:
            seen.add(start)
            parts.append(faces := [start])
            for face in faces:
                new = _distinct(
                    other for edge in face.edges for other in edge.link_faces if other not in seen
                )
                seen.update(new)
                faces += new
    return parts


def _distinct(elements: Iterable[T]) -> list[T]:
    """Drops repeats, and keeps the order. A set's order follows addresses in memory, and differs from run to run."""
    return list(dict.fromkeys(elements))


def _is_closed(faces: list[BMFace]) -> bool:
    return all(len(edge.link_faces) % 2 == 0 for face in faces for edge in face.edges)


def _near(mesh: Mesh) -> float:
    return _WELD * float(np.abs(points_of(mesh)).max(initial=0))


def _edit(mesh: Mesh) -> BMesh:
    edit = bmesh.new()
    edit.from_mesh(mesh)
    return edit


def _finish(edit: BMesh, like: Mesh) -> Mesh:
    mesh = copy_of(like)
    edit.to_mesh(mesh)
    edit.free()
    return mesh
