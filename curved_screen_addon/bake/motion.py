"""Samples the motion that a result can't take over as it is."""

from collections.abc import Container, Iterable
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Curve, Depsgraph, Object
from mathutils import Matrix

from ..blender.checks import has
from ..blender.context import current
from ..blender.hierarchy import HELPER, ancestors
from ..blender.scratch import claim
from ..core.arrays import Array
from .sources import Family
from .timeline import play


class Path(NamedTuple):
    """Matrices in a parent's space: one for each frame, or a single one. `scale` is that parent's, in the world."""

    poses: list[Matrix]
    scale: Matrix


class Motion(NamedTuple):
    # For a source on our scaffolding or on changing data: the space that it moves in, parent inverse included.
    seats: dict[Object, Path]
    # For a source whose copies can't move as it does: its place.
    paths: dict[Object, Path]
    # Settings that drivers read, which go with the modifiers.
    settings: dict[tuple[Object, str], Array]


def holder_of(obj: Object) -> Object | None:
    return next((each for each in ancestors(obj) if not has(each, HELPER)), None)


def is_surface_bound(obj: Object) -> bool:
    """Whether it hangs on our scaffolding, as a rigid attachment does."""
    return bool(obj.parent and has(obj.parent, HELPER))


def rides_on_data(obj: Object) -> bool:
    """Whether its parent's vertices or path place it."""
    is_path = isinstance(data := obj.parent and obj.parent.data, Curve) and data.use_path
    return obj.parent_type.startswith("VERTEX") or is_path


def read_motion(
    family: Family,
    reshaped: Container[Object | None],
    settings: Iterable[tuple[Object, str]],
    frames: range,
    seats_move: bool,
    depsgraph: Depsgraph,
) -> Motion:
    members = {obj for each in family.mirrors.values() for obj in each.members}
    seated = [
        obj
        for obj in family.sources
        if obj != family.root and (is_surface_bound(obj) or (obj.parent in reshaped and rides_on_data(obj)))
    ]
    # Constraints and simulations work in the world, and a bone or a vertex lies between a mirror and its child.
    steered = [
        obj
        for obj in members
        if obj.constraints or obj.rigid_body or (obj.parent in family.mirrors and obj.parent_type != "OBJECT")
    ]
    with ExitStack() as undo:
        probes = {obj: _probe(undo, obj) for obj in seated}
        seats = _paths(list(probes.values()), frames if seats_move else None, depsgraph)
        seats_of = {obj: seats[probe] for obj, probe in probes.items()}
    values: dict[tuple[Object, str], list[object]] = {each: [] for each in settings}
    for _ in play(frames, {obj for obj, _ in values}):
        for (obj, path), track in values.items():
            track.append(obj.evaluated_get(depsgraph).path_resolve(path))
    tracks = {each: np.array(track, float) for each, track in values.items()}
    return Motion(seats_of, _paths(steered, frames, depsgraph), tracks)


def _probe(undo: ExitStack, obj: Object) -> Object:
    probe = claim(bpy.data.objects.new("Probe", None))
    undo.callback(bpy.data.objects.remove, probe)
    for name in ("parent", "parent_vertices", "parent_type", "parent_bone", "matrix_parent_inverse"):
        setattr(probe, name, getattr(obj, name))
    current().scene.collection.objects.link(probe)
    return probe


def _paths(objects: list[Object], frames: range | None, depsgraph: Depsgraph) -> dict[Object, Path]:
    if not objects:
        return {}
    depsgraph.update()
    holders = {obj: holder_of(obj) for obj in objects}

    def world(obj: Object | None) -> Matrix:
        return obj.evaluated_get(depsgraph).matrix_world.copy() if obj else Matrix()

    paths = {obj: Path([], Matrix.Diagonal((*world(holders[obj]).to_scale()[:], 1))) for obj in objects}
    for _ in play(frames, [*objects, *filter(None, holders.values())]) if frames else [objects]:
        for obj, path in paths.items():
            path.poses.append(world(holders[obj]).inverted_safe() @ world(obj))
    for path in paths.values():
        poses = np.array(path.poses)
        if np.allclose(poses, poses[0], rtol=1e-5, atol=2e-6):
            del path.poses[1:]
    return paths
