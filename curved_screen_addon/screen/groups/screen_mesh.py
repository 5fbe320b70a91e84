"""The steps that all kinds of screen share, and the group that makes a screen of the user's own mesh."""

from bpy.types import Mesh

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
# Holds the display's UVs where a user's mesh has another map called UVMap. The flag tells a material so.
SPARE_UV_MAP, HAS_SPARE_UV_MAP = "screen_uv", "screen_has_uv"
# For materials: the display's width over its height, then its pixels across and down.
FORMAT = "screen_format"
# For materials: the share of a rig's width that is gaps, left of a point and in all, and then a dome's aperture.
LAYOUT = "screen_layout"
# The base mesh's faces whose materials the display and the body take.
DISPLAY_FACE, BODY_FACE = 0, 1


def position(graph: Graph) -> Triple:
    x, y, z = graph.position()
    return x, y, z


def face_normal(graph: Graph) -> Triple:
    """Returns the normal of a mesh that is still shaded flat."""
    a, b, c = graph.add("GeometryNodeInputNormal")
    return a, b, c


def with_materials(graph: Graph, mesh: Socket, base_mesh: Socket, is_display: Value) -> Socket:
    """Gives the mesh the object's material slots. Joining the base mesh for a moment is the only way."""
    joined = graph.join(base_mesh, mesh)

    def slot_of(face: int) -> Socket:
        inputs = {"Value": graph.add("GeometryNodeInputMaterialIndex"), "Index": face}
        return graph.add("GeometryNodeFieldAtIndex", inputs, data_type="INT", domain="FACE")

    slot = graph.switch(is_display, slot_of(DISPLAY_FACE), slot_of(BODY_FACE))
    joined = graph.add("GeometryNodeSetMaterialIndex", {"Geometry": joined, "Material Index": slot})
    is_base_mesh = graph.add("GeometryNodeInputIndex") < graph.sizes(base_mesh)[0]
    return graph.delete(joined, is_base_mesh)


def with_uv(
    graph: Graph, mesh: Socket, uv: Pair, aspect: Value, resolution: Pair, name: str = UV_MAP
) -> Socket:
    mesh = graph.store(mesh, name, (*uv, 0.0), "FLOAT2", "CORNER")
    return graph.store(mesh, FORMAT, (aspect, *resolution), "FLOAT_VECTOR")


def display_uv_map(mesh: Mesh) -> str:
    """Names the UV map of a screen's evaluated or baked mesh that places the picture."""
    return SPARE_UV_MAP if SPARE_UV_MAP in mesh.uv_layers else UV_MAP


def display_uv(graph: Graph) -> Socket:
    """Reads the UV map that `display_uv_map` names."""
    spare, plain = (graph.attribute(name, "FLOAT_VECTOR") for name in (SPARE_UV_MAP, UV_MAP))
    return graph.switch(graph.has_attribute(SPARE_UV_MAP, "FLOAT_VECTOR"), spare, plain)


def with_normals(graph: Graph, mesh: Socket, normal: Triple | Socket) -> Socket:
    if not CAN_SET_NORMALS:
        return mesh
    inputs = {"Mesh": mesh, "Custom Normal": graph.normalized(normal)}
    return graph.add("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain="CORNER")


def in_object_space(graph: Graph, mesh: Socket, framing: BendFraming) -> Socket:
    """Takes the bent mesh to object space, and adds whatever the user has joined to the screen."""
    mesh = graph.transform(mesh, framing.frame)
    mesh = graph.switch(framing.is_mirrored, graph.add("GeometryNodeFlipFaces", {0: mesh}), mesh)
    reach = graph.vector_math("LENGTH", graph.attribute(UNIT, "FLOAT_VECTOR")) * is_own_slab(graph)
    reach = graph.add("GeometryNodeFieldOnDomain", {0: reach}, domain="POINT")
    is_joined = graph.has_attribute(UNIT, "FLOAT_VECTOR") & (reach <= 0)
    inputs = {"Geometry": graph.input("Geometry"), "Selection": is_joined}
    joined = graph.add("GeometryNodeSeparateGeometry", inputs, domain="FACE")
    has_faces = graph.sizes(joined)["Face Count"] > 0
    return graph.switch(has_faces, graph.join(mesh, joined), mesh)


def _build_own_mesh(graph: Graph) -> dict[str, Socket]:
    read, mesh = reader(graph, MESH_INPUTS), graph.input("Geometry")
    with graph.frame("Would the picture's UVs write over another map?"):
        has_plain, has_spare = (
            graph.sample(mesh, graph.has_attribute(name, "FLOAT_VECTOR"), 0, "BOOLEAN")
            for name in (UV_MAP, SPARE_UV_MAP)
        )
        names = {0: read("UV Map"), 1: UV_MAP}
        is_other = graph.add("FunctionNodeCompare", names, data_type="STRING", operation="NOT_EQUAL")
        needs_spare = has_spare | (has_plain & is_other)
    with graph.frame("The picture's UVs"):
        across, down = read("Resolution X"), read("Resolution Y")
        u, v, _ = graph.attribute(read("UV Map"), "FLOAT_VECTOR")
        plain, spare = (
            with_uv(graph, mesh, (u, v), across / down, (across, down), name)
            for name in (UV_MAP, SPARE_UV_MAP)
        )
        spare = graph.store(spare, HAS_SPARE_UV_MAP, 1, "FLOAT")
        return {"Geometry": graph.switch(needs_spare, spare, plain)}


OWN_MESH = TreeSpec(
    "Curved Screen Mesh", 2, "Shows a picture on a mesh, by its UVs", MESH_INPUTS, _build_own_mesh
)
