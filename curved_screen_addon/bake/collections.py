"""Puts results wherever their sources are: in every scene, collection and light link."""

from collections import defaultdict
from collections.abc import Mapping

import bpy
from bpy.types import Collection, Object

from ..blender.context import current, refresh_view_layers
from ..blender.hierarchy import takes_objects


class Homes:
    """Where the sources are, read in one pass."""

    def __init__(self, sources: list[Object]) -> None:
        wanted = set(sources)
        self.of: dict[Object, list[Collection]] = defaultdict(list)
        for home in filter(
            takes_objects, (*bpy.data.collections, *(each.collection for each in bpy.data.scenes))
        ):
            for obj in wanted.intersection(home.objects):
                self.of[obj].append(home)
        for scene in bpy.data.scenes:
            refresh_view_layers(scene)
        self.layers = [layer for scene in bpy.data.scenes if not scene.library for layer in scene.view_layers]
        self.eyed = [
            (layer, obj) for layer in self.layers for obj in sources if obj.hide_get(view_layer=layer)
        ]

    def take_in(self, made: Mapping[Object, list[Object]]) -> None:
        """`made` has the objects of each source, which may be among them itself."""
        source_of = {obj: source for source, objects in made.items() for obj in objects if obj != source}
        for obj, source in source_of.items():
            for home in self.of[source] or [current().scene.collection]:
                # Blender puts the copy of a rigid body in its world itself.
                if not (obj.rigid_body and obj.name in home.objects):
                    home.objects.link(obj)
        for home in {home for homes in self.of.values() for home in homes}:
            links = {
                obj: each.light_linking
                for obj, each in zip(home.objects, home.collection_objects, strict=True)
            }
            for obj, link in links.items():
                if source_of.get(obj) in links and links[source_of[obj]].link_state != link.link_state:
                    link.link_state = links[source_of[obj]].link_state
        for scene in bpy.data.scenes:
            refresh_view_layers(scene)
        for layer, source in self.eyed:
            for obj in made.get(source, ()):
                if obj.name in layer.objects:
                    obj.hide_set(True, view_layer=layer)
