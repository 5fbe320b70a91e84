"""Gives Blender's glTF exporter the copies that a live mirror shows.

By itself it reaches an instanced child only through its topmost parent, and then takes the whole family.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from bpy.types import Object
from mathutils import Matrix

from ..blender.hierarchy import ancestors
from ..blender.registry import in_gltf_export
from .rig import parent_of
from .settings import ROLE

_BY_COLLECTION = "gltf_hierarchy_full_collections"


class Node(Protocol):
    """What we use of the exporter's own classes."""

    uuid: str
    blender_object: Object | None
    matrix_world: Matrix
    children: list[str]
    keep_tag: bool
    force_as_empty: bool


class Tree(Protocol):
    nodes: dict[str, Node]
    roots: list[str]
    recursive_filter_tag: Callable[..., None]
    recursive_node_traverse: Callable[..., None]


@in_gltf_export
class MirrorExtension:
    def vtree_before_filter_hook(self, tree: Tree, settings: dict[str, object]) -> None:
        # Our own walk follows parents, whichever collections they are in.
        by_collection, settings[_BY_COLLECTION] = settings[_BY_COLLECTION], False
        listed = {node.blender_object for node in tree.nodes.values() if _role(node) in (None, "copy")}
        for node in list(tree.nodes.values()):
            if node.uuid in tree.nodes and _role(node) not in (None, "folder"):
                _prune(tree, node)
        if by_collection:
            _restore(tree, {obj for obj in listed if isinstance(obj, Object)})
        for uuid in tree.roots:
            _mend(tree, uuid)
        settings[_BY_COLLECTION] = by_collection

    def gather_tree_filter_tag_hook(self, tree: Tree, settings: dict[str, object]) -> None:
        """Copies can't be selected, so each goes wherever its stroke goes."""
        for node in tree.nodes.values():
            if _role(node) == "copy":
                for child in node.children:
                    tree.recursive_filter_tag(child, None)
        for node in tree.nodes.values():
            if _role(node) in ("copy", "folder"):
                node.keep_tag = any(each.keep_tag and not _role(each) for each in _below(tree, node))


def _role(node: Node) -> str | None:
    return node.blender_object.get(ROLE) if node.blender_object else None


def _below(tree: Tree, node: Node) -> list[Node]:
    family = [node]
    for member in family:
        family += [tree.nodes[uuid] for uuid in member.children]
    return family[1:]


def _prune(tree: Tree, node: Node) -> None:
    for each in _below(tree, node):
        del tree.nodes[each.uuid]
    node.children = []


def _restore(tree: Tree, objects: set[Object]) -> None:
    """Blender 4 lists an object only under its first collection, which can be one of ours."""
    uuids = {node.blender_object: node.uuid for node in tree.nodes.values()}
    for obj in sorted(objects - uuids.keys(), key=lambda obj: len(ancestors(obj))):
        count, above = len(tree.nodes), uuids.get(obj.parent) if obj.parent else None
        tree.recursive_node_traverse(obj, None, above, Matrix(), False, defaultdict(list))
        *_, uuids[obj] = islice(reversed(tree.nodes), len(tree.nodes) - count)


def _mend(tree: Tree, uuid: str) -> None:
    node = tree.nodes[uuid]
    if _role(node) == "copy":
        _prune(tree, node)
        _fill(tree, node)
    for child in node.children:
        _mend(tree, child)


def _fill(tree: Tree, node: Node) -> None:
    """With the strokes, under empties for their ancestors, which carry any animation."""
    copy = node.blender_object
    assert copy
    members = set(copy.instance_collection.objects) if copy.instance_collection else set()
    parent, move = parent_of(copy), node.matrix_world.copy()
    children: dict[Object | None, list[Object]] = defaultdict(list)
    # A node holds no shear. P·M·P⁻¹ has some under an uneven scale, but neither P nor M has.
    top = parent if parent and not move.to_3x3().normalized().is_orthogonal else None
    for obj in {each for member in members for each in (member, *ancestors(member))}:
        if not (top and obj in ancestors(top)):
            children[None if obj == top else obj.parent].append(obj)
    if top:
        node.matrix_world = move @ copy.matrix_world.inverted_safe() @ top.matrix_world
    for obj in sorted(children[None], key=lambda obj: obj.name):
        tree.recursive_node_traverse(
            obj, None, node.uuid, move, False, children, is_children_in_collection=True
        )
    carriers = {obj for family in children.values() for obj in family} - members
    for each in _below(tree, node):
        each.force_as_empty |= each.blender_object in carriers
