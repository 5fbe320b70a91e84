"""A bend's handles: one for the curve, one for each limit, and one for the direction."""

import math

import numpy as np
from mathutils import Matrix, Vector

from ...blender import ui
from ...blender.context import Context
from ...blender.gizmos import ARC_STEP, Arrows, Handle, dragged_arc, length_step, snapped
from ...core.bend import curvature, leaned, limited
from .bend_group import origin_of
from .flat import limits_of
from .ui_cache import DrawnBend, active_bend

# The setting that each handle changes.
SETTINGS = {"CURVE": "radius", "START": "limits", "END": "limits", "DIRECTION": "direction"}
_DRAGGED = ("Angle", "Radius", "Use Limits", "Limit Start", "Limit End", "Direction")


def handles(bend: DrawnBend) -> dict[str, Handle]:
    """Places the handles on the line from end to end: that of the curve on the end that moves most."""
    flat, settings = bend.flat(), bend.inputs.clamped()
    # A label takes its curve from its object.
    if not (length := float(flat.high[0] - flat.low[0])) or settings["Around"]:
        return {}
    world = origin_of(bend.inputs).matrix_world @ Matrix(np.linalg.pinv(flat.to_bent(settings)).tolist())
    radius, step = flat.radius(settings), length * 1e-2
    k, k_vertical = (curvature(each, settings["Amount"]) for each in (radius, settings["Vertical Radius"]))

    def placed(x: float, across: float = 0, up: float = 0) -> Vector:
        y, z = (np.interp(x, flat.ends[:, 0], flat.ends[:, axis]) for axis in (1, 2))
        point = leaned((x + across, y, z + up), settings["Cone"], radius)
        bent = limited(point, k, k_vertical, *limits_of(settings), settings["Roll Gap"])
        return world @ Vector([float(part) for part in bent])

    def handle(x: float, across: float = 0, up: float = 0) -> Handle:
        way = placed(x, across * step, up * step) - placed(x, -across * step, -up * step)
        return Handle(placed(x), way / (2 * step))

    left, right = flat.curved_range(settings)
    moving, still = flat.ends[:: 1 if abs(left) >= abs(right) else -1, 0]
    return {
        "CURVE": Handle(placed(moving), world.to_3x3() @ Vector((0, -1, 0))),
        "START": handle(left, across=-1),
        "END": handle(right, across=1),
        "DIRECTION": handle(still, up=np.sign(still - moving)),
    }


class BendDrag:
    def __init__(self, bend: DrawnBend, name: str) -> None:
        self.bend, self.name, self.handle = bend, name, handles(bend)[name]
        self.flat, self.before = bend.flat(), bend.inputs.clamped()

    def move(self, distance: float, snap: bool) -> None:
        flat, (left, right) = self.flat, self.flat.curved_range(self.before)
        length = flat.high[0] - flat.low[0]
        if self.name == "CURVE":
            start = flat.angle(self.before)
            widest = math.inf if self.before["Roll Gap"] else max(abs(start), math.tau)
            self.bend.angle = dragged_arc(start, distance, length, snap=snap, widest=widest)
        elif self.name == "DIRECTION":
            direction = self.before["Direction"] + 2 * distance / length
            self.bend.direction = snapped(direction, ARC_STEP) if snap else direction
        else:
            least = length * 1e-3
            place = left - distance if self.name == "START" else right + distance
            place = snapped(place, length_step(length)) if snap else place
            low, high = sorted(self.bend.limits or (left, right))
            self.bend.limits = (
                (min(place, high - least), high) if self.name == "START" else (low, max(place, low + least))
            )

    def cancel(self) -> None:
        inputs = self.bend.inputs
        inputs.update({name: self.before[name] for name in _DRAGGED if inputs[name] != self.before[name]})

    def keyframe(self) -> None:
        self.bend.keyframe(SETTINGS[self.name])

    def figures(self, context: Context) -> str:
        bend = self.bend
        limits = " to ".join(ui.format_length(context, end) for end in bend.limits or ())
        if self.name == "DIRECTION":
            return f"Direction: {math.degrees(bend.direction):.1f}°"
        text = f"Angle: {math.degrees(bend.angle):.1f}°    Radius: {ui.format_length(context, bend.radius)}"
        return f"{text}    Limits: {limits}" if limits else text


class CURVED_SCREEN_GGT_bend(Arrows):
    bl_label = "Bend"
    operator = "curved_screen.drag_bend"
    styles = {
        "CURVE": ("NORMAL", "y"),
        "START": ("BOX", "x"),
        "END": ("NORMAL", "x"),
        "DIRECTION": ("BOX", "z"),
    }

    @classmethod
    def visible(cls, context: Context) -> bool:
        return active_bend(context) is not None

    def handles(self, context: Context) -> dict[str, Handle]:
        bend = active_bend(context)
        return handles(bend) if bend else {}
