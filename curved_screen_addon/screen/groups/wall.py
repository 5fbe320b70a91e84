"""The node group of an LED wall."""

from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from . import screen_mesh as steps
from .frame import framing
from .screen_inputs import WALL_PORTS, wall_grid, wall_resolution, wall_shape
from .sections import pack, unpack


def _repeated(graph: Graph, mesh: Socket, count: Socket, start: object, step: object) -> Socket:
    points = graph.add("GeometryNodeMeshLine", {"Count": count, "Start Location": start, "Offset": step})
    copies = graph.add("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": mesh})
    return graph.add("GeometryNodeRealizeInstances", {0: copies})


def _build_wall(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, WALL_PORTS)
    with graph.frame("Scale comes before the bend"):
        framed = framing(graph, graph.input("Geometry"))
        across, deep, up = framed.scale
    with graph.frame("Shape"):
        shape, (columns, rows) = wall_shape(read, (across, deep, up)), wall_grid(read)
        width, height = shape.cabinet, read("Cabinet Height") * up
    with graph.frame("Flat wall"):
        mesh = steps.box(graph, (width, read("Thickness") * deep, height), 0.0, 1, 1)
        mesh = _repeated(graph, mesh, rows, (0.0, 0.0, (height - shape.height) * 0.5), (0.0, 0.0, height))
        mesh = _repeated(graph, mesh, columns, (shape.low + width * 0.5, 0.0, 0.0), (width, 0.0, 0.0))
        mesh = steps.with_materials(graph, mesh, graph.input("Geometry"))
        mesh = steps.with_uv(graph, mesh, steps.flat_uv(graph, shape), shape, wall_resolution(read))
    with graph.frame("Turn the cabinets"):
        packed = pack(graph, shape)
        mesh = steps.MITRE.call(graph, {"Geometry": mesh, "Shape": packed})[0]
        mesh = steps.moved(
            graph, mesh, unpack(graph, packed).place(steps.position(graph), steps.anchor(graph))
        )
    with graph.frame("Divide the scale out again"):
        return {"Geometry": steps.in_object_space(graph, mesh, packed, framed)}


WALL = TreeSpec(
    name="LED Wall",
    version=1,
    description="A wall of flat LED cabinets, with an angle at each joint",
    inputs=WALL_PORTS,
    build=_build_wall,
)
