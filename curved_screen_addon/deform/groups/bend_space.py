"""The matrices into the flat space that is bent, and out of it."""

from collections.abc import Callable, Mapping

from ...core import bend
from ...core.arrays import Value
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .inputs import ARCHING

TO_FLAT = SocketSpec("To Flat", "Matrix", description="From the object's space into the one that is bent")
TO_BENT = SocketSpec(
    "To Bent", "Matrix", description="The same without the cone's lean. Its inverse leads back"
)


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("The origin in this object's space. Without one, the identity"):
        origin = graph.object_info("Origin", "RELATIVE")["Transform"]
    with graph.frame("Its scale in the world. A negative one must not turn concave into convex"):
        own = graph.object_info(graph.add("GeometryNodeSelfObject"))["Transform"]
        scale = graph.node("FunctionNodeSeparateTransform", {0: graph.product(own, origin)})["Scale"]
        scale = graph.switch(graph.input("Keep Radius"), abs(scale), (1.0, 1.0, 1.0))
    with graph.frame("Scale, then turn"):
        arch = graph.matrix(Rotation=graph.switch(graph.input("Arch"), ARCHING, (0.0, 0.0, 0.0)))
        upright = graph.product(
            arch, graph.matrix(Rotation=graph.input("Turn"), Scale=scale), graph.inverse(origin)
        )
    with graph.frame("The middle: where an object marks it, or that of the bounding box"):
        box = graph.bounds(graph.input("Geometry"))
        marker = graph.object_info("Middle", "RELATIVE")
        is_marked = graph.vector_math("LENGTH", marker["Scale"]) > 0
        middle = graph.switch(is_marked, marker["Location"], (box["Min"] + box["Max"]) * 0.5)
        centered = graph.product(graph.matrix(Translation=-graph.point_in(upright, middle)), upright)
        upright = graph.switch(graph.input("Centered"), centered, upright)
    with graph.frame("Direction"):
        to_bent = graph.product(
            _linear(graph, lambda axis: bend.directed(axis, graph.input("Direction"))), upright
        )
        to_bent = graph.switch(abs(graph.input("Direction")) > 0, to_bent, upright)
    with graph.frame("Cone"):
        lean = leaning(graph, graph.input("Cone"), graph.input("Radius"))
        to_flat = graph.switch(abs(graph.input("Cone")) > 0, graph.product(lean, to_bent), to_bent)
        return {"To Flat": to_flat, "To Bent": to_bent}


def leaning(graph: Graph, cone: Value, radius: Value) -> Socket:
    return _linear(graph, lambda axis: bend.leaned(axis, cone, radius))


def _linear(graph: Graph, function: Callable[[bend.Triple], bend.Triple]) -> Socket:
    """Builds the matrix of a linear map: its columns are where the axes go."""
    return graph.from_columns(map(function, ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))))


SPACE = TreeSpec(
    "Bend Space",
    2,
    "The matrix into the space that is bent",
    (
        SocketSpec("Turn", "Rotation"), SocketSpec("Keep Radius", "Bool"), SocketSpec("Origin", "Object"), GEOMETRY,
        SocketSpec("Arch", "Bool"), SocketSpec("Centered", "Bool"), SocketSpec("Middle", "Object"),
        SocketSpec("Direction"), SocketSpec("Cone"), SocketSpec("Radius"),
    ),
    _build,
    outputs=(TO_FLAT, TO_BENT),
    is_modifier=False,
)  # fmt: skip
