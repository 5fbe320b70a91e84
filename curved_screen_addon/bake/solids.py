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

from ..blender.evaluation import mesh_from, showing
from ..blender.hierarchy import OURS
from ..blender.meshes import integers, store
from ..blender.scratch import Scratch, copy_of
from ..blender.versions import HAS_MANIFOLD_SOLVER
from ..core.arrays import Array
from ..nodes.tracer import Graph, Socket
from .geometry import points_of
from .shells import Shells
from .steps import Steps
from .timeline import add_nodes

T = TypeVar("T")

# Vertices this close are one, as a share of the size.
_WELD = 1e-5
_TRIES = 4
_CREASE = math.radians(40)
# On each face, the number of the operand that it belongs to: a shell with its cavities.
_OPERAND = f"{OURS}operand"


def cut_sheets(mesh: Mesh, planes: list[Array], merge_distance: float) -> Mesh | None:
    """Fits each open shell to the planes: a rim near one moves onto it, and what reaches across is cut off.

    A plane is a row of four that gives a point's distance. Returns None if no shell is changed.
    """
    if not planes or Shells(mesh).is_closed.all():
        return None
    near = _near(mesh)
    mesh = _without_seams(mesh, near)
    shells, edit = Shells(mesh), _edit(mesh)
    is_changed = _snap_rims(edit, np.array(planes), merge_distance, near)
    # Only the elements of a shell are safe to hold while another is cut.
    opened = np.flatnonzero(~shells.is_closed)
    sheets = [_faces(edit, np.flatnonzero(shells.of_face == each)) for each in opened]
    for faces, middle in zip(sheets, shells.middle[opened], strict=True):
        geometry = _distinct(part for face in faces for part in (face, *face.edges, *face.verts))
        for plane in planes:
            *normal, offset = plane / np.linalg.norm(plane[:3])
            side = float(middle @ normal + offset)
            corners = np.array([part.co for part in geometry if isinstance(part, BMVert)])
            # What the plane halves evenly has no side to keep.
            if abs(side) > near and ((corners @ normal + offset) * np.sign(side) < -near).any():
                place, inward = (np.multiply(normal, factor).tolist() for factor in (-offset, side))
                cut = bmesh.ops.bisect_plane(
                    edit, geom=geometry, dist=near, plane_co=place, plane_no=inward, clear_inner=True
                )
                geometry, is_changed = [part for part in cut["geom"] if part.is_valid], True
    return _finish(edit, mesh) if is_changed else None


def _snap_rims(edit: BMesh, planes: Array, merge_distance: float, near: float) -> bool:
    """Moves the open edges' vertices onto the planes that are near, and returns whether any has moved."""
    rim = [vertex for vertex in edit.verts if vertex.is_boundary]
    distances = np.reshape([(*vertex.co[:], 1) for vertex in rim], (-1, 4)) @ planes.T
    has_moved = False
    for vertex, distance in zip(rim, distances, strict=True):
        if (is_near := np.abs(distance) <= merge_distance).any():
            step = Vector(np.linalg.lstsq(planes[is_near, :3], -distance[is_near], rcond=1e-4)[0].tolist())
            vertex.co += step
            has_moved |= step.length > near / 4
    return has_moved


def unite(mesh: Mesh, *, may_cross_itself: bool) -> Steps[Mesh]:
    """Unites the closed shells with Blender's Boolean. Open ones stay as they are, but for their seams.

    Only the exact solver sees a shell cross itself, and it takes minutes over many copies.
    """
    near = _near(mesh)
    mesh = _facing_out(_without_seams(mesh, near))
    shells = Shells(mesh)
    sheets = _without(mesh, shells.faces(shells.is_closed))
    solids = _without(mesh, shells.faces(~shells.is_closed))
    if solids.faces:
        may_cross_itself |= _weld_touching(solids, near)
        united = yield from _best_union(_finish(solids, mesh), near, may_cross_itself=may_cross_itself)
        sheets.from_mesh(united)
    return _finish(sheets, mesh)


def _without_seams(mesh: Mesh, near: float) -> Mesh:
    """Welds the edges that a file such as glTF has split, and the rims that copies share."""
    edges, ends = integers(mesh.loops, "edge_index"), integers(mesh.edges, "vertices", 2)
    rim = np.unique(ends[np.bincount(edges, minlength=len(ends)) == 1])
    edit = _edit(mesh)
    bmesh.ops.remove_doubles(edit, verts=[edit.verts[index] for index in rim.tolist()], dist=near)
    return _finish(edit, mesh)


def _facing_out(mesh: Mesh) -> Mesh:
    """Turns the faces of each closed shell away from the material, which is inward for a cavity."""
    shells, edit = Shells(mesh), _edit(mesh)
    bmesh.ops.recalc_face_normals(edit, faces=_faces(edit, shells.faces(shells.is_closed)))
    is_cavity = np.isin(np.arange(shells.count), list(shells.cavities()))
    bmesh.ops.reverse_faces(edit, faces=_faces(edit, shells.faces(is_cavity)))
    return _finish(edit, mesh)


def _without(mesh: Mesh, faces: list[int]) -> BMesh:
    edit = _edit(mesh)
    bmesh.ops.delete(edit, geom=[*_faces(edit, faces)], context="FACES")
    return edit


def planes_of(operations: list[Matrix]) -> list[Array]:
    """Returns the plane of each reflection: a normal, and the offset that makes the plane's points zero."""
    planes = []
    for each in map(np.array, operations):
        if np.allclose(each @ each, np.eye(4), atol=1e-5) and np.isclose(np.trace(each), 2, atol=1e-5):
            rows = np.eye(4) - each
            planes.append(rows[np.abs(rows[:, :3]).sum(axis=1).argmax()])
    return planes


def _weld_touching(edit: BMesh, near: float) -> bool:
    """Joins solids that lie face to face, and returns whether any did. Rounding would hide that from a Boolean."""
    twins = bmesh.ops.find_doubles(edit, verts=edit.verts[:], dist=near)["targetmap"]
    for vertex, twin in twins.items():
        vertex.co = twin.co
    paired = {*twins, *twins.values()}
    stacks: dict[frozenset[BMVert], list[BMFace]] = defaultdict(list)
    for face in _distinct(face for vertex in edit.verts if vertex in paired for face in vertex.link_faces):
        stacks[frozenset(twins.get(vertex, vertex) for vertex in face.verts)].append(face)
    inner = [face for stack in stacks.values() if _is_face_to_face(stack) for face in stack]
    rim = _distinct(vertex for face in inner for vertex in face.verts)
    bmesh.ops.delete(edit, geom=[*inner], context="FACES")
    bmesh.ops.remove_doubles(edit, verts=[vertex for vertex in rim if vertex.is_valid], dist=near)
    return bool(inner)


def _is_face_to_face(stack: list[BMFace]) -> bool:
    return len(stack) == 2 and stack[0].normal.dot(stack[1].normal) < 0


def _best_union(mesh: Mesh, near: float, *, may_cross_itself: bool) -> Steps[Mesh]:
    """Unites the shells. Where images that meet edge on edge trip the solver, it moves them a hair and retries."""
    shells = Shells(mesh)
    cavities, operands = shells.cavities(), np.arange(shells.count)
    operands[list(cavities)] = [around[0] for around in cavities.values()]
    is_nested = any(len(around) > 1 for around in cavities.values())
    is_tangled = is_nested or (may_cross_itself and shells.crosses_itself())
    if not is_tangled and not shells.boxes_meet(operands, near):
        return mesh
    store(mesh, _OPERAND, "INT", "FACE", operands[shells.of_face])
    tries = []
    for seed in range(_TRIES):
        yield f"Uniting {len(mesh.polygons):,} faces"
        moved = _shaken(mesh, shells, near * 2**seed, seed) if seed else mesh
        # The quick solver gives nothing for solids that share an edge.
        if not (united := _union(moved, is_exact=is_tangled or not HAS_MANIFOLD_SOLVER)).polygons:
            united = _union(moved, is_exact=True)
        yield "Removing slivers"
        united = _cleaned(united, near / 100 if seed else near, near, is_hollow=bool(cavities))
        tries.append((_faults(united), seed, united))
        if not any(tries[-1][0]):
            break
    return min(tries)[2]


def _shaken(mesh: Mesh, shells: Shells, reach: float, seed: int) -> Mesh:
    shifts = np.random.default_rng(seed).uniform(-reach, reach, (shells.count, 3))
    shaken, points = copy_of(mesh), shells.points.copy()
    points[shells.triangles] += shifts[shells.of_triangle, None]
    shaken.vertices.foreach_set("co", points.astype(np.float32).ravel())
    shaken.update()
    return shaken


def _faults(mesh: Mesh) -> tuple[int, int]:
    """Counts the edges that don't have two faces: in Blender, and for a slicer, which gets triangles and welds them."""
    places = np.unique(points_of(mesh), axis=0, return_inverse=True)[1].ravel()
    corners = places[integers(mesh.loop_triangles, "vertices", 3)]
    sides = np.sort([corners, np.roll(corners, 1, axis=1)], axis=0)
    welded = np.unique(sides[0] * len(places) + sides[1], return_counts=True)[1]
    return int((np.bincount(integers(mesh.loops, "edge_index")) != 2).sum()), int((welded != 2).sum())


def _union(mesh: Mesh, *, is_exact: bool) -> Mesh:
    with Scratch() as scratch:
        obj = scratch.add(bpy.data.objects.new("Union", mesh))
        if is_exact:
            modifier = cast(BooleanModifier, obj.modifiers.new("Union", "BOOLEAN"))
            modifier.operation, modifier.operand_type, modifier.solver = "UNION", "COLLECTION", "EXACT"
        else:
            add_nodes(scratch, {obj: 0}, _unite_operands)
        with showing([obj]) as depsgraph:
            return mesh_from(obj.evaluated_get(depsgraph), obj)


def _unite_operands(graph: Graph, mesh: Socket) -> Socket:
    groups = {0: mesh, "Group ID": graph.attribute(_OPERAND, "INT")}
    operands = graph.add("GeometryNodeSplitToInstances", groups, domain="FACE")
    return graph.add("GeometryNodeMeshBoolean", {0: operands}, operation="UNION", solver="MANIFOLD")


def _cleaned(mesh: Mesh, shortest: float, thinnest: float, *, is_hollow: bool) -> Mesh:
    """Removes the slivers that crossings leave, and marks the seams sharp. Voids go too, unless a part was hollow."""
    edit = _edit(mesh)
    _collapse_short_edges(edit, shortest)
    _triangulate(edit)
    _collapse_short_edges(edit, shortest)
    mesh = _finish(edit, mesh)
    shells = Shells(mesh)
    volume = np.abs(shells.volume) if is_hollow else shells.volume
    edit = _without(mesh, shells.faces(volume <= thinnest * shells.area))
    edit.normal_update()
    # Where the surface touches itself, a slicer would weld it into a pinch.
    for vertex in bmesh.ops.find_doubles(edit, verts=edit.verts[:], dist=shortest / 10)["targetmap"]:
        vertex.co -= vertex.normal * thinnest
    for edge in [edge for edge in edit.edges if edge.calc_face_angle(0.0) >= _CREASE]:
        edge.smooth = False
    return _finish(edit, mesh)


def _triangulate(edit: BMesh) -> None:
    """Triangulates the faces. Where two are cut along the same line, one cut gets a vertex in its middle."""
    polygons = [face for face in edit.faces if len(face.verts) > 3]
    origins = bmesh.ops.triangulate(edit, faces=polygons)["face_map"]
    for edge in [edge for edge in edit.edges if len(edge.link_faces) > 2]:
        for pair in combinations(edge.link_faces[:], 2):
            is_left = all(face.is_valid for face in pair) and len(edge.link_faces) > 2
            if is_left and len({origins.get(face, face) for face in pair}) == 1:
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
        for edge in [edge for edge in edit.edges if edge.calc_length() < near]:
            first, second = ({end for each in own.link_edges for end in each.verts} for own in edge.verts)
            beside = {vertex for face in edge.link_faces if len(face.verts) == 3 for vertex in face.verts}
            shared = set(edge.verts[0].link_faces).intersection(edge.verts[1].link_faces)
            is_safe = first & second <= beside.union(edge.verts) and len(shared) == 2
            if is_safe and taken.isdisjoint(first | second):
                chosen.append(edge)
                taken |= first | second
        if not chosen:
            return
        bmesh.ops.collapse(edit, edges=chosen, uvs=True)


def _distinct(elements: Iterable[T]) -> list[T]:
    """Drops repeats, and keeps the order. A set's order follows addresses in memory, and differs from run to run."""
    return list(dict.fromkeys(elements))


def _faces(edit: BMesh, indices: Iterable[int]) -> list[BMFace]:
    return [edit.faces[index] for index in indices]


def _near(mesh: Mesh) -> float:
    return _WELD * float(np.abs(points_of(mesh)).max(initial=0))


def _edit(mesh: Mesh) -> BMesh:
    edit = bmesh.new()
    edit.from_mesh(mesh)
    edit.verts.ensure_lookup_table()
    edit.faces.ensure_lookup_table()
    return edit


def _finish(edit: BMesh, like: Mesh) -> Mesh:
    mesh = copy_of(like)
    edit.to_mesh(mesh)
    edit.free()
    return mesh
