"""The list of cabinets."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..bake.export_copy import placement
from ..blender.context import metres_per_unit, sure
from ..blender.evaluation import showing
from ..blender.meshes import mesh_of
from ..core.arrays import transformed, unit
from ..core.atlas import uv_areas
from ..core.errors import CurvedScreenError
from ..core.joint_text import cabinet_name
from ..core.patch import as_built
from ..screen.measures import Measures
from ..screen.mesh_surface import triangles_of
from ..screen.model import display_faces, is_mesh_shaped

# For each heading, a value for each of a wall's cabinets.
Columns = Mapping[str, Sequence[object]]


def cabinet_columns(wall: Measures, *, in_place: bool) -> Columns:
    """Lists the cabinets. A place is the centre of a face. Heading 0 faces −Y, 90 faces +X; tilt 90 faces up."""
    built, surface, (across, down) = as_built(wall.profile_surface()), wall.surface(), wall.cabinet_pixels
    (row, column), grid = np.nonzero(built.present), built.present.shape[::-1]
    middle, beside = (
        built.orientation.flipped_uv(np.column_stack([(column + at) / grid[0], 1 - (row + 0.5) / grid[1]]))
        for at in (0.5, 0.75)
    )
    wanted, world = (np.array(placement(wall.object, each)) for each in (in_place, True))
    matrix = wanted @ np.linalg.inv(world)
    points, normals = surface.point_at(middle), surface.normal_at(middle) @ matrix[:3, :3].T
    rights = unit(surface.point_at(beside) - points) @ matrix[:3, :3].T
    # A ceiling faces no way round, so its heading is that of its rows.
    is_level = np.hypot(normals[:, 0], normals[:, 1]) < 1e-4
    along_rows = np.arctan2(rights[:, 1], rights[:, 0])
    headings = np.where(is_level, along_rows, np.arctan2(normals[:, 0], -normals[:, 1]))
    x, y, z = (transformed(points, matrix) * metres_per_unit()).T
    joints = np.r_[0, built.joints][column]
    columns, rows, count = (column + 1).tolist(), (row + 1).tolist(), len(points)
    return {
        "number": (row * grid[0] + column + 1).tolist(),
        "name": [f"{wall.object.name} {cabinet_name(*each)}" for each in zip(columns, rows, strict=True)],
        "column": columns,
        "row": rows,
        "pixel_x": (column * across).tolist(),
        "pixel_y": (row * down).tolist(),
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


def require_countable(walls: Sequence[Measures]) -> None:
    """Refuses a wall that shows other cabinets than it has, as one with an Array or under a mirror does."""
    objects = {wall.object for wall in walls}
    with showing(objects) as depsgraph:
        for instance in depsgraph.object_instances:
            if instance.is_instance and (obj := sure(instance.object).original) in objects:
                raise CurvedScreenError(
                    f'"{obj.name}" has mirrored or instanced copies, whose cabinets can\'t be counted: '
                    "duplicate the wall instead"
                )
        for wall in walls:
            if not wall.cabinet_count:
                raise CurvedScreenError(f'"{wall.object.name}" has no cabinets: put some back')
            if is_mesh_shaped(wall.object):
                mesh = mesh_of(wall.object.evaluated_get(depsgraph))
                uv = triangles_of(mesh, display_faces(mesh, wall.object)).uv.astype(float)
                if abs(np.abs(uv_areas(uv)).sum() - wall.present.mean()) > 0.5 / wall.present.size:
                    raise CurvedScreenError(
                        f'A modifier on "{wall.object.name}" adds or removes cabinets, which can\'t be counted: '
                        "change its columns and rows instead, or duplicate the wall"
                    )


def write_cabinets(wall: Measures, path: Path, in_place: bool) -> None:
    require_countable([wall])
    write_table([cabinet_columns(wall, in_place=in_place)], path)


def write_table(tables: Sequence[Columns], path: Path) -> None:
    """Writes tables with the same headings, one under the other."""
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
