"""The reusable bend: a modifier, and a node group for users' own trees."""

from collections.abc import Mapping

import numpy as np

from ...blender.versions import without_radius
from ...core.arrays import Value
from ...nodes.socket_spec import GEOMETRY
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, clamped_input, menu_input
from .bend_geometry import deform
from .bend_normals import has_attribute
from .bend_parts import CURVATURE, MAPPING, WARNINGS
from .bend_space import SPACE
from .divide_measure import FullCurve, Span
from .inputs import (
    AMOUNT,
    CENTER,
    CONE,
    DIVISION_INPUTS,
    FACING,
    FACINGS,
    KEEP_RADIUS,
    KEPT,
    LIMITS,
    MIDDLE,
    ORIGIN,
    RADIUS,
    SHAPE_INPUTS,
    STEPPED,
    SWEPT,
    TOLERANCE,
    UPKEEP_INPUTS,
    VERTICAL_RADIUS,
)


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Flat space: scaled, about the center, facing -Y, with the curve along X"):
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
        inputs = {
            **{
                name: graph.input(name)
                for name in ("Keep Radius", "Origin", "Arch", "Middle", "Direction", "Radius")
            },
            "Turn": menu_input(graph, FACING, "ROTATION", FACINGS),
            "Centered": menu_input(graph, CENTER, "BOOLEAN", {"ORIGIN": False, "MIDDLE": True}),
            "Cone": clamped_input(graph, CONE),
        }
        space = SPACE.call(graph, {**inputs, "Geometry": geometry})
    with graph.frame("Curvature and limits"):
        full, full_vertical = (
            CURVATURE.call(graph, {"Radius": graph.input(name)})[0] for name in ("Radius", "Vertical Radius")
        )
        amount = clamped_input(graph, AMOUNT)
        start, end = (graph.input(spec.name) for spec in LIMITS)
        limits = Span(graph.input("Use Limits"), np.minimum(start, end), np.maximum(start, end))
        settings = {
            "To Flat": space["To Flat"],
            "Curvature": full * amount,
            "Vertical Curvature": full_vertical * amount,
            **limits.sockets(),
        }
    with graph.frame("Divided for the full curve, so that the vertices stay while it is animated"):
        geometry = WARNINGS.call(graph, {"Geometry": geometry, "Reversed": start > end, **settings})[0]
        curve = FullCurve(space["To Flat"], full, full_vertical, clamped_input(graph, TOLERANCE))
        span = _widened(graph, limits, *(graph.input(spec.name) for spec in SWEPT))
    with graph.frame("A sheet's normals only turn, which saves time"):
        box = graph.node("GeometryNodeBoundBox", {0: geometry, **without_radius()})
        size = graph.add("FunctionNodeTransformDirection", {0: box["Max"] - box["Min"], 1: space["To Flat"]})
        width, depth, height = abs(size)
        is_sheet = (depth < (width + height) * 1e-7) & ~has_attribute(geometry, "custom_normal")

    def mapping(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        inputs = {"Position": position, "Normal": normal, "To Bent": space["To Bent"], "Sheet": is_sheet}
        bent = MAPPING.call(graph, {**inputs, **settings})
        return bent["Position"], bent["Normal"]

    return {
        "Geometry": deform(graph, geometry, curve, mapping, span=span, is_stepped=graph.input(STEPPED.name))
    }


def _widened(graph: Graph, limits: Span, start: Value, end: Value) -> Span:
    is_swept = start < end
    return limits._replace(
        low=graph.switch(is_swept, np.minimum(start, limits.low), limits.low),
        high=graph.switch(is_swept, np.maximum(end, limits.high), limits.high),
    )


BEND = TreeSpec(
    "Curved Screen Bend",
    3,
    "Bend geometry round a circle of a given radius",
    (
        GEOMETRY, RADIUS, AMOUNT, VERTICAL_RADIUS, FACING, KEEP_RADIUS, ORIGIN,
        *DIVISION_INPUTS, *SHAPE_INPUTS, *UPKEEP_INPUTS, *SWEPT, MIDDLE, STEPPED, KEPT,
    ),
    _build,
)  # fmt: skip
