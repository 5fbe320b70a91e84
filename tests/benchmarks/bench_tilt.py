"""Importing sketches: the time to display, the reader, and growth with size."""

import struct
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import bpy

from curved_screen_addon import api
from curved_screen_addon.core.tilt.records import read_records
from tests.support.tilt import scribbles, stroke_data, tilt_bytes, with_copies

from .measure import Row, empty_file, growth, median_ms, milliseconds

SAMPLE = Path(__file__).parents[3] / "shared" / "samples" / "Intro_Sketch_Simple.tilt"


def rows():
    with tempfile.TemporaryDirectory() as folder:
        files = {4000 * repeats: _generated(Path(folder), repeats) for repeats in (1, 10)}
        path = SAMPLE if SAMPLE.exists() else files[4000]
        yield Row(f"Import and evaluate {path.name}", "One second", _import_ms(path), 1000, 1)
        with zipfile.ZipFile(path) as archive:
            data = archive.read("data.sketch")
        ours, peer = median_ms(lambda _: read_records(data)), median_ms(lambda _: _struct_loop(data))
        yield Row(f"Read the strokes of {path.name}", "A struct loop over the points", ours, peer, 0.2)
        yield from growth("Import {:,} strokes", lambda count: partial(api.import_tilt, files[count]), 4000)
        yield from growth("Import {:,} mirror planes", partial(_with_planes, Path(folder)), 10)


def _with_planes(folder, count):
    pairs = (
        with_copies(scribbles(10, seed=plane + 1), (1, plane / 10, 0.5), plane / 10) for plane in range(count)
    )
    path = folder / "Planes.tilt"
    path.write_bytes(tilt_bytes(stroke_data([stroke for each in pairs for stroke in each])))

    def job():
        assert api.Sketch(api.import_tilt(path)).found.planes == count

    return job


def _generated(folder, repeats):
    """4,000 strokes of 20 points for each repeat, half of them mirrored in one of five planes."""
    strokes = scribbles(2000, points=20)
    for plane in range(5):
        strokes += with_copies(scribbles(200, seed=plane + 1, points=20), (1, plane, 0.5), plane)
    data = stroke_data(strokes)
    path = folder / f"Generated{repeats}.tilt"
    path.write_bytes(tilt_bytes(data[:16] + struct.pack("<i", len(strokes) * repeats) + data[20:] * repeats))
    return path


def _display(path):
    api.import_tilt(path)
    bpy.context.view_layer.update()


def _import_ms(path):
    times = []
    for _ in range(3):
        empty_file()
        times.append(milliseconds(lambda: _display(path)))
    return sorted(times)[1]


def _struct_loop(data):
    """One unpack for each point, with no checks and no conversion to arrays."""
    [total], offset, strokes = struct.unpack_from("<i", data, 16), 20, []
    for _ in range(total):
        *head, stroke_mask, point_mask = struct.unpack_from("<i5fII", data, offset)
        offset += 32 + 4 * stroke_mask.bit_count()
        [count], points = struct.unpack_from("<i", data, offset), []
        offset += 4
        stride = 28 + 4 * point_mask.bit_count()
        for _ in range(count):
            points.append(struct.unpack_from("<8fI", data, offset))
            offset += stride
        strokes.append((head, points))
    return strokes
