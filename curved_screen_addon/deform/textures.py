"""Keeps procedural textures in place through a bend, in renders.

For Generated coordinates, Blender runs every Geometry Nodes modifier a second time, on the undeformed mesh.
Our nodes leave that run flat. They know it by its lack of rest positions, which Blender withholds from it
only if the stack starts with a modifier that deforms.
"""

from bpy.types import Object, SimpleDeformModifier

from ..blender.shading import spaces_used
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
    is_needed = is_possible and is_deformed(obj) and "Generated" in spaces_used(obj)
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
