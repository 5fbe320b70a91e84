"""The inputs of a Geometry Nodes modifier, which Blender 5.2 moved out of ID properties."""

from typing import Any

import bpy

_TYPED_MODIFIER_INPUTS = bpy.app.version >= (5, 2)


def input_property(modifier: Any, identifier: str) -> tuple[Any, str]:
    """The (owner, property) pair that draws, keys or drives a modifier input."""
    if _TYPED_MODIFIER_INPUTS:
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def input_path(modifier: Any, identifier: str) -> str:
    """The data path of a modifier input, from its object."""
    owner, name = input_property(modifier, identifier)
    return str(owner.path_from_id(name) if _TYPED_MODIFIER_INPUTS else owner.path_from_id() + name)


def get_input(modifier: Any, identifier: str) -> Any:
    if _TYPED_MODIFIER_INPUTS:
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]


def set_input(modifier: Any, identifier: str, value: Any) -> None:
    if _TYPED_MODIFIER_INPUTS:
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
        if value is None or isinstance(value, bpy.types.ID):
            # An ID property doesn't tell the dependency graph of a new relation; this update does.
            modifier.show_viewport = modifier.show_viewport
    modifier.id_data.update_tag()


def get_menu(modifier: Any, identifier: str) -> str:
    """The name of a menu input's chosen item."""
    value = get_input(modifier, identifier)
    if _TYPED_MODIFIER_INPUTS:
        return str(value)
    return str({item[4]: item[1] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}[value])


def set_menu(modifier: Any, identifier: str, name: str) -> None:
    value = name
    if not _TYPED_MODIFIER_INPUTS:
        value = {item[1]: item[4] for item in modifier.id_properties_ui(identifier).as_dict()["items"]}[name]
    set_input(modifier, identifier, value)
