"""Links into collections, with a record of them for undo.

The sync runs after an operator has stored its undo step. Undo keeps each data-block that is the same
in both steps, so a link that no step knows of could outlive its target and crash Blender.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..blender.checks import has
from .settings import ROLE
from .survey import view_layers

Member = Object | Collection

# From a collection to its members, by session UID: those stay safe to hold when a data-block is gone.
_recorded: "dict[int, array[int]]" = {}
_taken_back: list[tuple[int, int]] = []


def link(collection: Collection, member: Member) -> None:
    _members(collection, member).link(member)
    _recorded.setdefault(_uid(collection), array("q")).append(member.session_uid)


def unlink(collection: Collection, member: Member) -> None:
    _members(collection, member).unlink(member)


def set_members(collection: Collection, present: Iterable[Member], wanted: Sequence[Member]) -> None:
    present = set(present)
    for member in present.difference(wanted):
        unlink(collection, member)
    for member in wanted:
        if member not in present:
            link(collection, member)


def forget() -> None:
    _recorded.clear()


def store_in_undo_step() -> None:
    """For when nobody will be there to take the links back."""
    if _recorded and not bpy.app.background and bpy.ops.ed.undo_push.poll():  # type: ignore[call-arg]
        bpy.ops.ed.undo_push(message="Update Mirrors")
    forget()


def take_back() -> None:
    """Before an undo."""
    if not _recorded:
        return
    for owner, collection in _collections().items():
        if recorded := set(_recorded.get(owner, ())):
            for member in members_of(collection):
                if member.session_uid in recorded:
                    unlink(collection, member)
                    if has(member, ROLE) or not has(collection, ROLE):
                        _taken_back.append((owner, member.session_uid))
    # This makes the view layers drop their own pointers.
    view_layers()
    forget()


def put_back() -> None:
    """After an undo, where both ends still exist. The sync sees to the strokes in our collections."""
    if not _taken_back:
        return
    collections = _collections()
    members: list[Member] = [*bpy.data.objects, *bpy.data.collections]
    blocks = {block.session_uid: block for block in members}
    homes = [collection for collection in collections.values() if not has(collection, ROLE)]
    housed = {member for home in homes for member in members_of(home)}
    for owner, uid in _taken_back:
        collection, member = collections.get(owner), blocks.get(uid)
        if collection and member and member not in housed and member not in members_of(collection):
            link(collection, member)
    _taken_back.clear()


def members_of(collection: Collection) -> list[Member]:
    return [*collection.objects, *collection.children]


def _members(collection: Collection, member: Member) -> Any:
    return collection.objects if isinstance(member, Object) else collection.children


def _collections() -> dict[int, Collection]:
    return {
        _uid(collection): collection
        for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    }


def _uid(collection: Collection) -> int:
    """A scene's own collection goes by its scene."""
    if collection.is_embedded_data:
        return next(scene.session_uid for scene in bpy.data.scenes if scene.collection == collection)
    return int(collection.session_uid)
