"""One stored value: its name, default and limits, and how it is checked."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ..core.errors import (
    Angle,
    CurvedScreenError,
    Length,
    Number,
    checked_choice,
    checked_count,
    checked_flag,
    checked_number,
    checked_numbers,
)

# Whatever a socket or a property holds: its `SocketSpec.kind` says which type.
Stored = Any


class Choice(NamedTuple):
    """One item of a setting's menu. A file stores its `number`, or else its place, unless the socket is a menu."""

    name: str
    label: str
    description: str = ""
    number: int | None = None


class SocketSpec(NamedTuple):
    """An input or output of a node group, or a stored property.

    `kind` is what follows "NodeSocket" in its type's name, or "Flag" for True and False in a float socket.
    `ui_options` holds `bpy.props` arguments for its field, such as `soft_max`, `step` and `precision`.
    `earlier` is what files from before the socket get, if the default would change them.
    Files and code know it by `name`, and users see `label`, if it has one. It is shown in front of the input `before`.
    """

    name: str
    kind: str = "Float"
    default: Stored = None
    description: str = ""
    low: float = -math.inf
    high: float = math.inf
    subtype: str = ""
    panel: str = ""
    choices: tuple[Choice, ...] = ()
    ui_options: Mapping[str, object] = MappingProxyType({})
    earlier: Stored = None
    label: str = ""
    before: str = ""

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def fallback(self) -> Stored:
        return self.default if self.earlier is None else self.earlier

    @property
    def numbers(self) -> dict[str, int]:
        return {
            each.name: place if each.number is None else each.number
            for place, each in enumerate(self.choices)
        }

    @property
    def items(self) -> list[tuple[str, str, str, int]]:
        """Lists the choices as Blender's enums take them."""
        return [(*each[:3], self.numbers[each.name]) for each in self.choices]

    @property
    def limits(self) -> dict[str, float]:
        """Returns the finite limits, as `min` and `max`."""
        ends = {"min": self.low, "max": self.high}.items()
        return {
            end: int(limit) if self.kind == "Int" else limit for end, limit in ends if math.isfinite(limit)
        }

    def checked(self, value: object) -> Stored:
        if self.choices:
            return checked_choice(self.title, value, tuple(self.numbers))
        if self.kind in ("Bool", "Flag"):
            return checked_flag(self.title, value)
        if self.kind == "String" and not isinstance(value, str):
            raise CurvedScreenError(f"{self.title} must be text, not {value!r}")
        if self.kind == "Color":
            parts = checked_numbers(self.title, value, 3, 4)
            return tuple(checked_number(self.title, part, 0, 1e6) for part in parts)[:3]
        if self.kind == "Int":
            return checked_count(self.title, value, self.low, self.high)
        if self.kind == "Float":
            unit = {"ANGLE": Angle, "DISTANCE": Length}.get(self.subtype, Number)
            return checked_number(self.title, value, self.low, self.high, unit)
        return value

    def encode(self, value: Stored) -> Stored:
        """Turns what scripts see into what Blender holds."""
        if self.kind == "Menu":
            return next(each.label for each in self.choices if each.name == value)
        if self.choices:
            return self.numbers[value]
        if self.kind == "Color":
            return (*value[:3], 1.0)
        return float(value) if self.kind == "Flag" else value

    def decode(self, stored: Stored) -> Stored:
        if self.kind == "Menu":
            return next((each.name for each in self.choices if each.label == stored), self.default)
        if self.choices:
            numbers = self.numbers
            return min(numbers, key=lambda name: abs(numbers[name] - stored))
        if self.kind == "Color":
            return tuple(stored[:3])
        return stored > 0.5 if self.kind in ("Bool", "Flag") else stored

    def clamped(self, value: Stored) -> Stored:
        """Returns a value as the nodes take it. A range about zero (a radius, an angle) holds no harmful value."""
        return min(max(value, self.low), self.high) if self.low >= 0 else value


GEOMETRY = SocketSpec("Geometry", "Geometry")
