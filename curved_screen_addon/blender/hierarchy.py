"""Which objects belong together, and which of them are our own scaffolding."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Collection, Object

from .checks import is_local
from .context import current
from .scratch import claim

# The start of the names of our ID properties and attributes.
OURS = "curved_screen_"
ATTACHMENT = "curved_screen_attachment"
# The ID property on the scaffolding of every feature, which is never bent, mirrored or baked.
HELPER = "curved_screen_helper"


MESH_LIKE = frozenset({"MESH", "FONT", "CURVE", "SURFACE"})

Children = dict[Any, list[Any]]


class Survey:
    """Indexes the file, each part when it is first needed. Blender's own lookups cost a pass for each object."""

    @cached_property
    def children(self) -> Children:
        return children_by_parent()

    def descendants(self, root: Object) -> list[Object]:
        return descendants(root, self.children)


def ancestors(obj: Object) -> list[Object]:
    """The nearest first."""
    found, parent = [], obj.parent
    while parent:
        found.append(parent)
        parent = parent.parent
    return found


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


def active_collection() -> Collection:
    """The active collection, unless it can't take objects or wouldn't show them."""
    context = current()
    active = context.view_layer.active_layer_collection
    is_usable = active and active.is_visible and takes_objects(active.collection)
    return active.collection if active and is_usable else context.scene.collection


def collections_of(obj: Object) -> list[Collection]:
    """For an object that goes with this one."""
    root = current().scene.collection
    homes = [each for each in (root, *root.children_recursive) if each.objects.get(obj.name) == obj]
    return list(filter(takes_objects, homes)) or [root]


def takes_objects(collection: Collection) -> bool:
    return is_local(collection) and not any(name.startswith(OURS) for name in collection.keys())  # noqa: SIM118


def new_object(name: str, data: ID | None, homes: Iterable[Collection] = ()) -> Object:
    """In these collections, or else in the active one."""
    obj = claim(bpy.data.objects.new(name, data))
    for home in list(homes) or [active_collection()]:
        home.objects.link(obj)
    return obj
