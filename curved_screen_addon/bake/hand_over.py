"""Puts results in the places of their sources: in every collection, and wherever something points at a source."""

from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import ExitStack

import bpy
from bpy.types import ID, Collection, Curve, Object

from ..blender.checks import has
from ..blender.context import current, refresh_view_layers, sure
from ..blender.hierarchy import takes_objects
from ..blender.pointers import Pointer, pointers, users_of
from ..blender.scratch import change
from .geometry import key_of
from .motion import DrivingSetting, rides_on_data
from .results import Results

_PATH_USERS = ("FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "CURVE")


class Memberships:
    """The collections that the sources are in, and the view layers that hide them."""

    def __init__(self, sources: list[Object]) -> None:
        wanted = set(sources)
        self._collections: dict[Object, list[Collection]] = defaultdict(list)
        everywhere = (*bpy.data.collections, *(sure(scene.collection) for scene in bpy.data.scenes))
        for collection in filter(takes_objects, everywhere):
            for obj in wanted.intersection(collection.objects):
                self._collections[obj].append(collection)
        for scene in bpy.data.scenes:
            refresh_view_layers(scene)
        layers = [layer for scene in bpy.data.scenes if not scene.library for layer in scene.view_layers]
        self._hidden = [(layer, obj) for layer in layers for obj in sources if obj.hide_get(view_layer=layer)]

    def pass_on(self, made: Mapping[Object, list[Object]]) -> None:
        """Links and hides the objects that were made of each source as it is. It may be among them itself."""
        source_of = {obj: source for source, objects in made.items() for obj in objects if obj != source}
        for obj, source in source_of.items():
            for collection in self._collections[source] or [sure(current().scene.collection)]:
                # Blender puts the copy of a rigid body in its world itself.
                if not (obj.rigid_body and obj.name in collection.objects):
                    collection.objects.link(obj)
        for collection in {each for found in self._collections.values() for each in found}:
            members = zip(collection.objects, collection.collection_objects, strict=True)
            links = {obj: sure(member.light_linking) for obj, member in members}
            for obj, link in links.items():
                if source_of.get(obj) in links and links[source_of[obj]].link_state != link.link_state:
                    link.link_state = links[source_of[obj]].link_state
        for scene in bpy.data.scenes:
            refresh_view_layers(scene)
        for layer, source in self._hidden:
            for obj in made.get(source, ()):
                if obj.name in layer.objects:
                    obj.hide_set(True, view_layer=layer)


class References:
    """All that points at the sources before a bake."""

    def __init__(self, sources: set[Object]) -> None:
        self._sources = sources
        # In the order of their names, which the numbers of the baked settings follow.
        users = sorted(users_of(sources), key=lambda user: user.name_full)
        by_user = {user: [each for each in pointers(user) if each.target in sources] for user in users}
        found = [pointer for own in by_user.values() for pointer in own]
        self._users = {user for user, own in by_user.items() if own}
        self._pointers = [pointer for pointer in found if not self._drives_a_modifier(pointer)]

    def settings(self) -> list[DrivingSetting]:
        """Returns the settings of the sources' modifiers that drivers read."""
        return [(each.target, each.owner.data_path) for each in self._pointers if _reads_setting(each)]

    def paths(self) -> set[Object]:
        """Returns the sources that something needs as curves."""
        return {each.target for each in self._pointers if _needs_curve(each, self._sources)}

    def needed_origins(self, baked: set[Object]) -> set[Object]:
        """Returns the sources whose origins something depends on, other than children that are baked too."""
        return {each.target for each in self._pointers if each.key != "parent" or each.owner not in baked}

    def hand_over(self, results: Results, paths: set[Object], undo: ExitStack) -> None:
        """Points at each result what pointed at its source (a hidden source aside), until `undo` unwinds."""
        hidden, settings = {each for each, obj in results.of.items() if obj != each}, results.motion.settings
        if not (hidden or settings):
            return
        own = _with_data(set(results.of.values()))
        for block in own | (self._users - _with_data(hidden)):
            for pointer in list(pointers(block)):
                source = results.source_of.get(pointer.target, pointer.target)
                if pointer.target in paths and _needs_curve(pointer, results.source_of):
                    continue
                if not pointer.reads_a_modifier:
                    if pointer.target in hidden:
                        undo.callback(pointer.aim, source)
                        pointer.aim(results.of[source])
                elif (source, pointer.owner.data_path) in settings and (block in own or source not in hidden):
                    path = _keyed_property(results, (source, pointer.owner.data_path))
                    change(undo, pointer.owner, id=results.of[source], data_path=path)

    def _drives_a_modifier(self, pointer: Pointer) -> bool:
        """Whether it is in a driver of a source's modifier, which goes with the modifier."""
        user = pointer.owner.id_data
        curves = user.animation_data.drivers if user in self._sources and user.animation_data else ()
        return any(
            pointer.owner in variable.targets[:]
            for curve in curves
            if curve.data_path.startswith("modifiers[")
            for variable in curve.driver.variables
        )


def _with_data(objects: set[Object]) -> set[ID]:
    return {block for obj in objects for block in (obj, obj.data, key_of(obj)) if block}


def _keyed_property(results: Results, setting: DrivingSetting) -> str:
    """Gives the result a custom property with the values of its source's setting, and returns its data path."""
    settings, obj = results.motion.settings, results.of[setting[0]]
    name = f"Setting {list(settings).index(setting) + 1}"
    if not has(obj, name):
        obj[name] = float(settings[setting][0])
        results.samples[obj][f'["{name}"]'] = settings[setting]
    return f'["{name}"]'


def _needs_curve(pointer: Pointer, baked: Container[Object]) -> bool:
    if pointer.key == "parent":
        return pointer.owner not in baked and rides_on_data(pointer.owner) and pointer.target.type == "CURVE"
    is_user = not isinstance(pointer.owner, ID) and getattr(pointer.owner, "type", "") in _PATH_USERS
    return is_user or isinstance(pointer.owner, Curve)


def _reads_setting(pointer: Pointer) -> bool:
    if not pointer.reads_a_modifier:
        return False
    try:
        return isinstance(pointer.owner.id.path_resolve(pointer.owner.data_path), int | float)
    except ValueError:
        # The driver was broken before.
        return False
