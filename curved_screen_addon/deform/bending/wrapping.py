"""Wrap Around: lays a bent label on a round object."""

import math

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...blender.checks import require_editable, require_object
from ...blender.context import current, metres_per_unit
from ...blender.evaluation import showing
from ...blender.hierarchy import MESH_LIKE, ancestors, topmost
from ...blender.meshes import read, vectors
from ...core.arrays import Array, transformed
from ...core.cylinder_fit import Ring, ring_at
from ...core.errors import CurvedScreenError, checked_number
from ...nodes.modifier import Inputs
from ...nodes.socket_spec import SocketSpec
from ..groups.inputs import CONE, FARTHEST, TOLERANCE
from .bend_group import followers_of, members_of, origin_of
from .flat import measure
from .middle import mark_middle

OFFSET = SocketSpec(
    "Offset", "Float", 0.0005, "The gap between the object and the label", 0, FARTHEST, "DISTANCE"
)
_PLAIN = {
    "Amount": 1.0, "Vertical Radius": 0.0, "Keep Radius": True, "Arch": False, "Center": "MIDDLE",
    "Direction": 0.0, "Use Limits": False,
}  # fmt: skip


def wrap_around(leader: Inputs, target: Object, offset: float | None) -> None:
    gap = (
        OFFSET.default / metres_per_unit()
        if offset is None
        else checked_number("Offset", offset, 0, FARTHEST)
    )
    origin = origin_of(leader)
    tops = topmost([origin, *(bend.object for bend in members_of(leader))])
    if not {require_object(target), *ancestors(target)}.isdisjoint(map(require_editable, tops)):
        raise CurvedScreenError(
            f'"{target.name}" is a part of the label, or its child: choose another object'
        )
    leader.make_slots(_PLAIN)
    flat = measure(leader, {**_PLAIN, "Middle": None})
    with showing([target, *tops]) as depsgraph:
        worlds = {obj: obj.evaluated_get(depsgraph).matrix_world.copy() for obj in tops}
        frame = np.array(origin.evaluated_get(depsgraph).matrix_world) @ np.linalg.pinv(flat.from_origin)
        ring = _ring_of(target.evaluated_get(depsgraph), frame[:3, 3])
    _, front, up, middle = frame[:3].T * [[1], [-1], [1], [1]]
    is_upside_down = _first_clear(ring.axis @ up, ring.axis[2], 1.0) < 0
    axis, cone = (-ring.axis, -ring.taper) if is_upside_down else (ring.axis, ring.taper)
    if abs(cone) > CONE.high:
        raise CurvedScreenError(f'"{target.name}" is flat at the label\'s height')
    # A label on the axis itself goes to the side that it faces.
    sides = [way - axis * (axis @ way) for way in ((middle - ring.center) / ring.radius, front, up)]
    outward = next(side / np.linalg.norm(side) for side in sides if np.linalg.norm(side) > 1e-3)
    radius = ring.radius + (gap + flat.high[1]) / math.cos(cone)
    across = np.cross(axis, outward) * np.sign(np.linalg.det(frame))
    placed = np.r_[np.c_[across, -outward, axis, ring.center + outward * radius], [(0, 0, 0, 1)]]
    # Between its vertices the label dips by up to the tolerance.
    tolerance = min(leader["Tolerance"], max(gap / 2, TOLERANCE.low)) if gap else leader["Tolerance"]
    leader.update({**_PLAIN, "Radius": -radius, "Cone": cone, "Tolerance": tolerance})
    motion = Matrix((placed @ np.linalg.pinv(frame)).tolist())
    for obj, world in worlds.items():
        obj.matrix_world = motion @ world
    if followers_of(leader):
        mark_middle(leader)
    current().view_layer.update()


def _first_clear(*values: float) -> float:
    return next(value for value in values if abs(value) > 1e-3)


def _ring_of(shown: Object, place: Array) -> Ring:
    mesh = shown.to_mesh() if shown.type in MESH_LIKE else None
    if not mesh or not mesh.polygons:
        raise CurvedScreenError(f'"{shown.name}" has no surface to wrap around')
    world = np.array(shown.matrix_world)
    points = transformed(vectors(mesh.vertices, "co"), world)
    triangles = points[read(mesh.loop_triangles, "vertices", 3, np.int32)]
    shown.to_mesh_clear()
    axes = [axis for axis in world[:3, 2::-1].T if axis.any()]
    try:
        return ring_at(triangles, place, np.array(axes))
    except CurvedScreenError as error:
        raise CurvedScreenError(f'"{shown.name}" is not round at the label\'s height: {error}') from error
