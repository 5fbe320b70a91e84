"""How a screen hands its live shape to other node trees: as two hidden attributes on its mesh."""

from typing import NamedTuple

from ...core.shape import Shape
from ...nodes.tracer import Graph, Socket
from .sections import unpack

SHAPE_ATTRIBUTE, FRAME_ATTRIBUTE = ".curved_screen_shape", ".curved_screen_frame"


class Link(NamedTuple):
    """A point p of the flat screen's object space is shown at frame · shape.place(frame⁻¹ · p)."""

    shape: Shape
    frame: Socket


def publish(graph: Graph, mesh: Socket, packed: Socket, frame: Socket) -> Socket:
    for name, matrix in ((SHAPE_ATTRIBUTE, packed), (FRAME_ATTRIBUTE, frame)):
        inputs = {"Geometry": mesh, "Name": name, "Value": matrix}
        mesh = graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT4X4", domain="POINT")
    return mesh


def linked_shape(graph: Graph, screen: Socket) -> Link:
    """The shape of the screen in an object socket."""
    mesh = graph.node("GeometryNodeObjectInfo", {"Object": screen})["Geometry"]

    def stored(name: str) -> Socket:
        attribute = graph.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT4X4")
        return graph.add(
            "GeometryNodeSampleIndex", {"Geometry": mesh, "Value": attribute}, data_type="FLOAT4X4"
        )

    return Link(unpack(graph, stored(SHAPE_ATTRIBUTE)), stored(FRAME_ATTRIBUTE))
