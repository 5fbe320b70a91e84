"""What an eye sees of a display: its field of view, distances, sharpness and viewing angles."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError
from .surface import Surface

# An eye nearer than this share of the display's size is on it.
_TOUCHING = 1e-4
# Each extreme is sought in the most promising pieces, on a grid that closes in on it.
_CANDIDATES, _ROUNDS, _GRID = 4, 7, 9


class Sight(NamedTuple):
    """Angles are radians. Pixels per degree count a pixel by its longer side, as the eye sees it."""

    field_of_view: tuple[float, float]
    nearest: float
    farthest: float
    pixels_per_degree: float
    worst_pixels_per_degree: float
    steepest_angle: float


def unit(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / lengths.clip(1e-300)[..., None]  # type: ignore[no-any-return]


def world_points(surface: Surface, x: Array, z: Array, anchor: Array | None = None) -> Array:
    """Flat coordinates, which broadcast against each other, to points in the world."""
    placed = np.stack(np.broadcast_arrays(*surface.shape.place((x, 0.0, z), anchor)), axis=-1)
    return placed @ surface.matrix[:3, :3].T + surface.matrix[:3, 3]  # type: ignore[no-any-return]


def spread(columns: int, rows: int) -> Array:
    """UVs spread evenly over the display, rim included."""
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1).reshape(-1, 2)


def display_size(surface: Surface) -> float:
    across, _, up = np.linalg.norm(surface.matrix[:3, :3], axis=0)
    return float(max(surface.shape.total_width * across, surface.shape.height * up))


def require_in_front(surface: Surface, eye: Array, when: str = "") -> None:
    """An eye is behind the display if the back hides more of the picture than it leaves."""
    if np.linalg.matrix_rank(surface.matrix[:3, :3]) < 3:
        raise CurvedScreenError(f"The screen is scaled to nothing{when}")
    uv, reach = spread(33, 9) * 0.98 + 0.01, _TOUCHING * display_size(surface)
    rays = surface.point_at(uv) - eye
    # One of the six rays along the axes meets any surface that is close by.
    around = np.concatenate([np.identity(3), -np.identity(3)])
    is_edge_on = abs(np.einsum("ij,ij->i", rays, surface.normal_at(uv))).max() < reach
    if is_edge_on or (surface.ray_cast(eye - around * reach, around).distance < 2 * reach).any():
        raise CurvedScreenError(
            f"The viewer is on the display's surface{when}: move it in front of the picture"
        )
    hits = surface.ray_cast(eye, rays)
    if 2 * hits.front.sum() <= hits.hit.sum():
        raise CurvedScreenError(f"The viewer is behind the display{when}: move it in front of the picture")


def sight(surface: Surface, eye: Array) -> Sight:
    require_in_front(surface, eye)
    nearest, farthest, coarsest, steepest = _greatest_scores(surface, eye).tolist()
    middle = np.array((surface.shape.low + surface.shape.high) / 2)
    centre = float(_scores(surface, eye, middle, np.array(0.0), middle)[2])
    degree = math.radians(1)
    return Sight(
        _field_of_view(surface, eye),
        -nearest,
        farthest,
        degree / max(centre, 1e-300),
        degree / coarsest,
        steepest,
    )


def best_seat(surface: Surface) -> Array:
    """Where a concave display's normals meet, if that is near. Otherwise a step back from it, square on."""
    uv, size = spread(64, 9), display_size(surface)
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
    facing = unit(facing) if np.linalg.norm(facing) > 0.3 else surface.normal_at((0.5, 0.5))[0]
    return centre + facing * (((points - centre) @ facing).max() + 1.2 * size)  # type: ignore[no-any-return]


def _pieces(surface: Surface) -> tuple[Array, Array]:
    """The flat x at both ends of each smooth piece: a section, or a column of cabinets."""
    shape = surface.shape
    if shape.cabinet:
        edges = np.linspace(shape.low, shape.high, round(shape.total_width / shape.cabinet) + 1)
    else:
        edges = np.unique([shape.low, -shape.width / 2, shape.width / 2, shape.high])
    return edges[:-1], edges[1:]


def _scores(surface: Surface, eye: Array, x: Array, z: Array, anchor: Array) -> Array:
    """At each point: its nearness, its distance, the angle that a pixel spans, and the viewing angle."""
    shape, (columns, rows), step = surface.shape, surface.resolution, 1e-3
    x, z = np.broadcast_arrays(x, z)
    dx, dz = step * shape.total_width / columns, step * shape.height / rows
    point, right, above = world_points(surface, np.stack([x, x + dx, x]), np.stack([z, z, z + dz]), anchor)
    distance, way = np.linalg.norm(eye - point, axis=-1), unit(eye - point)
    across, up = (right - point) / step, (above - point) / step
    pixel = np.maximum(*(np.linalg.norm(np.cross(side, way), axis=-1) for side in (across, up))) / distance
    normal = unit(np.cross(across, up)) * np.sign(np.linalg.det(surface.matrix[:3, :3]))
    angle = np.arccos((normal * way).sum(axis=-1).clip(-1, 1))
    return np.stack([-distance, distance, pixel, angle])


def _greatest_scores(surface: Surface, eye: Array) -> Array:
    def scores(piece: Array, along: Array, up: Array) -> Array:
        low, high = (edges[piece][:, None] for edges in pieces)
        return _scores(
            surface, eye, low + along * (high - low), (up - 0.5) * surface.shape.height, (low + high) / 2
        )

    pieces = _pieces(surface)
    count = len(pieces[0])
    columns, rows = max(3, 96 // count), 17 if count < 500 else 5
    coarse = spread(columns, rows)
    found = scores(np.arange(count), *coarse.T)
    piece = np.argsort(-found.max(axis=2), axis=1)[:, :_CANDIDATES]
    kind, piece = np.repeat(np.arange(len(found)), piece.shape[1]), piece.ravel()
    best, each = coarse[found[kind, piece].argmax(axis=1)], np.arange(len(piece))
    window = (spread(_GRID, _GRID) * 2 - 1) / (columns - 1, rows - 1)
    for _ in range(_ROUNDS):
        near = (best[:, None] + window).clip(0, 1)
        values = scores(piece, near[..., 0], near[..., 1])[kind, each]
        best, window = near[each, values.argmax(axis=1)], window * 2 / (_GRID - 1)
    return values.reshape(len(found), -1).max(axis=1)  # type: ignore[no-any-return]


def _field_of_view(surface: Surface, eye: Array) -> tuple[float, float]:
    """How far the eye turns about the screen's upright along the middle row, and tilts along the middle column."""
    shape, (low, high) = surface.shape, _pieces(surface)
    x = np.linspace(low, high, 2 if shape.cabinet else 1025, axis=1)
    row = world_points(surface, x, np.array(0.0), ((low + high) / 2)[:, None]).reshape(-1, 3) - eye
    z = np.linspace(-0.5, 0.5, 1025) * shape.height
    column = world_points(surface, np.array((shape.low + shape.high) / 2), z) - eye
    up = unit(surface.matrix[:3, 2])
    side = unit(np.cross(surface.matrix[:3, 1], up))
    centre = column[len(column) // 2]
    ahead = unit(centre - up * (centre @ up))
    return _swept(row @ side, row @ np.cross(up, side)), _swept(column @ up, column @ ahead)


def _swept(sines: Array, cosines: Array) -> float:
    return min(float(np.ptp(np.unwrap(np.arctan2(sines, cosines)))), math.tau)
