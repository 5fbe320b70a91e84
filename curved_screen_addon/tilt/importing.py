"""From .tilt files to sketches: a root, an empty for each mirror plane, and the strokes by layer."""

from collections.abc import Callable, Sequence

import bpy
import numpy as np
from bpy.types import ID, Collection, Object
from mathutils import Matrix, Vector

from ..blender.checks import has
from ..blender.context import current, metres_per_unit, progress
from ..blender.drivers import drive
from ..blender.files import FilePath, absolute_path
from ..blender.handlers import paused
from ..blender.hierarchy import active_collection, new_object
from ..blender.scratch import claim, copy_of, rollback
from ..blender.ui import counted
from ..blender.versions import grease_pencils
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag
from ..core.tilt.planes import Plane, find_planes
from ..core.tilt.reader import TiltFile, read_tilt
from ..core.tilt.strokes import Strokes, camera_of, strokes_of
from ..mirror.mirror import start_mirror
from ..nodes.modifier import Inputs
from .groups import DRAWN_THICKNESS, FRAME, MATERIALS, REPLAY, STROKES
from .materials import STROKE_MATERIALS, pencil_material
from .settings import FOUND, NOT_IMPORTED, Found, Sketch, follow, follow_root, stored_on
from .stroke_data import BRUSH_GUIDS, StrokePart, fill_curves, fill_grease_pencil

# The file doesn't hold it. This frames the samples as their thumbnails do.
_THUMBNAIL_ANGLE = np.radians(80)


def import_tilt(
    filepath: FilePath | Sequence[FilePath],
    recover_mirrors: bool = True,
    shape: str = "BRUSH",
    shading: str = "BRUSH",
    grease_pencil: bool = False,
    *,
    camera: bool = False,
    glow: float = 1,
) -> Object | list[Object]:
    """Imports a sketch and returns its root, or a list of them for a list. If one file is bad, none comes in."""
    checked_flag("recover_mirrors", recover_mirrors)
    checked_flag("camera", camera)
    values = {"reveal": 1, "width": 1, "shape": shape, "shading": shading, "glow": glow}
    settings = {name: Sketch.setting(name).checked(value) for name, value in values.items()}
    if checked_flag("grease_pencil", grease_pencil):
        del settings["shape"], settings["glow"]
    if (scene := current().scene).library:
        raise CurvedScreenError(f'The scene "{scene.name}" is linked from another file')
    many = filepath if isinstance(filepath, list | tuple) else None
    paths = [absolute_path(each) for each in ([filepath] if many is None else many)]

    roots: list[Object] = []
    with progress() as show, rollback(), paused():
        files = [read_tilt(path) for path in paths]

        def report(share: float) -> None:
            show((len(roots) + share) / len(files))

        for file in files:
            report(0.1)
            strokes = strokes_of(file)
            report(0.4)
            planes = find_planes(strokes) if recover_mirrors else []
            report(0.7)
            builder = SketchBuilder(file, strokes, planes, grease_pencil=grease_pencil)
            roots.append(builder.build(settings, lambda share: report(0.7 + 0.3 * share)))
            if camera and (pose := camera_of(file)) is not None:
                builder.add_camera(pose)
    return roots[0] if many is None else roots


def summary(root: Object) -> str:
    found = Sketch(root).found
    text = f'"{root.name}": {counted(found.strokes, "stroke")}, {counted(found.planes, "mirror plane")}'
    if found.pairs:
        text += f" with {counted(found.pairs, 'pair')}"
    if found.hidden_layers:
        text += f", {counted(found.hidden_layers, 'hidden layer')}"
    return f"{text}, without its {root[NOT_IMPORTED]}" if has(root, NOT_IMPORTED) else text


class SketchBuilder:
    def __init__(self, file: TiltFile, strokes: Strokes, planes: list[Plane], *, grease_pencil: bool) -> None:
        self.file, self.strokes, self.planes, self.grease_pencil = file, strokes, planes, grease_pencil
        self.scene = current().scene
        self.units_per_metre = 1 / metres_per_unit()
        self.collection = active_collection()
        if len(planes) > 1:
            # One click then folds away the copies of all its mirrors.
            self.collection = self._new_collection(file.name)
        self.layers = {index: file.layers[index] for index in np.unique(strokes.layers).tolist()}
        has_layers = len(self.layers) > 1 or not all(layer.visible for layer in self.layers.values())
        self.layer_collections = {
            i: self._new_collection(layer.name, is_visible=layer.visible)
            for i, layer in self.layers.items()
            if has_layers
        }
        self.root = self._empty(file.name, None)
        self._first: Object | None = None

    def build(self, settings: dict[str, object], report: Callable[[float], None]) -> Object:
        planes, is_single = self.planes, np.ones(len(self.strokes.counts), bool)
        for plane in planes:
            is_single[plane.kept] = is_single[plane.dropped] = False
        pairs = sum(len(plane.kept) for plane in planes)
        hidden = sum(not layer.visible for layer in self.layers.values())
        self.root[FOUND] = list(Found(len(is_single), pairs, len(planes), hidden))
        if self.file.left_out:
            self.root[NOT_IMPORTED] = " and ".join(self.file.left_out)
        stored_on(self.root).update({Sketch.setting(name).label: value for name, value in settings.items()})

        self._add_strokes(np.flatnonzero(is_single), self.root, Matrix())
        for number, plane in enumerate(planes, 1):
            report(number / (len(planes) + 1))
            parent, pose = self._empty(f"Plane {number} of {self.root.name}", self.root), _pose(plane)
            parent.location = pose.translation * self.units_per_metre
            parent.rotation_euler = pose.to_euler()
            # The pose as Blender has rounded it.
            pose = Matrix.Translation(plane.point.tolist()) @ parent.rotation_euler.to_matrix().to_4x4()
            self._add_strokes(np.sort(plane.kept), parent, pose)
            start_mirror(parent)
        return self.root

    def add_camera(self, pose: Array) -> None:
        """Adds the camera that took the sketch's thumbnail. It becomes the scene's if that has none."""
        name = f"{self.root.name} Camera"
        lens = claim(bpy.data.cameras.new(name))
        lens.sensor_fit, lens.display_size = "VERTICAL", 0.2 * self.units_per_metre
        lens.angle_y = _THUMBNAIL_ANGLE
        lens.clip_start, lens.clip_end = 0.02 * self.units_per_metre, 1000 * self.units_per_metre
        camera = new_object(name, lens, [self.collection])
        camera.parent, camera.matrix_basis = self.root, Matrix(pose.tolist())
        camera.location *= self.units_per_metre
        self.scene.camera = self.scene.camera or camera

    def _add_strokes(self, chosen: Array, parent: Object, pose: Matrix) -> None:
        layers = self.strokes.layers[chosen]
        for index in np.unique(layers).tolist():
            layer_name = self.layers[index].name
            name = f"{parent.name} {layer_name if self.layer_collections else 'Strokes'}"
            part = StrokePart(
                self.strokes, chosen[layers == index], pose, self.units_per_metre, self.file.frames > 1
            )
            data = claim((grease_pencils() if self.grease_pencil else bpy.data.hair_curves).new(name))
            data[BRUSH_GUIDS] = self.file.brushes
            obj = self._stroke_object(name, data)
            obj.parent = parent
            self.layer_collections.get(index, self.collection).objects.link(obj)
            if self.grease_pencil:
                layer = fill_grease_pencil(
                    data, part, layer_name, min(self.scene.frame_start, self.scene.frame_current)
                )
                data.materials.append(pencil_material())
                follow(data, layer.path_from_id("use_lights"), self.root, "Shading", "value == 1")
            else:
                fill_curves(data, part)

    def _stroke_object(self, name: str, data: ID) -> Object:
        """Makes an object, as a copy of the first: setting up a modifier makes Blender search the whole file."""
        if self._first:
            obj = copy_of(self._first)
            obj.name, obj.data = name, data  # type: ignore[assignment]
            return obj
        obj = self._first = claim(bpy.data.objects.new(name, data))
        if self.grease_pencil:
            inputs = Inputs.add(obj, REPLAY, {})
        else:
            materials = {spec.name: STROKE_MATERIALS[shading].ensure() for shading, spec in MATERIALS.items()}
            radius = float(np.median(self.strokes.radii[self.strokes.starts + self.strokes.counts // 2]))
            inputs = Inputs.add(
                obj, STROKES, {**materials, DRAWN_THICKNESS.name: 2 * radius * self.units_per_metre}
            )
        follow_root(inputs, self.root)
        if (frames := self.file.frames) > 1:
            since = f"(frame - {self.scene.frame_start})"
            drive(obj, inputs.path(FRAME.name), f"floor({since} - floor({since} / {frames}) * {frames})")
        return obj

    def _new_collection(self, name: str, *, is_visible: bool = True) -> Collection:
        collection = claim(bpy.data.collections.new(name))
        collection.hide_viewport = collection.hide_render = not is_visible
        self.collection.children.link(collection)
        return collection

    def _empty(self, name: str, parent: Object | None) -> Object:
        empty = new_object(name, None, [self.collection])
        empty.parent, empty.empty_display_size = parent, 0.2 * self.units_per_metre
        empty.empty_display_type = "ARROWS" if parent else "PLAIN_AXES"
        return empty


def _pose(plane: Plane) -> Matrix:
    """Returns a plane's matrix. X is the plane's normal, and Z is as near to up as it can be."""
    turn = Vector(plane.normal.tolist()).to_track_quat("X", "Z")
    return Matrix.Translation(plane.point.tolist()) @ turn.to_matrix().to_4x4()
