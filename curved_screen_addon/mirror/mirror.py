"""The live mirror, as scripts and operators see it."""

from collections.abc import Iterable
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix
from numpy.typing import ArrayLike

from ..blender.baked import show_sources
from ..blender.checks import has, is_local, require_editable, require_local, require_object
from ..blender.context import current, metres_per_unit, sure
from ..blender.evaluation import showing
from ..blender.handlers import cache_of, flush, note_ours, request_reconcile
from ..blender.hierarchy import HELPER, Survey, ancestors, collections_of, new_object, topmost
from ..blender.scratch import rollback
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag
from ..core.symmetry import AXES, Symmetry
from ..nodes.setting import View, computed
from ..nodes.socket_spec import Choice, SocketSpec, Stored
from .adoption import parent_in_place
from .desired_state import MAX_COPIES, MAX_EMPTIES, desired_mirrors, is_mirrorable, mirrored_descendants
from .reconcile import LastSync
from .settings import (
    LEFT_OUT,
    MIRROR,
    PART_MARKS,
    SINGLE,
    SYMMETRIC,
    MirrorSettings,
    MirrorView,
    by_name,
    changed,
    is_mirrored,
    mirror_parent_of,
    settings_of,
    weld_of,
)
from .sides import swap
from .weld import add_weld, remove_weld

_WAYS = (
    Choice("COPY", "Copy", "Show the part again on the other side"),
    Choice("SINGLE", "Single", "Show the part once, as it is"),
    Choice("WELD", "Weld", "Cut the part at the plane, and join it to its mirror image as one surface"),
)


def mirror_children(
    parent: Object,
    axes: str | None = None,
    group: str | None = None,
    order: int | None = None,
    **settings: object,
) -> "Mirror":
    """Shows the parent's descendants again. On a mirrored parent, it changes the settings that are given."""
    require_local(parent, "mirror")
    if has(parent, HELPER):
        raise CurvedScreenError(f'"{parent.name}" is a helper of the add-on, and takes no mirror')
    given = dict(settings, axes=axes, group=group, order=order)
    declared = {name: Mirror.setting(name) for name in given}
    values = {name: declared[name].checked(value) for name, value in given.items() if value is not None}
    if "axes" in values and values.setdefault("group", AXES) != AXES:
        raise CurvedScreenError("Give either axes or a group, not both")
    wanted = changed(settings_of(parent) if is_mirrored(parent) else _first_settings(), values)
    if not _is_far_from_limits(parent, wanted.symmetry):
        survey = Survey()
        if not is_mirrored(parent):
            below = mirrored_descendants(survey, parent, with_left_out=True)
            wanted = wanted._replace(lights=_takes_lights(parent, below, values.get("lights")))
        _require_within_limits(survey, parent, wanted)
    return _store_settings(parent, wanted)


def mirror_objects(objects: Object | Iterable[Object], **settings: Stored) -> "Mirror":
    """Mirrors objects under a new parent, which stands at the 3D cursor with the world's axes."""
    if not (parts := topmost(_checked_objects(objects))):
        raise CurvedScreenError("There are no objects to mirror")
    if any(obj.type == "LIGHT" for obj in parts):
        settings.setdefault("lights", True)
    with showing(obj for obj in parts if obj.parent), rollback() as undo:
        parent = new_parent(f"{parts[0].name} Group", collections_of(parts[0]))
        parent.matrix_world = Matrix.Translation(current().scene.cursor.location[:])
        # The parts go on following a parent that they share.
        above = {(obj.parent, obj.parent_type) for obj in parts}
        if above == {(parts[0].parent, "OBJECT")} and parts[0].parent:
            parent_in_place(parent, parts[0].parent)
        for obj in parts:
            undo.callback(_set_parent, obj, obj.parent, obj.parent_type, obj.matrix_parent_inverse.copy())
            parent_in_place(obj, parent)
        return mirror_children(parent, **settings)


def _set_parent(obj: Object, parent: Object | None, kind: Stored, inverse: Matrix) -> None:
    obj.parent, obj.parent_type, obj.matrix_parent_inverse = parent, kind, inverse


def _checked_objects(objects: Object | Iterable[Object]) -> list[Object]:
    is_many = isinstance(objects, Iterable) and not isinstance(objects, str)
    chosen = list(map(require_editable, objects if is_many else [objects]))  # type: ignore[arg-type]
    for obj in chosen:
        if has(obj, HELPER):
            raise CurvedScreenError(
                f'"{obj.name}" is a helper of the add-on, and can\'t become a child of a mirror'
            )
    return chosen


def new_parent(name: str, collections: Iterable[Collection] = ()) -> Object:
    parent = new_object(name, None, collections)
    parent.empty_display_size = 0.2 / metres_per_unit()
    return parent


def start_mirror(parent: Object, *, adopt: bool = False) -> "Mirror":
    """Mirrors a new parent in X. It is known to be within the limits, and needs no children yet."""
    return _store_settings(parent, _first_settings()._replace(adopt=adopt))


def _first_settings() -> MirrorSettings:
    """Returns the defaults, with their lengths in the scene's units."""
    first, units = Symmetry(), 1 / metres_per_unit()
    return MirrorSettings(Symmetry(cell=tuple(side * units for side in first.cell), rise=first.rise * units))


def _store_settings(parent: Object, settings: MirrorSettings) -> "Mirror":
    parent[MIRROR] = by_name(settings)
    _request_sync(parent)
    return Mirror(parent)


class MirrorPart(View):
    """How its nearest mirror shows one of a parent's descendants."""

    object: Object

    def __init__(self, obj: Object) -> None:
        self.object = obj

    @computed(SocketSpec("Part", "Int", "COPY", "How the mirror shows this part", choices=_WAYS))
    def way(self) -> str:
        obj = self.object
        if weld_of(obj):
            return "WELD"
        return "SINGLE" if obj.get(LEFT_OUT) or has(obj, SYMMETRIC) or has(obj, SINGLE) else "COPY"

    @way.setter
    def _set_way(self, way: str) -> None:
        obj = require_editable(self.object)
        mirror = Mirror(mirror_parent_of(obj.parent) or obj)
        if way == "WELD":
            mirror.weld(obj)
            return
        # An empty shows nothing of its own, so it stands for its children.
        is_branch = obj.type != "LIGHT" and not is_mirrorable(obj)
        mirror.leave_out(obj, way == "SINGLE" and is_branch)
        if way == "SINGLE" and not is_branch:
            obj[SINGLE] = True


def _clear_way(part: Object) -> None:
    if weld_of(part):
        require_local(part, "mirror")
        remove_weld(part)
    for key in (LEFT_OUT, SYMMETRIC, SINGLE):
        part.pop(key, None)
    _request_sync(part)


class Mirror(MirrorView):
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

    def _read(self, name: str) -> Stored:
        values = by_name(settings_of(self.checked_parent))
        values["group" if values["group"] == AXES else "axes"] = None
        return values[name]

    def _write(self, name: str, value: Stored) -> None:
        mirror_children(self.checked_parent, **{name: value})

    @property
    def operations(self) -> Array:
        """Each M as a 4 × 4 matrix in the parent's space, the identity first."""
        return settings_of(self.checked_parent).symmetry.operations().copy()

    def add(self, objects: Object | Iterable[Object]) -> None:
        """Makes these children of the parent, where they stand. Those that are in the mirror stay as they are."""
        parent = self.checked_parent
        chosen = _checked_objects(objects)
        for obj in chosen:
            if obj in ancestors(parent):
                raise CurvedScreenError(f'"{obj.name}" can\'t become a child of "{parent.name}"')
        joining = topmost(obj for obj in chosen if parent not in (obj, *ancestors(obj)))
        with showing([parent, *(obj for obj in joining if obj.parent)]):
            for obj in joining:
                parent_in_place(obj, parent)
        _request_sync(parent)

    def leave_out(self, child: Object, left_out: bool = True) -> None:
        """Stops mirroring a child and its descendants or, with False, mirrors them again."""
        left_out = checked_flag("Left Out", left_out)
        _clear_way(self._checked_child(child))
        child[LEFT_OUT] = left_out

    def weld(self, child: Object, welded: bool = True) -> None:
        """Makes a mesh one closed surface across the planes or, with False, takes that back."""
        require_local(self._checked_child(child), "mirror")
        if (nearest := mirror_parent_of(child.parent)) != self.parent:
            raise CurvedScreenError(f'"{child.name}" belongs to the mirror of "{sure(nearest).name}"')
        if checked_flag("Welded", welded) == bool(weld_of(child)):
            return
        if welded and child.type != "MESH":
            raise CurvedScreenError(f'"{child.name}" is not a mesh: convert it to one to weld it')
        if welded and not self.axes:
            raise CurvedScreenError(f'To weld "{child.name}", set the symmetry to Mirror')
        with showing([self.parent, child]):
            _clear_way(child)
            if welded:
                add_weld(child, self.parent)

    def swap(self, child: Object, copy: int = 1) -> None:
        """Swaps a child with its copy under this one of the `operations`. Nothing changes on screen."""
        flush()
        swap(self._checked_child(child), self.parent, copy)

    def _checked_child(self, child: Object) -> Object:
        if self.checked_parent not in ancestors(require_editable(child)):
            raise CurvedScreenError(f'"{child.name}" is not a child of "{self.parent.name}"')
        return child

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
        require_local(self.checked_parent, "mirror")
        self.show_strokes()
        children = [each for each in Survey().descendants(self.parent) if not each.library]
        for child in children:
            if mirror_parent_of(child.parent) == self.parent and is_local(child):
                remove_weld(child)
                child.pop(SINGLE, None)
        del self.parent[MIRROR]
        for child in children:
            if not mirror_parent_of(child.parent):
                for key in PART_MARKS:
                    child.pop(key, None)
        _request_sync(self.parent)
        flush()


def _is_far_from_limits(parent: Object, symmetry: Symmetry) -> bool:
    """Tells whether a mirror has sources, is not nested and is small. A script's loop shares one survey for this."""
    last, counts = cache_of(LastSync), (len(bpy.data.objects), len(bpy.data.collections))
    if last.surveyed != counts or parent not in last.survey.all_children:
        last.surveyed = counts
        last.survey.forget()
    # The survey may list an object that has since been deleted, or given another parent.
    with suppress(ReferenceError):
        below = mirrored_descendants(last.survey, parent, with_left_out=True)
        is_nested = mirror_parent_of(parent.parent) or any(has(obj, MIRROR) for obj in below)
        has_source = any(is_mirrorable(obj) and parent in ancestors(obj) for obj in below)
        copies, places = len(symmetry.operations()), set(map(last.survey.collections, below))
        is_small = len(below) * copies <= MAX_COPIES and len(places) * copies <= MAX_EMPTIES
        if has_source and is_small and not is_nested:
            return True
    last.survey.forget()
    return False


def _takes_lights(parent: Object, below: list[Object], lights: bool | None) -> bool:
    """Tells whether a new mirror takes lamps, as it does if it has nothing else. Refuses one without parts."""
    kinds = {obj.type for obj in below} - {"CAMERA"}
    if not kinds:
        advice = "cameras are not mirrored" if below else "parent some to it first, with Ctrl P"
        raise CurvedScreenError(f'"{parent.name}" has no children to mirror: {advice}')
    return kinds == {"LIGHT"} if lights is None else lights


def _require_within_limits(survey: Survey, parent: Object, settings: MirrorSettings) -> None:
    """Refuses settings that take a mirror, or one around it, past a limit."""
    refusals = desired_mirrors(survey, {parent: settings}).refusals
    for obj in (parent, *ancestors(parent)):
        if obj in refusals and (obj == parent or obj not in desired_mirrors(survey, {}).refusals):
            raise CurvedScreenError(refusals[obj])


def _request_sync(obj: Object) -> None:
    """Has the copies catch up at Blender's next update, so that a script's loop syncs once."""
    note_ours()
    obj.update_tag(refresh={"OBJECT"})
    request_reconcile("mirror")


def _checked_matrix(value: object) -> Matrix:
    try:
        matrix = np.array(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvedScreenError(f"Expected a 4 × 4 matrix, not {value!r}") from error
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise CurvedScreenError("The plane needs a 4 × 4 matrix of finite numbers, with no scale of zero")
    return Matrix(matrix.tolist())
