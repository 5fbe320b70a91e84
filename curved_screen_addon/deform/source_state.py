"""Describes the mesh that reaches our modifier, apart from its positions, which the nodes check for themselves."""

from typing import cast
from zlib import crc32

import numpy as np
from bpy.types import ID, Curve, Depsgraph, Mesh, Modifier, NodesModifier, Object, TextCurve

from ..blender.context import sure
from ..blender.meshes import read
from ..blender.versions import input_values
from ..nodes.socket_spec import Stored

# These only move vertices.
_MOVING = frozenset({
    "ARMATURE", "CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANSMOOTH", "LATTICE", "MESH_DEFORM",
    "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SURFACE_DEFORM", "WARP", "WAVE",
})  # fmt: skip
# These read nothing but their own settings, unless they point at an object.
_SELF_CONTAINED = frozenset({
    "ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "REMESH", "SCREW", "SOLIDIFY", "SUBSURF", "TRIANGULATE",
    "WEIGHTED_NORMAL", "WELD", "WIREFRAME",
})  # fmt: skip
# Past this many vertices, reading a mesh at each step of a drag costs about what it would save.
_MOST_VERTICES = 50_000
_TYPES = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


def stack_state(obj: Object) -> list[object] | None:
    """Describes an evaluated object and all but its last modifier. None if their result can't be told from that."""
    data = cast(Object, obj.original).data
    if not isinstance(data, Mesh | Curve) or data.is_editmode or obj.mode != "OBJECT":
        return None
    if isinstance(data, Mesh) and len(data.vertices) > _MOST_VERTICES:
        return None
    if getattr(data, "bevel_object", None) or obj.particle_systems:
        return None
    modifiers = [_modifier_state(each) for each in obj.modifiers[:-1] if each.show_viewport]
    if None in modifiers:
        return None
    slots = [(slot.link, _uid(slot.material)) for slot in obj.material_slots if slot.link == "OBJECT"]
    return [data.session_uid, obj.add_rest_position_attribute, slots, modifiers]


def _modifier_state(modifier: Modifier) -> list[object] | None:
    if modifier.type in _MOVING:
        return []
    if isinstance(modifier, NodesModifier):
        tree = modifier.node_group
        return input_values(modifier) if tree and tree.name.startswith("Smooth by Angle") else None
    if modifier.type not in _SELF_CONTAINED:
        return None
    state: list[object] = [modifier.type]
    for prop in modifier.bl_rna.properties:
        value = getattr(modifier, prop.identifier)
        if isinstance(value, ID):
            return None
        if not prop.is_readonly:
            state.append(value[:] if getattr(prop, "is_array", False) else value)
    return state


def data_state(obj: Object, depsgraph: Depsgraph) -> list[object]:
    """Describes an object's mesh, curve or text, as the dependency graph has copied it."""
    data = cast(Mesh | Curve, sure(obj.data).evaluated_get(depsgraph))
    materials = list(map(_uid, data.materials))
    if isinstance(data, Curve):
        letters = data.body_format if isinstance(data, TextCurve) else data.splines
        splines = [(each.use_smooth, each.use_cyclic_u) for each in data.splines]
        return [materials, splines, _digest(letters, "material_index")]
    colors, groups = data.color_attributes, obj.vertex_groups.keys()
    return [
        materials,
        [(layer.active, layer.active_render) for layer in data.uv_layers],
        (colors.active_color_name, colors.default_color_name),
        (data.use_auto_texspace or (data.texspace_location[:], data.texspace_size[:])),
        [(each.name, each.domain, each.data_type, _values(each)) for each in data.attributes],
        _digest(data.polygons, "loop_start"),
        # Blender 4.3 has no attribute for these.
        data.has_custom_normals and _digest(data.corner_normals, "vector"),
        groups,
        groups and [[(each.group, each.weight) for each in vertex.groups] for vertex in data.vertices],
    ]


def _values(attribute: Stored) -> object:
    if not len(items := attribute.data):
        return None
    if attribute.data_type == "STRING":
        return [item.value for item in items]
    return _digest(items, next(name for name in ("vector", "color", "value") if hasattr(items[0], name)))


def _digest(items: Stored, name: str) -> int:
    if not len(items):
        return 0
    prop = items[0].bl_rna.properties[name]
    return crc32(read(items, name, prop.array_length or 1, _TYPES[prop.type]).tobytes())


def _uid(block: ID | None) -> int:
    return sure(block.original).session_uid if block else 0
