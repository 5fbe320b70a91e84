"""The list of cabinets."""

import csv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..blender.context import metres_per_unit
from ..core.arrays import transformed
from ..core.pixel_map import cabinet_name
from ..core.surface import unit
from ..screen.measures import Measures
from .sheets import placement

# For each heading, a value for each of a wall's cabinets.
Columns = Mapping[str, Sequence[object]]


def cabinet_columns(wall: Measures, *, in_place: bool) -> Columns:
    """Lists the cabinets. A place is the centre of a face. Heading 0 faces −Y, 90 faces +X; tilt 90 faces up."""
    cabinets, surface, (across, down) = wall.cabinets, wall.surface(), wall.cabinet_pixels
    matrix = placement(wall, in_place) @ np.linalg.inv(placement(wall, in_place=True))
    points = surface.point_at(cabinets.uv)
    normals = surface.normal_at(cabinets.uv) @ matrix[:3, :3].T
    rights = (
        unit(surface.point_at(cabinets.uv + np.array([0.25 / wall.grid[0], 0])) - points) @ matrix[:3, :3].T
    )
    # A ceiling faces no way round, so its heading is that of its rows.
    is_level = np.hypot(normals[:, 0], normals[:, 1]) < 1e-4
    headings = np.where(
        is_level, np.arctan2(rights[:, 1], rights[:, 0]), np.arctan2(normals[:, 0], -normals[:, 1])
    )
    x, y, z = (transformed(points, matrix) * metres_per_unit()).T
    joints = np.r_[0, wall.profile_surface().profile.hinges][cabinets.column - 1]
    columns, rows, count = cabinets.column.tolist(), cabinets.row.tolist(), len(points)
    return {
        "number": cabinets.number.tolist(),
        "name": [f"{wall.object.name} {cabinet_name(*each)}" for each in zip(columns, rows, strict=True)],
        "column": columns,
        "row": rows,
        "pixel_x": ((cabinets.column - 1) * across).tolist(),
        "pixel_y": ((cabinets.row - 1) * down).tolist(),
        "pixel_width": [across] * count,
        "pixel_height": [down] * count,
        "x_m": x.tolist(),
        "y_m": y.tolist(),
        "z_m": z.tolist(),
        "heading_degrees": np.degrees(headings).tolist(),
        "tilt_degrees": np.degrees(np.arcsin(normals[:, 2].clip(-1, 1))).tolist(),
        "joint_degrees": np.degrees(joints).tolist(),
        "model": [wall.cabinet_model] * count,
    }


def write_cabinets(
    walls: Sequence[Measures],
    path: Path,
    in_place: bool,
    extra: Callable[[Measures], Columns] = lambda wall: {},
) -> None:
    tables = [{**cabinet_columns(wall, in_place=in_place), **extra(wall)} for wall in walls]
    # The byte order mark tells Excel that names are UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(tables[0])
        writer.writerows(map(_cell, row) for table in tables for row in zip(*table.values(), strict=True))


def _cell(value: object) -> object:
    """Formats a value. No formula may start a cell, nor follow what might be taken for a separator."""
    if isinstance(value, str):
        text = " ".join(value.replace(";", " ").split())
        return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
    # Adding 0 turns −0 into 0.
    return f"{round(value, 4) + 0.0:.4f}" if isinstance(value, float) else value
