"""What hides the sources. An instance takes no notice of some of it, so the copies are hidden to match."""

import bpy
from bpy.types import BooleanModifier, Collection, Object, SpaceView3D, ViewLayer

from ..blender.context import sure, windows
from ..blender.hierarchy import collections_under

Layers = frozenset[ViewLayer]


def view_layers() -> list[ViewLayer]:
    """Lists the view layers of all scenes, each brought up to date."""
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    for layer in layers:
        # Until this is read, `layer.objects` may list what has been deleted.
        _ = layer.objects.active
    return layers


def hidden_by_the_eye(objects: list[Object], layers: list[ViewLayer]) -> dict[Object, Layers]:
    """Finds the view layers in which each of these objects is hidden."""
    hidden_in: dict[Object, Layers] = {}
    for layer in layers:
        for obj in objects:
            if obj.hide_get(view_layer=layer):
                hidden_in[obj] = hidden_in.get(obj, frozenset()) | {layer}
    return hidden_in


def local_views() -> list[tuple[SpaceView3D, ViewLayer]]:
    """Lists the 3D views that are in Local View, each with the view layer that it shows."""
    return [
        (space, window.view_layer)
        for window in windows()
        for area in getattr(window.screen, "areas", ())
        if isinstance(space := area.spaces.active, SpaceView3D) and space.local_view and window.view_layer
    ]


def rendered_collections() -> set[Collection]:
    """Finds the collections that some view layer renders."""
    found = [sure(layer.layer_collection) for layer in view_layers()]
    for node in found:
        found += [child for child in node.children if not sure(child.collection).hide_render]
    return {sure(node.collection) for node in found if not node.exclude}


def cutter_collections() -> set[Collection]:
    """Finds the collections that a Boolean cuts with. It stops working if they hold anything but meshes."""
    return {
        collection
        for obj in bpy.data.objects
        for modifier in obj.modifiers or ()
        if isinstance(modifier, BooleanModifier)
        and modifier.operand_type == "COLLECTION"
        and modifier.collection
        for collection in collections_under(modifier.collection)
    }
