"""Nodes' options, some of which Blender 5 made sockets."""

from typing import Any

import bpy


def without_radius() -> dict[str, bool]:
    """The inputs that make Bounding Box ignore the radius of curves and points, as it does before 4.5."""
    return {"Use Radius": False} if bpy.app.version >= (4, 5) else {}


def set_node_option(node: Any, name: str, value: Any) -> None:
    """Set a node's property or, where Blender 5 made it a menu socket, that socket (VERTEX_X -> Vertex X)."""
    if hasattr(node, name):
        # Each change makes Blender check the whole tree.
        if getattr(node, name) != value:
            setattr(node, name, value)
        return
    [menu] = (
        socket
        for socket in node.inputs
        if socket.type == "MENU" and socket.name.lower().replace("-", "").replace(" ", "_") == name
    )
    menu.default_value = value.replace("_", " ").title()
