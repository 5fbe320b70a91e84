"""Versioned node groups: declared once, built on demand, and upgraded without losing users' values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, cast

import bpy
from bpy.types import NodesModifier, NodeTree

from ..blender.handlers import cache_of, is_reconciling, note_ours
from ..blender.scratch import claim
from ..blender.versions import CAN_SET_NORMALS, SEARCHES_FOR_USED_INPUTS, forbid_fields, set_input, set_menu
from . import library
from .layout import tidy
from .socket_spec import GEOMETRY, SocketSpec
from .tracer import Graph, Outputs, Socket
from .usage import mark_as_used

# ID properties on our trees. They identify a tree and its sockets after a user has renamed them.
KIND = "curved_screen_kind"
VERSION = "curved_screen_version"
_SETS_NORMALS = "curved_screen_sets_normals"
_INPUTS = "curved_screen_inputs"


# Every group that has been declared, by name.
KNOWN: dict[str, TreeSpec] = {}


@dataclass(frozen=True, eq=False)
class TreeSpec:
    """A node group. Raise `version` whenever `build` or a socket changes, and never rename or remove a socket."""

    name: str
    version: int
    description: str
    inputs: tuple[SocketSpec, ...]
    build: Callable[[Graph], Mapping[str, object]]
    outputs: tuple[SocketSpec, ...] = (GEOMETRY,)
    is_modifier: bool = True
    kind: Literal["GeometryNodeTree", "ShaderNodeTree"] = "GeometryNodeTree"
    # Whether Blender's menus offer it. All others are helpers.
    is_listed: bool = False

    def __post_init__(self) -> None:
        KNOWN.setdefault(self.name, self)

    def describes(self, tree: NodeTree | None) -> bool:
        return tree is not None and bool(tree.get(KIND) == self.name)

    @cached_property
    def inputs_by_name(self) -> dict[str, SocketSpec]:
        return {socket_spec.name: socket_spec for socket_spec in self.inputs}

    def socket_spec(self, name: str) -> SocketSpec:
        return self.inputs_by_name[name]

    def ensure(self) -> Any:
        """Returns this file's own copy of the group, up to date."""
        note_ours()
        tree = self.find() or _from_library(self) or self.new()
        self.upgrade(tree)
        return tree

    def find(self) -> NodeTree | None:
        trees = (tree for tree in bpy.data.node_groups if tree not in cache_of(_Building).set_aside)
        return next((tree for tree in trees if self.describes(tree) and not tree.library), None)

    def new(self) -> NodeTree:
        # Blender's node menus leave out a name that starts with a dot.
        name = self.name if self.is_listed else f".{self.name.removeprefix('.')}"
        tree = claim(bpy.data.node_groups.new(name, self.kind))
        tree[KIND] = self.name
        return tree

    def upgrade(self, tree: NodeTree) -> None:
        """Rebuilds the nodes if they are older than ours or for another Blender, or a part was deleted."""
        # This decides only whether Add Modifier lists it.
        if getattr(tree, "is_modifier", self.is_listed) != self.is_listed:
            tree.is_modifier = self.is_listed  # type: ignore[attr-defined]
        stamp = (tree.get(VERSION, 0), bool(tree.get(_SETS_NORMALS)))
        has_lost_group = any(getattr(node, "node_tree", True) is None for node in tree.nodes)
        is_whole = not has_lost_group and not self.missing_inputs(tree)
        if (is_whole and stamp == (self.version, CAN_SET_NORMALS)) or stamp[0] > self.version:
            return
        tree.nodes.clear()
        tree.description = self.description
        added = self.missing_inputs(tree)
        _add_sockets(tree, self)
        graph = Graph(tree, tree[_INPUTS].to_dict())
        results = self.build(graph)
        by_position = {index: results[socket_spec.name] for index, socket_spec in enumerate(self.outputs)}
        graph.connect(graph.new_node("NodeGroupOutput"), by_position)
        if self.is_modifier and SEARCHES_FOR_USED_INPUTS:
            mark_as_used(tree, {identifier_of(tree, each.name): each for each in self.inputs})
        tidy(tree)
        _give_menus_defaults(tree, self)
        _give_defaults(tree, added)
        tree[VERSION], tree[_SETS_NORMALS] = self.version, CAN_SET_NORMALS

    def missing_inputs(self, tree: Any) -> list[SocketSpec]:
        present = {item.identifier for item in tree.interface.items_tree if item.item_type == "SOCKET"}
        known = tree.get(_INPUTS, {})
        return [socket_spec for socket_spec in self.inputs if known.get(socket_spec.name) not in present]

    def call(self, graph: Graph, inputs: Mapping[str, object]) -> Outputs:
        """Uses this group inside another."""
        tree = self.ensure()
        by_identifier = {identifier_of(tree, name): value for name, value in inputs.items()}
        return graph.node("GeometryNodeGroup", by_identifier, node_tree=tree)


def helper(
    name: str, version: int, does: str, inputs: tuple[SocketSpec, ...],
    build: Callable[[Graph], Mapping[str, object]], *outputs: SocketSpec,
) -> TreeSpec:  # fmt: skip
    """Declares a geometry group that only other groups use."""
    outputs = outputs or (GEOMETRY,)
    return TreeSpec(f".Curved Screen {name}", version, does, inputs, build, outputs, is_modifier=False)


@dataclass
class _Building:
    """While a group is built for the library: the file's own groups, which the user may have edited."""

    is_running: bool = False
    set_aside: frozenset[NodeTree] = frozenset()


def _from_library(spec: TreeSpec) -> NodeTree | None:
    """Takes a group from the library, where it is put first if it is missing."""
    building = cache_of(_Building)
    # Loading removes a data-block, which is not safe during an update.
    if building.is_running or is_reconciling() or not (path := library.path_of(spec.name)):
        return None
    own = {tree[KIND]: tree for tree in reversed(bpy.data.node_groups) if tree.get(KIND) and not tree.library}
    if not (trees := library.load(path)):
        building.is_running, building.set_aside = True, frozenset(bpy.data.node_groups)
        try:
            library.save(path, spec.ensure())
            trees = [tree for tree in bpy.data.node_groups if tree not in building.set_aside]
        finally:
            building.is_running, building.set_aside = False, frozenset()
    twins = {tree: own[kind] for tree in trees if (kind := tree.get(KIND)) in own}
    # Links go by the sockets' identifiers, which may differ in a group from an older file.
    if any(_socket_identifiers(tree) != _socket_identifiers(twin) for tree, twin in twins.items()):
        bpy.data.batch_remove(trees)
        return None
    for tree, twin in twins.items():
        tree.user_remap(twin)
    for tree in trees:
        claim(tree)
    bpy.data.batch_remove(list(twins))
    return spec.find()


def _socket_identifiers(tree: Any) -> list[str]:
    return [item.identifier for item in tree.interface.items_tree if item.item_type == "SOCKET"]


def is_in_file(*specs: TreeSpec) -> bool:
    """Tells whether the file has any of these groups. It is quick, for reconciles ask at every edit."""
    known, names = cache_of(_Kinds), bpy.data.node_groups.keys()
    if known.names != names:
        known.names, known.kinds = names, {tree.get(KIND) for tree in bpy.data.node_groups}
    return any(spec.name in known.kinds for spec in specs)


@dataclass
class _Kinds:
    names: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)


def identifiers(tree: NodeTree | None) -> Mapping[str, str]:
    """Maps the names of the inputs that this copy of a group has to their identifiers."""
    known: Mapping[str, str] = tree[_INPUTS] if tree else {}
    return known


def identifier_of(tree: NodeTree | None, name: str) -> str:
    return identifiers(tree)[name]


def _add_sockets(tree: Any, spec: TreeSpec) -> None:
    """Adds the sockets that are missing. None is ever removed, for keyframes and values hang on their identifiers."""
    output_count = sum(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree)
    for socket_spec in spec.outputs[output_count:]:
        _describe(_add_socket(tree, socket_spec, "OUTPUT", None), socket_spec)
    known = dict(tree.get(_INPUTS, {}))
    for socket_spec in spec.missing_inputs(tree):
        socket = _add_socket(tree, socket_spec, "INPUT", _panel_of(tree, socket_spec))
        if spec.is_modifier:
            forbid_fields(socket)
        known[socket_spec.name] = socket.identifier
    tree[_INPUTS] = known
    _arrange(tree, spec)


def _arrange(tree: Any, spec: TreeSpec) -> None:
    """Gives each input its present label, limits, default and place, also in a group from an older file."""
    interface = tree.interface
    sockets = {item.identifier: item for item in interface.items_tree if item.item_type == "SOCKET"}
    for socket_spec in spec.inputs:
        _describe(socket := sockets[identifier_of(tree, socket_spec.name)], socket_spec)
        if socket_spec.panel and socket.parent.name != socket_spec.panel:
            panel = _panel_of(tree, socket_spec)
            interface.move_to_parent(socket, panel, len(panel.interface_items))
    for socket_spec in [each for each in spec.inputs if each.before]:
        socket, following = (
            sockets[identifier_of(tree, name)] for name in (socket_spec.name, socket_spec.before)
        )
        interface.move_to_parent(socket, following.parent, following.position)
    for panel in [
        item for item in interface.items_tree if item.item_type == "PANEL" and not item.interface_items
    ]:
        interface.remove(panel)


def _panel_of(tree: Any, socket_spec: SocketSpec) -> Any:
    """Finds or makes the panel that an input belongs in, if any."""
    if not socket_spec.panel:
        return None
    for item in tree.interface.items_tree:
        if item.item_type == "PANEL" and item.name == socket_spec.panel:
            return item
    return tree.interface.new_panel(socket_spec.panel, default_closed=True)


def _give_menus_defaults(tree: Any, spec: TreeSpec) -> None:
    """Sets the defaults of menu inputs, which have their items only once they are linked."""
    menus = {identifier_of(tree, each.name): each for each in spec.inputs if each.kind == "Menu"}
    for item in tree.interface.items_tree:
        if (menu := menus.get(getattr(item, "identifier", ""))) and menu.default is not None:
            item.default_value = menu.encode(menu.default)


def _give_defaults(tree: Any, socket_specs: list[SocketSpec]) -> None:
    """Gives new inputs their defaults in each user of the group, which took its value before there was one."""
    defaults = {
        identifier_of(tree, socket_spec.name): socket_spec
        for socket_spec in socket_specs
        if socket_spec.default is not None
    }
    if not tree.users or not defaults:
        return
    for modifier in (each for obj in bpy.data.objects for each in obj.modifiers):
        if isinstance(modifier, NodesModifier) and modifier.node_group == tree:
            for identifier, socket_spec in defaults.items():
                write = set_menu if socket_spec.kind == "Menu" else set_input
                write(modifier, identifier, socket_spec.encode(socket_spec.fallback))
    for user in filter(None, (*bpy.data.node_groups, *(each.node_tree for each in bpy.data.materials))):
        for node in (node for node in user.nodes if getattr(node, "node_tree", None) == tree):
            for socket in node.inputs:
                if new := defaults.get(socket.identifier):
                    cast(Any, socket).default_value = new.encode(new.fallback)


def _add_socket(tree: Any, socket_spec: SocketSpec, direction: str, panel: Any) -> Any:
    kind = "Float" if socket_spec.kind == "Flag" else socket_spec.kind
    socket = tree.interface.new_socket(
        socket_spec.title, in_out=direction, socket_type=f"NodeSocket{kind}", parent=panel
    )
    if socket_spec.subtype:
        socket.subtype = socket_spec.subtype
        # A subtype changes the socket's Python class.
        [socket] = (item for item in tree.interface.items_tree if item.as_pointer() == socket.as_pointer())
    return socket


def _describe(socket: Any, socket_spec: SocketSpec) -> None:
    values: dict[str, object] = {"description": socket_spec.description}
    values.update({f"{end}_value": limit for end, limit in socket_spec.limits.items()})
    if socket_spec.default is not None and socket_spec.kind != "Menu":
        values["default_value"] = socket_spec.encode(socket_spec.default)
    # A name that the user has given stays.
    if socket.name == socket_spec.name:
        values["name"] = socket_spec.title
    for name, value in values.items():
        # Each change makes Blender check the whole tree.
        if getattr(socket, name) != value:
            setattr(socket, name, value)


def clamped_input(graph: Graph, socket_spec: SocketSpec) -> Socket:
    """Reads an input within its limits, which Blender doesn't enforce on scripts."""
    return graph.add(
        "ShaderNodeClamp",
        {"Value": graph.input(socket_spec.name), "Min": socket_spec.low, "Max": socket_spec.high},
    )


def reader(graph: Graph, socket_specs: tuple[SocketSpec, ...]) -> Callable[[str], Socket]:
    """Reads inputs by name, as `SocketSpec.clamped` does."""
    by_name = {socket_spec.name: socket_spec for socket_spec in socket_specs}
    return lambda name: clamped_input(graph, by_name[name]) if by_name[name].low >= 0 else graph.input(name)


def menu_input(graph: Graph, socket_spec: SocketSpec, data_type: str, values: Mapping[str, object]) -> Socket:
    """Picks a value by a menu input. Files store a choice by its place, so only add at the end."""
    menu = graph.new_node("GeometryNodeMenuSwitch", data_type=data_type)
    menu.enum_items.clear()
    for choice in socket_spec.choices:
        menu.enum_items.new(choice.label)
    graph.connect(
        menu,
        {
            "Menu": graph.input(socket_spec.name),
            **{socket_spec.encode(name): values[name] for name in values},
        },
    )
    return Socket(graph, menu.outputs[0])
