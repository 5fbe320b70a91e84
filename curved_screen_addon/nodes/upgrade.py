"""Brings the node groups of an opened or appended file up to date."""

import bpy

from ..host.registry import on
from .tree import KIND, KNOWN


@on("load_post", "blend_import_post")
def upgrade_all(*_: object) -> None:
    for tree in list(bpy.data.node_groups):
        if not tree.library and (spec := KNOWN.get(tree.get(KIND))):
            spec.upgrade(tree)
