"""What an attachment remembers, and the hidden helpers that may stand between it and its screen."""

from itertools import takewhile

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...blender.checks import has
from ...blender.hierarchy import ATTACHMENT, HELPER, ancestors
from ...screen.model import is_screen
from ..deformable import wrapping_of

# An anchor rides on the display, and a carrier moves as the attachment's earlier parent does.
ANCHOR_HELPER, CARRIER_HELPER = "anchor", "carrier"


def is_anchor(obj: Object | None) -> bool:
    return obj is not None and bool(obj.get(HELPER) == ANCHOR_HELPER)


def is_go_between(obj: Object) -> bool:
    return obj.get(HELPER) in (ANCHOR_HELPER, CARRIER_HELPER)


def helpers_of(obj: Object) -> list[Object]:
    """The nearest first."""
    return list(takewhile(is_go_between, ancestors(obj)))


def mode_of(obj: Object) -> str:
    # Format 1 has no mode, and an anchor only if it is rigid.
    return str(obj[ATTACHMENT].get("mode", "RIGID" if is_anchor(obj.parent) else "BEND"))


def screen_of(obj: Object | None) -> Object | None:
    """The screen that the object itself is attached to."""
    if obj is None or not has(obj, ATTACHMENT):
        return None
    parent = (obj, *helpers_of(obj))[-1].parent
    return parent if is_screen(parent) else None


def attachment_of(obj: Object | None) -> Object | None:
    """The attached object that this one is, or descends from."""
    return next((part for part in (obj, *ancestors(obj)) if has(part, ATTACHMENT)), None) if obj else None


def is_attached(obj: Object | None) -> bool:
    return obj is not None and bool(has(obj, ATTACHMENT) or wrapping_of(obj))


def set_parent(obj: Object, parent: Object | None, inverse: Matrix, kind: str = "") -> None:
    """In this order: Blender resets the inverse along with the others."""
    if is_anchor(parent):
        obj.parent_vertices = (0, 1, 2)  # type: ignore[assignment]
    obj.parent = parent
    obj.parent_type = kind or ("VERTEX_3" if is_anchor(parent) else "OBJECT")  # type: ignore[assignment]
    obj.matrix_parent_inverse = inverse


def remember(obj: Object, screen: Object, mode: str) -> None:
    """Blender points a duplicate's record at the screen that was duplicated with it."""
    if not has(obj, ATTACHMENT):
        obj[ATTACHMENT] = {
            "kind": obj.parent_type,
            "bone": obj.parent_bone,
            "vertices": np.array(obj.parent_vertices).tolist(),
            "inverse": np.array(obj.matrix_parent_inverse).ravel().tolist(),
            **({"parent": obj.parent} if obj.parent else {}),
        }
    obj[ATTACHMENT].update({"screen": screen, "mode": mode, "place": obj.matrix_basis.translation[:]})


def restore_parent(obj: Object) -> None:
    """If that parent has been deleted, or has since become a child, the object is left without one."""
    record = obj[ATTACHMENT]
    parent, cells = record.get("parent"), record["inverse"]
    if parent and parent.users_collection and parent != obj and obj not in ancestors(parent):
        obj.parent_bone, obj.parent_vertices = record["bone"], record["vertices"]
        set_parent(
            obj, parent, Matrix([cells[start : start + 4] for start in range(0, 16, 4)]), record["kind"]
        )
    else:
        set_parent(obj, None, Matrix())
    del obj[ATTACHMENT]


def all_helpers_of(obj: Object) -> list[Object]:
    """Returns every helper that places an attachment."""
    return helpers_of(obj)
