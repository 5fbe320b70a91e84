"""Sets the inputs that depend on what nodes can't see: materials, instancing and keyframes."""

from collections.abc import Iterable

from bpy.types import NodeTree, Object

from ..core.bend import FLAT
from ..host.versions.animation import fcurves
from ..nodes.modifier import Inputs
from .deformable import is_ours

# Modifiers that pass a vertex attribute on. After any other, a missing rest position would mean nothing.
_PASSING_ON = frozenset({
    "ARMATURE", "ARRAY", "BEVEL", "CAST", "CURVE", "DISPLACE", "EDGE_SPLIT", "HOOK", "LATTICE", "MIRROR",
    "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WAVE", "WEIGHTED_NORMAL",
    "WELD", "BOOLEAN", "PARTICLE_SYSTEM",
})  # fmt: skip


def keep_up(inputs: Inputs) -> None:
    obj = inputs.object
    was_generated, has_rest = inputs["Keep Generated"], obj.add_rest_position_attribute
    is_generated = _can_keep_generated(obj) and any(
        _uses_generated(slot.material.node_tree) for slot in obj.material_slots if slot.material
    )
    if is_generated != has_rest and (is_generated or was_generated):
        obj.add_rest_position_attribute = is_generated
    inputs.update({"Keep Generated": is_generated, "Keep Vertices": obj.instance_type in ("VERTS", "FACES")})


def _can_keep_generated(obj: Object) -> bool:
    return obj.type == "MESH" and all(each.type in _PASSING_ON or is_ours(each) for each in obj.modifiers)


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


def keyed_values(inputs: Inputs, *names: str) -> list[float]:
    """Of all keyframes of these inputs."""
    if not (curves := fcurves(inputs.object)):
        return []
    found = (curves.find(inputs.path(name)) for name in names if inputs.slots([name])[0])
    return [key.co[1] for curve in found if curve and not curve.mute for key in curve.keyframe_points]


def tightest(radii: Iterable[float]) -> float:
    """As a curvature."""
    return max((1 / radius for radius in radii if abs(radius) > FLAT), key=abs, default=0.0)
