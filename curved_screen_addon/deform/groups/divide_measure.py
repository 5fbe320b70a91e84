"""How finely geometry has to be divided to stay within a tolerance of its bent shape."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.arrays import Value
from ...core.bend import FLAT, longest_step, nonzero
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Outputs, Socket
from ...nodes.tree import TreeSpec

# What a division has to know of the curve.
CURVE_INPUTS = (
    SocketSpec("Curvature", "Float", 0.0, "One over the radius"),
    SocketSpec("Vertical Curvature", "Float", 0.0, "One over the vertical radius"),
    SocketSpec("Tolerance", "Float", 0.001, subtype="DISTANCE"),
)
_ANGLE = SocketSpec("Max Angle", "Float", math.tau, subtype="ANGLE")
SPAN_INPUTS = (SocketSpec("Limited", "Bool"), SocketSpec("Low"), SocketSpec("High"))
# Groups that divide take these after their first inputs.
LATER_INPUTS = (_ANGLE, *SPAN_INPUTS)


def _build_spacing(graph: Graph) -> Mapping[str, Value]:
    with graph.frame("Away from the surface, a curve is longer or shorter"):
        settings: list[Value] = [graph.input(spec.name) for spec in CURVE_INPUTS]
        k, k_vertical, tolerance = settings
        start = graph.input("Start")
        end = graph.input("End")
        (_, y0, z0), (_, y1, z1) = start, end
        height = np.maximum(abs(z0), abs(z1))
        sag = np.minimum(np.abs(k_vertical) * height * height / 2, 2 / np.abs(nonzero(k_vertical)))
        stretch = 1 + np.maximum(np.maximum(k * y0, k * y1), 0) + np.abs(k) * sag
        stretch_vertical = 1 + np.maximum(np.maximum(k_vertical * y0, k_vertical * y1), 0)
    with graph.frame("Cuts per length. Two curves share the tolerance"):
        tolerance = np.where(np.abs(k * k_vertical) > FLAT, tolerance / 2, tolerance)
        span = abs(end - start)
        width, depth, height = span
        angle = graph.input("Max Angle")
        across = _density(k, stretch, depth / width, tolerance, angle)
        up = _density(k_vertical, stretch_vertical, depth / height, tolerance, angle)
        pieces = span * graph.vector((across, 0, up))
        wide, _, high = pieces
        needed = graph.vector((across * (wide > 1), 0, up * (high > 1)))
        return {"Pieces": np.maximum(wide, high), "Density": needed}


def _density(k: Value, stretch: Value, slope: Value, tolerance: Value, angle: Value) -> Value:
    """Returns the cuts per length. A line into the depth becomes a spiral, which needs more than an arc."""
    step = longest_step(k * np.sqrt(stretch * stretch + 4 * slope * slope), tolerance)
    return np.maximum(1 / step, np.abs(k) / angle)


SPACING = TreeSpec(
    "Bend Spacing",
    2,
    "Into how many pieces a straight line must be cut before it is bent",
    (SocketSpec("Start", "Vector"), SocketSpec("End", "Vector"), *CURVE_INPUTS, _ANGLE),
    _build_spacing,
    outputs=(
        SocketSpec("Pieces"),
        SocketSpec("Density", "Vector", description="Cuts per length, where any are needed"),
    ),
    is_modifier=False,
)


class Span(NamedTuple):
    """The values of flat X between which the curve runs, if it is limited."""

    is_used: Socket
    low: Value
    high: Value

    @classmethod
    def of(cls, graph: Graph) -> "Span":
        return cls(*(graph.input(spec.name) for spec in SPAN_INPUTS))

    def sockets(self) -> dict[str, Value]:
        return {spec.name: value for spec, value in zip(SPAN_INPUTS, self, strict=True)}

    def overlap(self, left: Value, right: Value) -> tuple[Socket, Socket]:
        """Returns the part of a range that is curved. Its ends are in the wrong order if there is none."""
        switch = self.is_used.graph.switch
        return (
            switch(self.is_used, np.maximum(left, self.low), left),
            switch(self.is_used, np.minimum(right, self.high), right),
        )


class FullCurve(NamedTuple):
    """The full curve, whatever the Amount, and the matrix into the flat space that it bends."""

    to_flat: Socket
    k: Value
    k_vertical: Value
    tolerance: Value
    max_angle: Value = math.tau

    @classmethod
    def of(cls, graph: Graph) -> "FullCurve":
        return cls(
            graph.input("To Flat"),
            *(graph.input(spec.name) for spec in (*CURVE_INPUTS, _ANGLE)),
        )

    def sockets(self) -> dict[str, Value]:
        return {spec.name: value for spec, value in zip((*CURVE_INPUTS, _ANGLE), self[1:], strict=True)}

    def flat(self, position: Socket | None = None) -> Socket:
        graph = self.to_flat.graph
        return graph.point_in(self.to_flat, graph.position() if position is None else position)

    def spacing(self, start: Value, end: Value) -> Outputs:
        return SPACING.call(self.to_flat.graph, {"Start": start, "End": end, **self.sockets()})


def at_index(vector: Socket, index: Socket, domain: str) -> Socket:
    inputs = {"Value": vector, "Index": index}
    return vector.graph.add("GeometryNodeFieldAtIndex", inputs, data_type="FLOAT_VECTOR", domain=domain)


def side(point: Socket, offset: int) -> Socket:
    """Returns the vector from a face's corner to the next (1) or the previous (-1)."""
    neighbour = point.graph.add("GeometryNodeOffsetCornerInFace", {"Offset": offset})
    return at_index(point, neighbour, "CORNER") - point


def face_extent(point: Socket) -> Socket:
    """Returns the size of a convex face's bounding box: its outline crosses it twice."""
    corners = point.graph.add("GeometryNodeInputMeshFaceNeighbors")
    return point.graph.on_domain(point.graph.on_domain(abs(side(point, 1)), "CORNER"), "FACE") * (corners / 2)


def coarsest_edge(mesh: Socket, curve: FullCurve, figure: str, selection: object = True) -> Socket:
    """Returns the largest "Pieces" or "Density" of any edge."""
    ends = mesh.graph.node("GeometryNodeInputMeshEdgeVertices")
    spacing = curve.spacing(curve.flat(ends["Position 1"]), curve.flat(ends["Position 2"]))
    return mesh.graph.statistic(mesh, spacing[figure], selection, domain="EDGE")["Max"]


def coarsest(mesh: Socket, curve: FullCurve, extent: Value, figure: str) -> Socket:
    """Returns the largest figure of any edge or face. A face can be `extent` across though its edges are short."""
    spacing = curve.spacing(curve.flat(), curve.flat() + extent * mesh.graph.vector((1, 0, 1)))
    of_faces = mesh.graph.statistic(mesh, spacing[figure], domain="CORNER")["Max"]
    return mesh.graph.apply("maximum", coarsest_edge(mesh, curve, figure), of_faces)


def most_pieces(mesh: Socket, curve: FullCurve) -> Value:
    """Bounds `coarsest` from above, at a fraction of its cost: the longest reach, in the worst place."""
    graph = mesh.graph
    ends = graph.node("GeometryNodeInputMeshEdgeVertices")
    edge = graph.direction_in(curve.to_flat, ends["Position 1"] - ends["Position 2"])
    corners = graph.statistic(mesh, graph.add("GeometryNodeInputMeshFaceNeighbors"), domain="FACE")["Max"]
    reach = graph.statistic(mesh, abs(edge), domain="EDGE")["Max"] * np.maximum(corners / 2, 1)
    far = graph.statistic(graph.add("GeometryNodeBoundBox", {0: mesh}), abs(curve.flat()))["Max"]
    behind: Value = curve.spacing(far, far + reach)["Pieces"]
    in_front: Value = curve.spacing(-far, -far - reach)["Pieces"]
    return np.maximum(behind, in_front)
