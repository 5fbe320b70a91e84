"""A screen laid flat, whose material sends each camera ray from the eye through that point of the real screen."""

from typing import Any

from .. import compat
from ..core.arrays import Value, np
from ..core.bend import longest_step, nonzero
from ..core.shape import Shape
from .layout import tidy
from .screen_link import linked_shape
from .screen_mesh import moved, position
from .tracer import Graph, Socket
from .tree import GEOMETRY, Port, TreeSpec

_EYE, _RAY = "curved_screen_eye", "curved_screen_ray"
# In pixels: how far a face may lie from the true curve, and the rim that the pixel filter reaches into.
_TOLERANCE, _RIM = 0.01, 12
_MOST_STEPS = 2048


def _steps(length: Value, k: Value, pitch: Value) -> Value:
    return np.clip(np.ceil(length / longest_step(k, pitch * _TOLERANCE)), 1, _MOST_STEPS)


def _divided(index: Value, steps: Value, low: Value, high: Value, before: Value, after: Value) -> Value:
    """Equal steps from `low` to `high`, and one more at each end for the rim."""
    inner = np.clip(index + steps * 0.5, 0.0, steps)
    beyond = index + steps * 0.5 - inner
    return low + (high - low) * inner / steps + beyond * np.where(beyond < 0, before, after)


def _sheet(
    graph: Graph, shape: Shape, ends: tuple[Value, Value], k: Value, is_outer: tuple[Value, Value]
) -> Socket:
    """One section in flat coordinates. Its y holds the anchor."""
    low, high = ends
    across, down = shape.total_width / graph.input("Columns"), shape.height / graph.input("Rows")
    pitch, width = np.minimum(across, down), high - low
    columns = np.where(shape.cabinet > 0, np.rint(width / nonzero(shape.cabinet)), _steps(width, k, pitch))
    rows = _steps(shape.height, shape.k_vertical, pitch)
    counts = {"Size X": columns + 2, "Size Y": rows + 2, "Vertices X": columns + 3, "Vertices Y": rows + 3}
    column, row, _ = position(graph)
    x = _divided(column, columns, low, high, *(across * _RIM * side for side in is_outer))
    z = _divided(row, rows, shape.height * -0.5, shape.height * 0.5, down * _RIM, down * _RIM)
    inset = width / columns * 0.25
    sheet = moved(
        graph, graph.add("GeometryNodeMeshGrid", counts), (x, np.clip(x, low + inset, high - inset), z)
    )
    result: Socket = graph.switch(width > 0, sheet, None)
    return result


def _build_portal(graph: Graph) -> dict[str, Socket]:
    with graph.frame("The screen's shape"):
        shape, frame = linked_shape(graph, graph.input("Screen"))
    with graph.frame("Flat sheets"):
        edge = shape.width * 0.5
        sheets = [
            _sheet(graph, shape, (shape.low, -edge), shape.left.k, (1.0, 0.0)),
            _sheet(graph, shape, (-edge, edge), shape.k, (shape.left.width <= 0, shape.right.width <= 0)),
            _sheet(graph, shape, (edge, shape.high), shape.right.k, (0.0, 1.0)),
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
    """A ray that comes from the scene meets the portal's back, and passes through."""
    tree = compat.node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    eye, ray = (graph.node("ShaderNodeAttribute", attribute_name=name)["Vector"] for name in (_EYE, _RAY))
    # Before Blender 5, the portal hands on its direction at any length.
    direction = graph.vector_math("NORMALIZE", ray)
    portal = graph.add("ShaderNodeBsdfRayPortal", {"Position": eye, "Direction": direction})
    is_back = graph.node("ShaderNodeNewGeometry")["Backfacing"]
    shader = graph.add(
        "ShaderNodeMixShader", {0: is_back, 1: portal, 2: graph.add("ShaderNodeBsdfTransparent")}
    )
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    tidy(tree)
