"""How a source looks, and what hides it. An instance takes both from its instancer, so the copies must match."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import bpy
from bpy.types import BooleanModifier, Collection, Object, SpaceView3D, ViewLayer

from ..blender.context import RENDER_SETTINGS, refresh_view_layers, sure, windows
from ..blender.drivers import DriverSource, drive
from ..blender.hierarchy import collections_under
from ..blender.versions import fcurves

Layers = frozenset[ViewLayer]
_SWITCHES = tuple(name for name in RENDER_SETTINGS if name != "pass_index")
_READ_SWITCHES = attrgetter(*_SWITCHES)
_NAMES = {"color", *RENDER_SETTINGS}


class Look(NamedTuple):
    """An object's colour and render switches. Sources share their copies' empties only if these are the same."""

    switches: tuple[bool, ...]
    color: tuple[float, ...] = (1, 1, 1, 1)
    pass_index: int = 0
    # A source whose look is animated. Its copies follow it by drivers.
    animated: Object | None = None

    @classmethod
    def of(cls, obj: Object) -> "Look":
        animated = obj if _animated_paths(obj) else None
        return cls(_READ_SWITCHES(obj), tuple(obj.color), obj.pass_index, animated)  # type: ignore[arg-type]

    def give(self, copy: Object) -> None:
        wanted = _animated_paths(self.animated) if self.animated else set()
        drivers = copy.animation_data.drivers if copy.animation_data else ()
        present = {
            (d.data_path, d.array_index, d.driver.variables[0].targets[0].id) for d in drivers if d.driver
        }
        if present != {(*each, self.animated) for each in wanted}:
            copy.animation_data_clear()
            for name, index in sorted(wanted):
                path, part = (f"color[{index}]", index) if name == "color" else (name, -1)
                drive(copy, name, "", part, value=DriverSource(sure(self.animated), path))
        if (_READ_SWITCHES(copy), tuple(copy.color), copy.pass_index) != self[:3]:  # type: ignore[arg-type]
            copy.color, copy.pass_index = self.color, self.pass_index  # type: ignore[assignment]
            for name, value in zip(_SWITCHES, self.switches, strict=True):
                if getattr(copy, name) != value:
                    setattr(copy, name, value)


def _animated_paths(obj: Object) -> set[tuple[str, int]]:
    if not (animation := obj.animation_data):
        return set()
    curves = (*fcurves(obj), *animation.drivers)
    return {(curve.data_path, curve.array_index) for curve in curves if curve.data_path in _NAMES}


def view_layers() -> list[ViewLayer]:
    """Lists the view layers of all scenes, each brought up to date."""
    for scene in bpy.data.scenes:
        # Until then, `layer.objects` may list what has been deleted.
        refresh_view_layers(scene)
    return [layer for scene in bpy.data.scenes for layer in scene.view_layers]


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


def rendered_collections(layers: Iterable[ViewLayer]) -> set[Collection]:
    """Finds the collections that one of these view layers renders."""
    found = [sure(layer.layer_collection) for layer in layers]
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
