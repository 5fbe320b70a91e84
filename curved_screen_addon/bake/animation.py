"""Records the scene's frames, and plays them back with shape keys and keyframes."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.morph import fit_keys
from ..host.evaluation import shown_points
from ..host.family import MESH_LIKE
from ..host.meshes import vectors
from ..host.scene import metres_per_unit
from ..host.versions.animation import fcurves, key_as_one_clip

# The shape keys' error, in metres and as a share of the object's size: the smaller one holds.
TOLERANCE, RELATIVE_TOLERANCE = 0.001, 0.001
# Vertices times frames in which they move: 600 MB.
MOST_POINTS = 50_000_000


class Shapes(NamedTuple):
    frames: range
    keys: list[Array]
    weights: Array


class Motion(NamedTuple):
    """World matrices for each frame, of a rigid attachment and of its screen."""

    frames: range
    poses: list[tuple[Any, Any]]


def record(
    shaped: list[Any], pinned: list[Any], depsgraph: Any
) -> tuple[dict[Any, Shapes], dict[Any, Motion]]:
    """Play the scene's frame range. Only the objects whose shape changes get `Shapes`."""
    scene: Any = bpy.context.scene
    frames, now = range(scene.frame_start, scene.frame_end + 1), (scene.frame_current, scene.frame_subframe)
    for obj in shaped:
        if obj.type not in MESH_LIKE:
            raise CurvedScreenError(f'"{obj.name}" can\'t have shape keys: bake without them')
    tracks = {obj: [shown_points(obj, depsgraph)] for obj in shaped}
    motions = {obj: Motion(frames, []) for obj in pinned}
    held = 0
    try:
        for frame in frames:
            scene.frame_set(frame)
            held += sum(_extend(track, obj, depsgraph) for obj, track in tracks.items())
            if held > MOST_POINTS:
                raise CurvedScreenError(
                    f"Shape keys take at most {MOST_POINTS:,} vertices × frames: shorten the frame range"
                )
            for obj, motion in motions.items():
                pose, screen = (o.evaluated_get(depsgraph).matrix_world for o in (obj, obj.parent.parent))
                motion.poses.append((pose.copy(), screen.copy()))
    finally:
        scene.frame_set(now[0], subframe=now[1])
    shapes = {
        obj: Shapes(frames, *fit_keys(track[1:], _tolerance(obj, track[0])))
        for obj, track in tracks.items()
        if track[-1] is not track[0]
    }
    if not shapes:
        raise CurvedScreenError(
            f"The shape doesn't change in frames {frames[0]} to {frames[-1]}: "
            "give Amount keyframes, or bake without shape keys"
        )
    return shapes, motions


def _extend(track: list[Array], obj: Any, depsgraph: Any) -> int:
    """Add this frame's shape. Returns the number of points that had to be stored."""
    points = shown_points(obj, depsgraph)
    if len(points) != len(track[0]):
        raise CurvedScreenError(
            f'"{obj.name}" changes its number of vertices at frame {depsgraph.scene.frame_current}, '
            "which shape keys can't: animate Amount, not the radius or the size"
        )
    is_still = np.array_equal(points, track[-1])
    track.append(track[-1] if is_still else points)
    return 0 if is_still else len(points)


def _tolerance(obj: Any, points: Array) -> float:
    """In the object's own space."""
    stretch = np.linalg.norm(np.array(obj.matrix_world)[:3, :3], 2) * metres_per_unit()
    size = np.linalg.norm(np.ptp(points, axis=0))
    return float(min(TOLERANCE / max(stretch, 1e-12), RELATIVE_TOLERANCE * size))


def play_back(
    name: str, baked: dict[Any, Any], shapes: dict[Any, Shapes], motions: dict[Any, Motion]
) -> None:
    """Give each source's baked object what was recorded of the source."""
    writers = {
        baked[source]: partial(_key_motion, baked[source], motion) for source, motion in motions.items()
    }
    for source, shape in shapes.items():
        obj = baked[source]
        _make_normals_follow(obj.data)
        obj.shape_key_add(name="Basis", from_mix=False)
        writers[obj.data.shape_keys] = partial(_key_shapes, obj, shape)
    key_as_one_clip(f"{name} Curve", writers)


def _key_shapes(obj: Any, shapes: Shapes) -> None:
    for index, points in enumerate(shapes.keys):
        key = obj.shape_key_add(name=f"Curve {index + 1}", from_mix=False)
        key.data.foreach_set("co", points.ravel())
        _keyframe(key, "value", shapes.frames, shapes.weights[:, index : index + 1])


def _make_normals_follow(mesh: Any) -> None:
    """Normals that nodes have set are fixed in space. Blender's older kind turns with the surface."""
    if "custom_normal" in mesh.attributes and mesh.attributes["custom_normal"].data_type == "FLOAT_VECTOR":
        normals = vectors(mesh.corner_normals, "vector")
        mesh.attributes.remove(mesh.attributes["custom_normal"])
        mesh.normals_split_custom_set(normals)


def _key_motion(obj: Any, motion: Motion) -> None:
    obj.rotation_mode = "QUATERNION"
    obj.delta_rotation_quaternion = (1, 0, 0, 0)
    parts = [
        list(((screen.inverted_safe() if obj.parent else Matrix()) @ pose).decompose())
        for pose, screen in motion.poses
    ]
    for before, after in pairwise(parts):
        after[1].make_compatible(before[1])
    for index, name in enumerate(("location", "rotation_quaternion", "scale")):
        _keyframe(obj, name, motion.frames, np.array([part[index] for part in parts]))


def _keyframe(owner: Any, name: str, frames: range, values: Array) -> None:
    """Linear keyframes for a property, from its values (frames × components). Holds get only their ends."""
    owner.keyframe_insert(name, frame=frames[0])
    for curve in fcurves(owner.id_data):
        if curve.data_path == owner.path_from_id(name):
            column = values[:, curve.array_index]
            changes = np.diff(column) != 0
            needed = np.r_[True, changes] | np.r_[changes, True]
            curve.keyframe_points.add(int(needed.sum()) - 1)
            curve.keyframe_points.foreach_set("co", np.c_[frames, column][needed].ravel())
            for point in curve.keyframe_points:
                point.interpolation = "LINEAR"
            curve.update()
