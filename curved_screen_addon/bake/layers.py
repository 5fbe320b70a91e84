"""Prepares the UV maps and colour attributes of meshes that become one, so that each part renders as it did."""

from typing import Any

import numpy as np
from bpy.types import Mesh

from ..blender.meshes import items_of, read

_JOINED_UV, _JOINED_COLOR = "Joined UVs", "Joined Color"


def share_layers(meshes: list[Mesh]) -> None:
    """Copies what each mesh renders with to layers of one name, where the names differ. Named layers all stay."""
    kinds = {(each.name, each.domain, each.data_type) for mesh in meshes for each in mesh.color_attributes}
    names = [name for name, *_ in kinds]
    has_other_uvs = len(set(filter(None, map(_rendered_uv, meshes)))) > 1
    has_other_colors = len(set(filter(None, map(_rendered_color, meshes)))) > 1
    for mesh in meshes:
        color, uv = _rendered_color(mesh), _rendered_uv(mesh)
        # Layers of one name have to be of one kind, too.
        for name in [each.name for each in mesh.color_attributes if names.count(each.name) > 1]:
            _store_colors(mesh, name, name)
        if has_other_colors and color:
            _store_colors(mesh, color, color := _JOINED_COLOR)
        if has_other_uvs and uv:
            values = read(items_of(mesh, uv), "vector", 2)
            if (uv := _JOINED_UV) not in mesh.attributes:
                mesh.attributes.new(uv, "FLOAT2", "CORNER")
            items_of(mesh, uv).foreach_set("vector", values.ravel())
        _render_with(mesh, color, uv)


def keep_rendered_layers(whole: Mesh, parts: list[Mesh]) -> None:
    color, uv = (next(filter(None, map(find, parts)), "") for find in (_rendered_color, _rendered_uv))
    _render_with(whole, color, uv)


def _rendered_uv(mesh: Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def _rendered_color(mesh: Mesh) -> str:
    name = mesh.color_attributes.default_color_name
    return name if name in mesh.color_attributes else ""


def _render_with(mesh: Mesh, color: str, uv: str) -> None:
    if color:
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = color
    if uv:
        mesh.uv_layers.active = mesh.uv_layers[uv]
        mesh.uv_layers[uv].active_render = True


def _store_colors(mesh: Mesh, source: str, name: str) -> None:
    """Stores a colour attribute's values as floats on corners, which can hold those of any other kind."""
    layer: Any = mesh.color_attributes[source]
    colors = read(layer.data, "color", 4)
    if layer.domain == "POINT":
        colors = colors[read(mesh.loops, "vertex_index", dtype=np.int32)]
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    mesh.attributes.new(name, "FLOAT_COLOR", "CORNER")
    items_of(mesh, name).foreach_set("color", colors.ravel())
