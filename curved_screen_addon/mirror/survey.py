"""One pass over the file. Blender's `children` and `users_collection` each cost that much per object."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

from ..host.scene import HELPER
from .settings import LEFT_OUT, ROLE, is_editable

Homes = frozenset[Any]
NOWHERE: Homes = frozenset()


class Survey:
    """Who is whose child, and which of the user's collections, its homes, hold each object or collection."""

    def __init__(self) -> None:
        data: Any = bpy.data
        self.children: dict[Any, list[Any]] = defaultdict(list)
        self.helpers: list[Any] = []
        for obj in data.objects:
            if parent := obj.parent:
                self.children[parent].append(obj)
            if ROLE in obj:
                self.helpers.append(obj)
        self.our_collections = [collection for collection in data.collections if ROLE in collection]
        self.store_of = {child: store for store in self.our_collections for child in store.children}
        self.hidden_in = hidden_by_the_eye()
        in_scenes = _collections_in_scenes()
        outside = [each for each in data.collections if each not in in_scenes and ROLE not in each]
        self._scene_homes = _homes(in_scenes)
        self._other_homes = _homes(outside)

    def is_in_scene(self, block: Any) -> bool:
        return block in self._scene_homes

    def homes(self, block: Any) -> Homes:
        """Collections outside the scenes (assets, rigid body worlds) count only if there is no other."""
        return self._scene_homes.get(block) or self._other_homes.get(block, NOWHERE)

    def descendants(self, parent: Any, with_left_out: bool = False) -> Iterator[Any]:
        """Parents before their children, and without scaffolding."""
        family = [parent]
        for member in family:
            for child in self.children.get(member, ()):
                if with_left_out or not child.get(LEFT_OUT):
                    family.append(child)
                    if HELPER not in child:
                        yield child


def editable(homes: Homes) -> Homes:
    return frozenset(filter(is_editable, homes))


def view_layers() -> list[Any]:
    layers: list[Any] = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    for layer in layers:
        # Until this is read, `layer.objects` may list what has been deleted.
        _ = layer.objects.active
    return layers


def hidden_by_the_eye() -> dict[Any, frozenset[Any]]:
    """The view layers in which each object is hidden. Instances take no notice of that."""
    hidden_in: dict[Any, frozenset[Any]] = {}
    for layer in view_layers():
        for obj in layer.objects:
            if obj.hide_get(view_layer=layer):
                hidden_in[obj] = hidden_in.get(obj, frozenset()) | {layer}
    return hidden_in


def _collections_in_scenes() -> set[Any]:
    waiting: list[Any] = [scene.collection for scene in bpy.data.scenes]
    found = set()
    while waiting:
        collection = waiting.pop()
        if collection not in found and ROLE not in collection:
            found.add(collection)
            waiting += collection.children
    return found


def _homes(collections: Any) -> dict[Any, Homes]:
    homes: dict[Any, Homes] = {}
    for collection in collections:
        alone = frozenset([collection])
        for member in (*collection.objects, *collection.children):
            known = homes.setdefault(member, alone)
            if known is not alone:
                homes[member] = known | alone
    return homes
