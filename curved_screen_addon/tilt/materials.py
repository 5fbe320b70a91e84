"""The vertex-color materials that all sketches of a file share."""

from typing import Any

import bpy

from ..core.tilt.brushes import GLOW, LIT, UNLIT
from ..host.versions.shading import node_tree_of
from ..nodes.layout import tidy
from ..nodes.tracer import Graph, Socket
from .groups import MESH_ACROSS, MESH_COLOR

_ROLE = "curved_screen_sketch_material"
_NAMES = {LIT: "Sketch Lit", UNLIT: "Sketch Unlit", GLOW: "Sketch Glow"}
_PENCIL = "Sketch Pencil"


def stroke_material(shading: int) -> Any:
    if material := _existing(_NAMES[shading]):
        return material
    material = _new(_NAMES[shading])
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    graph.node("ShaderNodeOutputMaterial", {"Surface": _surface(graph, shading)})
    tidy(tree)
    if shading == GLOW:
        material.surface_render_method = "BLENDED"
    if hasattr(material, "cycles"):
        # Or each of a sketch's faces would be sampled as a lamp.
        material.cycles.emission_sampling = "NONE"
    return material


def pencil_material() -> Any:
    if material := _existing(_PENCIL):
        return material
    material = _new(_PENCIL)
    bpy.data.materials.create_gpencil_data(material)
    # For Solid shading, where the default is black. Elsewhere the vertex colors replace it.
    material.grease_pencil.color = (0.6, 0.6, 0.6, 1)
    return material


def _surface(graph: Graph, shading: int) -> Socket:
    color = graph.add("ShaderNodeVertexColor", layer_name=MESH_COLOR)
    if shading == LIT:
        inputs = {"Base Color": color, "Roughness": 0.6, "Specular IOR Level": 0.2}
        return graph.add("ShaderNodeBsdfPrincipled", inputs)
    if shading == UNLIT:
        return graph.add("ShaderNodeEmission", {"Color": color})
    across = graph.node("ShaderNodeAttribute", attribute_name=MESH_ACROSS)[2]
    light = graph.add("ShaderNodeEmission", {"Color": color, "Strength": 2 * (1 - abs(across)) ** 3})
    return graph.add("ShaderNodeAddShader", {0: light, 1: graph.add("ShaderNodeBsdfTransparent")})


def _existing(role: str) -> Any:
    materials: Any = bpy.data.materials
    return next((each for each in materials if each.get(_ROLE) == role and not each.library), None)


def _new(role: str) -> Any:
    material: Any = bpy.data.materials.new(role)
    material[_ROLE] = role
    return material
