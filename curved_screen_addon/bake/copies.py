"""Makes a mirror's copies real. A copy moves as its original does, under a parent inverse that holds the operation."""

from collections import defaultdict
from collections.abc import Container

import bpy
from bpy.types import ID, Mesh, Object
from mathutils import Matrix

from ..blender.baked import stop_colliding
from ..blender.pointers import reparent
from ..blender.scratch import claim, copy_of
from ..mirror.hue import turn_hue
from .animation import copy_animation, copy_properties
from .materials import assign_stroke_materials
from .motion import Track
from .origins import moves, tidy_origins
from .results import Results
from .shader_inputs import BAKED_RANDOM, GENERATED, RANDOM, Variants, random_of, store_coordinates
from .sources import MirrorLayout
from .timeline import in_sight


def finish_results(results: Results, fixed: Container[Object] = ()) -> None:
    """Writes the keyframes, adds the copies and tidies up. The `fixed` results keep their origins."""
    results.write_keys(results.snapshot.hierarchy.root.name)
    hues = _add_copies(results)
    if not results.for_export:
        _keep_shader_inputs(results)
    objects, pivots = list(results.source_of), results.snapshot.pivots
    if any(hues.values()):
        turned: dict[tuple[ID, float], ID] = {}
        for obj in objects:
            turn_hue(obj, hues.get(obj, 0), turned)
    assign_stroke_materials(objects)
    moved = {
        obj: pivots[source] for obj, source in results.source_of.items() if source in pivots and obj.data
    }
    tidy_origins(objects, hues, moved, fixed)


def _keep_shader_inputs(results: Results) -> None:
    """Keeps each result's Random, and the Generated coordinates of Baked Frames, whose modifier would lose them."""
    shapes, variants = results.snapshot.shapes, Variants(is_joined=False)
    stored: dict[Object, set[str]] = defaultdict(set)
    for source, shape in shapes.items():
        if (
            shape.own
            and shape.frame_meshes
            and any(GENERATED in variants.inputs_of(each) for each in shape.own.materials)
        ):
            for mesh in {each for each in shape.frame_meshes if isinstance(each, Mesh)}:
                store_coordinates(mesh, [GENERATED])
            stored |= {obj: {GENERATED} for obj in results.made[source] if obj.data == shape.data}
    if (randoms := results.snapshot.randoms).is_read:
        origins = {each.data: each.origin for shape in shapes.values() for each in shape.instances}
        with in_sight(list(results.source_of)) as depsgraph:
            worlds = {obj: obj.evaluated_get(depsgraph).matrix_world.copy() for obj in results.source_of}
        for obj, source in results.source_of.items():
            if obj.data and any(RANDOM in variants.inputs_of(slot.material) for slot in obj.material_slots):
                if (value := randoms.at(origins.get(obj.data, source), worlds[obj])) != random_of(obj):
                    obj[BAKED_RANDOM] = value
                    stored[obj].add(RANDOM)
    for obj, names in stored.items():
        for slot in obj.material_slots:
            if (variant := variants.of(slot.material, names)) != slot.material:
                slot.link, slot.material = "OBJECT", variant


def _add_copies(results: Results) -> dict[Object, float]:
    """Returns each copy's turn of hue. Inner mirrors come first, so that the outer ones copy their copies."""
    hues: dict[Object, float] = {}
    for parent, mirror in results.snapshot.hierarchy.mirrors.items():
        copier, top = _Copier(results, mirror, hues), results.of.get(parent, parent)
        repeats = {
            results.of[source]: indices
            for (owner, source), indices in results.snapshot.repeats.items()
            if owner == parent
        }
        for index, operation in enumerate(mirror.operations[1:], 1):
            copier.skipped = {obj for obj, indices in repeats.items() if index in indices}
            copier.hue = mirror.hues[index]
            for obj in copier.children[top]:
                copier.copy(obj, top, operation)
        results.write_keys(parent.name)
    return hues


class _Copier:
    """Copies the results below one mirror's parent, and notes in `hues` each copy's turn of hue."""

    def __init__(self, results: Results, mirror: MirrorLayout, hues: dict[Object, float]) -> None:
        self.results, self.hues = results, hues
        self.skipped: set[Object] = set()
        self.hue = 0.0
        self.children: dict[Object | None, list[Object]] = defaultdict(list)
        for obj, source in results.source_of.items():
            if source in mirror.members:
                self.children[obj.parent].append(obj)

    def copy(self, obj: Object, parent: Object, before: Matrix) -> None:
        """Copies an object with its descendants. `before` lies between `parent` and the object's parent space."""
        source, children = self.results.source_of[obj], self.children[obj]
        if obj in self.skipped:
            # What it instances is skipped with it.
            children = [child for child in children if self.results.source_of[child] != source]
        is_skipped = obj in self.skipped and all(each.parent_type == "OBJECT" for each in children)
        if is_skipped and not (children and moves(obj)):
            for child in children:
                self.copy(child, parent, before @ obj.matrix_parent_inverse @ obj.matrix_basis)
            return
        copy = self.results.add(source, _as_empty(obj) if is_skipped else copy_of(obj))
        self.hues[copy] = self.hue or self.hues.get(obj, 0)
        reparent(copy, parent)
        track = self.results.motion.places.get(source)
        if track and obj == self.results.of[source]:
            self._steer(copy, before, track, obj.parent, source)
        else:
            copy.matrix_parent_inverse = before @ obj.matrix_parent_inverse
        for child in children:
            self.copy(child, copy, Matrix())

    def _steer(
        self, copy: Object, before: Matrix, track: Track, parent: Object | None, source: Object
    ) -> None:
        # The track is in the space of the source's parent, above any empties that carry the result.
        while parent and self.results.source_of.get(parent) == source:
            before, parent = before @ parent.matrix_basis.inverted_safe(), parent.parent
        copy.parent_type, copy.matrix_parent_inverse = "OBJECT", before
        self.results.follow(copy, track.poses)
        if body := copy.rigid_body:
            # A live copy is only a picture.
            body.kinematic = True
            stop_colliding(body)


def _as_empty(obj: Object) -> Object:
    """Makes an empty that moves as the object does, for the sake of its children."""
    empty = claim(bpy.data.objects.new(obj.name, None))
    copy_properties(obj, empty, ("matrix", "dimensions", "active_", "instance_", "parent"))
    copy_animation(obj, empty)
    return empty
