"""Makes the objects. Each starts as its whole source, and only what was ours is changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, Action, Material, Mesh, Object, TextCurve
from mathutils import Matrix

from ..blender.baked import SWITCHES
from ..blender.checks import has, is_local
from ..blender.context import RENDER_SETTINGS, WINDOW, current, sure
from ..blender.drivers import DriverSource, drive
from ..blender.evaluation import forget_us, selecting
from ..blender.hierarchy import OURS
from ..blender.pointers import remove_modifier
from ..blender.scratch import claim, copy_of
from ..blender.versions import all_curves, key_as_one_clip, players
from ..core.arrays import Array, has_shear
from ..deform.attachment.rigid import unpin
from ..mirror.settings import LEFT_OUT
from . import animation, pencil, replay
from .geometry import EvaluatedGeometry, close_tube, has_generated, key_of, shapes_geometry
from .materials import assign_display_materials
from .motion import Poses, own_parent
from .shapes import SampledShape
from .snapshot import Snapshot
from .timeline import in_sight

_MOVERS = (*animation.TRANSFORMS, "constraints[", "rigid_body")
_CURVE_TYPES = ("CURVE", "FONT", "SURFACE")


@dataclass(frozen=True, kw_only=True)
class BakeOptions:
    replace: bool
    shape_keys: bool
    join: bool
    bisect: bool
    merge_distance: float | None = None


class Outcome(NamedTuple):
    """What a bake has made, and what is to become of its sources."""

    objects: list[Object]
    # The sources to hide, each with the objects that were made of it.
    hidden: dict[Object, list[Object]]
    # The sources to remove, since a joined mesh holds all of them.
    merged: set[Object]


class Results:
    """The plain objects of a snapshot. `made` has each source's; the first stands in its place, or is the source."""

    def __init__(
        self, snapshot: Snapshot, replaced: Collection[Object] = (), *, for_export: bool = False
    ) -> None:
        self.for_export = for_export
        self.snapshot, self.motion, self.frames = snapshot, snapshot.motion, sure(snapshot.frames)
        assign_display_materials(snapshot.shapes, in_place=bool(replaced))
        self.of = {each: each if each in replaced else _twin(each) for each in snapshot.hierarchy.sources}
        self.made = {source: [obj] for source, obj in self.of.items()}
        self.source_of = {obj: source for source, obj in self.of.items()}
        # The values that `write_keys` will key on each data-block, by data path.
        self.samples: dict[ID, dict[str, Array]] = defaultdict(dict)
        self._actions: dict[Action, Action] = {}
        self._fill(snapshot.shapes)
        for source, poses in self.motion.spaces.items():
            self._reparent(source, poses)

    def add(self, source: Object, obj: Object) -> Object:
        self.made[source].append(obj)
        self.source_of[obj] = source
        return obj

    def _fill(self, shapes: dict[Object, SampledShape]) -> None:
        """Gives each result the shape that was read."""
        own_copy: Any = cache(copy_of)
        keys = {source: key_of(source) for source in shapes}
        for source, obj in self.of.items():
            # An edit of a result must leave its source alone.
            if obj != source:
                if obj.data and source not in shapes:
                    obj.data = own_copy(obj.data)
                for system in obj.particle_systems:
                    system.settings = copy_of(system.settings)
                animation.own_actions(obj, self._actions)
            unpin(obj)
        reveals = {each: replay.lift_reveal(self.of[each]) for each in shapes if shapes[each].is_revealed}
        meshes = [source for source, shape in shapes.items() if isinstance(shape.data, Mesh)]
        for source in meshes:
            _finish_mesh(source, shapes[source])
        _convert([self.of[source] for source in meshes if source.type != "MESH"])
        for source, obj in self.of.items():
            if source in shapes:
                self._shape(source, shapes[source], keys[source])
            for block in (obj.data, key_of(obj)) if obj != source else ():
                animation.own_actions(block, self._actions)
            if source in reveals:
                replay.add_reveal(obj, *reveals[source])
            forget_settings(obj)
            _drop_stale_curves(obj)

    def _reparent(self, source: Object, poses: Poses) -> None:
        """Takes a result off the helper or the data that carried it. Its own keyframes and constraints go on."""
        obj, parent = self.of[source], own_parent(source)
        scale = Matrix.Diagonal((*self.snapshot.worlds[parent].to_scale()[:], 1)) if parent else Matrix()
        parent = parent and self.of.get(parent, parent)
        if _is_sheared(poses) and not _is_sheared([scale @ poses[0]]):
            parent = self._empty(source, "Scale", parent)
            parent.matrix_basis, poses = scale.inverted(), [scale @ pose for pose in poses]
        is_carried = len(poses) > 1 and animation.moves(obj)
        if is_carried:
            parent = self._empty(source, "Seat", parent)
            self.follow(parent, poses)
        obj.parent, obj.parent_type = parent, "OBJECT"
        obj.matrix_parent_inverse = poses[0] if len(poses) == 1 else Matrix()
        if len(poses) > 1 and not is_carried:
            self.follow(obj, [pose @ obj.matrix_basis for pose in poses])

    def follow(self, obj: Object, poses: list[Matrix]) -> None:
        """Gives a result these poses, in place of whatever moved it."""
        if len(poses) > 1 and _is_sheared(poses):
            carrier = self._empty(self.source_of[obj], "Shear", obj.parent)
            carrier.matrix_parent_inverse, obj.parent = obj.matrix_parent_inverse.copy(), carrier
            obj.matrix_parent_inverse = Matrix()
            stretches, poses = animation.without_shear(poses)
            self.follow(carrier, stretches)
        elif _is_sheared(poses):
            # Only a parent inverse holds a shear, and only under a parent.
            if not obj.parent:
                obj.parent = self._empty(self.source_of[obj], "Origin", None)
            obj.matrix_parent_inverse, poses = obj.matrix_parent_inverse @ poses[0], [Matrix()]
        obj.constraints.clear()
        animation.drop_curves(obj, lambda path: path.startswith(_MOVERS))
        obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
        obj.delta_rotation_quaternion = (1, 0, 0, 0)
        if len(poses) > 1:
            if obj.rotation_mode == "AXIS_ANGLE":
                obj.rotation_mode = "QUATERNION"
            self.samples[obj] |= animation.path_samples(obj, poses)
        obj.matrix_basis = poses[0]

    def follow_all(self, parents: Mapping[Object, Object | None]) -> None:
        """Gives the result of each source the poses that the snapshot has followed it to, in this parent's space."""
        for source, parent in parents.items():
            obj = self.of[source]
            obj.parent, obj.parent_type = parent and self.of.get(parent, parent), "OBJECT"
            obj.matrix_parent_inverse = Matrix()
            self.follow(obj, self.motion.followed[source])

    def write_keys(self, name: str) -> None:
        for block, samples in self.samples.items():
            if any(sure(player.action).users > 1 for player in players(block)):
                animation.own_actions(block, {})
            if self.for_export:
                animation.key_clips(block, samples, self.frames)
        if not self.for_export:
            # With the motion that the root has already.
            played = next(iter(self.of.values())).animation_data
            action = played.action if played and played.action and is_local(played.action) else None
            writers = {
                block: partial(animation.key_samples, block, samples, self.frames)
                for block, samples in self.samples.items()
            }
            key_as_one_clip(f"{name} Curve", writers, action)
        self.samples.clear()

    def _shape(self, source: Object, shape: SampledShape, key: ID | None) -> None:
        obj = self.of[source]
        stays_a_drawing = obj.type == "GREASEPENCIL" and not isinstance(shape.data, Mesh)
        applied = pencil.applied_modifiers(obj) if stays_a_drawing else filter(shapes_geometry, obj.modifiers)
        for modifier in list(applied):
            remove_modifier(obj, modifier)
        if shape.own:
            obj.data = shape.own.data  # type: ignore[assignment]
            assign(obj, shape.own.materials)
        else:
            obj.instance_type, obj.instance_collection = "NONE", None
        if shape.frame_meshes:
            replay.add_frame_meshes(obj, shape.frame_meshes, self.frames[0])
        if shape.keys or shape.morph:
            self._add_shape_keys(obj, shape, key)
        elif getattr(obj.data, "texco_mesh", None):
            # Blender ignores the texture mesh of a mesh that nothing deforms.
            obj.shape_key_add(name="Basis", from_mix=False)
        for geometry in shape.instances:
            self._instance(source, geometry)

    def _add_shape_keys(self, obj: Object, shape: SampledShape, key: ID | None) -> None:
        active = obj.active_shape_key_index
        for index, block in enumerate(animation.add_shape_keys(obj, key, shape)):
            weights = sure(shape.morph).weights[:, index]
            block.value = weights[0]
            if len(weights) > 1:
                self.samples[sure(key_of(obj))][block.path_from_id("value")] = weights
        obj.active_shape_key_index = active

    def _instance(self, source: Object, geometry: EvaluatedGeometry) -> None:
        parent, origin = self.of[source], geometry.origin
        obj = self.add(source, claim(bpy.data.objects.new(f"{origin.name} Baked", geometry.data)))
        obj.parent, obj.matrix_parent_inverse, obj.color = parent, geometry.matrix, origin.color
        assign(obj, geometry.materials)
        for name in (*RENDER_SETTINGS, *SWITCHES):
            # What either of them hides stays hidden.
            choose = min if name.startswith("visible_") else max
            if (value := choose(getattr(each, name) for each in (origin, source))) != getattr(obj, name):
                setattr(obj, name, value)
        for name in sorted({each.data_path for each in all_curves(parent)}.intersection(SWITCHES)):
            drive(obj, name, hidden=DriverSource(parent, name))

    def _empty(self, source: Object, role: str, parent: Object | None) -> Object:
        obj = self.add(source, claim(bpy.data.objects.new(f"{source.name} {role}", None)))
        obj.parent, obj.empty_display_size = parent, 0.1 * max(source.dimensions[:])
        return obj


def _twin(source: Object) -> Object:
    obj = copy_of(source)
    if obj.override_library:
        obj = claim(obj.make_local(clear_liboverride=True))
    # Assigning the name would first search the file for the object.
    obj.rename(f"{source.name} Baked")
    return obj


def _finish_mesh(source: Object, shape: SampledShape) -> None:
    mesh = cast(Mesh, shape.data)
    if shape.is_revealed:
        replay.order_hulls(source, mesh)
    if not (shape.keys or shape.morph):
        close_tube(source, mesh)
    if isinstance(source.data, Mesh):
        skipped: tuple[str, ...] = ("uv_layer",)
        if source.data.use_auto_texspace or has_generated(source):
            skipped += ("texspace", "use_auto_texspace", "auto_texspace")
        animation.copy_properties(source.data, mesh, skipped)
        animation.copy_animation(source.data, mesh)
    for name, value in sure(source.data).items():
        if not name.startswith(OURS):
            mesh[name] = value


def assign(obj: Object, materials: list[Material | None]) -> None:
    """Gives an object these materials, and leaves those of its data alone."""
    for slot, material in zip(obj.material_slots, materials, strict=False):
        if slot.material != material:
            slot.link, slot.material = "OBJECT", material


def forget_settings(obj: Object) -> None:
    """Removes our properties. An outer mirror still has to know what is left out."""
    is_left_out = obj.get(LEFT_OUT)
    if has(obj, WINDOW):
        obj.display_type = obj[WINDOW]
    forget_us(obj)
    if is_left_out:
        obj[LEFT_OUT] = is_left_out


def _drop_stale_curves(obj: Object) -> None:
    """Removes the keyframes and drivers of the modifiers and properties that are gone."""
    gone, kept = ("modifiers[", f'["{OURS}'), tuple(each.path_from_id() for each in obj.modifiers)
    animation.drop_curves(obj, lambda path: path.startswith(gone) and not path.startswith(kept))


def _is_sheared(poses: list[Matrix]) -> bool:
    return any(map(has_shear, np.array(poses)))


def _convert(objects: list[Object]) -> None:
    """Makes them mesh objects in place, as only Blender's Convert can. They lose their data and modifiers."""
    if not objects:
        return
    # Convert passes over the whole file for each curve, and takes along every object that shares it.
    curves: dict[str, ID] = {}
    selected = []
    for obj in objects:
        for modifier in list(obj.modifiers):
            remove_modifier(obj, modifier)
        if obj.type not in curves:
            selected.append(obj)
        if obj.type in _CURVE_TYPES and obj.type not in curves:
            curves[obj.type] = curve = claim(bpy.data.curves.new("Bake", obj.type))  # type: ignore[arg-type]
            if isinstance(curve, TextCurve):
                curve.body = "I"
        obj.data = curves.get(obj.type) or copy_of(obj.data)  # type: ignore[assignment]
    # Outside a viewport, which may be in local view.
    with current().temp_override(area=None, region=None), in_sight(selected), selecting(selected):
        bpy.ops.object.convert(target="MESH")
    for obj in objects:
        claim(obj.data)
