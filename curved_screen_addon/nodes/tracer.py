"""Sockets that behave like NumPy arrays, so that running a formula builds its nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..blender.versions import set_node_option, without_radius
from ..core.arrays import Array

_MATH = {
    "add": "ADD", "subtract": "SUBTRACT", "multiply": "MULTIPLY", "divide": "DIVIDE", "power": "POWER",
    "absolute": "ABSOLUTE", "sign": "SIGN", "minimum": "MINIMUM", "maximum": "MAXIMUM", "sqrt": "SQRT",
    "floor": "FLOOR", "ceil": "CEIL", "rint": "ROUND", "remainder": "FLOORED_MODULO",
    "sin": "SINE", "cos": "COSINE", "tan": "TANGENT", "arcsin": "ARCSINE", "arctan2": "ARCTAN2",
}  # fmt: skip
_COMPARE = {
    "less": "LESS_THAN", "less_equal": "LESS_EQUAL",
    "greater": "GREATER_THAN", "greater_equal": "GREATER_EQUAL",
}  # fmt: skip
_LOGIC = {"logical_and": "AND", "logical_or": "OR", "logical_not": "NOT"}

# A node's inputs, by name or by position: sockets, constants, or a list for a multi-input.
Wiring = Mapping[Any, object]


class _Traced:
    """What makes a socket act as an array."""

    graph: Graph

    @staticmethod
    def _operator(name: str, reflected: bool = False) -> Callable[..., Socket]:
        def method(self: _Traced, *others: object) -> Socket:
            return self.graph.apply(name, *((*others, self) if reflected else (self, *others)))

        return method

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", reflected=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", reflected=True)
    __pow__, __rpow__ = _operator("power"), _operator("power", reflected=True)
    __mod__, __abs__ = _operator("remainder"), _operator("absolute")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __and__, __or__, __invert__ = _operator("logical_and"), _operator("logical_or"), _operator("logical_not")

    def __neg__(self) -> Socket:
        return self.graph.apply("multiply", self, -1)

    def __bool__(self) -> bool:
        raise TypeError("A socket has no value while the tree is built: use np.where")

    def __iter__(self) -> Iterator[Socket]:
        """Yields a vector's x, y and z."""
        parts = self.graph.node("ShaderNodeSeparateXYZ", {0: self})
        return (parts[axis] for axis in "XYZ")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arguments: object) -> Socket:
        return self.graph.apply(ufunc.__name__, *arguments)

    def __array_function__(
        self, function: Callable[..., object], types: object, arguments: Sequence[object], keywords: object
    ) -> object:
        if function.__name__ == "where":
            return self.graph.switch(*arguments)
        if function.__name__ == "clip":
            value, low, high = arguments
            return self.graph.add("ShaderNodeClamp", {"Value": value, "Min": low, "Max": high})
        return NotImplemented


# So that NumPy's functions take sockets, for the type checker.
if TYPE_CHECKING:
    _Array = Array
else:
    _Array = object


class Socket(_Traced, _Array):  # type: ignore[misc]
    """A node's output. Arithmetic, comparisons, ufuncs, `np.where` and `np.clip` on it add nodes."""

    def __init__(self, graph: Graph, socket: Any, input_name: str = "") -> None:
        self.graph = graph
        self.socket = socket
        # Group Input nodes are per frame, and an input is the same value in each.
        self.key = ("socket", input_name or socket.as_pointer())


class Outputs:
    """A node's outputs, by name or position."""

    def __init__(self, graph: Graph, node: Any) -> None:
        self.graph = graph
        self.node = node

    def __getitem__(self, key: str | int) -> Socket:
        return Socket(self.graph, _find_socket(self.node.outputs, key))


class Graph:
    """Adds nodes to a geometry or shader tree. A node asked for twice is made once."""

    def __init__(self, tree: Any, identifiers: Mapping[str, str] | None = None) -> None:
        self.tree = tree
        self._identifiers = identifiers or {}
        self._frame: Any = None
        self._made: dict[object, Any] = {}

    @contextmanager
    def frame(self, label: str) -> Iterator[None]:
        """Puts the nodes made inside into a labelled frame."""
        outer, self._frame = self._frame, self.tree.nodes.new("NodeFrame")
        self._frame.label = label
        yield
        self._frame = outer

    def input(self, name: str) -> Socket:
        """Reads a group input. Each frame gets its own Group Input node, which keeps links short."""
        if self._frame not in self._made:
            self._made[self._frame] = {
                each.identifier: each for each in self.new_node("NodeGroupInput").outputs
            }
        return Socket(self, self._made[self._frame][self._identifiers[name]], name)

    def node(self, kind: str, inputs: Wiring | None = None, **options: object) -> Outputs:
        """Adds a node. Inputs go by name, or by position among those in use. A list fills a multi-input."""
        inputs = inputs or {}
        key = (kind, *inputs, *options, *map(_key, (*inputs.values(), *options.values())))
        if key not in self._made:
            self._made[key] = self.new_node(kind, **options)
            self.connect(self._made[key], inputs)
        return Outputs(self, self._made[key])

    def add(self, kind: str, inputs: Wiring | None = None, **options: object) -> Socket:
        """Adds a node, and returns its first output."""
        return self.node(kind, inputs, **options)[0]

    def new_node(self, kind: str, **options: object) -> Any:
        """Adds an unshared, unconnected node, for those whose sockets are set up by hand."""
        node = self.tree.nodes.new(kind)
        if self._frame:
            node.parent = self._frame
        for name, value in options.items():
            set_node_option(node, name, value)
        return node

    def connect(self, node: Any, inputs: Wiring) -> None:
        for key, value in inputs.items():
            socket = _find_socket(node.inputs, key)
            if isinstance(value, tuple) and any(isinstance(part, Socket) for part in value):
                value = self.vector(value)
            if isinstance(value, list):
                # Blender puts each new link in front of the others.
                for part in reversed(value):
                    self.tree.links.new(part.socket, socket)
            elif isinstance(value, Socket):
                self.tree.links.new(value.socket, socket)
            elif value is not None and socket.default_value != (constant := _constant(socket, value)):
                socket.default_value = constant

    def position(self) -> Socket:
        return self.add("GeometryNodeInputPosition")

    def object_info(self, obj: Socket | str, space: str = "ORIGINAL") -> Outputs:
        """Reads an object, or the one in the group input of this name."""
        source = self.input(obj) if isinstance(obj, str) else obj
        return self.node("GeometryNodeObjectInfo", {"Object": source}, transform_space=space)

    def bounds(self, geometry: Socket) -> Outputs:
        """Returns the bounding box, without the radius of curves and points."""
        return self.node("GeometryNodeBoundBox", {0: geometry, **without_radius()})

    def attribute(self, name: str | Socket, kind: str = "FLOAT") -> Socket:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def has_attribute(self, name: str, kind: str = "FLOAT") -> Socket:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)["Exists"]

    def statistic(self, geometry: Socket, field: object, selection: object = True, **options: str) -> Outputs:
        inputs = {"Geometry": geometry, "Selection": selection, "Attribute": field}
        options = {"data_type": "FLOAT_VECTOR" if _kind(field) == "VECTOR" else "FLOAT", **options}
        return self.node("GeometryNodeAttributeStatistic", inputs, **options)

    def delete(self, geometry: Socket, selection: object, **options: str) -> Socket:
        return self.add(
            "GeometryNodeDeleteGeometry", {"Geometry": geometry, "Selection": selection}, **options
        )

    def store(self, geometry: Socket, name: str, value: object, kind: str, domain: str = "POINT") -> Socket:
        inputs = {"Geometry": geometry, "Name": name, "Value": value}
        return self.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)

    def sample(self, geometry: Socket, field: object, index: object, kind: str = "FLOAT") -> Socket:
        """Samples a field's value at one of another geometry's points."""
        inputs = {"Geometry": geometry, "Value": field, "Index": index}
        return self.add("GeometryNodeSampleIndex", inputs, data_type=kind)

    def on_domain(self, vectors: object, domain: str) -> Socket:
        return self.add("GeometryNodeFieldOnDomain", {0: vectors}, data_type="FLOAT_VECTOR", domain=domain)

    def capture(
        self, geometry: Socket, field: object, kind: str, domain: str = "POINT", *more: object
    ) -> list[Socket]:
        """Returns the geometry, and each field as it is now."""
        node = self.new_node("GeometryNodeCaptureAttribute", domain=domain)
        named = {"Captured": field, **{f"Captured {place}": each for place, each in enumerate(more, 2)}}
        for name in named:
            node.capture_items.new(kind, name)
        self.connect(node, {"Geometry": geometry, **named})
        return [Socket(self, node.outputs[name]) for name in ("Geometry", *named)]

    def move(self, geometry: Socket, position: object) -> Socket:
        return self.add("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position})

    def transform(self, geometry: Socket, matrix: Socket) -> Socket:
        return self.add("GeometryNodeTransform", {"Geometry": geometry, "Transform": matrix}, mode="MATRIX")

    def join(self, *parts: Socket) -> Socket:
        return self.add("GeometryNodeJoinGeometry", {0: list(parts)})

    def sizes(self, geometry: Socket, **options: object) -> Outputs:
        return self.node("GeometryNodeAttributeDomainSize", {0: geometry}, **options)

    def product(self, first: Socket, *others: Socket) -> Socket:
        """Multiplies matrices."""
        for other in others:
            first = self.add("FunctionNodeMatrixMultiply", {0: first, 1: other})
        return first

    def inverse(self, matrix: Socket) -> Socket:
        return self.add("FunctionNodeInvertMatrix", {0: matrix})

    def transposed(self, matrix: Socket) -> Socket:
        return self.add("FunctionNodeTransposeMatrix", {0: matrix})

    def matrix(self, **parts: object) -> Socket:
        """Combines a Translation, a Rotation and a Scale."""
        return self.add("FunctionNodeCombineTransform", parts)

    def from_columns(self, columns: Iterable[Iterable[object]]) -> Socket:
        cells = {
            4 * place + row: cell for place, column in enumerate(columns) for row, cell in enumerate(column)
        }
        return self.add("FunctionNodeCombineMatrix", cells)

    def point_in(self, matrix: Socket, point: object) -> Socket:
        return self.add("FunctionNodeTransformPoint", {0: point, 1: matrix})

    def direction_in(self, matrix: Socket, direction: object) -> Socket:
        return self.add("FunctionNodeTransformDirection", {0: direction, 1: matrix})

    def normalized(self, vector: object) -> Socket:
        return self.vector_math("NORMALIZE", vector)

    def vector(self, parts: Sequence[object]) -> Socket:
        return self.add("ShaderNodeCombineXYZ", dict(enumerate(parts)))

    def vector_math(self, operation: str, *operands: object) -> Socket:
        return self.add("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)

    def switch(self, condition: object, true: object, false: object) -> Socket:
        """Adds a Switch. On a single condition, Blender evaluates only the chosen side."""
        if not isinstance(condition, Socket):
            return cast(Socket, true if condition else false)
        kinds = {_kind(true), _kind(false)} - {"NONE"}
        kind = kinds.pop() if len(kinds) == 1 else "VECTOR" if "VECTOR" in kinds else "FLOAT"
        inputs = {"Switch": condition, "True": true, "False": false}
        return self.add("GeometryNodeSwitch", inputs, input_type=kind)

    def apply(self, ufunc: str, *operands: object) -> Socket:
        inputs = dict(enumerate(operands))
        if ufunc in _COMPARE:
            return self.add("FunctionNodeCompare", inputs, operation=_COMPARE[ufunc])
        if ufunc in _LOGIC:
            return self.add("FunctionNodeBooleanMath", inputs, operation=_LOGIC[ufunc])
        if ufunc == "log2":
            return self.add("ShaderNodeMath", {0: operands[0], 1: 2}, operation="LOGARITHM")
        if (shortcut := _without_node(ufunc, *operands)) is not None:
            return cast(Socket, shortcut)
        if any(_kind(operand) == "VECTOR" for operand in operands):
            return self.vector_math(_MATH[ufunc], *operands)
        return self.add("ShaderNodeMath", inputs, operation=_MATH[ufunc])


def _without_node(ufunc: str, first: object, second: object = None) -> object:
    """Returns the result of x + 0, x · 1, x · 0 and the like."""
    if (ufunc in ("multiply", "divide") and first == 0) or (ufunc == "multiply" and second == 0):
        return 0.0
    if (ufunc, second) in (("add", 0), ("subtract", 0), ("multiply", 1), ("divide", 1)):
        return first
    if (ufunc, first) in (("add", 0), ("multiply", 1)):
        return second
    return None


def _find_socket(sockets: Any, key: str | int) -> Any:
    for place, socket in enumerate(socket for socket in sockets if socket.enabled):
        if key == place or (isinstance(key, str) and key in (socket.name, socket.identifier)):
            return socket
    raise KeyError(f"No socket {key!r} among {[socket.name for socket in sockets if socket.enabled]}")


def _kind(value: object) -> str:
    if isinstance(value, Socket):
        return "FLOAT" if value.socket.type == "VALUE" else str(value.socket.type)
    return {tuple: "VECTOR", bool: "BOOLEAN", type(None): "NONE"}.get(type(value), "FLOAT")


def _constant(socket: Any, value: Any) -> object:
    if socket.type == "VECTOR" and not isinstance(value, tuple):
        return (float(value),) * 3
    return {"VALUE": float, "INT": int, "BOOLEAN": bool}.get(socket.type, lambda same: same)(value)


def _key(value: object) -> object:
    if isinstance(value, Socket):
        return value.key
    if isinstance(value, list | tuple):
        return tuple(map(_key, value))
    return value.item() if isinstance(value, np.generic | np.ndarray) else value
