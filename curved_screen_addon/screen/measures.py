"""A screen's size and curve in a data sheet's terms. All are after scale, at full Amount, and of the centre."""

import math
import re

import numpy as np

from ..core import curve_views
from ..core.errors import CurvedScreenError, checked_number
from ..core.shape import Shape, joint_angle
from ..host.scene import metres_per_unit
from .groups.screen_inputs import LARGEST_RADIUS, SMALLEST
from .inputs import as_radius
from .model import ScreenModel


class Measures(ScreenModel):
    # A panel's measures mustn't evaluate the scene.
    _updates = True

    def full_shape(self) -> tuple[Shape, list[float]]:
        """The shape, and how far the object stretches it along each axis when Keep Radius is off."""
        surface = self.surface(self._updates, Amount=1.0)
        return surface.shape, np.linalg.norm(surface.matrix[:3, :3], axis=0).clip(1e-30).tolist()

    def _set_curvature(self, k: float) -> None:
        self.radius = 1 / k if abs(k) * LARGEST_RADIUS > 1 else 0.0

    @property
    def rating(self) -> str:
        """The radius as a data sheet gives it."""
        return f"{self.radius * metres_per_unit() * 1000:.0f}R" if self.radius else "Flat"

    @rating.setter
    def rating(self, text: str) -> None:
        # In this field a bare number can only be millimetres.
        self.radius = as_radius(text if re.search("[a-z]", text, re.IGNORECASE) else f"{text}R")

    @property
    def arc_angle(self) -> float:
        """The angle that the screen spans. A wall turns by one joint less."""
        return float(curve_views.arc_angle(self.full_shape()[0]))

    @arc_angle.setter
    def arc_angle(self, angle: float) -> None:
        angle = checked_number("Arc angle", angle)
        self._set_curvature(curve_views.curvature_for_arc_angle(self.full_shape()[0], angle))

    @property
    def chord(self) -> float:
        """The straight distance between the edges. Setting it keeps a convex screen convex."""
        shape, stretch = self.full_shape()
        return float(curve_views.chord(shape)) * stretch[0]

    @chord.setter
    def chord(self, length: float) -> None:
        shape, stretch = self.full_shape()
        k = curve_views.curvature_for_chord(shape, checked_number("Chord", length, 0) / stretch[0])
        self._set_curvature(-k if shape.k < 0 else k)

    @property
    def depth(self) -> float:
        """How far the edges stand in front of the middle. Negative when convex."""
        shape, stretch = self.full_shape()
        return float(curve_views.depth(shape)) * stretch[1] if shape.k else 0.0

    @depth.setter
    def depth(self, length: float) -> None:
        shape, stretch = self.full_shape()
        self._set_curvature(
            curve_views.curvature_for_depth(shape, checked_number("Depth", length) / stretch[1])
        )

    @property
    def diagonal(self) -> float:
        """Setting it also gives the screen the aspect of its resolution, so that pixels are square."""
        shape, stretch = self.full_shape()
        return math.hypot(shape.width * stretch[0], shape.height * stretch[2])

    @diagonal.setter
    def diagonal(self, length: float) -> None:
        if self.is_wall:
            raise CurvedScreenError("A wall's size follows from its cabinets: set columns and rows")
        shape, stretch = self.full_shape()
        across, down = self.resolution[0] * shape.width / shape.total_width, self.resolution[1]
        pitch = checked_number("Diagonal", length, SMALLEST) / math.hypot(across, down)
        wider, taller = (
            across * pitch / (shape.width * stretch[0]),
            down * pitch / (shape.height * stretch[2]),
        )
        widths = {name: self.inputs[name] * wider for name in ("Width", "Left Width", "Right Width")}
        self.inputs.update({**widths, "Height": self.height * taller})

    @property
    def size(self) -> tuple[float, float]:
        """The whole picture's width and height, wings included."""
        shape, stretch = self.full_shape()
        return shape.total_width * stretch[0], shape.height * stretch[2]

    @property
    def pitch(self) -> tuple[float, float]:
        """From one pixel to the next, across and down."""
        (width, height), (across, down) = self.size, self.resolution
        return width / across, height / down

    @property
    def turn(self) -> float:
        """The angle from the left edge's heading to the right edge's, wings included."""
        shape = self.full_shape()[0]
        left, right = (
            section.heading_at(middle) for section, middle in map(shape.piece_at, (shape.low, shape.high))
        )
        return float(right - left)

    @property
    def cabinet_count(self) -> int:
        return math.prod(self.grid)

    @property
    def warnings(self) -> list[str]:
        """What is possible about this shape, but suspect."""
        shape = self.full_shape()[0]
        wings = [wing for wing in (shape.left, shape.right) if wing.width]
        found = []
        spans = (self.turn, curve_views.arc_angle(shape), shape.height * shape.k_vertical)
        if max(map(abs, spans)) > math.tau * (1 + 1e-6):
            found.append("The curve passes 360°, so the screen overlaps itself")
        depth_scale = np.linalg.norm(np.array(self.object.matrix_world)[:3, 1]) if self.keep_radius else 1.0
        if -min(shape.k, shape.k_vertical, *(wing.k for wing in wings)) * self.thickness * depth_scale > 1:
            found.append("The convex radius is less than the thickness, so the back turns inside out")
        if self.is_wall:
            found += self._wall_warnings(shape)
        return found

    def _wall_warnings(self, shape: Shape) -> list[str]:
        runs = (shape, shape.left, shape.right)
        joints = [float(joint_angle(run.k, shape.cabinet)) for run in runs if run.width > 1.5 * shape.cabinet]
        # Across a gap, the wing is a structure of its own.
        joints += [wing.hinge for wing in (shape.left, shape.right) if wing.width and not wing.gap]
        found = []
        for way, sign, limit in zip(("concave", "convex"), (1, -1), self.joint_limits, strict=True):
            sharpest = max((sign * joint for joint in joints), default=0.0)
            if limit + 1e-6 < min(sharpest, math.pi / 2):
                found.append(
                    f"A joint of {math.degrees(sharpest):.3g}° passes the cabinet's "
                    f"{way} limit of {math.degrees(limit):.3g}°"
                )
        if self.grid[1] < self.rows:
            found.append(f"Only {self.grid[1]} rows are shown: the wall has reached its limit of cabinets")
        return found


class DrawnMeasures(Measures):
    """For panels, gizmos and overlays."""

    _updates = False
