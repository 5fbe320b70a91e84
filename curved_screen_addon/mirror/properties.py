"""The panel's views of the mirror's settings. They store nothing of their own, and take no keyframes."""

from typing import Any

import bpy
from bpy.props import BoolProperty, BoolVectorProperty, EnumProperty, IntProperty

from ..core.errors import CurvedScreenError
from ..core.symmetry import GROUPS, MAX_ORDER, Symmetry
from ..host.registry import add_properties
from .mirror import is_mirrored, mirror_children, set_left_out
from .settings import LEFT_OUT, symmetry_of

_NAMES = {
    "AXES": ("Mirror", "Reflect in any mix of the parent's X, Y and Z"),
    "Cn": ("Radial", "Cn: turn about Z"),
    "Cnv": ("Kaleidoscope", "Cnv: turn about Z, with a mirror between the turns"),
    "Cnh": ("Radial Over Water", "Cnh: turn about Z, and reflect top to bottom"),
    "Sn": ("Alternating", "Sn: turn about Z, with every other copy reflected top to bottom"),
    "Dn": ("Propeller", "Dn: turn about Z, and turn upside down"),
    "Dnh": ("Prism", "Dnh: a kaleidoscope, reflected top to bottom"),
    "Dnd": ("Antiprism", "Dnd: a kaleidoscope, reflected top to bottom and turned half a step"),
    "T": ("Tetrahedral Swirl", "T: the 12 turns of a tetrahedron"),
    "Th": ("Pyritohedral", "Th: the turns of a tetrahedron with mirrors in X, Y and Z, 24 in all"),
    "Td": ("Tetrahedral", "Td: the 24 turns and reflections of a tetrahedron"),
    "O": ("Octahedral Swirl", "O: the 24 turns of a cube or octahedron"),
    "Oh": ("Octahedral", "Oh: the 48 turns and reflections of a cube or octahedron"),
    "I": ("Icosahedral Swirl", "I: the 60 turns of an icosahedron"),
    "Ih": ("Icosahedral", "Ih: the 120 turns and reflections of an icosahedron"),
}
GROUP_ITEMS = [(group, *_NAMES.get(group, (group, "")), number) for number, group in enumerate(GROUPS)]
ORDER_TIP = "How many times the strokes repeat about the parent's Z"

# A property has no way to report, so the panel shows why its last change was refused. By session UID.
refused: dict[int, str] = {}


def _symmetry(obj: Any) -> Symmetry:
    return symmetry_of(obj) if is_mirrored(obj) else Symmetry()


def _change(parent: Any, **settings: Any) -> None:
    refused.clear()
    try:
        mirror_children(parent, **settings)
    except CurvedScreenError as error:
        refused[parent.session_uid] = str(error)


def _set_axes(parent: Any, flags: Any) -> None:
    # The last axis stays on.
    if any(flags):
        _change(parent, axes=[axis for axis, is_on in zip("XYZ", flags, strict=True) if is_on])


_ON_OBJECTS = {
    "curved_screen_symmetry": EnumProperty(
        name="Symmetry",
        description="How the strokes repeat",
        items=GROUP_ITEMS,
        options=set(),
        get=lambda obj: GROUPS.index(_symmetry(obj).group),
        set=lambda obj, number: _change(obj, group=GROUPS[number]),
    ),
    "curved_screen_axes": BoolVectorProperty(
        name="Axes",
        description="Reflect along this axis of the parent",
        subtype="XYZ",
        options=set(),
        get=lambda obj: [axis in _symmetry(obj).axes for axis in "XYZ"],
        set=_set_axes,
    ),
    "curved_screen_order": IntProperty(
        name="Order",
        description=ORDER_TIP,
        default=Symmetry().order,
        min=1,
        max=MAX_ORDER,
        soft_min=2,
        soft_max=32,
        options=set(),
        get=lambda obj: _symmetry(obj).order,
        set=lambda obj, order: _change(obj, order=order),
    ),
    "curved_screen_leave_out": BoolProperty(
        name="Leave Out",
        description="Show no copies of this object and its children",
        options=set(),
        get=lambda obj: bool(obj.get(LEFT_OUT)),
        set=set_left_out,
    ),
}


add_properties(bpy.types.Object, **_ON_OBJECTS)
