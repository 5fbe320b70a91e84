"""What a material depends on."""

from bpy.types import NodeTree, Object


def spaces_used(obj: Object) -> set[str]:
    """The coordinates that its materials read, of those that moving a mesh within its object would change."""
    return {
        name for slot in obj.material_slots if slot.material for name in _read_by(slot.material.node_tree)
    }


def _read_by(tree: NodeTree | None) -> set[str]:
    found: set[str] = set()
    for node in tree.nodes if tree else ():
        if node.type == "TEX_COORD":
            found |= {name for name in ("Generated", "Normal", "Object") if node.outputs[name].is_linked}
        elif node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
            if "Vector" in node.inputs and not node.inputs["Vector"].is_linked:
                found.add("Generated")
        elif node.type in ("VECT_TRANSFORM", "TANGENT") or (
            node.type == "OBJECT_INFO" and node.outputs["Location"].is_linked
        ):
            found.add("Object")
        else:
            found |= _read_by(getattr(node, "node_tree", None))
    return found
