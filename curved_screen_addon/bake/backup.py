"""Puts back the sources that Replace has begun to change, if the bake fails or is cancelled."""

from typing import Any, cast

import bpy
from bpy.types import ID, Action, Mesh, Object

from ..blender.checks import has
from ..blender.context import current, sure
from ..blender.evaluation import forget_us, selecting
from ..blender.hierarchy import HELPER, OURS
from ..blender.pointers import remove_modifier
from ..blender.scratch import Scratch, claim, discard, remove
from ..blender.versions import all_curves
from .animation import own_actions
from .clips import CLIP
from .shader_inputs import BAKED_RANDOM
from .timeline import in_sight

# All that a bake may change of a plain object, other than its data and materials. A parent resets those after it.
_PROPERTIES = (
    "parent", "parent_type", "matrix_parent_inverse", "location", "rotation_euler", "rotation_quaternion",
    "rotation_axis_angle", "scale", "instance_type", "instance_collection", "display_type",
)  # fmt: skip


class Backup:
    """Restores the sources when `undo` unwinds. Removing thousands of copies is slow, so plain ones are only noted."""

    def __init__(self, sources: set[Object], undo: Scratch) -> None:
        self._undo, self._actions = undo, dict[Action, Action]()
        self._notes = {obj: _Note(obj) for obj in sources if _is_plain(obj)}
        self._copies = {obj: cast(Object, obj.copy()) for obj in sources if obj not in self._notes}
        for copy in self._copies.values():
            copy[HELPER] = True
            own_actions(copy, self._actions)
        undo.callback(self._restore)

    def drop(self) -> None:
        for copy in self._copies.values():
            for modifier in list(copy.modifiers):
                remove_modifier(copy, modifier)
            forget_us(copy)
        if self._copies:
            discard(list(self._copies.values()))

    def _restore(self) -> None:
        with self._undo.claiming():
            _make_curves([obj for obj, note in self._notes.items() if obj.type != note.type])
        for obj, note in self._notes.items():
            note.restore(obj)
        pairs: dict[ID, ID] = {old: new for old, new in self._actions.items() if old != new}
        pairs.update(self._copies.items())
        names = {new: old.name for old, new in pairs.items()}
        for old, new in pairs.items():
            old.user_remap(new)
            self._undo.uids.discard(new.session_uid)
            new.use_fake_user = old.use_fake_user
            new.pop(HELPER if isinstance(new, Object) else CLIP)
        remove(list(pairs))
        for new, name in names.items():
            new.name = name
        # Blender has switched off the drivers that read a modifier while it was gone.
        for curve in (curve for obj in bpy.data.objects for curve in all_curves(obj) if curve.driver):
            driver = sure(curve.driver)
            if any(target.id in names for variable in driver.variables for target in variable.targets):
                curve.is_valid = driver.is_valid = True


def _is_plain(obj: Object) -> bool:
    has_more = obj.modifiers or obj.constraints or obj.animation_data or obj.parent_type != "OBJECT"
    return not (has_more or obj.rigid_body or obj.type in ("FONT", "SURFACE"))


class _Note:
    def __init__(self, obj: Object) -> None:
        self.type, self.data = obj.type, obj.data
        self.values = [_by_value(getattr(obj, name)) for name in _PROPERTIES]
        self.slots = [(slot.link, slot.material) for slot in obj.material_slots]
        self.has_random = has(obj, BAKED_RANDOM)
        self.marks = {key: _by_value(value) for key, value in obj.items() if key.startswith(OURS)}

    def restore(self, obj: Object) -> None:
        obj.data = self.data
        for name, value in zip(_PROPERTIES, self.values, strict=True):
            if _by_value(getattr(obj, name)) != value:
                setattr(obj, name, value)
        for slot, (link, material) in zip(obj.material_slots, self.slots, strict=False):
            slot.link, slot.material = link, material
        if not self.has_random:
            obj.pop(BAKED_RANDOM, None)
        for key, value in self.marks.items():
            obj[key] = value


def _by_value(value: Any) -> Any:
    """Detaches a value from the object that it was read of."""
    if value is None or isinstance(value, str | int | float | ID):
        return value
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.copy() if hasattr(value, "copy") else value[:]


def _make_curves(objects: list[Object]) -> None:
    """Makes them curve objects again, as only Blender's Convert can."""
    if not objects:
        return
    line: Mesh = claim(bpy.data.meshes.new("Line"))
    line.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    for obj in objects:
        obj.data = claim(cast(Mesh, line.copy()))
    with current().temp_override(area=None, region=None), in_sight(objects), selecting(objects):
        bpy.ops.object.convert(target="CURVE")
    for obj in objects:
        claim(sure(obj.data))
