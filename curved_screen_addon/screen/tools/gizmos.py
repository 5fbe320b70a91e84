"""Where a screen's three handles stand, and what dragging each one does."""

import math

import numpy as np
from mathutils import Matrix, Vector

from ...blender import ui
from ...blender.context import Context
from ...blender.gizmos import Arrows, Handle
from ...core.bend import turn
from ...core.segments import LARGEST_JOINT
from ..groups.inputs import SMALLEST
from ..measures import Measures
from ..model import is_screen
from ..table import read_table, write_table

# What Ctrl rounds the arc angle to. On a wall it is each joint that is rounded.
_ARC_STEP, _JOINT_STEP = math.radians(5), math.radians(0.5)


def handles(screen: Measures) -> dict[str, Handle]:
    """By the setting that each one changes."""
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
        self.screen, self.setting, self.handle = screen, setting, handles(screen)[setting]
        self.start, self.profile = getattr(screen, setting), screen.profile_surface(Amount=1.0).profile
        names = {
            "width": ("Width", "Columns"),
            "height": ("Height", "Rows"),
            "arc_angle": ("Radius", "Joint Angle"),
        }
        self.input = names[setting][screen.is_wall]
        self.original, self.table = screen.inputs[self.input], read_table(screen.inputs)

    def move(self, distance: float, snap: bool = False) -> None:
        if self.setting == "arc_angle":
            self.screen.arc_angle = self._arc_angle(distance, snap)
        else:
            # The screen grows at both edges, unless it stands on one.
            edges = 1 if self.setting == "height" and self.screen.is_wall and self.screen.standing else 2
            length = self.start * (1 + edges * distance / getattr(self.profile, self.setting))
            step = 10 ** math.floor(math.log10(self.start) - 1)
            setattr(self.screen, self.setting, max(round(length / step) * step if snap else length, SMALLEST))

    def cancel(self) -> None:
        self.screen.inputs[self.input] = self.original
        write_table(self.screen.inputs, self.table)

    def keyframe(self) -> None:
        self.screen.inputs.keyframe([self.input])

    def figures(self, context: Context) -> str:
        screen = self.screen
        width, height, radius = (
            ui.format_length(context, length) for length in (*screen.size, screen.radius)
        )
        return f"Size: {width} × {height}    Radius: {radius}    Arc Angle: {math.degrees(screen.arc_angle):.1f}°"

    def _arc_angle(self, distance: float, snap: bool) -> float:
        """A shallow arc's depth is an eighth of its length times its angle, which is smooth through flat."""
        angle = self.start + 8 * distance / self.profile.width
        step, widest = _ARC_STEP, math.tau
        if self.screen.is_wall:
            step, widest = _JOINT_STEP * self.screen.columns, min(widest, LARGEST_JOINT * self.screen.columns)
        angle = round(angle / step) * step if snap else angle
        return float(min(max(angle, -widest), widest))


class CURVED_SCREEN_GGT_screen(Arrows):
    bl_label = "Curved Screen"
    operator = "curved_screen.drag"
    styles = {"WIDTH": ("BOX", "x"), "HEIGHT": ("BOX", "z"), "ARC_ANGLE": ("NORMAL", "y")}

    @classmethod
    def visible(cls, context: Context) -> bool:
        is_wanted = context.scene.curved_screen.show_gizmos  # type: ignore[attr-defined]
        return bool(is_wanted and is_screen(context.object) and Measures(context.object).has_flat_state)

    def handles(self, context: Context) -> dict[str, Handle]:
        return {name.upper(): handle for name, handle in handles(Measures(context.object, True)).items()}
