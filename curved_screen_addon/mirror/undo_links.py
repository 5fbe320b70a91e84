"""Links into collections, with a record of them for undo.

The sync runs after an operator has stored its undo step. Undo keeps each data-block that is the same
in both steps, so a link that no step knows of could outlive its target and crash Blender.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import bpy
from bpy.types import Collection, Object

from ..blender.checks import has
from ..blender.context import sure
from ..blender.handlers import journal_of
from ..blender.registry import while_enabled
from .look import view_layers
from .settings import ROLE

Linkable = Object | Collection


class LinkRecord:
    """The links that we have made, by session UID. Those stay safe to hold when a data-block is gone."""

    def __init__(self) -> None:
        self.members: dict[int, array[int]] = {}
        self._taken_back: list[tuple[int, int]] = []

    def take_back(self) -> None:
        """Removes the recorded links, before an undo."""
        if not self.members:
            return
        for owner, collection in _collections().items():
            if not (recorded := set(self.members.get(owner, ()))):
                continue
            for member in linked_to(collection):
                if member.session_uid in recorded:
                    unlink(collection, member)
                    # The sync puts the sources back in our collections.
                    if has(member, ROLE) or not has(collection, ROLE):
                        self._taken_back.append((owner, member.session_uid))
        # This makes the view layers drop their own pointers.
        view_layers()
        self.members.clear()

    def put_back(self) -> None:
        """Restores the links after an undo, where both ends still exist."""
        if not self._taken_back:
            return
        collections = _collections()
        members: list[Linkable] = [*bpy.data.objects, *bpy.data.collections]
        blocks = {block.session_uid: block for block in members}
        placed = {
            member for each in collections.values() if not has(each, ROLE) for member in linked_to(each)
        }
        for owner, uid in self._taken_back:
            collection, member = collections.get(owner), blocks.get(uid)
            if collection and member and member not in placed and member not in linked_to(collection):
                link(collection, member)
        self._taken_back.clear()


def link(collection: Collection, member: Linkable) -> None:
    if isinstance(member, Object):
        collection.objects.link(member)
    else:
        collection.children.link(member)
    journal_of(LinkRecord).members.setdefault(_uid(collection), array("q")).append(member.session_uid)


def unlink(collection: Collection, member: Linkable) -> None:
    if isinstance(member, Object):
        collection.objects.unlink(member)
    else:
        collection.children.unlink(member)


def set_members(collection: Collection, present: Iterable[Linkable], wanted: Sequence[Linkable]) -> None:
    present = set(present)
    for member in present.difference(wanted):
        unlink(collection, member)
    for member in wanted:
        if member not in present:
            link(collection, member)


def linked_to(collection: Collection) -> list[Linkable]:
    return [*collection.objects, *collection.children]


@while_enabled
def _store_links_in_an_undo_step() -> Iterator[None]:
    """Pushes an undo step when the add-on is disabled, since no handler takes our links back after that."""
    yield
    if journal_of(LinkRecord).members and bpy.ops.ed.undo.poll():  # type: ignore[call-arg]
        bpy.ops.ed.undo_push(message="Update Mirrors")


def _collections() -> dict[int, Collection]:
    roots = {scene.session_uid: sure(scene.collection) for scene in bpy.data.scenes}
    return roots | {collection.session_uid: collection for collection in bpy.data.collections}


def _uid(collection: Collection) -> int:
    """Returns a collection's session UID. A scene's own collection goes by its scene's."""
    if collection.is_embedded_data:
        return next(scene.session_uid for scene in bpy.data.scenes if scene.collection == collection)
    return int(collection.session_uid)
