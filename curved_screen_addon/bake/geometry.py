"""What Blender shows of an object on one frame, as plain data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Curve, Depsgraph, Material, Mesh, Modifier, Object
from mathutils import Matrix
from mathutils.kdtree import KDTree

from ..blender.context import sure
from ..blender.evaluation import forget_us, mesh_from
from ..blender.hierarchy import MESH_LIKE, OURS
from ..blender.meshes import items_of, mesh_of, read, vectors
from ..blender.scratch import claim, copy_of
from ..blender.shading import spaces_used
from ..core.arrays import Array

# Text and curves with a surface are missing: Blender reports those as instances of a mesh.
_CONTENT = {"MESH": "vertices", "CURVES": "points", "POINTCLOUD": "points", "GREASEPENCIL": "layers"}
_MOVING = (".", "position", "custom_normal", "velocity", OURS)
_VALUES = {"FLOAT": ("value", 1), "FLOAT2": ("vector", 2), "FLOAT_VECTOR": ("vector", 3),
           "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4), "INT": ("value", 1)}  # fmt: skip


class EvaluatedGeometry(NamedTuple):
    """Plain data. `origin` is the instanced object, or the source. `matrix` is in the source's space."""

    origin: Object
    data: ID
    materials: list[Material | None]
    matrix: Matrix


def shapes_geometry(modifier: Modifier) -> bool:
    """Whether a bake applies the modifier. The others only emit, collide or paint, and stay on the result."""
    if modifier.type == "FLUID":
        return bool(modifier.path_resolve("fluid_type") == "DOMAIN")
    if modifier.type == "DYNAMIC_PAINT":
        return bool(modifier.path_resolve("canvas_settings"))
    return modifier.type not in ("PARTICLE_SYSTEM", "COLLISION")


def has_generated(source: Object) -> bool:
    """Whether its textures lie on the mesh as it was before the modifiers."""
    return source.type == "MESH" and not source.library and "Generated" in spaces_used(source)


def shown_by(
    sources: Iterable[Object], depsgraph: Depsgraph
) -> Iterator[tuple[Object, Object, Matrix | None]]:
    """Yields each source with each thing that it shows, valid until the next. Its own geometry has no matrix."""
    wanted = {source: source.evaluated_get(depsgraph) for source in sources}
    seen = {source for source in wanted if source.type == "MESH"}
    # In the file's order: Blender is quickest to add data-blocks in the order of their names.
    yield from ((source, shown, None) for source, shown in wanted.items() if source in seen)
    if all(source.type == "MESH" and not _may_instance(source) for source in wanted):
        return
    for instance in depsgraph.object_instances:
        shown = cast(Object, instance.object)
        source = cast(Object, (sure(instance.parent) if instance.is_instance else shown).original)
        if source not in wanted or instance.particle_system or not has_content(shown):
            continue
        is_own = shown.original == source
        if is_own and source not in seen and instance.matrix_world == wanted[source].matrix_world:
            seen.add(source)
            yield source, shown, None
        elif instance.is_instance and (is_own or source.instance_type not in ("VERTS", "FACES")):
            yield source, shown, wanted[source].matrix_world.inverted_safe() @ instance.matrix_world


def read_geometry(
    sources: list[Object], depsgraph: Depsgraph
) -> tuple[dict[Object, EvaluatedGeometry], dict[Object, list[EvaluatedGeometry]]]:
    """Returns the own geometry of each source that has any, and its instances."""
    own: dict[Object, EvaluatedGeometry] = {}
    instances: dict[Object, list[EvaluatedGeometry]] = {}
    made: dict[int, ID] = {}
    for source, shown, matrix in shown_by(sources, depsgraph):
        origin, materials = cast(Object, shown.original), _materials(shown)
        if matrix is None:
            own[source] = EvaluatedGeometry(source, own_data(source, shown), materials, Matrix())
            continue
        if (key := sure(shown.data).as_pointer()) not in made:
            made[key] = plain_data(shown)
        instances.setdefault(source, []).append(EvaluatedGeometry(origin, made[key], materials, matrix))
    for source in sources:
        if source not in own and source.data:
            shown = source.evaluated_get(depsgraph)
            data = (
                mesh_from(shown, source)
                if source.type in MESH_LIKE
                else claim(bpy.data.meshes.new(source.name))
            )
            own[source] = EvaluatedGeometry(source, data, _materials(shown), Matrix())
    return own, instances


def own_data(source: Object, shown: Object) -> ID:
    """Returns a source's own geometry, on which Generated coordinates lie as they do on the source."""
    if not (isinstance(mesh := plain_data(shown), Mesh) and has_generated(source)):
        return mesh
    points = vectors(mesh_of(shown).vertices, "undeformed_co")
    if not np.allclose(points, points_of(mesh), rtol=0, atol=1e-6):
        flat = mesh.texco_mesh = claim(bpy.data.meshes.new(f"{mesh.name} Flat"))
        flat.vertices.add(len(points))
        flat.vertices.foreach_set("co", points.ravel())
    original = mesh_of(source)
    for target in filter(None, (mesh, mesh.texco_mesh)):
        target.use_auto_texspace = False
        target.texspace_location, target.texspace_size = original.texspace_location, original.texspace_size
    return mesh


def plain_data(shown: Object) -> ID:
    origin = cast(Object, shown.original)
    data = mesh_from(shown, origin) if shown.type == "MESH" else copy_of(shown.data)
    forget_us(data)
    slots = getattr(data, "materials", [])
    for index, material in enumerate(slots):
        if material and material.is_evaluated:
            slots[index] = material.original
    return data


def points_of(data: object) -> Array:
    position = data.attributes.get("position") if hasattr(data, "attributes") else None
    return vectors(position.data, "vector") if position else np.empty((0, 3), np.float32)


def store(mesh: Mesh, name: str, kind: Any, domain: Any, values: Array) -> None:
    """Stores an attribute, in place of any of that name."""
    if old := mesh.attributes.get(name):
        mesh.attributes.remove(old)
    mesh.attributes.new(name, kind, domain)
    dtype = np.int32 if kind == "INT" else np.float32
    items_of(mesh, name).foreach_set(_VALUES[kind][0], values.astype(dtype).ravel())


def tree_of(points: Sequence[Any]) -> KDTree:
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    return tree


def structure_of(data: object, *, with_attributes: bool) -> int:
    """Returns a hash that is the same for two shapes that shape keys can turn into each other."""
    if not isinstance(data, Mesh):
        return hash(points_of(data).tobytes())
    parts = [read(data.loops, "vertex_index", dtype=np.int32), np.array([len(data.vertices)])]
    if with_attributes:
        # Rounding hides the noise of interpolating anew.
        parts += [
            read(items_of(data, attribute.name), *_VALUES[attribute.data_type]).astype(np.float16)
            for attribute in data.attributes
            if attribute.data_type in _VALUES and not attribute.name.startswith(_MOVING)
        ]
    return hash(b"".join(part.tobytes() for part in parts))


def close_tube(source: Object, mesh: ID) -> None:
    """Welds the caps of a curve to its tube. Blender gives them vertices of their own."""
    if not (isinstance(source.data, Curve) and source.data.use_fill_caps and isinstance(mesh, Mesh)):
        return
    edit = bmesh.new()
    edit.from_mesh(mesh)
    for edge in edit.edges:
        edge.smooth &= not edge.is_boundary
    rims = [vertex for vertex in edit.verts if vertex.is_boundary]
    bmesh.ops.remove_doubles(edit, verts=rims, dist=1e-6 * float(np.abs(points_of(mesh)).max(initial=0)))
    # Or Blender would look through the file for objects that hang on its vertices.
    mesh.clear_geometry()
    edit.to_mesh(mesh)
    edit.free()


def _may_instance(source: Object) -> bool:
    return source.instance_type == "COLLECTION" or any(each.type == "NODES" for each in source.modifiers)


def has_content(shown: Object) -> bool:
    if shown.type in _CONTENT:
        return len(getattr(shown.data, _CONTENT[shown.type])) > 0
    return shown.type in ("VOLUME", "LIGHT")


def _materials(shown: Object) -> list[Material | None]:
    return [slot.material and cast(Material, slot.material.original) for slot in shown.material_slots]
