"""A parent and its children bent as one: each has the modifier, and drivers copy one leader's settings."""

from typing import Any

import bpy

from ...core.errors import CurvedScreenError
from ...host.family import Children, collections_of
from ...host.scene import HELPER
from ...nodes.modifier import Inputs, find_modifier
from ..groups.bend import BEND

_SHARED = ("Radius", "Amount", "Vertical Radius", "Facing", "Keep Radius", "Tolerance", "Max Faces")
_HOLDER = "bend settings"


def is_holder(obj: Any) -> bool:
    return bool(obj.get(HELPER) == _HOLDER)


def add_holder(root: Any) -> Any:
    """An empty can't have a modifier, so a child without geometry holds its settings."""
    name = f"{root.name} Bend"
    holder: Any = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    holder[HELPER] = _HOLDER
    holder.parent, holder.hide_render = root, True
    for collection in collections_of(root):
        collection.objects.link(holder)
    return holder


def _driver_target(obj: Any) -> Any:
    """Where a follower's radius comes from. None for an object that follows nothing."""
    if obj.animation_data and find_modifier(obj, BEND):
        curve = obj.animation_data.drivers.find(Inputs(obj, BEND).path("Radius"))
        if curve and (variable := curve.driver.variables.get("leader")):
            return variable.targets[0]
    return None


def is_follower(obj: Any) -> bool:
    return _driver_target(obj) is not None


def leader_of(obj: Any, children: Children | None = None) -> Any:
    """The object whose modifier holds the settings of `obj`'s bend. None if there is none, or no more."""
    if target := _driver_target(obj):
        return target.id if find_modifier(target.id, BEND) and target.id.users_collection else None
    if find_modifier(obj, BEND):
        return obj
    candidates = obj.children if children is None else children[obj]
    return next((child for child in candidates if is_holder(child) and find_modifier(child, BEND)), None)


def require_leader(obj: Any) -> Any:
    if leader := leader_of(obj):
        return leader
    if is_follower(obj):
        raise CurvedScreenError(f'The bend that "{obj.name}" followed has been deleted: bend it again')
    raise CurvedScreenError(f'"{obj.name}" is not bent')


def root_of(leader: Any) -> Any:
    return (leader.parent or leader) if is_holder(leader) else leader


def followers_of(leader: Any) -> list[Any]:
    return [obj for obj in bpy.data.objects if (target := _driver_target(obj)) and target.id == leader]


def follow(follower: Inputs, leader: Inputs) -> None:
    """Drivers that only copy a value run with auto-run scripts off."""
    follower.update(
        {"Origin": root_of(leader.object), **dict(zip(_SHARED, leader.read(*_SHARED), strict=True))}
    )
    for name in _SHARED:
        follower.object.driver_remove(follower.path(name))
        curve = follower.object.driver_add(follower.path(name))
        # Blender adds a mapping through (0, 0) and (1, 1), which rounds small values to zero.
        curve.keyframe_points.clear()
        curve.driver.type = "SUM"
        variable = curve.driver.variables.new()
        variable.name = "leader"
        variable.targets[0].id = leader.object
        variable.targets[0].data_path = leader.path(name)
