"""The materials that all imported sketches of a file share. glTF keeps their colours."""

from functools import partial

import bpy
from bpy.types import Material, Node

from ..blender.context import sure
from ..core.tilt.brushes import GLOW, LIT, UNLIT
from ..mirror.hue import COLOR_NODE, TAKES_HUE
from ..mirror.strokes import new_pencil_material
from ..nodes.gltf_output import show_to_exporter, unlit, with_alpha
from ..nodes.layout import tidy
from ..nodes.material import MaterialSpec
from ..nodes.tracer import Graph, Socket
from .groups import MESH_ACROSS, MESH_COLOR, MESH_GLOW

# How format 1 marked them.
_ROLE = "curved_screen_sketch_material"
_PENCIL = "Sketch Pencil"


def _build(shading: int, material: Material, graph: Graph) -> None:
    color = graph.add("ShaderNodeVertexColor", layer_name=MESH_COLOR)
    if shading == LIT:
        inputs = {"Base Color": color, "Roughness": 0.6, "Specular IOR Level": 0.2}
        surface = graph.add("ShaderNodeBsdfPrincipled", inputs)
    elif shading == UNLIT:
        surface = unlit(graph, color)
    else:
        across = graph.node("ShaderNodeAttribute", attribute_name=MESH_ACROSS)[2]
        light = graph.add("ShaderNodeEmission", {"Color": color, "Strength": 2 * (1 - abs(across)) ** 3})
        surface = graph.add("ShaderNodeAddShader", {0: light, 1: graph.add("ShaderNodeBsdfTransparent")})
        material.surface_render_method = "BLENDED"
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface})
    if cycles := getattr(material, "cycles", None):
        # Or each of a sketch's faces would be sampled as a lamp.
        cycles.emission_sampling = "NONE"
    _name_color(material, sure(color.socket.node))
    if shading == GLOW:
        _add_gltf_output(graph, color, GLOW)
        _add_strength(graph)
    tidy(graph.tree)


def _name_color(material: Material, color: Node) -> None:
    color.name, material[TAKES_HUE] = COLOR_NODE, True


def _add_gltf_output(graph: Graph, color: Socket, shading: int) -> None:
    """Gives glTF an unlit color. It can't add light, so a glow becomes half transparent there."""
    shader = unlit(graph, color)
    show_to_exporter(graph, with_alpha(graph, shader, 0.5) if shading == GLOW else shader)


def _add_strength(graph: Graph) -> None:
    """Multiplies the glow by the sketch's Glow Strength."""
    for link in [link for link in graph.tree.links if link.to_socket.name == "Strength"][:1]:
        extra = graph.node("ShaderNodeAttribute", attribute_name=MESH_GLOW)[2]
        graph.connect(link.to_node, {"Strength": Socket(graph, link.from_socket) * (extra + 1)})


def _mend(shading: int, material: Material, version: int) -> None:
    """Adds what format 1 lacked, a color whose hue can turn and a way into glTF, and then the glow's strength."""
    graph = Graph(tree := sure(material.node_tree))
    color = next((node for node in tree.nodes if node.type == "VERTEX_COLOR"), None)
    if color and version < 2:
        _name_color(material, color)
        if shading != LIT:
            _add_gltf_output(graph, Socket(graph, color.outputs[0]), shading)
    if shading == GLOW:
        _add_strength(graph)
    if shading != LIT:
        tidy(tree)


def _spec(shading: int, name: str) -> MaterialSpec:
    build, mend = partial(_build, shading), partial(_mend, shading)
    return MaterialSpec(
        name, 3 if shading == GLOW else 2, build, mend, lambda material: material.get(_ROLE) == name
    )


STROKE_MATERIALS = {
    shading: _spec(shading, name)
    for shading, name in ((LIT, "Sketch Lit"), (UNLIT, "Sketch Unlit"), (GLOW, "Sketch Glow"))
}


def pencil_material() -> Material:
    for material in bpy.data.materials:
        if material.get(_ROLE) == _PENCIL and not material.library:
            return material
    # The grey is for Solid shading, where the default is black. Elsewhere the vertex colors replace it.
    material = new_pencil_material(_PENCIL, (0.6, 0.6, 0.6))
    material[_ROLE] = _PENCIL
    return material
