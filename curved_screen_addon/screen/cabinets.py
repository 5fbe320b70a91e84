"""A wall cabinet by cabinet: its joints, its holes and its totals, and a change to another cabinet."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ..blender.checks import require_editable
from ..blender.ui import counted
from ..core.arrays import Array
from ..core.errors import Angle, CurvedScreenError, Length, checked_count, checked_number, checked_numbers
from ..core.joint_text import format_angles, parse_angles
from ..core.joints import exact_joints, nearest_joints, resampled_joints
from ..core.profile import Profile
from ..core.segments import LARGEST_JOINT, MOST_COLUMNS, joint_angle
from ..nodes.setting import computed
from ..nodes.socket_spec import SocketSpec
from .groups.inputs import LARGEST_HINGE
from .groups.profile import JOINT, MISSING
from .model import ScreenModel, as_radius
from .sections import Wing, all_or_nothing, sections_of
from .table import read_table, write_table

# A joint this near to a step or a limit, in radians, is on it.
_SLACK = 2e-5
_ANGLES = SocketSpec(
    "Angles", "String", None, 'Each joint in degrees, left to right: "5, 5, 2.5" or "10x5 4x0"'
)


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
            raise CurvedScreenError(f'"{self.object.name}" needs at least one cabinet')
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
                    f'"{self.object.name}" has {profile.starts[-1]} columns and {profile.rows} rows'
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
            raise CurvedScreenError(
                f'"{self.object.name}" has {count} joints, and the list has {len(given)} angles'
            )
        sections = [section for section in sections_of(self) if section.columns]
        outer = [section for section in sections if section.number]
        hinged = dict(zip(profile.starts[1:-1].tolist(), outer, strict=True))
        limits = (LARGEST_HINGE if joint in hinged else LARGEST_JOINT for joint in range(1, count + 1))
        wanted = [
            checked_number(f'Joint {joint} of "{self.object.name}"', angle, -limit, limit, Angle)
            for joint, (angle, limit) in enumerate(zip(given, limits, strict=True), 1)
        ]
        require_editable(self.object)
        of_sections = np.array([joint_angle(section.k, profile.cabinet) for section in profile.sections])
        usual = np.repeat(of_sections, np.diff(profile.starts))
        table = {key: row for key, row in self.inputs.table.items() if key[0] != JOINT}
        for joint, angle in enumerate(wanted, 1):
            if joint not in hinged and abs(angle - usual[joint]) > 1e-7:
                table[JOINT, profile.keys[joint], 0] = (angle,)
        self.inputs.table = table
        for joint, section in hinged.items():
            section.hinge = wanted[joint - 1]

    @computed(_ANGLES)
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
        joints = zip(profile.hinges.tolist(), profile.gaps.tolist(), strict=True)
        for joint, (angle, gap) in enumerate(joints, 1):
            way, limit = ("concave", concave) if angle > 0 else ("convex", convex)
            if not gap and limit + _SLACK < min(abs(angle), LARGEST_JOINT):
                found[joint] = f"passes the cabinet's {way} limit of {Angle(limit)}"
            elif not gap and step and abs(math.remainder(angle, step)) > _SLACK:
                found[joint] = f"is not in the cabinet's steps of {Angle(step)}"
        return found

    def fit_arc(self, radius: float | str, arc_angle: float) -> None:
        """Gives the centre the buildable columns and joints that come nearest to this arc."""
        profile, radius = self._wall(), as_radius(radius)
        arc = abs(checked_number("Arc angle", arc_angle, -math.tau, math.tau, Angle))
        if not (radius and arc):
            raise CurvedScreenError("An arc needs a radius and an angle that aren't 0")
        ideal, step = self.joint_for(radius), self.joint_step
        limit = self.joint_limits[radius < 0] + _SLACK
        limit = limit // step * step if step else limit - _SLACK
        if not limit:
            curve, sign = ("concave", "negative") if radius > 0 else ("convex", "positive")
            raise CurvedScreenError(
                f'The cabinets of "{self.object.name}" make no {curve} joint: try a {sign} radius'
            )
        ideal = min(abs(ideal), limit)
        if arc / ideal > MOST_COLUMNS:
            raise CurvedScreenError(
                f'For that arc, "{self.object.name}" would need more than {MOST_COLUMNS:,} columns'
            )
        angles, way = self.joint_angles, math.copysign(1, radius)
        first, end = profile.starts[profile.centre : profile.centre + 2]
        left, right = angles[:first], angles[end - 1 :]
        if math.tau - arc < ideal / 2 and (ring := exact_joints(ideal, math.tau, step, limit)):
            # The largest is the joint between the ends, so that the others span no more than 360°.
            joints = np.roll(ring, -int(np.argmax(ring))).tolist()
        elif abs(arc - math.pi) < 1e-3:
            # Legs are parallel if the wall turns by 180° between them. A sharp hinge is no part of the curve.
            hinges = sum(way * hinge for hinge in (*left[-1:], *right[:1]) if 0 < way * hinge < 2 * ideal)
            half = exact_joints(ideal, math.pi - hinges, step, limit) if hinges < math.pi / 2 else []
            joints = [half[0], *half] if half else nearest_joints(ideal, arc, step)
        else:
            joints = nearest_joints(ideal, arc, step)
        with all_or_nothing(self):
            self.update({"columns": len(joints), "joint_angle": way * min(max(joints), limit)})
            self.joint_angles = [*left, *(way * joint for joint in joints[1:]), *right]

    @property
    def joint_summary(self) -> str:
        """Says how the centre is built, and where that leaves the wall's ends."""
        profile = self._wall()
        first, end = profile.starts[profile.centre : profile.centre + 2]
        angles = sorted(set(profile.hinges[first : end - 1].round(6).tolist()), key=abs) or [0.0]
        extremes = dict.fromkeys(f"{Angle(angles[index])}" for index in (0, -1))
        joints = (" and " if len(angles) == 2 else " to ").join(extremes)
        curve = f", on a radius of {Length(self.radius)}" if self.radius else ""
        turn = abs(float(profile.hinges.sum()))
        ends = [np.array(profile.place((x, 0.0, 0.0))) for x in profile.edges[[0, -1]]]
        if np.linalg.norm(ends[1] - ends[0]) < profile.cabinet / 500:
            outcome = "The ring closes"
        elif abs(turn - math.pi) < 1e-4:
            outcome = "The ends are parallel"
        else:
            outcome = f"The ends turn by {Angle(turn)}"
        return f"{counted(self.columns, 'column')} with joints of {joints}{curve}. {outcome}."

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
            angle = Angle(max(abs(surface.profile.hinges[np.array(joints) - 1])))
            others = f". Nor can {counted(len(joints) - 1, 'other')}" if len(joints) > 1 else ""
            found.append(f"Joint {joints[0]} can't be built: {angle} {fault}{others}")
        (width, height), (columns, rows) = surface.size, self.grid
        if not np.allclose((width / columns, height / rows), self.cabinet_size, rtol=1e-4, atol=0):
            found.append(
                "The wall is scaled, so its cabinets have no real size: clear the scale, and add columns or rows"
            )
        if self.amount < 1 and any(surface.profile.hinges):
            found.append("Amount is under 1, so the joints are not the planned ones")
        if not surface.profile.present.any():
            found.append("Every cabinet is missing: put some back, or add columns or rows")
        if rows < self.rows:
            found.append(f"Only {rows} rows are shown: the wall has reached its limit of cabinets")
        return found


@contextmanager
def same_size(wall: WallView) -> Iterator[None]:
    """Afterwards gives the wall the columns, rows, joints and holes that come nearest to what it was."""
    before = wall.profile_at_rest()
    with all_or_nothing(wall):
        yield
        width, height = wall.cabinet_size
        counts = [max(round(float(section.width) / width), 1) for section in before.sections]
        rows = max(round(before.height / height), 1)
        if (counts, rows) == (np.diff(before.starts).tolist(), before.rows):
            return
        wall.restore_cabinets()
        wall.rows = rows
        _set_columns(wall, before, counts)
        holes = _holes(before, wall.profile_at_rest())
        wall.remove_cabinets((column + 1, rows - row) for column, row in holes)


def _set_columns(wall: WallView, before: Profile, counts: list[int]) -> None:
    """Shares each section's turn among its new joints. The hinges between sections stay."""
    angles: list[float] = []
    for index, count in enumerate(counts):
        first, end = before.starts[index : index + 2]
        usual = float(joint_angle(before.sections[index].k, before.cabinet))
        section = Wing(wall, before.numbers[index])
        section.update({"columns": count, "joint_angle": usual * (end - first) / count})
        angles += resampled_joints(before.hinges[first : end - 1].tolist() or [usual], end - first, count)
        angles += before.hinges[end - 1 : end].tolist()
    wall.joint_angles = angles


def _holes(before: Profile, after: Profile) -> list[list[int]]:
    """Lists the new cabinets whose middles lie in an opening. An opening that has none gets the nearest."""
    is_hole = ~before.present[np.ix_(*_under(after, before))]
    columns, rows = _under(before, after)
    for old_column, old_row in np.argwhere(~before.present):
        column, row = columns[old_column], rows[old_row]
        if not is_hole[max(column - 1, 0) : column + 2, max(row - 1, 0) : row + 2].any():
            is_hole[column, row] = True
    return np.argwhere(is_hole).tolist()


def _under(wall: Profile, other: Profile) -> tuple[Array, Array]:
    """Returns the other wall's column and row at the middle of each of this one's, by section and from the floor."""
    columns = np.interp(np.arange(wall.starts[-1]) + 0.5, wall.starts, other.starts)
    rows = (np.arange(wall.rows) + 0.5) * wall.height / wall.rows * other.rows / other.height
    return columns.astype(int), np.minimum(rows.astype(int), other.rows - 1)
