"""Which way a shape faces."""

from typing import cast

import numpy as np
from bpy.types import Curve, Mesh, Object

from ...blender.checks import data_of
from ...blender.meshes import read, vectors
from ...core.arrays import Array
from ...core.errors import checked_choice
from ..groups.bend_facing import facing_place
from ..groups.inputs import FACINGS


def checked_facing(facing: object) -> str:
    spelled = facing.strip().removeprefix("+").replace("−", "-") if isinstance(facing, str) else facing
    return checked_choice("Facing", spelled, ("AUTO", *FACINGS))


def natural_facing(root: Object, members: list[Object], *, as_nodes_do: bool = False) -> str:
    """Picks the facing of evaluated objects. Lettering faces its front, however deep: nodes can't tell it."""
    scale = np.diag(np.abs([*root.matrix_world.to_scale()[:], 1.0]))
    to_root = scale @ np.array(root.matrix_world.inverted_safe())
    matrices = [np.eye(4) @ scale if obj == root else to_root @ np.array(obj.matrix_world) for obj in members]
    corners = np.concatenate(
        [np.c_[obj.bound_box, np.ones(8)] @ m.T for obj, m in zip(members, matrices, strict=True)]
    )
    size = np.ptp(corners[:, :3], axis=0)
    front = np.mean([_turned(_front(obj), m) for obj, m in zip(members, matrices, strict=True)], axis=0)
    if not as_nodes_do and all(map(_is_lettering, members)) and np.abs(front).max() > 0.9:
        size = np.where(np.abs(front) > 0.9, 0.0, 1.0)
    return list(FACINGS)[int(facing_place(size, front))]


def _is_lettering(obj: Object) -> bool:
    return obj.type == "FONT" or (
        obj.type == "CURVE" and data_of(cast(Object, obj.original), Curve).dimensions == "2D"
    )


def _front(obj: Object) -> Array:
    """Returns the mean normal: of length 1 for a sheet, and 0 for a closed shape."""
    if _is_lettering(obj):
        return np.array([0.0, 0.0, 1.0])
    if not isinstance(obj.data, Mesh):
        return np.zeros(3)
    areas = read(obj.data.polygons, "area")
    return np.asarray(areas @ vectors(obj.data.polygon_normals, "vector") / (areas.sum() or 1))


def _turned(normal: Array, matrix: Array) -> Array:
    turned = normal @ np.linalg.pinv(matrix[:3, :3])
    return np.asarray(turned * np.linalg.norm(normal) / (np.linalg.norm(turned) or 1))
