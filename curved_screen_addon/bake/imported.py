"""Turns a whole sketch into plain objects: most exporters skip the mesh that a Curves object draws."""

from typing import Any

from ..mirror.mirror import mirror_children
from ..mirror.settings import is_mirrored
from ..tilt.settings import Sketch
from .mirrored import bake_mirror


def bake_sketch(obj: Any, replace: bool = False) -> list[Any]:
    """Its strokes and their copies, on this frame. The sources are hidden or, with `replace`, removed."""
    root = Sketch(obj).object
    if is_mirrored(root):
        return bake_mirror(root, replace)
    # A mirror that makes no copy: its bake takes in the single strokes and the mirrors below.
    mirror = mirror_children(root, group="Cn", order=1)
    try:
        baked = bake_mirror(root, replace)
    except BaseException:
        mirror.remove()
        raise
    if not replace:
        mirror.remove()
    return baked
