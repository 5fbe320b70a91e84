"""The node group of a smooth screen."""

import math

from ..core.arrays import Value, np
from ..core.bend import arc, arc_normal, curvature
from ..core.shape import Shape
from . import screen_mesh as steps
from .screen_frame import framing
from .screen_inputs import SCREEN_PORTS, screen_shape
from .screen_sections import SHAPE, pack, unpack
from .tracer import Graph, Socket
from .tree import GEOMETRY, Port, TreeSpec, reader

# A vertical curve gets a row for each such angle, up to a limit.
_ROW_ANGLE, _MOST_ROWS = math.radians(0.5), 256


def _build_screen(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, SCREEN_PORTS)
    with graph.frame("Scale comes before the bend"):
        framed = framing(graph, graph.input("Geometry"))
        across, deep, up = framed.scale
    with graph.frame("Shape"):
        shape = screen_shape(read, (across, deep, up))
        packed, thickness = pack(graph, shape), read("Thickness") * deep
    with graph.frame("Flat slab"):
        plain = Shape(shape.width, shape.height)
        mesh = steps.box(graph, (shape.width, thickness, shape.height), 0.0, read("Segments"), 1)
        mesh = steps.with_materials(graph, mesh, graph.input("Geometry"))
        mesh = steps.with_uv(graph, mesh, plain, (read("Resolution X"), read("Resolution Y")))
    with graph.frame("Bend"):
        (x, y, z), (a, b, c) = steps.position(graph), steps.face_normal(graph)
        mesh = steps.smoothly_bent(
            graph, mesh, (*arc(x, y, shape.k), z), (*arc_normal(a, b, x, y, shape.k), c)
        )
    with graph.frame("With wings or a vertical curve"):
        inputs = {name: read(name) for name in ("Geometry", "Segments", "Vertical Radius", *_RESOLUTION)}
        general = SECTIONS.call(graph, {**inputs, "Shape": packed, "Thickness": thickness})[0]
        is_general = shape.left.width + shape.right.width + abs(read("Vertical Radius"))
        mesh = graph.switch(is_general, general, mesh)
    with graph.frame("Divide the scale out again"):
        return {"Geometry": steps.in_object_space(graph, mesh, packed, framed)}


def _build_sections(graph: Graph) -> dict[str, Socket]:
    def slab(width: Value, centre: Value) -> Socket:
        size = (width, graph.input("Thickness"), shape.height)
        mesh: Socket = graph.switch(
            width > 0, steps.box(graph, size, centre, graph.input("Segments"), rows), None
        )
        return mesh

    with graph.frame("Flat slabs"):
        shape = unpack(graph, graph.input("Shape"))
        # Counted without Amount, so that the mesh keeps its vertices while that is animated.
        angle = abs(shape.height * curvature(graph.input("Vertical Radius")))
        rows = np.clip(2 * np.ceil(angle / (2 * _ROW_ANGLE)), 1, _MOST_ROWS)
        left, right = shape.left.width, shape.right.width
        slabs = [
            slab(left, shape.low + left * 0.5),
            slab(shape.width, 0.0),
            slab(right, shape.high - right * 0.5),
        ]
        mesh = steps.with_materials(
            graph, graph.add("GeometryNodeJoinGeometry", {0: slabs}), graph.input("Geometry")
        )
        mesh = steps.with_uv(graph, mesh, shape, (graph.input("Resolution X"), graph.input("Resolution Y")))
        mesh = steps.MITRE.call(graph, {"Geometry": mesh, "Shape": graph.input("Shape")})[0]
    with graph.frame("Bend"):
        point, anchor = steps.position(graph), steps.anchor(graph)
        placed = shape.place(point, anchor)
        mesh = steps.smoothly_bent(
            graph, mesh, placed, shape.place_normal(steps.face_normal(graph), point, anchor)
        )
        return {"Geometry": mesh}


_RESOLUTION = ("Resolution X", "Resolution Y")

SECTIONS = TreeSpec(
    name=".Curved Screen Sections",
    version=1,
    description="A screen with wings or a vertical curve",
    inputs=(
        GEOMETRY,
        SHAPE,
        *(Port(name) for name in ("Thickness", "Segments", "Vertical Radius", *_RESOLUTION)),
    ),
    build=_build_sections,
    is_modifier=False,
)

SCREEN = TreeSpec(
    name="Curved Screen",
    version=1,
    description="A display that bends to a radius and keeps its width along the arc",
    inputs=SCREEN_PORTS,
    build=_build_screen,
)
