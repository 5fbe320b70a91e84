"""The materials that all imported sketches of a file share. glTF keeps their colours."""

from functools import partial

import bpy
from bpy.types import Material

from ..blender.scratch import claim
from ..core.tilt.brushes import GLOW, LIT, UNLIT
from ..mirror.hue import COLOR_NODE, TAKES_HUE
from ..nodes.layout import tidy
from ..nodes.material import MaterialSpec
from ..nodes.tracer import Graph, Socket
from .groups import MESH_ACROSS, MESH_COLOR

# How format 1 marked them.
_ROLE = "curved_screen_sketch_material"
_PENCIL = "Sketch Pencil"


def _build(shading: int, material: Material, graph: Graph) -> None:
    color = graph.add("ShaderNodeVertexColor", layer_name=MESH_COLOR)
    if shading == LIT:
        inputs = {"Base Color": color, "Roughness": 0.6, "Specular IOR Level": 0.2}
        surface = graph.add("ShaderNodeBsdfPrincipled", inputs)
    elif shading == UNLIT:
        surface = graph.add("ShaderNodeEmission", {"Color": color})
    else:
        across = graph.node("ShaderNodeAttribute", attribute_name=MESH_ACROSS)[2]
        light = graph.add("ShaderNodeEmission", {"Color": color, "Strength": 2 * (1 - abs(across)) ** 3})
        surface = graph.add("ShaderNodeAddShader", {0: light, 1: graph.add("ShaderNodeBsdfTransparent")})
        material.surface_render_method = "BLENDED"
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface})
    if cycles := getattr(material, "cycles", None):
        # Or each of a sketch's faces would be sampled as a lamp.
        cycles.emission_sampling = "NONE"
    _finish(shading, material)
    tidy(graph.tree)


def _finish(shading: int, material: Material, version: int = 1) -> None:
    """What format 1 lacked: a colour whose hue can turn, and a way into glTF for what takes no light."""
    tree = material.node_tree
    assert tree
    graph, nodes = Graph(tree), {node.type: node for node in tree.nodes}
    color, output = nodes.get("VERTEX_COLOR"), nodes.get("OUTPUT_MATERIAL")
    if not (color and output and (links := output.inputs[0].links)):
        return
    color.name, material[TAKES_HUE] = COLOR_NODE, True
    if shading == LIT:
        return
    shown = Socket(graph, links[0].from_socket)
    is_camera = graph.node("ShaderNodeLightPath")["Is Camera Ray"]
    if shading == UNLIT:
        # The exporter takes this mix for an unlit material.
        graph.connect(output, {0: graph.add("ShaderNodeMixShader", {0: is_camera, 1: shown, 2: shown})})
    else:
        # glTF can't add light. It reads the active output, and each renderer prefers its own.
        for target in ("CYCLES", "EEVEE"):
            graph.node("ShaderNodeOutputMaterial", {0: shown}, target=target, is_active_output=False)
        plain = graph.add("ShaderNodeEmission", {"Color": Socket(graph, color.outputs[0])})
        unlit = graph.add("ShaderNodeMixShader", {0: is_camera, 1: plain, 2: plain})
        veil = graph.add("ShaderNodeMixShader", {0: 0.5, 1: graph.add("ShaderNodeBsdfTransparent"), 2: unlit})
        graph.connect(output, {0: veil})
        output.is_active_output = True  # type: ignore[attr-defined]
    tidy(tree)


def _spec(shading: int, name: str) -> MaterialSpec:
    build, mend = partial(_build, shading), partial(_finish, shading)
    return MaterialSpec(name, 2, build, mend, lambda material: material.get(_ROLE) == name)


STROKE_MATERIALS = {
    shading: _spec(shading, name)
    for shading, name in ((LIT, "Sketch Lit"), (UNLIT, "Sketch Unlit"), (GLOW, "Sketch Glow"))
}


def pencil_material() -> Material:
    for material in bpy.data.materials:
        if material.get(_ROLE) == _PENCIL and not material.library:
            return material
    material = claim(bpy.data.materials.new(_PENCIL))
    material[_ROLE] = _PENCIL
    bpy.data.materials.create_gpencil_data(material)
    assert material.grease_pencil
    # For Solid shading, where the default is black. Elsewhere the vertex colors replace it.
    material.grease_pencil.color = (0.6, 0.6, 0.6, 1)  # type: ignore[assignment]
    return material
