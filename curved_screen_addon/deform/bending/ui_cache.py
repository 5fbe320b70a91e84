"""A bend as panels and handles see it. They may not evaluate, so a timer measures the geometry for them."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...blender.context import Context, current, sure
from ...blender.handlers import after, cache_of
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs
from ...nodes.setting import computed
from ..groups.inputs import USE_LIMITS
from .api import Bend
from .bend_group import bends_of, bends_on, members_of
from .flat import Flat, measure

# These settings leave the flat geometry as it is.
_CURVE = ("Angle", "Radius", "Amount", "Vertical Radius", "Cone", "Limit Start", "Limit End", "Roll Gap")
# These change it.
_SPACE = ("Direction", "Facing", "Arch", "Center", "Keep Radius", "Hold Angle")
_UNKNOWN = Flat(np.eye(4), np.zeros(3), np.zeros(3), np.zeros((2, 3)), np.zeros((2, 3)))


@dataclass
class _Measured:
    """The geometry of the bend that was last drawn."""

    # The session UID of the leader's object, and the leader's place.
    key: tuple[int, int] | None = None
    flat: Flat = _UNKNOWN
    members: frozenset[int] = frozenset()
    # The values of _CURVE at the last update. None if the geometry may have changed since it was measured.
    curve: list[object] | None = None
    space: list[object] | None = None
    is_timer_set: bool = False


def _key(leader: Inputs) -> tuple[int, int]:
    return leader.object.session_uid, leader.place


class DrawnBend(Bend):
    def flat(self) -> Flat:
        known = cache_of(_Measured)
        is_this = known.key == _key(self.inputs)
        if not (is_this and known.curve) and not known.is_timer_set:
            known.is_timer_set = True
            after(0.2 if is_this else 0, measure_active)
        return known.flat if is_this else _UNKNOWN

    @computed(USE_LIMITS)
    def use_limits(self) -> bool:
        return self.limits is not None

    @use_limits.setter
    def _set_use_limits(self, is_used: bool) -> None:
        start, end = self.inputs.read("Limit Start", "Limit End")
        if is_used and start == end:
            left, right = self.flat().low[0], self.flat().high[0]
            start, end = (3 * left + right) / 4, (left + 3 * right) / 4
        self.inputs.update({"Use Limits": is_used, "Limit Start": start, "Limit End": end})


def active_index(obj: Object) -> int:
    """Returns the index of the bend whose modifier is the active one."""
    return next((bend.place for bend in bends_of(obj) if bend.modifier.is_active), 0)


def active_bend(context: Context) -> DrawnBend | None:
    try:
        return DrawnBend(context.object, active_index(context.object)) if context.object else None
    except CurvedScreenError:
        # It isn't bent, or its leader is gone, which the panel says.
        return None


def note_edits(changed: list[Object]) -> None:
    """Marks the measurement as stale, unless only the curve has changed, as in a drag of the radius."""
    known = cache_of(_Measured)
    if known.curve and any(obj.session_uid in known.members for obj in changed):
        leaders = (bend for obj in changed for bend in bends_on(obj) if _key(bend) == known.key)
        curve = next((each.read(*_CURVE) for each in leaders if each.read(*_SPACE) == known.space), None)
        known.curve = None if curve == known.curve else curve


def measure_active() -> None:
    """Measures the active object's bend, and has the panels and handles drawn again."""
    context, known = current(), cache_of(_Measured)
    known.is_timer_set = False
    if bend := active_bend(context):
        known.flat = measure(bend.inputs)
        context.view_layer.update()
        known.members = frozenset(member.object.session_uid for member in members_of(bend.inputs))
        known.key, known.curve = _key(bend.inputs), bend.inputs.read(*_CURVE)
        known.space = bend.inputs.read(*_SPACE)
        for window in context.window_manager.windows:
            for area in sure(window.screen).areas:
                area.tag_redraw()
