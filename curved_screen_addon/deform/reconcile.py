"""Keeps our modifiers and a bend's helpers in step with the user's edits. A new frame is no edit."""

from dataclasses import dataclass

import bpy
from bpy.types import Object, Scene

from ..blender.changes import Changes, Event
from ..blender.checks import has, is_local
from ..blender.handlers import cache_of, reconciles
from ..nodes.modifier import Inputs
from ..nodes.tree import is_in_file
from . import kept_division
from .bending import ui_cache
from .bending.bend_group import STEADYING, bends_on, is_link, link_of, set_on_group
from .bending.helpers import remove_left_over, sync_helpers
from .bending.middle import remeasure_groups, sync_middle
from .deformable import DEFORMERS, is_deformed, is_ours
from .dependencies import sources_of
from .derived_inputs import (
    derive_inputs,
    is_current,
    keyed_values,
    note_vertex_data,
    set_on_deformers,
    tightest,
)
from .obstacles import remove_starter, starter_of
from .record import RECORD, record_of
from .stack import drop_deformer, put_in_order, remove_drivers


@dataclass
class _LastSweep:
    """The numbers of objects in the file and in the scene, when helpers were last looked for."""

    counts: tuple[int, ...] = ()


@reconciles("bend")
def reconcile(changes: Changes) -> None:
    if not is_in_file(*DEFORMERS):
        return
    if changes.is_whole_file:
        objects = list(filter(is_local, bpy.data.objects))
        for obj in objects:
            if is_deformed(obj) and not has(obj, RECORD):
                _upgrade(obj)
        _sync(objects, may_be_new=True)
        remove_left_over()
    elif changes.event is Event.BEFORE_UPDATE and changes.scene:
        _sweep(changes.scene)
    elif changes.event is Event.AFTER_UPDATE:
        _after_update(changes)
    elif changes.event is Event.AFTER_FRAME and changes.has("MESH"):
        # Blender reports with the frame what a script has edited just before it.
        for obj in changes.objects:
            if obj.data in changes.updates and is_local(obj) and is_deformed(obj):
                derive_inputs(obj)
    kept_division.follow(changes)
    if changes.event is Event.AFTER_UPDATE:
        # This may update the scene, and so comes after all that reads the changes.
        remeasure_groups(changes)
    changes.survey.forget()


def _sweep(scene: Scene) -> None:
    last = cache_of(_LastSweep)
    if last.counts != (len(bpy.data.objects), len(scene.objects)):
        remove_left_over()
        last.counts = (len(bpy.data.objects), len(scene.objects))


def _after_update(changes: Changes) -> None:
    ui_cache.note_edits(changes.objects)
    objects, updates = list(filter(is_local, changes.objects)), changes.updates
    if changes.has("COLLECTION"):
        cache_of(_LastSweep).counts = ()
        _sync(objects, may_be_new=True)
        return
    moved = {block for block in changes.objects if updates[block].is_updated_transform}
    # What has only moved with its parent needs nothing.
    _sync([obj for obj in objects if obj.parent not in moved or _is_on_vertices(obj)], may_be_new=False)


def _upgrade(obj: Object) -> None:
    """Starts the record of an object from an older file, whose Subdivide stays as it was saved."""
    note_vertex_data(obj)
    if starter_of(obj):
        record_of(obj)["switches"]["object add_rest_position_attribute"] = False
    if is_ours(obj.modifiers[-1]):
        obj.modifiers[-1].use_pin_to_last = True


def _sync(objects: list[Object], *, may_be_new: bool) -> None:
    for obj in objects:
        if obj.parent and _is_on_vertices(obj) and is_local(obj.parent):
            set_on_deformers(obj.parent, {"Keep Indices": True})
        if is_deformed(obj):
            _free_sources(obj)
            put_in_order(obj)
            derive_inputs(obj)
        elif has(obj, RECORD):
            _remove_remains(obj)
    # A curve may have become a path, which changes how it can follow its controller.
    sync_helpers(
        list(filter(is_current, _bends([obj for obj in objects if may_be_new or obj.type == "CURVE"])))
    )
    for bend in _bends(objects):
        if not link_of(bend) and is_current(bend):
            sync_middle(bend)
            _steady(bend)


def _bends(objects: list[Object]) -> list[Inputs]:
    return [bend for obj in objects if obj.modifiers for bend in bends_on(obj)]


def _is_on_vertices(obj: Object) -> bool:
    return obj.parent_type in ("VERTEX", "VERTEX_3")


def _free_sources(obj: Object) -> None:
    """Takes our modifier off a follower that has become its origin's cutter: each would wait for the other."""
    for source in filter(is_local, sources_of(obj)):
        for bend in reversed(bends_on(source)):
            if link_of(bend) and bend["Origin"] == obj:
                drop_deformer(bend)
                if not is_deformed(source) and has(source, RECORD):
                    _remove_remains(source)


def _remove_remains(obj: Object) -> None:
    """Removes what is ours from an object whose modifier was applied or deleted. Its switches stay as they are."""
    remove_starter(obj)
    remove_drivers(obj, is_link)
    del obj[RECORD]


def _steady(bend: Inputs) -> None:
    """Has the bend divided for the tightest and the widest of its keyframes."""

    def keyed(*names: str) -> list[float]:
        return keyed_values(bend, *names) if bend["Steady"] else []

    limits = keyed("Limit Start", "Limit End") or [0.0]
    widest = max(keyed("Angle"), key=abs, default=0.0)
    figures = tightest(keyed("Radius")), tightest(keyed("Vertical Radius")), min(limits), max(limits), widest
    if not bend.holds(values := dict(zip(STEADYING, figures, strict=True))):
        set_on_group(bend, values)
