"""A screen laid flat, whose material sends each camera ray from the eye through that point of the real screen."""

from typing import Any

import numpy as np

from ..core.arrays import Value
from ..core.bend import longest_step
from ..host.versions.shading import node_tree_of
from ..nodes.layout import tidy
from ..nodes.port import GEOMETRY, Port
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec
from ..screen.groups.link import linked_shape
from ..screen.groups.screen_mesh import moved, position
from ..screen.groups.sections import SHAPE, pack, unpack

_EYE, _RAY = "curved_screen_eye", "curved_screen_ray"
# In pixels: how far a face may lie from the true curve, and the rim that the pixel filter reaches into.
_TOLERANCE, _RIM = 0.01, 12
_MOST_STEPS = 2048
_SHEET_INPUTS = ("Low", "High", "Curvature", "Left Rim", "Right Rim", "Columns", "Rows")


def _steps(length: Value, k: Value, pitch: Value) -> Value:
    return np.clip(np.ceil(length / longest_step(k, pitch * _TOLERANCE)), 1, _MOST_STEPS)


def _divided(index: Value, steps: Value, low: Value, high: Value, before: Value, after: Value) -> Value:
    """Equal steps from `low` to `high`, and one more at each end for the rim."""
    inner = np.clip(index + steps * 0.5, 0.0, steps)
    beyond = index + steps * 0.5 - inner
    return low + (high - low) * inner / steps + beyond * np.where(beyond < 0, before, after)


def _build_sheet(graph: Graph) -> dict[str, Socket]:
    shape = unpack(graph, graph.input("Shape"))
    low, high, k, left_rim, right_rim, pixels_across, pixels_down = map(graph.input, _SHEET_INPUTS)
    across, down = shape.total_width / pixels_across, shape.height / pixels_down
    pitch, width = np.minimum(across, down), high - low
    columns = np.where(shape.cabinet > 0, np.rint(width / shape.cabinet), _steps(width, k, pitch))
    rows = _steps(shape.height, shape.k_vertical, pitch)
    counts = {"Size X": columns + 2, "Size Y": rows + 2, "Vertices X": columns + 3, "Vertices Y": rows + 3}
    column, row, _ = position(graph)
    x = _divided(column, columns, low, high, across * _RIM * left_rim, across * _RIM * right_rim)
    z = _divided(row, rows, shape.height * -0.5, shape.height * 0.5, down * _RIM, down * _RIM)
    inset = width / columns * 0.25
    flat = x, np.clip(x, low + inset, high - inset), z
    return {
        "Geometry": graph.switch(
            width > 0, moved(graph, graph.add("GeometryNodeMeshGrid", counts), flat), None
        )
    }


SHEET = TreeSpec(
    name=".Curved Screen Sheet",
    version=1,
    description="One section of a screen in flat coordinates. Its Y holds the anchor",
    inputs=(SHAPE, *map(Port, _SHEET_INPUTS)),
    build=_build_sheet,
    is_modifier=False,
)


def _build_portal(graph: Graph) -> dict[str, Socket]:
    with graph.frame("The screen's shape"):
        shape, frame = linked_shape(graph, graph.input("Screen"))
    with graph.frame("Flat sheets"):
        edge = shape.width * 0.5
        sections = (
            (shape.low, -edge, shape.left.k, 1.0, 0.0),
            (-edge, edge, shape.k, shape.left.width <= 0, shape.right.width <= 0),
            (edge, shape.high, shape.right.k, 0.0, 1.0),
        )
        packed, pixels = pack(graph, shape), (graph.input("Columns"), graph.input("Rows"))
        sheets = [
            SHEET.call(
                graph, {"Shape": packed, **dict(zip(_SHEET_INPUTS, (*section, *pixels), strict=True))}
            )[0]
            for section in sections
        ]
        mesh = graph.add("GeometryNodeJoinGeometry", {0: sheets})
    with graph.frame("Rays from the eye"):
        x, anchor, z = position(graph)
        point: Value = shape.place((x, 0.0, z), anchor)
        for matrix in (
            frame,
            graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Screen")})["Transform"],
        ):
            point = graph.add("FunctionNodeTransformPoint", {0: point, 1: matrix})
        eye = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Viewer")})["Location"]
        for name, value in ((_EYE, eye), (_RAY, point - eye)):
            inputs = {"Geometry": mesh, "Name": name, "Value": value}
            mesh = graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_VECTOR")
    with graph.frame("One unit wide, with square pixels"):
        v = z / shape.height * graph.input("Rows") / graph.input("Columns")
        mesh = moved(graph, mesh, ((x - shape.low) / shape.total_width - 0.5, v, 0.0))
        return {
            "Geometry": graph.add("GeometryNodeSetMaterial", {0: mesh, "Material": graph.input("Material")})
        }


PORTAL = TreeSpec(
    name="Curved Screen Portal",
    version=1,
    description="A screen laid flat, with the ray from the viewer through each of its points",
    inputs=(
        GEOMETRY,
        Port("Screen", "Object", description="The screen whose content is rendered"),
        Port("Viewer", "Object", description="Its origin is the eye"),
        Port("Columns", "Int", 1920, "Pixels across the picture", 1),
        Port("Rows", "Int", 1080, "Pixels from top to bottom", 1),
        Port("Material", "Material", description="Sends each camera ray on from the eye"),
    ),
    build=_build_portal,
)


def fill_portal_material(material: Any) -> None:
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    eye, ray = (graph.node("ShaderNodeAttribute", attribute_name=name)["Vector"] for name in (_EYE, _RAY))
    # Before Blender 5, the portal hands on its direction at any length.
    direction = graph.vector_math("NORMALIZE", ray)
    portal = graph.add("ShaderNodeBsdfRayPortal", {"Position": eye, "Direction": direction})
    graph.node("ShaderNodeOutputMaterial", {"Surface": portal})
    tidy(tree)
