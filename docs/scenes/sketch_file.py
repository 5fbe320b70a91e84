"""Paints a butterfly with a mirror, and saves it as Open Brush would."""

import json
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_BRUSHES = {
    "paint": "f72ec0e7-a844-4e38-82e3-140c44772699",
    "icing": "2f212815-f4d3-c1a4-681a-feeaf9c6dc37",
    "light": "2241cd32-8ba2-48a5-9ee7-2caef7e9ed62",
}
_INK, _CREAM, _GOLD = (0.1, 0.08, 0.2), (1.0, 0.95, 0.82), (1.0, 0.7, 0.25)
# The wings lean towards the viewer, who looks along +Y.
_LEAN = np.radians(16)
_OUT, _FACING = np.array([np.cos(_LEAN), -np.sin(_LEAN), 0]), np.array([-np.sin(_LEAN), -np.cos(_LEAN), 0])
_UP = np.array([0, 0, 1.0])
_HEART = np.array([0, 0, 1.2])
_ALONG = np.linspace(0, 1, 24)


class Stroke(NamedTuple):
    """In metres and Blender's axes, with an sRGB colour."""

    brush: str
    color: Any
    width: float
    points: Any
    pressures: Any = 1.0
    is_mirrored: bool = True


class Wing(NamedTuple):
    degrees: tuple[float, float]
    reaches: tuple[float, ...]
    colors: tuple[tuple[float, float, float], ...]
    height: float

    def at(self, around: Any, out: Any, lift: float = 0) -> Any:
        """`around` runs from the wing's front edge to its back, and `out` from the body to the rim."""
        around, out = np.broadcast_arrays(around, out)
        rim = np.polynomial.Chebyshev.fit(np.linspace(0, 1, len(self.reaches)), self.reaches, 6)
        angle, reach = np.radians(np.interp(around, (0, 1), self.degrees) + 16 * (1 - out)), rim(around) * out
        flat = np.outer(0.02 + reach * np.cos(angle), _OUT) + np.outer(reach * np.sin(angle), _UP)
        return _HEART + flat + np.outer(self.height + lift + 0.08 * reach**2, _FACING)


_WINGS = (
    Wing(
        (-8, -80),
        (0.44, 0.53, 0.55, 0.56, 0.57, 0.52, 0.36),
        ((0.35, 0.12, 0.6), (0.85, 0.15, 0.5), (1.0, 0.42, 0.2), (1.0, 0.78, 0.25)),
        -0.03,
    ),
    Wing(
        (48, -8),
        (0.62, 0.8, 0.78, 0.7, 0.64, 0.6, 0.52),
        ((0.3, 0.14, 0.66), (0.1, 0.36, 0.92), (0.05, 0.7, 0.95), (0.5, 0.97, 0.88)),
        0.0,
    ),
)


def write_sketch(path: str | Path) -> None:
    records = []
    for number, stroke in enumerate([*_body(), *(each for wing in _WINGS for each in _wing(wing)), *_dust()]):
        records += [_record(stroke, number, is_copy) for is_copy in range(1 + stroke.is_mirrored)]
    with Path(path).open("wb") as file:
        file.write(struct.pack("<4sHH8x", b"tilT", 16, 1))
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("metadata.json", json.dumps({"BrushIndex": list(_BRUSHES.values())}))
            header = struct.pack("<IiiIi", 0xC576A5CD, 5, 0, 0, len(records))
            archive.writestr("data.sketch", header + b"".join(records))


def _body() -> Iterator[Stroke]:
    for top, bottom, width in ((0.17, 0.09, 0.075), (0.11, -0.07, 0.085), (-0.03, -0.36, 0.065)):
        points = _HEART + np.outer(np.linspace(top, bottom, 24), _UP) + (0, -0.03, 0)
        # Pressure acts with a lag, so a round shape is made of short strokes of their own width.
        for index in range(23):
            girth = width * np.sin(np.pi * (index + 0.5) / 23) ** 0.5
            color = _GOLD if top < 0 and index % 4 == 3 else _INK
            yield Stroke("icing", color, girth, points[index : index + 2], is_mirrored=False)
    curl = np.linspace(0, 1, 60)
    heading = np.radians(82) - 0.5 * curl - 8 * curl**7
    steps = np.column_stack([np.cos(heading), np.full(60, -0.2), np.sin(heading)]) * 0.0075
    yield Stroke("icing", _GOLD, 0.008, np.add(_HEART, (0.012, -0.03, 0.15)) + np.cumsum(steps, axis=0))


def _wing(wing: Wing) -> Iterator[Stroke]:
    random = np.random.default_rng(1)
    for band, out in enumerate(np.linspace(0.96, 0.3, 7)):
        count = int(34 * out)
        for index, around in enumerate((np.arange(count) + 0.5) / count):
            tone = np.clip(1.15 * out - 0.15 + random.normal(0, 0.045), 0, 1)
            color = [np.interp(tone, np.linspace(0, 1, 4), part) for part in np.transpose(wing.colors)]
            start = out - 0.28 if out > 0.31 else 0.02
            points = wing.at(around, np.linspace(start, out + random.normal(0, 0.015), 24), 0.002 * band)
            points += _FACING * 0.0006 * (index % 3)
            yield Stroke("paint", color, 0.034, points, np.clip(2.6 * (1 - _ALONG) - 0.6, 0, 1))
    around = np.linspace(0, 1, 60)
    swell = np.clip(8 * around, 0, 1) * np.clip(8 * (1 - around) - 1, 0, 1)
    yield Stroke("paint", _INK, 0.07, wing.at(around, 1 - 0.03 * swell, 0.004), swell)
    yield Stroke("icing", _GOLD, 0.008, wing.at(around, 1.03, 0.006))
    for vein in np.linspace(0, 1, 7):
        points = wing.at(vein, _ALONG * (1.03 if vein in (0, 1) else 0.96), 0.016 * (1 - _ALONG) + 0.005)
        yield Stroke("icing", _GOLD if vein in (0, 1) else _INK, 0.008, points)
    for spot in (np.arange(12) + 0.5) / 12:
        ring = 2 * np.pi * _ALONG
        points = wing.at(spot, 0.975, 0.009) + 0.006 * (
            np.outer(np.cos(ring), _OUT) + np.outer(np.sin(ring), _UP)
        )
        yield Stroke("icing", _CREAM, 0.011, points)


def _dust() -> Iterator[Stroke]:
    turn = np.linspace(0, 1, 80)
    for spread, color in ((0.5, _GOLD), (0.75, (1.0, 0.4, 0.6)), (1.0, (0.3, 0.8, 1.0))):
        heading = np.radians(-85) + 1.9 * spread * turn + 7 * turn**6
        steps = (
            np.column_stack([np.cos(heading), np.full(80, 0.2), np.sin(heading)]) * 0.0065 * (0.6 + spread)
        )
        points = np.add(_HEART, (0.02, 0.06, -0.36)) + np.cumsum(steps, axis=0)
        yield Stroke("light", color, 0.022, points, 1 - turn**2)


def _record(stroke: Stroke, number: int, is_copy: int) -> bytes:
    """Unity's axes are (−x, z, −y) of Blender's, in decimetres. The controller points square at the wing."""
    side = -1 if is_copy else 1
    points = np.zeros(
        len(stroke.points), [("at", "<3f4"), ("turn", "<4f4"), ("pressure", "<f4"), ("ms", "<u4")]
    )
    points["at"] = stroke.points[:, [0, 2, 1]] * (-10 * side, 10, -10)
    points["turn"] = (0, side * np.sin(_LEAN / 2), 0, np.cos(_LEAN / 2))
    points["pressure"] = stroke.pressures
    points["ms"] = 1000 * (number + 1) + 10 * np.arange(len(points))
    brush = list(_BRUSHES).index(stroke.brush)
    head = struct.pack("<i5fIII", brush, *stroke.color, 1, 10 * stroke.width, 1, 3, 2 * is_copy)
    return head + struct.pack("<i", len(points)) + points.tobytes()
