"""Which collection a new object belongs in."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Collection, Object

from .checks import is_local
from .context import current
from .family import OURS


def active_home() -> Collection:
    """The active collection, unless it can't take objects or wouldn't show them."""
    context = current()
    active = context.view_layer.active_layer_collection
    is_usable = active and active.is_visible and takes_objects(active.collection)
    return active.collection if active and is_usable else context.scene.collection


def homes_of(obj: Object) -> list[Collection]:
    """For an object that goes with this one."""
    root = current().scene.collection
    homes = [each for each in (root, *root.children_recursive) if each.objects.get(obj.name) == obj]
    return list(filter(takes_objects, homes)) or [root]


def takes_objects(collection: Collection) -> bool:
    return is_local(collection) and not any(name.startswith(OURS) for name in collection.keys())  # noqa: SIM118


def new_object(name: str, data: ID | None, homes: Iterable[Collection] = ()) -> Object:
    """In these collections, or else in the active one."""
    obj = bpy.data.objects.new(name, data)
    for home in list(homes) or [active_home()]:
        home.objects.link(obj)
    return obj
