"""Gives Blender's own glTF exporter the curve and the colours of what is still live.

It ignores modifiers by default, so it gets a plain stand-in for each such object.
"""

from typing import Protocol

import bpy
from bpy.types import Object

from ..bake.export_copy import stand_ins
from ..bake.motion import is_on_helper
from ..bake.sources import is_shaped
from ..blender.baked import is_superseded
from ..blender.context import current, sure
from ..blender.handlers import Changes, flush, journal_of, paused, reconciles, request_rest
from ..blender.hierarchy import HELPER
from ..blender.registry import in_gltf_export
from ..blender.scratch import Scratch, claim, remove, rollback
from ..deform.attachment.record import all_helpers_of
from ..deform.attachment.rigid import is_pinned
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


def _needs_stand_in(obj: Object) -> bool:
    if obj.type == "GREASEPENCIL" or obj.get(HELPER):
        return False
    return is_shaped(obj) or is_pinned(obj) or (obj.parent_type == "VERTEX_3" and is_on_helper(obj))


class _ExportedNode(Protocol):
    name: str
    extras: dict[str, object] | None


@in_gltf_export
class LiveExtension:
    def __init__(self) -> None:
        self.names: dict[Object, str] = {}

    def gather_tree_filter_tag_hook(self, tree: Tree, settings: dict[str, object]) -> None:
        """Swaps in the stand-ins. The exporter calls this once for each scene, and a node may hold a collection."""
        nodes = [
            (node, obj) for node in tree.nodes.values() if isinstance(obj := node.blender_object, Object)
        ]
        for node, obj in nodes:
            # By default the exporter takes hidden objects too.
            if is_superseded(obj):
                node.keep_tag = False
        live = list(dict.fromkeys(obj for node, obj in nodes if node.keep_tag and _needs_stand_in(obj)))
        if not live:
            return
        plain = self._add_stand_ins(live)
        helpers = {helper for obj in live for helper in all_helpers_of(obj)}
        for node, obj in nodes:
            if obj in helpers:
                node.keep_tag = False
            elif obj in plain:
                node.blender_object = plain[obj]

    def _add_stand_ins(self, live: list[Object]) -> dict[Object, Object]:
        # A flush removes stand-ins, and the exporter still needs those of the scenes before.
        if not self.names:
            flush()
        # In case the exporter fails.
        request_rest()
        with paused(), journal_of(_StandIns).claiming(), rollback():
            plain = stand_ins(live)
            # The exporter samples the animation only of what is in the scene.
            collection = claim(bpy.data.collections.new("Stand-ins"))
            sure(current().scene.collection).children.link(collection)
            for obj in plain.values():
                # So that no mirror takes it for one of its objects.
                obj[HELPER] = True
                collection.objects.link(obj)
        current().view_layer.update()
        self.names |= {obj: source.name for source, obj in plain.items()}
        return plain

    def gather_node_hook(self, node: _ExportedNode, obj: Object, settings: dict[str, object]) -> None:
        if obj in self.names:
            node.name = self.names[obj]
            if node.extras:
                node.extras.pop(HELPER, None)

    def gather_gltf_extensions_hook(self, gltf: object, settings: dict[str, object]) -> None:
        _clean_up()
