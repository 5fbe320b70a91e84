"""The one scratch space. It removes the data-blocks that it was given, and undoes the changes that it was told of."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar, cast

import bpy
from bpy.types import ID, Object, Scene

from .context import refresh_view_layers, sure

Block = TypeVar("Block", bound=ID)

# Marks scratch data that outlives a command, so that a file saved meanwhile can be cleaned.
LEFTOVER = "curved_screen_scratch"

_LISTS = {each.identifier for each in bpy.types.BlendData.bl_rna.properties if each.type == "COLLECTION"}
# Shape keys go with their mesh.
_KINDS = sorted(_LISTS - {"all_ids", "shape_keys"})
# Each removal passes over every object. Past this many visits, what is unused is left for Blender to drop on saving.
_MOST_VISITS = 200_000


class Scratch(ExitStack):
    """On closing, runs its callbacks and then removes its data-blocks. It holds session UIDs, which outlast an undo."""

    def __init__(self) -> None:
        super().__init__()
        self.uids: set[int] = set()
        self.callback(self._remove_blocks)

    def add(self, block: Block) -> Block:
        self.uids.add(block.session_uid)
        return block

    def blocks(self) -> set[ID]:
        """Returns those that still exist, with the actions that Blender has made for their keyframes."""
        if not self.uids:
            return set()
        found = {each for kind in _KINDS for each in getattr(bpy.data, kind) if each.session_uid in self.uids}
        return found | {action for block in found for action in _actions_made_for(block)}

    @contextmanager
    def claiming(self) -> Iterator["Scratch"]:
        """Makes this the space that `claim` adds to."""
        token = _claiming.set(self)
        try:
            yield self
        finally:
            _claiming.reset(token)

    def _remove_blocks(self) -> None:
        if blocks := self.blocks():
            remove(blocks)


_claiming: ContextVar[Scratch | None] = ContextVar("scratch", default=None)


def claim(block: Block | None) -> Block:
    """Gives a data-block that we have just made to the `temporary` or `rollback` that is open, if any."""
    if scratch := _claiming.get():
        scratch.add(sure(block))
    return sure(block)


def copy_of(block: Block | None) -> Block:
    """Copies a data-block, and claims the copy."""
    return claim(cast(Block, sure(block).copy()))


@contextmanager
def temporary() -> Iterator[Scratch]:
    """Removes what is claimed meanwhile."""
    with Scratch() as scratch, scratch.claiming():
        yield scratch


@contextmanager
def rollback() -> Iterator[Scratch]:
    """Removes what is claimed meanwhile, if the work fails. Otherwise an enclosing space takes it over."""
    with temporary() as scratch:
        yield scratch
        scratch.pop_all()
    if outer := _claiming.get():
        outer.uids |= scratch.uids


def _actions_made_for(block: ID) -> Iterator[ID]:
    for owner in (block, getattr(block, "shape_keys", None), getattr(block, "node_tree", None)):
        if animation := getattr(owner, "animation_data", None):
            strips = [strip for track in animation.nla_tracks for strip in track.strips]
            for action in (each.action for each in (animation, *strips)):
                # A copy shares its source's action, which is older.
                if action and action.users == 1 and action.session_uid > block.session_uid:
                    yield action


def change(undo: ExitStack, owner: object, **values: object) -> None:
    """Sets properties, until the stack unwinds."""
    for name, value in values.items():
        if (before := getattr(owner, name)) != value:
            setattr(owner, name, value)
            undo.callback(setattr, owner, name, before)


def remove(blocks: list[ID] | set[ID]) -> None:
    others = [block for block in blocks if not isinstance(block, Scene)]
    # Only this call moves a window off a scene that goes.
    for scene in [block for block in blocks if isinstance(block, Scene)]:
        bpy.data.scenes.remove(scene)
    bpy.data.batch_remove(others)
    for scene in bpy.data.scenes:
        refresh_view_layers(scene)


def discard(objects: list[Object]) -> None:
    """Removes objects. Where that would take long, they leave their collections, and go when the file is saved."""
    if len(objects) * len(bpy.data.objects) < _MOST_VISITS:
        remove(list(objects))
        return
    gone = set(objects)
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in [obj for obj in collection.objects if obj in gone]:
            collection.objects.unlink(obj)
    for obj in objects:
        obj.parent, obj.use_fake_user = None, False


def remove_unused(blocks: Iterable[ID]) -> None:
    """Removes those of the data-blocks that nothing uses, other than objects and scenes."""
    left = {block for block in blocks if not isinstance(block, Object | Scene)}
    while unused := {block for block in left if not block.users}:
        if len(unused) * len(bpy.data.objects) >= _MOST_VISITS:
            return
        left -= unused
        remove(unused)
