"""Divides a coarse mesh until, once bent, it lies within a tolerance of the curve."""

import math
from collections.abc import Mapping

import numpy as np

from ...blender.versions import CAN_SET_NORMALS
from ...core.arrays import Value
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .divide_measure import (
    CURVE_INPUTS,
    LATER_INPUTS,
    FullCurve,
    Span,
    coarsest,
    coarsest_edge,
    face_extent,
    most_pieces,
    side,
)
from .divide_slice import SLICE
from .inputs import KEEP_INDICES, MAX_FACES, MOVING, SUBDIVIDE

MOST_CUTS = 2048
# Up to this many faces, an even grid costs no more than slices do.
_FEW_FACES = 2048
# Slicing takes as long for one face as subdividing does for about this many.
_SLICING_COST = 16
# Rounding must not make a piece of just the right length count as too long.
_SLACK = 1.02


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Keep the shading"):
        source, budget = graph.input("Mesh"), graph.input("Max Faces")
        curve = FullCurve.of(graph)
        has_room = graph.sizes(source)["Face Count"] < budget
        normal = graph.add("GeometryNodeInputNormal")
        if CAN_SET_NORMALS:
            mesh, kept_normal = graph.capture(source, normal, "VECTOR", "CORNER")
        else:
            mesh = _smooth_between_edges(source)
            source, kept_normal = graph.switch(has_room, mesh, source), normal
    with graph.frame("A quick look clears most fine meshes"):
        may_be_coarse = graph.switch(has_room, most_pieces(source, curve) > 1, False)
    with graph.frame("Is it too coarse?"):
        extent = face_extent(curve.flat())
        creases = graph.sizes(graph.input("Creases"), component="POINTCLOUD")[0]
        is_coarse = graph.switch(may_be_coarse, coarsest(source, curve, extent, "Pieces") > _SLACK, False)
        is_coarse = graph.switch(creases > 0, has_room, is_coarse)
    with graph.frame("Concave faces would fold over"):
        mesh = graph.switch(graph.input("Keep Indices"), mesh, _triangulate_concave(mesh))
    with graph.frame("Levels of even subdivision"):
        levels = _levels(coarsest(mesh, curve, _reach_after_subdividing(curve.flat(), extent), "Pieces"))
        even_faces = graph.sizes(mesh)["Face Corner Count"] * 4 ** (levels - 1)
    sliced, sliced_faces, crossings = _slice(graph, mesh, curve, extent, budget)
    with graph.frame("Slices that cross are slow to make, and save few faces"):
        is_grid = (even_faces <= crossings * 8) & ((even_faces <= budget) | (crossings > budget))
        is_quicker = graph.input("Moving") & (even_faces <= np.minimum(sliced_faces * _SLICING_COST, budget))
        is_cheap = graph.switch(even_faces <= _FEW_FACES, True, is_grid | is_quicker)
        is_forced = (
            graph.input("Subdivide") | graph.input("Keep Indices") | (graph.sizes(mesh)["Face Count"] < 1)
        )
        is_even = graph.switch(is_forced, True, is_cheap & (creases < 1) & ~graph.input("Limited"))
    with graph.frame("Subdivide instead, or what slicing leaves too long"):
        x, _, _ = curve.flat()
        left, right = Span.of(graph).overlap(x, x)
        left_over = coarsest_edge(sliced, curve, "Pieces", left <= right)
        levels = graph.switch(is_even, levels, _levels(left_over / _SLACK))
        mesh = graph.switch(is_even, mesh, sliced)
        corners = np.maximum(graph.sizes(mesh)["Face Corner Count"], graph.sizes(mesh)["Edge Count"])
        affordable = np.maximum(np.floor(np.log2(budget / corners) / 2) + 1, 0)
        # Without this clamp, Blender 5 adds one to a file from 4.3, links it wrongly, and says that it repairs that.
        level = np.clip(np.minimum(levels, affordable), 0, 11)
        mesh = graph.add("GeometryNodeSubdivideMesh", {"Mesh": mesh, "Level": level})
        is_divided = graph.switch(is_coarse, graph.sizes(mesh)["Face Count"] <= budget, False)
        return {
            "Mesh": graph.switch(is_divided, mesh, source),
            "Normal": graph.switch(is_divided, kept_normal, normal),
            "Divided": is_divided,
            "Too Coarse": graph.switch(is_coarse, levels > affordable, False),
        }


def _smooth_between_edges(mesh: Socket) -> Socket:
    """Gets the same look from smooth faces and sharp edges, so that cuts through a flat face don't show."""
    graph = mesh.graph
    is_flat = ~graph.add("GeometryNodeInputShadeSmooth")
    is_corner = is_flat & (graph.add("GeometryNodeInputMeshEdgeAngle") > 0.01)
    # A face without area, as in the letter T, has any normal once it is cut, and would pass that on.
    ends = graph.node("GeometryNodeInputMeshEdgeVertices")
    length = graph.vector_math("DISTANCE", ends["Position 1"], ends["Position 2"])
    is_sliver = graph.add("GeometryNodeInputMeshFaceArea") < 1e-5 * length * length
    is_sharp = is_corner | graph.add(
        "GeometryNodeFieldOnDomain", {0: is_sliver}, data_type="BOOLEAN", domain="FACE"
    )
    mesh = graph.add(
        "GeometryNodeSetShadeSmooth", {0: mesh, "Selection": is_sharp, "Shade Smooth": False}, domain="EDGE"
    )
    return graph.add("GeometryNodeSetShadeSmooth", {0: mesh}, domain="FACE")


def _triangulate_concave(mesh: Socket) -> Socket:
    graph = mesh.graph
    point = graph.position()
    turn = graph.vector_math("CROSS_PRODUCT", *(graph.normalized(side(point, way)) for way in (1, -1)))
    normal = graph.node("GeometryNodeInputNormal")["True Normal" if CAN_SET_NORMALS else "Normal"]
    is_dented = graph.vector_math("DOT_PRODUCT", turn, graph.on_domain(normal, "FACE")) < -1e-4
    dents = graph.add("GeometryNodeFieldOnDomain", {0: is_dented}, data_type="FLOAT", domain="CORNER")
    return graph.add("GeometryNodeTriangulate", {"Mesh": mesh, "Selection": dents > 0}, quad_method="BEAUTY")


def _reach_after_subdividing(point: Socket, extent: Socket) -> Value:
    """Estimates how wide a face stays. Subdividing halves a rectangle's extent, but less so another's."""
    at_tip: Value = abs(side(point, 1) + side(point, -1))
    return np.maximum(np.maximum(at_tip, abs(point - point.graph.on_domain(point, "FACE")) * 2), extent)


def _levels(pieces: Value) -> Value:
    return np.ceil(np.log2(np.maximum(pieces, 1)))


def _slice(
    graph: Graph, mesh: Socket, curve: FullCurve, extent: Socket, budget: Socket
) -> tuple[Socket, Socket, Socket]:
    """Returns the sliced mesh and, as if without a budget, about how many faces it has and how often slices cross."""
    with graph.frame("As many slices as the tolerance needs and Max Faces allows"):
        density = coarsest(mesh, curve, extent, "Density")
        box = graph.statistic(mesh, curve.flat())
        (first, _, bottom), (last, _, top) = box["Min"], box["Max"]
        left, right = Span.of(graph).overlap(first, last)
        width, (wide, _, high), (per_width, _, per_height) = np.maximum(right - left, 0), extent, density
        across, up = np.minimum(wide, width) * per_width, high * per_height
        # With a share s of the cuts, a face becomes about (1 + s·across)·(1 + s·up) faces.
        linear, square, _ = graph.statistic(mesh, graph.vector((across + up, across * up, 0)), domain="FACE")[
            "Sum"
        ]
        faces = graph.sizes(mesh)["Face Count"]
        room = np.maximum(budget - faces, 0) * 0.8
        share = np.minimum(2 * room / (linear + np.sqrt(linear * linear + 4 * square * room)), 1)
    with graph.frame("A cut at each limit that lies within the mesh"):
        index, margin = graph.add("GeometryNodeInputIndex"), (last - first) * 1e-5
        limit = graph.switch(index > 0, right, left)
        limits = graph.add("GeometryNodePoints", {"Count": 2, "Position": (limit, 0, 0)})
        is_outside = (limit < first + margin) | (limit > last - margin)
        limits = graph.delete(limits, is_outside)
    with graph.frame("Slice across, then up"):
        for start, length, per_length, turn, others in (
            (left, width, per_width, (0.0, -math.pi / 2, 0.0), [graph.input("Creases"), limits]),
            (bottom, top - bottom, per_height, (0.0, 0.0, 0.0), []),
        ):
            count = np.minimum(np.ceil(length * per_length * share), MOST_CUTS)
            inputs = {
                "Count": np.maximum(count - 1, 0),
                "Position": (start + (index + 1) * (length / count), 0, 0),
            }
            cuts = graph.add("GeometryNodePoints", inputs)
            cuts = graph.join(cuts, *others) if others else cuts
            level = graph.product(graph.matrix(Rotation=turn), curve.to_flat)
            mesh = SLICE.call(graph, {"Mesh": mesh, "Transform": level, "Cuts": cuts})["Mesh"]
    return mesh, faces + linear + square, square


DIVIDE = TreeSpec(
    "Bend Divide",
    4,
    "Divide a coarse mesh, so that it can follow a curve",
    (
        SocketSpec("Mesh", "Geometry"),
        SocketSpec("To Flat", "Matrix", description="Into the space where the mesh faces -Y"),
        *CURVE_INPUTS,
        MAX_FACES._replace(panel=""),
        SUBDIVIDE._replace(panel=""),
        SocketSpec(
            "Creases", "Geometry", description="A point cloud. The mesh is also cut at each point's X"
        ),
        *LATER_INPUTS,
        KEEP_INDICES._replace(panel=""),
        MOVING._replace(panel=""),
    ),
    _build,
    outputs=(
        SocketSpec("Mesh", "Geometry"),
        SocketSpec("Normal", "Vector", description="As it was before dividing"),
        SocketSpec("Divided", "Bool"),
        SocketSpec("Too Coarse", "Bool", description="Max Faces doesn't allow for the tolerance"),
    ),
    is_modifier=False,
)
