"""Bakes a hierarchy into one mesh, as it is on this frame."""

from collections import Counter, defaultdict

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Object
from mathutils import Matrix

from ..blender.context import RENDER_SETTINGS, metres_per_unit
from ..blender.hierarchy import OURS, ancestors
from ..blender.meshes import mesh_of, read, set_normals, transform, vectors
from ..blender.pointers import pointers, users_of
from ..blender.scratch import Scratch, claim, copy_of
from ..blender.ui import counted
from ..blender.versions import HAS_MANIFOLD_SOLVER, all_curves
from ..core.arrays import transformed
from ..core.errors import CurvedScreenError
from ..mirror.hue import turn_hue
from . import replay, solids
from .geometry import points_of
from .hand_over import Memberships
from .layers import keep_rendered_layers, share_layers
from .materials import assign_display_materials, assign_stroke_materials
from .motion import has_own_constraints
from .pencil import layers_of
from .results import Outcome
from .sampling import has_surface
from .shader_inputs import PER_OBJECT, Variants, store_coordinates, with_object_info
from .shapes import key_of
from .snapshot import MeshPart, Mirroring, Snapshot, snapshot
from .sources import Hierarchy
from .steps import Steps

# A million take about 1 GB.
MOST_VERTICES = 5_000_000


def join_hierarchy(
    hierarchy: Hierarchy, *, replace: bool, bisect: bool, merge_distance: float | None
) -> Steps[Outcome]:
    root = hierarchy.root
    mirrored = {obj for mirror in hierarchy.mirrors.values() for obj in mirror.mirrored}
    if any(obj.type == "LIGHT" for obj in mirrored & hierarchy.shown):
        raise CurvedScreenError(
            f"A mesh can't hold the lamps that \"{root.name}\" mirrors: turn off Join, or the mirror's Lights"
        )
    own = [obj for obj in hierarchy.others if obj.data and has_surface(obj) and not obj.library]
    hierarchy = hierarchy._replace(others=own).with_left_out(set(hierarchy.mirrors))
    sources, memberships = hierarchy.sources, Memberships(hierarchy.sources)
    still = snapshot(hierarchy, None)
    if not still.shapes:
        raise CurvedScreenError(f'"{root.name}" renders nothing to join')
    assign_display_materials(still.shapes)
    _require_few_vertices(_vertex_count(still))
    share_layers(list(dict.fromkeys(part.mesh for part in still.parts())))
    mesh = yield from _assemble(still, _merge_distance(still, merge_distance) if bisect else None)
    obj = claim(bpy.data.objects.new(f"{root.name} Baked", mesh))
    mesh_of(obj).name, obj.parent = obj.name, root
    # The result takes its collections, and what an object has only once, from a source that is in sight.
    first = max(still.shapes, key=lambda source: source.visible_get())
    for name in ("color", *RENDER_SETTINGS):
        setattr(obj, name, getattr(first, name))
    assign_stroke_materials([obj])
    memberships.pass_on({first: [obj]})
    merged = _merged(sources, set(still.shapes), obj) if replace else set()
    if root in merged:
        _take_place(obj, root)
    hidden = {
        source: [obj] if source == first else []
        for source in sources
        if source not in merged and (source.data or source.is_instancer)
    }
    return Outcome([obj], hidden, merged)


def _take_place(obj: Object, root: Object) -> None:
    for name in (
        "parent",
        "parent_type",
        "parent_bone",
        "parent_vertices",
        "matrix_parent_inverse",
        "matrix_basis",
    ):
        setattr(obj, name, getattr(root, name))


def _vertex_count(still: Snapshot) -> int:
    counts: Counter[Mirroring] = Counter()
    for part in still.parts():
        counts[still.mirroring(part.source)] += len(part.mesh.vertices)
    return sum(count * len(still.copies(mirroring)) for mirroring, count in counts.items())


def _merge_distance(still: Snapshot, given: float | None) -> float:
    """Returns the distance that was given, or else a millimetre, or a hundredth of a model under ten centimetres."""
    if given is not None:
        return given
    points = [transformed(points_of(part.mesh), np.array(part.matrix)) for part in still.parts()]
    size = np.ptp(corners, axis=0).max() if len(corners := np.vstack([np.empty((0, 3)), *points])) else 0
    return min(0.001 / metres_per_unit(), float(size) / 100)


class _Palette:
    """The materials of the joined mesh. Each part's faces are renumbered to them."""

    def __init__(self) -> None:
        self.materials: list[Material | None] = []
        self._renumbered: set[Mesh] = set()
        self._turned: dict[tuple[ID, float], ID] = {}

    def take(self, mesh: Mesh, materials: list[Material | None]) -> None:
        if mesh in self._renumbered:
            return
        self._renumbered.add(mesh)
        materials, known = materials or [None], self.materials
        used = read(mesh.polygons, "material_index", dtype=np.int32).clip(0, len(materials) - 1)
        known += [each for each in dict.fromkeys(materials[i] for i in np.unique(used)) if each not in known]
        places = np.array([known.index(each) if each in known else 0 for each in materials], np.int32)
        mesh.polygons.foreach_set("material_index", places[used])

    def give(self, mesh: Mesh) -> Mesh:
        if any(self.materials):
            for material in self.materials:
                mesh.materials.append(material)
        return mesh

    def turned(self, mesh: Mesh, hues: set[float]) -> dict[float, Mesh]:
        """Returns a copy of the mesh for each turn of hue."""
        meshes = {}
        with Scratch() as scratch:
            for hue in sorted(hues):
                obj = scratch.add(bpy.data.objects.new("Turned", self.give(copy_of(mesh))))
                turn_hue(obj, hue, self._turned)
                meshes[hue] = mesh_of(obj)
                self.take(meshes[hue], [slot.material for slot in obj.material_slots])
        return meshes


def _assemble(still: Snapshot, merge_distance: float | None) -> Steps[Mesh]:
    """Makes the mesh in the root's space, a solid if there is a merge distance. Parts with like copies go together."""
    bisect = merge_distance is not None
    root, mirrors, palette = still.hierarchy.root, still.hierarchy.mirrors, _Palette()
    world, into_root = still.worlds[root], still.worlds[root].inverted_safe()
    variants = Variants(is_joined=True)
    groups: dict[tuple[Mirroring, frozenset[str], int | None], list[MeshPart]] = defaultdict(list)
    for number, part in enumerate(still.parts()):
        names = set[str]().union(*map(variants.inputs_of, part.materials))
        store_coordinates(part.mesh, names)
        palette.take(part.mesh, [variants.of(each, names) for each in part.materials])
        mesh, mirroring = part.mesh, still.mirroring(part.source)
        if merge_distance is not None:
            yield f'Cutting "{part.source.name}"'
            mesh = _cut(part, still, merge_distance)
        if mesh != part.mesh:
            # What is left of a symmetric part needs all of its copies.
            mirroring = tuple((parent, frozenset()) for parent, _ in mirroring)
        # A part that reads Object Info goes alone, since each of its copies has values of its own.
        info = frozenset(names.intersection(PER_OBJECT))
        groups[mirroring, info, number if info else None].append(part._replace(mesh=mesh))
    placed = []
    for (mirroring, info, _), parts in groups.items():
        yield f"Joining {counted(len(parts), 'part')}"
        mesh, copies = (
            _joined([(each.mesh, into_root @ each.matrix) for each in parts]),
            still.copies(mirroring),
        )
        if bisect and HAS_MANIFOLD_SOLVER:
            united = yield from solids.unite(palette.give(mesh), may_cross_itself=True)
            mesh = _joined([(united, Matrix())])
        is_turned = any(any(mirrors[parent].hues) for parent, _ in mirroring)
        turned = palette.turned(mesh, {copy.hue for copy in copies}) if is_turned else {}
        for copy in copies:
            own = turned.get(copy.hue, mesh)
            if info:
                own = with_object_info(
                    own, info, parts[0].origin, copy.matrix @ parts[0].matrix, still.randoms
                )
            placed.append((own, into_root @ copy.matrix @ world))
    yield "Joining the copies"
    mesh = palette.give(_joined(placed))
    if not mesh.vertices:
        raise CurvedScreenError(f'"{root.name}" shows nothing to join on this frame')
    if bisect:
        mesh = yield from solids.unite(mesh, may_cross_itself=not HAS_MANIFOLD_SOLVER)
    return mesh


def _cut(part: MeshPart, still: Snapshot, merge_distance: float) -> Mesh:
    mesh = part.mesh
    for parent, _ in still.mirroring(part.source):
        # A plane is a row of four, so it goes into another space by the matrix that leads out of that.
        into_parent = np.array(still.worlds[parent].inverted_safe())
        in_world = [
            plane @ into_parent for plane in solids.planes_of(still.hierarchy.mirrors[parent].operations)
        ]
        planes = [plane / np.linalg.norm(plane[:3]) @ np.array(part.matrix) for plane in in_world]
        mesh = solids.cut_sheets(mesh, planes, merge_distance) or mesh
    return mesh


def _require_few_vertices(count: int) -> None:
    if count > MOST_VERTICES:
        raise CurvedScreenError(f"Join would make {count:,} vertices, and the limit is {MOST_VERTICES:,}")


def _joined(parts: list[tuple[Mesh, Matrix]]) -> Mesh:
    _require_few_vertices(sum(len(mesh.vertices) for mesh, _ in parts))
    edit, normals, is_custom = bmesh.new(), [], False
    for mesh, matrix in parts:
        part = copy_of(mesh)
        transform(part, matrix)
        normals.append(vectors(part.corner_normals, "vector"))
        if custom := part.attributes.get("custom_normal"):
            part.attributes.remove(custom)
        is_custom |= bool(custom or part.has_custom_normals)
        edit.from_mesh(part)
        part.clear_geometry()
    whole = claim(bpy.data.meshes.new("Joined"))
    edit.to_mesh(whole)
    edit.free()
    if is_custom:
        set_normals(whole, np.vstack(normals))
    keep_rendered_layers(whole, [mesh for mesh, _ in parts])
    return whole


def _merged(sources: list[Object], joined: set[Object], result: Object) -> set[Object]:
    """Returns the sources of which the mesh holds everything, and that nothing else needs."""
    inside = set(sources)
    needed = {each.target for user in users_of(sources) - inside - {result} for each in pointers(user)}
    for obj in sources:
        is_missing = _differs(obj, result) if obj in joined else obj.data or obj.is_instancer
        if is_missing or _has_more_than_a_shape(obj):
            needed.add(obj)
    return (
        inside
        - {each for obj in needed & inside for each in (obj, *ancestors(obj))}
        - ({result.parent} - joined)
    )


def _has_more_than_a_shape(obj: Object) -> bool:
    return bool(
        (obj.type == "GREASEPENCIL" and any(len(layer.frames) > 1 for layer in layers_of(obj)))
        or any(not curve.driver for curve in all_curves(obj))
        or replay.is_needed(obj, with_motion=True, keep_unrevealed=True)
        or key_of(obj)
        or has_own_constraints(obj)
        or obj.particle_systems
    )


def _differs(source: Object, result: Object) -> bool:
    """Tells whether the source differs from the result in something that an object has only once."""
    own = [name for name, _ in source.items() if not (name.startswith(OURS) or hasattr(source, name))]
    is_alike = all(getattr(source, name) == getattr(result, name) for name in RENDER_SETTINGS)
    return bool(
        own
        or source.vertex_groups
        or not is_alike
        or (np.array(source.color) != np.array(result.color)).any()
    )
