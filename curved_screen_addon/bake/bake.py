"""Hands an object to the bake that suits it."""

from typing import Any

from ..core.errors import CurvedScreenError
from ..deform.bending.piece import leader_of, root_of
from ..host.checks import require_object
from ..host.scene import ancestors
from ..mirror.settings import is_mirrored
from ..screen.model import is_screen
from ..tilt import settings as imported
from .imported import bake_sketch
from .mirrored import bake_mirror
from .shape import bake_shape


def bake(obj: Any, replace: bool = False, shape_keys: bool = False) -> list[Any]:
    """Plain objects for a screen, a bend, a mirror's parent or an imported sketch.

    The sources are hidden or, with `replace`, removed.
    """
    require_object(obj)
    is_sketch = imported.root_of(obj) and not is_screen(obj)
    if not (is_mirrored(obj) or is_sketch):
        return bake_shape(obj, replace, shape_keys)
    if shape_keys:
        raise CurvedScreenError(f'"{obj.name}" is a sketch, which is baked on one frame: turn off Shape Keys')
    return bake_mirror(obj, replace) if is_mirrored(obj) else bake_sketch(obj, replace)


def whole_of(obj: Any) -> Any:
    """The nearest screen, bend, mirror or sketch that a selected object is or belongs to, or else the object."""
    for whole in (obj, *ancestors(obj)):
        if is_screen(whole):
            return whole
        if sketch := imported.root_of(whole):
            return sketch
        if is_mirrored(whole):
            return whole
        if leader := leader_of(whole):
            return root_of(leader)
    return obj
