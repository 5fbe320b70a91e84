"""A screen's own mesh: a box that holds its materials and remembers the transforms applied to it."""

from itertools import product
from typing import Any

import bpy

from ..core.arrays import Array, np
from ..core.cage import REST, cage_transform
from ..nodes.screen_mesh import BODY_FACE, DISPLAY_FACE, UV_MAP

# Of the corners numbered by their x, y and z, in the order that `DISPLAY_FACE` and `BODY_FACE` count on.
_FACES = ((0, 4, 5, 1), (2, 3, 7, 6), (0, 1, 3, 2), (4, 6, 7, 5), (0, 2, 6, 4), (1, 5, 7, 3))
_CORNER_UVS = ((0, 0), (1, 0), (1, 1), (0, 1))


def new_cage(name: str, width: float, height: float) -> Any:
    """Slot 0 is the display's and slot 1 the body's. Any thinner, and rounding would tilt the box's Y axis."""
    depth = max(width, height) / 20
    corners = list(product((-width / 2, width / 2), (0, depth), (-height / 2, height / 2)))
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], _FACES)
    mesh.uv_layers.new(name=UV_MAP).uv.foreach_set("vector", np.ravel(_CORNER_UVS * len(_FACES)))
    mesh.attributes.new(REST, "FLOAT_VECTOR", "POINT").data.foreach_set("vector", np.ravel(corners))
    for _ in (DISPLAY_FACE, BODY_FACE):
        mesh.materials.append(None)
    for face in mesh.polygons:
        face.material_index = int(face.index != DISPLAY_FACE)
    return mesh


def applied_transform(mesh: Any) -> Array:
    """What has been applied to the cage since it was made."""
    transform = np.identity(4)
    rest = mesh.attributes.get(REST)
    if rest and len(rest.data):
        x, y, z = np.array([vertex.co for vertex in mesh.vertices]).T
        a, b, c = np.array([item.vector for item in rest.data]).T
        transform[:3] = cage_transform((x, y, z), (a, b, c), np.mean)
    return transform
