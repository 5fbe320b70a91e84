"""The data-blocks that exist only during a render. They are found by their mark, so an undo can't strand them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import bpy
from bpy.types import ID

from ..blender.checks import has
from ..blender.registry import on
from ..blender.scratch import remove
from ..core.errors import CurvedScreenError

T = TypeVar("T", bound=ID)
_SCRATCH = "curved_screen_scratch"
_KINDS = ("scenes", "collections", "objects", "meshes", "cameras", "materials", "node_groups", "images")
_running: list[bool] = []


def scratch(block: T) -> T:
    block[_SCRATCH] = True
    return block


def is_rendering() -> bool:
    return bool(_running) or bpy.app.is_job_running("RENDER")


@on("load_post")
def remove_scratch(*_: object) -> None:
    """Also runs on a file that is opened: it may have been saved in the middle of a render."""
    marked = [block for kind in _KINDS for block in getattr(bpy.data, kind) if has(block, _SCRATCH)]
    if marked and not _running:
        remove(marked)


@contextmanager
def scratch_space() -> Iterator[None]:
    if is_rendering():
        raise CurvedScreenError("A render is running: wait for it, or stop it with Esc")
    _running.append(True)
    try:
        yield
    finally:
        _running.clear()
        remove_scratch()
