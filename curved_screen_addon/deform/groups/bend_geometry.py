"""Takes every kind of geometry through a curved mapping: divided, moved, and with its normals turned."""

from collections.abc import Callable

from ...core.arrays import Value
from ...host.versions.mesh import CAN_SET_NORMALS
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import clamped_input
from .bend_normals import NORMALS
from .divide import DIVIDE, MAX_FACES, SUBDIVIDE, TOLERANCE
from .divide_lines import LAYER_SPACE, LINES
from .divide_measure import Curve
from .divide_slice import inverse, join

DIVISION_PORTS = (TOLERANCE, MAX_FACES, SUBDIVIDE)

# From a position and a normal to the curved ones.
Mapping = Callable[[Socket, Socket], tuple[Socket, Socket]]


def in_own_space(to_flat: Socket, mapping: Mapping) -> Mapping:
    """A mapping of flat space, as one of the object's space."""

    def there_and_back(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        from_flat = inverse(to_flat)
        position, normal = mapping(_carry(position, to_flat), _carry_normal(normal, from_flat))
        return _carry(position, from_flat), _carry_normal(normal, to_flat)

    return there_and_back


def deform(
    graph: Graph,
    geometry: Socket,
    curve: Curve,
    mapping: Mapping,
    creases: Value = None,
    is_creased: Value = False,
) -> Socket:
    """The group needs `DIVISION_PORTS`. `creases` are points at whose flat X the mapping has a corner."""
    with graph.frame("Divide what is too coarse"):
        parts = graph.node("GeometryNodeSeparateComponents", {0: geometry})
        own = graph.add("GeometryNodeInputPosition")
        settings = {"To Flat": curve.to_flat, **curve.sockets()}
        limits = {"Max Faces": clamped_input(graph, MAX_FACES), "Subdivide": graph.input("Subdivide")}
        divided = DIVIDE.call(graph, {"Mesh": parts["Mesh"], "Creases": creases, **settings, **limits})
        curves = LINES.call(graph, {"Lines": parts["Curve"], "Position": own, **settings})[0]
    with graph.frame("Bend"):
        position, normal = mapping(own, divided["Normal"])
        mesh = divided["Mesh"]
        if CAN_SET_NORMALS:
            inputs = {"Mesh": mesh, "Source": parts["Mesh"], "Normal": normal, "Creased": is_creased}
            mesh = NORMALS.call(graph, inputs)[0]
        moved = _moved(join(mesh, curves, parts["Point Cloud"]), position)
    with graph.frame("The same for Grease Pencil, whose layers have spaces of their own"):
        layer = LAYER_SPACE.call(graph, {"Grease Pencil": parts["Grease Pencil"]})[0]
        point = _carry(own, layer)
        strokes = LINES.call(graph, {"Lines": parts["Grease Pencil"], "Position": point, **settings})[0]
        strokes = _moved(strokes, _carry(mapping(point, divided["Normal"])[0], inverse(layer)))
        return join(moved, strokes, parts["Volume"])


def _moved(geometry: Socket, position: Socket) -> Socket:
    return geometry.graph.add("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position})


def _carry(position: Socket, matrix: Socket) -> Socket:
    return position.graph.add("FunctionNodeTransformPoint", {"Vector": position, "Transform": matrix})


def _carry_normal(normal: Socket, inverse_matrix: Socket) -> Socket:
    graph = normal.graph
    matrix = graph.add("FunctionNodeTransposeMatrix", {0: inverse_matrix})
    return graph.add("FunctionNodeTransformDirection", {"Direction": normal, "Transform": matrix})
