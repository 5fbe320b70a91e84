"""Makes the objects. Each starts as its whole source, and only what was ours is changed."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import cast

import bpy
from bpy.types import ID, Action, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.checks import has, is_local
from ..blender.context import RENDER_SETTINGS, WINDOW
from ..blender.drivers import DriverSource, drive
from ..blender.evaluation import forget_us
from ..blender.hierarchy import OURS
from ..blender.scratch import claim, copy_of
from ..blender.versions import all_curves, key_as_one_clip, players
from ..mirror.settings import LEFT_OUT
from . import animation, pencil, replay
from .convert import make_meshes, remove_modifier
from .geometry import EvaluatedGeometry, close_tube, has_generated, shapes_geometry
from .motion import Path
from .origins import has_shear, moves, without_shear
from .sampling import Reading
from .shapes import SampledShape, key_of


class Results:
    """`made` has each source's objects. The first stands in its place, or is the source itself."""

    def __init__(self, sources: list[Object], replaced: set[Object], frames: range) -> None:
        self.frames = frames
        self.made = {source: [source if source in replaced else _twin(source)] for source in sources}
        self.of = {source: made[0] for source, made in self.made.items()}
        self.source_of = {obj: source for source, obj in self.of.items()}
        self._writers: dict[ID, list[Callable[[], None]]] = defaultdict(list)
        self._actions: dict[Action, Action] = {}

    def add(self, source: Object, obj: Object) -> Object:
        self.made[source].append(obj)
        self.source_of[obj] = source
        return obj

    def by_result(self, values: dict[Object, Vector]) -> dict[Object, Vector]:
        return {
            obj: values[source] for obj, source in self.source_of.items() if source in values and obj.data
        }

    def fill(self, reading: Reading) -> None:
        """Gives each result the shape that was read."""
        shapes, own_data = reading.shapes, dict[ID, ID]()
        keys = {source: key_of(source) for source in shapes}
        for source, obj in self.of.items():
            if obj != source:
                self._separate(obj, None if source in shapes else own_data)
        reveals = {each: replay.lift_reveal(self.of[each]) for each in reading.revealed}
        for source in reveals:
            replay.order_hulls(source, cast(Mesh, shapes[source].own.data))
        for source, shape in shapes.items():
            _finish_data(source, shape)
        make_meshes(
            [
                self.of[each]
                for each, shape in shapes.items()
                if shape.own and _needs_converting(each, shape.own)
            ]
        )
        for source, obj in self.of.items():
            if source in shapes:
                self._shape(source, shapes[source], keys[source])
            if source in reveals:
                replay.add_reveal(obj, *reveals[source])
            _forget_settings(obj)

    def seat(self, source: Object, holder: Object | None, seat: Path) -> None:
        """Takes a rigid attachment off its scaffolding. Its own keyframes and constraints go on as they are."""
        obj, poses = self.of[source], seat.poses
        if any(map(has_shear, poses)) and not has_shear(seat.scale @ poses[0]):
            holder = self._empty(source, "Scale", holder)
            holder.matrix_basis, poses = seat.scale.inverted(), [seat.scale @ pose for pose in poses]
        is_carried = len(poses) > 1 and moves(obj)
        if is_carried:
            holder = self._empty(source, "Seat", holder)
            self.follow(holder, poses)
        obj.parent, obj.parent_type = holder, "OBJECT"
        obj.matrix_parent_inverse = poses[0] if len(poses) == 1 else Matrix()
        if len(poses) > 1 and not is_carried:
            self.follow(obj, [pose @ obj.matrix_basis for pose in poses])

    def follow(self, obj: Object, poses: list[Matrix]) -> None:
        """In place of whatever moved it."""
        if len(poses) > 1 and any(map(has_shear, poses)):
            carrier = self._empty(self.source_of[obj], "Shear", obj.parent)
            carrier.matrix_parent_inverse, obj.parent = obj.matrix_parent_inverse.copy(), carrier
            obj.matrix_parent_inverse = Matrix()
            stretches, poses = without_shear(poses)
            self.follow(carrier, stretches)
        elif has_shear(poses[0]):
            # Only a parent inverse holds a shear, and only under a parent.
            if not obj.parent:
                obj.parent = self._empty(self.source_of[obj], "Origin", None)
            obj.matrix_parent_inverse, poses = obj.matrix_parent_inverse @ poses[0], [Matrix()]
        obj.constraints.clear()
        animation.drop_curves(
            obj, lambda path: path.startswith((*animation.TRANSFORMS, "constraints[", "rigid_body"))
        )
        obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
        obj.delta_rotation_quaternion = (1, 0, 0, 0)
        if len(poses) > 1:
            if obj.rotation_mode == "AXIS_ANGLE":
                obj.rotation_mode = "QUATERNION"
            self.key(obj, partial(animation.key_path, obj, poses, self.frames))
        obj.matrix_basis = poses[0]

    def key(self, block: ID, write: Callable[[], None]) -> None:
        self._writers[block].append(write)

    def write_keys(self, name: str) -> None:
        def write(block: ID) -> None:
            for each in self._writers[block]:
                each()

        for block in self._writers:
            if any(player.action.users > 1 for player in players(block)):
                animation.own_actions(block, {})
        # With the motion that the root has already.
        played = next(iter(self.of.values())).animation_data
        action = played.action if played and played.action and is_local(played.action) else None
        key_as_one_clip(f"{name} Curve", {block: partial(write, block) for block in self._writers}, action)
        self._writers.clear()

    def _separate(self, obj: Object, own_data: dict[ID, ID] | None) -> None:
        """From its source, so that an edit of one leaves the other alone."""
        if obj.data and own_data is not None:
            if obj.data not in own_data:
                own_data[obj.data] = copy_of(obj.data)
            obj.data = own_data[obj.data]  # type: ignore[assignment]
        for system in obj.particle_systems:
            system.settings = copy_of(system.settings)
        for block in (obj, obj.data, key_of(obj)) if own_data is not None else (obj,):
            animation.own_actions(block, self._actions)

    def _shape(self, source: Object, shape: SampledShape, key: ID | None) -> None:
        obj = self.of[source]
        read_only = obj.type == "GREASEPENCIL" and not isinstance(shape.own and shape.own.data, Mesh)
        for modifier in (
            pencil.applied_modifiers(obj) if read_only else list(filter(shapes_geometry, obj.modifiers))
        ):
            remove_modifier(obj, modifier)
        if shape.own:
            obj.data = shape.own.data  # type: ignore[assignment]
            _assign(obj, shape.own)
        else:
            obj.instance_type, obj.instance_collection = "NONE", None
        if shape.pages:
            replay.add_pages(obj, shape.pages, self.frames[0])
        if shape.keys or shape.morph:
            active = obj.active_shape_key_index
            for index, block in enumerate(animation.add_shape_keys(obj, key, shape)):
                block.value = shape.morph.weights[0, index]
                if len(shape.morph.weights) > 1:
                    write = partial(
                        animation.key_samples, block, "value", self.frames, shape.morph.weights[:, index]
                    )
                    self.key(cast(ID, key_of(obj)), write)
            obj.active_shape_key_index = active
        elif getattr(obj.data, "texco_mesh", None):
            # Blender ignores the texture mesh of a mesh that nothing deforms.
            obj.shape_key_add(name="Basis", from_mix=False)
        for block in (obj.data, key_of(obj)) if obj != source else ():
            animation.own_actions(block, self._actions)
        for piece in shape.instances:
            self._instance(source, piece)

    def _instance(self, source: Object, piece: EvaluatedGeometry) -> None:
        parent, origin = self.of[source], piece.origin
        obj = self.add(source, claim(bpy.data.objects.new(f"{origin.name} Baked", piece.data)))
        obj.parent, obj.matrix_parent_inverse, obj.color = parent, piece.matrix, origin.color
        _assign(obj, piece)
        for name in (*RENDER_SETTINGS, "hide_viewport", "hide_render"):
            # What either of them hides stays hidden.
            choose = min if name.startswith("visible_") else max
            if (value := choose(getattr(each, name) for each in (origin, source))) != getattr(obj, name):
                setattr(obj, name, value)
        for name in {each.data_path for each in all_curves(parent)} & {"hide_viewport", "hide_render"}:
            drive(obj, name, hidden=DriverSource(parent, name))

    def _empty(self, source: Object, role: str, parent: Object | None) -> Object:
        obj = self.add(source, claim(bpy.data.objects.new(f"{source.name} {role}", None)))
        obj.parent, obj.empty_display_size = parent, 0.1 * max(source.dimensions[:])
        return obj


def _twin(source: Object) -> Object:
    obj = copy_of(source)
    if obj.override_library:
        obj = obj.make_local(clear_liboverride=True)
    obj.name = f"{source.name} Baked"
    return obj


def _finish_data(source: Object, shape: SampledShape) -> None:
    if not shape.own or not isinstance(mesh := shape.own.data, Mesh):
        return
    if not (shape.keys or shape.morph):
        close_tube(source, mesh)
    if isinstance(source.data, Mesh):
        keeps_space = source.data.use_auto_texspace or has_generated(source)
        skipped = ("uv_layer", *("texspace", "use_auto_texspace", "auto_texspace") * keeps_space)
        animation.copy_properties(source.data, mesh, skipped)
        animation.copy_animation(source.data, mesh)
    for name, value in source.data.items():
        if not name.startswith(OURS):
            mesh[name] = value


def _assign(obj: Object, piece: EvaluatedGeometry) -> None:
    for slot, material in zip(obj.material_slots, piece.materials, strict=False):
        if slot.material != material:
            slot.link, slot.material = "OBJECT", material


def _forget_settings(obj: Object) -> None:
    """An outer mirror still has to know what is left out."""
    is_left_out = obj.get(LEFT_OUT)
    if has(obj, WINDOW):
        obj.display_type = obj[WINDOW]
    forget_us(obj)
    if is_left_out:
        obj[LEFT_OUT] = is_left_out
    if obj.animation_data:
        kept = tuple(each.path_from_id() for each in obj.modifiers)
        animation.drop_curves(
            obj, lambda path: path.startswith(("modifiers[", f'["{OURS}')) and not path.startswith(kept)
        )


def _needs_converting(source: Object, own: EvaluatedGeometry) -> bool:
    return isinstance(own.data, Mesh) and source.type != "MESH"
