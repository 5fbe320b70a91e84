"""Takes back the data-blocks that a piece of work has made."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from .meshes import read
from .scene import refresh_view_layers

_LISTS = {each.identifier for each in bpy.types.BlendData.bl_rna.properties if each.type == "COLLECTION"}
# Shape keys go with their mesh.
_KINDS = sorted(_LISTS - {"all_ids", "shape_keys"})
_MOST_VISITS = 200_000


@contextmanager
def rollback() -> Iterator[ExitStack]:
    """If the work fails, the stack's callbacks run, and then every data-block that is new is removed."""
    with ExitStack() as undo:
        undo.callback(_remove_after, newest_id())
        yield undo
        undo.pop_all()


@contextmanager
def temporary() -> Iterator[ExitStack]:
    """The same when it succeeds."""
    with ExitStack() as undo:
        undo.callback(_remove_after, newest_id())
        yield undo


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
    """Where removing them would take long, they leave their collections, and go when the file is saved."""
    if len(objects) * len(bpy.data.objects) < _MOST_VISITS:
        remove(list(objects))
        return
    gone = set(objects)
    for home in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in [obj for obj in home.objects if obj in gone]:
            home.objects.unlink(obj)
    for obj in objects:
        obj.parent, obj.use_fake_user = None, False


def remove_unused(start: int, others: Iterable[ID]) -> None:
    """Of the data-blocks made since `start`, and of `others`, those that nothing uses."""
    made = {block for block in blocks_since(start).union(others) if not isinstance(block, Object | Scene)}
    # Each removal passes over every object. Where that would take long, they go when the file is saved.
    while (
        0 < len(unused := {block for block in made if not block.users}) * len(bpy.data.objects) < _MOST_VISITS
    ):
        made -= unused
        remove(unused)


def newest_id() -> int:
    """Blender numbers data-blocks as they are made."""
    return max(
        int(read(getattr(bpy.data, kind), "session_uid", dtype=np.int32).max(initial=0)) for kind in _KINDS
    )


def blocks_since(start: int) -> set[ID]:
    return {block for kind in _KINDS for block in getattr(bpy.data, kind) if block.session_uid > start}


def _remove_after(start: int) -> None:
    if made := blocks_since(start):
        remove(made)
