"""A copy of the user's scene that shares all of its objects, except those that the content leaves out."""

import bpy
from bpy.types import ID, Collection, LayerCollection, NodeTree, Object, Scene

from ..blender.context import current, sure
from ..blender.hierarchy import HELPER
from ..blender.scratch import claim, copy_of
from ..blender.shading import nodes_in
from ..blender.versions import compositor_slots, compositor_trees, strips
from .viewer_refs import left_out

_SIMULATED = {"CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID"}
_LAYER_FLAGS = ("exclude", "holdout", "indirect_only", "hide_viewport")
_BOUND = ("OUTPUT_FILE", "R_LAYERS")
STANDS_FOR = "curved_screen_stands_for"


def copy_scene(source: Scene, name: str) -> Scene:
    """Copies a scene's settings and sounds, and none of its objects, cameras or other strips."""
    scene = copy_of(source)
    _keep_rigid_bodies(scene)
    scene.name, scene.camera, top = name, None, sure(scene.collection)
    for obj in list(top.objects):
        top.objects.unlink(obj)
    for child in list(top.children):
        top.children.unlink(child)
    for marker in scene.timeline_markers:
        marker.camera = None
    for strip in strips(scene) if scene.sequence_editor else ():
        strip.mute |= strip.type != "SOUND"
    render = sure(scene.render)
    render.use_sequencer = render.use_border = render.use_multiview = False
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    for owner, slot in compositor_slots(scene):
        if tree := getattr(owner, slot):
            setattr(owner, slot, _own(tree))
    for tree in compositor_trees(scene):
        _adapt(tree, source, scene)
    return scene


def run_simulations(source: Scene, last: int) -> None:
    """Fills the caches up to a frame, as playing the scene would. A render of its copy only reads them."""
    modifiers = (modifier for obj in source.objects for modifier in obj.modifiers)
    world = source.rigidbody_world
    if not (world or any(each.type in _SIMULATED or getattr(each, "bakes", None) for each in modifiers)):
        return
    now, subframe = source.frame_current, source.frame_subframe
    first = min(source.frame_start, sure(world.point_cache).frame_start if world else 1)
    with current().temp_override(scene=source, view_layer=source.view_layers[0]):
        # Only the active dependency graph writes to the caches.
        current().evaluated_depsgraph_get()
        for frame in range(first, last + 1):
            source.frame_set(frame)
        source.frame_set(now, subframe=subframe)


def _keep_rigid_bodies(copy: Scene) -> None:
    """Marks the copy's cache as baked. Otherwise its first update would empty it."""
    if copy.rigidbody_world and not (cache := sure(copy.rigidbody_world.point_cache)).is_baked:
        with current().temp_override(scene=copy, point_cache=cache):
            bpy.ops.ptcache.bake_from_cache()


def _own(tree: NodeTree) -> NodeTree:
    copy = copy_of(tree)
    copy.use_fake_user = False
    return copy


def _adapt(tree: NodeTree, source: Scene, scene: Scene) -> None:
    """Keeps the compositor from reading the source scene, and from writing over the passes that it has saved."""
    for node in tree.nodes:
        group = getattr(node, "node_tree", None)
        if node.type == "OUTPUT_FILE":
            node.mute = True
        elif getattr(node, "scene", None) == source:
            layer = getattr(node, "layer", None)
            node.scene = scene  # type: ignore[attr-defined]
            if layer:
                node.layer = layer  # type: ignore[attr-defined]
        elif any(each.type in _BOUND for each in nodes_in(group)):
            node.node_tree = group = _own(sure(group))  # type: ignore[attr-defined]
            _adapt(group, source, scene)


def share_objects(scene: Scene, source: Scene, screen: Object) -> Collection:
    """Links the source's objects into our scene. A collection with something to leave out gets a stand-in."""
    absent = left_out(screen, source)
    stand_ins: dict[Collection, Collection] = {}

    def stand_in(collection: Collection) -> Collection:
        if collection not in stand_ins:
            new = stand_ins[collection] = claim(bpy.data.collections.new(f"{collection.name} (Content)"))
            new[HELPER], new[STANDS_FOR] = True, collection.name
            new.hide_render, new.hide_viewport = collection.hide_render, collection.hide_viewport
            for obj in collection.objects:
                if obj not in absent:
                    new.objects.link(obj)
            for child in collection.children:
                new.children.link(child if absent.isdisjoint(child.all_objects) else stand_in(child))
        return stand_ins[collection]

    top = stand_in(sure(source.collection))
    sure(scene.collection).children.link(top)
    for layer in scene.view_layers:
        if layer.name in source.view_layers:
            original = sure(source.view_layers[layer.name].layer_collection)
            _copy_flags(original, sure(layer.layer_collection).children[-1])
    return top


def _copy_flags(original: LayerCollection, copy: LayerCollection) -> None:
    """Copies the flags of a view layer's collections, parents first: excluding one excludes all below it."""
    for before, after in zip(original.children, copy.children, strict=True):
        for flag in _LAYER_FLAGS:
            if getattr(after, flag) != getattr(before, flag):
                setattr(after, flag, getattr(before, flag))
        _copy_flags(before, after)


def add_helper(collection: Collection, name: str, data: ID) -> Object:
    obj = claim(bpy.data.objects.new(name, data))
    obj[HELPER] = True
    collection.objects.link(obj)
    return obj
