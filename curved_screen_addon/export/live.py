"""Gives Blender's own glTF exporter the curves, the colours and the mirrored copies of what is still live.

It ignores modifiers by default, so it gets a plain stand-in for each such object, and an object for each copy.
"""

import re
from collections import defaultdict
from typing import Any

import bpy
from bpy.types import Material, Object
from mathutils import Matrix

from ..bake.clips import clip_names, merged_clips
from ..bake.export_copy import source_name
from ..bake.shapes import key_of
from ..bake.stand_ins import StandIns, is_live, stand_ins
from ..blender.baked import is_superseded
from ..blender.changes import Changes
from ..blender.checks import has
from ..blender.context import current, sure
from ..blender.handlers import flush, journal_of, paused, reconciles, request_rest
from ..blender.hierarchy import HELPER, Children, ancestors
from ..blender.registry import in_gltf_export
from ..blender.scratch import Scratch, claim, remove, rollback
from ..blender.versions import after_gltf_export
from . import gltf_tree
from .gltf_tree import Tree

Settings = dict[str, Any]
_OWN_COPY = re.compile(r"( Baked)?(\.\d{3,})?$")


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
        if settings["gltf_hierarchy_full_collections"]:
            gltf_tree.forget_our_collections(tree)
        for obj, nodes in gltf_tree.nodes_by_object(tree).items():
            for node in (node for node in nodes if node.uuid in tree.nodes):
                if has(obj, HELPER) and obj.instance_collection:
                    gltf_tree.remove(tree, node)
                # By default the exporter takes hidden objects too.
                elif has(obj, HELPER) or is_superseded(obj):
                    node.keep_tag = False
        exported = [
            obj
            for obj, nodes in gltf_tree.nodes_by_object(tree).items()
            if any(each.keep_tag for each in nodes)
        ]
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
            made = stand_ins(
                exported, settings["gltf_animation_mode"] if settings["gltf_animations"] else None
            )
            # The exporter samples the animation only of what is in the scene.
            collection = claim(bpy.data.collections.new("Stand-ins"))
            for obj in made.source_of:
                # So that no mirror takes it for one of its objects.
                obj[HELPER] = True
                collection.objects.link(obj)
            sure(current().scene.collection).children.link(collection)
        current().view_layer.update()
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
        nodes = gltf_tree.nodes_by_object(tree)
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
                    nodes[obj].append(node := gltf_tree.add(tree, obj, parent, instance, children))
                    instances[node.uuid] = instance
                    tree.recursive_filter_tag(node.uuid, source in exported)
                continue
            nodes[obj] = nodes[source]
            for node in nodes[obj] if source in made.replaced else ():
                for child in [tree.nodes[uuid] for uuid in node.children]:
                    # An instance that the exporter has found by itself is among our objects too.
                    if not child.blender_object and not obj.modifiers:
                        gltf_tree.remove(tree, child)
                if obj.matrix_world != source.matrix_world:
                    node.matrix_world = instances[node.uuid] @ obj.matrix_world
                node.blender_object = obj
            if obj.parent and made.source_of.get(obj.parent) == source:
                # An empty carries what the object's own transform can't hold.
                for node, parent in zip(nodes[obj], above, strict=False):
                    gltf_tree.move(tree, node, parent)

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


def _instance(node: gltf_tree.Node, obj: Object) -> Matrix:
    """Returns the matrix of the instanced collection that the node lies in, if any."""
    if node.matrix_world == obj.matrix_world or obj.type in ("LIGHT", "CAMERA"):
        return Matrix()
    return node.matrix_world @ obj.matrix_world.inverted_safe()
