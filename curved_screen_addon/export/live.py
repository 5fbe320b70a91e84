"""Gives Blender's own glTF exporter the curves, the colours and the mirrored copies of what is still live.

It ignores modifiers by default, so it gets a plain stand-in for each such object, and an object for each copy.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Protocol

import bpy
from bpy.types import Collection, Material, Object
from mathutils import Matrix

from ..bake.clips import clip_names, merged_clips
from ..bake.export_copy import StandIns, is_live, source_name, stand_ins
from ..bake.geometry import key_of
from ..blender.baked import is_superseded
from ..blender.changes import Changes
from ..blender.checks import has
from ..blender.context import current, sure
from ..blender.handlers import flush, journal_of, paused, reconciles, request_rest
from ..blender.hierarchy import HELPER, Children, Survey, ancestors
from ..blender.registry import in_gltf_export
from ..blender.scratch import Scratch, claim, remove, rollback
from ..blender.versions import after_gltf_export

_BY_COLLECTION = "gltf_hierarchy_full_collections"
Settings = dict[str, Any]
_OWN_COPY = re.compile(r"( Baked)?(\.\d{3,})?$")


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


def _nodes_by_object(tree: Tree) -> dict[Object, list[Node]]:
    """An object in an instanced collection has several nodes. An armature's first is its own, and not a bone's."""
    found: dict[Object, list[Node]] = defaultdict(list)
    for node in tree.nodes.values():
        if isinstance(node.blender_object, Object) and not getattr(node, "blender_bone", None):
            found[node.blender_object].append(node)
    return found


def _remove_node(tree: Tree, node: Node) -> None:
    """Removes a node with all that is below it."""
    _siblings(tree, node.parent_uuid).remove(node.uuid)
    found = [node]
    for member in found:
        found += [tree.nodes[uuid] for uuid in tree.nodes.pop(member.uuid).children]


def _move_node(tree: Tree, node: Node, parent: Node) -> None:
    _siblings(tree, node.parent_uuid).remove(node.uuid)
    parent.children.append(node.uuid)
    node.parent_uuid = parent.uuid


def _add_node(tree: Tree, obj: Object, parent: Node | None, instance: Matrix, children: Children) -> Node:
    """Adds an object, with these descendants. `instance` is the matrix of the instance that it lies in."""
    above = parent.uuid if parent else None
    with ExitStack() as undo:
        undo.callback(tree.export_settings.update, {_BY_COLLECTION: tree.export_settings[_BY_COLLECTION]})
        tree.export_settings[_BY_COLLECTION] = False
        tree.recursive_node_traverse(obj, None, above, instance, False, children)
    return tree.nodes[_siblings(tree, above)[-1]]


def _siblings(tree: Tree, parent: str | None) -> list[str]:
    return tree.nodes[parent].children if parent else tree.roots


def _is_our_collection(block: Object | Collection | None) -> bool:
    collection = block.instance_collection if isinstance(block, Object) else block
    return isinstance(collection, Collection) and has(collection, HELPER)


def _forget_our_collections(tree: Tree) -> None:
    """Makes Full Collection Hierarchy what it would be without them.

    The exporter files an object under its first collection, which may be ours, and parts it from a parent in another.
    """
    # From 5.3, what a copy instances lies under the copy itself, and not under a node for our collection.
    ours = [node for node in tree.nodes.values() if _is_our_collection(node.blender_object)]
    listed = {obj for each in bpy.data.collections if has(each, HELPER) for obj in each.objects}
    for node in ours:
        if node.uuid in tree.nodes:
            _remove_node(tree, node)
    survey, nodes = Survey(), _nodes_by_object(tree)
    node_of = {node.blender_object: node for node in tree.nodes.values()}
    members = {each for obj in listed for each in (obj, *survey.descendants(obj)) if not has(each, HELPER)}
    for obj in sorted(members, key=lambda obj: (len(ancestors(obj)), obj.name_full)):
        own = survey.collections(obj)
        beside = nodes[obj.parent][:1] if obj.parent and own & survey.collections(obj.parent) else []
        above = next(iter(beside or [node_of[each] for each in own if each in node_of]), None)
        if above and not nodes[obj]:
            nodes[obj] = [_add_node(tree, obj, above, Matrix(), defaultdict(list))]
            tree.recursive_filter_tag(nodes[obj][0].uuid, None)
        elif beside and isinstance(tree.nodes[nodes[obj][0].parent_uuid or ""].blender_object, Collection):
            _move_node(tree, nodes[obj][0], beside[0])


class _Made(Scratch):
    """What was made for the export that is running, or that failed."""


@reconciles("export")
def _remove_leftovers(changes: Changes) -> None:
    """Removes the stand-ins of an export that failed, and so never called our last hook."""
    if changes.is_at_rest:
        _clean_up()


def _clean_up() -> None:
    made = journal_of(_Made)
    if blocks := made.blocks():
        remove(blocks)
    made.uids.clear()


@in_gltf_export
class LiveExtension:
    def __init__(self) -> None:
        self.source_of: dict[Object, Object] = {}
        # The final names of nodes, and of the clips that are named after them or after our actions.
        self.names: dict[str, str] = {}
        self.clips: dict[str, str] = {}

    def gather_tree_filter_tag_hook(self, tree: Tree, settings: Settings) -> None:
        """The exporter calls this once for each scene, when it has tagged the nodes that it will write."""
        if settings[_BY_COLLECTION]:
            _forget_our_collections(tree)
        for obj, nodes in _nodes_by_object(tree).items():
            for node in (node for node in nodes if node.uuid in tree.nodes):
                if has(obj, HELPER) and obj.instance_collection:
                    _remove_node(tree, node)
                # By default the exporter takes hidden objects too.
                elif has(obj, HELPER) or is_superseded(obj):
                    node.keep_tag = False
        tagged = _nodes_by_object(tree).items()
        exported = [obj for obj, nodes in tagged if any(each.keep_tag for each in nodes)]
        if any(map(is_live, exported)):
            self._insert(tree, self._make(exported, settings), set(exported))

    def _make(self, exported: list[Object], settings: Settings) -> StandIns:
        # A flush removes stand-ins, and the exporter still needs those of the scenes before.
        if not self.source_of:
            flush()
            after_gltf_export(settings, _clean_up)
        # In case the exporter fails.
        request_rest()
        with paused(), journal_of(_Made).claiming(), rollback():
            mode = settings["gltf_animation_mode"] if settings["gltf_animations"] else None
            made = stand_ins(exported, mode)
            # The exporter samples the animation only of what is in the scene.
            collection = claim(bpy.data.collections.new("Stand-ins"))
            for obj in made.source_of:
                # So that no mirror takes it for one of its objects.
                obj[HELPER] = True
                collection.objects.link(obj)
            sure(current().scene.collection).children.link(collection)
        current().view_layer.update()
        for note in made.notes:
            settings["log"].warning(note, popup=True)
        self.source_of |= made.source_of
        self.clips |= clip_names(made.source_of)
        twins, numbers = set(made.twins.values()), defaultdict[Object, int](int)
        taken = {obj.name for obj in exported}
        for obj, source in made.source_of.items():
            name = source.name
            while obj not in twins and name in taken:
                numbers[source] += 1
                name = f"{source.name}.{numbers[source]:03}"
            taken.add(name)
            self.names[obj.name] = name
        return made

    def _insert(self, tree: Tree, made: StandIns, exported: set[Object]) -> None:
        nodes = _nodes_by_object(tree)
        instances = {node.uuid: _instance(node, obj) for obj, own in nodes.items() for node in own}
        children: Children = defaultdict(list)
        for obj in bpy.data.objects:
            if not has(obj, HELPER):
                children[obj.parent].append(obj)
        for obj in sorted(made.source_of, key=lambda obj: len(ancestors(obj))):
            source, above = made.source_of[obj], nodes[obj.parent] if obj.parent else []
            if obj != made.twins[source]:
                for parent in above or [None]:  # type: ignore[list-item]
                    instance = instances[parent.uuid] if parent else Matrix()
                    nodes[obj].append(node := _add_node(tree, obj, parent, instance, children))
                    instances[node.uuid] = instance
                    tree.recursive_filter_tag(node.uuid, source in exported)
                continue
            nodes[obj] = nodes[source]
            for node in nodes[obj] if source in made.replaced else ():
                for child in [tree.nodes[uuid] for uuid in node.children]:
                    # An instance that the exporter has found by itself is among our objects too.
                    if not child.blender_object and not obj.modifiers:
                        _remove_node(tree, child)
                if obj.matrix_world != source.matrix_world:
                    node.matrix_world = instances[node.uuid] @ obj.matrix_world
                node.blender_object = obj
            if obj.parent and made.source_of.get(obj.parent) == source:
                # An empty carries what the object's own transform can't hold.
                for node, parent in zip(nodes[obj], above, strict=False):
                    _move_node(tree, node, parent)

    def post_animation_track_switch_hook(self, obj: Object, *_: object) -> None:
        """Blender doesn't notice that a track of shape keys is no longer muted, until the action is assigned."""
        if obj in self.source_of and (key := key_of(obj)) and (animation := key.animation_data):
            animation.action = animation.action

    def gather_node_hook(self, node: Any, obj: Object, settings: Settings) -> None:
        if source := self.source_of.get(obj):
            node.name = self.names[obj.name]
            if node.mesh and source.data:
                node.mesh.name = source.data.name
            if node.extras:
                node.extras.pop(HELPER, None)

    def gather_material_hook(self, written: Any, material: Material, settings: Settings) -> None:
        if self.source_of and sure(material.original).session_uid in journal_of(_Made).uids:
            written.name = _OWN_COPY.sub("", source_name(material.name), count=1)

    def gather_gltf_extensions_hook(self, gltf: Any, settings: Settings) -> None:
        if self.source_of and gltf.animations:
            gltf.animations[:] = merged_clips(gltf.animations, self.names | self.clips)


def _instance(node: Node, obj: Object) -> Matrix:
    """Returns the matrix of the instanced collection that the node lies in, if any."""
    if node.matrix_world == obj.matrix_world or obj.type in ("LIGHT", "CAMERA"):
        return Matrix()
    return node.matrix_world @ obj.matrix_world.inverted_safe()
