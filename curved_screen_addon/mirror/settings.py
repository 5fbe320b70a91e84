"""What a mirror keeps in the file: its settings on the parent, and a few marks on the descendants."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from bpy.types import MirrorModifier, Object

from ..blender.hierarchy import ancestors
from ..core.errors import CurvedScreenError
from ..core.symmetry import AXES, MAX_ORDER, Symmetry, as_pair, checked_axes
from ..nodes.setting import Setting, SettingOf, View
from ..nodes.socket_spec import SocketSpec, Stored
from .menu import CHOICES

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


class MirrorOptions(NamedTuple):
    adopt: bool = False
    lights: bool = False
    hue_shift: float = 0.0
    enabled: bool = True


class _Axes(Setting[str | None]):
    """The axes to reflect in. Setting them also chooses that kind of symmetry."""

    def read(self, view: View) -> str | None:
        return super().read(view) if self.store(view)["Group"] == AXES else None

    def spread(self, view: View, value: Stored) -> dict[str, Stored]:
        return {**super().spread(view, value), "Group": AXES}


class _Group(Setting[str | None]):
    def read(self, view: View) -> str | None:
        group = super().read(view)
        return None if group == AXES else group


def _pair(spec: SocketSpec) -> SettingOf[View, Stored]:
    specs = (spec._replace(name=f"{spec.name} {axis}") for axis in "XY")
    return SettingOf(*specs, store="_store", label=spec.name, parse=as_pair)


def _single(spec: SocketSpec, **ui_options: float) -> SettingOf[View, Stored]:
    return SettingOf(spec._replace(ui_options=ui_options), store="_store")


_FIRST = Symmetry()


class MirrorSettings(View):
    """The settings of a mirror. They decide which objects exist, so they take no keyframes."""

    axes = _Axes(
        SocketSpec("Axes", "String", _FIRST.axes, "Any mix of X, Y and Z"), store="_store", parse=checked_axes
    )
    group = _Group(
        SocketSpec("Group", "Int", AXES, "How the children repeat", choices=CHOICES),
        store="_store",
        label="Symmetry",
    )
    order: SettingOf[View, int] = _single(
        SocketSpec(
            "Order", "Int", _FIRST.order, "How many steps there are about the parent's Z", 1, MAX_ORDER
        )
    )
    cell: SettingOf[View, tuple[float, float]] = _pair(
        SocketSpec(
            "Cell", "Float", _FIRST.cell[0], "The size of the tile that repeats", 1e-6, 1e6, "DISTANCE"
        )
    )
    repeat: SettingOf[View, tuple[int, int]] = _pair(
        SocketSpec(
            "Repeat", "Int", _FIRST.repeat[0], "How many cells there are along the parent's X and Y", 1,
            ui_options={"subtype": "XYZ", "soft_max": 20},
        )
    )  # fmt: skip
    turn: SettingOf[View, float] = _single(
        SocketSpec("Turn", "Float", _FIRST.turn, "From each copy to the next", -math.tau, math.tau, "ANGLE")
    )
    rise: SettingOf[View, float] = _single(
        SocketSpec("Rise", "Float", _FIRST.rise, "From each copy to the next, along Z", -1e6, 1e6, "DISTANCE")
    )
    growth: SettingOf[View, float] = _single(
        SocketSpec("Growth", "Float", _FIRST.growth, "How many times larger each copy is", 0.01, 100),
        soft_min=0.5, soft_max=2, step=0.2, precision=3,
    )  # fmt: skip
    adopt: SettingOf[View, bool] = _single(
        SocketSpec("Adopt New Objects", "Bool", False, "What you add while this is active joins it")
    )
    lights: SettingOf[View, bool] = _single(SocketSpec("Lights", "Bool", False, "Mirror lamps too"))
    hue_shift: SettingOf[View, float] = _single(
        SocketSpec(
            "Hue Shift", "Float", 0.0,
            "Turns of hue to spread over the copies of tubes and imported strokes. Solid view doesn't show it",
            -100, 100,
        ),
        soft_min=-1, soft_max=1,
    )  # fmt: skip
    enabled: SettingOf[View, bool] = _single(
        SocketSpec("Enabled", "Bool", True, "Show the copies. Without them, every setting is kept")
    )


# The parent's property has these same keys.
SETTINGS = MirrorSettings.settings()


def is_mirrored(obj: object) -> bool:
    """Tells whether the object is the parent of a mirror."""
    return isinstance(obj, Object) and obj.get(MIRROR) is not None


def mirror_parent_of(obj: Object | None) -> Object | None:
    """Finds the object or its nearest ancestor that has a mirror."""
    return next(filter(is_mirrored, (obj, *ancestors(obj))), None) if obj else None


def weld_of(obj: Object) -> MirrorModifier | None:
    """Finds the modifier that welds a part."""
    uid = obj.get(WELD)
    mirrors = (each for each in obj.modifiers if isinstance(each, MirrorModifier))
    return None if uid is None else next((each for each in mirrors if each.persistent_uid == uid), None)


def stored_values(parent: Object) -> dict[str, Stored]:
    """Reads a mirror's settings by name. An older file lacks some of them."""
    try:
        values = {name: SETTINGS[name].checked(value) for name, value in parent[MIRROR].to_dict().items()}
    except (KeyError, AttributeError, CurvedScreenError) as error:
        raise CurvedScreenError(
            f'The mirror settings of "{parent.name}" are damaged: remove the mirror and add it again'
        ) from error
    return values


def as_settings(values: Mapping[str, Stored]) -> tuple[Symmetry, MirrorOptions]:
    """Sorts checked values into a symmetry and options, and refuses a symmetry that is too large."""
    symmetry = Symmetry(**{name: values[name] for name in Symmetry._fields if name in values})
    symmetry.require_within_limits()
    return symmetry, MirrorOptions(**{name: values[name] for name in MirrorOptions._fields if name in values})


def settings_of(parent: Object) -> tuple[Symmetry, MirrorOptions]:
    return as_settings(stored_values(parent))


def symmetry_of(parent: Object) -> Symmetry:
    return settings_of(parent)[0]
