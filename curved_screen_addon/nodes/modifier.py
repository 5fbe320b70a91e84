"""Checked access to the inputs of our modifiers, which are the one home of every setting."""

from __future__ import annotations

from collections.abc import Mapping
from types import GenericAlias
from typing import Any, Generic, TypeVar

import bpy

from ..core.errors import CurvedScreenError, checked_count, checked_number
from ..host.versions.modifiers import get_input, input_path, input_property, set_input
from .tree import Port, TreeSpec, identifier_of

T = TypeVar("T")


def require_object(obj: Any) -> None:
    if not isinstance(obj, bpy.types.Object):
        raise CurvedScreenError(f"Expected an object, not {obj!r}")
    try:
        _ = obj.name
    except ReferenceError as error:
        raise CurvedScreenError("The object has been deleted") from error


def require_editable(obj: Any) -> None:
    require_object(obj)
    if obj.library:
        raise CurvedScreenError(
            f'"{obj.name}" is linked from another file: make it local or give it a library override'
        )


def find_modifier(obj: Any, spec: TreeSpec) -> Any:
    """The object's modifier that runs `spec`, whatever it is called and wherever it stands, or None."""
    for modifier in obj.modifiers if obj else ():
        if modifier.type == "NODES" and spec.describes(modifier.node_group):
            return modifier
    return None


def checked(port: Port, value: Any) -> Any:
    if port.kind == "Float":
        return checked_number(port.name, value, port.low, port.high)
    if port.kind == "Int":
        return checked_count(port.name, value, port.low, port.high)
    if port.kind == "Bool":
        if value not in (True, False):
            raise CurvedScreenError(f"{port.name} must be True or False, not {value!r}")
        return bool(value)
    return value


def checked_values(spec: TreeSpec, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: checked(spec.port(name), value) for name, value in values.items()}


class Inputs:
    """The inputs of one of our modifiers on an object, by name."""

    def __init__(self, obj: Any, spec: TreeSpec) -> None:
        self.object = obj
        self.spec = spec

    @classmethod
    def add(cls, obj: Any, spec: TreeSpec, values: Mapping[str, Any]) -> Inputs:
        """Add the modifier, or change the one that is there. Bad values are refused first."""
        require_editable(obj)
        values = checked_values(spec, values)
        if not find_modifier(obj, spec):
            obj.modifiers.new(spec.name, "NODES").node_group = spec.ensure()
        inputs = cls(obj, spec)
        inputs.update(values)
        return inputs

    @property
    def modifier(self) -> Any:
        require_object(self.object)
        modifier = find_modifier(self.object, self.spec)
        if not modifier:
            raise CurvedScreenError(f'"{self.object.name}" has no {self.spec.name} modifier')
        return modifier

    def __getitem__(self, name: str) -> Any:
        return self.read(name)[0]

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def read(self, *names: str) -> list[Any]:
        modifier = self.modifier
        try:
            return [get_input(modifier, identifier_of(modifier.node_group, name)) for name in names]
        except (KeyError, AttributeError) as error:
            for name in names:
                self.spec.port(name)
            lost = ", ".join(port.name for port in self.spec.missing_inputs(modifier.node_group))
            raise CurvedScreenError(
                f'The node group "{modifier.node_group.name}" has lost its input {lost}: '
                "save and reopen the file to restore it"
            ) from error

    def update(self, values: Mapping[str, Any]) -> None:
        """Set all of the values or, if one is bad, none."""
        require_editable(self.object)
        values = checked_values(self.spec, values)
        self.read(*values)
        modifier = self.modifier
        for name, value in values.items():
            set_input(modifier, identifier_of(modifier.node_group, name), value)

    def path(self, name: str) -> str:
        """The data path from the object, for keyframes and drivers."""
        self.read(name)
        modifier = self.modifier
        return input_path(modifier, identifier_of(modifier.node_group, name))

    def draw(self, layout: Any, name: str, text: str | None = None) -> None:
        self.read(name)
        modifier = self.modifier
        owner, property_name = input_property(modifier, identifier_of(modifier.node_group, name))
        layout.prop(owner, property_name, text=name if text is None else text)


class ModifierView:
    """Base of the API classes whose attributes are `Setting`s."""

    # With slots, a misspelt setting is an error and not a new attribute.
    __slots__ = ()
    inputs: Inputs

    def data_path(self, setting: str) -> str:
        """The path to give `object.keyframe_insert` or `object.driver_add`; it differs between Blenders."""
        descriptor = getattr(type(self), setting, None)
        if not isinstance(descriptor, Setting):
            raise CurvedScreenError(f"{setting!r} is not a setting that takes keyframes")
        return self.inputs.path(descriptor.input_name(self))

    def keyframe(self, setting: str, frame: float | None = None) -> None:
        """Key a setting's present value, on the current frame unless one is given."""
        require_editable(self.inputs.object)
        when = {} if frame is None else {"frame": checked_number("Frame", frame)}
        self.inputs.object.keyframe_insert(self.data_path(setting), **when)


class Setting(Generic[T]):
    """An attribute that reads and writes a modifier input."""

    # Generic's own caches the class, and with it `bpy`, past shutdown. The 4.5 wheel then never exits.
    __class_getitem__: Any = classmethod(GenericAlias)

    def __init__(self, name: str) -> None:
        self.name = name

    def input_name(self, view: ModifierView) -> str:
        return self.name

    def __get__(self, view: ModifierView | None, owner: type | None = None) -> T:
        value: Any = self if view is None else view.inputs[self.input_name(view)]
        return value  # type: ignore[no-any-return]

    def __set__(self, view: ModifierView, value: T) -> None:
        view.inputs[self.input_name(view)] = value
