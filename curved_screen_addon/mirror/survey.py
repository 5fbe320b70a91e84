"""One pass over the file. Blender's `children` and `users_collection` each cost that much per object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import ID, BooleanModifier, Collection, Object, Scene, ViewLayer

from ..blender.baked import BAKED
from ..blender.checks import has, is_local
from ..blender.hierarchy import HELPER
from .settings import LEFT_OUT, ROLE

Homes = frozenset[Collection]
Layers = frozenset[ViewLayer]
NOWHERE: Homes = frozenset()


class Survey:
    """Who is whose child, and which of the user's collections, its homes, hold each object or collection."""

    def __init__(self) -> None:
        self.children: dict[Object, list[Object]] = defaultdict(list)
        self.helpers: list[Object] = []
        # The collections that a Boolean cuts with. It stops working if they hold anything but meshes.
        self.cutters: set[Collection] = set()
        for obj in bpy.data.objects:
            if parent := obj.parent:
                self.children[parent].append(obj)
            if has(obj, ROLE):
                self.helpers.append(obj)
            for each in obj.modifiers or ():
                if (
                    isinstance(each, BooleanModifier)
                    and each.operand_type == "COLLECTION"
                    and each.collection
                ):
                    self.cutters.update(_users_collections(each.collection))
        self.our_collections = [each for each in bpy.data.collections if has(each, ROLE)]
        self.store_of = {child: store for store in self.our_collections for child in store.children}
        self.hidden_in = hidden_by_the_eye()
        self.scenes: dict[Collection, list[Scene]] = {}
        for scene in bpy.data.scenes:
            for collection in _users_collections(scene.collection):
                self.scenes.setdefault(collection, []).append(scene)
        self._scene_homes = _homes(self.scenes)
        self._other_homes = _homes(
            c for c in bpy.data.collections if c not in self.scenes and not has(c, ROLE)
        )

    def is_in_scene(self, block: ID) -> bool:
        return block in self._scene_homes

    def homes(self, block: ID | None) -> Homes:
        """Collections outside the scenes (assets, rigid body worlds) count only if there is no other."""
        return self._scene_homes.get(block) or self._other_homes.get(block, NOWHERE)

    def descendants(self, parent: Object, with_left_out: bool = False) -> Iterator[Object]:
        """Parents before their children, and without scaffolding."""
        family = [parent]
        for member in family:
            for child in self.children.get(member, ()):
                if with_left_out or not (child.get(LEFT_OUT) or (member == parent and has(child, BAKED))):
                    family.append(child)
                    if not has(child, HELPER):
                        yield child


def editable(homes: Homes) -> Homes:
    return frozenset(filter(is_local, homes))


def view_layers() -> list[ViewLayer]:
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    for layer in layers:
        # Until this is read, `layer.objects` may list what has been deleted.
        _ = layer.objects.active
    return layers


def hidden_by_the_eye() -> dict[Object, Layers]:
    """The view layers in which each object is hidden. Instances take no notice of that."""
    hidden_in: dict[Object, Layers] = {}
    for layer in view_layers():
        for obj in layer.objects:
            if obj.hide_get(view_layer=layer):
                hidden_in[obj] = hidden_in.get(obj, frozenset()) | {layer}
    return hidden_in


def rendered_collections() -> set[Collection]:
    """Those that some view layer renders."""
    found = [layer.layer_collection for layer in view_layers()]
    for each in found:
        found += [child for child in each.children if not child.collection.hide_render]
    return {each.collection for each in found if not each.exclude}


def _users_collections(root: Collection) -> set[Collection]:
    waiting, found = [root], set()
    while waiting:
        collection = waiting.pop()
        if collection not in found and not has(collection, ROLE):
            found.add(collection)
            waiting += collection.children
    return found


def _homes(collections: Iterable[Collection]) -> dict[ID | None, Homes]:
    homes: dict[ID | None, Homes] = {}
    for collection in collections:
        alone = frozenset([collection])
        for member in (*collection.objects, *collection.children):
            known = homes.setdefault(member, alone)
            if known is not alone:
                homes[member] = known | alone
    return homes
