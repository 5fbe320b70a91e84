"""The node group of a smooth screen."""

import math

import numpy as np

from ...core.arrays import Value
from ...core.bend import arc, arc_normal, curvature
from ...core.cage import UNIT
from ...nodes.port import GEOMETRY
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from . import screen_mesh as steps
from .frame import cage_shift, framing, kept_scale, own_transform
from .link import publish
from .screen_inputs import SCREEN_PORTS, screen_shape
from .sections import SHAPE, pack, unpack

# A vertical curve gets a row for each such angle, up to a limit.
_ROW_ANGLE, _MOST_ROWS = math.radians(0.5), 256


def _build_screen(graph: Graph) -> dict[str, Socket]:
    """While the cage is the slab that the settings ask for, bending it is twice as fast as building one."""
    read, cage = reader(graph, SCREEN_PORTS), graph.input("Geometry")
    with graph.frame("Is the cage the slab that is wanted?"):
        faces = graph.node("GeometryNodeAttributeDomainSize", {0: cage})["Face Count"]
        misfits = [
            faces - (graph.input("Segments") * 4 + 2),
            cage_shift(graph, cage, missing=1.0),
            graph.input("Thickness") <= 0,
        ]
        # Asking after every one of these here also spares Blender 4.5 a search of the builder at each change.
        misfits += [
            graph.input(port.name) for port in SCREEN_PORTS if port.panel or port.name == "Vertical Radius"
        ]
        lengths = (abs(graph.vector(misfits[first : first + 3])) for first in range(0, len(misfits), 3))
        is_other = graph.vector_math("LENGTH", sum(lengths))
    with graph.frame("Scale comes before the bend"):
        scale = kept_scale(graph, own_transform(graph)["Scale"])
        across, deep, up = scale
        shape = screen_shape(lambda name: read(name) if name in _PLAIN else 0.0, (across, deep, up))
    with graph.frame("Flat slab"):
        unit = graph.node("GeometryNodeInputNamedAttribute", {"Name": UNIT}, data_type="FLOAT_VECTOR")[0]
        x, y, z = unit * (shape.width, read("Thickness") * deep, shape.height)
        a, b, c = graph.add(
            "GeometryNodeFieldOnDomain",
            {0: graph.add("GeometryNodeInputNormal")},
            data_type="FLOAT_VECTOR",
            domain="FACE",
        )
        u, _, v = unit + 0.5
        mesh = steps.with_uv(graph, cage, (u, v), shape, (read("Resolution X"), read("Resolution Y")))
    with graph.frame("Bend, and divide the scale out again"):
        mesh = steps.with_normals(graph, mesh, graph.vector((*arc_normal(a, b, x, y, shape.k), c)) * scale)
        mesh = steps.moved(graph, mesh, graph.vector((*arc(x, y, shape.k), z)) / scale)
        unscale = graph.add("FunctionNodeCombineTransform", {"Scale": 1 / scale})
        mesh = publish(graph, mesh, pack(graph, shape), unscale)
    with graph.frame("Any other screen is built anew"):
        built = BUILT.call(graph, {port.name: graph.input(port.name) for port in SCREEN_PORTS})[0]
        return {"Geometry": graph.switch(is_other, built, mesh)}


def _build_any_screen(graph: Graph) -> dict[str, Socket]:
    def slab(width: Value, centre: Value) -> Socket:
        size = (width, read("Thickness") * deep, shape.height)
        mesh: Socket = graph.switch(width > 0, steps.box(graph, size, centre, read("Segments"), rows), None)
        return mesh

    read = reader(graph, SCREEN_PORTS)
    with graph.frame("Scale comes before the bend"):
        framed = framing(graph, graph.input("Geometry"))
        across, deep, up = framed.scale
    with graph.frame("Shape"):
        shape = screen_shape(read, (across, deep, up))
        packed = pack(graph, shape)
    with graph.frame("Flat slabs"):
        # Counted without Amount, so that the mesh keeps its vertices while that is animated.
        angle = abs(shape.height * curvature(read("Vertical Radius")))
        rows = np.clip(2 * np.ceil(angle / (2 * _ROW_ANGLE)), 1, _MOST_ROWS)
        left, right = shape.left.width, shape.right.width
        slabs = [
            slab(left, shape.low + left * 0.5),
            slab(shape.width, 0.0),
            slab(right, shape.high - right * 0.5),
        ]
        mesh = graph.add("GeometryNodeJoinGeometry", {0: slabs})
        mesh = steps.with_materials(graph, mesh, graph.input("Geometry"))
        mesh = steps.with_uv(
            graph, mesh, steps.flat_uv(graph, shape), shape, (read("Resolution X"), read("Resolution Y"))
        )
    with graph.frame("Bend, and divide the scale out again"):
        mesh = SECTIONS.call(graph, {"Geometry": mesh, "Shape": packed})[0]
        return {"Geometry": steps.in_object_space(graph, mesh, packed, framed)}


def _build_sections(graph: Graph) -> dict[str, Socket]:
    shape, point, anchor = unpack(graph, graph.input("Shape")), steps.position(graph), steps.anchor(graph)
    mesh = steps.MITRE.call(graph, {"Geometry": graph.input("Geometry"), "Shape": graph.input("Shape")})[0]
    with graph.frame("Normals"):
        mesh = steps.with_normals(graph, mesh, shape.place_normal(steps.face_normal(graph), point, anchor))
        is_smooth = graph.add("GeometryNodeInputMeshEdgeAngle") < 0.1
        mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh, "Shade Smooth": is_smooth}, domain="EDGE")
        mesh = graph.add("GeometryNodeSetShadeSmooth", {0: mesh}, domain="FACE")
    with graph.frame("Positions"):
        return {"Geometry": steps.moved(graph, mesh, shape.place(point, anchor))}


_PLAIN = ("Width", "Height", "Radius", "Amount")

SECTIONS = TreeSpec(
    name=".Curved Screen Sections",
    version=1,
    description="Bends the flat slabs of a screen's centre and wings into place",
    inputs=(GEOMETRY, SHAPE),
    build=_build_sections,
    is_modifier=False,
)

BUILT = TreeSpec(
    name=".Curved Screen Builder",
    version=1,
    description="Builds a screen of any settings",
    inputs=SCREEN_PORTS,
    build=_build_any_screen,
    is_modifier=False,
)

SCREEN = TreeSpec(
    name="Curved Screen",
    version=1,
    description="A display that bends to a radius and keeps its width along the arc",
    inputs=SCREEN_PORTS,
    build=_build_screen,
)
