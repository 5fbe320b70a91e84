"""After each edit, settles the bent and attached objects that it has touched. A new frame is no edit."""

from collections.abc import Iterable

import bpy
from bpy.types import Object, Scene

from ..blender.checks import is_local
from ..blender.handlers import Changes, Event, reconciles
from ..nodes.modifier import Inputs
from ..nodes.tree import is_in_file
from .bending import ui_cache
from .bending.bend_group import last_settings
from .bending.repair import Mender, free_sources, remove_left_over
from .deformable import deformers, is_deformed, is_ours, needs_subdividing
from .derived_inputs import keep_up
from .groups.attach import ANCHOR, BENT
from .groups.bend import BEND
from .groups.conform import SURFACE_BIND
from .stack import put_in_order
from .textures import has_starter, keep_generated

# The session UIDs of objects that had vertex data when last seen. Their users may have turned Subdivide off.
_with_vertex_data: set[int] = set()
# The counts at the last sweep.
_swept: list[int] = []


@reconciles("bend")
def reconcile(changes: Changes) -> None:
    if not is_in_file(BEND, BENT, ANCHOR, SURFACE_BIND):
        return
    if changes.event is Event.OPEN:
        _after_load()
    if changes.event in (Event.BEFORE_UPDATE, Event.FLUSH) and changes.scene:
        if _swept != [len(bpy.data.objects), len(changes.scene.objects)]:
            remove_left_over()
            _swept[:] = [len(bpy.data.objects), len(changes.scene.objects)]
    if changes.event is Event.AFTER_UPDATE and changes.scene:
        _after_update(changes, changes.scene)


def _after_update(changes: Changes, scene: Scene) -> None:
    has_new_objects = changes.has("COLLECTION")
    objects, updates = changes.objects, changes.updates
    carried = {obj for obj in objects if obj.parent in updates and updates[obj.parent].is_updated_transform}
    ui_cache.forget(objects)
    for obj in objects:
        if obj.parent_type in ("VERTEX", "VERTEX_3") and obj.parent and is_local(obj.parent):
            for inputs in filter(_is_current, deformers(obj.parent)):
                inputs["Keep Indices"] = True
    # What has only moved with its parent needs nothing.
    edited = [obj for obj in objects if has_new_objects or obj not in carried]
    if materials := set(changes.materials):
        bent = filter(is_deformed, scene.objects)
        edited += [obj for obj in bent if any(slot.material in materials for slot in obj.material_slots)]
    _settle(edited)
    if has_new_objects:
        _swept.clear()


def _after_load() -> None:
    for memory in (last_settings, _with_vertex_data, _swept, ui_cache.measured):
        memory.clear()
    bent = [obj for obj in bpy.data.objects if is_local(obj) and is_deformed(obj)]
    _with_vertex_data.update(obj.session_uid for obj in bent if needs_subdividing(obj))
    for last in (obj.modifiers[-1] for obj in bent):
        if is_ours(last) and not last.use_pin_to_last:
            last.use_pin_to_last = True
    _settle(bent)


def _settle(objects: Iterable[Object]) -> None:
    mender = Mender()
    for obj in [obj for obj in objects if obj.modifiers and is_local(obj)]:
        if not is_deformed(obj):
            if has_starter(obj):
                keep_generated(obj)
            continue
        free_sources(obj)
        put_in_order(obj)
        has_data = needs_subdividing(obj)
        is_data_new = has_data and obj.session_uid not in _with_vertex_data
        (_with_vertex_data.add if has_data else _with_vertex_data.discard)(obj.session_uid)
        for inputs in filter(_is_current, deformers(obj)):
            keep_up(inputs)
            if is_data_new:
                inputs["Subdivide"] = True
            if inputs.spec is BEND:
                mender.mend(inputs)


def _is_current(inputs: Inputs) -> bool:
    """A group that is linked from an older file lacks the inputs that we keep up."""
    return bool(inputs.slots(["Keep Vertices"])[0])
