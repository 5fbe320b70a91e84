"""Swaps a part with one of its copies, so that the other side can be edited. Nothing changes on screen."""

from itertools import takewhile
from typing import cast

from bpy.types import Object
from mathutils import Matrix

from ..blender.checks import require_editable
from ..blender.context import sure
from ..blender.evaluation import showing
from ..blender.hierarchy import Survey, ancestors
from ..core.errors import CurvedScreenError, checked_count
from .desired_state import is_copied, is_mirrorable, mirrored_descendants
from .hue import takes_hue
from .settings import mirror_parent_of, settings_of, weld_of

# The properties by which Blender's modifiers take their shape from where another object is.
_TARGETS = ("object", "target", "origin", "mirror_object", "offset_object", "object_from")


def swap(part: Object, parent: Object, copy: int) -> None:
    """Moves a part to where a copy is, through its parent inverse, so that its keyframes go on as they were.

    The copied parts above and below it go along, since each copy moves with the copy of its parent.
    """
    settings = settings_of(parent)
    if not settings.symmetry.is_point_group:
        raise CurvedScreenError(f'The whole pattern of "{parent.name}" would move: work on the original')
    survey = Survey()
    moving = {obj for obj in mirrored_descendants(survey, parent) if _has_sides(obj, parent)}
    if part not in moving or not settings.enabled:
        raise CurvedScreenError(f'"{part.name}" has no copy')
    operations = settings.symmetry.operations()
    operation = Matrix(operations[checked_count("Copy", copy, 1, len(operations) - 1)].tolist())
    top = [part, *takewhile(moving.__contains__, ancestors(part))][-1]
    branch = [top, *survey.descendants(top)]
    moving.intersection_update(branch)
    for obj in [obj for obj in branch if obj in moving]:
        _require_free(obj, parent, moving)
        if settings.hue_shift and takes_hue(obj):
            raise CurvedScreenError(f'The colors of "{obj.name}" would change: set Hue Shift to 0 first')
    # Where a part stays behind its parent, or the reverse, its parent inverse makes up the difference.
    joints = [require_editable(obj) for obj in branch if (obj in moving) != (obj.parent in moving)]
    with showing([parent, *(sure(obj.parent) for obj in joints)]):
        spaces = [parent.matrix_world.inverted_safe() @ sure(obj.parent).matrix_world for obj in joints]
    for obj, space in zip(joints, spaces, strict=True):
        step = operation if obj in moving else operation.inverted()
        obj.matrix_parent_inverse = space.inverted_safe() @ step @ space @ obj.matrix_parent_inverse
    for weld in filter(None, map(weld_of, moving)):
        flips = cast(list[bool], weld.use_bisect_flip_axis)
        for axis in range(3):
            flips[axis] ^= weld.mirror_object == parent and operation[axis][axis] < 0


def _has_sides(obj: Object, parent: Object) -> bool:
    """Tells whether an object is copied or welded, or is an empty that only carries others."""
    if weld_of(obj) and mirror_parent_of(obj.parent) == parent:
        return True
    return is_copied(obj, parent) or (obj.type in ("EMPTY", "ARMATURE") and not is_mirrorable(obj))


def _require_free(obj: Object, parent: Object, moving: set[Object]) -> None:
    targets = {getattr(each, name, None) for each in (*obj.modifiers, *obj.constraints) for name in _TARGETS}
    targets.discard(parent if weld_of(obj) else None)
    is_hung = obj.parent_type != "OBJECT" and obj.parent not in moving
    if is_hung or obj.rigid_body or not moving.issuperset(filter(None, targets)):
        raise CurvedScreenError(
            f'"{obj.name}" depends on something that stays behind, and can\'t change sides'
        )
