"""The pixel map and the list of cabinets."""

import csv
from pathlib import Path

import numpy as np

from ..core.errors import CurvedScreenError
from ..core.pixel_map import cabinet_name
from ..host.scene import metres_per_unit
from ..picture.generated import full_drawing, pixel_map
from ..screen.measures import Measures

_HEADER = (
    "number", "name", "column", "row", "pixel_x", "pixel_y", "pixel_width", "pixel_height",
    "x_m", "y_m", "z_m", "heading_degrees",
)  # fmt: skip


def write_pixel_map(screen: Measures, path: Path) -> None:
    path.write_bytes(full_drawing(screen).draw().png())


def write_cabinets(screen: Measures, path: Path) -> None:
    """Each cabinet's place is the centre of its face in the world. Heading 0 faces −Y, and 90 faces +X."""
    if not screen.is_wall:
        raise CurvedScreenError(f'"{screen.object.name}" has no cabinets: it is not an LED wall')
    surface, (columns, rows, across, down, _) = screen.surface(), pixel_map(screen)
    row_of, column_of = np.divmod(np.arange(columns * rows), columns)
    centres = np.stack([(column_of + 0.5) / columns, 1 - (row_of + 0.5) / rows], axis=1)
    normals = surface.normal_at(centres)
    headings = np.degrees(np.arctan2(normals[:, 0], -normals[:, 1]))
    # Adding 0 turns −0 into 0.
    places = np.column_stack([surface.point_at(centres) * metres_per_unit(), headings]).round(4) + 0.0
    wall = _as_text(screen.object.name)
    # The byte order mark tells Excel that names are UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(_HEADER)
        for index, place in enumerate(places.tolist()):
            row, column = divmod(index, columns)
            name = f"{wall} {cabinet_name(column + 1, row + 1)}"
            rectangle = (column * across, row * down, across, down)
            table.writerow([index + 1, name, column + 1, row + 1, *rectangle, *(f"{x:.4f}" for x in place)])


def _as_text(name: str) -> str:
    """No formula may start the cell, nor follow what a spreadsheet might take for a separator."""
    name = " ".join(name.replace(";", " ").split())
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
