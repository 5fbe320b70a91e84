"""Wrap Around: lays a bent label on a round object, and makes it that object's child.

A hidden empty marks the object's axis, and the label's nodes keep it on the wall round that.
"""

import math

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...blender.checks import has, require_editable, require_object
from ...blender.context import current, metres_per_unit, sure
from ...blender.evaluation import showing
from ...blender.hierarchy import MESH_LIKE, ancestors, topmost
from ...blender.meshes import read, vectors
from ...core.arrays import Array, transformed
from ...core.bend import curvature
from ...core.cylinder_fit import Ring, lifted, ring_at
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs
from ...nodes.socket_spec import SocketSpec
from ..groups.inputs import CONE, FARTHEST, TOLERANCE
from ..record import parent_record, parent_to_object, restore_parent
from .bend_group import followers_of, members_of, origin_of, set_on_group
from .flat import measure
from .middle import add_marker, copy_marker, mark_middle, owner_of

OFFSET = SocketSpec(
    "Offset", "Float", 0.0005, "The gap between the object and the label", 0, FARTHEST, "DISTANCE",
    ui_options={"step": 0.01},
)  # fmt: skip
_PLAIN = {
    "Amount": 1.0, "Hold Angle": False, "Keep Radius": True, "Arch": False, "Center": "MIDDLE",
    "Direction": 0.0, "Use Limits": False, "Roll Gap": 0.0,
}  # fmt: skip
# On a label: its parent and its transform from before.
_RECORD = "curved_screen_label"
_TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


def wrap_around(leader: Inputs, target: Object, offset: float | None) -> None:
    usual = leader["Label Offset"] if leader["Around"] else OFFSET.default / metres_per_unit()
    gap, origin, tops = OFFSET.checked(usual if offset is None else offset), origin_of(leader), _tops(leader)
    if not {require_object(target), *ancestors(target)}.isdisjoint(map(require_editable, tops)):
        raise CurvedScreenError(
            f'"{target.name}" is a part of the label, or its child: choose another object'
        )
    leader.make_slots([*_PLAIN, "Around"])
    flat = measure(leader, {**_PLAIN, "Middle": None})
    with showing([target, *tops]) as depsgraph:
        worlds = {obj: obj.evaluated_get(depsgraph).matrix_world.copy() for obj in tops}
        frame = np.array(origin.evaluated_get(depsgraph).matrix_world) @ np.linalg.pinv(flat.from_origin)
        ring = _ring_of(target.evaluated_get(depsgraph), frame[:3, 3], flat.high[2])
        to_target = target.evaluated_get(depsgraph).matrix_world.inverted_safe()
    _, front, up, middle = frame[:3].T * [[1], [-1], [1], [1]]
    is_upside_down = _first_clear(ring.axis @ up, ring.axis[2], 1.0) < 0
    axis, cone = (-ring.axis, -ring.taper) if is_upside_down else (ring.axis, ring.taper)
    if abs(cone) > CONE.high:
        raise CurvedScreenError(f'"{target.name}" is flat at the label\'s height')
    # A label on the axis itself goes to the side that it faces.
    sides = [way - axis * (axis @ way) for way in ((middle - ring.center) / ring.radius, front, up)]
    outward = next(side / np.linalg.norm(side) for side in sides if np.linalg.norm(side) > 1e-3)
    side = 1 if ring.is_inner else -1
    curve = _lifted_curve(side * ring.radius, cone, ring.bulge, gap + flat.high[1])
    axis_space = np.r_[
        np.c_[np.cross(side * outward, axis), side * outward, axis, ring.center], [(0, 0, 0, 1)]
    ]
    mirror = np.diag([np.sign(np.linalg.det(frame)), 1, 1, 1])
    placed = axis_space @ np.array(Matrix.Translation((0, curve["Radius"], 0))) @ mirror
    motion = Matrix((placed @ np.linalg.pinv(frame)).tolist())
    for obj, world in worlds.items():
        if not (leader["Around"] and has(obj, _RECORD)):
            obj[_RECORD] = {**parent_record(obj), **{name: getattr(obj, name)[:] for name in _TRANSFORM}}
        parent_to_object(obj, target, to_target)
        obj.matrix_basis = motion @ world
    marker = add_marker(target, "Axis")
    marker.matrix_parent_inverse, marker.matrix_basis = to_target, Matrix(axis_space.tolist())
    leader.update({**_PLAIN, **curve, "Tolerance": _tolerance_for(leader, gap)})
    set_on_group(leader, {"Around": marker, "Label Offset": gap})
    if followers_of(leader):
        mark_middle(leader)
    current().view_layer.update()


def set_offset(leader: Inputs, gap: float) -> None:
    marker, radius, vertical, cone, old = leader.read(
        "Around", "Radius", "Vertical Radius", "Cone", "Label Offset"
    )
    if not marker:
        raise CurvedScreenError(f'"{origin_of(leader).name}" is on no object: use Wrap Around first')
    curve = _lifted_curve(radius, cone, float(np.sign(radius) * curvature(vertical)), gap - old)
    leader.update({**curve, "Tolerance": _tolerance_for(leader, gap)})
    set_on_group(leader, {"Label Offset": gap})


def wrapped_object(leader: Inputs) -> Object | None:
    return owner_of(marker) if (marker := leader["Around"]) else None


def take_off_object(leader: Inputs) -> None:
    """Gives a label back the parent and the place that it had before Wrap Around."""
    for obj in _tops(leader):
        if has(obj, _RECORD):
            for name in _TRANSFORM:
                setattr(obj, name, obj[_RECORD][name][:])
            restore_parent(obj, _RECORD)


def follow_duplicated_object(leader: Inputs) -> None:
    """Gives a label that was duplicated with its object an axis there. Duplicate skips the hidden marker."""
    marker, top = leader["Around"], origin_of(leader)
    # Parenting by hand would have given the label another inverse.
    if (
        marker
        and top.parent not in (owner_of(marker), None)
        and top.matrix_parent_inverse == marker.matrix_parent_inverse
    ):
        set_on_group(leader, {"Around": copy_marker(marker, sure(top.parent), "Axis")})


def _tops(leader: Inputs) -> list[Object]:
    return topmost([origin_of(leader), *(bend.object for bend in members_of(leader))])


def _lifted_curve(radius: float, cone: float, bulge: float, lift: float) -> dict[str, float]:
    """Returns the settings that lie `lift` in front of a wall. An inner wall has a positive radius."""
    side = math.copysign(1, radius)
    if side * lift >= min(abs(radius) * math.cos(cone), 1 / bulge if bulge > 0 else math.inf):
        raise CurvedScreenError("There is no room for the label at this Offset: lower it")
    size, cone, bulge = lifted(abs(radius), cone, bulge, -side * lift)
    return {"Radius": side * size, "Cone": cone, "Vertical Radius": side / bulge if bulge else 0.0}


def _tolerance_for(leader: Inputs, gap: float) -> float:
    """Between its vertices the label dips by up to the tolerance, and must not sink in."""
    tolerance: float = leader["Tolerance"]
    return min(tolerance, max(gap / 2, TOLERANCE.low)) if gap else tolerance


def _first_clear(*values: float) -> float:
    return next(value for value in values if abs(value) > 1e-3)


def _ring_of(shown: Object, place: Array, reach: float) -> Ring:
    mesh = shown.to_mesh() if shown.type in MESH_LIKE else None
    if not mesh or not mesh.polygons:
        raise CurvedScreenError(f'"{shown.name}" has no surface to wrap around')
    world = np.array(shown.matrix_world)
    points = transformed(vectors(mesh.vertices, "co"), world)
    triangles = points[read(mesh.loop_triangles, "vertices", 3, np.int32)]
    shown.to_mesh_clear()
    axes = [axis for axis in world[:3, 2::-1].T if axis.any()]
    try:
        return ring_at(triangles, place, np.array(axes), reach)
    except CurvedScreenError as error:
        raise CurvedScreenError(f'"{shown.name}" is not round at the label\'s height: {error}') from error
