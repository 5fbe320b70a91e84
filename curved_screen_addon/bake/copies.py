"""Makes a mirror's copies real. A copy moves as its stroke does, under a parent inverse that holds the operation."""

from collections import defaultdict

import bpy
from bpy.types import ID, Object
from mathutils import Matrix

from ..blender.baked import stop_colliding
from ..blender.pointers import reparent
from ..blender.scratch import claim, copy_of
from ..mirror.hue import turn_hue
from .animation import copy_animation, copy_properties
from .motion import Motion, Path
from .origins import moves
from .repeats import Repeats
from .results import Results
from .sources import Family, Pattern


def add_copies(family: Family, results: Results, motion: Motion, repeats: Repeats) -> set[Object]:
    """Inner mirrors first, so that the outer ones copy their copies."""
    turns: dict[Object, float] = {}
    for parent, pattern in family.mirrors.items():
        copier, holder = _Copier(results, pattern, motion, turns), results.of.get(parent, parent)
        own = {results.of[stroke]: each for (owner, stroke), each in repeats.items() if owner == parent}
        for index, operation in enumerate(pattern.operations[1:], 1):
            copier.skipped = {obj for obj, each in own.items() if index in each}
            copier.turn = pattern.hues[index]
            for obj in copier.children[holder]:
                copier.copy(obj, holder, operation)
        results.write_keys(parent.name)
    colored: dict[tuple[ID, float], ID] = {}
    for obj in results.source_of if any(turns.values()) else ():
        turn_hue(obj, turns.get(obj, 0), colored)
    return set(turns)


class _Copier:
    """`turns` gets each copy's turn of hue. An outer mirror's holds."""

    def __init__(
        self, results: Results, pattern: Pattern, motion: Motion, turns: dict[Object, float]
    ) -> None:
        self.results, self.motion, self.turns = results, motion, turns
        self.skipped: set[Object] = set()
        self.turn = 0.0
        self.children: dict[Object | None, list[Object]] = defaultdict(list)
        for obj, source in results.source_of.items():
            if source in pattern.members:
                self.children[obj.parent].append(obj)

    def copy(self, obj: Object, parent: Object, before: Matrix) -> None:
        """With its descendants. `before` lies between `parent` and the space that `obj` has from its own."""
        children = self.children[obj]
        is_skipped = obj in self.skipped and all(each.parent_type == "OBJECT" for each in children)
        if is_skipped and not (children and moves(obj)):
            for child in children:
                self.copy(child, parent, before @ obj.matrix_parent_inverse @ obj.matrix_basis)
            return
        source = self.results.source_of[obj]
        copy = self.results.add(source, _as_empty(obj) if is_skipped else copy_of(obj))
        self.turns[copy] = self.turn or self.turns.get(obj, 0)
        reparent(copy, parent)
        path = self.motion.paths.get(source)
        if path and obj == self.results.of[source]:
            self._steer(copy, before, path, obj.parent, source)
        else:
            copy.matrix_parent_inverse = before @ obj.matrix_parent_inverse
        for child in children:
            self.copy(child, copy, Matrix())

    def _steer(self, copy: Object, before: Matrix, path: Path, parent: Object | None, source: Object) -> None:
        # The path is in the space of the holder, above any empties that seat the source.
        while parent and self.results.source_of.get(parent) == source:
            before, parent = before @ parent.matrix_basis.inverted_safe(), parent.parent
        copy.parent_type, copy.matrix_parent_inverse = "OBJECT", before
        self.results.follow(copy, path.poses)
        if body := copy.rigid_body:
            # A live copy is only a picture.
            body.kinematic = True
            stop_colliding(body)


def _as_empty(obj: Object) -> Object:
    """It moves as the object does, for the sake of its children."""
    empty = claim(bpy.data.objects.new(obj.name, None))
    copy_properties(obj, empty, ("matrix", "dimensions", "active_", "instance_", "parent"))
    copy_animation(obj, empty)
    return empty
