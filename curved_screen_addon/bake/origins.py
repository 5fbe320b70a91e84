"""Puts origins on their objects, and reflection and shear into meshes: other programs lose those."""

from collections import defaultdict
from collections.abc import Container, Mapping
from functools import partial
from itertools import permutations, product

import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.hierarchy import ancestors
from ..blender.meshes import transform
from ..blender.scratch import copy_of
from ..blender.shading import spaces_used
from ..blender.versions import all_curves
from ..core.arrays import has_shear
from .animation import TRANSFORMS

_FLIP = Matrix.Diagonal((-1, 1, 1, 1))
_RELABELLINGS = [
    np.diag(signs)[list(order)] for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
]


def without_shear(poses: list[Matrix]) -> tuple[list[Matrix], list[Matrix]]:
    """Splits each pose into a stretch and a turn, for a parent and its child. Keyframes hold no shear."""
    stretches, turns, last = [], [], np.eye(3)
    for pose in poses:
        axes = np.linalg.svd(np.array(pose)[:3, :3])[2]
        # Of the ways to name and point those axes, the one nearest to the frame before.
        last = max(
            (each @ axes for each in _RELABELLINGS if np.linalg.det(each @ axes) > 0),
            key=partial(np.vdot, last),
        )
        turns.append(Matrix(last.tolist()).to_4x4())
        stretches.append(pose @ turns[-1].transposed())
    return stretches, turns


def moves(obj: Object, channels: tuple[str, ...] = TRANSFORMS) -> bool:
    return bool(obj.constraints or obj.rigid_body) or any(
        each.data_path.startswith(channels) for each in all_curves(obj)
    )


def tidy_origins(
    objects: list[Object],
    copies: Container[Object],
    pivots: Mapping[Object, Vector],
    fixed: Container[Object],
) -> None:
    """Moves origins and axes, while every point stays where it is. The `fixed` objects keep their spaces."""
    children: dict[Object | None, list[Object]] = defaultdict(list)
    for obj in objects:
        children[obj.parent].append(obj)
    meshes: dict[tuple[Mesh, bytes], Mesh] = {}
    textured: dict[tuple[Material | None, ...], bool] = {}
    for obj in sorted(objects, key=lambda obj: len(ancestors(obj))):
        if (look := tuple(slot.material for slot in obj.material_slots)) not in textured:
            textured[look] = bool(spaces_used(obj))
        is_free = (
            obj not in fixed
            and obj.type in ("MESH", "EMPTY")
            and not (obj.modifiers or obj.is_instancer or (obj.field and obj.field.type != "NONE"))
            and not textured[look]
            and all(child.parent_type == "OBJECT" for child in children[obj])
        )
        change = _reframe(obj, pivots.get(obj), is_copy=obj in copies, is_free=is_free)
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
    if not obj.parent or obj.parent_type != "OBJECT":
        return Matrix()
    change = Matrix()
    if is_free and pivot and not moves(obj, TRANSFORMS[1:]):
        obj.matrix_parent_inverse = obj.matrix_parent_inverse @ Matrix.Translation(
            (obj.matrix_basis.to_3x3() @ pivot)[:]
        )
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
