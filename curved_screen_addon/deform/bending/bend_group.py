"""Several objects bent as one: each has the modifier, and drivers copy one leader's settings."""

import bpy
from bpy.types import DriverTarget, Object

from ...blender.drivers import DriverSource, drive
from ...blender.hierarchy import HELPER, Children, collections_of, new_object
from ...blender.scratch import claim
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.socket_spec import Stored
from ..deformable import deformers
from ..groups.bend import BEND

_OWN = ("Geometry", "Origin", "Middle", "Subdivide", "Keep Vertices", "Keep Indices", "Keep Generated")
SHARED = tuple(socket_spec.name for socket_spec in BEND.inputs if socket_spec.name not in _OWN)
HOLDER = "bend settings"
# Each leader's settings when last seen, by session UID and data path: Apply Modifier takes them away.
last_settings: dict[tuple[int, str], dict[str, Stored]] = {}


def is_holder(obj: Object) -> bool:
    return bool(obj.get(HELPER) == HOLDER)


def add_holder(root: Object) -> Object:
    """An empty can't have a modifier, so a child without geometry holds its settings."""
    name = f"{root.name} Bend"
    holder = new_object(name, claim(bpy.data.meshes.new(name)), collections_of(root))
    holder[HELPER] = HOLDER
    holder.parent, holder.hide_render = root, True
    return holder


def bends_on(obj: Object) -> list[Inputs]:
    return deformers(obj, [BEND])


def link_of(bend: Inputs) -> DriverTarget | None:
    """Where a follower's radius comes from. None for a bend that follows nothing."""
    animation = bend.object.animation_data
    curve = animation.drivers.find(bend.path("Radius")) if animation else None
    variable = curve.driver.variables.get("leader") if curve else None
    return variable.targets[0] if variable else None


def leading(bend: Inputs) -> Inputs | None:
    """The bend that holds this one's settings: often itself. None if that has been deleted."""
    if not (link := link_of(bend)):
        return bend
    if not isinstance(link.id, Object) or not link.id.users_collection:
        return None
    return next((each for each in bends_on(link.id) if each.path("Radius") == link.data_path), None)


def bends_of(obj: Object, children: Children | None = None) -> list[Inputs]:
    """Its own, or else those of its holder."""
    if own := bends_on(obj):
        return own
    candidates = obj.children if children is None else children[obj]
    return next((bends_on(each) for each in candidates if is_holder(each) and find_modifier(each, BEND)), [])


def is_follower(obj: Object) -> bool:
    return any(map(link_of, bends_on(obj)[:1]))


def leader_of(obj: Object, children: Children | None = None) -> Object | None:
    """The object whose modifier holds the settings of `obj`'s first bend. None if there is none, or no more."""
    bends = bends_of(obj, children)
    leader = leading(bends[0]) if bends else None
    return leader.object if leader else None


def require_leading(bend: Inputs) -> Inputs:
    if leader := leading(bend):
        return leader
    raise CurvedScreenError(f'The bend that "{bend.object.name}" followed has been deleted: bend it again')


def root_of(leader: Object) -> Object:
    return (leader.parent or leader) if is_holder(leader) else leader


def origin_of(bend: Inputs) -> Object:
    """The object in whose space it bends."""
    origin: Object | None = bend["Origin"]
    return origin or root_of(bend.object)


def followers_of(leader: Inputs) -> list[Inputs]:
    return followers_at(leader.object, leader.path("Radius"))


def followers_at(leader: Object, path: str) -> list[Inputs]:
    bends = (bend for obj in bpy.data.objects if obj.animation_data for bend in bends_on(obj))
    return [bend for bend in bends if (link := link_of(bend)) and (link.id, link.data_path) == (leader, path)]


def members_of(leader: Inputs) -> list[Inputs]:
    """The bends that have geometry and take these settings."""
    return ([] if is_holder(leader.object) else [leader]) + followers_of(leader)


def bent_with(root: Object) -> list[Object]:
    """The other objects that follow its bend, wherever they are in the hierarchy."""
    leaders = [bend for bend in bends_of(root)[:1] if not link_of(bend)]
    return [each.object for leader in leaders for each in followers_of(leader) if each.object != root]


def remember(leader: Inputs) -> dict[str, Stored]:
    values = dict(zip(SHARED, leader.read(*SHARED), strict=True))
    last_settings[leader.object.session_uid, leader.path("Radius")] = values
    return values


def follow(follower: Inputs, leader: Inputs) -> None:
    origin = origin_of(leader)
    values = {**remember(leader), "Middle": leader["Middle"]}
    follower.update({**values, "Origin": None if origin == follower.object else origin})
    for name, slot in zip(SHARED, leader.slots(SHARED), strict=True):
        # A leader that is linked from an older file lacks some.
        if slot:
            drive(follower.object, follower.path(name), leader=DriverSource(leader.object, leader.path(name)))
