"""A copy of the user's scene that shares all of its objects, except those that the content leaves out."""

from collections.abc import Callable
from typing import Any

import bpy

from ..host.scene import HELPER
from ..host.versions.render import compositor_slots, strips
from .links import left_out

# Is given each data-block as it is made.
Mark = Callable[[Any], Any]
_LAYER_FLAGS = ("exclude", "holdout", "indirect_only", "hide_viewport")
_STANDS_FOR = "curved_screen_stands_for"


def copy_scene(source: Any, name: str, mark: Mark) -> Any:
    """With the source's settings and none of its objects, cameras or strips but sounds."""
    scene = mark(source.copy())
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
        setattr(owner, slot, _repointed(getattr(owner, slot), source, scene, mark))
    return scene


def _repointed(tree: Any, source: Any, scene: Any, mark: Mark) -> Any:
    """A shared compositor group would go on reading the source scene, through the source's camera."""
    if not tree:
        return None
    tree = mark(tree.copy())
    tree.use_fake_user = False
    for node in tree.nodes:
        if getattr(node, "scene", None) == source:
            layer = getattr(node, "layer", None)
            node.scene = scene
            if layer:
                node.layer = layer
    return tree


def share_objects(scene: Any, source: Any, screen: Any, mark: Mark) -> Any:
    """Visibility is the same in all scenes, so each collection that holds something to leave out gets a stand-in."""
    absent = left_out(screen, source)
    stand_ins: dict[Any, Any] = {}

    def stand_in(collection: Any) -> Any:
        if collection not in stand_ins:
            new = stand_ins[collection] = mark(bpy.data.collections.new(f"{collection.name} (Content)"))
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


def _copy_flags(original: Any, copy: Any) -> None:
    """Parents first: excluding one excludes all below it."""
    for before, after in zip(original.children, copy.children, strict=True):
        for flag in _LAYER_FLAGS:
            if getattr(after, flag) != getattr(before, flag):
                setattr(after, flag, getattr(before, flag))
        _copy_flags(before, after)


def stand_ins_of(scene: Any) -> list[Any]:
    return [collection for collection in scene.collection.children_recursive if _STANDS_FOR in collection]


def add_helper(collection: Any, name: str, data: Any, mark: Mark) -> Any:
    obj = mark(bpy.data.objects.new(name, mark(data)))
    obj[HELPER] = True
    collection.objects.link(obj)
    return obj
