"""Bakes a hierarchy into one mesh, as it is on this frame."""

from collections import Counter, defaultdict

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Object
from mathutils import Matrix

from ..blender.context import RENDER_SETTINGS, metres_per_unit
from ..blender.hierarchy import OURS, ancestors
from ..blender.meshes import integers, items_of, mesh_of, read, set_normals, store, transform, vectors
from ..blender.pointers import pointers, users_of
from ..blender.scratch import Scratch, claim, copy_of
from ..blender.ui import counted
from ..blender.versions import HAS_MANIFOLD_SOLVER, all_curves
from ..core.arrays import transformed
from ..core.errors import CurvedScreenError
from ..mirror.hue import turn_hue
from . import replay, solids
from .geometry import corner_colors, key_of, points_of
from .hand_over import Memberships
from .materials import assign_display_materials, assign_stroke_materials
from .motion import PARENTING, has_own_constraints
from .pencil import layers_of
from .results import BakeOptions, Outcome
from .shader_inputs import PER_OBJECT, Variants, store_coordinates, with_object_info
from .snapshot import MeshPart, Mirroring, Snapshot, snapshot
from .sources import Hierarchy, has_surface
from .steps import Steps

# A million take about 1 GB.
MOST_VERTICES = 5_000_000
_JOINED_UV, _JOINED_COLOR = "Joined UVs", "Joined Color"


def join_hierarchy(hierarchy: Hierarchy, options: BakeOptions) -> Steps[Outcome]:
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
    counts: Counter[Mirroring] = Counter()
    for part in still.parts():
        counts[still.mirroring(part.source)] += len(part.mesh.vertices)
    _require_few_vertices(sum(count * len(still.copies(mirroring)) for mirroring, count in counts.items()))
    _share_layers(list(dict.fromkeys(part.mesh for part in still.parts())))
    mesh = yield from _assemble(
        still, _merge_distance(still, options.merge_distance) if options.bisect else None
    )
    obj = claim(bpy.data.objects.new(f"{root.name} Baked", mesh))
    mesh_of(obj).name, obj.parent = obj.name, root
    # The result takes its collections, and what an object has only once, from a source that is in sight.
    first = max(still.shapes, key=lambda source: source.visible_get())
    for name in ("color", *RENDER_SETTINGS):
        setattr(obj, name, getattr(first, name))
    assign_stroke_materials([obj])
    memberships.pass_on({first: [obj]})
    merged = _merged(sources, set(still.shapes), obj) if options.replace else set()
    if root in merged:
        for name in (*PARENTING, "matrix_basis"):
            setattr(obj, name, getattr(root, name))
    left = (source for source in sources if source not in merged and (source.data or source.is_instancer))
    hidden = {source: [obj] if source == first else [] for source in left}
    return Outcome([obj], hidden, merged)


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
        used = integers(mesh.polygons, "material_index").clip(0, len(materials) - 1)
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
        names = variants.read_by(part.materials)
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
        info = names.intersection(PER_OBJECT)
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
        operations = still.hierarchy.mirrors[parent].operations
        in_world = [plane @ into_parent for plane in solids.planes_of(operations)]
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
    found = (filter(None, (find(mesh) for mesh, _ in parts)) for find in (_rendered_color, _rendered_uv))
    _render_with(whole, *(next(names, "") for names in found))
    return whole


def _merged(sources: list[Object], joined: set[Object], result: Object) -> set[Object]:
    """Returns the sources of which the mesh holds everything, and that nothing else needs."""
    inside = set(sources)
    needed = {each.target for user in users_of(sources) - inside - {result} for each in pointers(user)}
    for obj in sources:
        is_missing = _differs(obj, result) if obj in joined else obj.data or obj.is_instancer
        if is_missing or _has_more_than_a_shape(obj):
            needed.add(obj)
    kept = {each for obj in needed & inside for each in (obj, *ancestors(obj))}
    return inside - kept - ({result.parent} - joined)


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
    is_alike = is_alike and np.array_equal(np.array(source.color), np.array(result.color))
    return bool(own or source.vertex_groups or not is_alike)


def _share_layers(meshes: list[Mesh]) -> None:
    """Copies what each mesh renders with to layers of one name, where the names differ. Named layers all stay."""
    kinds = {(each.name, each.domain, each.data_type) for mesh in meshes for each in mesh.color_attributes}
    names = [name for name, *_ in kinds]
    has_other_uvs = len(set(filter(None, map(_rendered_uv, meshes)))) > 1
    has_other_colors = len(set(filter(None, map(_rendered_color, meshes)))) > 1
    for mesh in meshes:
        color, uv = _rendered_color(mesh), _rendered_uv(mesh)
        # Layers of one name have to be of one kind, too. Floats on corners can hold any other.
        for name in [each.name for each in mesh.color_attributes if names.count(each.name) > 1]:
            store(mesh, name, "FLOAT_COLOR", "CORNER", corner_colors(mesh, name))
        if has_other_colors and color:
            store(mesh, _JOINED_COLOR, "FLOAT_COLOR", "CORNER", corner_colors(mesh, color))
            color = _JOINED_COLOR
        if has_other_uvs and uv:
            store(mesh, _JOINED_UV, "FLOAT2", "CORNER", read(items_of(mesh, uv), "vector", 2))
            uv = _JOINED_UV
        _render_with(mesh, color, uv)


def _rendered_uv(mesh: Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def _rendered_color(mesh: Mesh) -> str:
    name = mesh.color_attributes.default_color_name
    return name if name in mesh.color_attributes else ""


def _render_with(mesh: Mesh, color: str, uv: str) -> None:
    if color:
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = color
    if uv:
        mesh.uv_layers.active = mesh.uv_layers[uv]
        mesh.uv_layers[uv].active_render = True
