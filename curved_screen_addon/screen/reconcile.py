"""Keeps a screen's figures true after Apply Scale and Join, and its pixels square when a wing is dragged."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ..blender.checks import is_local
from ..blender.context import is_main_thread
from ..blender.meshes import mesh_of
from ..blender.registry import on
from ..blender.versions import animated_paths, fcurves
from ..core.segments import Scaling
from ..nodes.tree import is_in_file
from .base_mesh import applied_transform, disown_joined_cages, rescale_rest
from .groups.frame import LEAST_SCALE
from .groups.profile import SECTION
from .kinds import KINDS, SMOOTH_KIND, kind_of
from .model import DRAWN_MESHES, ScreenModel
from .sections import keep_pixels_square
from .table import read_table, write_table

# The wings' widths, by session UID.
_widths: dict[int, list[float]] = {}
_cages: dict[int, tuple[float, ...]] = {}
_SPECS = [kind.spec for kind in KINDS.values()]
_WINGS = ("Left Width", "Right Width")


def take_in_applied_scale(screen: ScreenModel) -> None:
    """Move a scale that was applied to the cage into the settings, where that shows the same."""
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


def _follow_wings(screen: ScreenModel) -> None:
    wings, uid = screen.inputs.read(*_WINGS), screen.object.session_uid
    before, _widths[uid] = _widths.get(uid, wings), wings
    if before != wings and not {screen.inputs.path(name) for name in _WINGS} & animated_paths(screen.object):
        keep_pixels_square(screen, screen.profile_at_rest().total_width - sum(wings) + sum(before))


@on("depsgraph_update_post")
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not is_main_thread() or not is_in_file(*_SPECS):
        return
    for obj in [update.id.original for update in depsgraph.updates if update.is_updated_geometry]:
        if isinstance(obj, Object) and (kind := kind_of(obj)) and not obj.library:
            if kind.surface and obj.mode == "OBJECT" and is_local(mesh := mesh_of(obj)) and _has_moved(mesh):
                disown_joined_cages(mesh)
                take_in_applied_scale(ScreenModel(obj))
                _widths.pop(obj.session_uid, None)
            if kind is SMOOTH_KIND and not bpy.app.background:
                _follow_wings(ScreenModel(obj))


def _has_moved(cage: Mesh) -> bool:
    """Blender reports the mesh as changed with every setting, and reading all of it would slow a drag."""
    vertices = cage.vertices
    now = (cage.users, len(vertices), *vertices[0].co[:], *vertices[-1].co[:]) if vertices else ()
    before, _cages[cage.session_uid] = _cages.get(cage.session_uid), now
    return now != before


@on("depsgraph_update_post", "frame_change_post")
def _forget_changed(scene: Scene, depsgraph: Depsgraph | None) -> None:
    for update in depsgraph.updates if depsgraph and DRAWN_MESHES else ():
        DRAWN_MESHES.pop(update.id.original.session_uid, None)


@on("load_post", "undo_post", "redo_post")
def _forget(*_: object) -> None:
    _widths.clear()
    _cages.clear()
    DRAWN_MESHES.clear()
