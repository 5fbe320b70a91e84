"""The live mirror, as scripts and operators see it."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix
from numpy.typing import ArrayLike

from ..blender.baked import show_sources
from ..blender.checks import has, is_local, require_editable, require_object
from ..blender.context import current, metres_per_unit
from ..blender.evaluation import showing
from ..blender.handlers import note_ours
from ..blender.hierarchy import HELPER, ancestors, topmost
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag
from ..core.symmetry import AXES, MAX_ORDER, Symmetry
from ..nodes.setting import Computed, View
from ..nodes.socket_spec import SocketSpec
from . import reconcile
from .adoption import ADOPTED, parent_in_place
from .desired_state import MAX_EMPTIES, desired_state, is_stroke
from .names import GROUP
from .settings import LEFT_OUT, MIRROR, SYMMETRIC, Options, is_mirrored, mirror_parent_of, settings_of, store
from .survey import Survey

T = TypeVar("T")


def mirror_children(
    parent: Object,
    axes: str | None = None,
    group: str | None = None,
    order: int | None = None,
    **settings: object,
) -> "Mirror":
    """Show the parent's descendants again. On a mirrored parent, change the settings given."""
    require_local(parent)
    if has(parent, HELPER):
        raise CurvedScreenError(f'"{parent.name}" is a helper of the add-on, and takes no mirror')
    for name in settings:
        Mirror.setting(name)
    symmetry, options = settings_of(parent) if is_mirrored(parent) else _first_settings()
    options = options.changed(**{name: settings.pop(name, None) for name in Options._fields})
    symmetry = symmetry.changed(axes=axes, group=group, order=order, **settings)
    if not _families.is_plainly_fine(parent, symmetry):
        _require_possible(parent, symmetry, options)
    return _start(parent, symmetry, options)


def start_mirror(parent: Object, adopt: bool = False) -> "Mirror":
    """In X, on a parent that is known to be within the limits."""
    symmetry, options = _first_settings()
    return _start(parent, symmetry, options._replace(adopt=adopt))


def _first_settings() -> tuple[Symmetry, Options]:
    units = 1 / metres_per_unit()
    return Symmetry(cell=(units, units), rise=Symmetry().rise * units), Options()


def _start(parent: Object, symmetry: Symmetry, options: Options) -> "Mirror":
    store(parent, symmetry, options)
    _families.above_mirrors.update(obj.session_uid for obj in ancestors(parent))
    _update(parent)
    return Mirror(parent)


def set_left_out(child: Object, left_out: bool) -> None:
    child[LEFT_OUT] = left_out
    child.pop(SYMMETRIC, None)
    _update(child)


class _Kept(Computed[T]):
    """A setting in the parent's one property. It decides which objects exist, so it takes no keyframes."""

    def __init__(self, *socket_specs: SocketSpec, label: str = "") -> None:
        super().__init__(self._look_up, "", *socket_specs, label=label)

    def _look_up(self, mirror: "Mirror") -> T:
        symmetry, options = settings_of(mirror.checked_parent)
        is_unused = self.name == ("group" if symmetry.group == AXES else "axes")
        value: T = None if is_unused else {**symmetry._asdict(), **options._asdict()}[self.name]  # type: ignore[assignment]
        return value

    def checked(self, value: object) -> object:
        """`write` checks it, with the others."""
        if value is None:
            raise CurvedScreenError(f"{self.label} can't be None")
        return value

    def write(self, view: View, value: object) -> None:
        assert isinstance(view, Mirror)
        mirror_children(view.checked_parent, **{self.name: value})  # type: ignore[arg-type]


_CELL = SocketSpec("Cell", "Float", 1.0, "The size of the tile that repeats", 1e-6, subtype="DISTANCE")
_REPEAT = SocketSpec(
    "Repeat",
    "Int",
    3,
    "How many cells there are along the parent's X and Y",
    1,
    20,
    ui_options={"subtype": "XYZ"},
)


class Mirror(View):
    """A view of the mirror on a parent. Of `axes` and `group`, the one that is not in use reads None."""

    parent: Object

    axes = _Kept[str | None](SocketSpec("Axes", "String", "X", "Any mix of X, Y and Z"))
    group = _Kept[str | None](GROUP)
    order = _Kept[int](
        SocketSpec("Order", "Int", 6, "How many steps there are about the parent's Z", 1, MAX_ORDER)
    )
    cell = _Kept[tuple[float, float]](_CELL, _CELL)
    repeat = _Kept[tuple[int, int]](_REPEAT, _REPEAT)
    turn = _Kept[float](
        SocketSpec(
            "Turn", "Float", Symmetry().turn, "From each copy to the next", -math.tau, math.tau, "ANGLE"
        )
    )
    rise = _Kept[float](
        SocketSpec("Rise", "Float", 0.1, "From each copy to the next, along Z", subtype="DISTANCE")
    )
    growth = _Kept[float](
        SocketSpec(
            "Growth",
            "Float",
            1.0,
            "How many times larger each copy is",
            0.5,
            2,
            ui_options={"step": 0.2, "precision": 3},
        )
    )
    adopt = _Kept[bool](
        SocketSpec("Adopt New Objects", "Bool", False, "What you add while this is active joins it")
    )
    lights = _Kept[bool](SocketSpec("Lights", "Bool", False, "Mirror lamps too"))
    hue_shift = _Kept[float](
        SocketSpec(
            "Hue Shift", "Float", 0.0,
            "Turns of hue to spread over the copies of tubes and imported strokes. Solid view doesn't show it",
            -1, 1, "FACTOR",
        )
    )  # fmt: skip

    def __init__(self, parent: Object) -> None:
        self.parent = parent
        self.parent = self.checked_parent

    @property
    def checked_parent(self) -> Object:
        if not is_mirrored(require_object(self.parent)):
            raise CurvedScreenError(f'"{self.parent.name}" has no mirror')
        return self.parent

    @property
    def operations(self) -> Array:
        """Each M as a 4 × 4 matrix in the parent's space, the identity first."""
        return settings_of(self.checked_parent)[0].operations().copy()

    def add(self, objects: Object | Iterable[Object]) -> None:
        """Make these children of the parent, where they stand. Those that are in the mirror stay as they are."""
        parent = self.checked_parent
        is_many = isinstance(objects, Iterable) and not isinstance(objects, str)
        chosen = list(map(require_editable, objects if is_many else [objects]))  # type: ignore[arg-type]
        for obj in chosen:
            if obj in ancestors(parent) or has(obj, HELPER):
                raise CurvedScreenError(f'"{obj.name}" can\'t become a child of "{parent.name}"')
        joining = topmost(obj for obj in chosen if parent not in (obj, *ancestors(obj)))
        with showing([parent, *(obj for obj in joining if obj.parent)]):
            for obj in joining:
                parent_in_place(obj, parent)
        _update(parent)

    def leave_out(self, child: Object, left_out: bool = True) -> None:
        """Stop mirroring a child and its descendants or, with False, mirror them again."""
        if self.checked_parent not in ancestors(require_editable(child)):
            raise CurvedScreenError(f'"{child.name}" is not a child of "{self.parent.name}"')
        set_left_out(child, checked_flag("Left Out", left_out))

    def move_plane(self, matrix: ArrayLike | Matrix) -> None:
        """Give the parent this world matrix, and leave its children, animated or not, where they are."""
        parent = require_editable(self.checked_parent)
        target = _checked_matrix(matrix)
        children = parent.children
        for child in children:
            require_editable(child)
            if child.parent_type != "OBJECT":
                raise CurvedScreenError(f'"{child.name}" hangs on a bone or vertex, and would move along')
        with showing([parent]):
            before = parent.matrix_world.copy()
            parent.matrix_world = target
            # Constraints, and a shear that the parent can't hold, have the last word.
            current().view_layer.update()
            correction = parent.matrix_world.inverted_safe() @ before
        for child in children:
            child.matrix_parent_inverse = correction @ child.matrix_parent_inverse

    def show_strokes(self) -> None:
        """Show what a bake has hidden, and hide what it made."""
        show_sources(self.checked_parent)

    def remove(self) -> None:
        require_local(self.checked_parent)
        self.show_strokes()
        del self.parent[MIRROR]
        for child in Survey().descendants(self.parent, with_left_out=True):
            if not child.library and not mirror_parent_of(child.parent):
                for name in (LEFT_OUT, SYMMETRIC, ADOPTED):
                    child.pop(name, None)
        self.parent.update_tag(refresh={"OBJECT"})
        reconcile.sync_now()


def require_local(obj: Object) -> None:
    if not is_local(require_object(obj)):
        raise CurvedScreenError(
            f'"{obj.name}" is linked from another file: make it local, or change its mirror in that file'
        )


class _Families:
    """The size of each family, counted once for all the calls that a script makes between two syncs."""

    def __init__(self) -> None:
        self.above_mirrors: set[int] = set()
        self._sizes: Counter[int] = Counter()

    def is_plainly_fine(self, parent: Object, symmetry: Symmetry) -> bool:
        """Whether a mirror has strokes and is far from every limit."""
        uid = parent.session_uid
        if is_mirrored(parent) and not reconcile.known.is_stale:
            self._sizes.clear()
            return False
        if not (reconcile.known.is_stale and self._sizes[uid]):
            self._count()
        is_nested = uid in self.above_mirrors or mirror_parent_of(parent.parent)
        return not is_nested and 0 < self._sizes[uid] * len(symmetry.operations()) <= MAX_EMPTIES

    def _count(self) -> None:
        self.above_mirrors.clear()
        self._sizes.clear()
        for obj in [obj for obj in bpy.data.objects if obj.parent]:
            above = [each.session_uid for each in ancestors(obj)]
            if is_stroke(obj) and not has(obj, HELPER):
                self._sizes.update(above)
            if has(obj, MIRROR):
                self.above_mirrors.update(above)


_families = _Families()


def _require_possible(parent: Object, symmetry: Symmetry, options: Options) -> None:
    """This mirror and those around it stay within the limits."""
    survey = Survey()
    unmirrored = ("CAMERA",) if options.lights else ("CAMERA", "LIGHT")
    if not is_mirrored(parent) and all(each.type in unmirrored for each in survey.descendants(parent, True)):
        raise CurvedScreenError(
            f'"{parent.name}" has no children to mirror: parent some to it first, with Ctrl P'
        )
    refusals = desired_state(survey, {parent: (symmetry, options)}).refusals
    for obj in (parent, *ancestors(parent)):
        if obj in refusals and (obj == parent or obj not in desired_state(survey).refusals):
            raise CurvedScreenError(refusals[obj])


def _update(changed: Object) -> None:
    note_ours()
    changed.update_tag(refresh={"OBJECT"})
    reconcile.sync_soon()


def _checked_matrix(value: object) -> Matrix:
    try:
        matrix = np.array(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"Expected a 4 × 4 matrix, not {value!r}") from error
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise CurvedScreenError("The plane needs a 4 × 4 matrix of finite numbers, with no scale of zero")
    return Matrix(matrix.tolist())
