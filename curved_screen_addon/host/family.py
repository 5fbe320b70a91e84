"""Which objects belong together, and which of them are our own scaffolding."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy

from .scene import HELPER, ancestors

# The start of the names of our ID properties and attributes.
OURS = "curved_screen_"
ATTACHMENT = "curved_screen_attachment"

MESH_LIKE = frozenset({"MESH", "FONT", "CURVE", "SURFACE"})

Children = dict[Any, list[Any]]


def children_by_parent() -> Children:
    """Without the deleted objects that something still points at."""
    children: Children = defaultdict(list)
    in_use = {obj for scene in bpy.data.scenes for obj in scene.objects}
    for obj in bpy.data.objects:
        if obj in in_use or obj.users_collection or obj.get(HELPER):
            children[obj.parent].append(obj)
    return children


def descendants(root: Any, children: Children | None = None) -> list[Any]:
    """Parents before their children."""
    children = children_by_parent() if children is None else children
    family = list(children[root])
    for obj in family:
        family += children[obj]
    return family


def topmost(objects: Iterable[Any]) -> list[Any]:
    """Those that don't descend from another of them."""
    chosen = dict.fromkeys(objects)
    return [obj for obj in chosen if not any(parent in chosen for parent in ancestors(obj))]


def remove_helper(helper: Any) -> None:
    mesh = helper.data
    bpy.data.objects.remove(helper)
    if mesh and not mesh.users:
        bpy.data.meshes.remove(mesh)
