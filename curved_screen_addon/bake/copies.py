"""Finishes the results: makes a mirror's copies real, gives them their looks, and tidies their origins."""

from collections import defaultdict
from collections.abc import Container, Iterable

import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.baked import stop_colliding
from ..blender.context import sure
from ..blender.hierarchy import Children, ancestors
from ..blender.meshes import transform
from ..blender.pointers import reparent
from ..blender.scratch import claim, copy_of
from ..blender.shading import spaces_used
from ..core.arrays import has_shear
from ..mirror.hue import turn_hue
from .animation import TRANSFORMS, copy_animation, copy_properties, moves
from .materials import assign_stroke_materials
from .motion import world_of
from .results import Results, assign
from .shader_inputs import BAKED_RANDOM, GENERATED, RANDOM, Variants, random_of, store_coordinates
from .timeline import in_sight

_FLIP = Matrix.Diagonal((-1, 1, 1, 1))


def finish_results(results: Results, fixed: Container[Object] = ()) -> None:
    """Writes the keyframes, adds the copies and tidies up. The `fixed` results keep their origins."""
    results.write_keys(results.snapshot.hierarchy.root.name)
    # Each copy's turn of hue. Inner mirrors come first, so that the outer ones copy their copies.
    hues: dict[Object, float] = {}
    for parent in results.snapshot.hierarchy.mirrors:
        _add_copies(results, parent, hues)
        results.write_keys(parent.name)
    if not results.for_export:
        _keep_shader_inputs(results)
    turned: dict[tuple[ID, float], ID] = {}
    for obj in results.source_of if any(hues.values()) else ():
        turn_hue(obj, hues.get(obj, 0), turned)
    assign_stroke_materials(results.source_of)
    _tidy_origins(results, hues, fixed)


def _by_parent(objects: Iterable[Object]) -> Children:
    children: Children = defaultdict(list)
    for obj in objects:
        children[obj.parent].append(obj)
    return children


def _add_copies(results: Results, parent: Object, hues: dict[Object, float]) -> None:
    """Copies the results below one mirror's parent. A copy's parent inverse holds the operation."""
    mirror, source_of = results.snapshot.hierarchy.mirrors[parent], results.source_of
    children = _by_parent(obj for obj, source in source_of.items() if source in mirror.members)

    def add(obj: Object, index: int, above: Object, before: Matrix) -> None:
        """Copies an object with its descendants. `before` lies between `above` and the object's parent space."""
        source, below = source_of[obj], children[obj]
        is_repeat = obj == results.of[source] and index in results.snapshot.repeats.get((parent, source), ())
        if is_repeat:
            # What it instances is skipped with it.
            below = [child for child in below if source_of[child] != source]
        is_skipped = is_repeat and all(each.parent_type == "OBJECT" for each in below)
        if is_skipped and not (below and moves(obj)):
            for child in below:
                add(child, index, above, before @ obj.matrix_parent_inverse @ obj.matrix_basis)
            return
        copy = results.add(source, _as_empty(obj) if is_skipped else copy_of(obj))
        hues[copy] = mirror.hues[index] or hues.get(obj, 0)
        reparent(copy, above, before @ obj.matrix_parent_inverse)
        if obj == results.of[source] and source in results.motion.places:
            _steer(results, copy, obj, before)
        for child in below:
            add(child, index, copy, Matrix())

    top = results.of.get(parent, parent)
    for index, operation in enumerate(mirror.operations[1:], 1):
        for obj in children[top]:
            add(obj, index, top, operation)


def _steer(results: Results, copy: Object, original: Object, before: Matrix) -> None:
    """Keys a copy where it can't move as its original does."""
    source, parent = results.source_of[original], original.parent
    # The track is in the space of the source's parent, above any empties that carry the result.
    while parent and results.source_of.get(parent) == source:
        before, parent = before @ parent.matrix_basis.inverted_safe(), parent.parent
    copy.parent_type, copy.matrix_parent_inverse = "OBJECT", before
    results.follow(copy, results.motion.places[source])
    if body := copy.rigid_body:
        # A live copy is only a picture.
        body.kinematic = True
        stop_colliding(body)


def _as_empty(obj: Object) -> Object:
    """Makes an empty that moves as the object does, for the sake of its children."""
    empty = claim(bpy.data.objects.new(obj.name, None))
    copy_properties(obj, empty, ("matrix", "dimensions", "active_", "instance_", "parent"))
    copy_animation(obj, empty)
    return empty


def _keep_shader_inputs(results: Results) -> None:
    """Keeps each result's Random, and the Generated coordinates of Baked Frames, whose modifier would lose them."""
    shapes, randoms, variants = results.snapshot.shapes, results.snapshot.randoms, Variants(is_joined=False)
    stored: dict[Object, set[str]] = defaultdict(set)
    for source, shape in shapes.items():
        if shape.frame_meshes and GENERATED in variants.read_by(sure(shape.own).materials):
            for mesh in {each for each in shape.frame_meshes if isinstance(each, Mesh)}:
                store_coordinates(mesh, [GENERATED])
            stored |= {obj: {GENERATED} for obj in results.made[source] if obj.data == shape.data}
    if randoms:
        origins = {each.data: each.origin for shape in shapes.values() for each in shape.instances}
        with in_sight(list(results.source_of)) as depsgraph:
            worlds = {obj: world_of(obj, depsgraph) for obj in results.source_of}
        for obj, source in results.source_of.items():
            value = randoms.at(origins.get(sure(obj.data), source), worlds[obj])
            if value != random_of(obj) and RANDOM in variants.read_by(
                slot.material for slot in obj.material_slots
            ):
                obj[BAKED_RANDOM] = value
                stored[obj].add(RANDOM)
    for obj, names in stored.items():
        assign(obj, [variants.of(slot.material, names) for slot in obj.material_slots])


def _tidy_origins(results: Results, copies: Container[Object], fixed: Container[Object]) -> None:
    """Puts origins on their objects, and reflection and shear into meshes: other programs lose those."""
    children = _by_parent(results.source_of)
    meshes: dict[tuple[Mesh, bytes], Mesh] = {}
    textured: dict[tuple[Material | None, ...], bool] = {}
    for obj in sorted(results.source_of, key=lambda obj: len(ancestors(obj))):
        pivot = results.snapshot.pivots.get(results.source_of[obj]) if obj.data else None
        # Only a parent inverse can hold a shear.
        is_tidy = not (pivot or obj in copies) and obj.matrix_parent_inverse == Matrix()
        if is_tidy or not obj.parent or obj.parent_type != "OBJECT":
            continue
        if (look := tuple(slot.material for slot in obj.material_slots)) not in textured:
            textured[look] = bool(spaces_used(obj))
        is_free = (
            obj not in fixed
            and obj.type in ("MESH", "EMPTY")
            and not (obj.modifiers or obj.is_instancer or (obj.field and obj.field.type != "NONE"))
            and not textured[look]
            and all(child.parent_type == "OBJECT" for child in children[obj])
        )
        change = _reframe(obj, pivot, is_copy=obj in copies, is_free=is_free)
        if change == Matrix():
            continue
        for child in children[obj]:
            child.matrix_parent_inverse = change @ child.matrix_parent_inverse
        if isinstance(obj.data, Mesh):
            key = obj.data, (np.array(change).round(6) + 0.0).tobytes()
            if key not in meshes:
                meshes[key] = copy_of(obj.data)
                transform(meshes[key], change)
            obj.data = meshes[key]


def _reframe(obj: Object, pivot: Vector | None, *, is_copy: bool, is_free: bool) -> Matrix:
    """Moves the object's axes. Returns what its contents need, to stay in place."""
    change = Matrix()
    if is_free and pivot and not moves(obj, TRANSFORMS[1:]):
        obj.matrix_parent_inverse @= Matrix.Translation((obj.matrix_basis.to_3x3() @ pivot)[:])
        change = Matrix.Translation((-pivot)[:])
    local = obj.matrix_parent_inverse @ obj.matrix_basis
    if moves(obj) or not local.determinant():
        return change
    if is_free and is_copy and local.is_negative:
        local, change = local @ _FLIP, _FLIP @ change
    is_sheared = has_shear(np.array(local))
    if is_free and is_sheared:
        plain = Matrix.LocRotScale(*local.decompose())  # type: ignore[arg-type]
        local, change, is_sheared = plain, plain.inverted() @ local @ change, False
    if (change != Matrix() or (is_copy and not local.is_negative)) and not is_sheared:
        obj.matrix_parent_inverse, obj.matrix_basis = Matrix(), local
    return change
