"""All that a user decides: a symmetry on the parent, and a flag on each child that is left out."""

from typing import Any

from ..core.errors import CurvedScreenError
from ..core.symmetry import Symmetry

MIRROR = "curved_screen_mirror"
LEFT_OUT = "curved_screen_left_out"
# On a baked sketch: each object's `hide_viewport` and `hide_render` from before the bake.
BAKED_AWAY = "curved_screen_baked_away"
# On the mirror's own objects and collections.
ROLE = "curved_screen_mirror_role"


def symmetry_of(parent: Any) -> Symmetry:
    stored = parent[MIRROR]
    try:
        return Symmetry().changed(axes=stored["axes"]).changed(group=stored["group"], order=stored["order"])
    except (KeyError, TypeError, IndexError, CurvedScreenError) as error:
        raise CurvedScreenError(
            f'The mirror settings of "{parent.name}" are damaged: remove the mirror and add it again'
        ) from error


def store(parent: Any, symmetry: Symmetry) -> None:
    parent[MIRROR] = symmetry._asdict()


def is_ours(block: Any) -> bool:
    return ROLE in block


def is_editable(block: Any) -> bool:
    return not (block.library or block.override_library)
