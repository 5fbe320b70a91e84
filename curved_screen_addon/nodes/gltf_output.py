"""Shader nodes in the terms that Blender's glTF exporter knows.

Cycles and EEVEE each prefer an output of their own, and the exporter reads the active one.
"""

from bpy.types import ShaderNodeOutputMaterial

from .tracer import Graph, Socket


def unlit(graph: Graph, color: object) -> Socket:
    """Returns an emission, in the mix that the exporter takes for an unlit material."""
    glow = graph.add("ShaderNodeEmission", {"Color": color})
    is_camera = graph.node("ShaderNodeLightPath")["Is Camera Ray"]
    return graph.add("ShaderNodeMixShader", {0: is_camera, 1: glow, 2: glow})


def with_alpha(graph: Graph, shader: Socket, alpha: object) -> Socket:
    return graph.add("ShaderNodeMixShader", {0: alpha, 1: graph.add("ShaderNodeBsdfTransparent"), 2: shader})


def show_to_exporter(graph: Graph, shader: Socket) -> None:
    """Gives the exporter an output of its own. The renderers go on showing what they did."""
    tree, active = graph.tree, graph.tree.nodes.active
    for target in ("CYCLES", "EEVEE"):
        if (old := tree.get_output_node(target)) and old.target != target:
            linked = [socket for socket in old.inputs if socket.links]
            inputs = {socket.name: Socket(graph, socket.links[0].from_socket) for socket in linked}
            graph.node("ShaderNodeOutputMaterial", inputs, target=target)
    for node in list(tree.nodes):
        if isinstance(node, ShaderNodeOutputMaterial) and node.target == "ALL":
            tree.nodes.remove(node)
    output = graph.new_node("ShaderNodeOutputMaterial")
    graph.connect(output, {0: shader})
    output.is_active_output = True
    if output.parent:
        # The nodes of its frame go in a row below the others.
        floor = min(node.location.y for node in tree.nodes if not node.parent) - 700
        for place, node in enumerate(node for node in tree.nodes if node.parent == output.parent):
            node.location = (260 * place - 600, floor)
    if active in tree.nodes[:]:
        tree.nodes.active = active
