"""Keeps procedural textures in place through a bend, in renders.

For Generated coordinates, Blender runs every Geometry Nodes modifier a second time, on the undeformed mesh.
Our nodes leave that run flat. They know it by its lack of rest positions, which Blender withholds from it
only if the stack starts with a modifier that deforms.
"""

from bpy.types import NodeTree, Object, SimpleDeformModifier

from .deformable import is_deformed, is_ours

_STARTER = "Keep Generated"
# Modifiers that pass a vertex attribute on. After any other, both runs might lack the rest positions.
_PASSING_ON = frozenset({
    "ARMATURE", "ARRAY", "BEVEL", "BOOLEAN", "CAST", "CURVE", "DISPLACE", "EDGE_SPLIT", "HOOK", "LATTICE", "MIRROR",
    "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WAVE", "WEIGHTED_NORMAL", "WELD",
    "PARTICLE_SYSTEM",
})  # fmt: skip


def keep_generated(obj: Object) -> bool:
    """Sets the object up if its materials need it, or takes that back. Returns which."""
    is_possible = obj.type == "MESH" and all(
        each.type in _PASSING_ON or is_ours(each) for each in obj.modifiers
    )
    trees = (slot.material.node_tree for slot in obj.material_slots if slot.material)
    is_needed = is_possible and is_deformed(obj) and any(map(_uses_generated, trees))
    starter = obj.modifiers.get(_STARTER)
    was_needed = starter is not None
    if is_needed and not starter:
        starter = obj.modifiers.new(_STARTER, "SIMPLE_DEFORM")
        assert isinstance(starter, SimpleDeformModifier)
        starter.angle, starter.show_viewport, starter.show_expanded = 0, False, False
        obj.modifiers.move(obj.modifiers.find(starter.name), 0)
    elif starter and not is_needed:
        obj.modifiers.remove(starter)
    if (is_needed or was_needed) and obj.add_rest_position_attribute != is_needed:
        obj.add_rest_position_attribute = is_needed
    return is_needed


def has_starter(obj: Object) -> bool:
    return _STARTER in obj.modifiers


def _uses_generated(tree: NodeTree | None) -> bool:
    for node in tree.nodes if tree else ():
        if node.type == "TEX_COORD":
            is_user = node.outputs["Generated"].is_linked
        elif node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
            is_user = "Vector" in node.inputs and not node.inputs["Vector"].is_linked
        else:
            is_user = _uses_generated(getattr(node, "node_tree", None))
        if is_user:
            return True
    return False
