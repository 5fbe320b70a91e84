"""The objects and collections that show copies. Blender evaluates them without the add-on.

In the strokes' collections:
    folder      an empty at the world's origin, which folds the copies into one row of the Outliner
        copy    an empty for each operation M, held at P·M·P⁻¹ by two constraints, that instances `top`
    store       a hidden, excluded collection of the strokes; being in the scene, it loses deleted ones
        chunk   the strokes that are in sight, or those that the eye hides
Outside the scene:
    top         an empty that instances each chunk, and `store`, so that Blender itself refuses to put
                a copy into a chunk: that cycle would crash it
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ..core.symmetry import Symmetry
from . import links
from .settings import HELPER, ROLE, is_editable
from .survey import Survey

NUMBER = "curved_screen_rig_number"
_NAMED_AFTER = "curved_screen_named_after"
_IDENTITY = Matrix.Identity(4)


class Rig(NamedTuple):
    parent: Any
    folder: Any
    copies: list[Any]
    top: Any
    store: Any

    @classmethod
    def build(cls, parent: Any, number: int, symmetry: Symmetry) -> Rig:
        """With no strokes, and linked nowhere."""
        top, store = _new_collection("top", ".Mirror"), _new_collection("store", "Mirror Data")
        store.hide_viewport = store.hide_render = store.hide_select = True
        top.children.link(store)
        folder = _new_empty("folder", "Mirror")
        folder[NUMBER] = number
        copies = [_new_copy(parent, folder, top, operation) for operation in operations(symmetry)]
        return cls(parent, folder, copies, top, store)

    @classmethod
    def read(cls, folder: Any, survey: Survey) -> Rig | None:
        """The rig of a folder, or None if a piece of it is missing or was changed."""
        copies = [child for child in survey.children.get(folder, ()) if _is(child, "copy")]
        if not (_is(folder, "folder") and copies and copies[0].constraints and _is_at_rest(folder)):
            return None
        parent, top = getattr(copies[0].constraints[0], "target", None), copies[0].instance_collection
        if not (parent and _is(top, "top") and all(_follows(copy, parent, top) for copy in copies)):
            return None
        stores = [store for store in top.children if _is(store, "store")]
        instancers = list(top.objects)
        if not (stores and all(_is(each, "instancer") and _is_at_rest(each) for each in instancers)):
            return None
        chunks = [instancer.instance_collection for instancer in instancers]
        kinds = {instancer.hide_viewport for instancer in instancers}
        if len(kinds) < len(chunks) or not all(_is(chunk, "chunk") for chunk in chunks):
            return None
        return cls(parent, folder, copies, top, stores[0]) if set(chunks) == set(stores[0].children) else None

    def shows(self, symmetry: Symmetry) -> bool:
        stored = sorted(_rounded(copy.matrix_basis) for copy in self.copies)
        return stored == _signature(symmetry)

    def pieces(self) -> list[Any]:
        return [self.folder, *self.copies, self.top, self.store, *self.top.objects, *self.store.children]

    def fill(self, members: list[Any], hidden: set[Any]) -> None:
        """Show these objects and no others; the `hidden` ones, in renders alone."""
        chunks = {instancer.hide_viewport: instancer.instance_collection for instancer in self.top.objects}
        for is_hidden in (False, True):
            wanted = [obj for obj in members if (obj in hidden) == is_hidden]
            if wanted or is_hidden in chunks:
                chunk = chunks.get(is_hidden) or self._add_chunk(is_hidden)
                links.set_members(chunk, chunk.objects, wanted)
        if unused := [each for each in self.top.objects if not each.instance_collection.objects]:
            bpy.data.batch_remove([*unused, *(instancer.instance_collection for instancer in unused)])

    def tidy(self) -> None:
        """Take back the switches that were flipped by accident, and follow the parent's name."""
        _assign(self.store, hide_viewport=True, hide_render=True)
        for block in (self.top, *self.store.children):
            _assign(block, hide_viewport=False, hide_render=False)
        for obj in (self.folder, *self.copies):
            _assign(obj, hide_viewport=False, hide_render=False, hide_select=True)
        if self.folder.get(_NAMED_AFTER) != self.parent.name:
            self.folder[_NAMED_AFTER] = name = self.parent.name
            self.folder.name, self.store.name = f"{name} Mirror", f"{name} Mirror Data"
            for copy in self.copies:
                copy.name = f"{name} Copy"

    def _add_chunk(self, is_hidden: bool) -> Any:
        chunk = _new_collection("chunk", "Hidden Strokes" if is_hidden else "Mirrored Strokes")
        instancer = _new_empty("instancer", ".Mirrored Strokes", chunk)
        instancer.hide_viewport = is_hidden
        links.link(self.store, chunk)
        links.link(self.top, instancer)
        return chunk


@lru_cache(maxsize=64)
def operations(symmetry: Symmetry) -> list[Any]:
    """Each M but the identity."""
    return [Matrix(operation.tolist()).to_4x4() for operation in symmetry.operations()[1:]]


@lru_cache(maxsize=64)
def _signature(symmetry: Symmetry) -> list[tuple[int, ...]]:
    return sorted(_rounded(Matrix.LocRotScale(None, *_pose(operation))) for operation in operations(symmetry))


def _rounded(matrix: Any) -> tuple[int, ...]:
    # The odd factor keeps the common entries, such as 0.5, away from the edge between two roundings.
    return tuple(round(entry * 997.3) for row in matrix for entry in row)


def _pose(operation: Any) -> tuple[Any, tuple[float, ...]]:
    """Rotation and scale. Flips of whole axes need no rotation, and so stay exact."""
    diagonal = tuple(operation[axis][axis] for axis in range(3))
    if all(abs(entry) == 1 for entry in diagonal):
        return _IDENTITY.to_quaternion(), diagonal
    sign = -1.0 if operation.is_negative else 1.0
    return (operation.to_3x3() * sign).to_quaternion(), (sign,) * 3


def _new_copy(parent: Any, folder: Any, top: Any, operation: Any) -> Any:
    copy = _new_empty("copy", "Copy", top)
    copy.parent, copy.rotation_mode = folder, "QUATERNION"
    copy.rotation_quaternion, copy.scale = _pose(operation)
    before, after = copy.constraints.new("COPY_TRANSFORMS"), copy.constraints.new("COPY_TRANSFORMS")
    before.name, before.target, before.mix_mode = "Parent", parent, "BEFORE_FULL"
    # The world's origin, seen from the parent, is P⁻¹.
    after.name, after.target, after.mix_mode = "Parent Inverse", folder, "AFTER_FULL"
    after.target_space, after.space_object = "CUSTOM", parent
    # An open constraint draws a line to its target.
    before.show_expanded = after.show_expanded = False
    return copy


def _follows(copy: Any, parent: Any, top: Any) -> bool:
    held = [
        (each.target, each.space_object, each.mix_mode, each.enabled, each.influence)
        for each in copy.constraints
        if each.type == "COPY_TRANSFORMS"
    ]
    return bool(
        held == [(parent, None, "BEFORE_FULL", True, 1), (copy.parent, parent, "AFTER_FULL", True, 1)]
        and len(copy.constraints) == len(held)
        and (copy.instance_type, copy.instance_collection) == ("COLLECTION", top)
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


def _new_collection(role: str, name: str) -> Any:
    collection = bpy.data.collections.new(name)
    collection[ROLE], collection[HELPER] = role, True
    return collection


def _new_empty(role: str, name: str, instanced: Any = None) -> Any:
    empty: Any = bpy.data.objects.new(name, None)
    empty[ROLE], empty[HELPER] = role, True
    empty.hide_select, empty.empty_display_size = True, 0
    empty.lock_location = empty.lock_rotation = empty.lock_scale = (True, True, True)
    if instanced:
        empty.instance_type, empty.instance_collection = "COLLECTION", instanced
        empty.show_instancer_for_viewport = False
    return empty
