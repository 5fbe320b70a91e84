"""Materials and worlds in each Blender."""

from typing import Any

import bpy


def node_tree_of(owner: Any) -> Any:
    """The node tree of a material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree
