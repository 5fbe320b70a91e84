"""After each edit, settles the bent and attached objects that it has touched. A new frame is no edit."""

from collections.abc import Iterable
from typing import cast

import bpy
from bpy.types import ID, Depsgraph, Material, Object, Scene

from ..host.checks import has, is_local
from ..host.context import current, is_main_thread
from ..host.family import ATTACHMENT
from ..host.registry import on
from ..nodes.modifier import Inputs
from ..nodes.tree import is_in_file
from ..nodes.upgrade import upgrade_all
from .attachment import holding
from .attachment.bent import steady
from .attachment.helpers import mend_duplicates, remove_idle
from .attachment.rigid import is_pinned, slide
from .bending import drawn
from .bending.mend import Mender, free_sources, remove_left_over
from .bending.piece import last_settings
from .deformable import deformers, is_deformed, is_ours, needs_subdividing
from .groups.attach import ANCHOR, BENT
from .groups.bend import BEND
from .groups.drape import SEAT
from .pause import is_paused, paused
from .stack import put_in_order
from .textures import has_starter, keep_generated
from .upkeep import keep_up

# The session UIDs of objects that had vertex data when last seen. Their users may have turned Subdivide off.
_with_vertex_data: set[int] = set()
# The counts at the last sweep.
_swept: list[int] = []


def _may_edit() -> bool:
    return is_main_thread() and not is_paused() and is_in_file(BEND, BENT, ANCHOR, SEAT)


@on("depsgraph_update_pre", "save_pre")
def _sweep(*_: object) -> None:
    """Removes idle helpers. After an update that would crash the next handler, which still lists them."""
    if _may_edit() and _swept != _counts():
        holding.remove_stand_ins()
        remove_idle(bpy.data.objects)
        remove_left_over()
        _swept[:] = _counts()


def _counts() -> list[int]:
    return [len(bpy.data.objects), len(current().scene.objects), holding.is_holding()]


@on("depsgraph_update_post")
def _after_update(_: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT" or not _may_edit():
        return
    with paused(keep_holding=True):
        has_new_objects = depsgraph.id_type_updated("COLLECTION")
        updates = {cast(ID, each.id.original): each.is_updated_transform for each in depsgraph.updates}
        objects = [block for block in updates if isinstance(block, Object)]
        carried = {obj for obj in objects if obj.parent and updates.get(obj.parent)}
        drawn.forget(objects)
        if holding.follow(updates, depsgraph):
            objects = [obj for obj in objects if obj not in carried]
        if has_new_objects:
            mend_duplicates()
        for obj in objects:
            if obj.parent_type in ("VERTEX", "VERTEX_3") and obj.parent and is_local(obj.parent):
                for inputs in filter(_is_current, deformers(obj.parent)):
                    inputs["Keep Indices"] = True
            if obj.parent_type == "VERTEX_3" and has(obj, ATTACHMENT) and is_pinned(obj) and is_local(obj):
                slide(obj, obj.data in updates and not has_new_objects)
        # What has only moved with its parent needs nothing.
        edited = [obj for obj in objects if has_new_objects or obj not in carried]
        if materials := {block for block in updates if isinstance(block, Material)}:
            bent = filter(is_deformed, depsgraph.scene.objects)
            edited += [obj for obj in bent if any(slot.material in materials for slot in obj.material_slots)]
        _settle(edited)
        if has_new_objects:
            _swept.clear()


@on("load_post")
def _after_load(*_: object) -> None:
    upgrade_all()
    for memory in (last_settings, _with_vertex_data, _swept, drawn.measured):
        memory.clear()
    if is_in_file(BEND, BENT, ANCHOR, SEAT):
        with paused():
            bent = [obj for obj in bpy.data.objects if is_local(obj) and is_deformed(obj)]
            _with_vertex_data.update(obj.session_uid for obj in bent if needs_subdividing(obj))
            for last in (obj.modifiers[-1] for obj in bent):
                if is_ours(last) and not last.use_pin_to_last:
                    last.use_pin_to_last = True
            _settle(bent)
            mend_duplicates()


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
            elif inputs.spec is BENT:
                steady(inputs)


def _is_current(inputs: Inputs) -> bool:
    """A group that is linked from an older file lacks the inputs that we keep up."""
    return bool(inputs.slots(["Keep Vertices"])[0])
