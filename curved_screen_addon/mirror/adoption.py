"""Lets what the user adds join the sketch that was active."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..blender.checks import has, is_local
from ..blender.context import current
from ..blender.hierarchy import HELPER
from .settings import MIRROR, is_mirrored, mirror_parent_of

# On an object that has joined a sketch by itself.
ADOPTED = "curved_screen_adopted"


def parent_in_place(child: Object, parent: Object) -> None:
    """Its own location, rotation, scale and keyframes stay as they are."""
    above = child.parent.matrix_world @ child.matrix_parent_inverse if child.parent else Matrix()
    if child.parent and child.parent_type != "OBJECT":
        above = child.matrix_world @ child.matrix_basis.inverted_safe()
    child.parent, child.parent_type = parent, "OBJECT"
    child.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ above


class Adopter:
    """Holds session UIDs: an object itself is not safe to hold across an undo."""

    def __init__(self) -> None:
        self._sketch: int | None = None
        self._adopted: dict[int, int] = {}

    def look(self) -> None:
        """Remember the active sketch: by the next update, an added object has taken its place."""
        parent = mirror_parent_of(current().view_layer.objects.active)
        stored = parent[MIRROR] if parent and is_local(parent) else None
        adopts = hasattr(stored, "get") and stored.get("adopt")
        self._sketch = parent.session_uid if parent and adopts else None

    def adopt(self, newest: int) -> None:
        """Add makes one object, and makes it active. Importing, pasting and duplicating are no adding."""
        context = current()
        obj, done = context.view_layer.objects.active, context.window_manager.operators
        if not (self._sketch and obj and obj.session_uid > newest and is_local(obj)):
            return
        if (
            obj.parent
            or obj.type == "CAMERA"
            or is_mirrored(obj)
            or (done and "import" in done[-1].bl_idname.lower())
        ):
            return
        if [each for each in bpy.data.objects if each.session_uid > newest and not has(each, HELPER)] == [
            obj
        ]:
            self._adopted[obj.session_uid] = self._sketch
            self.repeat()

    def repeat(self) -> None:
        """Also after an undo: the step that added an object was stored before it had joined."""
        objects = {obj.session_uid: obj for obj in bpy.data.objects} if self._adopted else {}
        for uid, sketch in self._adopted.items():
            obj, parent = objects.get(uid), objects.get(sketch)
            if obj and parent and is_mirrored(parent) and not (obj.parent or has(obj, ADOPTED)):
                parent_in_place(obj, parent)
                obj[ADOPTED] = True
