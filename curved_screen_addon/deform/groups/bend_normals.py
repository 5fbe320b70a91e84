"""Stores bent positions and normals as cheaply as a mesh allows. For Blenders that can set normals."""

from collections.abc import Mapping

import numpy as np

from ...blender.versions import CAN_SET_NORMALS
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import KNOWN, TreeSpec
from .inputs import MAX_FACES


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("May the faces round a vertex differ in their normals? Looks at no vertex"):
        source = graph.input("Source")
        box = graph.node("GeometryNodeBoundBox", {0: source})
        size = box["Max"] - box["Min"]
        x, y, z = size
        is_solid = np.minimum(np.minimum(x, y), z) > (x + y + z) * 1e-6
        is_custom = has_attribute(source, "custom_normal")
        is_sharp = graph.switch(
            has_attribute(source, "sharp_face"), True, has_attribute(source, "sharp_edge")
        )
        is_split = graph.switch(graph.switch(is_solid, is_sharp, False), True, is_custom)
    with graph.frame("One for each vertex, in the same pass as its position"):
        mesh, position = graph.input("Mesh"), graph.input("Position")
        normal = graph.input("Normal")
        both, new_position, new_normal = graph.capture(mesh, position, "VECTOR", "POINT", normal)
        per_vertex = _placed(_shaded(both, new_normal, "POINT"), new_position)
    with graph.frame("One for each corner or, on a dense faceted mesh, Blender's own"):
        is_dense = graph.sizes(source)["Face Count"] > MAX_FACES.default
        split = _placed(graph.switch(is_dense & ~is_custom, mesh, _shaded(mesh, normal, "CORNER")), position)
        return {"Mesh": graph.switch(is_split | graph.input("Creased"), split, per_vertex)}


def _shaded(mesh: Socket, normal: Socket, domain: str) -> Socket:
    inputs = {"Mesh": mesh, "Custom Normal": normal}
    return mesh.graph.add("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain=domain)


def _placed(mesh: Socket, position: Socket) -> Socket:
    """Stores the positions. Set Position would copy the positions once more."""
    return mesh.graph.store(mesh, "position", position, "FLOAT_VECTOR")


def has_attribute(mesh: Socket, attribute: str) -> Socket:
    return mesh.graph.sample(mesh, mesh.graph.has_attribute(attribute), 0, "BOOLEAN")


NORMALS = TreeSpec(
    "Bend Normals",
    3,
    "Give a mesh its bent positions and normals",
    (
        SocketSpec("Mesh", "Geometry"),
        SocketSpec("Source", "Geometry", description="The mesh before it was divided"),
        SocketSpec("Normal", "Vector", description="Of length 1"),
        SocketSpec("Creased", "Bool", description="The curve itself has corners"),
        SocketSpec("Position", "Vector"),
    ),
    _build,
    outputs=(SocketSpec("Mesh", "Geometry"),),
    is_modifier=False,
)


if not CAN_SET_NORMALS:
    del KNOWN[NORMALS.name]
