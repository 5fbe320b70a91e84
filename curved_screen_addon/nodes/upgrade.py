"""Brings the node groups and materials of an opened or appended file up to date."""

import bpy

from ..blender.changes import Changes, Event
from ..blender.checks import is_local
from ..blender.handlers import reconciles
from .material import MATERIALS
from .tree import KIND, KNOWN


@reconciles("nodes")
def reconcile(changes: Changes) -> None:
    if changes.is_whole_file or changes.event is Event.IMPORT:
        upgrade_all()


def upgrade_all() -> None:
    for tree in list(bpy.data.node_groups):
        if not tree.library and (spec := KNOWN.get(tree.get(KIND))):
            spec.upgrade(tree)
    for material in filter(is_local, list(bpy.data.materials)):
        for each in MATERIALS.values():
            if each.describes(material):
                each.upgrade(material)
