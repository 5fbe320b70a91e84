"""Links into collections, with a record of them for undo.

The sync runs after an operator has stored its undo step. Undo keeps each data-block that is the same
in both steps, so a link that no step knows of could outlive its target and crash Blender.
"""

from collections.abc import Iterable
from typing import Any

import bpy

# Session UIDs, which stay safe to hold when their data-blocks are gone.
_recorded: set[tuple[int, int]] = set()


def link(collection: Any, member: Any) -> None:
    _members(collection, member).link(member)
    _recorded.add((_uid(collection), member.session_uid))


def unlink(collection: Any, member: Any) -> None:
    _members(collection, member).unlink(member)


def set_members(collection: Any, present: Iterable[Any], wanted: Iterable[Any]) -> None:
    present, wanted = dict.fromkeys(present), dict.fromkeys(wanted)
    for member in present.keys() - wanted.keys():
        unlink(collection, member)
    for member in wanted:
        if member not in present:
            link(collection, member)


def forget() -> None:
    _recorded.clear()


def take_back() -> None:
    """Undo the recorded links. The next sync makes those again that are still wanted."""
    owners = {owner for owner, _ in _recorded}
    scenes: Any = bpy.data.scenes
    for collection in (*bpy.data.collections, *(scene.collection for scene in scenes)):
        if (owner := _uid(collection)) in owners:
            for member in (*collection.objects, *collection.children):
                if (owner, member.session_uid) in _recorded:
                    unlink(collection, member)
    for scene in scenes if owners else ():
        for layer in scene.view_layers:
            # Reading this makes the view layer drop its own pointers.
            len(layer.objects)
    forget()


def _members(collection: Any, member: Any) -> Any:
    return collection.objects if isinstance(member, bpy.types.Object) else collection.children


def _uid(collection: Any) -> int:
    """A scene's own collection goes by its scene."""
    if collection.is_embedded_data:
        return next(scene.session_uid for scene in bpy.data.scenes if scene.collection == collection)
    return int(collection.session_uid)
