"""A copy of the user's scene that shares all of its objects, except those that the content leaves out."""

from collections.abc import Callable
from typing import cast

import bpy
from bpy.types import ID, Collection, LayerCollection, NodeTree, Object, Scene

from ..blender.checks import has
from ..blender.hierarchy import HELPER
from ..blender.shading import nodes_in
from ..blender.versions import compositor_slots, compositor_trees, strips
from .simulations import keep_rigid_bodies
from .viewer_refs import left_out

# Is given each data-block as it is made.
Mark = Callable[[ID], object]
_LAYER_FLAGS = ("exclude", "holdout", "indirect_only", "hide_viewport")
_BOUND = ("OUTPUT_FILE", "R_LAYERS")
_STANDS_FOR = "curved_screen_stands_for"


def keep(block: ID) -> None:
    """Marks nothing."""


def copy_scene(source: Scene, name: str, mark: Mark = keep) -> Scene:
    """With the source's settings and none of its objects, cameras or strips but sounds."""
    mark(scene := cast(Scene, source.copy()))
    keep_rigid_bodies(scene)
    scene.name, scene.camera = name, None
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for marker in scene.timeline_markers:
        marker.camera = None
    for strip in list(strips(scene)) if scene.sequence_editor else ():
        if strip.type != "SOUND":
            strip.mute = True
    render = scene.render
    render.use_sequencer = render.use_border = render.use_multiview = False
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    for owner, slot in compositor_slots(scene):
        if tree := getattr(owner, slot):
            setattr(owner, slot, _own(tree, mark))
    for tree in compositor_trees(scene):
        _adapt(tree, source, scene, mark)
    return scene


def _own(tree: NodeTree, mark: Mark) -> NodeTree:
    mark(copy := cast(NodeTree, tree.copy()))
    copy.use_fake_user = False
    return copy


def _adapt(tree: NodeTree, source: Scene, scene: Scene, mark: Mark) -> None:
    """The compositor must neither read the source scene, nor write over the passes that it has saved."""
    for node in tree.nodes:
        if node.type == "OUTPUT_FILE":
            node.mute = True
        elif getattr(node, "scene", None) == source:
            layer = getattr(node, "layer", None)
            node.scene = scene  # type: ignore[attr-defined]
            if layer:
                node.layer = layer  # type: ignore[attr-defined]
        elif (group := getattr(node, "node_tree", None)) and any(
            each.type in _BOUND for each in nodes_in(group)
        ):
            node.node_tree = group = _own(group, mark)  # type: ignore[attr-defined]
            _adapt(group, source, scene, mark)


def share_objects(scene: Scene, source: Scene, screen: Object, mark: Mark = keep) -> Collection:
    """Visibility is the same in all scenes, so each collection that holds something to leave out gets a stand-in."""
    absent = left_out(screen, source)
    stand_ins: dict[Collection, Collection] = {}

    def stand_in(collection: Collection) -> Collection:
        if collection not in stand_ins:
            mark(new := bpy.data.collections.new(f"{collection.name} (Content)"))
            stand_ins[collection] = new
            new[HELPER], new[_STANDS_FOR] = True, collection.name
            new.hide_render, new.hide_viewport = collection.hide_render, collection.hide_viewport
            for obj in collection.objects:
                if obj not in absent:
                    new.objects.link(obj)
            for child in collection.children:
                new.children.link(child if absent.isdisjoint(child.all_objects) else stand_in(child))
        return stand_ins[collection]

    top = stand_in(source.collection)
    scene.collection.children.link(top)
    for layer in scene.view_layers:
        if layer.name in source.view_layers:
            _copy_flags(source.view_layers[layer.name].layer_collection, layer.layer_collection.children[-1])
    return top


def _copy_flags(original: LayerCollection, copy: LayerCollection) -> None:
    """Parents first: excluding one excludes all below it."""
    for before, after in zip(original.children, copy.children, strict=True):
        for flag in _LAYER_FLAGS:
            if getattr(after, flag) != getattr(before, flag):
                setattr(after, flag, getattr(before, flag))
        _copy_flags(before, after)


def stand_ins_of(scene: Scene) -> list[Collection]:
    return [collection for collection in scene.collection.children_recursive if has(collection, _STANDS_FOR)]


def add_helper(collection: Collection, name: str, data: ID, mark: Mark) -> Object:
    mark(data)
    mark(obj := bpy.data.objects.new(name, data))
    obj[HELPER] = True
    collection.objects.link(obj)
    return obj
