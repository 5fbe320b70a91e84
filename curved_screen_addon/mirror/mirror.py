"""The live mirror, as scripts and operators see it."""

from collections.abc import Iterable
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix
from numpy.typing import ArrayLike

from ..blender.baked import show_sources
from ..blender.checks import has, is_local, require_editable, require_object
from ..blender.context import current, metres_per_unit
from ..blender.evaluation import showing
from ..blender.handlers import cache_of, flush, note_ours, request_reconcile
from ..blender.hierarchy import HELPER, Survey, ancestors, topmost
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag
from ..core.symmetry import AXES, Symmetry
from ..nodes.dict_store import DictStore
from ..nodes.socket_spec import Stored
from .adoption import parent_in_place
from .desired_state import MAX_EMPTIES, desired_state, is_mirrorable, mirrored_descendants
from .reconcile import LastSync
from .settings import (
    LEFT_OUT,
    MIRROR,
    PART_MARKS,
    SETTINGS,
    SYMMETRIC,
    MirrorOptions,
    MirrorSettings,
    as_settings,
    is_mirrored,
    mirror_parent_of,
    stored_values,
    symmetry_of,
)


def mirror_children(
    parent: Object,
    axes: str | None = None,
    group: str | None = None,
    order: int | None = None,
    **settings: object,
) -> "Mirror":
    """Shows the parent's descendants again. On a mirrored parent, it changes the settings that are given."""
    require_local(parent)
    if has(parent, HELPER):
        raise CurvedScreenError(f'"{parent.name}" is a helper of the add-on, and takes no mirror')
    given = {
        Mirror.setting(name): value
        for name, value in dict(settings, axes=axes, group=group, order=order).items()
    }
    values = {setting.name: setting.checked(value) for setting, value in given.items() if value is not None}
    if "axes" in values and values.setdefault("group", AXES) != AXES:
        raise CurvedScreenError("Give either axes or a group, not both")
    symmetry, options = as_settings(
        (stored_values(parent) if is_mirrored(parent) else _first_values()) | values
    )
    if not _is_far_from_limits(parent, symmetry):
        _require_possible(parent, symmetry, options)
    return _store_settings(parent, symmetry, options)


def start_mirror(parent: Object, *, adopt: bool = False) -> "Mirror":
    """Mirrors a new parent in X. It is known to be within the limits, and needs no children yet."""
    return _store_settings(parent, *as_settings({**_first_values(), "adopt": adopt}))


def _first_values() -> dict[str, Stored]:
    """Returns the default lengths in the scene's units."""
    first, units = Symmetry(), 1 / metres_per_unit()
    return {"cell": tuple(side * units for side in first.cell), "rise": first.rise * units}


def _store_settings(parent: Object, symmetry: Symmetry, options: MirrorOptions) -> "Mirror":
    parent[MIRROR] = {**symmetry._asdict(), **options._asdict()}
    _request_sync(parent)
    return Mirror(parent)


def set_left_out(child: Object, left_out: bool) -> None:
    child[LEFT_OUT] = left_out
    child.pop(SYMMETRIC, None)
    _request_sync(child)


class _MirrorStore(DictStore):
    """The parent's property. Its keys are the names of the settings, and it holds a pair as one value."""

    def __init__(self, parent: Object) -> None:
        specs = (spec for setting in SETTINGS.values() for spec in setting.socket_specs)
        super().__init__(parent, "A mirror", specs, MIRROR)

    def load(self) -> dict[str, Stored]:
        return {
            spec.name: part
            for name, value in stored_values(self.object).items()
            for spec, part in zip(
                SETTINGS[name].socket_specs, value if isinstance(value, tuple) else [value], strict=True
            )
        }

    def save(self, values: dict[str, Stored]) -> None:
        settings: dict[str, Stored] = {}
        for name, setting in SETTINGS.items():
            parts = [values.get(spec.name, spec.default) for spec in setting.socket_specs]
            settings[name] = tuple(parts) if len(parts) > 1 else parts[0]
        if settings["group"] != AXES:
            del settings["axes"]
        mirror_children(self.object, **settings)


class Mirror(MirrorSettings):
    """A view of the mirror on a parent. Of `axes` and `group`, the one that is not in use reads None."""

    parent: Object

    def __init__(self, parent: Object) -> None:
        self.parent = parent
        self.parent = self.checked_parent

    @property
    def checked_parent(self) -> Object:
        if not is_mirrored(require_object(self.parent)):
            raise CurvedScreenError(f'"{self.parent.name}" has no mirror')
        return self.parent

    @property
    def _store(self) -> DictStore:
        return _MirrorStore(self.checked_parent)

    @property
    def operations(self) -> Array:
        """Each M as a 4 × 4 matrix in the parent's space, the identity first."""
        return symmetry_of(self.checked_parent).operations().copy()

    def add(self, objects: Object | Iterable[Object]) -> None:
        """Makes these children of the parent, where they stand. Those that are in the mirror stay as they are."""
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
        _request_sync(parent)

    def leave_out(self, child: Object, left_out: bool = True) -> None:
        """Stops mirroring a child and its descendants or, with False, mirrors them again."""
        if self.checked_parent not in ancestors(require_editable(child)):
            raise CurvedScreenError(f'"{child.name}" is not a child of "{self.parent.name}"')
        set_left_out(child, checked_flag("Left Out", left_out))

    def move_plane(self, matrix: ArrayLike | Matrix) -> None:
        """Gives the parent this world matrix, and leaves its children, animated or not, where they are."""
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
        """Shows what a bake has hidden, and hides what it made."""
        show_sources(self.checked_parent)

    def remove(self) -> None:
        require_local(self.checked_parent)
        self.show_strokes()
        del self.parent[MIRROR]
        for child in mirrored_descendants(Survey(), self.parent, with_left_out=True):
            if not child.library and not mirror_parent_of(child.parent):
                for key in PART_MARKS:
                    child.pop(key, None)
        _request_sync(self.parent)
        flush()


def require_local(obj: Object) -> None:
    if not is_local(require_object(obj)):
        raise CurvedScreenError(
            f'"{obj.name}" is linked from another file: make it local, or change its mirror in that file'
        )


def _is_far_from_limits(parent: Object, symmetry: Symmetry) -> bool:
    """Tells whether a mirror has sources, is not nested and is small. A script's loop shares one survey for this."""
    last = cache_of(LastSync)
    if last.surveyed != len(bpy.data.objects) or parent not in last.survey.all_children:
        last.surveyed = len(bpy.data.objects)
        last.survey.forget()
    # The survey may list an object that has since been deleted, or given another parent.
    with suppress(ReferenceError):
        below = mirrored_descendants(last.survey, parent, with_left_out=True)
        is_nested = mirror_parent_of(parent.parent) or any(has(obj, MIRROR) for obj in below)
        has_source = any(is_mirrorable(obj) and parent in ancestors(obj) for obj in below)
        if has_source and not is_nested and len(below) * len(symmetry.operations()) <= MAX_EMPTIES:
            return True
    last.survey.forget()
    return False


def _require_possible(parent: Object, symmetry: Symmetry, options: MirrorOptions) -> None:
    """Refuses a new mirror without children, and settings that take it or one around it past a limit."""
    survey = Survey()
    unmirrored = ("CAMERA",) if options.lights else ("CAMERA", "LIGHT")
    below = mirrored_descendants(survey, parent, with_left_out=True)
    if not is_mirrored(parent) and all(obj.type in unmirrored for obj in below):
        raise CurvedScreenError(
            f'"{parent.name}" has no children to mirror: parent some to it first, with Ctrl P'
        )
    refusals = desired_state(survey, {parent: (symmetry, options)}).refusals
    for obj in (parent, *ancestors(parent)):
        if obj in refusals and (obj == parent or obj not in desired_state(survey).refusals):
            raise CurvedScreenError(refusals[obj])


def _request_sync(changed: Object) -> None:
    """Has the copies catch up at Blender's next update, so that a script's loop syncs once."""
    note_ours()
    changed.update_tag(refresh={"OBJECT"})
    request_reconcile("mirror")


def _checked_matrix(value: object) -> Matrix:
    try:
        matrix = np.array(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"Expected a 4 × 4 matrix, not {value!r}") from error
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise CurvedScreenError("The plane needs a 4 × 4 matrix of finite numbers, with no scale of zero")
    return Matrix(matrix.tolist())
