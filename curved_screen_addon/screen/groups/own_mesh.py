"""The node group that makes a screen of the user's own mesh. It adds what the display's material reads."""

from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from .inputs import MESH_INPUTS
from .screen_mesh import with_uv


def _build(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, MESH_INPUTS)
    across, down = read("Resolution X"), read("Resolution Y")
    u, v, _ = graph.add("GeometryNodeInputNamedAttribute", {"Name": read("UV Map")}, data_type="FLOAT_VECTOR")
    return {"Geometry": with_uv(graph, graph.input("Geometry"), (u, v), across / down, (across, down))}


OWN_MESH = TreeSpec("Curved Screen Mesh", 1, "Shows a picture on a mesh, by its UVs", MESH_INPUTS, _build)
