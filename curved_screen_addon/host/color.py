"""From the file's working space to the colours that other programs expect."""

import numpy as np
from mathutils import Color

from ..core.arrays import Array


def to_rec709() -> Array:
    """Rows of linear colours times this have sRGB's primaries."""
    matrix = np.array([Color(each).from_scene_linear_to_rec709_linear()[:] for each in np.eye(3).tolist()])
    return np.eye(3) if np.allclose(matrix, np.eye(3), atol=1e-3) else matrix


def works_in_rec709() -> bool:
    return np.array_equal(to_rec709(), np.eye(3))


def srgb_bytes(linear: Array) -> Array:
    linear = linear.clip(0, 1)
    return (
        np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear) * 255 + 0.5
    ).astype(np.uint8)
