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
        settings = {
            "To Flat": curve.to_flat,
            **curve.sockets(),
            "Max Faces": clamped_input(graph, MAX_FACES),
            "Subdivide": graph.input("Subdivide"),
            "Creases": creases,
        }
        divided = DIVIDE.call(graph, {"Mesh": parts["Mesh"], **settings})
    with graph.frame("Into flat space, round the curve, and back"):
        position, normal = mapping(graph.add("GeometryNodeInputPosition"), divided["Normal"])
        normal = graph.vector_math("NORMALIZE", normal)
    mesh = divided["Mesh"]
    if compat.CAN_SET_NORMALS:
        with graph.frame("Normals: one for each vertex where that is enough, which is much faster"):
            per_vertex, per_corner = (
                graph.add(
                    "GeometryNodeSetMeshNormal",
                    {"Mesh": mesh, "Custom Normal": normal},
                    mode="FREE",
                    domain=domain,
                )
                for domain in ("POINT", "CORNER")
            )
            is_custom, has_edges = _has(parts["Mesh"], "custom_normal"), _has_sharp_edges(parts["Mesh"])
            # On so dense a mesh, Blender's own normals are as good.
            is_dense = graph.add("GeometryNodeAttributeDomainSize", {0: parts["Mesh"]}) > MAX_FACES.default
            split = graph.switch(is_dense & ~is_custom, mesh, per_corner)
            mesh = graph.switch(
                is_creased, per_corner, graph.switch(is_custom | has_edges, split, per_vertex)
            )
    with graph.frame("Curves, and Grease Pencil, whose layers have spaces of their own"):
        curves = _divide_lines(parts["Curve"], curve, graph.add("GeometryNodeInputPosition"))
        layer = _layer_matrix(parts["Grease Pencil"])
        point = _carry(graph.add("GeometryNodeInputPosition"), layer)
        strokes = _divide_lines(parts["Grease Pencil"], curve, point)
        point = _carry(mapping(point, divided["Normal"])[0], inverse(layer))
        strokes = graph.add("GeometryNodeSetPosition", {"Geometry": strokes, "Position": point})
    with graph.frame("Move"):
        whole = join(mesh, curves, parts["Point Cloud"])
        moved = graph.add("GeometryNodeSetPosition", {"Geometry": whole, "Position": position})
        return join(moved, strokes, parts["Volume"])


def _carry_normal(normal: Socket, inverse_matrix: Socket) -> Socket:
    graph = normal.graph
    matrix = graph.add("FunctionNodeTransposeMatrix", {0: inverse_matrix})
    return graph.add("FunctionNodeTransformDirection", {"Direction": normal, "Transform": matrix})


def _carry(position: Socket, matrix: Socket) -> Socket:
    return position.graph.add("FunctionNodeTransformPoint", {"Vector": position, "Transform": matrix})


def _has(mesh: Socket, attribute: str) -> Socket:
    exists = mesh.graph.node("GeometryNodeInputNamedAttribute", {"Name": attribute})["Exists"]
    return mesh.graph.add("GeometryNodeSampleIndex", {"Geometry": mesh, "Value": exists}, data_type="BOOLEAN")


def _has_sharp_edges(mesh: Socket) -> Value:
    """Whether the faces round a vertex may differ in their normals. Looks at no vertex, to cost nothing."""
    box = mesh.graph.node("GeometryNodeBoundBox", {0: mesh})
    size: Value = box["Max"] - box["Min"]
    x, y, z = size
    is_solid = np.minimum(np.minimum(x, y), z) > (x + y + z) * 1e-6
    return is_solid & (_has(mesh, "sharp_face") | _has(mesh, "sharp_edge"))


def _layer_matrix(strokes: Socket) -> Socket:
    graph = strokes.graph
    index = graph.add("GeometryNodeInputIndex")
    inputs = {
        "Geometry": graph.add("GeometryNodeGreasePencilToCurves", {0: strokes}),
        "Value": graph.add("GeometryNodeInstanceTransform"),
        "Index": graph.add("GeometryNodeFieldOnDomain", {0: index}, data_type="INT", domain="LAYER"),
    }
    return graph.add("GeometryNodeSampleIndex", inputs, data_type="FLOAT4X4", domain="INSTANCE")


def _divide_lines(lines: Socket, curve: Curve, position: Socket) -> Socket:
    graph, point = lines.graph, curve.flat(position)
    lines = graph.add("GeometryNodeResampleCurve", {"Curve": lines}, mode="EVALUATED")
    following = graph.node("GeometryNodeOffsetPointInCurve", {"Offset": 1})["Point Index"]
    pieces: Value = curve.spacing(point, at_index(point, following, "POINT"))["Pieces"]
    cuts = np.minimum(np.floor(pieces), MOST_CUTS)
    return graph.add("GeometryNodeSubdivideCurve", {"Curve": lines, "Cuts": cuts})
