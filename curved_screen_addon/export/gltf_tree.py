"""Edits the tree of nodes that Blender's glTF exporter is about to write."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ..blender.checks import has
from ..blender.hierarchy import HELPER, Children, Survey, ancestors

_BY_COLLECTION = "gltf_hierarchy_full_collections"


class Node(Protocol):
    """What we use of the exporter's own classes."""

    uuid: str
    parent_uuid: str | None
    # With Full Collection Hierarchy, a node can stand for a collection. An instance of Geometry Nodes has nothing.
    blender_object: Object | Collection | None
    matrix_world: Matrix
    children: list[str]
    keep_tag: bool


class Tree(Protocol):
    nodes: dict[str, Node]
    roots: list[str]
    export_settings: dict[str, Any]
    recursive_filter_tag: Callable[..., None]
    recursive_node_traverse: Callable[..., None]


def nodes_by_object(tree: Tree) -> dict[Object, list[Node]]:
    """An object in an instanced collection has several nodes. An armature's first is its own, and not a bone's."""
    found: dict[Object, list[Node]] = defaultdict(list)
    for node in tree.nodes.values():
        if isinstance(node.blender_object, Object) and not getattr(node, "blender_bone", None):
            found[node.blender_object].append(node)
    return found


def remove(tree: Tree, node: Node) -> None:
    """Removes a node with all that is below it."""
    _siblings(tree, node.parent_uuid).remove(node.uuid)
    found = [node]
    for member in found:
        found += [tree.nodes[uuid] for uuid in tree.nodes.pop(member.uuid).children]


def move(tree: Tree, node: Node, parent: Node) -> None:
    _siblings(tree, node.parent_uuid).remove(node.uuid)
    parent.children.append(node.uuid)
    node.parent_uuid = parent.uuid


def add(tree: Tree, obj: Object, parent: Node | None, instance: Matrix, children: Children) -> Node:
    """Adds an object, with these descendants. `instance` is the matrix of the instance that it lies in."""
    above = parent.uuid if parent else None
    with _by_parent(tree):
        tree.recursive_node_traverse(obj, None, above, instance, False, children)
    return tree.nodes[_siblings(tree, above)[-1]]


def _siblings(tree: Tree, parent: str | None) -> list[str]:
    return tree.nodes[parent].children if parent else tree.roots


@contextmanager
def _by_parent(tree: Tree) -> Iterator[None]:
    settings = tree.export_settings
    before, settings[_BY_COLLECTION] = settings[_BY_COLLECTION], False
    try:
        yield
    finally:
        settings[_BY_COLLECTION] = before


def _is_our_collection(block: Object | Collection | None) -> bool:
    collection = block.instance_collection if isinstance(block, Object) else block
    return isinstance(collection, Collection) and has(collection, HELPER)


def forget_our_collections(tree: Tree) -> None:
    """Makes Full Collection Hierarchy what it would be without them.

    The exporter files an object under its first collection, which may be ours, and parts it from a parent in another.
    """
    # From 5.3, what a copy instances lies under the copy itself, and not under a node for our collection.
    ours = [node for node in tree.nodes.values() if _is_our_collection(node.blender_object)]
    listed = {
        obj for collection in bpy.data.collections if has(collection, HELPER) for obj in collection.objects
    }
    for node in ours:
        if node.uuid in tree.nodes:
            remove(tree, node)
    survey, nodes = Survey(), nodes_by_object(tree)
    node_of = {node.blender_object: node for node in tree.nodes.values()}
    members = {each for obj in listed for each in (obj, *survey.descendants(obj)) if not has(each, HELPER)}
    for obj in sorted(members, key=lambda obj: (len(ancestors(obj)), obj.name_full)):
        own = survey.collections(obj)
        beside = nodes[obj.parent][:1] if obj.parent and own & survey.collections(obj.parent) else []
        above = next(iter(beside or [node_of[each] for each in own if each in node_of]), None)
        if above and not nodes[obj]:
            nodes[obj] = [add(tree, obj, above, Matrix(), defaultdict(list))]
            tree.recursive_filter_tag(nodes[obj][0].uuid, None)
        elif beside and isinstance(tree.nodes[nodes[obj][0].parent_uuid or ""].blender_object, Collection):
            move(tree, nodes[obj][0], beside[0])
