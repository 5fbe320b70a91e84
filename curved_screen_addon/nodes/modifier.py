"""The inputs of our node groups as settings: on a modifier, or on a group node in a material."""

import math
from collections.abc import Iterable, Mapping
from typing import Self

from bpy.types import ID, Node, NodesModifier, NodeTree, Object, ShaderNodeGroup

from ..blender.checks import require_editable, require_object
from ..blender.versions import get_input, get_menu, input_property, set_input, set_menu
from ..core.errors import CurvedScreenError
from .socket_spec import SocketSpec, Stored
from .store import Slot, Store
from .tree import KIND, KNOWN, TreeSpec, identifier_of, identifiers

# Modifiers of one kind are counted by the input of this name. Those without a number follow, as they are stacked.
NUMBER = "Number"


def find_modifiers(obj: Object | None, spec: TreeSpec) -> list[NodesModifier]:
    """Finds the object's modifiers that run `spec`, whatever they are called and wherever they stand."""
    modifiers = obj.modifiers if obj else ()
    found = [
        each for each in modifiers if isinstance(each, NodesModifier) and spec.describes(each.node_group)
    ]
    return sorted(found, key=_number_of) if len(found) > 1 else found


def _number_of(modifier: NodesModifier) -> float:
    identifier = identifiers(modifier.node_group).get(NUMBER)
    slot = input_property(modifier, identifier) if identifier else None
    return (get_input(*slot) if slot else 0) or math.inf


def find_modifier(obj: Object | None, spec: TreeSpec) -> NodesModifier | None:
    return next(iter(find_modifiers(obj, spec)), None)


class Inputs(Store):
    """The inputs of one of our modifiers. `place` counts among the object's modifiers of this kind."""

    def __init__(self, obj: Object, spec: TreeSpec, place: int = 0) -> None:
        super().__init__(obj, spec.name, ())
        self.spec, self.place, self.socket_specs = spec, place, spec.inputs_by_name

    @classmethod
    def add(cls, obj: Object, spec: TreeSpec, values: Mapping[str, object]) -> Self:
        """Adds the modifier, or changes the one that is there. Bad values are refused first."""
        inputs = cls(require_editable(obj), spec)
        values = inputs.checked(values)
        if not find_modifier(obj, spec):
            modifier = obj.modifiers.new(spec.name, "NODES")
            assert isinstance(modifier, NodesModifier)
            modifier.node_group = spec.ensure()
        inputs.update(values)
        return inputs

    @property
    def modifier(self) -> NodesModifier:
        modifiers = find_modifiers(require_object(self.object), self.spec)
        if self.place >= len(modifiers):
            raise CurvedScreenError(f'"{self.object.name}" has no {self.spec.name} modifier')
        return modifiers[self.place]

    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        modifier = self.modifier
        known = identifiers(modifier.node_group)
        return [input_property(modifier, known[name]) if name in known else None for name in names]

    def make_slots(self, names: Iterable[str]) -> None:
        if None in self.slots(names):
            _restore_inputs(self.modifier.node_group)

    def get(self, socket_spec: SocketSpec, slot: Slot) -> Stored:
        return socket_spec.decode((get_menu if socket_spec.kind == "Menu" else get_input)(*slot))

    def put(self, socket_spec: SocketSpec, slot: Slot, value: Stored) -> None:
        modifier = self.modifier
        write = set_menu if socket_spec.kind == "Menu" else set_input
        write(modifier, identifier_of(modifier.node_group, socket_spec.name), socket_spec.encode(value))

    def clamped(self) -> dict[str, Stored]:
        """Returns every value as the nodes take it."""
        names = [each.name for each in self.spec.inputs if each.kind != "Geometry"]
        values = zip(names, self.read(*names), strict=True)
        return {name: self.socket_specs[name].clamped(value) for name, value in values}


class NodeInputs(Store):
    """The inputs of our group nodes in a material."""

    def __init__(self, owner: ID, title: str, nodes: Iterable[Node]) -> None:
        groups = [node for node in nodes if isinstance(node, ShaderNodeGroup) and node.node_tree]
        pairs = [(socket_spec, node) for node in groups for socket_spec in _spec_of(node.node_tree).inputs]
        super().__init__(owner, title, (socket_spec for socket_spec, _ in pairs))
        self._nodes = {socket_spec.name: node for socket_spec, node in pairs}

    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        return list(map(self._socket, names))

    def make_slots(self, names: Iterable[str]) -> None:
        for name in names:
            if not self._socket(name):
                _restore_inputs(self._nodes[name].node_tree)

    def _socket(self, name: str) -> Slot | None:
        node = self._nodes[self.socket_spec(name).name]
        identifier = identifiers(node.node_tree).get(name)
        return next(((each, "default_value") for each in node.inputs if each.identifier == identifier), None)


def _spec_of(tree: NodeTree | None) -> TreeSpec:
    assert tree
    return KNOWN[tree[KIND]]


def _restore_inputs(tree: NodeTree | None) -> None:
    assert tree
    if tree.library:
        raise CurvedScreenError(
            f'"{tree.library.filepath}" is from an older version, which lacks this setting: open and save it'
        )
    _spec_of(tree).upgrade(tree)
