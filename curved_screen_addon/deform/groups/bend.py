"""The reusable bend: a modifier, and a node group for users' own trees."""

import math
from collections.abc import Mapping

from ...nodes.port import GEOMETRY, Choice, Port
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, clamped_input, menu_input
from .bend_geometry import DIVISION_PORTS, deform
from .bend_parts import CURVATURE, MAPPING, SPACE, WARNINGS
from .divide import TOLERANCE
from .divide_measure import Curve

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
FACING = Port(
    "Facing", "Menu", "-Y", "The object's own axis that points at the viewer",
    choices=tuple(Choice(axis, axis, f"The object's own {axis} axis points at the viewer") for axis in FACINGS),
)  # fmt: skip
KEEP_RADIUS = Port(
    "Keep Radius", "Bool", True,
    "Scaling widens the object along the same circle, instead of stretching the circle",
)  # fmt: skip
ORIGIN = Port("Origin", "Object", description="Bend about this object's origin and axes, instead of its own")


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Flat space: scaled, about the origin, facing -Y"):
        inputs = {name: graph.input(name) for name in ("Keep Radius", "Origin")}
        to_flat = SPACE.call(graph, {**inputs, "Turn": menu_input(graph, FACING, "ROTATION", FACINGS)})[
            "To Flat"
        ]
    with graph.frame("Curvature"):
        full, full_vertical = (
            CURVATURE.call(graph, {"Radius": graph.input(port.name)})[0] for port in (RADIUS, VERTICAL_RADIUS)
        )
        amount = clamped_input(graph, AMOUNT)
        settings = {
            "To Flat": to_flat,
            "Curvature": full * amount,
            "Vertical Curvature": full_vertical * amount,
        }
    with graph.frame("Prepare"):
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
        geometry = WARNINGS.call(graph, {"Geometry": geometry, **settings})[0]
        # Divided for the full curve, so that the vertices stay while Amount is animated.
        curve = Curve(to_flat, full, full_vertical, clamped_input(graph, TOLERANCE))

    def mapping(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        bent = MAPPING.call(graph, {"Position": position, "Normal": normal, **settings})
        return bent["Position"], bent["Normal"]

    return {"Geometry": deform(graph, geometry, curve, mapping)}


BEND = TreeSpec(
    "Curved Screen Bend",
    1,
    "Bend geometry round a circle of a given radius",
    (GEOMETRY, RADIUS, AMOUNT, VERTICAL_RADIUS, FACING, KEEP_RADIUS, ORIGIN, *DIVISION_PORTS),
    _build,
)
