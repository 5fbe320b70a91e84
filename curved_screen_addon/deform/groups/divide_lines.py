"""Divides curves and Grease Pencil strokes."""

from collections.abc import Mapping

import numpy as np

from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .divide import MOST_CUTS
from .divide_measure import CURVE_INPUTS, LATER_INPUTS, FullCurve, Span, at_index
from .inputs import LAYER_PARENT


def _build_lines(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Into straight segments, and those into short ones"):
        curve = FullCurve.of(graph)
        lines = graph.add("GeometryNodeResampleCurve", {"Curve": graph.input("Lines")}, mode="EVALUATED")
        point = curve.flat(graph.input("Position"))
        following = graph.node("GeometryNodeOffsetPointInCurve", {"Offset": 1})["Point Index"]
        end = at_index(point, following, "POINT")
        cuts = np.minimum(np.floor(curve.spacing(point, end)["Pieces"]), MOST_CUTS)
    with graph.frame("None outside the limits"):
        (x, _, _), (next_x, _, _) = point, end
        left, right = Span.of(graph).overlap(np.minimum(x, next_x), np.maximum(x, next_x))
        cuts = cuts * ((left <= right) | (abs(graph.input("Vertical Curvature")) > 0))
        return {"Lines": graph.add("GeometryNodeSubdivideCurve", {"Curve": lines, "Cuts": cuts})}


LINES = TreeSpec(
    "Bend Divide Lines",
    3,
    "Divide curves or strokes, so that they can follow a curve",
    (
        SocketSpec("Lines", "Geometry"),
        SocketSpec("Position", "Vector"),
        SocketSpec("To Flat", "Matrix"),
        *CURVE_INPUTS,
        *LATER_INPUTS,
    ),
    _build_lines,
    outputs=(SocketSpec("Lines", "Geometry"),),
    is_modifier=False,
)


def _build_layer_space(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Nodes see a layer's transform only as an instance's"):
        index = graph.add("GeometryNodeInputIndex")
        own = graph.add("GeometryNodeInstanceTransform")
        parent = graph.node("GeometryNodeInputNamedAttribute", {"Name": LAYER_PARENT}, data_type="FLOAT4X4")
        inputs = {
            "Geometry": graph.add("GeometryNodeGreasePencilToCurves", {0: graph.input("Grease Pencil")}),
            "Value": graph.switch(parent["Exists"], graph.product(parent[0], own), own),
            "Index": graph.add("GeometryNodeFieldOnDomain", {0: index}, data_type="INT", domain="LAYER"),
        }
        return {
            "Transform": graph.add("GeometryNodeSampleIndex", inputs, data_type="FLOAT4X4", domain="INSTANCE")
        }


LAYER_SPACE = TreeSpec(
    "Bend Layer Space",
    2,
    "The transform of each point's Grease Pencil layer",
    (SocketSpec("Grease Pencil", "Geometry"),),
    _build_layer_space,
    outputs=(SocketSpec("Transform", "Matrix"),),
    is_modifier=False,
)
