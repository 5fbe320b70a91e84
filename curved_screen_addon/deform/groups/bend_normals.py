"""Stores bent normals as cheaply as a mesh allows. For Blenders that can set normals."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Value
from ...host.versions.mesh import CAN_SET_NORMALS
from ...nodes.port import Port
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import KNOWN, TreeSpec
from .divide import MAX_FACES


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("May the faces round a vertex differ in their normals? Looks at no vertex"):
        source = graph.input("Source")
        box = graph.node("GeometryNodeBoundBox", {0: source})
        size: Value = box["Max"] - box["Min"]
        x, y, z = size
        is_solid = np.minimum(np.minimum(x, y), z) > (x + y + z) * 1e-6
        is_custom = _has(source, "custom_normal")
        is_split = is_custom | (is_solid & (_has(source, "sharp_face") | _has(source, "sharp_edge")))
    with graph.frame("One for each vertex, for each corner or, on a dense faceted mesh, Blender's own"):
        mesh = graph.input("Mesh")
        inputs = {"Mesh": mesh, "Custom Normal": graph.vector_math("NORMALIZE", graph.input("Normal"))}
        per_vertex, per_corner = (
            graph.add("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain=domain)
            for domain in ("POINT", "CORNER")
        )
        is_dense = (
            graph.node("GeometryNodeAttributeDomainSize", {0: source})["Face Count"] > MAX_FACES.default
        )
        split = graph.switch(is_dense & ~is_custom, mesh, per_corner)
        return {"Mesh": graph.switch(is_split | graph.input("Creased"), split, per_vertex)}


def _has(mesh: Socket, attribute: str) -> Socket:
    exists = mesh.graph.node("GeometryNodeInputNamedAttribute", {"Name": attribute})["Exists"]
    return mesh.graph.add("GeometryNodeSampleIndex", {"Geometry": mesh, "Value": exists}, data_type="BOOLEAN")


NORMALS = TreeSpec(
    "Bend Normals",
    1,
    "Give a mesh its bent normals",
    (
        Port("Mesh", "Geometry"),
        Port("Source", "Geometry", description="The mesh before it was divided"),
        Port("Normal", "Vector"),
        Port("Creased", "Bool", description="The curve itself has corners"),
    ),
    _build,
    outputs=(Port("Mesh", "Geometry"),),
    is_modifier=False,
)


if not CAN_SET_NORMALS:
    del KNOWN[NORMALS.name]
