"""A screen's profile in nodes: a point for each segment, from its figures and its table.

Blender checks a whole tree at each new node and link, so several small trees are built much faster than one big one.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Value
from ...core.bend import Triple, curvature
from ...core.segments import Section, Segment, column_key, joint_angle, lay_out
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import helper
from .inputs import TABLE, ScreenFigures

SHAPE = SocketSpec("Shape", "Matrix")
# A table is a mesh of loose vertices. A vertex's position is its key, which starts with one of these.
SECTION, JOINT, MISSING = 1, 2, 3
VALUES = (".curved_screen_values", ".curved_screen_more_values")
_NUMBERS = ".curved_screen_piece"
POINTS = SocketSpec("Points", "Geometry")
PLAIN_TABLE = TABLE._replace(panel="")
SHAPE_ATTRIBUTE, FRAME_ATTRIBUTE = ".curved_screen_shape", ".curved_screen_frame"


def as_matrix(graph: Graph, numbers: Iterable[Value]) -> Socket:
    return graph.add("FunctionNodeCombineMatrix", dict(enumerate(numbers)))


def numbers_of(matrix: Socket) -> list[Socket]:
    parts = matrix.graph.node("FunctionNodeSeparateMatrix", {0: matrix})
    return [parts[index] for index in range(16)]


def pack_figures(graph: Graph, figures: ScreenFigures) -> Socket:
    return as_matrix(graph, [*figures[:5], *figures.left, *figures.right, *figures[7:]])


def unpack_figures(packed: Socket) -> ScreenFigures:
    numbers = numbers_of(packed)
    return ScreenFigures._make([*numbers[:5], Section(*numbers[5:9]), Section(*numbers[9:13]), *numbers[13:]])


def carried(graph: Graph) -> Socket:
    """Returns the matrix of numbers on each point of a profile, and of what is built on those."""
    return graph.attribute(_NUMBERS, "FLOAT4X4")


def carrying(points: Socket, matrix: Socket) -> Socket:
    return points.graph.store(points, _NUMBERS, matrix, "FLOAT4X4")


def without_numbers(geometry: Socket) -> Socket:
    # An exact name would warn where there are no points.
    inputs = {"Geometry": geometry, "Name": f"{_NUMBERS}*"}
    return geometry.graph.add("GeometryNodeRemoveAttribute", inputs, pattern_mode="WILDCARD")


def segment_of(matrix: Socket) -> Segment:
    return Segment(*numbers_of(matrix)[:8])


def column_of(matrix: Socket) -> Socket:
    """Returns a segment's key in the table."""
    return numbers_of(matrix)[8]


def gaps_of(matrix: Socket) -> list[Socket]:
    """Returns the gaps on a segment's left and on its right."""
    return numbers_of(matrix)[9:11]


def geometry_of(obj: Socket) -> Socket:
    return obj.graph.object_info(obj)["Geometry"]


def point_count(geometry: Socket, component: str = "POINTCLOUD") -> Socket:
    return geometry.graph.sizes(geometry, component=component)[0]


def look_up(table: Socket, key: Triple) -> tuple[Socket, list[Socket]]:
    """Returns whether the table has a row with this key, and that row's values."""
    graph, rows, place = table.graph, geometry_of(table), table.graph.vector(key)
    # Blender 5.3 finds only the first vertex of a mesh whose reader has been hidden and shown again.
    points = graph.add("GeometryNodeMeshToPoints", {0: rows})
    index = graph.add("GeometryNodeSampleNearest", {"Geometry": points, "Sample Position": place})
    fields = (graph.position(), *(graph.attribute(name, "FLOAT_VECTOR") for name in VALUES))
    found, first, second = (graph.sample(rows, field, index, "FLOAT_VECTOR") for field in fields)
    return graph.vector_math("DISTANCE", found, place) < 0.5, [*first, *second]


def _shifted(values: Value, by: int) -> Socket:
    assert isinstance(values, Socket)
    index = values.graph.add("GeometryNodeInputIndex") + by
    return values.graph.add("GeometryNodeFieldAtIndex", {"Value": values, "Index": index})


def _build_sections(graph: Graph) -> dict[str, Socket]:
    figures, table = unpack_figures(graph.input("Shape")), graph.input("Table")
    with graph.frame("A point for each section, numbered outward from the centre"):
        kind, listed, _ = graph.position()
        span = graph.statistic(geometry_of(table), listed, kind < SECTION + 0.5)
        first = np.minimum(span["Min"], -1)
        points = graph.add("GeometryNodePoints", {"Count": np.maximum(span["Max"], 1) - first + 1})
        number = graph.add("GeometryNodeInputIndex") + first
    with graph.frame("Its values. The first on each side are the modifier's"):
        further = figures.scaling.section(*look_up(table, (SECTION, number, 0))[1][:4])
        is_further, is_left, is_right = abs(number) > 1.5, number < 0, number > 0
        section = [
            np.where(is_further, in_table, np.where(is_left, left, np.where(is_right, right, centre)))
            for in_table, left, centre, right in zip(
                further, figures.left, Section(figures.width, figures.k), figures.right, strict=True
            )
        ]
        points = carrying(points, as_matrix(graph, [*section, number]))
        width, k, hinge, gap, number = numbers_of(carried(graph))[:5]
        points = graph.delete(points, width <= 0)
    with graph.frame("The hinge and the gap on each one's left"):
        hinge, gap = (graph.switch(number > 0, each, _shifted(each, -1)) for each in (hinge, gap))
        return {"Points": carrying(points, as_matrix(graph, [width, k, hinge, gap, number]))}


def _build_links(graph: Graph) -> dict[str, Value]:
    figures, points = unpack_figures(graph.input("Shape")), graph.input("Points")
    with graph.frame("A wall's section is a piece for each column"):
        width, k, hinge, gap, number = numbers_of(carried(graph))[:5]
        is_wall = figures.cabinet > 0
        count = np.where(is_wall, np.rint(width / figures.cabinet), 1)
        before = graph.statistic(points, count * (number < 0))["Sum"]
        columns = graph.node("GeometryNodeDuplicateElements", {"Geometry": points, "Amount": count})
        centre = before + np.where(is_wall, np.rint(figures.width / figures.cabinet) - 1, 0) * 0.5
    with graph.frame("Its joints, unless the table has their own"):
        place = columns["Duplicate Index"]
        column, is_inner = column_key(number, place, count), place > 0
        is_listed, (angle, *_) = look_up(graph.input("Table"), (JOINT, column, 0))
        joint = np.where(is_listed, figures.scaling.joint(angle), joint_angle(k, figures.cabinet))
        hinge_and_gap = np.where(is_inner, joint, hinge), np.where(is_inner, 0.0, gap)
        link = [width / count, np.where(is_wall, 0.0, k), *hinge_and_gap, column]
        return {"Points": carrying(columns[0], as_matrix(graph, link)), "Centre": centre}


def _build_sums(graph: Graph) -> dict[str, Socket]:
    # Multiples of 1/256 add up exactly in 32 bits, and what is left of each step is too small to drift.
    steps = graph.input("Steps")
    coarse = np.rint(steps * 256) / 256
    parts = (coarse, steps - coarse, 0.0)
    sums = graph.add("GeometryNodeAccumulateField", {0: parts}, data_type="FLOAT_VECTOR")
    points, sums = graph.capture(graph.input("Points"), sums, "VECTOR")
    left, right = (
        graph.sample(points, sums, whole(graph.input("Centre")), "FLOAT_VECTOR")
        for whole in (np.floor, np.ceil)
    )
    whole, rest, _ = sums - (left + right) * 0.5
    return {"Points": points, "Sums": whole + rest}


class _Points:
    """A `Chain`. Each sum is kept on the points, or every later one would work it out again."""

    def __init__(self, points: Socket, centre: Socket) -> None:
        self.points, self.centre = points, centre

    def shifted(self, values: Value, by: int) -> Value:
        return _shifted(values, by)

    def at_centre(self, values: Value) -> Value:
        return self.points.graph.sample(self.points, values, np.ceil(self.centre))

    def summed(self, steps: Value) -> Value:
        summed = _SUMS.call(self.points.graph, {"Points": self.points, "Centre": self.centre, "Steps": steps})
        self.points = summed["Points"]
        return summed["Sums"]


def _build_chain(graph: Graph) -> dict[str, Socket]:
    chain, numbers = _Points(graph.input("Points"), graph.input("Centre")), numbers_of(carried(graph))
    segment, gap = lay_out(Section(*numbers[:4]), chain), numbers[3]
    return {"Points": carrying(chain.points, as_matrix(graph, [*segment, numbers[4], gap, _shifted(gap, 1)]))}


def _build_profile(graph: Graph) -> dict[str, Value]:
    given = {name: graph.input(name) for name in ("Shape", "Table")}
    with graph.frame("Sections, their pieces, and where those stand"):
        links = _LINKS.call(graph, {"Points": _SECTIONS.call(graph, given)[0], **given})
        points = _CHAIN.call(graph, {"Points": links["Points"], "Centre": links["Centre"]})[0]
    with graph.frame("One arc needs none of that"):
        figures = unpack_figures(given["Shape"])
        others = figures.cabinet + figures.left.width + figures.right.width
        alone = as_matrix(graph, [*Segment(figures.width * -0.5, figures.width * 0.5, 0, 0, 0, figures.k), 0])
        is_one = others + point_count(geometry_of(given["Table"]), "MESH") <= 0
        points = graph.switch(is_one, carrying(graph.add("GeometryNodePoints"), alone), points)
        ends = (graph.sample(points, carried(graph), end, "FLOAT4X4") for end in (0, point_count(points) - 1))
        return {"Points": points, **dict(zip(("First", "Last"), ends, strict=True))}


def _build_locate(graph: Graph) -> dict[str, Socket]:
    points, index = graph.input("Points"), graph.add("GeometryNodeInputIndex")
    count = point_count(points)
    segment = segment_of(graph.sample(points, carried(graph), np.minimum(index, count - 1), "FLOAT4X4"))
    edge = (np.where(index < count, segment.low, segment.high), 0.0, 0.0)
    line = graph.add("GeometryNodeMeshLine", {"Count": count + 1})
    line = graph.move(line, edge)
    inputs = {"Geometry": line, "Sample Position": (graph.input("X"), 0.0, 0.0)}
    nearest = graph.switch(count > 1, graph.add("GeometryNodeSampleNearest", inputs, domain="EDGE"), 0)
    return {"Piece": graph.sample(points, carried(graph), nearest, "FLOAT4X4")}


_CENTRE = SocketSpec("Centre")
_SECTIONS = helper(
    "Section List", 2, "A screen's sections, left to right", (SHAPE, PLAIN_TABLE), _build_sections, POINTS
)
_LINKS = helper(
    "Links", 2, "Each piece's width and joint", (POINTS, SHAPE, PLAIN_TABLE), _build_links, POINTS, _CENTRE
)
_SUMS = helper(
    "Sums", 1, "Sums outward from the centre", (POINTS, _CENTRE, SocketSpec("Steps")), _build_sums,
    POINTS, SocketSpec("Sums"),
)  # fmt: skip
_CHAIN = helper("Chain", 2, "Where each piece stands", (POINTS, _CENTRE), _build_chain, POINTS)
PROFILE = helper(
    "Plan", 1, "A point for each piece of a screen", (SHAPE, PLAIN_TABLE), _build_profile,
    POINTS, SocketSpec("First", "Matrix"), SocketSpec("Last", "Matrix"),
)  # fmt: skip
_PIECE = SocketSpec("Piece", "Matrix")
LOCATE = helper("Locate", 1, "The piece at a flat X", (POINTS, SocketSpec("X")), _build_locate, _PIECE)


class TracedProfile:
    """The segments of a screen inside a tree."""

    def __init__(self, packed: Socket, table: Socket) -> None:
        self.graph, self.figures, self.table = packed.graph, unpack_figures(packed), table
        outputs = PROFILE.call(self.graph, {"Shape": packed, "Table": table})
        self.points = outputs["Points"]
        self.first, self.last = segment_of(outputs["First"]), segment_of(outputs["Last"])
        self.low, self.high = self.first.low, self.last.high

    @property
    def total_width(self) -> Value:
        return self.high - self.low

    def segment_at(self, x: Value) -> Segment:
        return segment_of(LOCATE.call(self.graph, {"Points": self.points, "X": x})[0])

    def place(self, point: Triple, anchor: Value | None = None) -> Triple:
        """Returns where a flat point ends up. At a joint, `anchor`, a flat x, says which segment is meant."""
        return self.segment_at(point[0] if anchor is None else anchor).place(point, self.figures.k_vertical)

    def place_normal(self, normal: Triple, point: Triple, anchor: Value | None = None) -> Triple:
        segment = self.segment_at(point[0] if anchor is None else anchor)
        return segment.place_normal(normal, point, self.figures.k_vertical)

    def joints(self) -> Socket:
        """Makes a point at the flat x of each joint."""
        points = self.graph.move(self.points, (segment_of(carried(self.graph)).low, 0.0, 0.0))
        return without_numbers(self.graph.delete(points, self.graph.add("GeometryNodeInputIndex") < 0.5))

    def tightest(self) -> tuple[Value, Value]:
        """Returns the largest curvature and joint among the table's rows, at an Amount of 1."""
        graph = self.graph
        kind, _, _ = graph.position()
        first, radius, hinge = graph.attribute(VALUES[0], "FLOAT_VECTOR")
        k = np.abs(curvature(radius))
        joint = abs(first) * (kind > SECTION + 0.5)
        angle = np.maximum(np.maximum(abs(hinge), k * self.figures.cabinet), joint)
        both = (k * (self.figures.cabinet <= 0), angle, 0.0)
        k, angle, _ = graph.statistic(geometry_of(self.table), both)["Max"]
        return k, angle


class Link(NamedTuple):
    """A screen's live shape, which it hands to other node trees as two hidden attributes on its mesh, and its table.

    A flat point p in its object space is shown at frame · shape.place(frame⁻¹ · p).
    """

    shape: TracedProfile
    frame: Socket


def publish(graph: Graph, mesh: Socket, packed: Socket, frame: Socket) -> Socket:
    mesh = graph.store(mesh, SHAPE_ATTRIBUTE, packed, "FLOAT4X4")
    return graph.store(mesh, FRAME_ATTRIBUTE, frame, "FLOAT4X4")


def published(graph: Graph, name: str) -> Socket:
    return graph.sample(geometry_of(graph.input("Screen")), graph.attribute(name, "FLOAT4X4"), 0, "FLOAT4X4")


def linked_shape(graph: Graph) -> Link:
    """Reads the shape of the screen in the inputs Screen and Table. The screen keeps Table up to date."""
    shape = TracedProfile(published(graph, SHAPE_ATTRIBUTE), graph.input("Table"))
    return Link(shape, published(graph, FRAME_ATTRIBUTE))
