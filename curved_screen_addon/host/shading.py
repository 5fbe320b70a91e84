"""What materials and node groups depend on."""

from bpy.types import Node, NodeTree, Object


def nodes_in(tree: NodeTree | None) -> list[Node]:
    """With those in its groups."""
    nodes = tree.nodes[:] if tree else []
    return [*nodes, *(inner for node in nodes for inner in nodes_in(getattr(node, "node_tree", None)))]


def spaces_used(obj: Object) -> set[str]:
    """The coordinates that its materials read, of those that moving a mesh within its object would change."""
    found: set[str] = set()
    for node in (
        node for slot in obj.material_slots if slot.material for node in nodes_in(slot.material.node_tree)
    ):
        if node.type == "TEX_COORD":
            found |= {name for name in ("Generated", "Normal", "Object") if node.outputs[name].is_linked}
        elif node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
            if "Vector" in node.inputs and not node.inputs["Vector"].is_linked:
                found.add("Generated")
        elif node.type in ("VECT_TRANSFORM", "TANGENT") or (
            node.type == "OBJECT_INFO" and node.outputs["Location"].is_linked
        ):
            found.add("Object")
    return found
