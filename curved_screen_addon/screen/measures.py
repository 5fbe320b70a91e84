"""A screen's size and curve in a data sheet's terms. All are after scale, at full Amount, and of the centre."""

import math
from collections.abc import Callable
from numbers import Real
from typing import cast

import numpy as np

from ..blender.context import metres_per_unit
from ..core import conversions
from ..core.errors import CurvedScreenError, checked_number
from ..core.profile import Profile
from ..core.profile_surface import ProfileSurface
from ..nodes.setting import computed
from ..nodes.socket_spec import SocketSpec
from .cabinets import WallView
from .groups.inputs import SMALLEST
from .mesh_surface import MeshSurface
from .model import radius_of
from .sections import Wing, add_section, sections_of
from .table import read_table, write_table


def _length(name: str, description: str, low: float = -math.inf, step: float = 0.5) -> SocketSpec:
    return SocketSpec(name, "Float", None, description, low, subtype="DISTANCE", ui_options={"step": step})


_RATING = SocketSpec("Rating", "String", None, 'The radius as on a data sheet: "1000R" is 1000 mm')
_ARC_ANGLE = SocketSpec(
    "Angle", "Float", None, "The angle that the arc spans. Positive is concave, 0 is flat, negative is convex",
    subtype="ANGLE", ui_options={"step": 50, "soft_min": -math.tau, "soft_max": math.tau},
)  # fmt: skip
_DEPTH = _length("Depth", "How far the edges stand in front of the middle. Negative is convex")
_DIAGONAL = _length(
    "Diagonal", "From corner to corner, laid flat. Sets the size, with square pixels", SMALLEST
)


def _as_rating(value: object) -> object:
    """Turns a number into a rating's text. A small fraction stays one, and is refused: it could be metres."""
    if isinstance(value, Real):
        number = checked_number("Rating", value)
        return f"{number:.0f}" if abs(number) >= 100 else f"{number:g}"
    return value


class Measures(WallView):
    """A screen with its sections and computed sizes."""

    def _full(self) -> ProfileSurface:
        self.require_profile("arc to measure")
        return self.profile_surface(Amount=1.0)

    def _solve(self, curvature_for: Callable[[Profile, float], float], target: float) -> None:
        """Sets the radius at which the centre has this angle, chord or depth."""
        profile = self._full().profile
        try:
            k = curvature_for(profile, target)
        except CurvedScreenError as error:
            raise CurvedScreenError(f'"{self.object.name}" can\'t curve so. {error}') from error
        self.radius = radius_of(k)

    @computed(_RATING, keys="radius", label="Curvature (R)", parse=_as_rating)
    def rating(self) -> str:
        return f"{self.radius * metres_per_unit() * 1000:.0f}R" if self.radius else "Flat"

    @rating.setter
    def _set_rating(self, text: str) -> None:
        self.radius = text

    @computed(_ARC_ANGLE, keys="radius")
    def arc_angle(self) -> float:
        """The angle that the centre spans. A wall turns by one joint less."""
        return conversions.arc_angle(self._full().profile)

    @arc_angle.setter
    def _set_arc_angle(self, angle: float) -> None:
        self._solve(conversions.curvature_for_arc_angle, angle)

    @computed(_length("Chord", "The straight distance from edge to edge", 0, 0.1), keys="radius")
    def chord(self) -> float:
        """The distance from edge to edge. Setting it keeps a convex screen convex."""
        full = self._full()
        return conversions.chord(full.profile) * full.stretch[0]

    @chord.setter
    def _set_chord(self, length: float) -> None:
        self._solve(conversions.curvature_for_chord, length / self._full().stretch[0])

    @computed(_DEPTH, keys="radius")
    def depth(self) -> float:
        full = self._full()
        is_curved = conversions.arc_angle(full.profile)
        return conversions.depth(full.profile) * full.stretch[1] if is_curved else 0.0

    @depth.setter
    def _set_depth(self, length: float) -> None:
        self._solve(conversions.curvature_for_depth, length / self._full().stretch[1])

    @computed(_DIAGONAL)
    def diagonal(self) -> float:
        full = self._full()
        return math.hypot(full.profile.width * full.stretch[0], full.size[1])

    @diagonal.setter
    def _set_diagonal(self, length: float) -> None:
        if self.is_wall:
            raise CurvedScreenError(
                f'The size of "{self.object.name}" follows from its cabinets: set columns and rows'
            )
        full, (across, down) = self._full(), self.resolution
        pitch = length / math.hypot(across * full.profile.width / full.profile.total_width, down)
        wider, taller = across * pitch / full.size[0], down * pitch / full.size[1]
        widths = {name: self.inputs[name] * wider for name in ("Width", "Left Width", "Right Width")}
        self.inputs.update({**widths, "Height": self.height * taller})
        table = read_table(self.inputs)
        write_table(self.inputs, {key: (row[0] * wider, *row[1:]) for key, row in table.items()})

    @property
    def size(self) -> tuple[float, float]:
        """The whole picture's width and height, along the surface."""
        return self.ideal().size

    @property
    def aspect(self) -> float:
        """Width over height of the display, as a picture is fitted to it."""
        width, height = self.size if self.has_flat_state else self.resolution
        return width / height

    @property
    def pitch(self) -> tuple[float, float]:
        """The distance from one pixel to the next, across and down."""
        (width, height), (across, down) = self.size, self.resolution
        return width / across, height / down

    @property
    def pitch_range(self) -> tuple[float, float]:
        """The shortest and the longest side of any pixel of a mesh, or else of the middle pixel."""
        surface = self.surface()
        return surface.pitch_range if isinstance(surface, MeshSurface) else (min(self.pitch), max(self.pitch))

    @property
    def turn(self) -> float:
        """The angle from the left edge's heading to the right edge's."""
        return self._full().profile.turn

    @property
    def left_wing(self) -> Wing:
        return Wing(self, -1)

    @property
    def right_wing(self) -> Wing:
        return Wing(self, 1)

    @property
    def sections(self) -> list[Wing]:
        """The sections from left to right, the centre and the wings among them."""
        return sections_of(self)

    @property
    def has_gaps(self) -> bool:
        return self.has_flat_state and bool(self.profile_at_rest().gaps.any())

    def add_section(
        self,
        side: str = "RIGHT",
        width: float | None = None,
        radius: float | str | None = None,
        hinge: float = 0.0,
        gap: float = 0.0,
        *,
        columns: int | None = None,
        joint_angle: float | None = None,
    ) -> Wing:
        """Adds a section at the end of a side: flat, and as wide as its neighbour, unless told otherwise."""
        given = {"width": width, "radius": radius, "columns": columns, "joint_angle": joint_angle}
        settings = {name: value for name, value in given.items() if value is not None}
        return add_section(self, side, {**settings, "hinge": hinge, "gap": gap})

    @property
    def warnings(self) -> list[str]:
        """What is possible about this shape, but suspect."""
        if self.is_own_mesh:
            return cast(MeshSurface, self.surface()).faults
        if not self.has_flat_state:
            return []
        profile, found = self._full().profile, []
        spans = (profile.turn, conversions.arc_angle(profile), profile.height * profile.k_vertical)
        if max(map(abs, spans)) > math.tau * (1 + 1e-6):
            found.append("The curve passes 360°, so the screen overlaps itself")
        depth_scale = np.linalg.norm(np.array(self.object.matrix_world)[:3, 1]) if self.keep_radius else 1.0
        most_convex = -min(profile.k_vertical, *(float(section.k) for section in profile.sections))
        if most_convex * self.thickness * depth_scale > 1:
            found.append("The convex radius is less than the thickness, so the back turns inside out")
        return found + self.wall_warnings() if self.is_wall else found
