"""Gives Blender's own glTF exporter the curve and the colours of what is still live.

It ignores modifiers by default, so it gets a plain stand-in for each such object.
"""

from typing import Protocol

import bpy
from bpy.types import Object

from ..bake.export_copy import stand_ins
from ..bake.motion import is_surface_bound
from ..bake.sources import is_shaped
from ..blender.baked import is_superseded
from ..blender.context import current
from ..blender.handlers import Changes, flush, journal_of, paused, reconciles, request_rest
from ..blender.hierarchy import HELPER
from ..blender.registry import in_gltf_export
from ..blender.scratch import Scratch, claim, remove, rollback
from ..mirror.gltf import Tree


class _StandIns(Scratch):
    """What was made for the export that is running, or that failed."""


@reconciles("export")
def _remove_leftovers(changes: Changes) -> None:
    """Removes the stand-ins of an export that failed, and so never called our last hook."""
    if changes.is_at_rest:
        _clean_up()


def _clean_up() -> None:
    made = journal_of(_StandIns)
    if blocks := made.blocks():
        remove(blocks)
    made.uids.clear()


class Named(Protocol):
    name: str
    extras: dict[str, object] | None


@in_gltf_export
class LiveExtension:
    def __init__(self) -> None:
        self.names: dict[Object, str] = {}

    def gather_tree_filter_tag_hook(self, tree: Tree, settings: dict[str, object]) -> None:
        _clean_up()
        for node in tree.nodes.values():
            # By default the exporter takes hidden objects too.
            if node.blender_object and is_superseded(node.blender_object):
                node.keep_tag = False
        shown = dict.fromkeys(node.blender_object for node in tree.nodes.values() if node.keep_tag)
        ours = (obj for obj in shown if obj and obj.type != "GREASEPENCIL" and not obj.get(HELPER))
        live = [
            obj for obj in ours if is_shaped(obj) or (obj.parent_type == "VERTEX_3" and is_surface_bound(obj))
        ]
        if not live:
            return
        request_rest()
        flush()
        with paused(), rollback() as scratch:
            plain = stand_ins(live)
        # In the scene, for the exporter samples their animation.
        holder = claim(bpy.data.collections.new("Stand-ins"))
        current().scene.collection.children.link(holder)
        for obj in plain.values():
            # So that no mirror takes it for a stroke.
            obj[HELPER] = True
            holder.objects.link(obj)
        journal_of(_StandIns).uids.update(scratch.uids, [holder.session_uid])
        current().view_layer.update()
        self.names = {obj: source.name for source, obj in plain.items()}
        anchors = {obj.parent for obj in live if is_surface_bound(obj)}
        for node in tree.nodes.values():
            if node.blender_object in anchors:
                node.keep_tag = False
            elif node.blender_object in plain:
                node.blender_object = plain[node.blender_object]

    def gather_node_hook(self, node: Named, obj: Object, settings: dict[str, object]) -> None:
        if obj in self.names:
            node.name = self.names[obj]
            if node.extras:
                node.extras.pop(HELPER, None)

    def gather_gltf_extensions_hook(self, gltf: object, settings: dict[str, object]) -> None:
        _clean_up()
