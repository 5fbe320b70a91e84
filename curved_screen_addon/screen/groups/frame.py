"""The scale that comes before a screen's bend, and the frame that takes the bent shape back to object space."""

from typing import NamedTuple, cast

from ...core.arrays import Value
from ...core.base_mesh import REST, UNIT, applied_change, is_corner, is_end, is_first_slab
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Outputs, Socket
from ...nodes.tree import helper

# Stands in for a scale of zero, which can't be divided out again.
LEAST_SCALE = 1e-6


class BendFraming(NamedTuple):
    scale: Socket
    frame: Socket
    is_mirrored: Socket


def own_transform(graph: Graph) -> Outputs:
    return graph.object_info(graph.add("GeometryNodeSelfObject"))


def kept_scale(graph: Graph, world_scale: Socket) -> Socket:
    scale = graph.vector_math("MAXIMUM", abs(world_scale), LEAST_SCALE)
    return graph.switch(graph.input("Keep Radius"), scale, (1.0, 1.0, 1.0))


def base_mesh_shift(graph: Graph, base_mesh: Socket, is_counted: object = True) -> Socket:
    """Returns more than 0 if a vertex has left its place, or never had one."""
    shift = graph.vector_math("DISTANCE", graph.position(), graph.attribute(REST, "FLOAT_VECTOR"))
    return graph.statistic(base_mesh, shift, is_counted)["Sum"]


def bend_framing(graph: Graph, base_mesh: Socket) -> BendFraming:
    """Returns the scale and the frame. Both count what has been applied to the base mesh."""
    own = own_transform(graph)
    is_moved = base_mesh_shift(graph, base_mesh, graph.has_attribute(REST, "FLOAT_VECTOR"))
    moved = APPLIED_TRANSFORM.call(graph, {"Geometry": base_mesh, "World": own["Transform"]})
    scale = kept_scale(graph, graph.switch(is_moved, moved["Scale"], own["Scale"]))
    unscale = graph.matrix(Scale=1 / scale)
    frame = graph.switch(is_moved, graph.product(moved["Transform"], unscale), unscale)
    return BendFraming(scale, frame, graph.switch(is_moved, moved["Mirrored"], False))


def is_own_slab(graph: Graph) -> Socket:
    """Picks the base mesh's points, without those of another screen that has been joined to it."""
    unit = graph.attribute(UNIT, "FLOAT_VECTOR")
    corners = graph.node("GeometryNodeAccumulateField", {0: is_corner(*unit)})
    return cast(Socket, is_first_slab(corners["Trailing"], corners["Total"]))


def _build_applied_transform(graph: Graph) -> dict[str, Socket]:
    def mean(field: Value) -> Socket:
        unit_x, _, _ = graph.attribute(UNIT, "FLOAT_VECTOR")
        is_fitted = is_own_slab(graph) & is_end(unit_x)
        return graph.statistic(graph.input("Geometry"), field, is_fitted)["Mean"]

    with graph.frame("Fit a transform to the cage"):
        columns = applied_change(graph.position(), graph.attribute(REST, "FLOAT_VECTOR"), mean)
    with graph.frame("Its scale in the world"):
        transform = graph.from_columns(
            [part + float(row == column) for row, part in enumerate(parts)]
            for column, parts in enumerate(columns)
        )
        world = graph.product(graph.input("World"), transform)
        return {
            "Transform": transform,
            "Scale": graph.node("FunctionNodeSeparateTransform", {0: world})["Scale"],
            "Mirrored": graph.add("FunctionNodeMatrixDeterminant", {0: transform}) < 0,
        }


APPLIED_TRANSFORM = helper(
    "Cage", 3, "The transform that has been applied to a screen's own mesh",
    (GEOMETRY, SocketSpec("World", "Matrix")), _build_applied_transform,
    SocketSpec("Transform", "Matrix"), SocketSpec("Scale", "Vector"), SocketSpec("Mirrored", "Bool"),
)  # fmt: skip
