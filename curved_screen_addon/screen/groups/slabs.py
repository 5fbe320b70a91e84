"""Builds a screen or a wall: a flat box on each tile of its profile, bent into place."""

import math

import numpy as np

from ...core.arrays import Value
from ...core.bend import Triple
from ...core.segments import half_height
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import helper
from .frame import BendFraming
from .inputs import ScreenFigures
from .profile import (
    MISSING,
    PLAIN_TABLE,
    POINTS,
    SHAPE,
    TracedProfile,
    carried,
    column_of,
    gaps_of,
    look_up,
    pack_figures,
    publish,
    segment_of,
    unpack_figures,
    without_numbers,
)
from .screen_mesh import LAYOUT, Pair, face_normal, in_object_space, with_materials, with_normals, with_uv

# Further columns of faces for each round corner.
_CORNER_STEPS = 16


def _box(graph: Graph, size: Triple, columns: Value, rows: Value) -> Socket:
    """Makes a box whose front is the plane y = 0. Without thickness it is only that."""
    thickness = size[1]
    counts = {"Vertices X": columns + 1, "Vertices Y": np.sign(thickness) + 1, "Vertices Z": rows + 1}
    mesh = graph.add("GeometryNodeMeshCube", {"Size": size, **counts})
    return graph.add("GeometryNodeSetPosition", {"Geometry": mesh, "Offset": (0.0, thickness * 0.5, 0.0)})


def _build_tiles(graph: Graph) -> dict[str, Socket]:
    segment, figures = segment_of(carried(graph)), unpack_figures(graph.input("Shape"))
    with graph.frame("A tile for each row of each piece, but for the missing ones"):
        rows = {"Geometry": graph.input("Points"), "Amount": graph.input("Tiles")}
        tiles = graph.node("GeometryNodeDuplicateElements", rows)
        row, height = tiles["Duplicate Index"], figures.height / graph.input("Tiles")
        is_missing = look_up(graph.input("Table"), (MISSING, column_of(carried(graph)), row))[0]
        points = graph.delete(tiles[0], is_missing)
        points = graph.move(points, (segment.middle, 0.0, (row + 0.5) * height - figures.height * 0.5))
    with graph.frame("A box on each, with further columns toward round corners"):
        columns, extra = graph.input("Columns"), np.sign(figures.corner) * _CORNER_STEPS
        tile = _box(graph, (1.0, graph.input("Thickness"), height), columns + 2 * extra, graph.input("Rows"))
        inputs = {"Points": points, "Instance": tile, "Scale": (segment.high - segment.low, 1.0, 1.0)}
        boxes = graph.add("GeometryNodeInstanceOnPoints", inputs)
        mesh = graph.add("GeometryNodeRealizeInstances", {0: boxes})
    with graph.frame("Round corners"):
        (x, y, z), width = graph.position(), segment.high - segment.low
        corner = np.minimum(figures.corner, width * 0.4999)
        step = np.rint((x - segment.low) / width * (columns + 2 * extra))
        left, right = (
            np.cos(np.minimum(each / extra, 1) * (math.pi / 2)) for each in (step, columns + 2 * extra - step)
        )
        between = (width - 2 * corner) * np.clip((step - extra) / columns, 0, 1)
        x = segment.low + corner * (1 - left + right) + between
        reach = half_height(x, graph.input("Low"), graph.input("High"), figures.height, figures.corner)
        rounded = graph.move(mesh, (x, y, z * reach * 2 / figures.height))
        return {"Geometry": graph.switch(figures.corner > 0, rounded, mesh)}


def _build_placed(graph: Graph) -> dict[str, Socket]:
    segment, k_vertical = segment_of(carried(graph)), graph.input("Vertical Curvature")
    x, y, z = graph.position()
    with graph.frame("Mitre the bodies"):
        flat = graph.move(graph.input("Geometry"), (segment.mitre(x, y), y, z))
    with graph.frame("Normals. Flat cabinets need none"):
        mesh = with_normals(graph, flat, segment.place_normal(face_normal(graph), (x, y, z), k_vertical))
        is_smooth = graph.add("GeometryNodeInputMeshEdgeAngle") < 0.1
        mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, "Shade Smooth": is_smooth}, domain="EDGE")
        mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh}, domain="FACE")
        mesh = graph.switch(graph.input("Smooth"), mesh, flat)
    with graph.frame("Positions"):
        return {"Geometry": without_numbers(graph.move(mesh, segment.place((x, y, z), k_vertical)))}


_TILES = helper(
    "Tiles", 2, "The flat boxes of a screen or a wall",
    (POINTS, SHAPE, PLAIN_TABLE, *map(SocketSpec, ("Low", "High", "Thickness", "Tiles", "Columns", "Rows"))),
    _build_tiles,
)  # fmt: skip
_PLACED = helper(
    "Placed", 1, "Bends and turns flat boxes into place",
    (GEOMETRY, SocketSpec("Vertical Curvature"), SocketSpec("Smooth", "Bool")), _build_placed,
)  # fmt: skip


def _with_gaps(profile: TracedProfile) -> Socket:
    """Returns the profile's points, with what a material needs to run a picture on behind their gaps."""
    graph = profile.graph
    gap = gaps_of(carried(graph))[0]
    gaps = graph.statistic(profile.points, gap)["Sum"]
    shares = graph.vector((graph.add("GeometryNodeAccumulateField", {0: gap}), gaps, 0.0))
    points = graph.store(profile.points, LAYOUT, shares / (profile.total_width + gaps), "FLOAT_VECTOR")
    return graph.switch(gaps > 0, points, profile.points)


def flat_slabs(profile: TracedProfile, figures: ScreenFigures, resolution: Pair, **counts: Value) -> Socket:
    """Builds the boxes. `counts` are Thickness, the Tiles on a segment, and a tile's Columns and Rows of faces."""
    graph = profile.graph
    x, _, z = graph.position()
    given = {"Points": _with_gaps(profile), "Shape": pack_figures(graph, figures), "Table": profile.table}
    mesh = _TILES.call(graph, {**given, "Low": profile.low, "High": profile.high, **counts})[0]
    mesh = with_materials(graph, mesh, graph.input("Geometry"), face_normal(graph)[1] < -0.5)
    uv = (x - profile.low) / profile.total_width, z / figures.height + 0.5
    return with_uv(graph, mesh, uv, profile.total_width / figures.height, resolution)


def bent_slabs(mesh: Socket, figures: ScreenFigures, framed: BendFraming) -> Socket:
    graph = mesh.graph
    inputs = {"Geometry": mesh, "Vertical Curvature": figures.k_vertical, "Smooth": figures.cabinet <= 0}
    mesh = in_object_space(graph, _PLACED.call(graph, inputs)[0], framed)
    return publish(graph, mesh, pack_figures(graph, figures), framed.frame)
