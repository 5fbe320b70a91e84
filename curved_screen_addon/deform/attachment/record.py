"""What an attachment remembers: where it stands on the flat screen, and the parent it had before."""

from typing import Any

from mathutils import Matrix

from ...host.family import ATTACHMENT
from ...host.scene import HELPER, ancestors
from ...screen.model import is_screen

ANCHOR_HELPER = "anchor"


def is_anchor(obj: Any) -> bool:
    return obj is not None and bool(obj.get(HELPER) == ANCHOR_HELPER)


def mode_of(obj: Any) -> str:
    return "RIGID" if is_anchor(obj.parent) else "BEND"


def screen_of(obj: Any) -> Any:
    """The screen that the object itself is attached to, or None."""
    if obj is None or ATTACHMENT not in obj:
        return None
    parent = obj.parent.parent if is_anchor(obj.parent) else obj.parent
    return parent if is_screen(parent) else None


def attachment_of(obj: Any) -> Any:
    """The attached object that this one is, or descends from."""
    return next((part for part in (obj, *ancestors(obj)) if ATTACHMENT in part), None) if obj else None


def set_parent(obj: Any, parent: Any, inverse: Any, kind: str = "OBJECT") -> None:
    """In this order: Blender resets the inverse along with the others."""
    obj.parent = parent
    obj.parent_type = kind
    obj.matrix_parent_inverse = inverse


def remember_parent(obj: Any) -> None:
    if ATTACHMENT not in obj:
        obj[ATTACHMENT] = {
            "kind": obj.parent_type,
            "bone": obj.parent_bone,
            "vertices": list(obj.parent_vertices),
            "inverse": _cells(obj.matrix_parent_inverse),
        }
        if obj.parent:
            obj[ATTACHMENT]["parent"] = obj.parent


def restore_parent(obj: Any) -> None:
    """If that parent has been deleted, or has since become a child, the object is left without one."""
    record = obj[ATTACHMENT]
    parent = record.get("parent")
    if parent and parent.users_collection and parent != obj and obj not in ancestors(parent):
        obj.parent_bone, obj.parent_vertices = record["bone"], record["vertices"]
        set_parent(obj, parent, _matrix(record["inverse"]), record["kind"])
    else:
        set_parent(obj, None, Matrix())
    del obj[ATTACHMENT]


def remember_layout(obj: Any, layout: Any) -> None:
    obj[ATTACHMENT]["layout"] = _cells(layout)


def layout_of(obj: Any) -> Any:
    """The parent inverse that the object would have as a plain child of its screen."""
    return _matrix(obj[ATTACHMENT]["layout"]) if is_anchor(obj.parent) else obj.matrix_parent_inverse.copy()


def _cells(matrix: Any) -> list[float]:
    return [cell for row in matrix for cell in row]


def _matrix(cells: Any) -> Any:
    return Matrix([cells[start : start + 4] for start in range(0, 16, 4)])
