"""The groups that bend one point and its normal."""

from collections.abc import Iterable, Mapping
from functools import partial

from ...core import bend
from ...core.arrays import Value
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .bend_geometry import in_own_space
from .bend_space import TO_BENT, TO_FLAT
from .divide_measure import SPAN_INPUTS

CURVATURES = (SocketSpec("Curvature", "Float", 0.5, "One over the radius"), SocketSpec("Vertical Curvature"))


def _build_point(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("One curve"):
        point, normal = graph.input("Position"), graph.input("Normal")
        k, k_vertical = graph.input("Curvature"), graph.input("Vertical Curvature")
        (x, y, z), (a, b, c) = _swapped(graph, point), _swapped(graph, normal)
        single = (*bend.arc(x, y, k), z)
    with graph.frame("Its normal"):
        single_normal = (*bend.arc_normal(a, b, x, y, k), c)
    with graph.frame("Two curves"):
        double = bend.bend((x, y, z), k, k_vertical)
    with graph.frame("Their normal"):
        double_normal = bend.bend_normal((a, b, c), (x, y, z), k, k_vertical)
    with graph.frame("Only the chosen side is computed"):
        is_double = abs(k_vertical) > bend.FLAT
        return {
            name: graph.vector(
                _swapped(graph, [graph.switch(is_double, *pair) for pair in zip(*ways, strict=True)])
            )
            for name, ways in (("Position", (double, single)), ("Normal", (double_normal, single_normal)))
        }


def _swapped(graph: Graph, vector: Iterable[Value]) -> bend.Triple:
    """Exchanges the depth axis and Y. A switch on a single value takes no time."""
    (x, y, z), along_x, along_z = vector, graph.input("Depth Is X"), graph.input("Depth Is Z")
    return (
        graph.switch(along_x, y, x),
        graph.switch(along_x, x, graph.switch(along_z, z, y)),
        graph.switch(along_z, y, z),
    )


_VECTORS = (SocketSpec("Position", "Vector"), SocketSpec("Normal", "Vector", description="Of any length"))
BEND_POINT = TreeSpec(
    "Bend Point",
    2,
    "Wrap a point and its normal round a circle that touches the XZ plane at the origin",
    (
        *_VECTORS,
        *CURVATURES,
        SocketSpec("Depth Is X", "Bool"),
        SocketSpec("Depth Is Z", "Bool"),
    ),
    _build_point,
    outputs=_VECTORS,
    is_modifier=False,
)


def _build_limited(specs: tuple[SocketSpec, ...], graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Curved between the limits, and straight on outside them"):
        (x, y, z), (a, b, c) = graph.input("Position"), graph.input("Normal")
        settings = [graph.input(spec.name) for spec in specs]
        position = graph.vector(bend.limited((x, y, z), *settings))
    with graph.frame("Its normal"):
        return {
            "Position": position,
            "Normal": graph.vector(bend.limited_normal((a, b, c), (x, y, z), *settings)),
        }


GAP, _SHIFT = SocketSpec("Gap"), SocketSpec("Shift", description="From X to the X that the limits measure")
_LIMITED = (*CURVATURES, *SPAN_INPUTS[1:])
# The same formula twice, so that a bend that is no roll or fold computes nothing for those.
LIMITED_POINT, ROLLED_POINT = (
    TreeSpec(
        name, version, f"Wrap a point and its normal round {shape}, between two values of X",
        (*_VECTORS, *specs), partial(_build_limited, specs), outputs=_VECTORS, is_modifier=False,
    )
    for name, version, shape, specs in (
        ("Bend Limited Point", 2, "a circle", _LIMITED),
        ("Bend Rolled Point", 1, "a spiral", (*_LIMITED, GAP, _SHIFT)),
    )
)  # fmt: skip


def _build_mapping(graph: Graph) -> Mapping[str, Socket]:
    def in_flat_space(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        inputs = {"Position": position, "Normal": normal, **curvatures}
        whole = BEND_POINT.call(graph, inputs)
        inputs |= {"Low": graph.input("Low"), "High": graph.input("High")}
        part = LIMITED_POINT.call(graph, inputs)
        roll = ROLLED_POINT.call(graph, {**inputs, "Gap": graph.input("Gap"), "Shift": graph.input("Shift")})
        position, normal = (
            graph.switch(is_rolled, roll[name], graph.switch(graph.input("Limited"), part[name], whole[name]))
            for name in ("Position", "Normal")
        )
        return position, normal

    with graph.frame("Into flat space, round the circle, and back"):
        to_flat, is_rolled = graph.input("To Flat"), (graph.input("Gap") > 0) | graph.input("Fold")
        vectors = {spec.name: graph.input(spec.name) for spec in _VECTORS}
        curvatures = {spec.name: graph.input(spec.name) for spec in CURVATURES}
        general = in_own_space(to_flat, in_flat_space, graph.input("To Bent"))(*vectors.values())
    with graph.frame("Twice as fast, where the axes only change places"):
        is_plain, settings = _without_matrices(graph, to_flat, curvatures)
        fast = BEND_POINT.call(graph, {**vectors, **settings})
        normal = graph.switch(graph.input("Sheet"), fast["Normal"], graph.normalized(fast["Normal"]))
        is_fast = graph.switch(graph.input("General") | graph.input("Limited") | is_rolled, False, is_plain)
        return {
            "Position": graph.switch(is_fast, fast["Position"], general[0]),
            "Normal": graph.switch(is_fast, normal, general[1]),
        }


def _without_matrices(
    graph: Graph, to_flat: Socket, curvatures: Mapping[str, Value]
) -> tuple[Value, dict[str, Value]]:
    """Whether `to_flat` only swaps, flips and evenly scales axes, and Bend Point's settings if so."""
    rows = graph.transposed(to_flat)
    across, depth, up = (graph.direction_in(rows, axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    # Flipping the depth is the same as flipping the curvature, and the arc is symmetric otherwise.
    scale = graph.vector_math("DOT_PRODUCT", depth, (1, 1, 1))
    size = abs(scale)
    # Of a depth that lies along one axis, these are 0 or 1.
    along_x, _, along_z = graph.vector_math("FLOOR", abs(depth) / size + 0.5)
    expected = (
        graph.switch(along_x, (0, 1, 0), (1, 0, 0)) * size,
        graph.switch(along_z, (0, 1, 0), (0, 0, 1)) * size,
    )
    stray = graph.vector_math("LENGTH", graph.point_in(to_flat, graph.vector((0, 0, 0))))
    for row, axis in zip((across, up), expected, strict=True):
        stray += graph.vector_math("DISTANCE", abs(row), axis)
    settings = {name: k * scale for name, k in curvatures.items()}
    return stray < size * 1e-6, {**settings, "Depth Is X": along_x, "Depth Is Z": along_z}


_SHEET = SocketSpec("Sheet", "Bool", description="The normals are of length 1, and all along the depth")
_FOLD = SocketSpec("Fold", "Bool", description="There is a shift")
_GENERAL = SocketSpec("General", "Bool", description="Go through the matrices, whatever they are")
MAPPING = TreeSpec(
    "Bend Mapping",
    3,
    "Bend a point and its normal that are given in the object's space",
    (*_VECTORS, TO_FLAT, *CURVATURES, TO_BENT, *SPAN_INPUTS, _SHEET, GAP, _SHIFT, _FOLD, _GENERAL),
    _build_mapping,
    outputs=(_VECTORS[0], SocketSpec("Normal", "Vector")),
    is_modifier=False,
)
