"""Makes a mirror's copies real. A copy moves as its stroke does, under a parent inverse that holds the operation."""

from collections import defaultdict
from typing import cast

from bpy.types import Object
from mathutils import Matrix

from ..host.pointers import reparent
from .motion import Motion, Path
from .placing import has_shear, moves
from .repeats import Repeats
from .results import Results
from .sources import Family, Pattern


def add_copies(family: Family, results: Results, motion: Motion, repeats: Repeats) -> set[Object]:
    """Inner mirrors first, so that the outer ones copy their copies."""
    copies: set[Object] = set()
    for parent, pattern in family.mirrors.items():
        copier = _Copier(results, pattern, motion, copies)
        for index, operation in enumerate(pattern.operations[1:], 1):
            skipped = {
                results.of[stroke]
                for (owner, stroke), each in repeats.items()
                if owner == parent and index in each
            }
            holder = results.of.get(parent, parent)
            for obj in copier.children[holder]:
                copier.copy(obj, holder, operation, skipped)
        results.write_keys(parent.name)
    return copies


class _Copier:
    def __init__(self, results: Results, pattern: Pattern, motion: Motion, copies: set[Object]) -> None:
        self.results, self.motion, self.copies = results, motion, copies
        self.children: dict[Object | None, list[Object]] = defaultdict(list)
        for obj, source in results.source_of.items():
            if source in pattern.members:
                self.children[obj.parent].append(obj)

    def copy(self, obj: Object, parent: Object, before: Matrix, skipped: set[Object]) -> None:
        """With its descendants. `before` lies between `parent` and the space that `obj` has from its own."""
        children = self.children[obj]
        if obj in skipped and not (
            children and (moves(obj) or any(each.parent_type != "OBJECT" for each in children))
        ):
            for child in children:
                self.copy(child, parent, before @ obj.matrix_parent_inverse @ obj.matrix_basis, skipped)
            return
        source = self.results.source_of[obj]
        copy = self.results.add(source, cast(Object, obj.copy()))
        self.copies.add(copy)
        reparent(copy, parent)
        path = self.motion.paths.get(source)
        if path and obj == self.results.of[source]:
            self._steer(copy, before, path, obj.parent, source)
        else:
            copy.matrix_parent_inverse = before @ obj.matrix_parent_inverse
        for child in children:
            self.copy(child, copy, Matrix(), skipped)

    def _steer(self, copy: Object, before: Matrix, path: Path, parent: Object | None, source: Object) -> None:
        # The path is in the space of the holder, above any empties that seat the source.
        while parent and self.results.source_of.get(parent) == source:
            before, parent = before @ parent.matrix_basis.inverted_safe(), parent.parent
        # Keyframes hold no shear, which an unevenly scaled parent would put in the path.
        scale = path.scale if any(map(has_shear, path.poses)) else Matrix()
        copy.parent_type = "OBJECT"
        copy.matrix_parent_inverse = before @ scale.inverted_safe()
        self.results.follow(copy, [scale @ pose for pose in path.poses])
        if body := copy.rigid_body:
            # A live copy is only a picture.
            body.kinematic, body.collision_collections = True, [False] * len(body.collision_collections)
