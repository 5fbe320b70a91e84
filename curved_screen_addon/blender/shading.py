"""What materials depend on, and their colours as other programs expect them."""

import numpy as np
from bpy.types import Node, NodeTree, Object
from mathutils import Color

from ..core.arrays import Array


def nodes_in(tree: NodeTree | None) -> list[Node]:
    """Lists a tree's nodes, with those in its groups."""
    nodes = tree.nodes[:] if tree else []
    return [*nodes, *(inner for node in nodes for inner in nodes_in(getattr(node, "node_tree", None)))]


def spaces_used(obj: Object) -> set[str]:
    """Names the coordinates that its materials read, of those that moving a mesh within its object changes."""
    found: set[str] = set()
    materials = [slot.material for slot in obj.material_slots if slot.material]
    for node in (node for material in materials for node in nodes_in(material.node_tree)):
        if node.type == "TEX_COORD":
            found |= {name for name in ("Generated", "Normal", "Object") if node.outputs[name].is_linked}
        elif node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
            if "Vector" in node.inputs and not node.inputs["Vector"].is_linked:
                found.add("Generated")
        elif (
            node.type in ("VECT_TRANSFORM", "TANGENT")
            or "OBJECT" in getattr(node, "space", "")
            or (node.type == "OBJECT_INFO" and node.outputs["Location"].is_linked)
        ):
            found.add("Object")
    return found


def to_rec709() -> Array:
    """Returns the matrix that takes rows of linear colours from the working space to sRGB's primaries."""
    matrix = np.array([Color(each).from_scene_linear_to_rec709_linear()[:] for each in np.eye(3).tolist()])
    return np.eye(3) if np.allclose(matrix, np.eye(3), atol=1e-3) else matrix


def works_in_rec709() -> bool:
    return np.array_equal(to_rec709(), np.eye(3))


def srgb_bytes(linear: Array) -> Array:
    linear = linear.clip(0, 1)
    return (
        np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear) * 255 + 0.5
    ).astype(np.uint8)
