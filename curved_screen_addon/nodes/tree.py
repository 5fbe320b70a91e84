"""Versioned node groups: declared once, built on demand, and upgraded without losing users' values."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import bpy

from ..core.errors import CurvedScreenError
from ..host.versions.mesh import CAN_SET_NORMALS
from ..host.versions.modifiers import set_input
from .layout import tidy
from .tracer import Graph, Outputs, Socket

# ID properties on our trees. They identify a tree and its sockets after a user has renamed them.
KIND = "curved_screen_kind"
_VERSION = "curved_screen_version"
_SETS_NORMALS = "curved_screen_sets_normals"
_INPUTS = "curved_screen_inputs"


class Port(NamedTuple):
    """An input or output of a node group. `kind` is what follows "NodeSocket" in its type's name."""

    name: str
    kind: str = "Float"
    default: Any = None
    description: str = ""
    low: float = -math.inf
    high: float = math.inf
    subtype: str = ""
    panel: str = ""


GEOMETRY = Port("Geometry", "Geometry")


# Every group that has been declared, by name.
KNOWN: dict[str, TreeSpec] = {}


@dataclass(frozen=True, eq=False)
class TreeSpec:
    """Raise `version` whenever `build` or a port changes. Ports may be added, never renamed or removed."""

    name: str
    version: int
    description: str
    inputs: tuple[Port, ...]
    build: Callable[[Graph], Mapping[str, Socket]]
    outputs: tuple[Port, ...] = (GEOMETRY,)
    is_modifier: bool = True
    kind: Literal["GeometryNodeTree", "ShaderNodeTree"] = "GeometryNodeTree"

    def __post_init__(self) -> None:
        KNOWN.setdefault(self.name, self)

    def describes(self, tree: Any) -> bool:
        return tree is not None and bool(tree.get(KIND) == self.name)

    def port(self, name: str) -> Port:
        for port in self.inputs:
            if port.name == name:
                return port
        raise CurvedScreenError(f"{self.name} has no setting {name}")

    def ensure(self) -> Any:
        """This file's own copy of the group, up to date."""
        tree: Any
        for tree in bpy.data.node_groups:
            if self.describes(tree) and not tree.library:
                break
        else:
            tree = bpy.data.node_groups.new(self.name, self.kind)
            tree[KIND] = self.name
        self.upgrade(tree)
        return tree

    def upgrade(self, tree: Any) -> None:
        """Rebuild the nodes if they are older than ours or for another Blender, or a part was deleted."""
        stamp = (tree.get(_VERSION, 0), bool(tree.get(_SETS_NORMALS)))
        has_lost_group = any(node.type == "GROUP" and not node.node_tree for node in tree.nodes)
        is_whole = not has_lost_group and not self.missing_inputs(tree)
        if (is_whole and stamp == (self.version, CAN_SET_NORMALS)) or stamp[0] > self.version:
            return
        tree.nodes.clear()
        tree.description = self.description
        if self.is_modifier:
            tree.is_modifier = True
        added = self.missing_inputs(tree)
        _add_ports(tree, self)
        graph = Graph(tree, tree[_INPUTS].to_dict())
        results = self.build(graph)
        by_position = {index: results[port.name] for index, port in enumerate(self.outputs)}
        graph.connect(graph.new_node("NodeGroupOutput"), by_position)
        tidy(tree)
        _give_defaults(tree, added)
        tree[_VERSION], tree[_SETS_NORMALS] = self.version, CAN_SET_NORMALS

    def missing_inputs(self, tree: Any) -> list[Port]:
        present = {item.identifier for item in tree.interface.items_tree if item.item_type == "SOCKET"}
        known = tree.get(_INPUTS, {})
        return [port for port in self.inputs if known.get(port.name) not in present]

    def call(self, graph: Graph, inputs: Mapping[str, Any]) -> Outputs:
        """Use this group inside another."""
        tree = self.ensure()
        by_identifier = {identifier_of(tree, name): value for name, value in inputs.items()}
        return graph.node("GeometryNodeGroup", by_identifier, node_tree=tree)


def identifier_of(tree: Any, name: str) -> str:
    return str(tree[_INPUTS][name])


def _add_ports(tree: Any, spec: TreeSpec) -> None:
    """Sockets are only ever added: keyframes and values hang on their identifiers."""
    items = list(tree.interface.items_tree)
    panels = {item.name: item for item in items if item.item_type == "PANEL"}
    output_count = sum(item.item_type == "SOCKET" and item.in_out == "OUTPUT" for item in items)
    for port in spec.outputs[output_count:]:
        _add_socket(tree, port, "OUTPUT", None)
    identifiers = dict(tree.get(_INPUTS, {}))
    for port in spec.missing_inputs(tree):
        if port.panel and port.panel not in panels:
            panels[port.panel] = tree.interface.new_panel(port.panel, default_closed=True)
        socket = _add_socket(tree, port, "INPUT", panels.get(port.panel))
        if spec.is_modifier:
            socket.force_non_field = True
        identifiers[port.name] = socket.identifier
    tree[_INPUTS] = identifiers


def _give_defaults(tree: Any, ports: list[Port]) -> None:
    """A modifier takes a new input's value when the socket is made, which is before it has its default."""
    modifier: Any
    for obj in bpy.data.objects if tree.users else ():
        for modifier in obj.modifiers:
            if modifier.type == "NODES" and modifier.node_group == tree:
                for port in ports:
                    if port.default is not None:
                        set_input(modifier, identifier_of(tree, port.name), port.default)


def _add_socket(tree: Any, port: Port, direction: str, panel: Any) -> Any:
    socket = tree.interface.new_socket(
        port.name,
        description=port.description,
        in_out=direction,
        socket_type=f"NodeSocket{port.kind}",
        parent=panel,
    )
    if port.subtype:
        socket.subtype = port.subtype
        # A subtype changes the socket's Python class.
        [socket] = (item for item in tree.interface.items_tree if item.as_pointer() == socket.as_pointer())
    if port.default is not None:
        socket.default_value = port.default
    if math.isfinite(port.low):
        socket.min_value = port.low
    if math.isfinite(port.high):
        socket.max_value = port.high
    return socket


def clamped_input(graph: Graph, port: Port) -> Socket:
    """An input within its port's limits, which Blender doesn't enforce on scripts."""
    return graph.add("ShaderNodeClamp", {"Value": graph.input(port.name), "Min": port.low, "Max": port.high})


def reader(graph: Graph, ports: tuple[Port, ...]) -> Callable[[str], Socket]:
    """Reads inputs by name, clamped. A range about zero (a radius, an angle) holds no harmful value."""
    by_name = {port.name: port for port in ports}
    return lambda name: clamped_input(graph, by_name[name]) if by_name[name].low >= 0 else graph.input(name)
