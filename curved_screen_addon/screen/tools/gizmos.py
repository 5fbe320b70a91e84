"""Where a screen's three handles stand, and what dragging each one does."""

import math
from typing import Any

import numpy as np
from bpy.props import EnumProperty
from mathutils import Matrix, Vector

from ...blender.context import Context
from ...blender.gizmos import ARC_STEP, Arrows, DragOperator, Handle, dragged_arc, length_step, snapped
from ...core.bend import turn
from ...core.errors import Length
from ...core.segments import LARGEST_JOINT
from ..groups.inputs import SMALLEST
from ..measures import Measures
from ..model import is_screen
from ..table import read_table, write_table
from ..ui import ScreenOperator, choices

# What Ctrl rounds each joint of a wall to.
_JOINT_STEP = math.radians(0.5)
_HANDLES = (("WIDTH", "Width", ""), ("HEIGHT", "Height", ""), ("ARC_ANGLE", "Curve", ""))
# The input that each handle changes.
_SCREEN_INPUTS = {"width": "Width", "height": "Height", "arc_angle": "Radius"}
_WALL_INPUTS = {"width": "Columns", "height": "Rows", "arc_angle": "Joint Angle"}


def screen_handles(screen: Measures) -> dict[str, Handle]:
    """Places the handles, by the setting that each one changes."""
    surface = screen.profile_surface()
    profile, matrix = surface.profile, surface.matrix
    world, edge = Matrix(matrix.tolist()), profile.width / 2
    heading = profile.segment(profile.starts[profile.centre + 1] - 1).heading_at(edge)
    rise, lean = turn(1.0, 0.0, profile.k_vertical * profile.height / 2)
    flat = {
        "width": ((edge, 0.0, 0.0), (*turn(1.0, 0.0, heading), 0.0)),
        "height": ((0.0, 0.0, profile.height / 2), (0.0, lean, rise)),
        "arc_angle": ((-edge, 0.0, 0.0), (0.0, -1.0, 0.0)),
    }
    return {
        name: Handle(
            world @ Vector(np.array(profile.place(point, point[0] * 0.999999)).tolist()),
            world.to_3x3() @ Vector(np.array(axis).tolist()),
        )
        for name, (point, axis) in flat.items()
    }


class ScreenDrag:
    """Turns the distance that a handle has moved into its setting."""

    def __init__(self, screen: Measures, setting: str) -> None:
        self.screen, self.setting, self.handle = screen, setting, screen_handles(screen)[setting]
        self.start, self.profile = getattr(screen, setting), screen.profile_surface(Amount=1.0).profile
        self.input = (_WALL_INPUTS if screen.is_wall else _SCREEN_INPUTS)[setting]
        self.original, self.table = screen.inputs.stored[self.input], read_table(screen.inputs)

    def move(self, distance: float, snap: bool = False) -> None:
        if self.setting == "arc_angle":
            self.screen.arc_angle = self._arc_angle(distance, snap)
        else:
            # The screen grows at both edges, unless it stands on one.
            edges = 1 if self.setting == "height" and self.screen.is_wall and self.screen.standing else 2
            length = self.start * (1 + edges * distance / getattr(self.profile, self.setting))
            if snap:
                length = snapped(length, length_step(self.start))
            setattr(self.screen, self.setting, max(length, SMALLEST))

    def cancel(self) -> None:
        self.screen.inputs.stored[self.input] = self.original
        write_table(self.screen.inputs, self.table)

    def keyframe(self) -> None:
        self.screen.inputs.keyframe([self.input])

    def figures(self, context: Context) -> str:
        screen = self.screen
        width, height, radius = map(Length, (*screen.size, screen.radius))
        return f"Size: {width} × {height}    Radius: {radius}    Angle: {math.degrees(screen.arc_angle):.1f}°"

    def _arc_angle(self, distance: float, snap: bool) -> float:
        step, widest = ARC_STEP, math.tau
        if self.screen.is_wall:
            step, widest = _JOINT_STEP * self.screen.columns, min(widest, LARGEST_JOINT * self.screen.columns)
        return dragged_arc(self.start, distance, self.profile.width, snap=snap, widest=widest, step=step)


class CURVED_SCREEN_GGT_screen(Arrows):
    bl_label = "Curved Screen"
    operator = "curved_screen.drag"
    styles = {"WIDTH": ("BOX", "x"), "HEIGHT": ("BOX", "z"), "ARC_ANGLE": ("NORMAL", "y")}

    @classmethod
    def visible(cls, context: Context) -> bool:
        is_wanted = choices(context).show_gizmos
        return bool(is_wanted and is_screen(context.object) and Measures(context.object).has_flat_state)

    def handles(self, context: Context) -> dict[str, Handle]:
        placed = screen_handles(Measures(context.object, read_only=True))
        return {name.upper(): handle for name, handle in placed.items()}


class CURVED_SCREEN_OT_drag(DragOperator, ScreenOperator):
    """Drag a handle of the screen"""

    bl_idname = "curved_screen.drag"
    bl_label = "Drag Screen"

    handle: EnumProperty(items=_HANDLES, options={"HIDDEN"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        what = {"ARC_ANGLE": "curve, from concave through flat to convex"}.get(properties.handle)
        return f"Drag to change the {what or properties.handle.lower()}. Ctrl snaps, Shift is slower"

    def begin(self, context: Context) -> ScreenDrag:
        return ScreenDrag(Measures(context.object, read_only=True), self.handle.lower())
