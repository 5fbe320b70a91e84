"""Reads and writes the modifier of a screen or a wall, with the checks that span several inputs."""

import math
from collections.abc import Mapping
from typing import Any

from ..core.curve_views import parse_rating
from ..core.errors import CurvedScreenError, checked_number
from ..host.scene import metres_per_unit
from ..nodes.modifier import Inputs
from ..nodes.port import Stored
from .groups import screen_inputs
from .groups.screen_inputs import MOST_CABINETS, Read
from .groups.wall import WALL


def as_radius(value: Any) -> float:
    """A length, or a data sheet's rating such as "1000R"."""
    if isinstance(value, str):
        return parse_rating(value) / metres_per_unit()
    return checked_number("Radius", value)


def _check_cabinets(read: Read) -> None:
    columns = read("Columns") + sum(
        math.floor(read(f"{side} Width") / read("Cabinet Width") + 0.5) for side in screen_inputs.SIDES
    )
    if columns * read("Rows") > MOST_CABINETS:
        raise CurvedScreenError(
            f"A wall has at most {MOST_CABINETS:,} cabinets, not {columns * read('Rows'):,}"
        )


class ScreenInputs(Inputs):
    def check(self, values: Mapping[str, Stored]) -> None:
        if self.spec is WALL and any(name in ("Columns", "Rows") or "Width" in name for name in values):
            _check_cabinets({**self.clamped(), **values}.__getitem__)
