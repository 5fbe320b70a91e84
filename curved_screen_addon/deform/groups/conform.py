"""The node groups that attach objects to a screen without a flat state, such as a dome. They read its mesh."""

from collections.abc import Mapping

import numpy as np

from ...blender.versions import CAN_SET_NORMALS
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, clamped_input
from ...screen.groups.screen_mesh import display_uv
from .attach import FRONT, SCREEN_INPUT, triangle
from .bend_geometry import deform, in_own_space
from .divide_measure import FullCurve
from .inputs import DIVISION_INPUTS, KEPT, MOVING, TOLERANCE, UPKEEP_INPUTS

# A point walks over the surface in this many steps. Half a turn in all is then 1% short.
_STEPS = 8


def _cross(first: object, second: Socket) -> Socket:
    return second.graph.vector_math("CROSS_PRODUCT", first, second)


def _flattened(vector: Socket, normal: Socket) -> Socket:
    graph = normal.graph
    return graph.normalized(vector - normal * graph.vector_math("DOT_PRODUCT", vector, normal))


def _build_surface_bind(graph: Graph) -> Mapping[str, Socket]:
    def at(field: Socket, uv: Socket) -> Socket:
        inputs = {
            0: graph.object_info("Screen", "RELATIVE")["Geometry"],
            1: field,
            2: display_uv(graph),
            3: uv,
        }
        return graph.add("GeometryNodeSampleUVSurface", inputs, data_type="FLOAT_VECTOR")

    with graph.frame("Place and axes on the display"):
        position, uv = graph.position(), graph.input("UV")
        shading = graph.add("GeometryNodeInputNormal")
        if not CAN_SET_NORMALS:
            # There, a corner's normal is its face's.
            is_smooth = graph.add("GeometryNodeInputShadeSmooth")
            shading = graph.switch(is_smooth, graph.on_domain(shading, "POINT"), shading)
        origin, normal = at(position, uv), graph.normalized(at(shading, uv))
        across = _flattened(at(position, graph.input("Toward")) - origin, normal)
    return {"Geometry": triangle(origin, across, normal)}


SURFACE_BIND = TreeSpec(
    "Curved Screen Seat",
    2,
    "Three vertices that ride on one place of a screen's picture",
    (
        GEOMETRY,
        SCREEN_INPUT,
        SocketSpec("UV", "Vector"),
        SocketSpec("Toward", "Vector", description="A UV nearby, for its X axis"),
    ),
    _build_surface_bind,
)


def _build_step(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Straight on, then down onto the surface, and turned to lie in it"):
        step = graph.input("Step")
        position, normal = (
            graph.add(
                "GeometryNodeSampleNearestSurface",
                {
                    "Mesh": graph.input("Surface"),
                    "Value": graph.add(field),
                    "Sample Position": graph.input("Position") + step,
                },
                data_type="FLOAT_VECTOR",
            )
            for field in ("GeometryNodeInputPosition", "GeometryNodeInputNormal")
        )
        step = _flattened(step, graph.normalized(normal)) * graph.vector_math("LENGTH", step)
        return {"Position": position, "Step": step, "Normal": graph.normalized(normal)}


_WALKER = (SocketSpec("Position", "Vector"), SocketSpec("Step", "Vector"))
STEP = TreeSpec(
    ".Curved Screen Step",
    1,
    "One step over a surface",
    (SocketSpec("Surface", "Geometry"), *_WALKER),
    _build_step,
    outputs=(*_WALKER, SocketSpec("Normal", "Vector")),
    is_modifier=False,
)


def _build_conformed(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Flat space touches the display at the anchor"):
        position = graph.position()
        anchor = graph.object_info("Anchor")["Geometry"]
        first, second, third = (graph.sample(anchor, position, index, "FLOAT_VECTOR") for index in range(3))
        across, up = graph.normalized(second - first), graph.normalized(third - first)
        columns = (across, _cross(up, across), up, (first + second + third) / 3)
        anchor_space = graph.object_info("Anchor", "RELATIVE")["Transform"]
        to_flat = graph.inverse(graph.product(anchor_space, graph.from_columns(columns)))
        to_screen = graph.object_info("Screen", "RELATIVE")["Transform"]
        surface = graph.transform(graph.object_info("Screen")["Geometry"], graph.product(to_flat, to_screen))
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
    with graph.frame("The tightest curve within reach. A ridge must not cut through"):
        box = graph.transform(graph.add("GeometryNodeBoundBox", {0: geometry}), to_flat)
        reach = graph.statistic(box, graph.vector_math("LENGTH", position))["Max"]
        ends = graph.node("GeometryNodeInputMeshEdgeVertices")
        length = graph.vector_math("DISTANCE", ends["Position 1"], ends["Position 2"])
        # A mirrored matrix turns the surface's normals over.
        _, facing, _ = STEP.call(graph, {"Surface": surface})["Normal"]
        side, tolerance = -np.sign(facing), clamped_input(graph, TOLERANCE)
        convex = graph.node("GeometryNodeInputMeshEdgeAngle")["Signed Angle"] * side
        smooth = abs(convex) * length / graph.add("GeometryNodeInputMeshFaceArea")
        _, back, _ = graph.statistic(box, position)["Max"]
        ridge = (np.maximum(convex, 0) / np.maximum(-back / 2, tolerance)) ** 2 * tolerance / 2
        is_near = graph.vector_math("LENGTH", position) < reach + length
        k = graph.statistic(surface, graph.apply("maximum", smooth, ridge), is_near, domain="EDGE")["Max"]

    def mapping(point: Socket, flat_normal: Socket) -> tuple[Socket, Socket]:
        x, y, z = point
        walker = STEP.call(graph, {"Surface": surface, "Step": graph.vector((x, 0, z)) / _STEPS})
        for _ in range(_STEPS - 1):
            walker = STEP.call(
                graph, {"Surface": surface, "Position": walker["Position"], "Step": walker["Step"]}
            )
        normal = walker["Normal"] * side
        axis, cosine = _cross(FRONT, normal), graph.vector_math("DOT_PRODUCT", FRONT, normal)
        turned = (
            flat_normal + _cross(axis, flat_normal) + _cross(axis, _cross(axis, flat_normal)) / (1 + cosine)
        )
        return walker["Position"] - normal * y, turned

    return {
        "Geometry": deform(
            graph, geometry, FullCurve(to_flat, k, k, tolerance), in_own_space(to_flat, mapping)
        )
    }


CONFORMED = TreeSpec(
    "Curved Screen Drape",
    4,
    "Lay geometry onto a dome or a mesh screen",
    (
        GEOMETRY,
        SCREEN_INPUT,
        SocketSpec("Anchor", "Object", description="Where it touches"),
        *DIVISION_INPUTS,
        *UPKEEP_INPUTS,
        KEPT,
        MOVING,
    ),
    _build_conformed,
)
