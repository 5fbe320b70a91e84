"""Finds the nodes of a display's material, which are the one home of its settings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..core import fit
from ..core.errors import CurvedScreenError
from ..host.checks import require_editable, require_object
from ..nodes.port import Port
from ..nodes.tree import identifier_of
from ..screen.groups.screen_mesh import DISPLAY_FACE
from .groups import FIT, SHADING, mapping

# On our image node. It tells which file the node's playback was set up for.
PICTURE = "curved_screen_picture"
_PORTS = {port.name: (spec, port) for spec in (FIT, SHADING) for port in spec.inputs}


class Display(NamedTuple):
    material: Any
    fit: Any
    texture: Any
    shading: Any

    @property
    def image(self) -> Any:
        return self.texture.image

    @property
    def mapping(self) -> fit.Mapping:
        return mapping(self.read)

    def socket(self, name: str) -> Any:
        node = self.fit if _PORTS[name][0] is FIT else self.shading
        identifier = identifier_of(node.node_tree, name)
        for socket in node.inputs:
            if socket.identifier == identifier:
                return socket
        raise CurvedScreenError(
            f'The node group "{node.node_tree.name}" has lost its input {name}: '
            "save and reopen the file to restore it"
        )

    def read(self, name: str) -> Any:
        return self.socket(name).default_value

    def write(self, values: Mapping[str, Any]) -> None:
        """Set all of the values or, if one is bad, none."""
        changes = [
            (self.socket(name), port_of(name).encode(port_of(name).checked(value)))
            for name, value in values.items()
        ]
        for socket, value in changes:
            # Writing the same value would make the viewport render anew.
            if socket.default_value != value:
                socket.default_value = value


def port_of(name: str) -> Port:
    return _PORTS[name][1]


def display_in(material: Any) -> Display | None:
    """None for a material of the user's own."""
    fitting = texture = shading = None
    for node in material.node_tree.nodes if material and material.node_tree else ():
        if node.type == "GROUP":
            fitting = fitting or (node if FIT.describes(node.node_tree) else None)
            shading = shading or (node if SHADING.describes(node.node_tree) else None)
        elif PICTURE in node:
            texture = texture or node
    return Display(material, fitting, texture, shading) if fitting and texture and shading else None


def display_slot(obj: Any) -> Any:
    """Wherever the user has moved it. None if there are no slots."""
    faces, slots = obj.data.polygons, obj.material_slots
    index = faces[DISPLAY_FACE].material_index if faces else 0
    return slots[min(index, len(slots) - 1)] if slots else None


def find_display(obj: Any) -> Display | None:
    slot = display_slot(obj)
    return display_in(slot and slot.material)


def require_display(obj: Any) -> Display:
    require_object(obj)
    if display := find_display(obj):
        return display
    slot = display_slot(obj)
    has = f'your own material "{slot.material.name}"' if slot and slot.material else "no material"
    raise CurvedScreenError(f'"{obj.name}" has {has}: change that, or go back with Use Screen Material')


def require_editable_display(obj: Any) -> Display:
    require_editable(obj)
    display = require_display(obj)
    if display.material.library:
        raise CurvedScreenError(
            f'The material "{display.material.name}" is linked from another file: make it local'
        )
    return display
