"""The plain objects that take the place of baked ones."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..host.family import OURS, collections_of
from ..host.meshes import vectors
from ..host.plain import forget_us
from ..host.scene import RENDER_SETTINGS
from ..host.versions.animation import fcurves

# On a source that a bake has hidden, and that was rendered before.
HIDDEN = "curved_screen_hidden_by_bake"


def stand_in(source: Any, data: Any) -> Any:
    """An object in the source's place that shows `data` or, without any, is a copy."""
    if source.type == "MESH" or not isinstance(data, bpy.types.Mesh):
        obj = source.copy()
        if data is not None:
            obj.modifiers.clear()
            obj.data = data
    else:
        obj = _as_mesh_object(source, data)
    obj.name = f"{source.name} Baked"
    obj.hide_render = source.hide_render and HIDDEN not in source
    forget_us(obj)
    if animation := obj.animation_data:
        for driver in [driver for driver in animation.drivers if _is_setting(driver)]:
            animation.drivers.remove(driver)
        if all(_is_setting(curve) for curve in fcurves(obj)):
            animation.action = None
    for collection in collections_of(source):
        collection.objects.link(obj)
    return obj


def _as_mesh_object(source: Any, mesh: Any) -> Any:
    """Python can't change an object's type, so what `copy` would keep is carried over."""
    obj: Any = bpy.data.objects.new(source.name, mesh)
    for name in _CARRIED:
        setattr(obj, name, getattr(source, name))
    for name, value in source.items():
        obj[name] = value
    for constraint in source.constraints:
        obj.constraints.copy(constraint)
    if animation := source.animation_data:
        obj.animation_data_create().action = animation.action
        if slot := getattr(animation, "action_slot", None):
            obj.animation_data.action_slot = slot
        for driver in animation.drivers:
            obj.animation_data.drivers.from_existing(src_driver=driver)
    return obj


_CARRIED = (
    "parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse", "rotation_mode",
    "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale",
    "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale",
    "color", "hide_viewport", *RENDER_SETTINGS,
)  # fmt: skip


def _is_setting(curve: Any) -> bool:
    return bool(curve.data_path.startswith(("modifiers[", f'["{OURS}')))


def reparent(obj: Any, parent: Any) -> None:
    """Blender resets the parent inverse along with the parent."""
    inverse, kind = obj.matrix_parent_inverse.copy(), obj.parent_type
    obj.parent = parent
    obj.parent_type, obj.matrix_parent_inverse = kind, inverse


def pin(obj: Any, pose: Any, screen: Any, screen_pose: Any) -> None:
    """Leave a rigid attachment where it stands. Under an unevenly scaled parent, exporters would shear it."""
    scale = screen_pose.to_scale()
    obj.parent = None
    obj.parent_type = "OBJECT"
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (0, 0, 0), (0, 0, 0), (1, 1, 1)
    if min(scale) > 0 and max(scale) / min(scale) < 1.00001:
        obj.parent, pose = screen, screen_pose.inverted() @ pose
    obj.matrix_basis = pose


def remove_shear(obj: Any) -> None:
    """Into the mesh, if the object stands still: glTF and FBX hold only a place, a turn and a scale."""
    local = obj.matrix_parent_inverse @ obj.matrix_basis
    x, y, z = (axis.normalized() for axis in local.to_3x3().col)
    is_sheared = max(abs(x @ y), abs(y @ z), abs(z @ x)) > 1e-5
    is_moving = obj.constraints or fcurves(obj) or (obj.animation_data and obj.animation_data.drivers)
    if obj.type != "MESH" or not is_sheared or is_moving:
        return
    plain = Matrix.LocRotScale(*local.decompose())
    shear = plain.inverted_safe() @ local
    normals = vectors(obj.data.corner_normals, "vector") @ np.array(shear.to_3x3().inverted_safe())
    obj.data.transform(shear, shape_keys=True)
    if "custom_normal" not in obj.data.attributes and not obj.data.shape_keys:
        obj.data.normals_split_custom_set(
            normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        )
    obj.matrix_parent_inverse = plain @ obj.matrix_basis.inverted_safe()
    for child in obj.children:
        child.matrix_parent_inverse = shear @ child.matrix_parent_inverse
