"""The groups that work out the curve from the settings and the size of the shape, and warn of a suspect one."""

import math
from collections.abc import Mapping

import numpy as np

from ...core import bend
from ...core.arrays import Value
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Outputs, Socket
from ...nodes.tree import TreeSpec
from .bend_parts import CURVATURES, GAP
from .bend_space import TO_BENT, TO_FLAT
from .divide_measure import SPAN_INPUTS


def _build_held_radius(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("The box of a group, or else of this geometry. At a slant, a box is too wide"):
        geometry, marked = graph.input("Geometry"), graph.object_info("Middle", "RELATIVE")
        group = graph.transform(graph.add("GeometryNodeMeshCube", {"Size": 2}), marked["Transform"])
        own = graph.bounds(geometry)[0]
        shape = graph.switch(graph.input("Slanted"), geometry, own)
        shape = graph.switch(graph.vector_math("LENGTH", marked["Scale"]) > 0, group, shape)
        shape = graph.transform(shape, graph.input("To Bent"))
        box = graph.bounds(shape)
    with graph.frame("The radius at which the curved part turns by the angle, and by the widest angle"):
        ends = _from_start(graph, box)
        angle, widest = graph.input("Angle"), graph.input("Widest")
        radius, tightest = (
            bend.radius_for(*ends, each, graph.input("Gap"))
            for each in (angle, np.where(abs(widest) >= abs(angle) * 0.9999, widest, angle))
        )
        return {"Radius": radius, "Tightest": tightest}


def _from_start(graph: Graph, box: Outputs) -> tuple[Value, Value]:
    """Returns the ends of the curved part of a flat box, measured from where the curve starts."""
    (left, _, _), (right, _, _), low, high = box["Min"], box["Max"], graph.input("Low"), graph.input("High")
    start = np.clip(0.0, low, high)
    return np.clip(left, low, high) - start, np.clip(right, low, high) - start


HELD_RADIUS = TreeSpec(
    "Bend Held Radius",
    1,
    "The radius at which geometry turns by an angle",
    (
        GEOMETRY, TO_BENT, SocketSpec("Middle", "Object"), SocketSpec("Slanted", "Bool"), *SPAN_INPUTS[1:], GAP,
        SocketSpec("Angle"), SocketSpec("Widest"),
    ),
    _build_held_radius,
    outputs=(SocketSpec("Radius"), SocketSpec("Tightest")),
    is_modifier=False,
)  # fmt: skip


def _flat_box(graph: Graph, geometry: Socket) -> Outputs:
    corners = graph.bounds(geometry)[0]
    return graph.node("GeometryNodeBoundBox", {0: graph.transform(corners, graph.input("To Flat"))})


def _build_innermost(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("At the end that is farthest from the start, but not without bounds at the very center"):
        box, k = _flat_box(graph, graph.input("Geometry")), graph.input("Curvature")
        left, right = _from_start(graph, box)
        _, _, inner = bend.spiral(np.maximum(right, -left), k, graph.input("Gap"))
        return {"Curvature": np.sign(k) * np.minimum(np.abs(inner), abs(k) * 20)}


INNERMOST = TreeSpec(
    "Bend Innermost Curvature",
    1,
    "The tightest curve of a roll",
    (GEOMETRY, TO_FLAT, CURVATURES[0], *SPAN_INPUTS[1:], GAP),
    _build_innermost,
    outputs=(SocketSpec("Curvature"),),
    is_modifier=False,
)


def _build_warnings(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Judged by the bounding box"):
        box, gap = _flat_box(graph, graph.input("Flat")), graph.input("Gap")
        curvatures: list[Value] = [graph.input(spec.name) for spec in CURVATURES]
        k, k_vertical = curvatures
        is_roll, is_limited, (left, right) = gap > 0, graph.input("Limited"), _from_start(graph, box)
        inner = graph.switch(is_roll, bend.spiral(np.maximum(right, -left), k, gap)[2], k)
        width, _, height = box["Max"] - box["Min"]
        width = graph.switch(is_roll, 0.0, graph.switch(is_limited, right - left, width))
        angle = np.maximum(abs(k * width), abs(k_vertical * height))
        (_, front, _), (_, back, _), both = box["Min"], box["Max"], graph.vector((inner, k_vertical, 0))
        depth, depth_vertical, _ = graph.apply("minimum", both * front, both * back)
        is_past = np.minimum(depth, depth_vertical) < -1.0001
        is_past = graph.switch(is_roll, is_past | (np.abs(inner) > np.abs(k) * 100), is_past)
    with graph.frame(
        "Blender leaves a group as soon as it has its outputs, so this one waits for the warnings"
    ):
        past = graph.add(
            "GeometryNodeSwitch",
            {
                "Switch": is_roll,
                "True": "The roll runs past its center: lower Roll Gap, or make the curve gentler",
                "False": "It reaches past the center of the curve and turns inside out: make the curve gentler",
            },
            input_type="STRING",
        )
        shown = [
            graph.add("GeometryNodeWarning", {"Show": is_suspect, "Message": message})
            for is_suspect, message in (
                (
                    graph.switch(is_limited, graph.input("Reversed"), False),
                    "The limits are in the wrong order",
                ),
                (
                    angle > math.tau * 1.0001,
                    "It wraps more than 360° and overlaps itself: make the curve gentler",
                ),
                (is_past, past),
            )
        ]
        geometry = graph.input("Geometry")
        return {"Geometry": graph.switch(shown[0] | shown[1] | shown[2], geometry, geometry)}


WARNINGS = TreeSpec(
    "Bend Warnings",
    3,
    "Warn of a shape that is possible but suspect",
    (
        GEOMETRY, TO_FLAT, *CURVATURES, *SPAN_INPUTS, SocketSpec("Reversed", "Bool"), GAP,
        SocketSpec("Flat", "Geometry", description="The geometry without earlier folds"),
    ),
    _build_warnings,
    is_modifier=False,
)  # fmt: skip
