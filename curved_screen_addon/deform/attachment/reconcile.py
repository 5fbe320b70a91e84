"""Keeps attachments and their helpers whole through the user's edits."""

from dataclasses import dataclass

import bpy

from ...blender.checks import has, is_local
from ...blender.handlers import Changes, Event, cache_of, reconciles
from ...blender.hierarchy import ATTACHMENT
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.tree import is_in_file
from ..groups.attach import ANCHOR, BENT
from ..groups.conform import SURFACE_BIND
from . import drag_freeze
from .bent import steady
from .helpers import mend_duplicates, remove_idle
from .rigid import is_pinned, slide


@dataclass
class _Swept:
    counts: tuple[int, ...] = ()


@reconciles("attachment")
def reconcile(changes: Changes) -> None:
    if not is_in_file(BENT, ANCHOR, SURFACE_BIND):
        return
    swept = cache_of(_Swept)
    if changes.event in (Event.OPEN, Event.AFTER_UNDO, Event.IMPORT):
        drag_freeze.look_again()
    if changes.is_whole_file or changes.event is Event.BEFORE_FRAME:
        drag_freeze.let_go()
    if changes.is_whole_file:
        mend_duplicates()
    if changes.event in (Event.BEFORE_UPDATE, Event.FLUSH) and changes.scene:
        if swept.counts != (len(bpy.data.objects), len(changes.scene.objects), drag_freeze.is_holding()):
            drag_freeze.remove_stand_ins()
            remove_idle(bpy.data.objects)
            swept.counts = (len(bpy.data.objects), len(changes.scene.objects), drag_freeze.is_holding())
    if changes.event is not Event.AFTER_UPDATE or not changes.depsgraph:
        return
    has_new_objects = changes.has("COLLECTION")
    updates = {block: each.is_updated_transform for block, each in changes.updates.items()}
    objects = changes.objects
    carried = {obj for obj in objects if obj.parent and updates.get(obj.parent)}
    if drag_freeze.follow(updates, changes.depsgraph):
        objects = [obj for obj in objects if obj not in carried]
    if has_new_objects:
        mend_duplicates()
        swept.counts = ()
    for obj in filter(is_local, objects):
        if obj.parent_type == "VERTEX_3" and has(obj, ATTACHMENT) and is_pinned(obj):
            slide(obj, obj.data in updates and not has_new_objects)
        is_edited = has_new_objects or obj not in carried
        if is_edited and find_modifier(obj, BENT) and Inputs(obj, BENT).slots(["Keep Vertices"])[0]:
            steady(Inputs(obj, BENT))
