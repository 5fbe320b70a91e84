"""Gives Blender's glTF exporter the copies that a live mirror shows.

By itself it reaches an instanced child only through its topmost parent, and then takes the whole hierarchy.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from bpy.types import Collection, Object
from mathutils import Matrix

from ..blender.hierarchy import ancestors
from ..blender.registry import in_gltf_export
from .rig import parent_of
from .settings import ROLE, mirror_parent_of

_BY_COLLECTION = "gltf_hierarchy_full_collections"


class ExportNode(Protocol):
    """What we use of the exporter's own classes."""

    uuid: str
    # With Full Collection Hierarchy, a node can stand for a collection.
    blender_object: Object | Collection | None
    matrix_world: Matrix
    children: list[str]
    keep_tag: bool
    force_as_empty: bool


class Tree(Protocol):
    nodes: dict[str, ExportNode]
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
            _drop_parted(tree)
            _restore(tree, {obj for obj in listed if isinstance(obj, Object)})
        for uuid in tree.roots:
            _mend(tree, uuid)
        settings[_BY_COLLECTION] = by_collection

    def gather_tree_filter_tag_hook(self, tree: Tree, settings: dict[str, object]) -> None:
        """Keeps each copy whose source is exported. Copies can't be selected themselves."""
        for node in tree.nodes.values():
            if _role(node) == "copy":
                for child in node.children:
                    tree.recursive_filter_tag(child, None)
        for node in tree.nodes.values():
            if _role(node) in ("copy", "folder"):
                node.keep_tag = any(each.keep_tag and not _role(each) for each in _below(tree, node))


def _role(node: ExportNode) -> str | None:
    return node.blender_object.get(ROLE) if node.blender_object else None


def _below(tree: Tree, node: ExportNode) -> list[ExportNode]:
    found = [node]
    for member in found:
        found += [tree.nodes[uuid] for uuid in member.children]
    return found[1:]


def _prune(tree: Tree, node: ExportNode) -> None:
    for inner in _below(tree, node):
        del tree.nodes[inner.uuid]
    node.children = []


def _drop_parted(tree: Tree) -> None:
    """Removes the sources that the exporter has parted from their parents, since their first collection is ours."""
    for above in list(tree.nodes.values()):
        for node in [tree.nodes[uuid] for uuid in above.children if uuid in tree.nodes]:
            obj = node.blender_object
            is_parted = isinstance(obj, Object) and obj.parent and obj.parent != above.blender_object
            if is_parted and isinstance(above.blender_object, Collection) and mirror_parent_of(obj):
                _prune(tree, node)
                above.children.remove(node.uuid)
                del tree.nodes[node.uuid]


def _restore(tree: Tree, objects: set[Object]) -> None:
    """Adds what the tree lacks. Blender 4 lists an object only under its first collection, which may be ours."""
    uuids = {node.blender_object: node.uuid for node in tree.nodes.values()}
    for obj in sorted(objects - uuids.keys(), key=lambda obj: (len(ancestors(obj)), obj.name_full)):
        count, above = len(tree.nodes), uuids.get(obj.parent) if obj.parent else None
        tree.recursive_node_traverse(obj, None, above, Matrix(), False, defaultdict(list))
        *_, uuids[obj] = islice(reversed(tree.nodes), len(tree.nodes) - count)


def _mend(tree: Tree, uuid: str) -> None:
    node = tree.nodes[uuid]
    if isinstance(node.blender_object, Object) and _role(node) == "copy":
        _prune(tree, node)
        _fill(tree, node, node.blender_object)
    for child in node.children:
        _mend(tree, child)


def _fill(tree: Tree, node: ExportNode, copy: Object) -> None:
    """Gives a copy its sources, under empties for their ancestors, which carry any animation."""
    members = set(copy.instance_collection.objects) if copy.instance_collection else set()
    parent, move = parent_of(copy), node.matrix_world.copy()
    children: dict[Object | None, list[Object]] = defaultdict(list)
    # A node holds no shear. P·M·P⁻¹ has some under an uneven scale, but neither P nor M has.
    top = parent if parent and not move.to_3x3().normalized().is_orthogonal else None
    needed = {obj for member in members for obj in (member, *ancestors(member))}
    for obj in sorted(needed, key=lambda obj: obj.name_full):
        if not (top and obj in ancestors(top)):
            children[None if obj == top else obj.parent].append(obj)
    if top:
        node.matrix_world = move @ copy.matrix_world.inverted_safe() @ top.matrix_world
    for obj in children[None]:
        tree.recursive_node_traverse(
            obj, None, node.uuid, move, False, children, is_children_in_collection=True
        )
    carriers = {obj for siblings in children.values() for obj in siblings} - members
    for inner in _below(tree, node):
        inner.force_as_empty |= inner.blender_object in carriers
