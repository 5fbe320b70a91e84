"""Keeps a wall's size, curve and openings while it gets another cabinet."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..core.arrays import Array
from ..core.joints import resampled_joints
from ..core.profile import Profile
from ..core.segments import joint_angle
from .cabinets import WallView
from .sections import Wing, all_or_nothing


@contextmanager
def same_size(wall: WallView) -> Iterator[None]:
    """Afterwards gives the wall the columns and rows that come nearest to the size that it had."""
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
        wall.remove_cabinets(
            (column + 1, rows - row) for column, row in _holes(before, wall.profile_at_rest())
        )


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
