"""The inputs of a Geometry Nodes modifier, which Blender 5.2 moved out of ID properties."""

from typing import Any

import bpy
from bpy.types import NodesModifier, bpy_struct

_TYPED_MODIFIER_INPUTS = bpy.app.version >= (5, 2)


def input_property(modifier: Any, identifier: str) -> "tuple[bpy_struct[object], str] | None":
    """The (owner, property) pair that draws, keys or drives a modifier input. None if it was deleted."""
    if _TYPED_MODIFIER_INPUTS:
        owner = getattr(modifier.properties.inputs, identifier, None)
        return None if owner is None else (owner, "value")
    return (modifier, f'["{identifier}"]') if identifier in modifier else None


def get_input(owner: Any, key: str) -> Any:
    """Of the pair from `input_property`."""
    return owner.value if _TYPED_MODIFIER_INPUTS else owner[key[2:-2]]


def get_menu(owner: Any, key: str) -> str:
    """The name of a menu input's chosen item."""
    if _TYPED_MODIFIER_INPUTS:
        return str(owner.value)
    # A driver that has lost its source writes 0, which is no item.
    return {number: name for name, number in _menu(owner, key[2:-2]).items()}.get(get_input(owner, key), "")


def set_input(modifier: Any, identifier: str, value: object) -> None:
    if _TYPED_MODIFIER_INPUTS:
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
        if value is None or isinstance(value, bpy.types.ID):
            # An ID property doesn't tell the dependency graph of a new relation; this update does.
            modifier.show_viewport = modifier.show_viewport
    modifier.id_data.update_tag(refresh={"DATA"})


def set_menu(modifier: NodesModifier, identifier: str, name: str) -> None:
    set_input(modifier, identifier, name if _TYPED_MODIFIER_INPUTS else _menu(modifier, identifier)[name])


def _menu(modifier: Any, identifier: str) -> dict[str, int]:
    return {item[1]: item[4] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}


def input_values(modifier: Any) -> list[object]:
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    slots = [
        input_property(modifier, each.identifier) for each in items if getattr(each, "in_out", "") == "INPUT"
    ]
    return [get_input(*slot) for slot in slots if slot and (not _TYPED_MODIFIER_INPUTS or hasattr(*slot))]
