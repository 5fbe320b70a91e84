"""`Bend`: the settings of a bent object, as attributes."""

from typing import Any

from bpy.types import Object

from ...host.checks import require_editable, require_object
from ...host.family import remove_helper
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.setting import Setting, View
from ..deformable import remove_modifier, require_removable
from ..groups.bend import BEND
from ..groups.ports import AMOUNT, FACING, KEEP_RADIUS, MAX_FACES, RADIUS, TOLERANCE, VERTICAL_RADIUS
from .facing import checked_facing
from .piece import followers_of, is_follower, is_holder, leader_of, require_leader


class Bend(View):
    """A view of the bend of an object, or of the piece that it is the parent or a part of."""

    inputs: Inputs
    object: Object
    skipped: list[str]

    radius = Setting[float](RADIUS)
    amount = Setting[float](AMOUNT)
    radius_vertical = Setting[float](VERTICAL_RADIUS)
    facing = Setting[str](FACING, parse=checked_facing)
    keep_radius = Setting[bool](KEEP_RADIUS)
    tolerance = Setting[float](TOLERANCE)
    max_faces = Setting[int](MAX_FACES)

    def __init__(self, obj: Any) -> None:
        require_object(obj)
        self.object = obj
        self.inputs = Inputs(require_leader(obj), BEND)
        # Why `bend` left each of the other children as it was.
        self.skipped = []

    @property
    def settings_object(self) -> Any:
        """The object that has the settings, and that `data_path` starts from."""
        return self.inputs.object

    @property
    def objects(self) -> list[Any]:
        """Everything that these settings bend."""
        leader = self.settings_object
        require_object(leader)
        return ([] if is_holder(leader) else [leader]) + followers_of(leader)

    @property
    def subdivide(self) -> bool:
        """Each object of a piece has its own. This reads true if any has it, and sets them all."""
        return any(Inputs(obj, BEND)["Subdivide"] for obj in self.objects)

    @subdivide.setter
    def subdivide(self, subdivide: bool) -> None:
        objects = self.objects
        for obj in objects:
            require_editable(obj)
        for obj in objects:
            Inputs(obj, BEND)["Subdivide"] = subdivide

    @property
    def warnings(self) -> list[str]:
        """What is suspect about the shape, as of Blender's last update."""
        modifiers = (find_modifier(obj, BEND) for obj in self.objects)
        return sorted({warning.message for modifier in modifiers for warning in modifier.node_warnings})

    def remove(self) -> None:
        remove_bend(self.object)


def remove_bend(obj: Any) -> None:
    """From a piece's parent, the whole piece's. From one of its children, only that child's."""
    require_object(obj)
    leader = None if is_follower(obj) else require_leader(obj)
    modifiers = {
        part: find_modifier(part, BEND) for part in ([*followers_of(leader), leader] if leader else [obj])
    }
    for part, modifier in modifiers.items():
        require_removable(part, modifier)
    for part, modifier in modifiers.items():
        remove_modifier(part, modifier)
    if leader and is_holder(leader):
        remove_helper(leader)


def is_bent(obj: Any) -> bool:
    return obj is not None and bool(find_modifier(obj, BEND) or leader_of(obj))
