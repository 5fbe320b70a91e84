"""Reads what Blender shows, also of objects that are disabled or excluded."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array


@contextmanager
def showing(objects: list[Any]) -> Iterator[Any]:
    """A dependency graph that has evaluated all of `objects`. Of any other, Blender hands back the source."""
    context: Any = bpy.context
    depsgraph = context.evaluated_depsgraph_get()
    with ExitStack() as restore:
        shown = {obj for obj in objects if obj.visible_get()}
        for obj in set(objects) - shown:
            if obj.hide_viewport:
                obj.hide_viewport = False
                restore.callback(setattr, obj, "hide_viewport", True)
            if obj not in context.scene.collection.objects.values():
                context.scene.collection.objects.link(obj)
                restore.callback(context.scene.collection.objects.unlink, obj)
        depsgraph.update()
        yield depsgraph


def vectors(items: Any, name: str) -> Array:
    flat = np.empty(len(items) * 3, np.float32)
    items.foreach_get(name, flat)
    return flat.reshape(-1, 3)


def shown_points(obj: Any, depsgraph: Any) -> Array:
    """The vertices of the evaluated object, in its own space."""
    shown = obj.evaluated_get(depsgraph)
    mesh = shown.to_mesh()
    points = vectors(mesh.vertices, "co") if mesh else np.empty((0, 3))
    shown.to_mesh_clear()
    return points
