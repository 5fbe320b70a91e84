"""What an instance takes from its instancer, and not from the object that it shows."""

from operator import attrgetter
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object

from ..blender.context import RENDER_SETTINGS, sure
from ..blender.drivers import DriverSource, drive
from ..blender.meshes import read
from ..blender.versions import fcurves
from .settings import ROLE

_SWITCHES = tuple(name for name in RENDER_SETTINGS if name != "pass_index")
_READ_SWITCHES = attrgetter(*_SWITCHES)
_NAMES = {"color", *RENDER_SETTINGS}


class Look(NamedTuple):
    """An object's colour and render switches. Sources share their copies' empties only if these are the same."""

    switches: tuple[bool, ...]
    color: tuple[float, ...] = (1, 1, 1, 1)
    pass_index: int = 0
    # A source whose look is animated. Its copies follow it by drivers.
    animated: Object | None = None

    @classmethod
    def of(cls, obj: Object) -> "Look":
        animated = obj if _animated_paths(obj) else None
        return cls(_READ_SWITCHES(obj), tuple(obj.color), obj.pass_index, animated)  # type: ignore[arg-type]

    def give(self, copy: Object) -> None:
        wanted = _animated_paths(self.animated) if self.animated else set()
        drivers = copy.animation_data.drivers if copy.animation_data else ()
        present = {
            (d.data_path, d.array_index, d.driver.variables[0].targets[0].id) for d in drivers if d.driver
        }
        if present != {(*each, self.animated) for each in wanted}:
            copy.animation_data_clear()
            for name, index in sorted(wanted):
                path, part = (f"color[{index}]", index) if name == "color" else (name, -1)
                drive(copy, name, "", part, value=DriverSource(sure(self.animated), path))
        if (_READ_SWITCHES(copy), tuple(copy.color), copy.pass_index) != self[:3]:  # type: ignore[arg-type]
            copy.color, copy.pass_index = self.color, self.pass_index  # type: ignore[assignment]
            for name, value in zip(_SWITCHES, self.switches, strict=True):
                if getattr(copy, name) != value:
                    setattr(copy, name, value)


def holders() -> list[Collection]:
    """Lists the few collections that together hold every source."""
    return [each for each in bpy.data.collections if each.get(ROLE) in ("holder", "store")]


def fingerprint() -> bytes:
    """Packs the look of every source. Blender doesn't say which property an update was for."""
    columns = []
    for objects in (each.objects for each in holders()):
        columns += [read(objects, "color", 4), read(objects, "pass_index", dtype=np.int32)]
        columns += [read(objects, name, dtype=bool) for name in _SWITCHES]
    return b"".join(each.tobytes() for each in columns)


def _animated_paths(obj: Object) -> set[tuple[str, int]]:
    if not (animation := obj.animation_data):
        return set()
    curves = (*fcurves(obj), *animation.drivers)
    return {(curve.data_path, curve.array_index) for curve in curves if curve.data_path in _NAMES}
