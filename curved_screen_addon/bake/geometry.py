"""What Blender shows of an object on one frame, as plain data."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Curve, Depsgraph, Key, Material, Mesh, Modifier, Object
from mathutils import Matrix

from ..blender.context import sure
from ..blender.evaluation import forget_us, mesh_from
from ..blender.hierarchy import MESH_LIKE
from ..blender.meshes import integers, items_of, mesh_of, read, vectors
from ..blender.scratch import claim, copy_of
from ..blender.shading import spaces_used
from ..core.arrays import Array

# Text and curves with a surface are missing: Blender reports those as instances of a mesh.
_CONTENT = {"MESH": "vertices", "CURVES": "points", "POINTCLOUD": "points", "GREASEPENCIL": "layers"}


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
    if len(seen) == len(wanted) and not any(map(_may_instance, wanted)):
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
            is_solid = source.type in MESH_LIKE
            data = mesh_from(shown, source) if is_solid else claim(bpy.data.meshes.new(source.name))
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


def key_of(obj: Object) -> Key | None:
    return getattr(obj.data, "shape_keys", None)


def corner_colors(mesh: Mesh, name: str) -> Array:
    colors = read(items_of(mesh, name), "color", 4)
    return colors[integers(mesh.loops, "vertex_index")] if mesh.attributes[name].domain == "POINT" else colors


def corner_slots(mesh: Mesh) -> Array:
    return np.repeat(integers(mesh.polygons, "material_index"), integers(mesh.polygons, "loop_total"))
