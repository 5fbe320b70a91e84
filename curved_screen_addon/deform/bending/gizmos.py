"""A bend's handles: one for the curve, and one for each limit."""

import math

import numpy as np
from mathutils import Matrix, Vector

from ...blender import ui
from ...blender.context import Context
from ...blender.gizmos import Arrows, Handle, dragged_arc, length_step, snapped
from ...core.bend import curvature, leaned, limited
from ..groups.inputs import FARTHEST
from .bend_group import origin_of
from .ui_cache import DrawnBend, active_bend


def handles(bend: DrawnBend) -> dict[str, Handle]:
    """Places the handles: those of the limits on the top edge, and that of the curve on the end that moves most."""
    flat, settings = bend.flat(), bend.inputs.clamped()
    if not (length := float(flat.high[0] - flat.low[0])):
        return {}
    world = origin_of(bend.inputs).matrix_world @ Matrix(np.linalg.pinv(flat.from_origin).tolist())
    curvatures = [curvature(settings[name], settings["Amount"]) for name in ("Radius", "Vertical Radius")]
    span = sorted(bend.limits or (-FARTHEST, FARTHEST))
    (_, depth, middle), top = (flat.low + flat.high) / 2, flat.high[2]

    def placed(x: float, z: float) -> Vector:
        point = leaned((x, depth, z), settings["Cone"], settings["Radius"])
        return world @ Vector([float(part) for part in limited(point, *curvatures, *span)])

    def outward(x: float, way: float) -> Handle:
        step = length * 1e-2
        return Handle(
            placed(x, top), (placed(x + way * step, top) - placed(x - way * step, top)) / (2 * step)
        )

    left, right = flat.curved_range(settings)
    end = flat.low[0] if abs(left) >= abs(right) else flat.high[0]
    return {
        "CURVE": Handle(placed(end, middle), world.to_3x3() @ Vector((0, -1, 0))),
        "START": outward(left, -1),
        "END": outward(right, 1),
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
            angle = dragged_arc(start, distance, length, snap=snap, widest=max(abs(start), math.tau))
            self.bend.radius = flat.radius_for(angle, self.before)
            return
        least = length * 1e-3
        place = left - distance if self.name == "START" else right + distance
        place = snapped(place, length_step(length)) if snap else place
        low, high = sorted(self.bend.limits or (left, right))
        self.bend.limits = (
            (min(place, high - least), high) if self.name == "START" else (low, max(place, low + least))
        )

    def cancel(self) -> None:
        names = ("Radius",) if self.name == "CURVE" else ("Use Limits", "Limit Start", "Limit End")
        self.bend.inputs.update({name: self.before[name] for name in names})

    def keyframe(self) -> None:
        self.bend.keyframe("radius" if self.name == "CURVE" else "limits")

    def figures(self, context: Context) -> str:
        bend = self.bend
        limits = " to ".join(ui.format_length(context, end) for end in bend.limits or ())
        text = f"Radius: {ui.format_length(context, bend.radius)}    Angle: {math.degrees(bend.angle):.1f}°"
        return f"{text}    Limits: {limits}" if limits else text


class CURVED_SCREEN_GGT_bend(Arrows):
    bl_label = "Bend"
    operator = "curved_screen.drag_bend"
    styles = {"CURVE": ("NORMAL", "y"), "START": ("BOX", "x"), "END": ("BOX", "x")}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return active_bend(context) is not None

    def handles(self, context: Context) -> dict[str, Handle]:
        bend = active_bend(context)
        return handles(bend) if bend else {}
