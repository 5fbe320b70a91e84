"""What an eye sees of a display: its field of view, distances, sharpness and viewing angles."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Array, unit
from .errors import CurvedScreenError
from .surface import Surface, uv_grid

# An eye nearer than this share of the display's size is on it.
_TOUCHING = 1e-4
# Each extreme is sought in the most promising pieces, on a grid that closes in on it.
_CANDIDATES, _ROUNDS, _GRID = 4, 7, 9


class Sight(NamedTuple):
    """What an eye sees. Angles are radians, and pixels per degree count a pixel by its longer side."""

    field_of_view: tuple[float, float]
    nearest: float
    farthest: float
    pixels_per_degree: float
    worst_pixels_per_degree: float
    steepest_angle: float


def display_size(surface: Surface) -> float:
    return max(surface.size)


def middle_of(surface: Surface) -> Array:
    """Returns the UV nearest to the picture's centre that the display covers."""
    uv = surface.samples(65, 33)
    return uv[np.linalg.norm(uv - 0.5, axis=1).argmin()]


def require_in_front(surface: Surface, eye: Array, name: str, when: str = "") -> None:
    """Refuses an eye on the display or behind it, where the back hides more of the picture than it leaves."""
    if not surface.is_solid:
        raise CurvedScreenError(f'"{name}" is scaled to nothing{when}')
    uv, reach = surface.samples(33, 9) * 0.98 + 0.01, _TOUCHING * display_size(surface)
    uv = uv[surface.covers(uv)]
    rays = surface.point_at(uv) - eye
    # One of the six rays along the axes meets any surface that is close by.
    around = np.concatenate([np.identity(3), -np.identity(3)])
    is_edge_on = abs(np.einsum("ij,ij->i", rays, surface.normal_at(uv))).max() < reach
    cure = f"the display{when}: move it in front of the picture"
    if is_edge_on or (surface.ray_cast(eye - around * reach, around).distance < 2 * reach).any():
        raise CurvedScreenError(f'The viewer of "{name}" is on {cure}')
    hits = surface.ray_cast(eye, rays)
    if 2 * hits.front.sum() <= hits.hit.sum():
        raise CurvedScreenError(f'The viewer of "{name}" is behind {cure}')


def sight(surface: Surface, eye: Array) -> Sight:
    """Measures what an eye sees. `require_in_front` must have let it pass."""
    nearest, farthest, coarsest, steepest = _greatest_scores(surface, eye).tolist()
    middle = middle_of(surface)
    centre = float(_scores(surface, eye, *middle)[2])
    sharpness = math.radians(1) / max(centre, 1e-300), math.radians(1) / coarsest
    return Sight(_field_of_view(surface, eye, middle), -nearest, farthest, *sharpness, steepest)


def best_eye(surface: Surface) -> Array:
    """Returns where a concave display's normals meet, if that is near, or else a place square in front of it."""
    uv, size = surface.samples(64, 9), display_size(surface)
    points, normals = surface.point_at(uv), surface.normal_at(uv)
    centre = points.mean(axis=0)
    across_normal = np.identity(3) - normals[:, :, None] * normals[:, None, :]
    offsets = np.einsum("nij,nj->i", across_normal, points - centre)
    focus: Array = centre + np.linalg.lstsq(across_normal.sum(axis=0), offsets, rcond=1e-9)[0]
    heights = np.einsum("ij,ij->i", focus - points, normals)
    if heights.min() > 0.02 * size and heights.max() < 3 * size:
        return focus
    # Halfway between the two normals that differ most, both sides of a corner are seen equally well.
    first = normals[(normals @ normals.mean(axis=0)).argmin()]
    facing = first + normals[(normals @ first).argmin()]
    facing = unit(facing) if np.linalg.norm(facing) > 0.3 else surface.normal_at(middle_of(surface))[0]
    return centre + facing * (((points - centre) @ facing).max() + 1.2 * size)


def _scores(surface: Surface, eye: Array, u: Array, v: Array) -> Array:
    """Returns each point's nearness and distance, the angle that a pixel spans, and the viewing angle."""
    (columns, rows), step = surface.resolution, 1e-5
    u, v = np.broadcast_arrays(u, v)
    point, right, above = surface.points(
        np.stack([u, u + step / columns, u]), np.stack([v, v, v + step / rows])
    )
    distance, way = np.linalg.norm(eye - point, axis=-1), unit(eye - point)
    across, up = (right - point) / step, (above - point) / step
    pixel = np.maximum(*(np.linalg.norm(np.cross(side, way), axis=-1) for side in (across, up))) / distance
    angle = np.arccos((surface.normals(u, v) * way).sum(axis=-1).clip(-1, 1))
    scores = np.stack([-distance, distance, pixel, angle])
    is_covered = surface.covers(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
    return np.where(is_covered & np.isfinite(scores), scores, -np.inf)


def _strips(surface: Surface) -> tuple[Array, Array]:
    """Returns the u just inside both ends of each smooth strip."""
    inset = 2e-5 / surface.resolution[0]
    return surface.seams[:-1] + inset, surface.seams[1:] - inset


def _greatest_scores(surface: Surface, eye: Array) -> Array:
    def scores(strip: Array, along: Array, up: Array) -> Array:
        low, high = (edges[strip][:, None] for edges in strips)
        return _scores(surface, eye, low + along * (high - low), up)

    strips = _strips(surface)
    count = len(strips[0])
    columns, rows = max(3, 96 // count), 17 if count < 500 else 5
    coarse = uv_grid(columns, rows)
    found = scores(np.arange(count), *coarse.T)
    strip = np.argsort(-found.max(axis=2), axis=1)[:, :_CANDIDATES]
    kind, strip = np.repeat(np.arange(len(found)), strip.shape[1]), strip.ravel()
    best, order = coarse[found[kind, strip].argmax(axis=1)], np.arange(len(strip))
    window = (uv_grid(_GRID, _GRID) * 2 - 1) / (columns - 1, rows - 1)
    for _ in range(_ROUNDS):
        near = (best[:, None] + window).clip(0, 1)
        values = scores(strip, near[..., 0], near[..., 1])[kind, order]
        best, window = near[order, values.argmax(axis=1)], window * 2 / (_GRID - 1)
    return values.reshape(len(found), -1).max(axis=1)


def _field_of_view(surface: Surface, eye: Array, middle: Array) -> tuple[float, float]:
    """Returns how far the eye turns along the picture's middle row, and tilts along its middle column."""
    low, high = _strips(surface)
    row = surface.points(np.linspace(low, high, max(2, 4096 // len(low)), axis=1).ravel(), middle[1]) - eye
    column = surface.points(middle[0], np.linspace(0, 1, 1025)) - eye
    up, centre = surface.upright, surface.point_at(middle)[0] - eye
    ahead = unit(centre - up * (centre @ up))
    return _swept(row @ np.cross(ahead, up), row @ ahead), _swept(column @ up, column @ ahead)


def _swept(sines: Array, cosines: Array) -> float:
    angles = np.arctan2(sines, cosines)
    return min(float(np.ptp(np.unwrap(angles[np.isfinite(angles)]))), math.tau)
