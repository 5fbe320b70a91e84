"""The steps that screens and LED walls share, from flat boxes to the finished mesh."""

import numpy as np

from ...core.arrays import Value
from ...core.bend import Triple
from ...core.shape import Shape
from ...host.versions.mesh import CAN_SET_NORMALS
from ...nodes.port import GEOMETRY
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .frame import Framing
from .link import publish
from .sections import SHAPE, unpack

Pair = tuple[Value, Value]

UV_MAP = "UVMap"
# For materials: the display's width over its height, then its pixels across and down.
FORMAT = "screen_format"
# The cage's faces whose materials the display and the body take.
DISPLAY_FACE, BODY_FACE = 0, 1


def position(graph: Graph) -> Triple:
    x, y, z = graph.add("GeometryNodeInputPosition")
    return x, y, z


def face_normal(graph: Graph) -> Triple:
    """Of a mesh that is still shaded flat."""
    a, b, c = graph.add("GeometryNodeInputNormal")
    return a, b, c


def anchor(graph: Graph) -> Socket:
    """A flat x inside each vertex's own box: the mean of its faces' centres."""
    of_faces = graph.add("GeometryNodeFieldOnDomain", {0: position(graph)[0]}, domain="FACE")
    return graph.add("GeometryNodeFieldOnDomain", {0: of_faces}, domain="POINT")


def box(graph: Graph, size: Triple, centre: Value, columns: Value, rows: Value) -> Socket:
    """Its front is the plane y = 0. Without thickness it is only that."""
    thickness = size[1]
    counts = {"Vertices X": columns + 1, "Vertices Y": np.sign(thickness) + 1, "Vertices Z": rows + 1}
    mesh = graph.add("GeometryNodeMeshCube", {"Size": size, **counts})
    return graph.add("GeometryNodeSetPosition", {"Geometry": mesh, "Offset": (centre, thickness * 0.5, 0.0)})


def with_materials(graph: Graph, mesh: Socket, cage: Socket) -> Socket:
    """Joining the cage, if only for a moment, is the one way to take over the object's material slots."""
    joined = graph.add("GeometryNodeJoinGeometry", {0: [cage, mesh]})

    def slot_of(face: int) -> Socket:
        inputs = {"Value": graph.add("GeometryNodeInputMaterialIndex"), "Index": face}
        return graph.add("GeometryNodeFieldAtIndex", inputs, data_type="INT", domain="FACE")

    slot = graph.switch(face_normal(graph)[1] < -0.5, slot_of(DISPLAY_FACE), slot_of(BODY_FACE))
    joined = graph.add("GeometryNodeSetMaterialIndex", {"Geometry": joined, "Material Index": slot})
    is_cage = graph.add("GeometryNodeInputIndex") < graph.add("GeometryNodeAttributeDomainSize", {0: cage})
    return graph.add("GeometryNodeDeleteGeometry", {"Geometry": joined, "Selection": is_cage})


def flat_uv(graph: Graph, shape: Shape) -> Pair:
    x, _, z = position(graph)
    return (x - shape.low) / shape.total_width, z / shape.height + 0.5


def with_uv(graph: Graph, mesh: Socket, uv: Pair, shape: Shape, resolution: Pair) -> Socket:
    store = "GeometryNodeStoreNamedAttribute"
    mesh = graph.add(
        store, {"Geometry": mesh, "Name": UV_MAP, "Value": (*uv, 0.0)}, data_type="FLOAT2", domain="CORNER"
    )
    display = (shape.total_width / shape.height, *resolution)
    return graph.add(store, {"Geometry": mesh, "Name": FORMAT, "Value": display}, data_type="FLOAT_VECTOR")


def with_normals(graph: Graph, mesh: Socket, normal: Value) -> Socket:
    if not CAN_SET_NORMALS:
        return mesh
    inputs = {"Mesh": mesh, "Custom Normal": graph.vector_math("NORMALIZE", normal)}
    return graph.add("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain="CORNER")


def moved(graph: Graph, mesh: Socket, point: Value) -> Socket:
    return graph.add("GeometryNodeSetPosition", {"Geometry": mesh, "Position": point})


def _build_mitre(graph: Graph) -> dict[str, Socket]:
    (x, y, z), shape = position(graph), unpack(graph, graph.input("Shape"))
    return {"Geometry": moved(graph, graph.input("Geometry"), (shape.mitre(x, y, anchor(graph)), y, z))}


MITRE = TreeSpec(
    name=".Curved Screen Mitre",
    version=1,
    description="Narrows the flat bodies behind convex joints",
    inputs=(GEOMETRY, SHAPE),
    build=_build_mitre,
    is_modifier=False,
)


def in_object_space(graph: Graph, mesh: Socket, packed: Socket, framing: Framing) -> Socket:
    mesh = graph.add("GeometryNodeTransform", {"Geometry": mesh, "Transform": framing.frame}, mode="MATRIX")
    mesh = graph.switch(framing.is_mirrored, graph.add("GeometryNodeFlipFaces", {0: mesh}), mesh)
    return publish(graph, mesh, packed, framing.frame)
