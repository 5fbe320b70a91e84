"""Takes back the data-blocks that a piece of work has made."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Scene

from .meshes import read
from .scene import refresh_view_layers

_KINDS = [each.identifier for each in bpy.types.BlendData.bl_rna.properties if each.type == "COLLECTION"]


@contextmanager
def rollback() -> Iterator[ExitStack]:
    """If the work fails, the stack's callbacks run, and then every data-block that is new is removed."""
    with ExitStack() as undo:
        undo.callback(_remove_after, _newest())
        yield undo
        undo.pop_all()


@contextmanager
def temporary() -> Iterator[ExitStack]:
    """The same when it succeeds."""
    with ExitStack() as undo:
        undo.callback(_remove_after, _newest())
        yield undo


def remove(blocks: list[ID] | set[ID]) -> None:
    others = [block for block in blocks if not isinstance(block, Scene)]
    # Only this call moves a window off a scene that goes.
    for scene in [block for block in blocks if isinstance(block, Scene)]:
        bpy.data.scenes.remove(scene)
    bpy.data.batch_remove(others)
    for scene in bpy.data.scenes:
        refresh_view_layers(scene)


def _newest() -> int:
    """Blender numbers data-blocks as they are made."""
    return max(
        int(read(getattr(bpy.data, kind), "session_uid", dtype=np.int32).max(initial=0)) for kind in _KINDS
    )


def _remove_after(newest: int) -> None:
    # Shape keys go with their mesh.
    kinds = (getattr(bpy.data, kind) for kind in _KINDS if kind != "shape_keys")
    if made := {block for blocks in kinds for block in blocks if block.session_uid > newest}:
        remove(made)
