"""Where a point of the display lies in its picture. Computes on arrays, and emits a material's nodes on sockets."""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Value

# Powers, so that one formula serves all three: 1 shrinks the picture until it fits, −1 grows it until it fills.
FITS = {"FIT": 1, "FILL": -1, "STRETCH": 0}
LEAST_CROP = 1e-4
# The display's far edge belongs to the last tile, and a picture's edge to the picture.
_EDGE = 1e-6


def place_in_crop(
    along: Value, tiling: Value, offset: Value, zoom: Value, low: Value, high: Value
) -> tuple[Value, Value]:
    """Returns the coordinate in the picture, and how far that is beyond the crop: above 0 on a black bar."""
    tile = np.floor(np.minimum(np.maximum(along, _EDGE), 1 - _EDGE) * tiling + offset)
    centred = (along * tiling + (offset - 0.5) - tile) * zoom
    return (low + high) * 0.5 + centred * (high - low), np.abs(centred) - (0.5 + _EDGE)


class Axis(NamedTuple):
    """The mapping along u or v. One tile spans `zoom` times the crop, which runs from `low` to `high`."""

    tiling: Value
    offset: Value
    zoom: Value
    low: Value
    high: Value

    def place(self, along: Value) -> tuple[Value, Value]:
        return place_in_crop(along, *self)

    @property
    def is_identity(self) -> bool:
        return all(np.abs(own - plain) < _EDGE for own, plain in zip(self, (1, 0, 1, 0, 1), strict=True))


def turned_back(u: Value, v: Value, degrees: Value) -> tuple[Value, Value]:
    """Returns where a point was before its square was turned clockwise, by a multiple of 90°."""
    cosine, sine = np.rint(np.cos(degrees * (math.pi / 180))), np.rint(np.sin(degrees * (math.pi / 180)))
    return (u - 0.5) * cosine - (v - 0.5) * sine + 0.5, (u - 0.5) * sine + (v - 0.5) * cosine + 0.5


class Mapping(NamedTuple):
    """How a picture lies on a display. `crop` is left, bottom, right and top.

    A picture whose `size` is 0 has the display's own shape.
    These are all of the upright picture, which its file gives after `stored`: a flip in u, then a clockwise turn.
    """

    fit: Value
    size: tuple[Value, Value]
    crop: tuple[Value, Value, Value, Value]
    tiling: tuple[Value, Value]
    offset: tuple[Value, Value]
    turn: Value = 0.0
    pixel_aspect: Value = 1.0
    stored: tuple[Value, Value] = (0.0, 0.0)

    def upright(self, aspect: Value) -> Value:
        """Turns an aspect of the display into one of the picture, or the other way round."""
        return np.maximum(aspect, _EDGE) ** np.rint(np.cos(self.turn * (math.pi / 90)))

    def in_picture(self, u: Value, v: Value, display_aspect: Value) -> tuple[Value, Value, Value]:
        """Maps a point of the display into the upright picture. The third value is above 0 on a black bar."""
        across, up = self.axes(display_aspect)
        u, v = turned_back(u, v, self.turn)
        (u, beside), (v, above) = across.place(u), up.place(v)
        return u, v, np.maximum(beside, above)

    def in_file(self, u: Value, v: Value) -> tuple[Value, Value]:
        """Maps a point from the upright picture to the image as Blender holds it."""
        u, v = turned_back(u, v, self.stored[1])
        return u * (1 - 2 * self.stored[0]) + self.stored[0], v

    @property
    def is_turned(self) -> bool:
        return any((self.turn, *self.stored))

    def spans(self) -> tuple[Value, Value]:
        left, bottom, right, top = self.crop
        return np.maximum(right - left, LEAST_CROP), np.maximum(top - bottom, LEAST_CROP)

    def wider(self, display_aspect: Value) -> Value:
        """Returns the aspect of the cropped and tiled picture over that of an upright display."""
        (width, height), (across, up) = self.size, self.spans()
        whole = width * self.pixel_aspect / np.maximum(height, 1) / display_aspect + (1 - np.sign(width))
        columns, rows = (np.maximum(np.abs(count), _EDGE) for count in self.tiling)
        return whole * (across * columns / (up * rows))

    def axes(self, display_aspect: Value) -> tuple[Axis, Axis]:
        wider = self.wider(self.upright(display_aspect))
        zooms = (np.maximum(ratio**self.fit, 1) ** self.fit for ratio in (1 / wider, wider))
        starts, spans = self.crop[:2], self.spans()
        across, up = map(Axis, self.tiling, self.offset, zooms, starts, map(operator.add, starts, spans))
        return across, up


def behind_gaps(u: Value, gaps_before: Value, gaps: Value) -> Value:
    """Returns where a point of a rig lies across its displays and gaps. The gaps are shares of that width."""
    return u * (1 - gaps) + gaps_before


def equirectangular(right: Value, front: Value, reach: Value, aperture: Value) -> tuple[Value, Value]:
    """Maps a dome master to a panorama with the front in its middle and the zenith along its top.

    The point lies `reach` from the master's middle: that far to the right, and that far toward the bottom.
    """
    return 0.5 + np.arctan2(right, front) / math.tau, 1 - reach * (aperture / math.pi)


def real_pixel(along: Value, pixels: Value, gap: Value) -> tuple[Value, Value]:
    """Returns the centre of the pixel at a coordinate, and the light there: none in a gap, and 1 on average."""
    centre = (np.minimum(np.floor(along * pixels), pixels - 1) + 0.5) / pixels
    is_lit = np.ceil(np.maximum((1 - gap) * 0.5 + _EDGE - np.abs(along - centre) * pixels, 0))
    return centre, is_lit / (1 - gap)


def _power(value: Value, exponent: Value) -> Value:
    return np.maximum(value, 0.0) ** exponent


def video_color(
    value: Value, alpha: Value, is_deep: Value = 1.0, power: Callable[[Value, Value], Value] = _power
) -> Value:
    """Restores a deep video's straight colours, which Blender divides by their alpha while it decodes sRGB."""
    gamma = 1 + 1.4 * is_deep
    lifted = power(value, 1 / gamma) * alpha ** (1 - 1 / gamma)
    return power(lifted + (1 - alpha) * (0.055 / 1.055 * is_deep), gamma)
