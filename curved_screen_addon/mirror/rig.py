"""The objects and collections that show copies. Blender evaluates them without the add-on.

folder      an empty at the world's origin, which folds the copies into one row of the Outliner
    copy    an empty for each operation M, held at P·M·P⁻¹ by two constraints, that instances `strokes`
store       a hidden, excluded collection: being in the scene, it loses an object that is deleted
    strokes the collection of what is mirrored

Copies instance `strokes` directly, so Blender itself refuses to move one into it: that cycle would crash it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ..core.symmetry import Symmetry
from ..host.scene import HELPER
from ..host.versions.gltf import gltf_needs_topmost_parent
from .settings import ROLE, is_editable
from .survey import Survey

NUMBER = "curved_screen_rig_number"
_NAMED_AFTER = "curved_screen_named_after"
_IDENTITY = Matrix.Identity(4)


class Rig(NamedTuple):
    parent: Any
    folder: Any
    copies: list[Any]
    store: Any
    strokes: Any

    @classmethod
    def build(cls, parent: Any, number: int, symmetry: Symmetry) -> Rig:
        """With no strokes, and linked nowhere."""
        store, strokes = _new_collection("store"), _new_collection("strokes")
        store.hide_viewport = store.hide_render = store.hide_select = True
        store.children.link(strokes)
        folder = _new_empty("folder")
        folder[NUMBER] = number
        copies = [_new_copy(parent, folder, strokes, operation) for operation in operations(symmetry)]
        return cls(parent, folder, copies, store, strokes)

    @classmethod
    def read(cls, folder: Any, survey: Survey) -> Rig | None:
        """The rig of a folder, or None if a piece of it is missing or was changed."""
        copies = [child for child in survey.children.get(folder, ()) if _is(child, "copy")]
        if not (_is(folder, "folder") and copies and copies[0].constraints and _is_at_rest(folder)):
            return None
        parent, strokes = getattr(copies[0].constraints[0], "target", None), copies[0].instance_collection
        if not (
            parent and _is(strokes, "strokes") and all(_follows(each, parent, strokes) for each in copies)
        ):
            return None
        store = survey.store_of.get(strokes)
        return cls(parent, folder, copies, store, strokes) if _is(store, "store") else None

    def shows(self, symmetry: Symmetry) -> bool:
        return sorted(_rounded(copy.matrix_basis) for copy in self.copies) == _signature(symmetry)

    def tidy(self) -> None:
        """Take back the switches that were flipped by accident, and follow the parent's name."""
        _assign(self.store, hide_viewport=True, hide_render=True)
        _assign(self.strokes, hide_viewport=False, hide_render=False)
        if self.strokes.instance_offset.length:
            self.strokes.instance_offset = (0, 0, 0)
        for obj in (self.folder, *self.copies):
            _assign(obj, hide_viewport=False, hide_render=False, hide_select=True)
        name = self.parent.name
        # The dot makes this each stroke's first collection.
        stamp = name if gltf_needs_topmost_parent() else f".{name}"
        if self.folder.get(_NAMED_AFTER) != stamp:
            self.folder[_NAMED_AFTER], self.folder.name = stamp, f"{name} Mirror"
            self.store.name, self.strokes.name = f"{name} Mirror Data", f"{stamp} Mirrored Strokes"
            for copy in self.copies:
                copy.name = f"{name} Copy"


@lru_cache(maxsize=64)
def operations(symmetry: Symmetry) -> list[Any]:
    """Each M but the identity."""
    return [Matrix(operation.tolist()).to_4x4() for operation in symmetry.operations()[1:]]


@lru_cache(maxsize=64)
def _signature(symmetry: Symmetry) -> list[tuple[int, ...]]:
    return sorted(_rounded(operation) for operation in operations(symmetry))


def _rounded(matrix: Any) -> tuple[int, ...]:
    # The odd factor keeps the common entries, such as 0.5, away from the edge between two roundings.
    return tuple(round(entry * 997.3) for row in matrix for entry in row)


def _pose(operation: Any) -> tuple[Any, tuple[float, ...]]:
    """Rotation and scale. Flips of whole axes need no rotation, and so stay exact."""
    diagonal = tuple(operation[axis][axis] for axis in range(3))
    if all(abs(entry) == 1 for entry in diagonal):
        return _IDENTITY.to_quaternion(), diagonal
    sign = -1.0 if operation.is_negative else 1.0
    return (operation.to_3x3() * sign).to_quaternion(), (sign * operation.median_scale,) * 3


def _new_copy(parent: Any, folder: Any, strokes: Any, operation: Any) -> Any:
    copy = _new_empty("copy")
    copy.instance_type, copy.instance_collection = "COLLECTION", strokes
    copy.show_instancer_for_viewport = False
    copy.parent, copy.rotation_mode = folder, "QUATERNION"
    copy.location, copy.rotation_quaternion, copy.scale = operation.translation, *_pose(operation)
    before, after = copy.constraints.new("COPY_TRANSFORMS"), copy.constraints.new("COPY_TRANSFORMS")
    before.name, before.target, before.mix_mode = "Parent", parent, "BEFORE_FULL"
    # The world's origin, seen from the parent, is P⁻¹.
    after.name, after.target, after.mix_mode = "Parent Inverse", folder, "AFTER_FULL"
    after.target_space, after.space_object = "CUSTOM", parent
    # An open constraint draws a line to its target.
    before.show_expanded = after.show_expanded = False
    return copy


def _follows(copy: Any, parent: Any, strokes: Any) -> bool:
    held = [
        (each.target, each.space_object, each.mix_mode, each.enabled, each.influence)
        for each in copy.constraints
        if each.type == "COPY_TRANSFORMS"
    ]
    return bool(
        held == [(parent, None, "BEFORE_FULL", True, 1), (copy.parent, parent, "AFTER_FULL", True, 1)]
        and len(copy.constraints) == len(held)
        and (copy.instance_type, copy.instance_collection) == ("COLLECTION", strokes)
        and copy.matrix_parent_inverse == _IDENTITY
    )


def _is_at_rest(obj: Any) -> bool:
    return not (obj.parent or obj.constraints) and bool(obj.matrix_basis == _IDENTITY)


def _is(block: Any, role: str) -> bool:
    return block is not None and block.get(ROLE) == role and is_editable(block)


def _assign(block: Any, **values: bool) -> None:
    """Writing a switch, even with the value it has, makes Blender rebuild its dependency graph."""
    for name, value in values.items():
        if getattr(block, name) != value:
            setattr(block, name, value)


def _new_collection(role: str) -> Any:
    collection = bpy.data.collections.new("Mirror")
    collection[ROLE], collection[HELPER] = role, True
    return collection


def _new_empty(role: str) -> Any:
    empty: Any = bpy.data.objects.new("Mirror", None)
    empty[ROLE], empty[HELPER] = role, True
    empty.hide_select, empty.empty_display_size = True, 0
    empty.lock_location = empty.lock_rotation = empty.lock_scale = (True, True, True)
    return empty
