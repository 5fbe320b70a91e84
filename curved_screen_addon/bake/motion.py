"""Samples the motion that a result can't take over as it is."""

from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Curve, Depsgraph, Object
from mathutils import Matrix

from ..blender.checks import has
from ..blender.context import current, sure
from ..blender.hierarchy import HELPER, ancestors
from ..blender.scratch import Scratch
from ..core.arrays import Array
from ..deform.attachment.rigid import is_pinned, pinned_space, slides
from .clips import Frames
from .sources import Hierarchy
from .timeline import play

# An object, and the data path of a modifier's setting that some driver reads.
DrivingSetting = tuple[Object, str]
# Matrices in a parent's space: one for each frame, or a single one.
Poses = list[Matrix]
PARENTING = ("parent", "parent_vertices", "parent_type", "parent_bone", "matrix_parent_inverse")


@dataclass
class Motion:
    # For a source on our helpers or on changing data: the space that it moves in, parent inverse included.
    spaces: dict[Object, Poses] = field(default_factory=dict)
    # For a source whose copies can't move as it does: its place.
    places: dict[Object, Poses] = field(default_factory=dict)
    # For a source that was asked for: its place in the space of the parent that was given.
    followed: dict[Object, Poses] = field(default_factory=dict)
    # These go with the modifiers, so the drivers need their values.
    settings: dict[DrivingSetting, Array] = field(default_factory=dict)


def own_parent(obj: Object) -> Object | None:
    """Returns the nearest ancestor that is not one of our helpers."""
    return next((each for each in ancestors(obj) if not has(each, HELPER)), None)


def is_on_helper(obj: Object) -> bool:
    """Whether one of our helpers places it, as with a rigid attachment."""
    return bool(obj.parent and has(obj.parent, HELPER))


def has_own_constraints(obj: Object) -> bool:
    """Whether it has any but the one that pins a rigid attachment."""
    return len(obj.constraints) > (1 if is_pinned(obj) else 0)


def rides_on_data(obj: Object) -> bool:
    """Whether its parent's vertices or path place it."""
    is_path = isinstance(data := obj.parent and obj.parent.data, Curve) and data.use_path
    return obj.parent_type.startswith("VERTEX") or is_path


def read_motion(
    hierarchy: Hierarchy,
    reshaped: Container[Object | None],
    frames: Frames,
    depsgraph: Depsgraph,
    settings: Collection[DrivingSetting],
    followed: Mapping[Object, Object | None],
    *,
    shapes_move: bool,
) -> Motion:
    riders = (obj for obj in hierarchy.sources if obj != hierarchy.root and obj not in followed)
    carried = [obj for obj in riders if is_on_helper(obj) or (obj.parent in reshaped and rides_on_data(obj))]
    # Constraints and simulations work in the world, and a bone or a vertex lies between a mirror and its child.
    steered = {
        obj: own_parent(obj)
        for mirror in hierarchy.mirrors.values()
        for obj in mirror.members
        if has_own_constraints(obj)
        or obj.rigid_body
        or (obj.parent in hierarchy.mirrors and obj.parent_type != "OBJECT")
    }
    with Scratch() as scratch:
        probes = {obj if is_pinned(obj) else scratch.add(_probe(obj)): own_parent(obj) for obj in carried}
        is_moving = shapes_move or any(map(slides, carried))
        spaces = _tracks(probes, frames if is_moving else None, depsgraph, _parent_space).values()
    values: dict[DrivingSetting, list[object]] = {setting: [] for setting in settings}
    for _ in play(frames, {obj for obj, _ in values}):
        for (obj, path), samples in values.items():
            samples.append(obj.evaluated_get(depsgraph).path_resolve(path))
    return Motion(
        dict(zip(carried, spaces, strict=True)),
        _tracks(steered, frames, depsgraph, world_of),
        _tracks(followed, frames, depsgraph, world_of),
        {setting: np.array(samples, float) for setting, samples in values.items()},
    )


def _probe(obj: Object) -> Object:
    """Makes an empty that is parented as the object is, and has no transform of its own."""
    probe = bpy.data.objects.new("Probe", None)
    for name in PARENTING:
        setattr(probe, name, getattr(obj, name))
    sure(current().scene.collection).objects.link(probe)
    return probe


def world_of(obj: Object | None, depsgraph: Depsgraph) -> Matrix:
    return obj.evaluated_get(depsgraph).matrix_world.copy() if obj else Matrix()


def _parent_space(probe: Object, depsgraph: Depsgraph) -> Matrix:
    return pinned_space(probe, depsgraph) if is_pinned(probe) else world_of(probe, depsgraph)


def _tracks(
    parents: Mapping[Object, Object | None],
    frames: Frames | None,
    depsgraph: Depsgraph,
    matrix_of: Callable[[Object, Depsgraph], Matrix],
) -> dict[Object, Poses]:
    """Samples a matrix of each object, in the space of the parent that is given for it."""
    if not parents:
        return {}
    depsgraph.update()
    tracks: dict[Object, Poses] = {obj: [] for obj in parents}
    for _ in play(frames, [*parents, *filter(None, parents.values())]):
        for obj, poses in tracks.items():
            poses.append(world_of(parents[obj], depsgraph).inverted_safe() @ matrix_of(obj, depsgraph))
    for poses in tracks.values():
        if np.allclose(np.array(poses), np.array(poses[0]), rtol=1e-5, atol=2e-6):
            del poses[1:]
    return tracks
