"""The objects and collections that show copies. Blender evaluates them without the add-on.

folder          an empty at the world's origin, which folds the copies into one row of the Outliner
    copy        an empty for each operation M, held at P·M·P⁻¹ by two constraints, that instances `strokes`
holder          a scene's one hidden, excluded collection: being in the scene, it loses an object that is deleted
    store       hidden too, for a rig inside another or outside every scene
        strokes the collection of what is mirrored

Copies instance `strokes` directly, so Blender itself refuses to move one into it: that cycle would crash it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import bpy
from bpy.types import ID, Collection, CopyTransformsConstraint, Object
from mathutils import Matrix, Quaternion, Vector

from ..blender.checks import is_local
from ..blender.hierarchy import HELPER
from ..blender.versions import gltf_needs_topmost_parent
from ..core.symmetry import Symmetry
from .desired_state import Place, RigPlan
from .hue import HUE, spread
from .settings import ROLE
from .survey import Survey

NUMBER = "curved_screen_rig_number"
_NAMED_AFTER = "curved_screen_named_after"
_IDENTITY = Matrix.Identity(4)


class Rig(NamedTuple):
    parent: Object
    folder: Object
    copies: list[Object]
    store: Collection
    strokes: Collection

    @classmethod
    def build(cls, place: Place) -> Rig:
        """With one copy and no strokes, and linked nowhere."""
        folder_name, copy_name, store_name, strokes_name = _names(place.parent)
        store, strokes = new_collection(store_name, "store"), new_collection(strokes_name, "strokes")
        store.children.link(strokes)
        folder, copy = _new_empty(folder_name, "folder"), _new_empty(copy_name, "copy")
        folder[NUMBER], folder[_NAMED_AFTER] = place.number, _stamp(place.parent)
        copy.instance_type, copy.instance_collection = "COLLECTION", strokes
        copy.show_instancer_for_viewport = False
        copy.parent, copy.rotation_mode = folder, "QUATERNION"
        before, after = copy.constraints.new("COPY_TRANSFORMS"), copy.constraints.new("COPY_TRANSFORMS")
        assert isinstance(before, CopyTransformsConstraint) and isinstance(after, CopyTransformsConstraint)
        # They keep Blender's names: renaming a constraint is a pass over the file.
        before.target, before.mix_mode = place.parent, "BEFORE_FULL"
        # The world's origin, seen from the parent, is P⁻¹.
        after.target, after.mix_mode = folder, "AFTER_FULL"
        after.target_space, after.space_object = "CUSTOM", place.parent
        # An open constraint draws a line to its target.
        before.show_expanded = after.show_expanded = False
        return cls(place.parent, folder, [copy], store, strokes)

    @classmethod
    def read(cls, folder: Object, survey: Survey) -> Rig | None:
        """The rig of a folder, or None if a piece of it is missing or was changed."""
        copies = [child for child in survey.children.get(folder, ()) if has_role(child, "copy")]
        if not (has_role(folder, "folder") and copies and _is_at_rest(folder)):
            return None
        parent, strokes = parent_of(copies[0]), copies[0].instance_collection
        store = survey.store_of.get(strokes) if strokes else None
        if not (parent and strokes and store and has_role(strokes, "strokes") and has_role(store, "store")):
            return None
        copies.sort(key=lambda copy: copy.get(NUMBER, 0))
        is_sound = all(_follows(each, parent, strokes) for each in copies)
        return cls(parent, folder, copies, store, strokes) if is_sound else None

    def pose(self, wanted: RigPlan) -> list[Object]:
        """Give each operation a copy, reusing those that there are. Returns the spare ones."""
        poses = _poses(wanted.symmetry)
        spare = self.copies[len(poses) :]
        self.copies[len(poses) :] = [self.copies[0].copy() for _ in poses[len(self.copies) :]]  # type: ignore[misc]
        hues = spread(wanted.hue_shift, len(poses) + 1)[1:]
        for number, (copy, pose, hue) in enumerate(zip(self.copies, poses, hues, strict=True)):
            if (copy.location, copy.rotation_quaternion, copy.scale) != pose:
                copy.location, copy.rotation_quaternion, copy.scale = pose
            if (copy.get(NUMBER), copy.get(HUE)) != (number, hue):
                copy[NUMBER], copy[HUE] = number, hue
                copy.update_tag(refresh={"OBJECT"})
            wanted.batch.look.give(copy)
        return spare

    def tidy(self) -> None:
        """Take back the switches that were flipped by accident, and follow the parent's name."""
        hide(self.store)
        hide(self.strokes, False)
        if self.strokes.instance_offset.length:
            self.strokes.instance_offset = (0, 0, 0)
        if self.folder.get(_NAMED_AFTER) != (stamp := _stamp(self.parent)):
            self.folder[_NAMED_AFTER] = stamp
            self.folder.name, copy_name, self.store.name, self.strokes.name = _names(self.parent)
            for copy in self.copies:
                copy.name = copy_name


class _Pose(NamedTuple):
    location: Vector
    rotation: Quaternion
    scale: Vector


@lru_cache(maxsize=64)
def operations(symmetry: Symmetry) -> list[Matrix]:
    """Each M but the identity."""
    return [Matrix(operation) for operation in symmetry.operations()[1:].tolist()]


@lru_cache(maxsize=64)
def _poses(symmetry: Symmetry) -> list[_Pose]:
    return list(map(_pose, operations(symmetry)))


def _pose(operation: Matrix) -> _Pose:
    """Flips of whole axes need no rotation, and so stay exact."""
    diagonal = tuple(operation[axis][axis] for axis in range(3))
    turn = operation.to_3x3()
    if turn == Matrix.Diagonal(diagonal):
        return _Pose(operation.translation, Quaternion(), Vector(diagonal))
    size = turn.col[2].length * (-1 if turn.is_negative else 1)  # type: ignore[index]
    return _Pose(operation.translation, (turn * (1 / size)).to_quaternion(), Vector((size,) * 3))


def parent_of(copy: Object) -> Object | None:
    """The parent of the mirror that a copy belongs to."""
    return getattr(copy.constraints[0], "target", None) if copy.constraints else None


def has_role(block: ID, role: str) -> bool:
    return block.get(ROLE) == role and is_local(block)


def hide(collection: Collection, hidden: bool = True) -> None:
    """Writing a switch, even with the value it has, makes Blender rebuild its dependency graph."""
    if (collection.hide_viewport, collection.hide_render) != (hidden, hidden):
        collection.hide_viewport = collection.hide_render = hidden


def new_collection(name: str, role: str) -> Collection:
    collection = bpy.data.collections.new(name)
    collection[ROLE], collection[HELPER] = role, True
    return collection


def _new_empty(name: str, role: str) -> Object:
    empty = bpy.data.objects.new(name, None)
    empty[ROLE], empty[HELPER] = role, True
    empty.empty_display_size = 0
    empty.lock_location = empty.lock_rotation = empty.lock_scale = (True, True, True)  # type: ignore[assignment]
    return empty


def _stamp(parent: Object) -> str:
    """The dot makes `strokes` each stroke's first collection."""
    return parent.name if gltf_needs_topmost_parent() else f".{parent.name}"


def _names(parent: Object) -> tuple[str, str, str, str]:
    name = parent.name
    return f"{name} Mirror", f"{name} Copy", f"{name} Mirror Data", f"{_stamp(parent)} Mirrored Strokes"


def _follows(copy: Object, parent: Object, strokes: Collection) -> bool:
    held = [
        (each.target, each.space_object, each.mix_mode, each.enabled, each.influence)
        for each in copy.constraints
        if isinstance(each, CopyTransformsConstraint)
    ]
    return bool(
        held == [(parent, None, "BEFORE_FULL", True, 1), (copy.parent, parent, "AFTER_FULL", True, 1)]
        and len(copy.constraints) == len(held)
        and (copy.instance_type, copy.instance_collection) == ("COLLECTION", strokes)
        and copy.rotation_mode == "QUATERNION"
        and copy.matrix_parent_inverse == _IDENTITY
    )


def _is_at_rest(obj: Object) -> bool:
    return not (obj.parent or obj.constraints) and bool(obj.matrix_basis == _IDENTITY)
