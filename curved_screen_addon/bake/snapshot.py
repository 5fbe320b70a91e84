"""The one reading of a hierarchy as plain geometry, for Bake, Join and every export. It changes no source."""

from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.meshes import maps_onto_itself, vectors
from ..core.arrays import Array, transformed
from ..mirror.desired_state import is_copied
from .clips import Frames
from .geometry import key_of, points_of
from .motion import DrivingSetting, Motion, own_parent, read_motion, world_of
from .sampling import read_as_meshes, read_pivots, read_shapes
from .shader_inputs import Randoms
from .shapes import SampledShape
from .sources import LINES, Hierarchy, has_surface
from .steps import Steps, finish
from .timeline import in_sight, play

# The parent of each mirror that copies an object, inner ones first, with the operations that add nothing.
Mirroring = tuple[tuple[Object, frozenset[int]], ...]


class MeshPart(NamedTuple):
    """A source's own mesh, or one of its instances of `origin`. `matrix` leads into the world."""

    source: Object
    origin: Object
    mesh: Mesh
    materials: list[Material | None]
    matrix: Matrix


class MirrorCopy(NamedTuple):
    """`matrix` leads from an object's place in the world to its copy's."""

    matrix: Matrix
    hue: float


@dataclass
class Snapshot:
    hierarchy: Hierarchy
    frames: Frames | None
    # On the current frame.
    worlds: dict[Object, Matrix]
    randoms: Randoms = field(default_factory=Randoms)
    # Of the sources that show anything but their own data.
    shapes: dict[Object, SampledShape] = field(default_factory=dict)
    # For a mirror's parent and an object: the operations whose copy would lie on the object or on an earlier copy.
    repeats: dict[tuple[Object, Object], frozenset[int]] = field(default_factory=dict)
    motion: Motion = field(default_factory=Motion)
    # Where a bend has carried the origins of the objects that follow it, in their own spaces.
    pivots: dict[Object, Vector] = field(default_factory=dict)

    def parts(self) -> Iterator[MeshPart]:
        for source, shape in self.shapes.items():
            for geometry in (shape.own, *shape.instances):
                if geometry and isinstance(geometry.data, Mesh):
                    matrix = self.worlds[source] @ geometry.matrix
                    yield MeshPart(source, geometry.origin, geometry.data, geometry.materials, matrix)

    def mirroring(self, source: Object) -> Mirroring:
        return tuple(
            (parent, self.repeats.get((parent, source), frozenset()))
            for parent, mirror in self.hierarchy.mirrors.items()
            if source in mirror.mirrored
        )

    def copies(self, mirroring: Mirroring) -> list[MirrorCopy]:
        """Returns the original, and then each copy. An outer mirror copies an inner one's, and its hue holds."""
        copies = [MirrorCopy(Matrix(), 0.0)]
        for parent, repeats in mirroring:
            mirror, world = self.hierarchy.mirrors[parent], self.worlds[parent]
            copies = [
                MirrorCopy(world @ operation @ world.inverted_safe() @ copy.matrix, hue or copy.hue)
                for index, (operation, hue) in enumerate(zip(mirror.operations, mirror.hues, strict=True))
                if index not in repeats
                for copy in copies
            ]
        return copies


def snapshot(hierarchy: Hierarchy, frames: Frames | None, **options: Any) -> Snapshot:
    """Takes a snapshot at once, with the options of `snapshot_steps`."""
    return finish(snapshot_steps(hierarchy, frames, **options))


def snapshot_steps(
    hierarchy: Hierarchy,
    frames: Frames | None,
    *,
    shape_keys: bool = True,
    keep_unrevealed: bool = False,
    for_export: bool = False,
    settings: Collection[DrivingSetting] = (),
    shaped: Container[Object] | None = None,
    followed: Mapping[Object, Object | None] = {},
) -> Steps[Snapshot]:
    """Reads the sources over these frames. Without frames, it reads all that renders now, as meshes.

    `for_export` reads what a file can hold: no mesh for each frame, and pencil strokes and hair as tubes.
    With `shaped`, only those are read, as what they are, and no origin moves. `settings` are read on each
    frame too, and so is the place of each `followed` object in the space of the parent that is given for it.
    """
    objects = [hierarchy.root, *hierarchy.mirrors, *hierarchy.sources]
    with in_sight(objects) as depsgraph:
        placed = {*objects, *filter(None, map(own_parent, objects))}
        taken = Snapshot(hierarchy, frames, {obj: world_of(obj, depsgraph) for obj in placed})
        if frames is None:
            shown = [obj for obj in hierarchy.sources if obj in hierarchy.shown and has_surface(obj)]
            taken.shapes = read_as_meshes(shown, depsgraph)
        else:
            as_tubes = LINES if for_export and shaped is None else ()
            lines = [obj for obj in hierarchy.sources if obj.type in as_tubes]
            read = [obj for obj in hierarchy.sources if shaped is None or obj in shaped]
            read = [obj for obj in read if obj.type not in as_tubes]
            taken.shapes = yield from read_shapes(
                read,
                frames if shape_keys else None,
                depsgraph,
                keep_unrevealed=keep_unrevealed,
                for_export=for_export,
            )
            taken.shapes |= read_as_meshes(lines, depsgraph)
            taken.pivots = read_pivots(hierarchy, depsgraph) if shaped is None else {}
            taken.motion = read_motion(
                hierarchy, taken.shapes, frames, depsgraph, settings, followed, shapes_move=shape_keys
            )
        if not for_export:
            slots = (slot.material for obj in hierarchy.sources for slot in obj.material_slots)
            taken.randoms.read(
                [*slots, *(each for part in taken.parts() for each in part.materials)], depsgraph
            )
        taken.repeats = _repeats(hierarchy, taken.shapes, frames, depsgraph)
    return taken


def _repeats(
    hierarchy: Hierarchy, shapes: dict[Object, SampledShape], frames: Frames | None, depsgraph: Depsgraph
) -> dict[tuple[Object, Object], frozenset[int]]:
    """Finds the copies that add nothing on any frame."""
    operations = {parent: np.array(mirror.operations) for parent, mirror in hierarchy.mirrors.items()}
    forms = {
        (parent, source): points
        for parent, mirror in hierarchy.mirrors.items()
        for source in mirror.mirrored
        if len(mirror.operations) > 1 and (points := _forms(source, shapes.get(source)))
    }

    def pairs(parent: Object, source: Object) -> set[tuple[int, int]]:
        first, second = (obj.evaluated_get(depsgraph).matrix_world for obj in (parent, source))
        local = np.array(first.inverted_safe() @ second)
        return _coinciding([transformed(form, local) for form in forms[parent, source]], operations[parent])

    found = {key: same for key in forms if (same := pairs(*key))}
    if frames:
        for _ in play(frames, {obj for key in found for obj in key}):
            found = {key: still for key, same in found.items() if (still := same & pairs(*key))}
    repeats = {key: frozenset(later for _, later in same) for key, same in found.items()}
    for parent, mirror in hierarchy.mirrors.items():
        for obj in mirror.members:
            # Such as a lamp or a camera that is only the parent of what is mirrored.
            is_shown_again = obj in mirror.mirrored and is_copied(obj, parent, lights=True)
            if (obj.data or obj.is_instancer) and not is_shown_again:
                repeats[parent, obj] = frozenset(range(1, len(mirror.operations)))
    return repeats


def _forms(source: Object, shape: SampledShape | None) -> list[Array]:
    """Returns the points of each shape that the source can take, or none if points don't tell what it shows."""
    data = shape.data if shape else source.data
    if not isinstance(data, Mesh) or not data.vertices or source.particle_systems or source.is_instancer:
        return []
    if (shape.frame_meshes or shape.instances) if shape else source.modifiers:
        return []
    points = points_of(data)
    if not shape:
        key = key_of(source)
        return [points, *(vectors(block.data, "co") for block in key.key_blocks)] if key else [points]
    offsets = [shape.morph.base, *shape.morph.targets] if shape.morph else []
    return [points, *(shape.keys or ()), *(points + each for each in offsets)]


def _coinciding(forms: list[Array], operations: Array) -> set[tuple[int, int]]:
    """Returns pairs of an earlier and a later operation that give the same points."""
    # Only copies with the same middle can coincide. Sorting along a skew direction brings those together.
    along = operations[:, :3] @ (*forms[0].mean(axis=0), 1) @ (0.7549, 0.5698, 0.3247)
    order = np.argsort(along)
    apart = np.diff(along[order]) > 1e-3 * np.abs(forms[0]).max()
    if apart.all():
        return set()
    found = set()
    for group in np.split(order, np.flatnonzero(apart) + 1):
        kept: list[int] = []
        for later in sorted(group.tolist()):
            for earlier in kept:
                step = np.linalg.solve(operations[earlier], operations[later])
                if all(maps_onto_itself(form, step) for form in forms):
                    found.add((earlier, later))
                    break
            else:
                kept.append(later)
    return found
