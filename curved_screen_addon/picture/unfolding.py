"""The area that a picture is fitted to: the display, a rig with its gaps, or the panorama round a dome."""

import numpy as np

from ..core.arrays import Array
from ..core.fit import behind_gaps, equirectangular
from ..screen.measures import Measures
from .display import find_display


def is_panorama(screen: Measures) -> bool:
    display = find_display(screen.object) if screen.is_dome else None
    return bool(display and display.read("Projection"))


def _is_behind_gaps(screen: Measures) -> bool:
    display = find_display(screen.object) if screen.has_flat_state else None
    return bool(display and display.read("Behind Bezels"))


def picture_aspect(screen: Measures) -> float:
    if is_panorama(screen):
        return 2.0
    if _is_behind_gaps(screen):
        profile = screen.profile_surface().profile
        return screen.aspect * (1 + float(profile.gaps.sum()) / profile.total_width)
    return screen.aspect


def unfolded(screen: Measures, uv: Array) -> Array:
    """Maps (..., 2) points of the display into that area. Where it is the display, returns `uv` itself."""
    u, v = uv[..., 0], uv[..., 1]
    if is_panorama(screen):
        right, front = u - 0.5, 0.5 - v
        return np.stack(equirectangular(right, front, np.hypot(right, front), screen.aperture), axis=-1)
    if _is_behind_gaps(screen):
        profile = screen.profile_surface().profile
        before = np.r_[0, profile.gaps.cumsum()] / (profile.total_width + profile.gaps.sum())
        segment = profile.index_at(profile.low + u * profile.total_width)
        return np.stack([behind_gaps(u, before[segment], before[-1]), v], axis=-1)
    return uv
