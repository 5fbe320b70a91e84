"""Finds the copies that a mirror puts exactly on their stroke, or on another copy."""

import numpy as np
from bpy.types import Depsgraph, Mesh, Object
from mathutils.kdtree import KDTree

from ..blender.meshes import vectors
from ..core.arrays import Array
from ..mirror.desired_state import is_copied
from .geometry import points_of
from .shapes import SampledShape
from .sources import Family
from .timeline import play

# As a share of the stroke's size.
_TOLERANCE = 1e-4
Repeats = dict[tuple[Object, Object], set[int]]


def find_repeats(
    family: Family, shapes: dict[Object, SampledShape], frames: range | None, depsgraph: Depsgraph
) -> Repeats:
    """For a mirror's parent and a stroke: the operations that add nothing, on any frame."""
    operations = {parent: np.array(each.operations) for parent, each in family.mirrors.items()}
    forms = {
        (parent, stroke): points
        for parent, each in family.mirrors.items()
        for stroke in each.strokes
        if len(each.operations) > 1 and (points := _forms(stroke, shapes.get(stroke)))
    }

    def pairs(parent: Object, stroke: Object) -> set[tuple[int, int]]:
        first, second = (obj.evaluated_get(depsgraph).matrix_world for obj in (parent, stroke))
        local = np.array(first.inverted_safe() @ second)
        return _coinciding([_moved(each, local) for each in forms[parent, stroke]], operations[parent])

    found = {key: same for key in forms if (same := pairs(*key))}
    for _ in play(frames, {obj for key in found for obj in key}) if frames else ():
        found = {key: still for key, same in found.items() if (still := same & pairs(*key))}
    repeats = {key: {later for _, later in same} for key, same in found.items()}
    for parent, each in family.mirrors.items():
        # Also a lamp or a camera that only holds strokes.
        single = (
            obj
            for obj in each.members
            if obj.data and not (obj in each.strokes and is_copied(obj, parent, lights=True))
        )
        repeats |= {(parent, obj): set(range(1, len(each.operations))) for obj in single}
    return repeats


def _forms(stroke: Object, shape: SampledShape | None) -> list[Array]:
    """The points of each shape that it can take."""
    data = shape.own.data if shape and shape.own else stroke.data
    if not isinstance(data, Mesh) or not data.vertices or stroke.particle_systems or stroke.is_instancer:
        return []
    if not shape:
        keys = data.shape_keys.key_blocks if data.shape_keys else ()
        return [points_of(data), *(vectors(key.data, "co") for key in keys)]
    if shape.pages or shape.instances:
        return []
    offsets = [shape.morph.base, *shape.morph.targets] if shape.morph else []
    return [points_of(data), *(shape.keys or ()), *(points_of(data) + each for each in offsets)]


def _moved(points: Array, matrix: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _coinciding(forms: list[Array], operations: Array) -> set[tuple[int, int]]:
    """Pairs of an earlier and a later operation that give the same points."""
    tolerance = _TOLERANCE * float(np.linalg.norm(np.ptp(forms[0], axis=0))) + 1e-6 * float(
        np.abs(forms[0]).max()
    )
    middles = operations[:, :3] @ (*forms[0].mean(axis=0), 1)
    # Along a skew direction, so that sorting brings together only the middles that are close.
    along = middles @ (0.7549, 0.5698, 0.3247)
    order = np.argsort(along)
    apart = np.diff(along[order]) > tolerance
    found = set()
    for group in [] if apart.all() else np.split(order, np.flatnonzero(apart) + 1):
        kept: list[int] = []
        for later in sorted(group.tolist()):
            steps = {earlier: np.linalg.solve(operations[earlier], operations[later]) for earlier in kept}
            same = (
                each for each, step in steps.items() if all(_is_kept(form, step, tolerance) for form in forms)
            )
            if (earlier := next(same, None)) is None:
                kept.append(later)
            else:
                found.add((earlier, later))
    return found


def _is_kept(points: Array, step: Array, tolerance: float) -> bool:
    moved = _moved(points, step)
    if max(np.abs(end(moved, axis=0) - end(points, axis=0)).max() for end in (np.min, np.max)) > tolerance:
        return False
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return all(tree.find(point)[2] <= tolerance for point in moved.tolist())  # type: ignore[operator]
