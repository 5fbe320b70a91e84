"""How a screen hands its live shape to other node trees: as two hidden attributes on its mesh, and its table."""

from typing import NamedTuple

from ...nodes.tracer import Graph, Socket
from .profile import TracedProfile

SHAPE_ATTRIBUTE, FRAME_ATTRIBUTE = ".curved_screen_shape", ".curved_screen_frame"


class Link(NamedTuple):
    """A screen's live shape. A flat point p in its object space is shown at frame · shape.place(frame⁻¹ · p)."""

    shape: TracedProfile
    frame: Socket


def publish(graph: Graph, mesh: Socket, packed: Socket, frame: Socket) -> Socket:
    return graph.store(
        graph.store(mesh, SHAPE_ATTRIBUTE, packed, "FLOAT4X4"), FRAME_ATTRIBUTE, frame, "FLOAT4X4"
    )


def published(graph: Graph, name: str) -> Socket:
    mesh = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Screen")})["Geometry"]
    return graph.sample(mesh, graph.attribute(name, "FLOAT4X4"), 0, "FLOAT4X4")


def linked_shape(graph: Graph) -> Link:
    """Reads the shape of the screen in the inputs Screen and Table. The screen keeps Table up to date."""
    return Link(
        TracedProfile(published(graph, SHAPE_ATTRIBUTE), graph.input("Table")),
        published(graph, FRAME_ATTRIBUTE),
    )
