"""The steps that all kinds of screen share, and the group that makes a screen of the user's own mesh."""

import numpy as np

from ...blender.versions import CAN_SET_NORMALS
from ...core.arrays import Value
from ...core.base_mesh import UNIT
from ...core.bend import Triple
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from .frame import BendFraming, is_own_slab
from .inputs import MESH_INPUTS

Pair = tuple[Value, Value]

UV_MAP = "UVMap"
# For materials: the display's width over its height, then its pixels across and down.
FORMAT = "screen_format"
# The base mesh's faces whose materials the display and the body take.
DISPLAY_FACE, BODY_FACE = 0, 1


def position(graph: Graph) -> Triple:
    x, y, z = graph.add("GeometryNodeInputPosition")
    return x, y, z


def face_normal(graph: Graph) -> Triple:
    """Returns the normal of a mesh that is still shaded flat."""
    a, b, c = graph.add("GeometryNodeInputNormal")
    return a, b, c


def box(graph: Graph, size: Triple, columns: Value, rows: Value) -> Socket:
    """Makes a box whose front is the plane y = 0. Without thickness it is only that."""
    thickness = size[1]
    counts = {"Vertices X": columns + 1, "Vertices Y": np.sign(thickness) + 1, "Vertices Z": rows + 1}
    mesh = graph.add("GeometryNodeMeshCube", {"Size": size, **counts})
    return graph.add("GeometryNodeSetPosition", {"Geometry": mesh, "Offset": (0.0, thickness * 0.5, 0.0)})


def with_materials(graph: Graph, mesh: Socket, base_mesh: Socket, is_display: Value) -> Socket:
    """Gives the mesh the object's material slots. Joining the base mesh for a moment is the only way."""
    joined = graph.join(base_mesh, mesh)

    def slot_of(face: int) -> Socket:
        inputs = {"Value": graph.add("GeometryNodeInputMaterialIndex"), "Index": face}
        return graph.add("GeometryNodeFieldAtIndex", inputs, data_type="INT", domain="FACE")

    slot = graph.switch(is_display, slot_of(DISPLAY_FACE), slot_of(BODY_FACE))
    joined = graph.add("GeometryNodeSetMaterialIndex", {"Geometry": joined, "Material Index": slot})
    is_base_mesh = graph.add("GeometryNodeInputIndex") < graph.sizes(base_mesh)[0]
    return graph.add("GeometryNodeDeleteGeometry", {"Geometry": joined, "Selection": is_base_mesh})


def with_uv(graph: Graph, mesh: Socket, uv: Pair, aspect: Value, resolution: Pair) -> Socket:
    mesh = graph.store(mesh, UV_MAP, (*uv, 0.0), "FLOAT2", "CORNER")
    return graph.store(mesh, FORMAT, (aspect, *resolution), "FLOAT_VECTOR")


def with_normals(graph: Graph, mesh: Socket, normal: Triple | Socket) -> Socket:
    if not CAN_SET_NORMALS:
        return mesh
    inputs = {"Mesh": mesh, "Custom Normal": graph.vector_math("NORMALIZE", normal)}
    return graph.add("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain="CORNER")


def in_object_space(graph: Graph, mesh: Socket, framing: BendFraming) -> Socket:
    """Takes the bent mesh to object space, and adds whatever the user has joined to the screen."""
    mesh = graph.transform(mesh, framing.frame)
    mesh = graph.switch(framing.is_mirrored, graph.add("GeometryNodeFlipFaces", {0: mesh}), mesh)
    unit = graph.node("GeometryNodeInputNamedAttribute", {"Name": UNIT}, data_type="FLOAT_VECTOR")
    reach = graph.vector_math("LENGTH", unit[0]) * is_own_slab(graph)
    reach = graph.add("GeometryNodeFieldOnDomain", {0: reach}, domain="POINT")
    is_joined = unit["Exists"] & (reach <= 0)
    inputs = {"Geometry": graph.input("Geometry"), "Selection": is_joined}
    joined = graph.add("GeometryNodeSeparateGeometry", inputs, domain="FACE")
    has_faces = graph.sizes(joined)["Face Count"] > 0
    return graph.switch(has_faces, graph.join(mesh, joined), mesh)


def _build_own_mesh(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, MESH_INPUTS)
    across, down = read("Resolution X"), read("Resolution Y")
    u, v, _ = graph.add("GeometryNodeInputNamedAttribute", {"Name": read("UV Map")}, data_type="FLOAT_VECTOR")
    return {"Geometry": with_uv(graph, graph.input("Geometry"), (u, v), across / down, (across, down))}


OWN_MESH = TreeSpec(
    "Curved Screen Mesh", 1, "Shows a picture on a mesh, by its UVs", MESH_INPUTS, _build_own_mesh
)
