"""Reads data.sketch, the binary list of strokes. Values stay in the file's own units and axes."""

import struct
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import CurvedScreenError
from .runs import starts_of

MAX_STROKES = 1_000_000
MAX_VALUE = 1e6

_MAGIC = 0xC576A5CD
_VERSIONS = (5, 6)
_COLOR_AT, _SIZE_AT, _MASKS_AT, _EXTENSIONS_AT = 4, 20, 24, 32
_POSE_BYTES = 28
# Bits of the stroke mask, of the point mask, and of a stroke's flags.
_FLAGS, _SCALE, _LAYER, _FRAME = 0, 1, 4, 5
_PRESSURE, _TIME = 1, 2
_SAME_UNDO_STEP = 2


class Records(NamedTuple):
    # One for each stroke.
    counts: Array
    brushes: Array
    colors: Array
    sizes: Array
    scales: Array
    layers: Array
    frames: Array  # Only in an animated sketch: other builds of the app keep something else here.
    follows: Array  # Made in one go with the stroke before, as a mirror's copy is.
    # One for each point.
    positions: Array
    orientations: Array
    pressures: Array
    milliseconds: Array


def read_records(data: bytes) -> Records:
    """Reads the strokes, other than those without points."""
    try:
        heads, bodies = (np.array(offsets, np.int64) for offsets in _find_strokes(data))
    except struct.error as error:
        raise CurvedScreenError("the stroke data is truncated") from error

    def read(kind: str, offsets: Array) -> Array:
        return _values_at(data, kind, offsets)

    def extension(bit: int, kind: str, default: int) -> Array:
        present = stroke_masks >> bit & 1
        offsets = heads + _EXTENSIONS_AT + 4 * _bit_count(stroke_masks, bit)
        values = read(kind, offsets * present)
        values[present == 0] = default
        return values

    counts = read("<i4", bodies - 4).astype(np.int64)
    heads, bodies, counts = heads[counts > 0], bodies[counts > 0], counts[counts > 0]
    stroke_masks, point_masks = read("<2u4", heads + _MASKS_AT).astype(np.int64).T
    points, milliseconds = _read_points(data, bodies, counts, point_masks)
    records = Records(
        counts=counts,
        brushes=read("<i4", heads),
        colors=read("<4f4", heads + _COLOR_AT),
        sizes=read("<f4", heads + _SIZE_AT),
        scales=extension(_SCALE, "<f4", 1),
        layers=extension(_LAYER, "<u4", 0),
        frames=extension(_FRAME, "<u4", 0),
        follows=extension(_FLAGS, "<u4", 0) & _SAME_UNDO_STEP > 0,
        positions=points[:, :3],
        orientations=points[:, 3:7],
        pressures=points[:, 7],
        milliseconds=milliseconds,
    )
    for name, values in (
        ("position, orientation or pressure", points),
        ("colour", records.colors),
        ("size", records.sizes),
        ("scale", records.scales),
    ):
        with np.errstate(invalid="ignore"):
            is_sane = values.min(initial=0) >= -MAX_VALUE and values.max(initial=0) <= MAX_VALUE
        if not is_sane:
            raise CurvedScreenError(f"a stroke's {name} is NaN, infinite or beyond {MAX_VALUE:,.0f}")
    return records


def _values_at(data: bytes, kind: str, offsets: Array) -> Array:
    """Reads values at any byte offsets: a blob can leave what follows it unaligned."""
    size = np.dtype(kind).itemsize
    everywhere: Array = np.ndarray(max(len(data) - size + 1, 0), f"V{size}", data, strides=(1,))
    return np.frombuffer(everywhere[offsets], kind)


def _read_points(data: bytes, bodies: Array, counts: Array, masks: Array) -> tuple[Array, Array]:
    """Reads rows of position, orientation, pressure and a zero; and the times."""
    strides = _POSE_BYTES + 4 * _bit_count(masks, 32)
    steps = np.repeat(strides, counts)
    ends = bodies + strides * (counts - 1)
    steps[starts_of(counts)] = bodies - np.concatenate([[0], ends[:-1]])
    lacks_pressure, lacks_time = masks & _PRESSURE == 0, masks & _TIME == 0
    is_short = (lacks_pressure | lacks_time).any()
    # Pressure and time come first among a point's extensions, so one pass gets all that we use.
    points = _values_at(data + bytes(8) if is_short else data, "<9f4", np.cumsum(steps, out=steps))
    words = points.view("<u4")
    milliseconds = words[:, 8].copy()
    if is_short:
        lacks_pressure = np.repeat(lacks_pressure, counts)
        milliseconds[lacks_pressure] = words[lacks_pressure, 7]
        milliseconds[np.repeat(lacks_time, counts)] = 0
        points[lacks_pressure, 7] = 1
    points[:, 8] = 0
    return points, milliseconds


def _find_strokes(data: bytes) -> tuple[list[int], list[int]]:
    """Finds where each stroke starts, and where its points do."""
    magic, version, _, extra = struct.unpack_from("<IiiI", data)
    if magic != _MAGIC:
        raise CurvedScreenError("the stroke data has the wrong magic number")
    if version not in _VERSIONS:
        raise CurvedScreenError(f"the stroke data has the unknown version {version}; 5 and 6 can be read")
    word = struct.Struct("<I").unpack_from
    [total], offset, end = word(data, 16 + extra), 20 + extra, len(data)
    if total * (_EXTENSIONS_AT + 4) > end - offset:
        raise CurvedScreenError(f"it is truncated, or its count of {total:,} strokes is larger than the file")
    if total > MAX_STROKES:
        raise CurvedScreenError(f"it has {total:,} strokes; the limit is {MAX_STROKES:,}")
    heads, bodies, masks = [], [], None
    for _ in range(total):
        heads.append(offset)
        # Most strokes are laid out like the one before.
        if masks != (masks := data[offset + _MASKS_AT : offset + _EXTENSIONS_AT]):
            stroke_mask, point_mask = struct.unpack("<II", masks)
            fixed = _EXTENSIONS_AT + 4 * (stroke_mask & 0xFFFF).bit_count()
            blobs, stride = range((stroke_mask >> 16).bit_count()), _POSE_BYTES + 4 * point_mask.bit_count()
        offset += fixed
        if blobs:
            for _ in blobs:
                offset += 4 + word(data, offset)[0]
        [count] = word(data, offset)
        offset += 4
        bodies.append(offset)
        offset += count * stride
        if offset > end:
            raise CurvedScreenError(
                f"it is truncated, or a stroke's count of {count:,} points is larger than the file"
            )
    return heads, bodies


def _bit_count(masks: Array, below: int) -> Array:
    """Counts how many of the lowest bits are set."""
    bits = masks & ((1 << below) - 1)
    counts: Array = np.zeros_like(bits)
    while bits.any():
        counts += bits > 0
        bits &= bits - 1
    return counts
