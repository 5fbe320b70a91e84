"""Shows a source once if its mirror maps it onto itself, as with a head in the middle of a body.

A source is tested once, when it joins a mirror or the symmetry changes, and the verdict is stored on it.
One that has passed is not copied while it stays on the plane, however it is edited.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..blender.checks import has, is_local
from ..blender.evaluation import shown_points
from ..blender.hierarchy import MESH_LIKE, Survey
from ..blender.meshes import maps_onto_itself, read
from ..blender.versions import all_curves
from ..core.arrays import Array, transformed
from ..core.symmetry import Symmetry
from .desired_state import DesiredMirror
from .settings import LEFT_OUT, SYMMETRIC, TESTED, VERDICTS, WELD, chain_to

_DEFORMING = {
    "ARMATURE",
    "CLOTH",
    "HOOK",
    "LATTICE",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "SOFT_BODY",
    "WAVE",
}
_TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


class _Placement(NamedTuple):
    """Where a source is, seen from its mirror's plane, axis or centre."""

    matrix: Array
    offset: Array
    tolerance: float


class Boxes:
    """The bounding boxes of all objects, read in one go when first needed, since many may join at once."""

    @cached_property
    def _columns(self) -> tuple[dict[Object, int], Array, Array]:
        objects = bpy.data.objects
        worlds = read(objects, "matrix_world", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
        corners = read(objects, "bound_box", 24).reshape(-1, 8, 3)
        return {obj: row for row, obj in enumerate(objects)}, worlds, corners

    def of(self, objects: list[Object]) -> tuple[Array, Array]:
        """Returns the objects' world matrices, and the corners of their boxes."""
        row_of, worlds, corners = self._columns
        rows = [row_of[obj] for obj in objects]
        return worlds[rows], corners[rows]


class Candidates:
    """The sources of one mirror that have yet to be tested, and those that have passed."""

    def __init__(
        self, parent: Object, symmetry: Symmetry, sources: list[Object], marked: set[Object]
    ) -> None:
        self.parent, self.symmetry = parent, symmetry
        # A point group's generators follow its identity, and there are at most three. In a helix or a
        # wallpaper, nothing is its own image.
        self.generators = symmetry.operations()[1 : 4 if symmetry.is_point_group else 1]
        seed = crc32((self.generators.round(6) + 0.0).tobytes())
        self.key = str(seed)
        self.passed = [obj for obj in sources if obj in marked and is_local(obj)]
        self.untested: dict[Object, int] = {}
        if len(self.generators) and is_local(parent):
            # One list on the parent takes far less memory than a property on each source. Its numbers have 31 bits.
            hashes = {obj: crc32(obj.name.encode(), seed) >> 1 for obj in sources if obj.type in MESH_LIKE}
            tested = set(parent.get(TESTED, ()))
            self.untested = {obj: number for obj, number in hashes.items() if number not in tested}
            self._record(tested.intersection(hashes.values()))

    def _record(self, tested: set[int]) -> None:
        if tested:
            self.parent[TESTED] = sorted(tested)
        else:
            self.parent.pop(TESTED, None)

    def update(self, depsgraph: Depsgraph, boxes: Boxes) -> bool:
        """Tests the new sources, and marks those that are to be shown once. Returns whether a mark has changed."""
        if self.untested:
            self._test_newcomers(depsgraph, boxes)
        if not (passed := _evaluated(self.passed, depsgraph)):
            return False
        # These are few, and a drag must not cost a pass over the file.
        worlds = np.array([obj.matrix_world for obj in passed])
        corners = np.array([obj.bound_box for obj in passed])
        placements, has_changed = self._placements(passed, worlds, corners), False
        for obj in passed:
            is_single = obj in placements and self._stays_on_plane(obj, placements[obj])
            if is_single == has(obj, SYMMETRIC):
                continue
            has_changed = True
            if is_single:
                obj[SYMMETRIC] = True
            else:
                del obj[SYMMETRIC]
        return has_changed

    def _test_newcomers(self, depsgraph: Depsgraph, boxes: Boxes) -> None:
        """Tests the sources that Blender has evaluated. A hidden one waits until a later sync."""
        untested, self.untested = self.untested, {}
        objects = _evaluated(untested, depsgraph)
        for obj, placement in self._placements(objects, *boxes.of(objects)).items():
            is_open = is_local(obj) and self.key not in obj.get(VERDICTS, ())
            if is_open and self._passes(obj, placement, depsgraph):
                obj[VERDICTS] = {**obj.get(VERDICTS, {}), self.key: placement.offset.tolist()}
                self.passed.append(obj)
        self._record({*self.parent.get(TESTED, ()), *(untested[obj] for obj in objects)})

    def _placements(self, objects: list[Object], worlds: Array, corners: Array) -> dict[Object, _Placement]:
        """Places those of the objects whose boxes touch the plane."""
        if not (objects and len(self.generators)):
            return {}
        matrices, ends = np.array(self.parent.matrix_world.inverted_safe()) @ worlds, corners[:, [0, 6]]
        turns, origins = matrices[:, :3, :3], matrices[:, :3, 3]
        centres = np.einsum("nij,nj->ni", turns, ends.mean(axis=1)) + origins
        halves = turns * (ends[:, 1:] - ends[:, :1]) / 2
        tolerances = 2e-4 * np.abs(halves).max(axis=(1, 2)) + 1e-6 * np.abs(worlds[:, :3, 3]).max(axis=1)
        # The mean of a group's operations projects onto the plane, axis or point that they all keep.
        away = np.eye(3) - self.symmetry.operations()[:, :3, :3].mean(axis=0)
        gaps = (np.abs(centres @ away) - np.abs(away @ halves).sum(axis=2)).max(axis=1)
        return {
            objects[row]: _Placement(matrices[row], origins[row] @ away, tolerances[row])
            for row in np.flatnonzero(gaps < tolerances)
        }

    def _passes(self, obj: Object, placement: _Placement, depsgraph: Depsgraph) -> bool:
        """Tells whether the mirror maps the source onto itself. What deforms may be symmetric on one frame only."""
        is_keyed = getattr(obj.data, "shape_keys", None) or getattr(obj.data, "animation_data", None)
        if is_keyed or any(modifier.type in _DEFORMING for modifier in obj.modifiers):
            return False
        points = transformed(shown_points(obj, depsgraph), placement.matrix)
        return len(points) > 0 and all(maps_onto_itself(points, generator) for generator in self.generators)

    def _stays_on_plane(self, obj: Object, placement: _Placement) -> bool:
        """Tells whether a source has passed, and has its origin on the plane or as far from it as it had then."""
        offset = obj.get(VERDICTS, {}).get(self.key)
        if offset is None or has(obj, LEFT_OUT):
            return False
        moved = min(np.abs(placement.offset).max(), np.abs(placement.offset - offset[:]).max())
        return bool(moved <= placement.tolerance) and not any(map(_can_move, chain_to(self.parent, obj)))


def candidates_of(survey: Survey, mirrors: dict[Object, DesiredMirror]) -> list[Candidates]:
    """Gives each source to its nearest mirror. `mirrors` has the inner ones first."""
    # A welded part is tested once its weld is gone.
    found, taken = [], {obj for obj in survey.marked(WELD) if has(obj, WELD)}
    marked = {*survey.marked(VERDICTS), *survey.marked(SYMMETRIC)}
    for parent, mirror in mirrors.items():
        own = [obj for obj in mirror.hierarchy if obj not in taken]
        found.append(Candidates(parent, mirror.settings.symmetry, own, marked))
        taken.update(own)
    return [each for each in found if each.untested or each.passed]


def _evaluated(objects: Iterable[Object], depsgraph: Depsgraph) -> list[Object]:
    """Keeps the objects that the graph has evaluated. Asking it takes memory for each, so visible ones are spared."""
    layer = depsgraph.view_layer
    return [
        obj
        for obj in objects
        if obj.visible_get(view_layer=layer) or obj.evaluated_get(depsgraph).is_evaluated
    ]


def _can_move(obj: Object) -> bool:
    """Tells whether an object may leave the plane on another frame, where no handler need run."""
    if obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT":
        return True
    return any(curve.data_path.startswith(_TRANSFORM_PATHS) for curve in all_curves(obj))
