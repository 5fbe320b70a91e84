"""Keeps attachments and their helpers whole through the user's edits."""

import bpy
from bpy.types import Object

from ...blender.changes import Changes, Event
from ...blender.checks import has, is_local
from ...blender.context import sure
from ...blender.handlers import reconciles, request_reconcile
from ...blender.hierarchy import ATTACHMENT, HELPER, Survey
from ...nodes.tree import is_in_file
from ..groups.attach import ANCHOR, BENT
from ..groups.conform import SURFACE_BIND
from . import drag_freeze
from .bent import divide_for_keyframes
from .helpers import remove_idle, separate_duplicates
from .migrate import is_outdated, migrate
from .record import keep_record
from .rigid import PLACE, connect, is_pinned, unpin


@reconciles("attachment")
def reconcile(changes: Changes) -> None:
    if not is_in_file(BENT, ANCHOR, SURFACE_BIND):
        return
    # Adding, duplicating and deleting objects all change a collection.
    if changes.is_whole_file or (changes.event is Event.BEFORE_UPDATE and changes.has("COLLECTION")):
        _reconcile_file(changes.survey)
    elif changes.event in (Event.BEFORE_FRAME, Event.REST):
        drag_freeze.release()
    elif changes.event is Event.AFTER_UPDATE:
        is_drag = drag_freeze.follow(changes)
        if not is_drag:
            for obj in changes.objects:
                _reconcile_object(obj, changes.survey)


def _reconcile_file(survey: Survey) -> None:
    drag_freeze.thaw()
    drag_freeze.remove_stand_ins(survey)
    for obj in bpy.data.objects:
        if obj.override_library and not has(obj, ATTACHMENT):
            keep_record(obj)
            survey.forget()
    attachments = [obj for obj in survey.marked(ATTACHMENT) if not obj.library]
    for obj in filter(is_outdated, attachments):
        migrate(obj)
        survey.forget()
    separate_duplicates(list(filter(is_local, attachments)), survey)
    for obj in bpy.data.objects[:]:
        _reconcile_object(obj, survey)
    remove_idle(survey.marked(HELPER), survey)


def _reconcile_object(obj: Object, survey: Survey) -> None:
    if obj.modifiers and is_local(obj):
        divide_for_keyframes(obj)
    if obj.library or not (obj.constraints or has(obj, PLACE)):
        return
    if is_pinned(obj):
        if is_local(sure(obj.parent)):
            connect(obj)
            survey.forget()
    elif has(obj, PLACE) and is_local(obj):
        # The user has cleared its parent or removed our constraint. Its helpers may now be idle.
        unpin(obj)
        request_reconcile("attachment")
