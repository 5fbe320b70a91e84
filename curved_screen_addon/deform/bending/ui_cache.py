"""A bend as panels and handles see it. They may not evaluate, so a timer measures the geometry for them."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...blender.context import Context, current
from ...blender.handlers import after
from ...core.errors import CurvedScreenError
from ...nodes.setting import computed
from ..groups.inputs import USE_LIMITS
from .api import Bend
from .bend_group import bends_of, members_of
from .flat import Flat, measure

# These settings leave the flat geometry as it is.
_CURVE = ("Radius", "Amount", "Vertical Radius", "Cone", "Use Limits", "Limit Start", "Limit End")
_UNKNOWN = Flat(np.eye(4), np.zeros(3), np.zeros(3), np.zeros(3))


class Measured(NamedTuple):
    flat: Flat
    members: frozenset[int]
    # The values of _CURVE at the last update. None if the geometry may have changed since it was measured.
    curve: list[object] | None


# Of the bend that was last drawn, by its object's session UID and its place.
measured: dict[tuple[int, int], Measured] = {}


class DrawnBend(Bend):
    @property
    def key(self) -> tuple[int, int]:
        return self.inputs.object.session_uid, self.inputs.place

    def flat(self) -> Flat:
        if bpy.app.background:
            return super().flat()
        known = measured.get(self.key)
        if not (known and known.curve) and not bpy.app.timers.is_registered(_measure_active):
            after(0.2 if known else 0, _measure_active)
        return known.flat if known else _UNKNOWN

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
    """Of the bend whose modifier is the active one."""
    return next((bend.place for bend in bends_of(obj) if bend.modifier.is_active), 0)


def active_bend(context: Context) -> DrawnBend | None:
    try:
        return DrawnBend(context.object, active_index(context.object)) if context.object else None
    except CurvedScreenError:
        # It isn't bent, or its leader is gone, which the panel says.
        return None


def forget(changed: Iterable[Object]) -> None:
    """Unless the change is one of the curve alone, as in a drag of the radius."""
    uids = {obj.session_uid for obj in changed} if measured else set()
    for key, known in list(measured.items()):
        if known.curve and uids & known.members:
            bend = active_bend(current())
            curve = bend.inputs.read(*_CURVE) if bend and bend.key == key else None
            measured[key] = known._replace(curve=None if curve == known.curve else curve)


def _measure_active() -> None:
    context = current()
    if bend := active_bend(context):
        flat = measure(bend.inputs)
        context.view_layer.update()
        members = frozenset(each.object.session_uid for each in members_of(bend.inputs))
        measured.clear()
        measured[bend.key] = Measured(flat, members, bend.inputs.read(*_CURVE))
        for area in (area for window in context.window_manager.windows for area in window.screen.areas):
            area.tag_redraw()
