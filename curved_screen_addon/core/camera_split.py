"""The perspective views that hold all that an eye sees through a display, and their warp into its own picture.

Pictures are (rows, columns, RGBA), bottom row first.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array, unit
from .surface import Surface

# The tangent of the widest angle from a view's axis. Past it, the rim takes too many of the pixels.
_WIDEST = math.tan(math.radians(60))
# Neighbouring views fade into each other over this difference of cosines, which is about 4°.
_FADE = 0.05
# A view's pixels for each of the picture's, along a side. It makes up for filtering twice.
OVERSAMPLING = 1.4
_MOST_SIDE, _MOST_AREA, _MOST_FAN = 16_384, 48_000_000, 12
# A display that is seen edge-on would ask for any number of pixels.
_MOST_GROWTH = 24
_MARGIN, _BATCH = 4, 16_384
# One infinite pixel would spoil every sum that comes after it.
_BRIGHTEST = 1e7


class CameraView(NamedTuple):
    """One perspective view. The rows of `axes` are right, up and ahead.

    `corner` is the lower left of the film at distance 1.
    """

    axes: Array
    corner: Array
    density: float
    size: tuple[int, int]


def pixel_rays(surface: Surface, eye: Array, rows: Array, columns: Array) -> Array:
    """Returns the eye's rays through pixels, counted from the lower left. They are NaN where a mesh has none."""
    width, height = surface.resolution
    return surface.points(columns[None, :] / width, rows[:, None] / height) - eye


def bands(surface: Surface) -> Iterator[tuple[slice, Array, Array]]:
    """Yields the picture a few rows at a time: their slice, and the centres of their rows and columns."""
    width, height = surface.resolution
    step = max(1, _BATCH // width)
    for first in range(0, height, step):
        last = min(first + step, height)
        yield slice(first, last), np.arange(first, last) + 0.5, np.arange(width) + 0.5


def footprints(surface: Surface, eye: Array, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    """Returns each pixel's ray, and how it changes from one pixel to the next, across and up."""
    # So short a step doesn't cross the gap beside a wing.
    step = 1e-4
    rays = pixel_rays(surface, eye, rows, columns)
    across = pixel_rays(surface, eye, rows, columns + step) - rays
    return rays, across / step, (pixel_rays(surface, eye, rows + step, columns) - rays) / step


def on_film(axes: Array, rays: Array) -> Array:
    local = rays @ axes.T
    return local[..., :2] / local[..., 2:].clip(1e-30)


def film_steps(axes: Array, rays: Array, steps: Array) -> Array:
    """Returns how far small changes of the rays move them on the film."""
    moved = steps @ axes.T
    return (moved[:, :2] - on_film(axes, rays) * moved[:, 2:]) / (rays @ axes[2])[:, None]


def shares(all_axes: list[Array], rays: Array) -> Array:
    """Returns each view's share of each ray's colour. They add up to 1, or to 0 for a ray that is NaN."""
    cosines = np.tensordot([axes[2] for axes in all_axes], unit(rays), (1, -1))
    weights = (1 + (cosines - cosines.max(axis=0)) / _FADE).clip(0) ** 2
    return np.nan_to_num(weights / weights.sum(axis=0))


def facing(surface: Surface, eye: Array) -> Array:
    """Returns the upright axes that look at the middle of what the eye sees of the display."""
    return next(_fans(surface.point_at(surface.samples(65, 33)) - eye, surface.upright))[0]


def plan_views(surface: Surface, eye: Array) -> list[CameraView]:
    """Chooses as few views as the angle needs, each cropped to its part and as dense as its finest pixels."""
    width, height = surface.resolution
    rows, columns = np.linspace(0.5, height - 0.5, 49), np.linspace(0.5, width - 0.5, 193)
    rays, across, up = (part.reshape(-1, 3) for part in footprints(surface, eye, rows, columns))
    is_there = np.isfinite(rays + across + up).all(axis=1)
    rays, across, up, upright = rays[is_there], across[is_there], up[is_there], surface.upright
    right, above, ahead = facing(surface, eye)
    cube = [_axes(way * sign, above) for way in (ahead, right) for sign in (1, -1)]
    cube += [_axes(above * sign, ahead) for sign in (1, -1)]
    for all_axes in (*_fans(rays, upright), cube):
        parts = [share > 0 for share in shares(all_axes, rays)]
        films = [on_film(axes, rays[part]) for axes, part in zip(all_axes, parts, strict=True)]
        if all_axes is not cube and any(abs(film).max(initial=0) > _WIDEST for film in films):
            continue
        densities = [
            _density(axes, rays[part], across[part], up[part])
            for axes, part in zip(all_axes, parts, strict=True)
        ]
        spans = [np.ptp(film, axis=0) if len(film) else np.zeros(2) for film in films]
        if all(
            min(density, _densest(span, _MOST_GROWTH * width * height, math.inf)) <= _densest(span)
            for density, span in zip(densities, spans, strict=True)
        ):
            break
    return _cropped(surface, eye, all_axes, [density or max(densities) for density in densities])


def _axes(ahead: Array, up: Array) -> Array:
    right = unit(np.cross(ahead, up))
    return np.array([right, np.cross(right, ahead), ahead])


def _fans(rays: Array, up: Array) -> Iterator[list[Array]]:
    """Yields ever more views, side by side about the upright, then one above the other."""
    first = unit(np.cross(up, np.identity(3)[abs(up).argmin()]))
    second = np.cross(up, first)
    start, span = _arc(np.arctan2(rays @ second, rays @ first))
    level = first * math.cos(start + span / 2) + second * math.sin(start + span / 2)
    heights = np.arcsin((unit(rays) @ up).clip(-1, 1))
    tilt = (heights.min() + heights.max()) / 2
    low, rise = _arc(np.arctan2(rays @ up, rays @ level))

    def looking(heading: Array, tilt: float) -> Array:
        cosine, sine = math.cos(tilt), math.sin(tilt)
        return _axes(heading * cosine + up * sine, up * cosine - heading * sine)

    for count in range(1, _MOST_FAN + 1):
        places = (np.arange(count) + 0.5) / count
        yield [
            looking(first * math.cos(turn) + second * math.sin(turn), tilt) for turn in start + span * places
        ]
        yield [looking(level, angle) for angle in low + rise * places]
        if count == 5 and np.ptp(heights) > math.pi / 2:
            return


def _arc(angles: Array) -> tuple[float, float]:
    """Returns the start and the length of the shortest arc that holds all of the angles."""
    ordered = np.sort(angles)
    gaps = np.diff(ordered, prepend=ordered[-1] - math.tau)
    return float(ordered[gaps.argmax()]), float(math.tau - gaps.max())


def _density(axes: Array, rays: Array, across: Array, up: Array) -> float:
    """Returns the pixels for each unit of film. The few places that are seen edge-on don't count."""
    if not len(rays):
        return 0.0
    finest = np.minimum(*(np.linalg.norm(film_steps(axes, rays, step), axis=1) for step in (across, up)))
    return OVERSAMPLING / max(float(np.quantile(finest, 0.05)), 1e-12)


def _densest(span: Array, area: float = _MOST_AREA, side: float = _MOST_SIDE - 4 * _MARGIN) -> float:
    span = span.clip(1e-9)
    return min(math.sqrt(area / span.prod()), side / float(span.max()))


def _cropped(surface: Surface, eye: Array, all_axes: list[Array], densities: list[float]) -> list[CameraView]:
    """Crops the views by every pixel: from close by, neighbours on a coarse grid are far apart on the film."""
    lows, highs = np.full((len(all_axes), 2), np.inf), np.full((len(all_axes), 2), -np.inf)
    for _, rows, columns in bands(surface):
        rays = pixel_rays(surface, eye, rows, columns)
        for axes, share, low, high in zip(all_axes, shares(all_axes, rays), lows, highs, strict=True):
            film = on_film(axes, rays[share > 0]).T.copy()
            np.minimum(low, film.min(axis=1, initial=np.inf), out=low)
            np.maximum(high, film.max(axis=1, initial=-np.inf), out=high)
    views = []
    for axes, density, low, high in zip(all_axes, densities, lows, highs, strict=True):
        if low[0] <= high[0]:
            area = min(_MOST_AREA, _MOST_GROWTH * math.prod(surface.resolution))
            density = min(density, _densest(high - low, area))
            size = np.ceil((high - low) * density) + 2 * _MARGIN
            views.append(
                CameraView(axes, (low + high - size / density) / 2, density, (int(size[0]), int(size[1])))
            )
    return views


def blank(surface: Surface) -> Array:
    return np.zeros((*surface.resolution[::-1], 4), np.float32)


def add_view(
    content: Array, surface: Surface, eye: Array, views: list[CameraView], index: int, picture: Array
) -> None:
    """Adds one view's share. Each pixel takes the mean of the view's pixels that it covers."""
    view, sums = views[index], _summed(picture)
    for band, rows, columns in bands(surface):
        share = shares([each.axes for each in views], pixel_rays(surface, eye, rows, columns))[index]
        share *= _covered(surface, rows, columns)
        used = np.flatnonzero(share.any(axis=0))
        if not len(used):
            continue
        span = slice(used[0], used[-1] + 1)
        share = share[:, span]
        part = share > 0
        rays, across, up = (each[part] for each in footprints(surface, eye, rows, columns[span]))
        centre = (on_film(view.axes, rays) - view.corner) * view.density
        extent = np.hypot(film_steps(view.axes, rays, across), film_steps(view.axes, rays, up)) * view.density
        # A box of one pixel is plain bilinear sampling. At the view's rim, a box shrinks to stay centred.
        half = np.minimum(np.nan_to_num(extent) / 2, np.minimum(centre, view.size - centre)).clip(0.5)
        (left, bottom), (right, top) = (centre - half).T, (centre + half).T
        total = _sum_to(sums, right, top) - _sum_to(sums, left, top)
        total -= _sum_to(sums, right, bottom) - _sum_to(sums, left, bottom)
        content[band, span][part] += total * (share[part] / (4 * half[:, 0] * half[:, 1]))[:, None]


def _covered(surface: Surface, rows: Array, columns: Array) -> Array:
    """Tells whether the display has each of these pixels."""
    uv = np.stack(np.meshgrid(columns, rows), axis=-1) / surface.resolution
    return surface.covers(uv.reshape(-1, 2)).reshape(uv.shape[:2])


def _summed(picture: Array) -> Array:
    """Returns, at each corner between pixels, the sum of those below it and to its left."""
    sums = np.zeros((picture.shape[0] + 1, picture.shape[1] + 1, 4))
    for row, pixels in enumerate(picture):
        finite = np.nan_to_num(pixels).clip(-_BRIGHTEST, _BRIGHTEST)
        sums[row + 1, 1:] = sums[row, 1:] + finite.cumsum(axis=0, dtype=float)
    return sums


def _sum_to(sums: Array, x: Array, y: Array) -> Array:
    rows, columns = sums.shape[:2]
    column, row = x.astype(int).clip(0, columns - 2), y.astype(int).clip(0, rows - 2)
    flat, first, along = sums.reshape(-1, 4), row * columns + column, (x - column)[:, None]
    below, above = (
        flat.take(start, axis=0) * (1 - along) + flat.take(start + 1, axis=0) * along
        for start in (first, first + columns)
    )
    return below + (above - below) * (y - row)[:, None]


def st_map(surface: Surface, projection: Array) -> Array:
    """Returns where each pixel lies in the frame of a camera with this matrix from world to clip space.

    Blue, which Blender's Map UV node reads, and alpha are 1 inside the frame.
    What is behind the camera maps to (−1, −1).
    """
    result = blank(surface)
    for band, rows, columns in bands(surface):
        clip = pixel_rays(surface, np.zeros(3), rows, columns) @ projection[:, :3].T + projection[:, 3]
        is_ahead = (clip[..., 3:] > 1e-12) & _covered(surface, rows, columns)[..., None]
        st = np.where(is_ahead, clip[..., :2] / clip[..., 3:].clip(1e-12) / 2 + 0.5, -1.0)
        result[band, :, :2], result[band, :, 2:] = st, (abs(st - 0.5) <= 0.5).all(axis=-1, keepdims=True)
    return result
