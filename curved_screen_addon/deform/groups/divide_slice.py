"""Cuts a mesh along parallel planes, which adds far fewer faces than subdividing it."""

from collections.abc import Mapping

from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec

_PRIMER = "curved_screen_primer"


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Unit size, which the solver's precision is made for"):
        mesh, matrix = graph.input("Mesh"), graph.input("Transform")
        box = graph.node("GeometryNodeBoundBox", {0: graph.transform(mesh, matrix)})
        scale = 1 / graph.vector_math("DISTANCE", box["Min"], box["Max"])
        centre = (box["Min"] + box["Max"]) * 0.5
        shrink = graph.matrix(Translation=centre * -scale, Scale=scale)
        to_unit = graph.product(shrink, matrix)
    with graph.frame("A blade at each cut"):
        # Off centre, so that its diagonal misses the mesh.
        blade = graph.add(
            "GeometryNodeMeshGrid", {"Size X": 6, "Size Y": 6, "Vertices X": 2, "Vertices Y": 2}
        )
        height, _, _ = graph.position()
        place = (2.0, 0.0, (height - tuple(centre)[2]) * scale)
        cuts = graph.move(graph.input("Cuts"), place)
        cuts = graph.add("GeometryNodeMergeByDistance", {"Geometry": cuts, "Distance": 1e-5})
        blades = graph.add("GeometryNodeInstanceOnPoints", {"Points": cuts, "Instance": blade})
        blades, is_blade = graph.capture(
            graph.add("GeometryNodeRealizeInstances", {0: blades}), True, "BOOLEAN", "FACE"
        )
    with graph.frame(
        "The solver looks along X for what is inside the blades, so it cuts and removes nothing"
    ):
        # It interpolates the corners' attributes only if one of them is a UV map or a color.
        primer = {"Geometry": graph.transform(graph.input("Mesh"), to_unit), "Name": _PRIMER}
        primed = graph.add("GeometryNodeStoreNamedAttribute", primer, data_type="BYTE_COLOR", domain="CORNER")
        operands = {0: primed, 1: blades}
        cut = graph.add("GeometryNodeMeshBoolean", operands, operation="DIFFERENCE", solver="FLOAT")
        cut = graph.delete(cut, is_blade, domain="FACE")
        cut = graph.add("GeometryNodeRemoveAttribute", {"Geometry": cut, "Name": _PRIMER})
    with graph.frame("Loose parts: the mesh's own, and none of the blades'"):
        cut = graph.join(
            graph.transform(_split_loose(cut)[0], graph.inverse(to_unit)),
            _split_loose(graph.input("Mesh"))[1],
        )
        has_cuts = graph.sizes(cuts, component="POINTCLOUD")[0] > 0
        return {"Mesh": graph.switch(has_cuts, cut, graph.input("Mesh"))}


def _split_loose(mesh: Socket) -> tuple[Socket, Socket]:
    """Separates the faces from the edges and vertices that belong to none."""
    graph = mesh.graph
    is_alone = graph.node("GeometryNodeInputMeshVertexNeighbors")["Vertex Count"] < 1
    points = graph.node("GeometryNodeSeparateGeometry", {0: mesh, "Selection": is_alone}, domain="POINT")
    is_wire = graph.add("GeometryNodeInputMeshEdgeNeighbors") < 1
    edges = graph.node("GeometryNodeSeparateGeometry", {0: points[1], "Selection": is_wire}, domain="EDGE")
    return edges[1], graph.join(points[0], edges[0])


SLICE = TreeSpec(
    "Bend Slice",
    2,
    "Cut a mesh along parallel planes",
    (
        SocketSpec("Mesh", "Geometry"),
        SocketSpec("Transform", "Matrix", description="Into a space where the cuts are level"),
        SocketSpec("Cuts", "Geometry", description="A point cloud. Each point's X is the height of a cut"),
    ),
    _build,
    outputs=(SocketSpec("Mesh", "Geometry"),),
    is_modifier=False,
)
