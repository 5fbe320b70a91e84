"""The live mirror, as scripts and operators see it."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.symmetry import Symmetry
from ..host.checks import require_editable, require_object
from ..host.registry import is_listening, listen
from ..host.scene import HELPER, ancestors
from ..nodes.setting import View
from . import hiding, watch
from .plan import plan
from .settings import LEFT_OUT, MIRROR, store, symmetry_of
from .survey import Survey


def is_mirrored(obj: Any) -> bool:
    """Whether the object is the parent of a mirror."""
    return isinstance(obj, bpy.types.Object) and obj.get(MIRROR) is not None


def mirror_parent_of(obj: Any) -> Any:
    """The object or its nearest ancestor that has a mirror, or None."""
    return next(filter(is_mirrored, (obj, *ancestors(obj))), None) if obj else None


def mirror_children(
    parent: Any, axes: str | None = None, group: str | None = None, order: int | None = None
) -> "Mirror":
    """Show the parent's descendants again. On a mirrored parent, change the settings given."""
    require_local(parent)
    if HELPER in parent:
        raise CurvedScreenError(f'"{parent.name}" is a helper of the add-on, and takes no mirror')
    symmetry = (symmetry_of(parent) if is_mirrored(parent) else Symmetry()).changed(
        axes=axes, group=group, order=order
    )
    survey = Survey()
    family = survey.descendants(parent, with_left_out=True)
    if not is_mirrored(parent) and all(child.type in ("LIGHT", "CAMERA") for child in family):
        raise CurvedScreenError(
            f'"{parent.name}" has no children to mirror: parent the strokes to it first, with Ctrl P'
        )
    _require_within_limits(survey, parent, symmetry)
    return start_mirror(parent, symmetry)


def start_mirror(parent: Any, symmetry: Symmetry | None = None) -> "Mirror":
    store(parent, symmetry or Symmetry())
    _update(parent)
    return Mirror(parent)


def set_left_out(child: Any, left_out: bool) -> None:
    if left_out:
        child[LEFT_OUT] = True
    else:
        child.pop(LEFT_OUT, None)
    _update(child)


class Mirror(View):
    """A view of the mirror on a parent."""

    parent: Object

    def __init__(self, parent: Any) -> None:
        self.parent = parent
        self._require_mirror()

    @property
    def axes(self) -> str | None:
        """None while the mirror has a group."""
        symmetry = self._symmetry
        return symmetry.axes if symmetry.group == "AXES" else None

    @axes.setter
    def axes(self, axes: str) -> None:
        self._change(axes=axes)

    @property
    def group(self) -> str | None:
        """None while the mirror has axes."""
        return None if self.axes else self._symmetry.group

    @group.setter
    def group(self, group: str) -> None:
        self._change(group=group)

    @property
    def order(self) -> int:
        return self._symmetry.order

    @order.setter
    def order(self, order: int) -> None:
        self._change(order=order)

    @property
    def operations(self) -> Array:
        """Each M as a 4 × 4 matrix in the parent's space, the identity first."""
        return self._symmetry.operations().copy()

    def leave_out(self, child: Any, left_out: bool = True) -> None:
        """Stop mirroring a child and its descendants or, with False, mirror them again."""
        self._require_mirror()
        require_editable(child)
        if self.parent not in ancestors(child):
            raise CurvedScreenError(f'"{child.name}" is not a child of "{self.parent.name}"')
        set_left_out(child, left_out)

    def move_plane(self, matrix: Any) -> None:
        """Give the parent this world matrix, and leave its children, animated or not, where they are."""
        self._require_mirror()
        parent = self.parent
        require_editable(parent)
        target = _checked_matrix(matrix)
        children = parent.children
        for child in children:
            require_editable(child)
            if child.parent_type != "OBJECT":
                raise CurvedScreenError(f'"{child.name}" hangs on a bone or vertex, and would move along')
        layer: Any = bpy.context.view_layer
        layer.update()
        before = parent.matrix_world.copy()
        parent.matrix_world = target
        # Constraints, and a shear that the parent can't hold, have the last word.
        layer.update()
        correction = parent.matrix_world.inverted_safe() @ before
        for child in children:
            child.matrix_parent_inverse = correction @ child.matrix_parent_inverse

    def show_strokes(self) -> None:
        """Undo the hiding that a bake did. The baked objects stay."""
        self._require_mirror()
        hiding.show([self.parent, *Survey().descendants(self.parent, with_left_out=True)])

    def remove(self) -> None:
        self._require_mirror()
        require_local(self.parent)
        self.show_strokes()
        del self.parent[MIRROR]
        for child in Survey().descendants(self.parent, with_left_out=True):
            if LEFT_OUT in child and not child.library and not mirror_parent_of(child.parent):
                del child[LEFT_OUT]
        _update(self.parent)

    @property
    def _symmetry(self) -> Symmetry:
        self._require_mirror()
        return symmetry_of(self.parent)

    def _change(self, **settings: Any) -> None:
        self._require_mirror()
        mirror_children(self.parent, **settings)

    def _require_mirror(self) -> None:
        require_object(self.parent)
        if not is_mirrored(self.parent):
            raise CurvedScreenError(f'"{self.parent.name}" has no mirror')


def require_local(obj: Any) -> None:
    require_object(obj)
    if obj.library or obj.override_library:
        raise CurvedScreenError(
            f'"{obj.name}" is linked from another file: make it local, or change its mirror in that file'
        )


def _require_within_limits(survey: Survey, parent: Any, symmetry: Symmetry) -> None:
    """Of this mirror, and of those around it."""
    refusals = plan(survey, {parent: symmetry}).refusals
    for obj in (parent, *ancestors(parent)):
        if obj in refusals and (obj == parent or obj not in plan(survey).refusals):
            raise CurvedScreenError(refusals[obj])


def _update(changed: Any) -> None:
    if not is_listening():
        listen()
    changed.update_tag(refresh={"OBJECT"})
    watch.sync_now()


def _checked_matrix(value: Any) -> Any:
    try:
        matrix = np.array(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"Expected a 4 × 4 matrix, not {value!r}") from error
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise CurvedScreenError("The plane needs a 4 × 4 matrix of finite numbers, with no scale of zero")
    return Matrix(matrix.tolist())
