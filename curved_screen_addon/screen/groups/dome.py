"""The node group of a dome."""

import math

import numpy as np

from ...core.dome import dome_direction
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from .frame import APPLIED_TRANSFORM, BendFraming
from .inputs import DOME_INPUTS
from .profile import as_matrix, point_count, publish
from .screen_mesh import LAYOUT, in_object_space, with_materials, with_normals, with_uv


def _build_dome(graph: Graph) -> dict[str, Socket]:
    read, base_mesh = reader(graph, DOME_INPUTS), graph.input("Geometry")
    with graph.frame("A sphere without its lower pole has the rings and spokes of a dome master"):
        rings = np.ceil(read("Segments") * 0.5)
        mesh = graph.add("GeometryNodeMeshUVSphere", {"Segments": read("Segments"), "Rings": rings + 1})
        is_pole = graph.add("GeometryNodeInputIndex") > point_count(mesh, "MESH") - 1.5
        mesh = graph.delete(mesh, is_pole)
        mesh = with_materials(graph, graph.add("GeometryNodeFlipFaces", {0: mesh}), base_mesh, True)
        x, y, z = graph.position()
        out = np.sqrt(x * x + y * y)
        share = np.rint(np.arctan2(out, z) * (rings + 1) / math.pi) / rings * 0.5 / out
        uv = 0.5 + x * share, 0.5 - y * share
        mesh = with_uv(graph, mesh, uv, 1.0, (read("Resolution"), read("Resolution")))
        mesh = graph.store(mesh, LAYOUT, (0.0, 0.0, read("Aperture")), "FLOAT_VECTOR")
    with graph.frame("Onto the dome"):
        outward = graph.vector(dome_direction(*uv, read("Aperture"), read("Tilt")))
        mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh}, domain="FACE")
        mesh = with_normals(graph, mesh, -outward)
        mesh = graph.move(mesh, outward * (read("Diameter") * 0.5))
    with graph.frame("What has been applied to the object"):
        applied = APPLIED_TRANSFORM.call(graph, {"Geometry": base_mesh})
        framed = BendFraming(graph.vector((1.0, 1.0, 1.0)), applied["Transform"], applied["Mirrored"])
        packed = as_matrix(graph, (read("Diameter") * 0.5, read("Aperture"), read("Tilt")))
        return {"Geometry": publish(graph, in_object_space(graph, mesh, framed), packed, framed.frame)}


DOME = TreeSpec(
    "Curved Screen Dome", 3, "Part of a sphere, with a dome master inside", DOME_INPUTS, _build_dome
)
