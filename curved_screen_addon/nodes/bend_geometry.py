"""Takes every kind of geometry through a curved mapping: divided, moved, and with its normals turned."""

from collections.abc import Callable

from .. import compat
from ..core.arrays import Value, np
from .divide import DIVIDE, MAX_FACES, MOST_CUTS, SUBDIVIDE, TOLERANCE
from .divide_measure import SPACING, Curve, at_index
from .divide_slice import SLICE, inverse, join
from .tracer import Graph, Socket
from .tree import clamped_input

DIVISION_PORTS = (TOLERANCE, MAX_FACES, SUBDIVIDE)
DIVISION_GROUPS = (SPACING, SLICE, DIVIDE)

# From a flat position and normal to the curved ones.
Mapping = Callable[[Socket, Socket], tuple[Socket, Socket]]


def deform(graph: Graph, geometry: Socket, curve: Curve, mapping: Mapping, creases: Value = None) -> Socket:
    """The group needs `DIVISION_PORTS`. `creases` are points at whose X the mapping has a corner."""
    with graph.frame("Divide what is too coarse"):
        parts = graph.node("GeometryNodeSeparateComponents", {0: geometry})
        settings = {
            "To Flat": curve.to_flat,
            **curve.sockets(),
            "Max Faces": clamped_input(graph, MAX_FACES),
            "Subdivide": graph.input("Subdivide"),
            "Creases": creases,
        }
        divided = DIVIDE.call(graph, {"Mesh": parts["Mesh"], **settings})
        lines = _divide_lines(join(parts["Curve"], parts["Grease Pencil"]), curve)
    with graph.frame("Into flat space, round the curve, and back"):
        from_flat = inverse(curve.to_flat)
        position, normal = mapping(curve.flat(), _carry_normal(divided["Normal"], from_flat))
        position = graph.add("FunctionNodeTransformPoint", {"Vector": position, "Transform": from_flat})
        normal = graph.vector_math("NORMALIZE", _carry_normal(normal, curve.to_flat))
    mesh = divided["Mesh"]
    if compat.CAN_SET_NORMALS:
        with graph.frame("Normals: one for each vertex where that is enough, which is much faster"):
            per_vertex, per_corner = (
                graph.add("GeometryNodeSetMeshNormal", {"Mesh": mesh, "Custom Normal": normal}, mode="FREE", domain=domain)
                for domain in ("POINT", "CORNER")
            )
            mesh = graph.switch(_has_split_normals(parts["Mesh"]), per_corner, per_vertex)
    with graph.frame("Move"):
        whole = join(mesh, lines, parts["Point Cloud"])
        moved = graph.add("GeometryNodeSetPosition", {"Geometry": whole, "Position": position})
        return join(moved, parts["Volume"])


def _carry_normal(normal: Socket, inverse_matrix: Socket) -> Socket:
    graph = normal.graph
    matrix = graph.add("FunctionNodeTransposeMatrix", {0: inverse_matrix})
    return graph.add("FunctionNodeTransformDirection", {"Direction": normal, "Transform": matrix})


def _has_split_normals(mesh: Socket) -> Value:
    """Whether the faces round a vertex may differ in their normals. Looks at no vertex, so it costs nothing."""
    graph = mesh.graph

    def has(name: str) -> Socket:
        exists = graph.node("GeometryNodeInputNamedAttribute", {"Name": name})["Exists"]
        return graph.add("GeometryNodeSampleIndex", {"Geometry": mesh, "Value": exists}, data_type="BOOLEAN")

    box = graph.node("GeometryNodeBoundBox", {0: mesh})
    x, y, z = box["Max"] - box["Min"]
    is_solid = np.minimum(np.minimum(x, y), z) > (x + y + z) * 1e-6  # type: ignore[call-overload]
    return has("custom_normal") | (is_solid & (has("sharp_face") | has("sharp_edge")))


def _divide_lines(lines: Socket, curve: Curve) -> Socket:
    graph = lines.graph
    lines = graph.add("GeometryNodeResampleCurve", {"Curve": lines}, mode="EVALUATED")
    following = graph.node("GeometryNodeOffsetPointInCurve", {"Offset": 1})["Point Index"]
    pieces: Value = curve.spacing(curve.flat(), at_index(curve.flat(), following, "POINT"))["Pieces"]
    return graph.add("GeometryNodeSubdivideCurve", {"Curve": lines, "Cuts": np.minimum(np.floor(pieces), MOST_CUTS)})
