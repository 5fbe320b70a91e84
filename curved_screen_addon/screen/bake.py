"""Turns a screen or a bent object, and what follows it, into plain objects."""

from typing import Any

import bpy

from .. import compat
from ..core.errors import CurvedScreenError
from ..nodes.modifier import require_editable, require_object
from ..nodes.tree import KIND
from .bake_animation import key_motion, key_shapes, record
from .evaluation import showing
from .family import ATTACHMENT, HELPER, MESH_LIKE, OURS, collections_of, descendants


def plain_mesh(obj: Any) -> Any:
    """A new mesh of what the object shows, in its own space, with its normals, UVs and materials."""
    require_object(obj)
    with showing([obj]) as depsgraph:
        return _plain_mesh(obj, depsgraph)


def bake_shape(obj: Any, replace: bool = False, shape_keys: bool = False) -> list[Any]:
    """The new objects, `obj`'s first. The sources are hidden or, with `replace`, removed."""
    require_object(obj)
    sources = _piece(obj)
    for source in sources:
        require_editable(source)
        if source.mode != "OBJECT":
            raise CurvedScreenError(f'"{source.name}" can only be baked in Object Mode')
        if replace and source.override_library:
            raise CurvedScreenError(f'"{source.name}" is a library override: bake it without Replace')
    shaped = [source for source in sources if _is_shaped(source)]
    pinned = [source for source in sources[1:] if source.parent.get(HELPER)]
    with showing(sources) as depsgraph:
        shapes, motions = record(shaped, pinned, depsgraph) if shape_keys else ({}, {})
        data = {source: _plain_data(source, depsgraph) for source in shaped}
        poses = {source: source.evaluated_get(depsgraph).matrix_world.copy() for source in sources}
    baked = {source: _stand_in(source, data.get(source)) for source in sources}
    for source in sources[1:]:
        if source in pinned:
            _pin(baked[source], poses[source], baked[source.parent.parent], poses[source.parent.parent])
        else:
            _reparent(baked[source], baked[source.parent])
    for source, shape in shapes.items():
        key_shapes(baked[source], shape)
    for source, motion in motions.items():
        key_motion(baked[source], motion)
    if replace:
        _replace(baked, anchors={source.parent for source in pinned})
    else:
        _hide(sources)
    return list(baked.values())


def _is_shaped(obj: Any) -> bool:
    return any(
        modifier.type == "NODES" and modifier.node_group and KIND in modifier.node_group
        for modifier in obj.modifiers
    )


def _piece(root: Any) -> list[Any]:
    """The root, the descendants that we bend or carry, and the objects between them. Parents come first."""
    family = descendants(root)
    chosen = set()
    for obj in family:
        if obj.parent in chosen and obj.type != "CAMERA" and _rides(obj, root):
            chosen.add(obj)
        if _is_shaped(obj) or ATTACHMENT in obj:
            while obj != root and obj not in chosen:
                chosen.add(obj)
                obj = obj.parent
    if not chosen and not _is_shaped(root):
        raise CurvedScreenError(f'"{root.name}" is neither a screen nor bent: there is nothing to bake')
    return [root, *(obj for obj in family if obj in chosen and not obj.get(HELPER))]


def _rides(obj: Any, root: Any) -> bool:
    """Whether the object is part of an attachment."""
    while obj != root and ATTACHMENT not in obj:
        obj = obj.parent
    return bool(obj != root)


def _plain_mesh(obj: Any, depsgraph: Any) -> Any:
    if obj.type not in MESH_LIKE:
        raise CurvedScreenError(f'"{obj.name}" has no mesh')
    shown = obj.evaluated_get(depsgraph)
    try:
        mesh: Any = bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=depsgraph)
    except RuntimeError:
        # Blender's answer to a text without letters.
        mesh = bpy.data.meshes.new(obj.name)
    mesh.name = obj.name
    for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
        if slot.link == "OBJECT":
            mesh.materials[index] = slot.material
    for name in [name for name in mesh.attributes.keys() if name.lstrip(".").startswith(OURS)]:  # noqa: SIM118
        mesh.attributes.remove(mesh.attributes[name])
    _forget_us(mesh)
    if mesh.uv_layers and not any(layer.active_render for layer in mesh.uv_layers):
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    return mesh


def _plain_data(obj: Any, depsgraph: Any) -> Any:
    if obj.type in MESH_LIKE:
        return _plain_mesh(obj, depsgraph)
    data = obj.evaluated_get(depsgraph).data.copy()
    for index, material in enumerate(data.materials):
        data.materials[index] = material and material.original
    return data


def _stand_in(source: Any, data: Any) -> Any:
    """An object in the source's place that shows `data` or, without any, is a copy."""
    if data is None or source.type not in MESH_LIKE - {"MESH"}:
        obj = source.copy()
        if data is not None:
            obj.modifiers.clear()
            obj.data = data
    else:
        obj = _as_mesh_object(source, data)
    obj.name = f"{source.name} Baked"
    obj.hide_viewport = False
    _forget_us(obj)
    if animation := obj.animation_data:
        for driver in [driver for driver in animation.drivers if _is_setting(driver)]:
            animation.drivers.remove(driver)
        if all(_is_setting(curve) for curve in compat.fcurves(obj)):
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
    "color", "pass_index", "hide_render", "is_holdout", "is_shadow_catcher", "visible_camera",
    "visible_diffuse", "visible_glossy", "visible_transmission", "visible_volume_scatter", "visible_shadow",
)  # fmt: skip


def _is_setting(curve: Any) -> bool:
    return bool(curve.data_path.startswith(("modifiers[", f'["{OURS}')))


def _forget_us(block: Any) -> None:
    for name in [name for name in block.keys() if name.startswith(OURS)]:  # noqa: SIM118
        del block[name]


def _reparent(obj: Any, parent: Any) -> None:
    """Blender resets the parent inverse along with the parent."""
    inverse, kind = obj.matrix_parent_inverse.copy(), obj.parent_type
    obj.parent = parent
    obj.parent_type, obj.matrix_parent_inverse = kind, inverse


def _pin(obj: Any, pose: Any, screen: Any, screen_pose: Any) -> None:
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


def _hide(sources: list[Any]) -> None:
    for source in sources:
        source.hide_render = True
        if source.visible_get():
            source.select_set(False)
            source.hide_set(True)


def _replace(baked: dict[Any, Any], anchors: set[Any]) -> None:
    """Whatever pointed at a source (children, constraints, drivers) now points at its baked object."""
    names = {obj: source.name for source, obj in baked.items()}
    data = {obj.data for obj in (*baked, *anchors) if obj.data}
    for source, obj in baked.items():
        for collection in source.users_collection:
            collection.objects.unlink(source)
        source.user_remap(obj)
    bpy.data.batch_remove([*baked, *anchors])
    bpy.data.batch_remove([block for block in data if not block.users])
    for obj, name in names.items():
        obj.name = name
