"""Warps perspective pictures into a display's own. Pictures are (rows, columns, RGBA), bottom row first."""

import numpy as np

from .arrays import Array
from .camera_split import CameraView, bands, film_steps, footprints, on_film, pixel_rays, shares
from .surface import Surface

# One infinite pixel would spoil every sum that comes after it.
_BRIGHTEST = 1e7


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
