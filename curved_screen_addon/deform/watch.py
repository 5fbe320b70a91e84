"""After each edit, settles the bent and attached objects that it has touched. A new frame is no edit."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Depsgraph, Material, Object, Scene

from ..host.checks import is_local
from ..host.family import remove_helper
from ..host.registry import on
from ..host.scene import HELPER
from ..nodes.upgrade import upgrade_all
from .bending import drawn
from .bending.mend import Mender, free_sources
from .bending.middle import MARKER
from .bending.piece import last_settings
from .deformable import deformers, is_deformed, is_ours, needs_subdividing
from .groups.attach import ANCHOR, BENT
from .groups.bend import BEND
from .stack import put_in_order
from .textures import has_starter, keep_generated
from .upkeep import keep_up

_pauses: list[None] = []
# The session UIDs of objects that had vertex data when last seen. Their users may have turned Subdivide off.
_with_vertex_data: set[int] = set()


@contextmanager
def paused() -> Iterator[None]:
    """For changes that will be taken back."""
    _pauses.append(None)
    try:
        yield
    finally:
        _pauses.pop()


@on("depsgraph_update_post")
def _after_update(_: Scene, depsgraph: Depsgraph) -> None:
    # Renders and exports evaluate in threads of their own, where nothing may be changed.
    is_edit = depsgraph.mode == "VIEWPORT" and threading.current_thread() is threading.main_thread()
    if is_edit and not _pauses and _is_used():
        with paused():
            has_new_objects = depsgraph.id_type_updated("COLLECTION")
            changed = _changed(depsgraph)
            drawn.forget(changed)
            _settle(changed)
            if has_new_objects:
                _remove_idle_helpers()


@on("load_post")
def _after_load(*_: object) -> None:
    upgrade_all()
    for memory in (last_settings, _with_vertex_data, drawn.measured):
        memory.clear()
    if _is_used():
        with paused():
            bent = [obj for obj in bpy.data.objects if is_local(obj) and is_deformed(obj)]
            _with_vertex_data.update(obj.session_uid for obj in bent if needs_subdividing(obj))
            for last in (obj.modifiers[-1] for obj in bent):
                if is_ours(last) and not last.use_pin_to_last:
                    last.use_pin_to_last = True
            _settle(bent)


def _is_used() -> bool:
    return any(spec.describes(tree) for tree in bpy.data.node_groups for spec in (BEND, BENT, ANCHOR))


def _changed(depsgraph: Depsgraph) -> list[Object]:
    changed, materials = [], set()
    for update in depsgraph.updates:
        if isinstance(block := update.id.original, Object):
            changed.append(block)
        elif isinstance(block, Material):
            materials.add(block)
    if materials:
        bent = filter(is_deformed, depsgraph.scene.objects)
        changed += [obj for obj in bent if any(slot.material in materials for slot in obj.material_slots)]
    return changed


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
        for inputs in deformers(obj):
            # A group that is linked from an older file lacks the inputs.
            if inputs.slots(["Keep Vertices"])[0]:
                keep_up(inputs)
                if is_data_new:
                    inputs["Subdivide"] = True
                if inputs.spec is BEND:
                    mender.mend(inputs)


def _remove_idle_helpers() -> None:
    """Hidden ones, which users can't delete along with what they served."""
    markers = {obj for obj in bpy.data.objects if obj.get(HELPER) == MARKER and is_local(obj)}
    if markers:
        bent = (obj for obj in bpy.data.objects if obj.modifiers and obj.users)
        used = {inputs["Middle"] for obj in bent for inputs in deformers(obj) if inputs.spec is BEND}
        for helper in markers - used:
            remove_helper(helper)
