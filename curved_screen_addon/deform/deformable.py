"""What the bend and attachments ask of an object."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Curve, Mesh, NodesModifier, Object, UILayout
from mathutils import Matrix

from ..blender.checks import require_editable
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs
from ..nodes.tree import KIND, TreeSpec
from .groups.attach import BENT, FROZEN
from .groups.bend import BEND
from .groups.conform import CONFORMED

DEFORMABLE = frozenset({"MESH", "FONT", "CURVE", "GREASEPENCIL", "CURVES", "POINTCLOUD"})
DEFORMERS = (BEND, BENT, CONFORMED, FROZEN)
_NAMES = {spec.name for spec in DEFORMERS}


def require_deformable(obj: Object) -> None:
    require_editable(obj)
    if obj.type not in DEFORMABLE:
        kind = UILayout.enum_item_name(obj, "type", obj.type).lower()
        if obj.type in ("SURFACE", "META"):
            raise CurvedScreenError(f'"{obj.name}" ({kind}) takes no Geometry Nodes: convert it to a mesh')
        if obj.type == "EMPTY" and obj.instance_collection:
            raise CurvedScreenError(f'"{obj.name}" is a collection instance: use Make Instances Real first')
        raise CurvedScreenError(f'"{obj.name}" ({kind}) has no geometry that can be bent')


def require_volume(obj: Object, world: Matrix) -> None:
    """Refuses a flattened object, for a modifier works in the object's own space. A point has nothing to show."""
    lengths = np.abs(world.to_scale()[:])
    if min(lengths) == 0 < max(lengths):
        raise CurvedScreenError(f'"{obj.name}" has a scale of zero, so it can\'t curve: apply the scale')


def is_deformed(obj: Object | None) -> bool:
    return obj is not None and any(map(is_ours, obj.modifiers))


def deformers(obj: Object, specs: Iterable[TreeSpec] = DEFORMERS) -> list[Inputs]:
    """Lists the inputs of each of its bends, and of its attachment."""
    kinds = list(map(_kind_of, obj.modifiers))
    return [Inputs(obj, spec, place) for spec in specs for place in range(kinds.count(spec.name))]


def wrapping_of(obj: Object) -> Inputs | None:
    """Finds the inputs of the modifier that bends it with a screen."""
    return next(iter(deformers(obj, DEFORMERS[1:])), None)


def is_ours(modifier: object) -> bool:
    return _kind_of(modifier) in _NAMES


def _kind_of(modifier: object) -> object:
    tree = modifier.node_group if isinstance(modifier, NodesModifier) else None
    return tree and tree.get(KIND)


def is_generated(obj: Object) -> bool:
    """Whether other nodes than ours may have given it any geometry and attributes at all."""
    return any(modifier.type == "NODES" and not is_ours(modifier) for modifier in obj.modifiers)


def needs_subdividing(obj: Object) -> bool:
    """Whether it has something that Blender's Boolean, and so slicing, would lose."""
    if obj.type != "MESH" and is_generated(obj):
        return True
    if not isinstance(data := obj.data, Mesh | Curve):
        return False
    # The Boolean merges slots that hold the same material, or none.
    if len(set(data.materials)) < len(data.materials):
        return True
    return isinstance(data, Mesh) and (
        bool(obj.vertex_groups)
        or any(
            each.domain == "POINT"
            and not each.name.startswith((".", "position", "rest_position", "custom_normal"))
            for each in data.attributes
        )
    )
