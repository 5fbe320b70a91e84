"""The reusable bend: a modifier, and a node group for users' own trees."""

import math
from collections.abc import Mapping
from functools import partial

from ..core import bend
from ..core.arrays import Value, np
from .bend_geometry import DIVISION_PORTS, deform, in_own_space
from .divide import TOLERANCE
from .divide_measure import Curve
from .divide_slice import inverse, product, transformed
from .tracer import Graph, Socket
from .tree import GEOMETRY, Port, TreeSpec, clamped_input, identifier_of

_QUARTER = math.pi / 2
# The turn that makes an object face -Y, as a screen does. Files store a facing by its place here.
FACINGS = {
    "-Y": (0.0, 0.0, 0.0),
    "Y": (0.0, 0.0, 2 * _QUARTER),
    "-X": (0.0, 0.0, _QUARTER),
    "X": (0.0, 0.0, -_QUARTER),
    "-Z": (-_QUARTER, 0.0, 0.0),
    "Z": (_QUARTER, 0.0, 0.0),
}

RADIUS = Port(
    "Radius", "Float", 2.0,
    "Radius of the curve from side to side. Positive is concave, negative is convex, and 0 is flat",
    low=-1e9, high=1e9, subtype="DISTANCE",
)  # fmt: skip
VERTICAL_RADIUS = RADIUS._replace(
    name="Vertical Radius",
    default=0.0,
    description="Radius of the curve from bottom to top. Positive is concave, negative convex, 0 flat",
)
AMOUNT = Port(
    "Amount", "Float", 1.0,
    "How much of the curve is applied. Animate this to go from flat to curved",
    low=0, high=1, subtype="FACTOR",
)  # fmt: skip
FACING = Port("Facing", "Menu", description="The object's own axis that points at the viewer")
KEEP_RADIUS = Port(
    "Keep Radius", "Bool", True,
    "Scaling widens the object along the same circle, instead of stretching the circle",
)  # fmt: skip
ORIGIN = Port("Origin", "Object", description="Bend about this object's origin and axes, instead of its own")


def _build_point(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("One curve"):
        point, normal = graph.input("Position"), graph.input("Normal")
        k, k_vertical = graph.input("Curvature"), graph.input("Vertical Curvature")
        (x, y, z), (a, b, c) = _swapped(graph, point), _swapped(graph, normal)
        single = (*bend.arc(x, y, k), z)
    with graph.frame("Its normal"):
        single_normal = (*bend.arc_normal(a, b, x, y, k), c)
    with graph.frame("Two curves"):
        double = bend.bend((x, y, z), k, k_vertical)
    with graph.frame("Their normal"):
        double_normal = bend.bend_normal((a, b, c), (x, y, z), k, k_vertical)
    with graph.frame("Only the chosen side is computed"):
        is_double = abs(k_vertical) > bend.FLAT
        return {
            name: graph.vector(
                _swapped(graph, [graph.switch(is_double, *pair) for pair in zip(*ways, strict=True)])
            )
            for name, ways in (("Position", (double, single)), ("Normal", (double_normal, single_normal)))
        }


def _swapped(graph: Graph, vector: Value) -> bend.Triple:
    """With the depth axis and Y exchanged. A switch on a single value takes no time."""
    (x, y, z), along_x, along_z = vector, graph.input("Depth Is X"), graph.input("Depth Is Z")
    return (
        graph.switch(along_x, y, x),
        graph.switch(along_x, x, graph.switch(along_z, z, y)),
        graph.switch(along_z, y, z),
    )


_VECTORS = (Port("Position", "Vector"), Port("Normal", "Vector", description="Of any length"))
BEND_POINT = TreeSpec(
    "Bend Point",
    1,
    "Wrap a point and its normal round a circle that touches the XZ plane at the origin",
    (
        *_VECTORS,
        Port("Curvature", "Float", 0.5, "One over the radius"),
        Port("Vertical Curvature"),
        Port("Depth Is X", "Bool"),
        Port("Depth Is Z", "Bool"),
    ),
    _build_point,
    outputs=_VECTORS,
    is_modifier=False,
)


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Flat space: scaled, about the origin, facing -Y"):
        to_flat = _to_flat(graph)
    with graph.frame("Curvature"):
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
        full, full_vertical = (bend.curvature(graph.input(port.name)) for port in (RADIUS, VERTICAL_RADIUS))
        curve = Curve(to_flat, full, full_vertical, clamped_input(graph, TOLERANCE))
        amount = clamped_input(graph, AMOUNT)
        curvatures = {"Curvature": full * amount, "Vertical Curvature": full_vertical * amount}

    with graph.frame("Most objects need no matrices: their axes only change places"):
        is_plain, plain = _without_matrices(graph, to_flat, curvatures)

    def bend_point(settings: Mapping[str, Value], position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        bent = BEND_POINT.call(graph, {"Position": position, "Normal": normal, **settings})
        return bent["Position"], bent["Normal"]

    def mapping(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        fast = bend_point(plain, position, normal)
        general = in_own_space(to_flat, partial(bend_point, curvatures))(position, normal)
        return graph.switch(is_plain, fast[0], general[0]), graph.switch(is_plain, fast[1], general[1])

    result = deform(graph, geometry, curve, mapping)
    with graph.frame("Warn of a suspect shape"):
        _warn(graph, geometry, to_flat, *curvatures.values())
    return {"Geometry": result}


def _to_flat(graph: Graph) -> Socket:
    own = graph.node("GeometryNodeObjectInfo", {"Object": graph.add("GeometryNodeSelfObject")})["Transform"]
    # Without an object, this is the identity.
    origin = graph.node(
        "GeometryNodeObjectInfo", {"Object": graph.input("Origin")}, transform_space="RELATIVE"
    )["Transform"]
    scale = graph.node("FunctionNodeSeparateTransform", {0: product(own, origin)})["Scale"]
    scale = graph.switch(graph.input("Keep Radius"), abs(scale), (1.0, 1.0, 1.0))
    turn = graph.add("FunctionNodeCombineTransform", {"Rotation": _facing(graph)})
    return product(turn, graph.add("FunctionNodeCombineTransform", {"Scale": scale}), inverse(origin))


def _without_matrices(
    graph: Graph, to_flat: Socket, curvatures: Mapping[str, Value]
) -> tuple[Value, dict[str, Value]]:
    """Whether `to_flat` only swaps, flips and evenly scales axes, and Bend Point's settings if so."""
    cells = graph.node("FunctionNodeSeparateMatrix", {0: to_flat})
    across, depth, up, shift = (
        *(tuple(cells[f"Column {column} Row {row}"] for column in (1, 2, 3)) for row in (1, 2, 3)),
        tuple(cells[f"Column 4 Row {row}"] for row in (1, 2, 3)),
    )
    # Flipping the depth is the same as flipping the curvature, and the arc is symmetric otherwise.
    scale = depth[0] + depth[1] + depth[2]
    size = abs(scale)
    along_x, along_z = abs(depth[0]) > size / 2, abs(depth[2]) > size / 2
    stray = graph.vector_math("LENGTH", shift)
    for row, expected in ((across, (~along_x, along_x, 0)), (up, (0, along_z, ~along_z))):
        stray += graph.vector_math("DISTANCE", abs(graph.vector(row)), graph.vector(expected) * size)
    settings = {name: k * scale for name, k in curvatures.items()}
    return stray < size * 1e-6, {**settings, "Depth Is X": along_x, "Depth Is Z": along_z}


def _facing(graph: Graph) -> Socket:
    menu = graph.new_node("GeometryNodeMenuSwitch", data_type="ROTATION")
    menu.enum_items.clear()
    for name in FACINGS:
        menu.enum_items.new(name)
    graph.connect(menu, {"Menu": graph.input("Facing"), **FACINGS})
    # A menu input has items, and so can have a default, only once it is linked.
    for item in graph.tree.interface.items_tree:
        if getattr(item, "identifier", None) == identifier_of(graph.tree, "Facing"):
            item.default_value = "-Y"
    return Socket(graph, menu.outputs[0])


def _warn(graph: Graph, geometry: Socket, to_flat: Socket, k: Value, k_vertical: Value) -> None:
    corners = graph.add("GeometryNodeBoundBox", {0: geometry})
    box = graph.node("GeometryNodeBoundBox", {0: transformed(corners, to_flat)})
    (width, _, height), (_, front, _), (_, back, _) = box["Max"] - box["Min"], box["Min"], box["Max"]
    angle = np.maximum(abs(k * width), abs(k_vertical * height))
    depth = np.minimum(np.minimum(k * front, k * back), np.minimum(k_vertical * front, k_vertical * back))
    for is_suspect, message in (
        (angle > math.tau * 1.0001, "It wraps more than 360° and overlaps itself: raise the radius"),
        (depth < -1.0001, "It reaches past the center of the curve and turns inside out: raise the radius"),
    ):
        graph.add("GeometryNodeWarning", {"Show": is_suspect, "Message": message})


BEND = TreeSpec(
    "Curved Screen Bend",
    1,
    "Bend geometry round a circle of a given radius",
    (GEOMETRY, RADIUS, AMOUNT, VERTICAL_RADIUS, FACING, KEEP_RADIUS, ORIGIN, *DIVISION_PORTS),
    _build,
)
