"""Several objects bent as one. Each has the modifier, and drivers copy the settings from their controller.

The bend that holds the settings is the leader, and the others are its followers. An object that is bent alone
is its own leader. So is the root of a group that is linked from a file older than controllers.
"""

from collections.abc import Mapping

import bpy
from bpy.types import Curve, DriverTarget, FCurve, Object

from ...blender.context import sure
from ...blender.drivers import DriverSource, drive
from ...blender.hierarchy import HELPER, Children
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.socket_spec import Stored
from ..deformable import deformers
from ..groups.bend import BEND
from ..groups.inputs import SWEPT, TIGHTEST, WIDEST

# Only the add-on changes these, so they need no driver, which would take time on each frame.
STEADYING = tuple(spec.name for spec in (*TIGHTEST, *SWEPT, WIDEST))
COPIED = ("Middle", "Around", "Label Offset", "Number", *STEADYING)
_OWN = (
    "Geometry",
    "Origin",
    "Subdivide",
    "Keep Vertices",
    "Keep Indices",
    "Keep Generated",
    "Divide in Steps",
    "Kept Division",
)
SHARED = tuple(spec.name for spec in BEND.inputs if spec.name not in (*_OWN, *COPIED))
CONTROLLER = "bend settings"
# Blender doesn't run a driver again when another driver changes the modifier input that it reads. It does once
# the object's geometry is evaluated, if a variable reads anything in the object's data.
_ORDER = "after_geometry"


def is_controller(obj: Object) -> bool:
    return bool(obj.get(HELPER) == CONTROLLER)


def bends_on(obj: Object) -> list[Inputs]:
    return deformers(obj, [BEND])


def bends_of(obj: Object, children: Children | None = None) -> list[Inputs]:
    """Lists the object's own bends, or else those of its controller."""
    if own := bends_on(obj):
        return own
    candidates = obj.children if children is None else children[obj]
    controllers = (child for child in candidates if is_controller(child) and find_modifier(child, BEND))
    return next(map(bends_on, controllers), [])


def is_link(curve: FCurve) -> bool:
    """Whether this driver copies a setting from a leader."""
    return curve.data_path.startswith("modifiers[") and "leader" in sure(curve.driver).variables


def link_of(bend: Inputs) -> DriverTarget | None:
    """Finds where a follower's radius comes from. None for a bend that follows nothing."""
    animation = bend.object.animation_data
    curve = animation.drivers.find(bend.path("Radius")) if animation and animation.drivers else None
    return sure(curve.driver).variables["leader"].targets[0] if curve and is_link(curve) else None


def leading(bend: Inputs) -> Inputs | None:
    """Finds the bend that holds this one's settings, which may be itself. None if that has been deleted."""
    if not (link := link_of(bend)):
        return bend
    if not isinstance(link.id, Object) or not (is_controller(link.id) or link.id.users_collection):
        return None
    return next((each for each in bends_on(link.id) if each.path("Radius") == link.data_path), None)


def require_leading(bend: Inputs) -> Inputs:
    if leader := leading(bend):
        return leader
    raise CurvedScreenError(f'The bend that "{bend.object.name}" followed has been deleted: bend it again')


def leader_of(obj: Object, children: Children | None = None) -> Object | None:
    """Finds the object that holds the settings of `obj`'s first bend. None if there is none, or no more."""
    bends = bends_of(obj, children)
    leader = leading(bends[0]) if bends else None
    return leader.object if leader else None


def root_of(leader: Object) -> Object:
    """Returns the user's object that a leader stands for."""
    return (leader.parent or leader) if is_controller(leader) else leader


def is_follower(obj: Object) -> bool:
    """Whether its first bend is another object's. A root's is its own, though its controller holds the settings."""
    if not any(map(link_of, bends_on(obj)[:1])):
        return False
    leader = leader_of(obj)
    return not leader or root_of(leader) != obj


def origin_of(leader: Inputs) -> Object:
    """Returns the object in whose space the bend works."""
    origin: Object | None = leader["Origin"]
    return origin or root_of(leader.object)


def followers_of(leader: Inputs) -> list[Inputs]:
    source = (leader.object, leader.path("Radius"))
    bends = (bend for obj in bpy.data.objects if obj.animation_data for bend in bends_on(obj))
    return [bend for bend in bends if (link := link_of(bend)) and (link.id, link.data_path) == source]


def members_of(leader: Inputs) -> list[Inputs]:
    """Lists the bends that have geometry and take these settings, with the root's first."""
    if not is_controller(leader.object):
        return [leader, *followers_of(leader)]
    return sorted(followers_of(leader), key=lambda bend: bend.object != leader.object.parent)


def bent_with(root: Object) -> list[Object]:
    """Lists the other objects that follow its bend, wherever they are in the hierarchy."""
    bends = bends_of(root)
    if not bends or is_follower(root):
        return []
    return [bend.object for bend in followers_of(require_leading(bends[0])) if bend.object != root]


def values_of(bend: Inputs, *names: str) -> dict[str, Stored]:
    return dict(zip(names, bend.read(*names), strict=True))


def set_on_group(leader: Inputs, values: Mapping[str, object]) -> None:
    for bend in (leader, *followers_of(leader)):
        bend.update(values)


def follow(follower: Inputs, leader: Inputs) -> None:
    origin = origin_of(leader)
    follower.update(
        {**values_of(leader, *SHARED, *COPIED), "Origin": None if origin == follower.object else origin}
    )
    order = (
        {_ORDER: DriverSource(leader.object, "data.use_auto_texspace")} if _can_wait(follower, leader) else {}
    )
    for name, slot in zip(SHARED, leader.slots(SHARED), strict=True):
        # A leader that is linked from an older file lacks some.
        if slot:
            source = DriverSource(leader.object, leader.path(name))
            drive(follower.object, follower.path(name), "leader", leader=source, **order)


def follows_fully(follower: Inputs, leader: Inputs) -> bool:
    """Whether it has the drivers that `follow` would give it now. One from an older file lacks some."""
    last = sure(follower.object.animation_data).drivers.find(follower.path(SHARED[-1]))
    return last is not None and (_ORDER in sure(last.driver).variables) == _can_wait(follower, leader)


def is_path(obj: Object) -> bool:
    """Whether its children wait for its geometry, as those of a curve with Path Animation do."""
    return obj.type == "CURVE" and isinstance(obj.data, Curve) and obj.data.use_path


def _can_wait(follower: Inputs, leader: Inputs) -> bool:
    is_awaited = follower.object == leader.object.parent and is_path(follower.object)
    return is_controller(leader.object) and not is_awaited
