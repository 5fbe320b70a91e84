"""Turns a file's records into strokes as the app shows them, in metres and Blender's axes."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, unit
from .brushes import BRUSHES, Brush
from .reader import TiltFile, camera_in_room
from .records import Records
from .runs import composed, dot, length, ramp, rotated_by, starts_of

_METRES_PER_UNIT = 0.1
# The distance, in metres, over which the app lets the width make nine tenths of a change in pressure.
_LAG, _PINCHED_LAG = 0.2, 0.1
# The controller's own axes, once it is in Blender's space.
FORWARD, UP = (0, -1, 0), (0, 0, 1)


class Strokes(NamedTuple):
    # One for each stroke.
    counts: Array
    starts: Array
    brushes: Array  # -1 for a brush that the file doesn't list.
    shapes: Array
    shadings: Array
    colors: Array  # Linear.
    layers: Array
    follows: Array
    spans: Array  # The first frame that shows the stroke, and the first that no longer does.
    # One for each point.
    positions: Array
    radii: Array
    orientations: Array  # w, x, y, z.
    across: Array  # The direction of a ribbon's width.
    seconds: Array
    order: Array  # The share of the drawing that is done with this point: above 0, up to 1.

    def points(self, strokes: Array) -> Array:
        """Returns the indices of the points of some strokes."""
        return np.repeat(self.starts[strokes], self.counts[strokes]) + ramp(self.counts[strokes])


def strokes_of(file: TiltFile) -> Strokes:
    records, counts = file.records, file.records.counts
    brushes = np.where((records.brushes >= 0) & (records.brushes < len(file.brushes)), records.brushes, -1)
    table = np.array([*(BRUSHES.get(guid, Brush()) for guid in file.brushes), Brush()])[brushes]
    positions, orientations, layer_scales = _placed(file)
    return Strokes(
        counts=counts,
        starts=starts_of(counts),
        brushes=brushes,
        shapes=table[:, 0].astype(int),
        shadings=table[:, 1].astype(int),
        colors=_linear(records.colors),
        layers=records.layers.astype(int),
        follows=records.follows,
        spans=_spans(file),
        positions=positions,
        radii=_radii(records, table) * np.repeat(np.abs(layer_scales), counts),
        orientations=orientations,
        across=_across(positions, orientations, counts),
        seconds=records.milliseconds / 1000,
        order=_order(records),
    )


def camera_of(file: TiltFile) -> Array | None:
    """Returns the matrix of the camera that took the thumbnail, looking along its −Z as Blender's do."""
    if not (both := camera_in_room(file)):
        return None
    camera, origin = _points_in_blender(np.array([each.translation for each in both]))
    turn, sketch = _rotations_in_blender(np.array([each.rotation for each in both]))[:, None]
    back = sketch * (1, -1, -1, -1)
    forward, up = (rotated_by(composed(back, turn), axis)[0] for axis in (FORWARD, UP))
    place = rotated_by(back, (camera - origin)[None])[0] / both[1].scale
    return np.vstack([np.column_stack([np.cross(forward, up), up, -forward, place]), (0, 0, 0, 1)])


def _spans(file: TiltFile) -> Array:
    """Returns the frames that show each stroke. A drawing is held until the next one of its layer."""
    first = np.minimum(file.records.frames.astype(np.int64), file.frames - 1)
    starts = file.records.layers.astype(np.int64) * file.frames
    drawings = np.unique(starts + first)
    later = np.searchsorted(drawings, starts + first, "right")
    following = np.append(drawings, np.iinfo(np.int64).max)[later]
    return np.column_stack([first, np.minimum(following - starts, file.frames)])


def _points_in_blender(points: Array) -> Array:
    """Converts from Unity, which is left-handed with Y up, as the app's own glTF export does."""
    return points[:, [0, 2, 1]] * np.array([-1, -1, 1]) * _METRES_PER_UNIT


def _rotations_in_blender(quaternions: Array) -> Array:
    converted = unit(quaternions[:, [3, 0, 2, 1]] * np.array([1.0, 1, 1, -1]))
    converted[~converted.any(axis=1), 0] = 1
    return converted


def _placed(file: TiltFile) -> tuple[Array, Array, Array]:
    """Applies the layers' transforms. Returns positions, orientations and each stroke's layer scale."""
    records = file.records
    positions = _points_in_blender(records.positions)
    orientations = _rotations_in_blender(records.orientations)
    translations = _points_in_blender(np.array([layer.translation for layer in file.layers]))
    rotations = _rotations_in_blender(np.array([layer.rotation for layer in file.layers]))
    scales = np.array([layer.scale for layer in file.layers])
    is_moved = translations.any(axis=1) | rotations[:, 1:].any(axis=1) | (scales != 1)
    layers = np.repeat(records.layers, records.counts)
    moved = np.flatnonzero(is_moved[layers])
    layers = layers[moved]
    outer = rotations[layers]
    positions[moved] = rotated_by(outer, positions[moved]) * scales[layers, None] + translations[layers]
    orientations[moved] = composed(outer, orientations[moved])
    return positions, orientations, scales[records.layers]


def _linear(colors: Array) -> Array:
    colors = np.clip(colors, 0, 1)
    rgb = colors[:, :3]
    colors[:, :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return colors


def _radii(records: Records, brushes: Array) -> Array:
    counts, numbers = records.counts, ramp(records.counts)
    _, _, thinnest, is_pinched, width, taper = brushes.T
    lag = np.where(is_pinched, _PINCHED_LAG, _LAG)
    scales = np.abs(records.scales).astype(float)
    steps = length(np.diff(records.positions, axis=0, prepend=records.positions[:1])) * _METRES_PER_UNIT
    kept = np.where(numbers > 0, 0.1 ** (steps / np.repeat(np.maximum(lag * scales, 1e-9), counts)), 0)
    pressures, starts = np.clip(records.pressures, 0, 1), starts_of(counts)
    # The app ignores the first pressure, which is that of a trigger only just touched.
    pressures[starts] = np.where(is_pinched, 0, pressures[starts + (counts > 1)])
    pressures = _lagging(pressures, kept)
    thinnest, taper = np.repeat(thinnest, counts), np.repeat(taper, counts)
    shares = thinnest + (1 - thinnest) * pressures
    tapered = taper > 0
    shares[tapered] *= 1 - (numbers / np.repeat(np.maximum(counts - 1, 1), counts))[tapered] ** taper[tapered]
    return shares * np.repeat(np.abs(records.sizes) * scales * width * _METRES_PER_UNIT / 2, counts)


def _lagging(values: Array, kept: Array) -> Array:
    """Solves y[i] = kept[i]·y[i − 1] + (1 − kept[i])·values[i]. Each pass doubles how far back it looks."""
    result, kept, reach = (1 - kept) * values, kept.copy(), 1
    while kept.max(initial=0) > 1e-6:
        result[reach:] += kept[reach:] * result[:-reach]
        kept[reach:] = kept[reach:] * kept[:-reach]
        reach *= 2
    return result


def _across(positions: Array, orientations: Array, counts: Array) -> Array:
    """Returns the direction of each point's width, square to the travel and to where the controller points.

    Its up takes over when it is pulled. The app turns each of those two parts to agree with the point before.
    """
    index, is_first = np.arange(len(positions)), ramp(counts) == 0
    travel = unit(positions[index + ~np.roll(is_first, -1)] - positions[index - ~is_first])
    forward = rotated_by(orientations, FORWARD)
    main = np.cross(forward, travel)
    spare = np.cross(rotated_by(orientations, UP), travel) * np.abs(dot(forward, travel))[:, None]
    # A point takes main + spare or main − spare. See what each choice at the point before would lead to.
    after_sum, after_difference = (
        ((dot(before, main) < 0) != (dot(before, spare) < 0)) & ~is_first
        for before in (np.roll(main + spare, 1, axis=0), np.roll(main - spare, 1, axis=0))
    )
    # Where both lead to the same, the choice is settled; from there on it is kept or swapped.
    settled = np.maximum.accumulate(np.where(after_sum == after_difference, index, 0))
    swaps = np.cumsum(after_sum & ~after_difference)
    subtracts = after_sum[settled] ^ ((swaps - swaps[settled]) % 2 > 0)
    across = unit(main + np.where(subtracts[:, None], -spare, spare))
    # Where the controller stood still there is no direction: the one before holds.
    across = across[np.maximum.accumulate(np.where(across.any(axis=1) | is_first, index, 0))]
    flips = np.cumsum((dot(across, np.roll(across, 1, axis=0)) < 0) & ~is_first)
    flips -= np.repeat(flips[is_first], counts)
    return np.where(flips[:, None] % 2, -across, across)


def _order(records: Records) -> Array:
    """Ranks the points, without the artist's pauses. Strokes that were drawn at once grow together."""
    counts = records.counts
    began = records.milliseconds[starts_of(counts)]
    leads = ~records.follows | (began != np.roll(began, 1))
    leads[:1] = True
    gesture = np.cumsum(leads) - 1
    lengths = counts[leads]
    by_time = np.argsort(began[leads], kind="stable")
    done = np.empty_like(lengths)
    done[by_time] = starts_of(lengths[by_time])
    within = (ramp(counts) + 1) * np.repeat(lengths[gesture], counts) / np.repeat(counts, counts)
    return (np.repeat(done[gesture], counts) + within) / max(lengths.sum(), 1)
