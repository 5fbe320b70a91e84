"""Which objects belong together, and which of them are our own scaffolding."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

# The start of the names of our ID properties and attributes.
OURS = "curved_screen_"
HELPER = "curved_screen_helper"
ATTACHMENT = "curved_screen_attachment"

MESH_LIKE = frozenset({"MESH", "FONT", "CURVE", "SURFACE"})


def ancestors(obj: Any) -> Iterator[Any]:
    while obj := obj.parent:
        yield obj


def descendants(root: Any) -> list[Any]:
    """Parents before their children, and without the deleted objects that something still points at."""
    children = defaultdict(list)
    in_use = {obj for scene in bpy.data.scenes for obj in scene.objects}
    for obj in bpy.data.objects:
        if obj in in_use or obj.get(HELPER):
            children[obj.parent].append(obj)
    family = list(children[root])
    for obj in family:
        family += children[obj]
    return family


def collections_of(obj: Any) -> list[Any]:
    """Where a new object that stands in for this one belongs."""
    scene: Any = bpy.context.scene
    usable = [
        collection
        for collection in (scene.collection, *scene.collection.children_recursive)
        if not (collection.library or collection.override_library)
        and not any(name.startswith(OURS) for name in collection.keys())  # noqa: SIM118
    ]
    return [collection for collection in usable if obj.name in collection.objects] or [scene.collection]
