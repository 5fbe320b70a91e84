"""Keeps a screen's figures true after Apply Scale and Join, and its pixels square when a wing is dragged."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Object

from ..blender.checks import is_local
from ..blender.handlers import Changes, Event, cache_of, reconciles
from ..blender.meshes import mesh_of
from ..blender.versions import fcurves
from ..core.segments import Scaling
from .base_mesh import applied_transform, disown_joined_base_meshes, rescale_rest
from .groups.frame import LEAST_SCALE
from .groups.profile import SECTION
from .kinds import kind_of
from .model import DrawnSurfaces, ScreenModel
from .table import read_table, write_table


def take_in_applied_scale(screen: ScreenModel) -> None:
    """Move a scale that was applied to the base mesh into the settings, where that shows the same."""
    obj, inputs, mesh = screen.object, screen.inputs, mesh_of(screen.object)
    scale = np.linalg.norm(applied_transform(mesh)[:3, :3], axis=0)
    if np.allclose(scale, 1, rtol=0, atol=1e-5) or scale.min() < LEAST_SCALE or mesh.users > 1:
        return
    is_stretched = not (screen.has_flat_state and screen.keep_radius)
    if is_stretched and not np.allclose(scale, scale[0], rtol=1e-5):
        return
    factors = {
        name: float(factor)
        for names, factor in zip(screen.kind_info.lengths, scale, strict=True)
        for name in names
    }
    factors |= {
        name: float(scale[0])
        for name in inputs.socket_specs
        if is_stretched and name.endswith("Radius") and name != "Keep Radius"
    }
    values = {name: inputs[name] * factor for name, factor in factors.items()}
    joints = Scaling(0.0, 1.0, 1.0 if is_stretched else scale[0])
    if screen.is_wall:
        values["Joint Angle"], factors["Joint Angle"] = (
            float(joints.joint(screen.joint_angle)),
            float(joints.across),
        )
    paths = {inputs.path(name): factor for name, factor in factors.items()}
    animation = obj.animation_data
    if animation and (animation.nla_tracks or any(curve.data_path in paths for curve in animation.drivers)):
        return
    if any(value != inputs.socket_spec(name).clamped(value) for name, value in values.items()):
        return
    _scale_keys(obj, paths)
    inputs.update(values)
    if screen.has_flat_state:
        table = read_table(inputs)
        for key, row in table.items():
            widths = np.multiply(row, (scale[0], scale[0] if is_stretched else 1, 1, scale[0]))
            table[key] = tuple(widths) if key[0] == SECTION else (float(joints.joint(row[0])),)
        write_table(inputs, table)
    rescale_rest(mesh, scale)


def _scale_keys(obj: Object, factors: Mapping[str, float]) -> None:
    if any(curve.data_path in factors for curve in fcurves(obj)) and obj.animation_data.action.users > 1:
        obj.animation_data.action = obj.animation_data.action.copy()
    for curve in fcurves(obj):
        for key in curve.keyframe_points if curve.data_path in factors else ():
            for point in (key.co, key.handle_left, key.handle_right):
                point.y *= factors[curve.data_path]


@reconciles("screen")
def reconcile(changes: Changes) -> None:
    drawn = cache_of(DrawnSurfaces)
    if changes.is_whole_file:
        drawn.clear()
    for obj in changes.objects if drawn else ():
        drawn.pop(obj.session_uid, None)
    if changes.event is Event.AFTER_UPDATE and changes.has("MESH"):
        for obj in changes.objects:
            kind = kind_of(obj)
            if kind and kind.surface and not obj.library and obj.mode == "OBJECT" and is_local(mesh_of(obj)):
                disown_joined_base_meshes(mesh_of(obj))
                take_in_applied_scale(ScreenModel(obj))
