"""What a mirror keeps in the file: its settings on the parent, and a few marks on the descendants."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from bpy.types import MirrorModifier, Object

from ..blender.hierarchy import ancestors
from ..core.errors import CurvedScreenError
from ..core.symmetry import AXES, MAX_ORDER, Symmetry, as_pair, checked_axes
from ..nodes.setting import Computed, View
from ..nodes.socket_spec import SocketSpec, Stored
from .menu import CHOICES

T = TypeVar("T")

MIRROR = "curved_screen_mirror"
# On the parent: the name of its newest curve. Looking through its children is a pass over the file.
LAST_CURVE = "curved_screen_last_curve"
# On the parent: for each source that has been tested, a hash of its name and the symmetry.
TESTED = "curved_screen_tested"
# True leaves out an object and its descendants. False has an object copied though it is symmetric.
LEFT_OUT = "curved_screen_left_out"
# On a source: for each symmetry that mapped it onto itself, how far its origin then lay from the plane.
VERDICTS = "curved_screen_symmetric_in"
# On a source that is symmetric and on the plane, and so is not copied by its nearest mirror.
SYMMETRIC = "curved_screen_symmetric"
# On a part that the user wants shown once. Its children are still copied.
SINGLE = "curved_screen_single"
# On a welded part: the persistent UID of its Mirror modifier, which is ours whatever it is called.
WELD = "curved_screen_weld"
# On an object that has joined a mirror by itself.
ADOPTED = "curved_screen_adopted"
PART_MARKS = (LEFT_OUT, VERDICTS, SYMMETRIC, SINGLE, WELD, ADOPTED)
# On the mirror's own objects and collections.
ROLE = "curved_screen_mirror_role"


class MirrorSettings(NamedTuple):
    symmetry: Symmetry
    adopt: bool = False
    lights: bool = False
    hue_shift: float = 0.0
    enabled: bool = True


class _Key(Computed[T]):
    """A key of the parent's property. It decides which objects exist, so it takes no keyframes."""

    def __init__(self, *specs: SocketSpec, **options: object) -> None:
        super().__init__(lambda view: view._read(self.name), "", *specs, **options)
        self.setter(lambda view, value: view._write(self.name, value))


def _pair(spec: SocketSpec) -> _Key[Stored]:
    return _Key(*(spec._replace(name=f"{spec.name} {axis}") for axis in "XY"), label=spec.name, parse=as_pair)


_FIRST = Symmetry()


class MirrorView(View):
    """Declares a mirror's settings. `Mirror` reads and writes them."""

    axes = _Key[str | None](
        SocketSpec("Axes", "String", _FIRST.axes, "Any mix of X, Y and Z"), parse=checked_axes
    )
    group = _Key[str | None](
        SocketSpec("Group", "Int", AXES, "How the children repeat", choices=CHOICES), label="Symmetry"
    )
    order = _Key[int](
        SocketSpec(
            "Order", "Int", _FIRST.order, "How many steps there are about the parent's Z", 1, MAX_ORDER
        )
    )
    cell = _pair(
        SocketSpec(
            "Cell", "Float", _FIRST.cell[0], "The size of the tile that repeats", 1e-6, 1e6, "DISTANCE"
        )
    )
    repeat = _pair(
        SocketSpec(
            "Repeat", "Int", _FIRST.repeat[0], "How many cells there are along the parent's X and Y", 1,
            ui_options={"subtype": "XYZ", "soft_max": 20},
        )
    )  # fmt: skip
    turn = _Key[float](
        SocketSpec("Turn", "Float", _FIRST.turn, "From each copy to the next", -math.tau, math.tau, "ANGLE")
    )
    rise = _Key[float](
        SocketSpec("Rise", "Float", _FIRST.rise, "From each copy to the next, along Z", -1e6, 1e6, "DISTANCE")
    )
    growth = _Key[float](
        SocketSpec(
            "Growth", "Float", _FIRST.growth, "How many times larger each copy is", 0.01, 100,
            ui_options={"soft_min": 0.5, "soft_max": 2, "step": 0.2, "precision": 3},
        )
    )  # fmt: skip
    adopt = _Key[bool](
        SocketSpec("Adopt New Objects", "Bool", False, "What you add while this is active joins it")
    )
    lights = _Key[bool](SocketSpec("Lights", "Bool", False, "Mirror lamps too"))
    hue_shift = _Key[float](
        SocketSpec(
            "Hue Shift", "Float", 0.0,
            "Turns of hue to spread over the copies of tubes and imported strokes. Solid view doesn't show it",
            -100, 100, ui_options={"soft_min": -1, "soft_max": 1},
        )
    )  # fmt: skip
    enabled = _Key[bool](
        SocketSpec("Enabled", "Bool", True, "Show the copies. Without them, every setting is kept")
    )


# The parent's property has these same keys.
_SETTINGS = MirrorView.settings()


def is_mirrored(obj: object) -> bool:
    """Tells whether the object is the parent of a mirror."""
    return isinstance(obj, Object) and obj.get(MIRROR) is not None


def mirror_parent_of(obj: Object | None) -> Object | None:
    """Finds the object or its nearest ancestor that has a mirror."""
    return next(filter(is_mirrored, (obj, *ancestors(obj))), None) if obj else None


def chain_to(parent: Object, part: Object) -> list[Object]:
    """Lists a part, and its ancestors below the mirror's parent."""
    chain = [part, *ancestors(part)]
    return chain[: chain.index(parent)]


def weld_of(obj: Object) -> MirrorModifier | None:
    """Finds the modifier that welds a part."""
    uid = obj.get(WELD)
    mirrors = (each for each in obj.modifiers if isinstance(each, MirrorModifier))
    return None if uid is None else next((each for each in mirrors if each.persistent_uid == uid), None)


def settings_of(parent: Object) -> MirrorSettings:
    """Reads a mirror's settings. An older file lacks some of them."""
    try:
        values = {name: _SETTINGS[name].checked(value) for name, value in parent[MIRROR].to_dict().items()}
    except (KeyError, AttributeError, CurvedScreenError) as error:
        raise CurvedScreenError(
            f'The mirror settings of "{parent.name}" are damaged: remove the mirror and add it again'
        ) from error
    return changed(MirrorSettings(_FIRST), values)


def changed(settings: MirrorSettings, values: Mapping[str, Stored]) -> MirrorSettings:
    """Returns the settings with these checked values, and refuses a symmetry that is too large."""
    symmetry = settings.symmetry._replace(**{name: values[name] for name in values.keys() & Symmetry._fields})
    symmetry.require_within_limits()
    return settings._replace(
        symmetry=symmetry, **{name: values[name] for name in values.keys() - Symmetry._fields}
    )


def by_name(settings: MirrorSettings) -> dict[str, Stored]:
    """Lists the settings as the parent's property holds them."""
    values = settings._asdict()
    return {**values.pop("symmetry")._asdict(), **values}
