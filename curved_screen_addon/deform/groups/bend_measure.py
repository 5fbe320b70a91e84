"""The groups that work out the curve from the settings and the size of the shape, and warn of a suspect one."""

import math
from collections.abc import Mapping

import numpy as np

from ...blender.versions import without_radius
from ...core import bend
from ...core.arrays import Value
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Outputs, Socket
from ...nodes.tree import TreeSpec
from .bend_parts import CURVATURES, GAP
from .bend_space import TO_BENT, TO_FLAT
from .divide_measure import SPAN_INPUTS


def _build_curvature(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("A radius of zero means flat"):
        return {"Curvature": bend.curvature(graph.input("Radius"))}


CURVATURE = TreeSpec(
    "Bend Curvature",
    1,
    "One over the radius",
    (SocketSpec("Radius", subtype="DISTANCE"),),
    _build_curvature,
    outputs=(SocketSpec("Curvature"),),
    is_modifier=False,
)


def _build_held_radius(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("The box of a group, or else of this geometry. At a slant, a box is too wide"):
        geometry, marker = graph.input("Geometry"), graph.input("Middle")
        marked = graph.node("GeometryNodeObjectInfo", {"Object": marker}, transform_space="RELATIVE")
        group = graph.transform(graph.add("GeometryNodeMeshCube", {"Size": 2}), marked["Transform"])
        own = graph.add("GeometryNodeBoundBox", {0: geometry, **without_radius()})
        shape = graph.switch(graph.input("Slanted"), geometry, own)
        shape = graph.switch(graph.vector_math("LENGTH", marked["Scale"]) > 0, group, shape)
        shape = graph.transform(shape, graph.input("To Bent"))
        box = graph.node("GeometryNodeBoundBox", {0: shape, **without_radius()})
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
    corners = graph.add("GeometryNodeBoundBox", {0: geometry, **without_radius()})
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
        geometry, box, gap = (
            graph.input("Geometry"),
            _flat_box(graph, graph.input("Flat")),
            graph.input("Gap"),
        )
        curvatures: list[Value] = [graph.input(spec.name) for spec in CURVATURES]
        k, k_vertical = curvatures
        (_, front, bottom), (_, back, top) = box["Min"], box["Max"]
        left, right = _from_start(graph, box)
        is_roll, (_, _, inner) = gap > 0, bend.spiral(np.maximum(right, -left), k, gap)
        angle = np.maximum(np.where(is_roll, 0, abs(k * (right - left))), abs(k_vertical * (top - bottom)))
        depth = np.minimum(
            np.minimum(inner * front, inner * back), np.minimum(k_vertical * front, k_vertical * back)
        )
        is_inside_out = depth < -1.0001
        for is_suspect, message in (
            (graph.input("Limited") & graph.input("Reversed"), "The limits are in the wrong order"),
            (
                angle > math.tau * 1.0001,
                "It wraps more than 360° and overlaps itself: make the curve gentler",
            ),
            (
                is_inside_out & ~is_roll,
                "It reaches past the center of the curve and turns inside out: make the curve gentler",
            ),
            (
                is_roll & (is_inside_out | (np.abs(inner) > np.abs(k) * 100)),
                "The roll runs past its center: lower Roll Gap, or make the curve gentler",
            ),
        ):
            # Blender leaves a group as soon as it has its outputs, so this one has to wait for the warning.
            is_shown = graph.add("GeometryNodeWarning", {"Show": is_suspect, "Message": message})
            geometry = graph.switch(is_shown, geometry, geometry)
    return {"Geometry": geometry}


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
