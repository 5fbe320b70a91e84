"""Finds the objects that their mirror maps onto themselves, such as a head in the middle of a body.

An object is judged when it joins a mirror or the symmetry changes, and then while it is marked or active.
"""

from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..core.arrays import Array
from ..core.symmetry import HELIX, WALLPAPER_GROUPS, Symmetry
from ..host.checks import has, is_local
from ..host.evaluation import shown_points
from ..host.family import MESH_LIKE
from ..host.scene import ancestors
from .plan import Plan
from .settings import LEFT_OUT, SYMMETRIC, mirror_parent_of, symmetry_of
from .survey import Survey

_MOVING = {"ARMATURE", "CLOTH", "HOOK", "LATTICE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "SOFT_BODY", "WAVE"}
# Two directions that no symmetry favours. Sets of points that agree along both are the same.
_PROBES = np.array([(0.5377, 0.3188, 0.7805), (-0.6913, 0.7036, 0.1645)])


class Judge:
    """Holds names and session UIDs: an object itself is not safe to hold across an undo."""

    def __init__(self) -> None:
        self.waiting: set[str] = set()
        self._mirrors: dict[int, tuple[int, Symmetry]] = {}
        self._marked: set[str] = set()
        self._ever_marked: set[int] = set()
        self._states: dict[int, object] = {}

    def take_note(self, wanted: Plan, survey: Survey, is_new_file: bool) -> None:
        """After a sync. A file opens as it was saved."""
        before, self._mirrors = self._mirrors, {}
        self._states.clear()
        self._marked.clear()
        # Inner mirrors come first.
        for parent in wanted.copies:
            mirror = parent.session_uid, symmetry_of(parent)
            for obj in survey.descendants(parent):
                uid = obj.session_uid
                if (
                    self._mirrors.setdefault(uid, mirror) is mirror
                    and before.get(uid) != mirror
                    and not is_new_file
                ):
                    self.waiting.add(obj.name)
                if uid in self._ever_marked or has(obj, SYMMETRIC):
                    self._marked.add(obj.name)

    def judge(self, depsgraph: Depsgraph) -> bool:
        """After an update. Returns whether a mark has changed."""
        names, self.waiting = self.waiting | self._marked, set()
        objects = bpy.data.objects
        chosen = (
            {obj for obj in objects if obj.name in names} if len(names) > 20 else set(map(objects.get, names))
        )
        active = depsgraph.view_layer.objects.active if depsgraph.view_layer else None
        if active and depsgraph.id_type_updated("OBJECT") and not depsgraph.id_type_updated("SCENE"):
            chosen.add(active)
        has_changed = False
        for obj in chosen:
            if obj and obj.type in MESH_LIKE and obj.mode == "OBJECT" and is_local(obj):
                has_changed |= self._judge_one(obj, depsgraph)
        return has_changed

    def _judge_one(self, obj: Object, depsgraph: Depsgraph) -> bool:
        uid, shown = obj.session_uid, obj.evaluated_get(depsgraph)
        parent = mirror_parent_of(obj.parent)
        if not (parent and uid in self._mirrors and shown.is_evaluated):
            return False
        symmetry = self._mirrors[uid][1]
        verdict = False
        if (
            symmetry.group not in (HELIX, *WALLPAPER_GROUPS)
            and not has(obj, LEFT_OUT)
            and _is_still(obj, parent)
        ):
            frame = parent.evaluated_get(depsgraph).matrix_world
            matrix = np.array(frame.inverted_safe() @ shown.matrix_world)
            box = np.array(shown.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]
            slack = 1e-4 * np.abs(box - box[0]).max() + 1e-6 * shown.matrix_world.translation.length
            if _touches_the_middle(box, symmetry, slack):
                is_edited = depsgraph.id_type_updated(obj.data.id_type) if obj.data else False
                if self._states.get(uid) == (state := np.round(box / slack / 10).tobytes()) and not is_edited:
                    return False
                self._states[uid] = state
                points = shown_points(obj, depsgraph) @ matrix[:3, :3].T + matrix[:3, 3]
                verdict = _maps_onto_itself(points, symmetry, slack)
            else:
                self._states.pop(uid, None)
        if verdict == has(obj, SYMMETRIC):
            return False
        if verdict:
            obj[SYMMETRIC] = True
            self._ever_marked.add(uid)
        else:
            del obj[SYMMETRIC]
        return True


def _is_still(obj: Object, parent: Object) -> bool:
    """What moves may be symmetric on this frame only."""
    chain = [obj, *ancestors(obj)]
    for each in chain[: chain.index(parent)]:
        if each.animation_data or each.constraints or each.rigid_body or each.parent_type != "OBJECT":
            return False
    is_deformed = getattr(obj.data, "shape_keys", None) or getattr(obj.data, "animation_data", None)
    return not is_deformed and not any(modifier.type in _MOVING for modifier in obj.modifiers)


def _touches_the_middle(box: Array, symmetry: Symmetry, slack: float) -> bool:
    """The mean of a group's operations projects onto the plane, axis or point that they all keep."""
    away = box @ _away_from_the_middle(symmetry)
    return bool(slack and (away.min(axis=0) <= slack).all() and (away.max(axis=0) >= -slack).all())


@lru_cache(maxsize=8)
def _away_from_the_middle(symmetry: Symmetry) -> Array:
    away: Array = np.eye(3) - symmetry.operations()[:, :3, :3].mean(axis=0)
    return away


def _maps_onto_itself(points: Array, symmetry: Symmetry, slack: float) -> bool:
    # A point group's generators follow its identity, and there are at most three.
    generators = symmetry.operations()[1:4, :3, :3]
    if not len(points) or not len(generators):
        return False
    own = np.sort(_PROBES @ points.T)
    return all(np.abs(np.sort(_PROBES @ turn @ points.T) - own).max() <= 2 * slack for turn in generators)
