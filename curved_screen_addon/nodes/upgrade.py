"""Brings the node groups and materials of an opened or appended file up to date."""

import bpy

from ..host.checks import is_local
from ..host.registry import on
from .material import MATERIALS
from .tree import KIND, KNOWN


@on("load_post", "blend_import_post")
def upgrade_all(*_: object) -> None:
    for tree in list(bpy.data.node_groups):
        if not tree.library and (spec := KNOWN.get(tree.get(KIND))):
            spec.upgrade(tree)
    for material in filter(is_local, list(bpy.data.materials)):
        for each in MATERIALS.values():
            if each.describes(material):
                each.upgrade(material)
