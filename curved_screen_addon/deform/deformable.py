"""What the bend and attachments ask of an object, and how their modifier goes on and comes off."""

from collections.abc import Mapping
from typing import Any

from ..core.errors import CurvedScreenError
from ..host.checks import require_editable
from ..host.family import MESH_LIKE
from ..host.versions.animation import fcurves
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.tree import TreeSpec
from .groups.attach import BENT
from .groups.bend import BEND

DEFORMABLE = frozenset({"MESH", "FONT", "CURVE", "GREASEPENCIL", "CURVES", "POINTCLOUD"})


def require_deformable(obj: Any) -> None:
    require_editable(obj)
    if obj.type not in DEFORMABLE:
        kind = obj.bl_rna.properties["type"].enum_items[obj.type].name.lower()
        if obj.type in ("SURFACE", "META"):
            raise CurvedScreenError(f'"{obj.name}" ({kind}) takes no Geometry Nodes: convert it to a mesh')
        if obj.type == "EMPTY" and obj.instance_collection:
            raise CurvedScreenError(f'"{obj.name}" is a collection instance: use Make Instances Real first')
        raise CurvedScreenError(f'"{obj.name}" ({kind}) has no geometry that can be bent')


def require_volume(shown: Any) -> None:
    """A modifier works in the object's own space. With all three scales zero there is nothing to see."""
    lengths = [axis.length for axis in shown.matrix_world.to_3x3().col]
    if min(lengths) == 0 < max(lengths):
        raise CurvedScreenError(f'"{shown.name}" has a scale of zero, so it can\'t curve: apply the scale')


def is_deformed(obj: Any) -> bool:
    return bool(find_modifier(obj, BEND) or find_modifier(obj, BENT))


def is_generated(obj: Any) -> bool:
    """Whether other nodes than ours may have given it any geometry and attributes at all."""
    groups = (modifier.node_group for modifier in obj.modifiers if modifier.type == "NODES")
    return any(not (BEND.describes(group) or BENT.describes(group)) for group in groups)


def needs_subdividing(obj: Any) -> bool:
    """Whether it has something that Blender's Boolean, and so slicing, would lose."""
    if obj.type != "MESH" and is_generated(obj):
        return True
    if obj.type not in MESH_LIKE:
        return False
    # The Boolean merges slots that hold the same material, or none.
    materials = list(obj.data.materials)
    if len(set(materials)) < len(materials):
        return True
    return obj.type == "MESH" and (
        bool(obj.vertex_groups)
        or any(
            attribute.domain == "POINT" and not attribute.name.startswith((".", "position", "custom_normal"))
            for attribute in obj.data.attributes
        )
    )


def advice(obj: Any, spec: TreeSpec) -> list[str]:
    """What has changed since the modifier was added, that it can't see for itself."""
    modifier, messages = find_modifier(obj, spec), []
    if modifier and obj.modifiers[-1] != modifier:
        messages.append(f'Move "{modifier.name}" below the other modifiers, or the shading may be wrong')
    if modifier and not Inputs(obj, spec)["Subdivide"] and needs_subdividing(obj):
        messages.append("Turn on Subdivide to keep vertex data and repeated material slots")
    return messages


def add_last(obj: Any, spec: TreeSpec, values: Mapping[str, Any]) -> Inputs:
    """Last even after Smooth by Angle, which pins itself there: it must see the flat shape."""
    is_new = not find_modifier(obj, spec)
    inputs = Inputs.add(obj, spec, values)
    if is_new and obj.modifiers[-1] != inputs.modifier:
        inputs.modifier.use_pin_to_last = True
        obj.modifiers.move(obj.modifiers.find(inputs.modifier.name), len(obj.modifiers) - 1)
    return inputs


def require_removable(obj: Any, modifier: Any) -> None:
    require_editable(obj)
    if obj.override_library and modifier.is_override_data:
        raise CurvedScreenError(
            f'"{obj.name}" has its {modifier.name} modifier from another file: remove it there'
        )


def remove_modifier(obj: Any, modifier: Any) -> None:
    """With its drivers and keyframes, which would otherwise take hold of the next modifier of that name."""
    path = modifier.path_from_id()
    if animation := obj.animation_data:
        is_shared = animation.action and animation.action.users > 1 + animation.action.use_fake_user
        for curves in (animation.drivers, () if is_shared else fcurves(obj)):
            for curve in [curve for curve in curves if curve.data_path.startswith(path)]:
                curves.remove(curve)  # type: ignore[union-attr]
        if not (animation.action or animation.drivers or animation.nla_tracks):
            obj.animation_data_clear()
    obj.modifiers.remove(modifier)
