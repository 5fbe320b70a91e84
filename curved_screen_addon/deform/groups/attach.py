"""The node groups that make objects follow a screen's live shape."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...core.arrays import Value
from ...core.bend import Triple
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, clamped_input
from ...screen.groups.inputs import TABLE
from ...screen.groups.profile import TracedProfile, linked_shape
from .bend_geometry import deform, in_own_space
from .divide_measure import FullCurve
from .inputs import DIVISION_INPUTS, KEPT, MOVING, STEPPED, TOLERANCE, UPKEEP_INPUTS

# How near a joint counts as on it, as a share of the width.
_ON_JOINT = 2e-5
_ACROSS, FRONT = (1.0, 0.0, 0.0), (0.0, -1.0, 0.0)
SCREEN_INPUT = SocketSpec("Screen", "Object", description="The curved screen or LED wall to follow")


def _placed_live(graph: Graph) -> Socket:
    return graph.object_info("Screen", "RELATIVE")["Transform"]


def _placed_frozen(graph: Graph) -> Socket:
    return graph.from_columns(graph.input(spec.name) for spec in COLUMNS)


def _shape_in_own_space(
    graph: Graph, placed: Callable[[Graph], Socket] = _placed_live
) -> tuple[TracedProfile, Socket]:
    """Returns the screen's shape, and the matrix from its space to this object's."""
    link = linked_shape(graph)
    return link.shape, graph.product(placed(graph), link.frame)


def _build_bent(placed: Callable[[Graph], Socket], graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("The screen's shape"):
        shape, from_flat = _shape_in_own_space(graph, placed)
        to_flat, tolerance = graph.inverse(from_flat), clamped_input(graph, TOLERANCE)
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
    with graph.frame("Joints and hinges that this object crosses"):
        creases = _creases(
            graph, shape, graph.transform(graph.add("GeometryNodeBoundBox", {0: geometry}), to_flat)
        )
        is_creased = graph.add("GeometryNodeAttributeDomainSize", {0: creases}, component="POINTCLOUD") > 0
    with graph.frame("What can't be cut at a corner has to be fine enough to go round it"):
        faces = graph.node("GeometryNodeAttributeDomainSize", {0: geometry})["Face Count"]
        k, k_vertical, angle = _full_curve(graph, shape)
        smooth, angle = map(np.maximum, (k, angle), shape.tightest())
        rounding: Value = graph.switch(
            graph.input("Subdivide") | (faces < 1), angle * angle / (2 * tolerance), 0.0
        )
        curve = FullCurve(to_flat, np.maximum(rounding, smooth), k_vertical, tolerance)

    def mapping(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        inputs = {
            "Screen": graph.input("Screen"),
            "Table": graph.input("Table"),
            "Position": position,
            "Normal": normal,
            "Creased": is_creased,
        }
        placed = PLACE.call(graph, inputs)
        return placed["Position"], placed["Normal"]

    mapped, is_stepped = in_own_space(to_flat, mapping), graph.input(STEPPED.name)
    return {"Geometry": deform(graph, geometry, curve, mapped, creases, is_creased, is_stepped=is_stepped)}


def _full_curve(graph: Graph, shape: TracedProfile) -> list[Value]:
    """Reads the driven figures. A screen that was converted to a mesh drives nothing, but still has its shape."""
    figures = shape.figures
    k = np.maximum(np.abs(figures.k), np.maximum(np.abs(figures.left.k), np.abs(figures.right.k)))
    hinge = np.maximum(np.abs(figures.left.hinge), np.abs(figures.right.hinge))
    shown = (k * (figures.cabinet <= 0), figures.k_vertical, np.maximum(hinge, k * figures.cabinet))
    driven = [graph.input(spec.name) for spec in FULL_CURVE]
    is_driven = graph.vector_math("LENGTH", graph.vector(driven)) > 0
    return [graph.switch(is_driven, *pair) for pair in zip(driven, shown, strict=True)]


def _build_place(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("A vertex on a joint belongs to the pieces on both sides. Most objects cross no joint"):
        shape, is_creased = linked_shape(graph).shape, graph.input("Creased")
        x, y, z = graph.input("Position")
        nudge = shape.total_width * _ON_JOINT
        left, right = (graph.vector(shape.place((x, y, z), anchor)) for anchor in (x - nudge, x + nudge))
        position = graph.switch(is_creased, (left + right) * 0.5, left)
    with graph.frame("A face belongs to only one"):
        a, b, c = graph.input("Normal")
        middle, _, _ = graph.on_domain(graph.input("Position"), "FACE")
        of_face, of_vertex = (
            graph.vector(shape.place_normal((a, b, c), (x, y, z), anchor)) for anchor in (middle, x - nudge)
        )
        return {"Position": position, "Normal": graph.switch(is_creased, of_face, of_vertex)}


_VECTORS = (SocketSpec("Position", "Vector"), SocketSpec("Normal", "Vector"))
PLACE = TreeSpec(
    ".Curved Screen Place",
    3,
    "Where a point of the flat screen, and its normal, end up",
    (SCREEN_INPUT, *_VECTORS, SocketSpec("Creased", "Bool"), TABLE),
    _build_place,
    outputs=_VECTORS,
    is_modifier=False,
)


def _creases(graph: Graph, shape: TracedProfile, flat_box: Socket) -> Socket:
    """Returns a point for each joint or hinge that the box crosses."""
    points, (x, _, _) = shape.joints(), graph.position()
    box = graph.node("GeometryNodeBoundBox", {0: flat_box})
    (low, _, _), (high, _, _), nudge = box["Min"], box["Max"], shape.total_width * _ON_JOINT
    is_inside = (x > np.maximum(shape.low + nudge, low - nudge)) & (
        x < np.minimum(shape.high - nudge, high + nudge)
    )
    return graph.delete(points, ~is_inside)


# The screen's figures at an Amount of 1, so that the division stays while that is animated.
FULL_CURVE = tuple(
    SocketSpec(name, "Float", 0.0, f"{description}. Follows the screen", panel="From the Screen")
    for name, description in (
        ("Curvature", "The tightest curve from side to side"),
        ("Vertical Curvature", "The curve from bottom to top"),
        ("Corner Angle", "The largest joint or hinge"),
    )
)

BENT = TreeSpec(
    "Curved Screen Attachment",
    6,
    "Bend geometry that is laid out on a flat screen with that screen",
    (GEOMETRY, SCREEN_INPUT, *DIVISION_INPUTS, *FULL_CURVE, *UPKEEP_INPUTS, TABLE, KEPT, MOVING, STEPPED),
    partial(_build_bent, _placed_live),
)

COLUMNS = tuple(
    SocketSpec(f"Screen {name}", "Vector", panel="From the Screen") for name in ("X", "Y", "Z", "Origin")
)
FROZEN = TreeSpec(
    ".Curved Screen Held Attachment",
    5,
    "The same while the screen is being moved: it reads no transform, so Blender has no reason to run it again",
    (*BENT.inputs, *COLUMNS),
    partial(_build_bent, _placed_frozen),
)


def _build_anchor(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("The screen's shape, and the place on the flat screen"):
        shape, from_flat = _shape_in_own_space(graph)
        to_flat, place = graph.inverse(from_flat), graph.input("Place")
        x, y, z = graph.point_in(
            to_flat, graph.point_in(graph.object_info("Layout", "RELATIVE")["Transform"], place)
        )
    with graph.frame("The screen's axes there, flat and curved"):
        for_normals = graph.transposed(to_flat)

        def axes(across: Triple, front: Triple) -> tuple[Socket, Socket, Socket]:
            first = graph.normalized(graph.direction_in(from_flat, across))
            second = graph.normalized(graph.direction_in(for_normals, front))
            return first, second, graph.vector_math("CROSS_PRODUCT", first, second)

        flat = axes(_ACROSS, FRONT)
        curved = axes(*(shape.place_normal(axis, (x, 0.0, z)) for axis in (_ACROSS, FRONT)))
    with graph.frame("The step and the turn from flat to curved"):

        def turned(direction: Triple) -> Socket:
            a, b, c = (graph.vector_math("DOT_PRODUCT", axis, direction) for axis in flat)
            return curved[0] * a + curved[1] * b + curved[2] * c

        step = graph.point_in(from_flat, graph.vector(shape.place((x, y, z)))) - place
        across, normal = turned(_ACROSS), turned(FRONT)
    return {"Geometry": triangle(step, across, normal)}


def triangle(origin: Socket, across: Socket, normal: Socket) -> Socket:
    """Moves three vertices so that their child stands at `origin` with these axes."""
    graph = origin.graph
    with graph.frame("A triangle about that place. A large one gives its child a precise direction"):
        size, up = graph.vector_math("LENGTH", origin) + 1, graph.vector_math("CROSS_PRODUCT", normal, across)
        # A vertex parent finds only the object's own vertices.
        corners = graph.input("Geometry")
        index = graph.add("GeometryNodeInputIndex")
        u, v = (graph.switch(abs(index - corner) < 0.5, 2.0, -1.0) * size for corner in (1, 2))
        position = origin + across * u + up * v
        return graph.add("GeometryNodeSetPosition", {"Geometry": corners, "Position": position})


ANCHOR = TreeSpec(
    "Curved Screen Anchor",
    3,
    "Three vertices that give the step and the turn from a place on the flat screen to the curve",
    (
        GEOMETRY,
        SCREEN_INPUT,
        TABLE,
        SocketSpec("Turns", "Bool", False, "No longer used"),
        SocketSpec("Layout", "Object", description="The space of the place"),
        SocketSpec("Place", "Vector", description="On the flat screen. Follows the attachment's Location"),
    ),
    _build_anchor,
)
