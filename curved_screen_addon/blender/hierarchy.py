"""Which objects belong together, and which of them are our own helpers."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import bpy
from bpy.types import ID, Collection, Mesh, Object, Scene

from .checks import has, is_local
from .context import current, sure
from .scratch import claim

# The start of the names of our ID properties and attributes.
OURS = "curved_screen_"
ATTACHMENT = "curved_screen_attachment"
# The ID property on the helpers of every feature, which are never bent, mirrored or baked.
HELPER = "curved_screen_helper"


MESH_LIKE = frozenset({"MESH", "FONT", "CURVE", "SURFACE"})

# The objects without a parent are under None. A parent without children gives an empty list.
Children = dict[Object | None, list[Object]]
Collections = frozenset[Collection]
NOWHERE: Collections = frozenset()


class Survey:
    """An index of the file, each part made when it is first needed.

    Blender's `children` and `users_collection` each cost a pass over the file for one object.
    """

    def forget(self) -> None:
        """Drops the index. Call this after adding, removing, parenting or linking an object."""
        vars(self).clear()

    @cached_property
    def all_children(self) -> Children:
        """The children of each object, with the deleted ones that something still points at."""
        children: Children = defaultdict(list)
        for obj in bpy.data.objects:
            children[obj.parent].append(obj)
        return children

    @cached_property
    def children(self) -> Children:
        return children_by_parent()

    def descendants(self, root: Object) -> list[Object]:
        return descendants(root, self.children)

    def marked(self, key: str) -> list[Object]:
        """Returns the objects that have this custom property."""
        return self._by_property.get(key, [])

    @cached_property
    def scenes(self) -> dict[Collection, list[Scene]]:
        """The scenes that each of the user's collections is in."""
        scenes: dict[Collection, list[Scene]] = {}
        for scene in bpy.data.scenes:
            for collection in collections_under(sure(scene.collection)):
                scenes.setdefault(collection, []).append(scene)
        return scenes

    def is_in_scene(self, block: ID) -> bool:
        return block in self._in_scenes

    def collections(self, block: ID | None) -> Collections:
        """Returns the user's collections that hold an object or a collection.

        Those outside the scenes, such as assets and rigid body worlds, count only if there is no other.
        """
        return self._in_scenes.get(block) or self._outside_scenes.get(block, NOWHERE)

    @cached_property
    def _by_property(self) -> dict[str, list[Object]]:
        found: dict[str, list[Object]] = defaultdict(list)
        for obj in bpy.data.objects:
            for key in obj.keys():  # noqa: SIM118
                found[key].append(obj)
        return found

    @cached_property
    def _in_scenes(self) -> dict[ID | None, Collections]:
        return _by_member(self.scenes)

    @cached_property
    def _outside_scenes(self) -> dict[ID | None, Collections]:
        return _by_member(c for c in bpy.data.collections if c not in self.scenes and not has(c, HELPER))


def _by_member(collections: Iterable[Collection]) -> dict[ID | None, Collections]:
    found: dict[ID | None, Collections] = {}
    for collection in collections:
        alone = frozenset([collection])
        for member in (*collection.objects, *collection.children):
            known = found.setdefault(member, alone)
            if known is not alone:
                found[member] = known | alone
    return found


def collections_under(root: Collection) -> set[Collection]:
    """Returns a collection and all those inside it, other than our own."""
    waiting, found = [root], set()
    while waiting:
        collection = waiting.pop()
        if collection not in found and not has(collection, HELPER):
            found.add(collection)
            waiting += collection.children
    return found


def ancestors(obj: Object) -> list[Object]:
    """Lists an object's ancestors, the nearest first."""
    found, parent = [], obj.parent
    while parent:
        found.append(parent)
        parent = parent.parent
    return found


def children_by_parent() -> Children:
    """Lists the children of each object, without the deleted ones that something still points at."""
    children: Children = defaultdict(list)
    in_use = {obj for scene in bpy.data.scenes for obj in scene.objects}
    for obj in bpy.data.objects:
        if obj in in_use or obj.users_collection or obj.get(HELPER):
            children[obj.parent].append(obj)
    return children


def descendants(root: Object, children: Children | None = None) -> list[Object]:
    """Lists an object's descendants, parents before their children."""
    children = children_by_parent() if children is None else children
    found = list(children[root])
    for obj in found:
        found += children[obj]
    return found


def topmost(objects: Iterable[Object]) -> list[Object]:
    """Returns those of the objects that don't descend from another of them."""
    chosen = dict.fromkeys(objects)
    return [obj for obj in chosen if not any(parent in chosen for parent in ancestors(obj))]


def remove_helper(helper: Object) -> None:
    mesh = helper.data
    bpy.data.objects.remove(helper)
    if isinstance(mesh, Mesh) and not mesh.users:
        bpy.data.meshes.remove(mesh)


def active_collection() -> Collection:
    """Returns the active collection, or the scene's if that can't take objects or wouldn't show them."""
    context = current()
    active = context.view_layer.active_layer_collection
    is_usable = active and active.is_visible and takes_objects(sure(active.collection))
    return sure(active.collection if active and is_usable else context.scene.collection)


def collections_of(obj: Object) -> list[Collection]:
    """Returns the collections to link a new object to, so that it stands beside this one in every scene."""
    scenes = dict.fromkeys((current().scene, *bpy.data.scenes))
    roots = [sure(scene.collection) for scene in scenes]
    in_scenes = dict.fromkeys(each for root in roots for each in (root, *root.children_recursive))
    found = [each for each in filter(takes_objects, in_scenes) if each.objects.get(obj.name) == obj]
    simulated = {scene.rigidbody_world.collection for scene in scenes if scene.rigidbody_world}
    usable = [each for each in found or obj.users_collection if takes_objects(each) and each not in simulated]
    return usable or roots[:1]


def takes_objects(collection: Collection) -> bool:
    return is_local(collection) and not any(name.startswith(OURS) for name in collection.keys())  # noqa: SIM118


def new_object(name: str, data: ID | None, collections: Iterable[Collection] = ()) -> Object:
    """Makes an object in these collections, or else in the active one."""
    obj = claim(bpy.data.objects.new(name, data))
    for collection in list(collections) or [active_collection()]:
        collection.objects.link(obj)
    return obj
