"""Makes the objects of a sketch: a root, an empty for each mirror plane, and the strokes by layer."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..core.arrays import Array
from ..core.tilt.planes import Plane
from ..core.tilt.reader import TiltFile
from ..core.tilt.strokes import Strokes
from ..host.scene import metres_per_unit
from ..host.versions.curves import grease_pencils
from ..mirror.mirror import mirror_children
from ..nodes.modifier import Inputs
from .groups import MATERIALS, REPLAY, STROKES
from .materials import pencil_material, stroke_material
from .settings import FOUND, Found, Sketch, follow, follow_root, stored_on
from .stroke_data import BRUSH_GUIDS, Part, fill_curves, fill_grease_pencil


class Builder:
    """Whatever it makes, it also tells `undo` how to remove."""

    def __init__(
        self, file: TiltFile, strokes: Strokes, planes: list[Plane], grease_pencil: bool, undo: ExitStack
    ) -> None:
        self.file, self.strokes, self.grease_pencil, self.undo = file, strokes, grease_pencil, undo
        self.planes = planes
        context: Any = bpy.context
        self.scene = context.scene
        self.units_per_metre = 1 / metres_per_unit()
        self.home = _active_collection()
        if len(planes) > 1:
            # One click then folds away the helpers of all its mirrors.
            self.home = self._collection(file.name)
        self.layers = {index: file.layers[index] for index in np.unique(strokes.layers).tolist()}
        has_layers = len(self.layers) > 1 or not all(layer.visible for layer in self.layers.values())
        self.collections = {
            i: self._collection(layer.name, layer.visible) for i, layer in self.layers.items() if has_layers
        }
        self.root = self._empty(file.name, None, "PLAIN_AXES")

    def build(self, settings: dict[str, object], progress: Callable[[float], None]) -> Any:
        planes, is_single = self.planes, np.ones(len(self.strokes.counts), bool)
        for plane in planes:
            is_single[plane.kept] = is_single[plane.dropped] = False
        pairs, hidden = (
            sum(len(plane.kept) for plane in planes),
            sum(not x.visible for x in self.layers.values()),
        )
        self.root[FOUND] = list(Found(len(is_single), pairs, len(planes), hidden))
        stored_on(self.root).update({Sketch.setting(name).label: value for name, value in settings.items()})

        self._add_strokes(np.flatnonzero(is_single), self.root, Matrix())
        parents = []
        for number, plane in enumerate(planes, 1):
            progress(number / (len(planes) + 1))
            parent, pose = self._empty(f"{self.root.name} Plane {number}", self.root, "ARROWS"), _pose(plane)
            parent.location = pose.translation * self.units_per_metre
            parent.rotation_euler = pose.to_euler()
            # The pose as Blender has rounded it.
            pose = Matrix.Translation(plane.point.tolist()) @ parent.rotation_euler.to_matrix().to_4x4()
            self._add_strokes(np.sort(plane.kept), parent, pose)
            parents.append(parent)
        for parent in parents:
            self.undo.callback(mirror_children(parent, axes="X").remove)
        return self.root

    def _add_strokes(self, chosen: Array, parent: Any, pose: Matrix) -> None:
        layers = self.strokes.layers[chosen]
        for index in np.unique(layers).tolist():
            layer_name = self.layers[index].name
            name = f"{parent.name} {layer_name if self.collections else 'Strokes'}"
            part = Part(self.strokes, chosen[layers == index], pose, self.units_per_metre)
            blocks = grease_pencils() if self.grease_pencil else bpy.data.hair_curves
            data: Any = self._made(blocks, name)
            data[BRUSH_GUIDS] = self.file.brushes
            obj = self._object(name, data, parent, self.collections.get(index, self.home))
            if self.grease_pencil:
                fill_grease_pencil(
                    data, part, layer_name, min(self.scene.frame_start, self.scene.frame_current)
                )
                data.materials.append(pencil_material())
                lights = data.layers[0].path_from_id("use_lights")
                follow(data, lights, self.root, "Shading", "value == 1")
                inputs = Inputs.add(obj, REPLAY, {})
            else:
                fill_curves(data, part)
                materials = {port.name: stroke_material(shading) for shading, port in MATERIALS.items()}
                inputs = Inputs.add(obj, STROKES, materials)
            follow_root(inputs, self.root)

    def _collection(self, name: str, is_visible: bool = True) -> Any:
        collection = self._made(bpy.data.collections, name)
        collection.hide_viewport = collection.hide_render = not is_visible
        self.home.children.link(collection)
        return collection

    def _empty(self, name: str, parent: Any, display: str) -> Any:
        empty = self._object(name, None, parent, self.home)
        empty.empty_display_type, empty.empty_display_size = display, 0.2 * self.units_per_metre
        return empty

    def _object(self, name: str, data: Any, parent: Any, collection: Any) -> Any:
        obj = self._made(bpy.data.objects, name, data)
        obj.parent = parent
        collection.objects.link(obj)
        return obj

    def _made(self, blocks: Any, *arguments: Any) -> Any:
        block = blocks.new(*arguments)
        self.undo.callback(blocks.remove, block)
        return block


def _active_collection() -> Any:
    """The active collection, unless it can't take objects or wouldn't show them."""
    context: Any = bpy.context
    active = context.view_layer.active_layer_collection
    collection = active.collection
    is_ours = any(name.startswith("curved_screen_") for name in collection.keys())  # noqa: SIM118
    if collection.library or collection.override_library or is_ours or not active.is_visible:
        return context.scene.collection
    return collection


def _pose(plane: Plane) -> Matrix:
    """X is the plane's normal, and Z is as near to up as it can be."""
    turn = Vector(plane.normal.tolist()).to_track_quat("X", "Z")
    return Matrix.Translation(plane.point.tolist()) @ turn.to_matrix().to_4x4()
