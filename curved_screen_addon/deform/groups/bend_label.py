"""Keeps a label on a round object: where its middle has been moved to says how high it lies, and on which side."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Value
from ...core.bend import curvature
from ...core.cylinder_fit import risen
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph
from ...nodes.tree import TreeSpec
from .bend_space import TO_BENT, TO_FLAT, leaning

_CURVE = tuple(map(SocketSpec, ("Radius", "Vertical Radius", "Cone")))


def _build(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("The flat label in the space of the axis, which is Z"):
        axis, to_label = graph.input("Axis"), graph.input("To Bent")
        placed = graph.inverse(graph.product(to_label, axis))
        parts = graph.node("FunctionNodeSeparateTransform", {0: placed})
        (x, y, height), (width, _, _) = parts["Translation"], parts["Scale"]
    with graph.frame("It keeps its size, and its tilt within the wall"):
        (_, _, across), (_, _, up) = (
            graph.normalized(graph.direction_in(placed, way)) for way in ((1, 0, 0), (0, 0, 1))
        )
        tilt = graph.matrix(Rotation=(0, np.arctan2(-across, up), 0), Scale=abs(parts["Scale"]))
        upright = graph.product(tilt, to_label)
    with graph.frame("The wall at that height"):
        radius, vertical, cone = (graph.input(spec.name) for spec in _CURVE)
        side = np.sign(radius)
        size, lean = risen(abs(radius), cone, side * curvature(vertical), height)
    with graph.frame("On that side of it. A mirrored label stays so"):
        turn = graph.matrix(Rotation=(0, 0, np.arctan2(-x * side, y * side)), Scale=(np.sign(width), 1, 1))
        on_wall = graph.product(axis, turn, graph.matrix(Translation=(0, size * side, height)))
        return {
            "To Flat": graph.product(leaning(graph, lean, radius), upright),
            "To Bent": graph.inverse(on_wall),
            "Upright": upright,
            "Radius": size * side,
        }


LABEL = TreeSpec(
    "Bend Label",
    1,
    "The spaces and the radius that lay a label on a round wall",
    (SocketSpec("Axis", "Matrix"), TO_BENT, *_CURVE),
    _build,
    outputs=(
        TO_FLAT,
        TO_BENT,
        SocketSpec("Upright", "Matrix", description="To Flat without the lean"),
        _CURVE[0],
    ),
    is_modifier=False,
)
