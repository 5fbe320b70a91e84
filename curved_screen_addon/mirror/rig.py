"""The objects and collections that show copies. Blender evaluates them without the add-on.

folder          an empty at the world's origin: one row of the Outliner for a mirror's copies in a collection
    copy        an empty for each operation M, held at P·M·P⁻¹ by two constraints, that instances `sources`
root            a scene's one hidden, excluded collection: being in the scene, it loses an object that is deleted
    store       hidden too, and only for a rig inside another or outside every scene
        sources the collection of what is mirrored, which the store or else the root holds a second time

Files name the root's role "holder", and that of the sources "strokes".
Copies instance `sources` directly, so Blender itself refuses to move one into it: that cycle would crash it.
"""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import bpy
from bpy.types import ID, Collection, CopyTransformsConstraint, Object
from mathutils import Matrix, Quaternion, Vector

from ..blender.checks import is_local
from ..blender.hierarchy import HELPER, Children
from ..blender.versions import gltf_needs_topmost_parent
from ..core.symmetry import Symmetry
from .desired_state import DesiredRig, RigKey
from .hue import HUE
from .settings import ROLE, mirror_parent_of

NUMBER = "curved_screen_rig_number"
_NAMED_AFTER = "curved_screen_named_after"
_IDENTITY = Matrix.Identity(4)
_Pose = tuple[Vector, Quaternion, Vector]


class Rig(NamedTuple):
    parent: Object
    folder: Object
    copies: list[Object]
    store: Collection | None
    sources: Collection

    @classmethod
    def build(cls, key: RigKey, name: str, folder: Object | None, *, with_store: bool) -> Rig:
        """Makes a rig with one copy and no sources, linked nowhere. It joins `folder`, if there is one."""
        copy_name, store_name, sources_name = _names(key.parent)
        store = new_rig_collection(store_name, "store") if with_store else None
        sources = new_rig_collection(sources_name, "strokes")
        sources[NUMBER], sources[_NAMED_AFTER] = key.number, _stamp(name)
        folder, copy = folder or _new_empty(name, "folder"), _new_empty(copy_name, "copy")
        copy.instance_type, copy.instance_collection = "COLLECTION", sources
        copy.show_instancer_for_viewport = False
        copy.parent, copy.rotation_mode = folder, "QUATERNION"
        before, after = copy.constraints.new("COPY_TRANSFORMS"), copy.constraints.new("COPY_TRANSFORMS")
        assert isinstance(before, CopyTransformsConstraint) and isinstance(after, CopyTransformsConstraint)
        # They keep Blender's names: renaming a constraint is a pass over the file.
        before.target, before.mix_mode = key.parent, "BEFORE_FULL"
        # The world's origin, seen from the parent, is P⁻¹.
        after.target, after.mix_mode = folder, "AFTER_FULL"
        after.target_space, after.space_object = "CUSTOM", key.parent
        # An open constraint draws a line to its target.
        before.show_expanded = after.show_expanded = False
        return cls(key.parent, folder, [copy], store, sources)

    @classmethod
    def read(cls, folder: Object, children: Children, store_of: dict[Collection, Collection]) -> list[Rig]:
        """Returns the rigs in a folder, other than those of which a part is missing or was changed."""
        if not (has_role(folder, "folder") and _is_at_rest(folder)):
            return []
        by_sources: dict[Collection, list[Object]] = defaultdict(list)
        for child in sorted(children.get(folder, ()), key=lambda child: child.get(NUMBER, 0)):
            if has_role(child, "copy") and (sources := child.instance_collection):
                by_sources[sources].append(child)
        return [
            cls(parent, folder, copies, store_of.get(sources), sources)
            for sources, copies in by_sources.items()
            if (parent := parent_of(copies[0]))
            and has_role(sources, "strokes")
            and all(_follows(each, parent, sources) for each in copies)
        ]

    def pose(self, wanted: DesiredRig) -> list[Object]:
        """Gives each operation a copy, reusing those that there are. Returns the spare ones."""
        poses = _poses(wanted.mirror.settings.symmetry)
        spare = self.copies[len(poses) :]
        self.copies[len(poses) :] = [self.copies[0].copy() for _ in poses[len(self.copies) :]]  # type: ignore[misc]
        for number, (copy, pose, hue) in enumerate(
            zip(self.copies, poses, wanted.mirror.hues[1:], strict=True)
        ):
            if (copy.location, copy.rotation_quaternion, copy.scale) != pose:
                copy.location, copy.rotation_quaternion, copy.scale = pose
            if (copy.get(NUMBER), copy.get(HUE)) != (number, hue):
                copy[NUMBER], copy[HUE] = number, hue
                copy.update_tag(refresh={"OBJECT"})
            wanted.batch.look.give(copy)
        return spare

    def tidy(self, name: str) -> None:
        """Takes back the switches that were flipped by accident, and follows the parent's name."""
        if self.store:
            set_hidden(self.store, is_hidden=True)
        set_hidden(self.sources, is_hidden=False)
        if self.sources.instance_offset.length:
            self.sources.instance_offset = (0, 0, 0)
        if self.sources.get(_NAMED_AFTER) != _stamp(name):
            self.sources[_NAMED_AFTER], self.folder.name = _stamp(name), name
            copy_name, store_name, self.sources.name = _names(self.parent)
            if self.store:
                self.store.name = store_name
            for copy in self.copies:
                copy.name = copy_name


@lru_cache(maxsize=64)
def _poses(symmetry: Symmetry) -> list[_Pose]:
    """Splits each operation but the identity into a location, a rotation and a scale."""
    return [_pose(Matrix(operation)) for operation in symmetry.operations()[1:].tolist()]


def _pose(operation: Matrix) -> _Pose:
    """Splits one operation. Flips of whole axes need no rotation, and so stay exact."""
    diagonal = tuple(operation[axis][axis] for axis in range(3))
    turn = operation.to_3x3()
    if turn == Matrix.Diagonal(diagonal):
        return operation.translation, Quaternion(), Vector(diagonal)
    size = turn.col[2].length * (-1 if turn.is_negative else 1)  # type: ignore[index]
    return operation.translation, (turn * (1 / size)).to_quaternion(), Vector((size,) * 3)


def parent_of(copy: Object) -> Object | None:
    """Returns the parent of the mirror that a copy belongs to."""
    return getattr(copy.constraints[0], "target", None) if copy.constraints else None


def mirror_of(obj: Object | None) -> Object | None:
    """Finds the parent of the mirror that an object belongs to, also if that is a helper clicked in the Outliner."""
    if obj and obj.get(ROLE):
        obj = next(filter(None, map(parent_of, (obj, *obj.children))), None)
    return mirror_parent_of(obj)


def has_role(block: ID, role: str) -> bool:
    return block.get(ROLE) == role and is_local(block)


def set_hidden(collection: Collection, *, is_hidden: bool) -> None:
    """Hides or shows a collection. Writing a switch, even with the value it has, rebuilds the dependency graph."""
    if (collection.hide_viewport, collection.hide_render) != (is_hidden, is_hidden):
        collection.hide_viewport = collection.hide_render = is_hidden


def new_rig_collection(name: str, role: str) -> Collection:
    collection = bpy.data.collections.new(name)
    collection[ROLE], collection[HELPER] = role, True
    return collection


def _new_empty(name: str, role: str) -> Object:
    empty = bpy.data.objects.new(name, None)
    empty[ROLE], empty[HELPER] = role, True
    empty.empty_display_size = 0
    empty.lock_location = empty.lock_rotation = empty.lock_scale = (True, True, True)  # type: ignore[assignment]
    return empty


def _stamp(name: str) -> str:
    """Returns a name as it starts that of `sources`. The dot makes that each source's first collection."""
    return name if gltf_needs_topmost_parent() else f".{name}"


def _names(parent: Object) -> tuple[str, str, str]:
    return f"{parent.name} Copy", f"{parent.name} Mirror Data", f"{_stamp(parent.name)} Mirrored Strokes"


def _follows(copy: Object, parent: Object, sources: Collection) -> bool:
    constraints = [
        (each.target, each.space_object, each.mix_mode, each.enabled, each.influence)
        for each in copy.constraints
        if isinstance(each, CopyTransformsConstraint)
    ]
    return bool(
        constraints == [(parent, None, "BEFORE_FULL", True, 1), (copy.parent, parent, "AFTER_FULL", True, 1)]
        and len(copy.constraints) == len(constraints)
        and (copy.instance_type, copy.instance_collection) == ("COLLECTION", sources)
        and copy.rotation_mode == "QUATERNION"
        and copy.matrix_parent_inverse == _IDENTITY
    )


def _is_at_rest(obj: Object) -> bool:
    return not (obj.parent or obj.constraints) and bool(obj.matrix_basis == _IDENTITY)
