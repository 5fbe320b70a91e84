"""Where a point of the display lies in its picture. Computes on arrays, and emits a material's nodes on sockets."""

from typing import NamedTuple

import numpy as np

from .arrays import Value

# Powers, so that one formula serves all three: 1 shrinks the picture until it fits, −1 grows it until it fills.
FITS = {"FIT": 1, "FILL": -1, "STRETCH": 0}
LEAST_CROP = 1e-4
# The display's far edge belongs to the last tile, and a picture's edge to the picture.
_EDGE = 1e-6


class Axis(NamedTuple):
    """The mapping along u or v. One tile spans `zoom` times the crop, which runs from `low` to `high`."""

    tiling: Value
    offset: Value
    zoom: Value
    low: Value
    high: Value

    def place(self, along: Value) -> tuple[Value, Value]:
        """The coordinate in the picture, and how far that is beyond the crop: above 0 on a black bar."""
        tile = np.floor(np.clip(along, _EDGE, 1 - _EDGE) * self.tiling + self.offset)
        centred = (along * self.tiling + (self.offset - 0.5) - tile) * self.zoom
        return (self.low + self.high) * 0.5 + centred * (self.high - self.low), np.abs(centred) - (
            0.5 + _EDGE
        )

    @property
    def is_identity(self) -> bool:
        return all(np.abs(own - plain) < _EDGE for own, plain in zip(self, (1, 0, 1, 0, 1), strict=True))


class Mapping(NamedTuple):
    """`crop` is left, bottom, right and top. A picture whose `size` is 0 has the display's own shape."""

    fit: Value
    size: tuple[Value, Value]
    crop: tuple[Value, Value, Value, Value]
    tiling: tuple[Value, Value]
    offset: tuple[Value, Value]

    def spans(self) -> tuple[Value, Value]:
        left, bottom, right, top = self.crop
        return np.maximum(right - left, LEAST_CROP), np.maximum(top - bottom, LEAST_CROP)

    def aspect(self, display_aspect: Value) -> Value:
        """Width over height of the display that the cropped and tiled picture would just fill."""
        (width, height), (across, up) = self.size, self.spans()
        whole = width / np.maximum(height, 1) + (1 - np.sign(width)) * display_aspect
        columns, rows = (np.maximum(np.abs(count), _EDGE) for count in self.tiling)
        return whole * across * columns / (up * rows)

    def axes(self, display_aspect: Value) -> tuple[Axis, Axis]:
        display_aspect = np.maximum(display_aspect, _EDGE)
        wider = self.aspect(display_aspect) / display_aspect
        zooms = (np.maximum(ratio**self.fit, 1) ** self.fit for ratio in (1 / wider, wider))
        across, up = (
            Axis(tiling, offset, zoom, low, low + span)
            for tiling, offset, zoom, low, span in zip(
                self.tiling, self.offset, zooms, self.crop[:2], self.spans(), strict=True
            )
        )
        return across, up


def real_pixel(along: Value, pixels: Value, gap: Value) -> tuple[Value, Value]:
    """The centre of the pixel at a coordinate, and the light there: none in a gap, and 1 on average."""
    centre = (np.minimum(np.floor(along * pixels), pixels - 1) + 0.5) / pixels
    is_lit = np.maximum(np.sign((1 - gap) * 0.5 + _EDGE - np.abs(along - centre) * pixels), 0)
    return centre, is_lit / (1 - gap)
