"""Reads the shape of each source over time: the user's shape keys, further keys, or else a mesh for each frame."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import ID, Depsgraph, Mesh, Object

from ..blender.context import metres_per_unit, sure
from ..blender.hierarchy import OURS
from ..blender.meshes import integers, items_of, read
from ..blender.scratch import change
from ..blender.versions import fcurves
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.morph import Morph, fit_morph
from .clips import Frames
from .geometry import EvaluatedGeometry, key_of, own_data, points_of, read_geometry, shown_by
from .steps import Steps
from .timeline import play

# The shape keys' error, in metres and as a share of the object's size: the smaller one holds.
TOLERANCE, RELATIVE_TOLERANCE = 0.001, 0.001
# Vertices times frames in which they move: 600 MB.
MOST_POINTS = 50_000_000
_MOVING = (".", "position", "custom_normal", "velocity", OURS)
_VALUES = {"FLOAT": ("value", 1), "FLOAT2": ("vector", 2), "FLOAT_VECTOR": ("vector", 3),
           "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4), "INT": ("value", 1)}  # fmt: skip


@dataclass
class SampledShape:
    own: EvaluatedGeometry | None
    instances: list[EvaluatedGeometry]
    # The points of each of the user's shape keys, the basis first. None if they differ in structure.
    keys: list[Array] | None = field(default_factory=list)
    # The motion that is left.
    morph: Morph | None = None
    # What each frame shows, where the structure changes.
    frame_meshes: list[ID | None] = field(default_factory=list)
    is_steady: bool = True
    # Whether it is a sketch that was read whole, and goes on being revealed.
    is_revealed: bool = False

    @property
    def data(self) -> ID | None:
        return self.own.data if self.own else None


def read_still(sources: list[Object], depsgraph: Depsgraph) -> dict[Object, SampledShape]:
    depsgraph.update()
    own, instances = read_geometry(sources, depsgraph)
    return {source: SampledShape(own.get(source), instances.get(source, [])) for source in sources}


def read_moving(
    sources: list[Object], moving: set[Object], frames: Frames, depsgraph: Depsgraph
) -> Steps[dict[Object, SampledShape]]:
    """Reads shapes as shape keys. One that is not steady still has to be given its frame meshes."""
    keyed = [source for source in sources if key_of(source)]
    shapes = read_still([source for source in sources if not key_of(source)], depsgraph)
    shapes |= _read_keys(keyed, depsgraph)
    watched = [source for source in sources if source in moving and shapes[source].own]
    tracks = yield from _record(watched, shapes, frames, depsgraph)
    # Keys that hold still are mixed before the modifiers, and will be mixed after them.
    tracks |= yield from _record([each for each in keyed if each not in moving], shapes, None, depsgraph)
    for source, track in tracks.items():
        if any(offsets.any() for offsets in track):
            morph = fit_morph(np.array(track), _tolerance(source, points_of(shapes[source].data)))
            shapes[source].morph = morph if len(morph.targets) else None
    return shapes


def read_frame_meshes(
    shapes: dict[Object, SampledShape], frames: Frames, depsgraph: Depsgraph
) -> Steps[None]:
    known: dict[tuple[Object, int, int, int], ID] = {}
    held = 0
    for row, _ in enumerate(play(frames, shapes), 1):
        yield f"Storing frame {row:,} of {len(frames):,}"
        meshes = {}
        for source, shown, matrix in shown_by(shapes, depsgraph):
            if matrix is None:
                points = points_of(shown.data)
                stamp = source, _topology(shown.data), _attributes(shown.data), hash(points.tobytes())
                if stamp not in known:
                    known[stamp], held = own_data(source, shown), _within_limit(held + len(points))
                meshes[source] = known[stamp]
        for source, shape in shapes.items():
            shape.frame_meshes.append(meshes.get(source))


def _read_keys(sources: list[Object], depsgraph: Depsgraph) -> dict[Object, SampledShape]:
    """Reads each shape key alone, through the modifiers."""
    if not sources:
        return {}
    blocks = {source: sure(key_of(source)).key_blocks for source in sources}
    with ExitStack() as undo:
        for source in sources:
            change(undo, source, show_only_shape_key=True, active_shape_key_index=0)
            undo.callback(setattr, source, "active_shape_key_index", source.active_shape_key_index)
            for block in blocks[source]:
                change(undo, block, mute=False)
        shapes = read_still(sources, depsgraph)
        for index in range(max(map(len, blocks.values()))):
            having = [source for source in sources if index < len(blocks[source])]
            for source in having:
                source.active_shape_key_index = index
            depsgraph.update()
            for source, shown, matrix in shown_by(having, depsgraph):
                shape = shapes[source]
                if matrix is None and shape.keys is not None:
                    is_alike = _topology(shown.data) == _topology(shape.data)
                    shape.keys = [*shape.keys, points_of(shown.data)] if is_alike else None
    lost = [source for source in sources if not shapes[source].keys]
    for source, shape in read_still(lost, depsgraph).items():
        shapes[source], shape.keys = shape, None
    return shapes


def _record(
    sources: list[Object], shapes: dict[Object, SampledShape], frames: Frames | None, depsgraph: Depsgraph
) -> Steps[dict[Object, list[Array]]]:
    """Records on each frame, or on this one, how far the points are from the mix of the user's keys.

    Where only attributes change, the shape is not steady, and still gets shape keys for the exporters.
    """
    topologies = {source: _topology(shapes[source].data) for source in sources}
    # A bend cuts each shape key elsewhere, which moves its UVs a little.
    strict = {each: _attributes(shapes[each].data) for each in sources if frames and not key_of(each)}
    bases = {source: points_of(shapes[source].data) for source in sources}
    if isinstance(frames, range):
        _within_limit(sum(len(bases[source]) * _keyed_frames(source, frames) for source in sources))
    tracks: dict[Object, list[Array]] = {source: [] for source in sources}
    held = 0
    for row, _ in enumerate(play(frames, sources), 1):
        if frames:
            yield f"Reading frame {row:,} of {len(frames):,}"
        missing = {source for source in tracks if len(bases[source])}
        for source, shown, matrix in shown_by(tracks, depsgraph):
            if matrix is not None:
                continue
            if _topology(shown.data) != topologies[source]:
                missing.add(source)
                continue
            missing.discard(source)
            shape, track = shapes[source], tracks[source]
            if shape.is_steady and source in strict:
                shape.is_steady = _attributes(shown.data) == strict[source]
            offsets = points_of(shown.data) - bases[source] - _mix(source, shape.keys)
            is_still = bool(track) and np.array_equal(offsets, track[-1])
            track.append(track[-1] if is_still else offsets)
            held = _within_limit(held + (0 if is_still else len(offsets)))
        for source in missing:
            shapes[source].is_steady = False
            del tracks[source]
    return {source: track for source, track in tracks.items() if isinstance(shapes[source].data, Mesh)}


def _keyed_frames(source: Object, frames: range) -> int:
    """Counts the frames on which a keyed setting of its modifiers changes, so that too many are refused at once."""
    curves = [each for each in fcurves(source) if each.data_path.startswith("modifiers[") and not each.mute]
    values = [[curve.evaluate(frame) for frame in frames] for curve in curves]
    return int(np.diff(values).any(axis=0).sum()) if curves else 0


def _topology(data: ID | None) -> int:
    """Returns a hash that is the same for two shapes that shape keys can turn into each other."""
    if not isinstance(data, Mesh):
        return hash(points_of(data).tobytes())
    return hash((integers(data.loops, "vertex_index").tobytes(), len(data.vertices)))


def _attributes(data: Any) -> int:
    """Returns a hash of the attributes that shape keys leave alone. Rounding hides the noise of interpolating anew."""
    found = data.attributes if isinstance(data, Mesh) else ()
    kept = [each for each in found if each.data_type in _VALUES and not each.name.startswith(_MOVING)]
    values = (read(items_of(data, each.name), *_VALUES[each.data_type]) for each in kept)
    return hash(b"".join(each.astype(np.float16).tobytes() for each in values))


def _mix(source: Object, keys: list[Array] | None) -> Array | float:
    key = key_of(source)
    if not (keys and key and key.use_relative):
        return 0.0
    blocks = key.key_blocks
    return sum(
        (points - keys[blocks.find(sure(block.relative_key).name)]) * block.value
        for block, points in zip(blocks[1:], keys[1:], strict=True)
        if not block.mute
    )


def _within_limit(held: int) -> int:
    if held > MOST_POINTS:
        raise CurvedScreenError(
            f"A bake keeps at most {MOST_POINTS:,} vertices × frames: shorten the frame range, or turn off Shape Keys"
        )
    return held


def _tolerance(obj: Object, points: Array) -> float:
    """Returns the shape keys' largest error, in the object's own space."""
    stretch = np.linalg.norm(np.array(obj.matrix_world)[:3, :3], 2) * metres_per_unit()
    size = np.linalg.norm(np.ptp(points, axis=0))
    return float(min(TOLERANCE / max(stretch, 1e-12), max(RELATIVE_TOLERANCE * size, 1e-7)))
