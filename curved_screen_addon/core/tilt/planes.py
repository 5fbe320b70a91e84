"""Finds the mirror planes of a sketch from its strokes: the app saves a copy right after its original."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .brushes import RIBBON
from .runs import dot, length, rotated_by, starts_of
from .strokes import FORWARD, UP, Strokes

# A millimetre, less some room for Blender's 32-bit floats.
TOLERANCE = 0.00095
MAX_PLANES = 100


class Plane(NamedTuple):
    point: Array
    normal: Array
    kept: Array  # Of each pair, the stroke on the normal's side.
    dropped: Array


def find_planes(strokes: Strokes) -> list[Plane]:
    """Finds the planes and their pairs. No stroke is in two pairs. A pair is named by its first stroke."""
    pairs = _alike(strokes)
    if not len(pairs):
        return []
    normals, offsets, gaps = _own_planes(strokes, pairs)
    # A stroke that lies on its twin says nothing of a plane, though it can join one.
    is_seed = _fits(strokes, pairs, normals, offsets) & (gaps > TOLERANCE)
    # Popular planes go first, and among their pairs the widest, which gives the best normal.
    cells = np.round(np.column_stack([normals, offsets]) * 100).astype(np.int64)
    _, cell, votes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    ranking = np.lexsort((-gaps, -votes[cell.ravel()]))
    seeds = ranking[is_seed[ranking]]

    firsts, seconds = (strokes.positions[strokes.starts[pairs + step]] for step in (0, 1))
    is_free = np.ones(len(strokes.counts), bool)
    planes: list[Plane] = []
    while len(seeds) and len(planes) < MAX_PLANES:
        normal, offset = normals[seeds[0]], offsets[seeds[0]]
        misses = length(firsts - 2 * (firsts @ normal - offset)[:, None] * normal - seconds)
        near = pairs[(misses <= TOLERANCE) & is_free[pairs] & is_free[pairs + 1]]
        found = _apart(
            near[_fits(strokes, near, np.tile(normal, (len(near), 1)), np.full(len(near), offset))]
        )
        if len(found):
            planes.append(_plane(strokes, found, normal, offset))
        is_free[found] = is_free[found + 1] = False
        seeds = seeds[1:]
        seeds = seeds[is_free[pairs[seeds]] & is_free[pairs[seeds] + 1]]
    return planes


def _alike(strokes: Strokes) -> Array:
    """Lists the strokes that the next one could be a copy of."""
    began = strokes.seconds[strokes.starts]
    is_alike = strokes.follows[1:] | ((began[1:] == began[:-1]) & (began[1:] > 0))
    for values in (strokes.counts, strokes.brushes, strokes.layers, strokes.spans[:, 0], *strokes.colors.T):
        is_alike &= values[1:] == values[:-1]
    return np.flatnonzero(is_alike)


def _own_planes(strokes: Strokes, pairs: Array) -> tuple[Array, Array, Array]:
    """Returns each pair's best plane, as a normal and an offset along it, and the pair's widest gap."""
    counts = strokes.counts[pairs]
    starts = starts_of(counts)
    firsts, seconds = strokes.positions[strokes.points(pairs)], strokes.positions[strokes.points(pairs + 1)]
    chords, middles = firsts - seconds, (firsts + seconds) / 2
    # Chords turn round where a stroke crosses its plane, so this takes their main axis, not their mean.
    scatter = np.stack([np.add.reduceat(chords * chords[:, [axis]], starts) for axis in range(3)], axis=1)
    normals = np.linalg.eigh(scatter)[1][:, :, -1]
    gaps = np.maximum.reduceat(length(chords), starts)
    centres = np.add.reduceat(middles, starts) / counts[:, None]
    normals *= np.sign(np.take_along_axis(normals, np.abs(normals).argmax(axis=1)[:, None], axis=1))
    return normals, dot(normals, centres), gaps


def _fits(strokes: Strokes, pairs: Array, normals: Array, offsets: Array) -> Array:
    """Tells whether each pair's plane takes one stroke onto the other: place, width and a ribbon's facing."""
    counts = strokes.counts[pairs]
    first, second = strokes.points(pairs), strokes.points(pairs + 1)
    normals, offsets = np.repeat(normals, counts, axis=0), np.repeat(offsets, counts)

    def miss(ours: Array, theirs: Array, offsets: Array | float = 0) -> Array:
        return length(ours - 2 * (dot(ours, normals) - offsets)[:, None] * normals - theirs)

    misses = miss(strokes.positions[first], strokes.positions[second], offsets)
    misses = np.maximum(misses, np.abs(strokes.radii[first] - strokes.radii[second]))
    edges = strokes.radii[first] * np.repeat(strokes.shapes[pairs] == RIBBON, counts)
    for axis in (FORWARD, UP):
        turn = miss(
            rotated_by(strokes.orientations[first], axis), rotated_by(strokes.orientations[second], axis)
        )
        misses = np.maximum(misses, turn * edges)
    return np.maximum.reduceat(misses, starts_of(counts)) <= TOLERANCE


def _apart(pairs: Array) -> Array:
    """Takes every other pair from each chain of pairs that share strokes."""
    chain_start = np.maximum.accumulate(np.where(np.diff(pairs, prepend=-2) > 1, pairs, 0))
    return pairs[(pairs - chain_start) % 2 == 0]


def _plane(strokes: Strokes, pairs: Array, normal: Array, offset: float) -> Plane:
    points = strokes.positions[strokes.points(pairs)]
    is_behind = np.add.reduceat(points @ normal - offset, starts_of(strokes.counts[pairs])) < 0
    centre = points.mean(axis=0)
    return Plane(centre - (centre @ normal - offset) * normal, normal, pairs + is_behind, pairs + ~is_behind)
