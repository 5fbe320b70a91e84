"""A shape inside node trees: one socket to pass it on, and small groups for its long formulas.

Blender checks a whole tree at each new node and link, so several small trees are built much faster than one big one.
"""

from ...core.arrays import Value
from ...core.shape import Section, Shape, Wing
from ...nodes.port import Port
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec

SHAPE = Port("Shape", "Matrix")
_SECTION = tuple(field.replace("_", " ").title() for field in Section._fields)
_SECTIONS = tuple(f"{side} {name}" for side in ("Left", "Centre", "Right") for name in _SECTION)


class _GroupedShape(Shape):
    packed: Socket

    def sections(self) -> tuple[Section, Section, Section]:
        outputs = LAYOUT.call(self.packed.graph, {"Shape": self.packed})
        values = [outputs[index] for index in range(len(_SECTIONS))]
        count = len(_SECTION)
        return Section(*values[:count]), Section(*values[count:-count]), Section(*values[-count:])

    def piece_at(self, x: Value, anchor: Value = None) -> tuple[Section, Value]:
        inputs = {"Shape": self.packed, "X": x, "Anchor": x if anchor is None else anchor}
        outputs = PIECE.call(self.packed.graph, inputs)
        return Section._make(outputs[index] for index in range(len(_SECTION))), outputs[len(_SECTION)]


def pack(graph: Graph, shape: Shape) -> Socket:
    """A shape's thirteen numbers, as one matrix. Saved files rely on their order."""
    numbers: list[Value] = [*shape[:5], *shape.left, *shape.right]
    return graph.add("FunctionNodeCombineMatrix", dict(enumerate(numbers)))


def unpack(graph: Graph, packed: Socket) -> Shape:
    parts = graph.node("FunctionNodeSeparateMatrix", {0: packed})
    numbers = [parts[index] for index in range(13)]
    shape = _GroupedShape._make([*numbers[:5], Wing(*numbers[5:9]), Wing(*numbers[9:])])
    shape.packed = packed
    return shape


def _build_layout(graph: Graph) -> dict[str, Socket]:
    sections = Shape.sections(unpack(graph, graph.input("Shape")))
    return dict(zip(_SECTIONS, (value for section in sections for value in section), strict=True))


def _build_piece(graph: Graph) -> dict[str, Socket]:
    section, middle = Shape.piece_at(
        unpack(graph, graph.input("Shape")), graph.input("X"), graph.input("Anchor")
    )
    return {**dict(zip(_SECTION, section, strict=True)), "Middle": middle}


LAYOUT = TreeSpec(
    name=".Curved Screen Layout",
    version=1,
    description="Where a screen's centre and wings stand",
    inputs=(SHAPE,),
    build=_build_layout,
    outputs=tuple(map(Port, _SECTIONS)),
    is_modifier=False,
)

PIECE = TreeSpec(
    name=".Curved Screen Piece",
    version=1,
    description="The section and the cabinet that a point of the flat screen belongs to",
    inputs=(SHAPE, Port("X"), Port("Anchor")),
    build=_build_piece,
    outputs=tuple(map(Port, (*_SECTION, "Middle"))),
    is_modifier=False,
)
