"""Takes every kind of geometry through a curved mapping: divided, moved, and with its normals turned."""

import math
from collections.abc import Callable

import numpy as np

from ...blender.versions import CAN_SET_NORMALS
from ...core.arrays import Value
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import clamped_input
from .bend_normals import NORMALS, has_attribute
from .divide_kept import DIVIDE_ONCE
from .divide_lines import LAYER_SPACE, LINES
from .divide_measure import FullCurve, Span
from .inputs import AS_RENDERED, KEPT, MAX_ANGLE, MAX_FACES, TIGHTEST

# From a position and a normal to the curved ones. `deform` needs that normal to be of length 1.
Mapping = Callable[[Socket, Socket], tuple[Socket, Socket]]

_PASSED_ON = ("Subdivide", "Keep Indices", "Moving", KEPT.name)


def in_own_space(to_flat: Socket, mapping: Mapping, to_bent: Socket | None = None) -> Mapping:
    """Turns a mapping of flat space into one of the object's space. It leads back by the inverse of either matrix."""
    graph = to_flat.graph
    back = to_flat if to_bent is None else to_bent

    def there_and_back(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        for_normals = graph.transposed(graph.inverse(to_flat))
        position, normal = mapping(graph.point_in(to_flat, position), graph.direction_in(for_normals, normal))
        normal = graph.direction_in(graph.transposed(back), normal)
        return graph.point_in(graph.inverse(back), position), graph.normalized(normal)

    return there_and_back


def deform(
    graph: Graph,
    geometry: Socket,
    curve: FullCurve,
    mapping: Mapping,
    creases: Socket | None = None,
    is_creased: Value = False,
    span: Span | None = None,
    is_stepped: Value = False,
) -> Socket:
    """Divides the geometry and maps it. `creases` are points at whose flat X there is a corner.

    The group needs `DIVISION_INPUTS`, `UPKEEP_INPUTS`, `KEPT` and `MOVING`.
    """
    with graph.frame("Divide what is too coarse, for the tightest curve of all keyframes"):
        parts = graph.node("GeometryNodeSeparateComponents", {0: geometry})
        own = graph.position()
        k, k_vertical = (
            np.where(
                abs(keyed := graph.input(spec.name)) >= np.abs(now) * 0.9999,
                keyed,
                graph.switch(graph.switch(is_stepped, np.abs(now) > 0, False), _stepped(now), now),
            )
            for spec, now in zip(TIGHTEST, (curve.k, curve.k_vertical), strict=True)
        )
        curve = curve._replace(k=k, k_vertical=k_vertical, max_angle=clamped_input(graph, MAX_ANGLE))
        settings = {"To Flat": curve.to_flat, **curve.sockets(), **(span.sockets() if span else {})}
        budget = graph.switch(graph.input("Keep Vertices"), 0, clamped_input(graph, MAX_FACES))
        limits = {"Max Faces": budget, **{name: graph.input(name) for name in _PASSED_ON}}
        divided = DIVIDE_ONCE.call(graph, {"Mesh": parts["Mesh"], "Creases": creases, **settings, **limits})
        curves = LINES.call(graph, {"Lines": parts["Curve"], "Position": own, **settings})[0]
    with graph.frame("Bend"):
        # Separate XYZ reads a corner's position slowly, one at a time, unless another node has copied them first.
        is_dense = graph.sizes(parts["Mesh"])["Face Count"] > MAX_FACES.default
        point = graph.switch(is_dense, own, graph.vector_math("MULTIPLY", own, 1))
        position, normal = mapping(point, divided["Normal"])
        inputs = {"Source": parts["Mesh"], "Normal": normal, "Creased": is_creased, "Position": position}
        mesh = divided["Mesh"]
        mesh = (
            NORMALS.call(graph, {"Mesh": mesh, **inputs})[0]
            if CAN_SET_NORMALS
            else graph.move(mesh, position)
        )
        others = graph.move(graph.join(curves, parts["Point Cloud"]), position)
    with graph.frame("For Generated coordinates, Blender runs this again on a mesh without rest positions"):
        # So does Apply Modifier, which only a render can be told from.
        is_render = ~graph.add("GeometryNodeIsViewport") | has_attribute(parts["Mesh"], AS_RENDERED)
        is_asked = graph.input("Keep Generated") & is_render
        is_second_run = graph.switch(is_asked, ~has_attribute(parts["Mesh"], "rest_position"), False)
        mesh = graph.switch(is_second_run, divided["Mesh"], mesh)
    with graph.frame("The same for Grease Pencil, whose layers have spaces of their own"):
        layer = LAYER_SPACE.call(graph, {"Grease Pencil": parts["Grease Pencil"]})[0]
        point = graph.point_in(layer, own)
        strokes = LINES.call(graph, {"Lines": parts["Grease Pencil"], "Position": point, **settings})[0]
        strokes = graph.move(
            strokes, graph.point_in(graph.inverse(layer), mapping(point, divided["Normal"])[0])
        )
    with graph.frame("Most objects are only a mesh, and each node that runs costs time"):
        count = (
            graph.sizes(geometry, component="CURVE")[0]
            + graph.sizes(geometry, component="POINTCLOUD")[0]
            + graph.sizes(geometry, component="GREASEPENCIL")[0]
        )
        return graph.join(mesh, graph.switch(count > 0, graph.join(others, strokes), None), parts["Volume"])


def _stepped(k: Value) -> Value:
    """Returns the curvature of the radius rounded down to 1, 2 or 5 times a power of ten."""
    digits = np.log2(np.abs(k)) / -math.log2(10) + 1e-5
    power = np.floor(digits)
    leading = np.where(digits - power < math.log10(2), 1, np.where(digits - power < math.log10(5), 2, 5))
    stepped: Value = np.sign(k) / (leading * 10**power)
    return stepped
