"""Hands an object to the bake that suits it."""

from typing import Any

from ..core.errors import CurvedScreenError
from ..nodes.modifier import require_object
from ..screen.bake import bake_shape
from ..screen.bending.piece import leader_of, root_of
from ..screen.family import ancestors
from ..screen.model import is_screen
from ..sketch.bake import bake_mirror
from ..sketch.mirror import is_mirrored


def bake(obj: Any, replace: bool = False, shape_keys: bool = False) -> list[Any]:
    """Plain objects for a screen, a bend or a mirror's parent. The sources are hidden or, with `replace`, removed."""
    require_object(obj)
    if not is_mirrored(obj):
        return bake_shape(obj, replace, shape_keys)
    if shape_keys:
        raise CurvedScreenError(
            f'"{obj.name}" has a mirror, which is baked on one frame: turn off Shape Keys'
        )
    return bake_mirror(obj, replace)


def whole_of(obj: Any) -> Any:
    """The nearest screen, bend or mirror that a selected object is or belongs to, or else the object."""
    for whole in (obj, *ancestors(obj)):
        if is_mirrored(whole) or is_screen(whole):
            return whole
        if leader := leader_of(whole):
            return root_of(leader)
    return obj
