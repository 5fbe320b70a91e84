"""Lets what the user adds join the mirror that was active."""

import bpy
from bpy.types import Object, Operator
from mathutils import Matrix

from ..blender.checks import has, is_local
from ..blender.hierarchy import HELPER
from .settings import ADOPTED, MIRROR, is_mirrored, mirror_parent_of


def parent_in_place(child: Object, parent: Object) -> None:
    """Parents an object where it stands. Its own location, rotation, scale and keyframes stay as they are."""
    above = child.parent.matrix_world @ child.matrix_parent_inverse if child.parent else Matrix()
    if child.parent and child.parent_type != "OBJECT":
        above = child.matrix_world @ child.matrix_basis.inverted_safe()
    child.parent, child.parent_type = parent, "OBJECT"
    child.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ above


class Adoptions:
    """A record of adoptions by session UID. The undo step that added an object was stored before it joined."""

    def __init__(self) -> None:
        self._active_mirror: int | None = None
        self._last_operator = 0
        self._parents: dict[int, int] = {}

    def note_active(self, active: Object | None) -> None:
        """Remembers the active mirror. By the next update, an added object has become active instead."""
        parent = mirror_parent_of(active)
        stored = parent[MIRROR] if parent and is_local(parent) else None
        adopts = stored is not None and hasattr(stored, "get") and stored.get("adopt")
        self._active_mirror = parent.session_uid if parent and adopts else None
        self._last_operator = operator.as_pointer() if adopts and (operator := _last_operator()) else 0

    def adopt(self, active: Object | None, newest: int) -> None:
        """Adopts the active object if it is the only one that is newer than `newest`, and came from no file."""
        if not (self._active_mirror and active and active.session_uid > newest and is_local(active)):
            return
        if active.parent or active.type == "CAMERA" or is_mirrored(active) or self._has_read_a_file():
            return
        if [obj for obj in bpy.data.objects if obj.session_uid > newest and not has(obj, HELPER)] == [active]:
            self._parents[active.session_uid] = self._active_mirror
            self.apply()

    def apply(self) -> None:
        """Parents each recorded object that has never joined, as it hasn't after a redo."""
        objects = {obj.session_uid: obj for obj in bpy.data.objects} if self._parents else {}
        for uid, parent_uid in self._parents.items():
            obj, parent = objects.get(uid), objects.get(parent_uid)
            if obj and parent and is_mirrored(parent) and not (obj.parent or has(obj, ADOPTED)):
                parent_in_place(obj, parent)
                obj[ADOPTED] = True

    def _has_read_a_file(self) -> bool:
        """Tells whether an operator that takes a path has run since the last update. Importers have no handler."""
        operator = _last_operator()
        if not operator or operator.as_pointer() == self._last_operator:
            return False
        return any(
            each.subtype in ("FILE_PATH", "DIR_PATH") for each in operator.properties.bl_rna.properties
        )


def _last_operator() -> Operator | None:
    history = [operator for manager in bpy.data.window_managers for operator in manager.operators[-1:]]
    return history[-1] if history else None
