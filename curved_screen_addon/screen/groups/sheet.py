"""A display of any kind laid flat: a mesh whose x and y are UV, and that knows each point's true place."""

import math

import numpy as np

from ...blender.meshes import mesh_of
from ...blender.versions import CAN_SET_NORMALS
from ...core.arrays import Value
from ...core.bend import Triple, longest_step
from ...core.dome import dome_direction
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import helper
from ..base_mesh import applied_transform
from ..model import ScreenModel, is_mesh_shaped, link_to
from .inputs import TABLE
from .profile import (
    FRAME_ATTRIBUTE,
    SHAPE_ATTRIBUTE,
    carried,
    geometry_of,
    linked_shape,
    numbers_of,
    published,
    segment_of,
)
from .screen_mesh import FORMAT, display_uv

_PROFILE, _DOME, _MESH, _FRONT, _BACK = range(5)
_SOURCES = "0 is a plan, 1 a dome, 2 a mesh, 3 its faces whose UVs aren't flipped, 4 the others"
# In pixels: how far a face may lie from the true curve, and the rim that a pixel filter reaches into.
_TOLERANCE, _RIM = 0.01, 12
_MOST_STEPS = 2048
SHEET_INPUTS = (
    SocketSpec("Screen", "Object", description="The screen to lay flat"),
    SocketSpec("Columns", "Int", 1920, "Pixels across the picture", 1),
    SocketSpec("Rows", "Int", 1080, "Pixels from top to bottom", 1),
    TABLE,
    SocketSpec("Source", "Int", _PROFILE, _SOURCES),
)
_OUTPUTS = (GEOMETRY, SocketSpec("Point", "Vector", description="In the screen's object space"))


def sheet_values(screen: ScreenModel) -> dict[str, object]:
    """Returns the values of `SHEET_INPUTS` that lay this screen's display flat."""
    obj, (columns, rows) = screen.object, screen.resolution
    if not is_mesh_shaped(obj):
        source = _DOME if screen.is_dome else _PROFILE
    elif screen.is_own_mesh:
        source = _MESH
    else:
        source = _FRONT if np.linalg.det(applied_transform(mesh_of(obj))) > 0 else _BACK
    return {**link_to(obj), "Columns": columns, "Rows": rows, "Source": source}


def _steps(length: Value, k: Value, pitch: Value) -> Value:
    return np.clip(np.ceil(length / longest_step(k, pitch * _TOLERANCE)), 1, _MOST_STEPS)


def _divided(index: Value, steps: Value, low: Value, high: Value, before: Value, after: Value) -> Value:
    """Takes equal steps from `low` to `high`, and one more at each end for the rim."""
    inner = np.clip(index + steps * 0.5, 0.0, steps)
    beyond = index + steps * 0.5 - inner
    return low + (high - low) * inner / steps + beyond * np.where(beyond < 0, before, after)


def _grid(graph: Graph, columns: Value, rows: Value) -> Socket:
    """Makes a grid of unit squares, about the origin."""
    return graph.add("GeometryNodeMeshGrid", dict(enumerate((columns, rows, columns + 1, rows + 1))))


def _laid_flat(mesh: Socket, point: Triple, u: Value, v: Value) -> dict[str, Socket]:
    graph = mesh.graph
    mesh, placed = graph.capture(mesh, graph.point_in(published(graph, FRAME_ATTRIBUTE), point), "VECTOR")
    return {"Geometry": graph.move(mesh, (u, v, 0.0)), "Point": placed}


def _build_profile(graph: Graph) -> dict[str, Socket]:
    profile, segment = linked_shape(graph).shape, segment_of(carried(graph))
    height, k_vertical = profile.figures.height, profile.figures.k_vertical
    with graph.frame("A grid on each piece, as fine as the most curved one needs"):
        across, down = profile.total_width / graph.input("Columns"), height / graph.input("Rows")
        pitch = np.minimum(across, down)
        steps = _steps(segment.high - segment.low, segment.k, pitch)
        columns = graph.statistic(profile.points, steps)["Max"]
        rows = _steps(height, k_vertical, pitch)
        grid = _grid(graph, columns + 2, rows + 2)
        grids = graph.add("GeometryNodeInstanceOnPoints", {0: profile.points, "Instance": grid})
        mesh = graph.add("GeometryNodeRealizeInstances", {0: grids})
    with graph.frame("Its flat coordinates"):
        column, row, _ = graph.position()
        rims = (across * _RIM * end for end in (segment.low <= profile.low, segment.high >= profile.high))
        x = _divided(column, columns, segment.low, segment.high, *rims)
        z = _divided(row, rows, height * -0.5, height * 0.5, down * _RIM, down * _RIM)
        u, v = (x - profile.low) / profile.total_width, z / height + 0.5
        return _laid_flat(mesh, segment.place((x, 0.0, z), k_vertical), u, v)


def _build_dome(graph: Graph) -> dict[str, Socket]:
    radius, aperture, tilt = numbers_of(published(graph, SHAPE_ATTRIBUTE))[:3]
    ring, spoke, _ = graph.position()
    reach, bearing = (ring / 256 + 0.5) * (0.5 + 1 / graph.input("Columns")), spoke * (math.tau / 1024)
    u, v = 0.5 + reach * np.cos(bearing), 0.5 + reach * np.sin(bearing)
    x, y, z = dome_direction(u, v, aperture, tilt)
    return _laid_flat(_grid(graph, 256, 1024), (x * radius, y * radius, z * radius), u, v)


def _build_mesh(graph: Graph) -> dict[str, Socket]:
    with graph.frame("Each face where its UVs are"):
        mesh = geometry_of(graph.input("Screen"))
        mesh = graph.add("GeometryNodeTriangulate", {0: mesh}, quad_method="FIXED")
        mesh = graph.add("GeometryNodeSplitEdges", {0: mesh})
        mesh, point = graph.capture(mesh, graph.position(), "VECTOR")
        mesh = graph.move(mesh, display_uv(graph))
    with graph.frame("Only the display's"):
        side = np.where(graph.input("Source") > _FRONT, -1, np.where(graph.input("Source") > _MESH, 1, 0))
        facing = graph.node("GeometryNodeInputNormal")["True Normal" if CAN_SET_NORMALS else "Normal"]
        is_other = (tuple(facing)[2] * side < 0) | (graph.add("GeometryNodeInputMeshFaceArea") < 1e-12)
        is_other |= tuple(graph.attribute(FORMAT, "FLOAT_VECTOR"))[1] < 0.5
        mesh = graph.delete(mesh, is_other, domain="FACE")
    with graph.frame("A rim round the picture"):
        ends = graph.node("GeometryNodeInputMeshEdgeVertices")
        u, v, _ = (ends["Position 1"] + ends["Position 2"]) * 0.5 - 0.5
        outward = [np.sign(along) * (abs(along) > 0.49999) for along in (u, v)]
        offset = (outward[0] * _RIM / graph.input("Columns"), outward[1] * _RIM / graph.input("Rows"), 0.0)
        is_rim = abs(outward[0]) + abs(outward[1]) > 0
        inputs = {"Mesh": mesh, "Selection": is_rim, "Offset": offset, "Offset Scale": 1}
        return {"Geometry": graph.add("GeometryNodeExtrudeMesh", inputs, mode="EDGES"), "Point": point}


_SHEETS = [
    helper(f"{name} Sheet", version, "A display laid flat", SHEET_INPUTS, build, *_OUTPUTS)
    for name, version, build in (
        ("Plan", 1, _build_profile),
        ("Dome", 1, _build_dome),
        ("Mesh", 2, _build_mesh),
    )
]


def sheet(graph: Graph) -> tuple[Socket, Socket]:
    """Returns the flat mesh, and the field of its true points. The group needs `SHEET_INPUTS`."""
    profile, dome, mesh = (
        spec.call(graph, {each.name: graph.input(each.name) for each in SHEET_INPUTS}) for spec in _SHEETS
    )
    source = graph.input("Source")
    flat, point = (
        graph.switch(source > _DOME, mesh[name], graph.switch(source > _PROFILE, dome[name], profile[name]))
        for name in ("Geometry", "Point")
    )
    return flat, point
