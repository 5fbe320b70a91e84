"""A wall cabinet by cabinet: its joints, its holes and its totals."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..blender.checks import require_editable
from ..blender.ui import counted
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_count, checked_number, checked_numbers
from ..core.joints import format_angles, nearest_joints, parse_angles
from ..core.profile import Profile
from ..core.segments import LARGEST_JOINT, MOST_COLUMNS, joint_angle
from ..nodes.setting import computed
from ..nodes.socket_spec import SocketSpec
from .groups.inputs import LARGEST_HINGE
from .groups.profile import JOINT, MISSING
from .model import ScreenModel, as_radius
from .sections import sections_of
from .table import read_table, write_table

# A joint this near to a step or a limit, in radians, is on it.
_SLACK = 2e-5


class Cabinets(NamedTuple):
    """The cabinets that are there, in reading order. All count from 1 at the upper left."""

    number: Array
    column: Array
    row: Array
    uv: Array


class WallView(ScreenModel):
    """The part of a screen that only an LED wall has."""

    def _wall(self) -> Profile:
        if not self.is_wall:
            raise CurvedScreenError(f'"{self.object.name}" has no cabinets: it is not an LED wall')
        return self.profile_at_rest()

    @property
    def grid(self) -> tuple[int, int]:
        """A wall's columns in all sections, and its rows."""
        profile = self._wall()
        return int(profile.starts[-1]), profile.rows

    @property
    def present(self) -> Array:
        """Whether each cabinet is there, as (rows, columns) with the top row first."""
        return self._wall().present.T[::-1]

    @property
    def cabinets(self) -> Cabinets:
        (row, column), (rows, columns) = np.nonzero(present := self.present), present.shape
        uv = np.column_stack([(column + 0.5) / columns, 1 - (row + 0.5) / rows])
        return Cabinets(row * columns + column + 1, column + 1, row + 1, uv)

    @property
    def cabinet_count(self) -> int:
        return int(self.present.sum())

    @property
    def missing_cabinets(self) -> list[tuple[int, int]]:
        return [(column + 1, row + 1) for row, column in np.argwhere(~self.present).tolist()]

    def remove_cabinets(self, cabinets: Iterable[tuple[int, int]]) -> None:
        """Takes out each (column, row). No other pixel moves."""
        keys, profile = self._keys(cabinets), self._wall()
        if all((MISSING, profile.keys[column], row) in keys for column, row in np.argwhere(profile.present)):
            raise CurvedScreenError("A wall needs at least one cabinet")
        write_table(self.inputs, read_table(self.inputs) | dict.fromkeys(keys, ()))

    def restore_cabinets(self, cabinets: Iterable[tuple[int, int]] | None = None) -> None:
        """Puts these cabinets back, or all of them."""
        self._wall()
        table = read_table(self.inputs)
        keys = {key for key in table if key[0] == MISSING} if cabinets is None else self._keys(cabinets)
        write_table(self.inputs, {key: row for key, row in table.items() if key not in keys})

    def _keys(self, cabinets: Iterable[tuple[int, int]]) -> set[tuple[int, int, int]]:
        profile, keys = self._wall(), set()
        if isinstance(cabinets, str) or not isinstance(cabinets, Iterable):
            raise CurvedScreenError(f"Cabinets must be a list of (column, row), not {cabinets!r}")
        for cabinet in cabinets:
            pair = checked_numbers("A cabinet's (column, row)", cabinet, 2)
            column, row = (checked_count("A cabinet's column and row", part, -math.inf) for part in pair)
            if not (1 <= column <= profile.starts[-1] and 1 <= row <= profile.rows):
                raise CurvedScreenError(
                    f"There is no cabinet ({column}, {row}): "
                    f"the wall has {profile.starts[-1]} columns and {profile.rows} rows"
                )
            keys.add((MISSING, profile.keys[column - 1], profile.rows - row))
        return keys

    @property
    def joint_angles(self) -> list[float]:
        """The angles from left to right, hinges included. Takes radians, or degrees as text: "10x5 4x0"."""
        return self._wall().hinges.tolist()

    @joint_angles.setter
    def joint_angles(self, angles: Sequence[float] | str) -> None:
        profile = self._wall()
        count = len(profile.hinges)
        given = parse_angles(angles, count) if isinstance(angles, str) else angles
        if not isinstance(given, Sequence | np.ndarray) or np.ndim(np.array(given, object)) != 1:
            raise CurvedScreenError(f"Joint angles must be a list of numbers, not {given!r}")
        if len(given) != count:
            raise CurvedScreenError(f"The wall has {count} joints, and the list has {len(given)} angles")
        sections = [section for section in sections_of(self) if section.columns]
        outer = [section for section in sections if section.number]
        hinged = dict(zip(profile.starts[1:-1].tolist(), outer, strict=True))
        limits = (LARGEST_HINGE if joint in hinged else LARGEST_JOINT for joint in range(1, count + 1))
        wanted = [
            checked_number(f"The angle of joint {joint}, in radians,", angle, -limit, limit)
            for joint, (angle, limit) in enumerate(zip(given, limits, strict=True), 1)
        ]
        require_editable(self.object)
        usual = np.repeat(
            [joint_angle(each.k, profile.cabinet) for each in profile.sections], np.diff(profile.starts)
        )
        table = {key: row for key, row in self.inputs.table.items() if key[0] != JOINT}
        for joint, angle in enumerate(wanted, 1):
            if joint not in hinged and abs(angle - usual[joint]) > 1e-7:
                table[JOINT, profile.keys[joint], 0] = (angle,)
        self.inputs.table = table
        for joint, section in hinged.items():
            section.hinge = wanted[joint - 1]

    @computed(
        SocketSpec(
            "Angles", "String", None, 'Each joint in degrees, left to right: "5, 5, 2.5" or "10x5 4x0"'
        )
    )
    def joint_list(self) -> str:
        return format_angles(self.joint_angles)

    @joint_list.setter
    def _set_joint_list(self, text: str) -> None:
        self.joint_angles = text

    @property
    def joint_faults(self) -> dict[int, str]:
        """Why joints can't be built, by their numbers from 1. Across a gap, a section is a structure of its own."""
        self._wall()
        profile, step, found = self.profile_surface(Amount=1.0).profile, self.joint_step, {}
        concave, convex = self.joint_limits
        for joint, (angle, gap) in enumerate(
            zip(profile.hinges.tolist(), profile.gaps.tolist(), strict=True), 1
        ):
            way, limit = ("concave", concave) if angle > 0 else ("convex", convex)
            if not gap and limit + _SLACK < min(abs(angle), LARGEST_JOINT):
                found[joint] = f"passes the cabinet's {way} limit of {math.degrees(limit):.3g}°"
            elif not gap and step and abs(math.remainder(angle, step)) > _SLACK:
                found[joint] = f"is not in the cabinet's steps of {math.degrees(step):.4g}°"
        return found

    def fit_arc(self, radius: float | str, arc_angle: float) -> None:
        """Gives the centre the buildable columns and joints that come nearest to this arc."""
        profile, radius = self._wall(), as_radius(radius)
        arc = abs(checked_number("Arc angle", arc_angle, -math.tau, math.tau))
        if not (radius and arc):
            raise CurvedScreenError("An arc needs a radius and an angle that aren't 0")
        ideal, step = self.joint_for(radius), self.joint_step
        limit = self.joint_limits[radius < 0] + _SLACK
        limit = limit // step * step if step else limit - _SLACK
        if not limit:
            raise CurvedScreenError(f"These cabinets can't curve {'inward' if radius > 0 else 'outward'}")
        ideal = math.copysign(min(abs(ideal), limit), ideal)
        if arc / abs(ideal) > MOST_COLUMNS:
            raise CurvedScreenError(f"That arc needs more than {MOST_COLUMNS:,} columns")
        joints, angles = nearest_joints(ideal, arc, step), self.joint_angles
        first, end = profile.starts[profile.centre : profile.centre + 2]
        self.update(
            {"columns": len(joints), "joint_angle": float(np.clip(max(joints, key=abs), -limit, limit))}
        )
        self.joint_angles = [*angles[:first], *joints[1:], *angles[end - 1 :]]

    @property
    def weight(self) -> float:
        """The weight in kilograms, without rigging."""
        return self.cabinet_count * self.cabinet_weight

    @property
    def column_weights(self) -> list[float]:
        return (self.present.sum(axis=0) * self.cabinet_weight).tolist()

    @property
    def power(self) -> tuple[float, float]:
        """The largest and the typical watts."""
        count, (largest, typical) = self.cabinet_count, self.cabinet_power
        return count * largest, count * typical

    def wall_warnings(self) -> list[str]:
        surface, faults, found = self.profile_surface(Amount=1.0), self.joint_faults, []
        for fault in dict.fromkeys(faults.values()):
            joints = [joint for joint, text in faults.items() if text == fault]
            angle = math.degrees(max(abs(surface.profile.hinges[np.array(joints) - 1])))
            others = f". Nor can {counted(len(joints) - 1, 'other')}" if len(joints) > 1 else ""
            found.append(f"Joint {joints[0]} can't be built: {angle:.5g}° {fault}{others}")
        (width, height), (columns, rows) = surface.size, self.grid
        if not np.allclose((width / columns, height / rows), self.cabinet_size, rtol=1e-4, atol=0):
            found.append(
                "The wall is scaled, so its cabinets have no real size: clear the scale, and add columns or rows"
            )
        if self.amount < 1 and any(surface.profile.hinges):
            found.append("Amount is under 1, so the joints are not the planned ones")
        if rows < self.rows:
            found.append(f"Only {rows} rows are shown: the wall has reached its limit of cabinets")
        return found
