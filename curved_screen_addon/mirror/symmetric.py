"""Finds the objects that their mirror maps onto themselves, such as a head in the middle of a body.

An object is judged when it joins a mirror or the symmetry changes, and then while it is marked or active.
"""

from collections import defaultdict
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..blender.checks import has, is_local
from ..blender.evaluation import shown_points
from ..blender.hierarchy import MESH_LIKE, ancestors
from ..blender.meshes import read
from ..core.arrays import Array
from ..core.symmetry import HELIX, WALLPAPER_GROUPS, Symmetry
from .desired_state import DesiredState
from .settings import LEFT_OUT, SYMMETRIC, mirror_parent_of, symmetry_of

_MOVING = {"ARMATURE", "CLOTH", "HOOK", "LATTICE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "SOFT_BODY", "WAVE"}
# Two directions that no symmetry favours. Sets of points that agree along both are the same.
_PROBES = np.array([(0.5377, 0.3188, 0.7805), (-0.6913, 0.7036, 0.1645)])


class _Family(NamedTuple):
    objects: list[Object]
    worlds: Array
    # Opposite corners of each bounding box.
    ends: Array


class SymmetryDetector:
    """Holds session UIDs: an object itself is not safe to hold across an undo."""

    def __init__(self) -> None:
        self.waiting: set[int] = set()
        # Each object's nearest mirror: its parent and its symmetry.
        self._mirrors: dict[int, tuple[int, Symmetry]] = {}
        self._marked: set[int] = set()
        self._boxes: dict[int, bytes] = {}

    def take_note(self, wanted: DesiredState, is_new_file: bool) -> None:
        """After a sync. A file opens as it was saved."""
        before, self._mirrors = self._mirrors, {}
        self._boxes.clear()
        # Inner mirrors come first.
        for parent, family in wanted.families.items():
            mirror = parent.session_uid, symmetry_of(parent)
            for obj in family:
                uid = obj.session_uid
                if (
                    self._mirrors.setdefault(uid, mirror) is mirror
                    and before.get(uid) != mirror
                    and not is_new_file
                ):
                    self.waiting.add(uid)
                if has(obj, SYMMETRIC):
                    self._marked.add(uid)

    def judge(self, depsgraph: Depsgraph) -> bool:
        """After an update. Returns whether a mark has changed."""
        chosen, self.waiting = self.waiting | self._marked, set()
        active = depsgraph.view_layer.objects.active if depsgraph.view_layer else None
        if active and depsgraph.id_type_updated("OBJECT") and not depsgraph.id_type_updated("SCENE"):
            chosen.add(active.session_uid)
        if not (chosen := {uid for uid in chosen if uid in self._mirrors}):
            return False
        if active and chosen == {active.session_uid} and (parent := mirror_parent_of(active.parent)):
            # A drag of one object must not cost a pass over the file.
            alone = _Family(
                [active], np.array([active.matrix_world]), np.array([active.bound_box])[:, [0, 6]]
            )
            return self._judge_family(parent, self._mirrors[active.session_uid][1], alone, depsgraph)
        objects = bpy.data.objects[:]
        uids = read(bpy.data.objects, "session_uid", dtype=np.int32).tolist()
        rows = {uid: row for row, uid in enumerate(uids)}
        worlds = read(bpy.data.objects, "matrix_world", 16).reshape(-1, 4, 4).transpose(0, 2, 1)
        ends = read(bpy.data.objects, "bound_box", 24).reshape(-1, 8, 3)[:, [0, 6]]
        families = defaultdict(list)
        for uid in chosen & rows.keys():
            families[self._mirrors[uid]].append(rows[uid])
        has_changed = False
        for (uid, symmetry), members in families.items():
            if uid in rows:
                family = _Family([objects[row] for row in members], worlds[members], ends[members])
                has_changed |= self._judge_family(objects[rows[uid]], symmetry, family, depsgraph)
        return has_changed

    def _judge_family(
        self, parent: Object, symmetry: Symmetry, family: _Family, depsgraph: Depsgraph
    ) -> bool:
        """Only the few whose boxes touch the middle have their points compared."""
        objects, worlds, ends = family
        matrices = (np.array(parent.matrix_world.inverted_safe()) @ worlds)[:, :3]
        centres = np.einsum("nij,nj->ni", matrices[:, :, :3], ends.mean(axis=1)) + matrices[:, :, 3]
        halves = matrices[:, :, :3] * (ends[:, 1:] - ends[:, :1]) / 2
        slacks = 2e-4 * np.abs(halves).max(axis=(1, 2)) + 1e-6 * np.abs(worlds[:, :3, 3]).max(axis=1)
        # The mean of a group's operations projects onto the plane, axis or point that they all keep.
        away = np.eye(3) - symmetry.operations()[:, :3, :3].mean(axis=0)
        gaps = (np.abs(centres @ away) - np.abs(away @ halves).sum(axis=2)).max(axis=1)
        is_near = (gaps < slacks) & (symmetry.group not in (HELIX, *WALLPAPER_GROUPS))
        has_changed = False
        for row, obj in enumerate(objects):
            uid, verdict = obj.session_uid, False
            if not (is_near[row] or has(obj, SYMMETRIC)) or obj.mode != "OBJECT" or not is_local(obj):
                self._boxes.pop(uid, None)
                continue
            box = np.round(np.append(centres[row], halves[row]) / (slacks[row] or 1)).astype(int).tobytes()
            is_known, self._boxes[uid] = self._boxes.get(uid) == box, box
            if is_near[row] and obj.type in MESH_LIKE and not has(obj, LEFT_OUT) and _is_still(obj, parent):
                is_edited = obj.data and depsgraph.id_type_updated(obj.data.id_type)
                if (is_known and not is_edited) or not obj.evaluated_get(depsgraph).is_evaluated:
                    continue
                points = shown_points(obj, depsgraph) @ matrices[row, :, :3].T + matrices[row, :, 3]
                verdict = _maps_onto_itself(points, symmetry, slacks[row])
            if verdict != has(obj, SYMMETRIC):
                has_changed = True
                if verdict:
                    obj[SYMMETRIC] = True
                else:
                    del obj[SYMMETRIC]
        return has_changed


def _is_still(obj: Object, parent: Object) -> bool:
    """What moves may be symmetric on this frame only."""
    chain = [obj, *ancestors(obj)]
    for each in chain[: chain.index(parent)]:
        if each.animation_data or each.constraints or each.rigid_body or each.parent_type != "OBJECT":
            return False
    is_deformed = getattr(obj.data, "shape_keys", None) or getattr(obj.data, "animation_data", None)
    return not is_deformed and not any(modifier.type in _MOVING for modifier in obj.modifiers)


def _maps_onto_itself(points: Array, symmetry: Symmetry, slack: float) -> bool:
    # A point group's generators follow its identity, and there are at most three.
    generators = symmetry.operations()[1:4, :3, :3]
    if not len(points) or not len(generators):
        return False
    own = np.sort(_PROBES @ points.T)
    return all(np.abs(np.sort(_PROBES @ turn @ points.T) - own).max() <= 2 * slack for turn in generators)
