"""What an attachment remembers, and the hidden helpers that may stand between it and its screen."""

from itertools import takewhile

from bpy.types import CopyTransformsConstraint, Object
from mathutils import Matrix

from ...blender.checks import has
from ...blender.hierarchy import ATTACHMENT, HELPER, ancestors
from ...screen.model import is_screen
from ..deformable import wrapping_of
from ..record import parent_record

# A carrier moves as the attachment's earlier parent does, and an anchor's three vertices ride on the display.
CARRIER_HELPER, ANCHOR_HELPER = "carrier", "anchor"
# A layout is the space in which a rigid attachment is laid out, and a target is that of its constraint.
LAYOUT_HELPER, TARGET_HELPER = "layout", "target"
CONSTRAINT_NAME = "Curved Screen Attachment"
_SPARE = "curved_screen_spare_record"


def kind_of_helper(obj: Object | None) -> object:
    return obj.get(HELPER) if obj else None


def is_go_between(obj: Object) -> bool:
    return obj.get(HELPER) in (CARRIER_HELPER, LAYOUT_HELPER, ANCHOR_HELPER, TARGET_HELPER)


def helpers_of(obj: Object) -> list[Object]:
    """Lists the helpers between an attachment and its screen, the nearest first."""
    return list(takewhile(is_go_between, ancestors(obj)))


def all_helpers_of(obj: Object) -> list[Object]:
    """Lists every helper that places an attachment, with the target of its constraint."""
    constraint = constraint_of(obj)
    return [constraint.target, *helpers_of(obj)] if constraint and constraint.target else helpers_of(obj)


def constraint_of(obj: Object) -> CopyTransformsConstraint | None:
    """Finds the constraint that puts a rigid attachment on the curve, even if it was renamed or lost its target."""
    for constraint in obj.constraints:
        if isinstance(constraint, CopyTransformsConstraint) and (
            constraint.name == CONSTRAINT_NAME or kind_of_helper(constraint.target) == TARGET_HELPER
        ):
            return constraint
    return None


def mode_of(obj: Object) -> str:
    # Format 1 has no mode, and an anchor only if it is rigid.
    return str(obj[ATTACHMENT].get("mode", "RIGID" if helpers_of(obj) else "BEND"))


def screen_of(obj: Object | None) -> Object | None:
    """Returns the screen that the object itself is attached to."""
    if obj is None or not has(obj, ATTACHMENT):
        return None
    parent = (obj, *helpers_of(obj))[-1].parent
    return parent if is_screen(parent) else None


def attachment_of(obj: Object | None) -> Object | None:
    """Returns the attached object that this one is, or descends from."""
    return next((part for part in (obj, *ancestors(obj)) if has(part, ATTACHMENT)), None) if obj else None


def is_attached(obj: Object | None) -> bool:
    return obj is not None and bool(has(obj, ATTACHMENT) or wrapping_of(obj))


def parent_to_vertices(obj: Object, anchor: Object, inverse: Matrix) -> None:
    obj.parent_vertices = (0, 1, 2)  # type: ignore[assignment]
    obj.parent = anchor
    obj.parent_type, obj.matrix_parent_inverse = "VERTEX_3", inverse


def remember(obj: Object, screen: Object, mode: str) -> None:
    """Records the object's own parent, for Detach. Blender points a duplicate's record at a duplicated screen."""
    if not has(obj, ATTACHMENT):
        obj[ATTACHMENT] = parent_record(obj)
    obj[ATTACHMENT].update({"screen": screen, "mode": mode})


def keep_record(obj: Object) -> None:
    """Keeps an override's record on its anchor too, because an override doesn't save the properties that it gains."""
    if anchor := next(iter(helpers_of(obj)), None):
        if has(obj, ATTACHMENT):
            anchor[_SPARE] = obj[ATTACHMENT]
        elif has(anchor, _SPARE):
            obj[ATTACHMENT] = anchor[_SPARE]
