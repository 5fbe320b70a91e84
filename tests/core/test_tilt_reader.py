"""The .tilt reader: every form of a good file, bad files, and mutations."""

import json
import random
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.tilt import reader
from curved_screen_addon.core.tilt.planes import find_planes
from curved_screen_addon.core.tilt.reader import read_tilt
from curved_screen_addon.core.tilt.strokes import strokes_of
from tests.support.scene import census
from tests.support.tilt import BRUSHES, Stroke, scribbles, stroke_data, tilt_bytes, with_copies, word, write

GOOD = stroke_data([Stroke()])


def read(folder, content):
    (folder / "Test.tilt").write_bytes(content)
    return read_tilt(folder / "Test.tilt")


def patched(data, offset, value):
    return data[:offset] + value + data[offset + len(value) :]


def test_samples_have_their_counts_and_bounds(samples):
    for name, expected in json.loads((samples / "expected.json").read_text()).items():
        records = read_tilt(samples / name).records
        assert (len(records.counts), len(records.positions)) == (expected["strokes"], expected["points"])
        if expected["points"]:
            assert records.positions.min(axis=0).tolist() == expected["bbox_min"]
            assert records.positions.max(axis=0).tolist() == expected["bbox_max"]


@pytest.mark.parametrize("version", [5, 6])
def test_extensions_are_skipped_by_the_rule(tmp_path, version):
    known = {0: word(2), 1: struct.pack("<f", 2.5), 4: word(3)}
    unknown = {2: word(9), 3: word(9), 15: word(9), 16: b"odd", 31: b""}
    masks = (3, 0x8000_0107, 0, 1, 6, 4, 2)
    strokes = scribbles(len(masks))
    for stroke, mask, extensions in zip(
        strokes, masks, [known, known | unknown, unknown, {}] * 2, strict=False
    ):
        stroke.point_mask, stroke.extensions, stroke.pressure = mask, extensions, 0.25
    data = stroke_data([Stroke(points=()), *strokes], version, extra=b"extra")
    for tail in (b"", b"TMYS and more"):
        records = read(tmp_path, tilt_bytes(data + tail)).records
        assert np.allclose(records.positions, np.vstack([stroke.points for stroke in strokes]))
        assert np.allclose(records.orientations[::6], [stroke.orientation for stroke in strokes])
        assert np.allclose(records.colors, [stroke.color for stroke in strokes])
        assert records.pressures[5::6].tolist() == [0.25, 0.25, 1, 0.25, 1, 1, 1]
        assert records.milliseconds[5::6].tolist() == [1050, 2050, 0, 0, 5050, 0, 7050]
        assert records.scales.tolist() == [2.5, 2.5, 1, 1, 2.5, 2.5, 1]
        assert records.layers.tolist() == [3, 3, 0, 0, 3, 3, 0]
        assert records.follows.tolist() == [1, 1, 0, 0, 1, 1, 0]


def test_containers_give_the_same_sketch(tmp_path):
    plain, metadata = tilt_bytes(GOOD), json.dumps({"BrushIndex": [guid.upper() for guid in BRUSHES]})
    files = [
        read(tmp_path, content)
        for content in (
            tilt_bytes(GOOD, compression=zipfile.ZIP_DEFLATED),
            patched(plain[:16], 4, b"\x18") + bytes(8) + plain[16:],
            plain + b"trailing",
            tilt_bytes(GOOD, metadata.encode("utf-8-sig")),
            tilt_bytes(GOOD, metadata.encode("utf-16")),
        )
    ]
    for name in ("metadata.json", "main.json"):
        folder = tmp_path / name[:4] / "Test.TILT"
        folder.mkdir(parents=True)
        (folder / "data.sketch").write_bytes(GOOD)
        (folder / name).write_text(metadata)
        files += [read_tilt(folder), read_tilt(folder / "data.sketch")]
    for file in files:
        assert (file.name, file.brushes) == ("Test", BRUSHES)
        assert file.records.positions[:, 0].tolist() == [0, 5, 10]


def with_stated_size(content, size):
    return patched(content, content.index(b"PK\1\2") + 24, word(size))


BAD = {
    "no bytes": (lambda: b"", "truncated"),
    "cut zip": (lambda: tilt_bytes(GOOD)[:-30], "truncated"),
    "cut header": (lambda: tilt_bytes(GOOD[:10]), "truncated"),
    "cut points": (lambda: tilt_bytes(GOOD[:-1]), "truncated"),
    "file magic": (lambda: b"\x89PNG" + bytes(99), "wrong magic"),
    "data magic": (lambda: tilt_bytes(patched(GOOD, 0, b"nope")), "wrong magic"),
    "file version": (lambda: patched(tilt_bytes(GOOD), 6, b"\2"), "unknown version 2"),
    "data version": (lambda: tilt_bytes(patched(GOOD, 4, word(7))), "unknown version 7"),
    "stroke count": (lambda: tilt_bytes(patched(GOOD, 16, word(2**31 - 1))), "strokes is larger than the"),
    "point count": (lambda: tilt_bytes(patched(GOOD, 52, word(2**31 - 1))), "points is larger than the"),
    "negative count": (lambda: tilt_bytes(patched(GOOD, 52, word(2**32 - 1))), "points is larger than the"),
    "NaN": (lambda: tilt_bytes(patched(GOOD, 60, struct.pack("<f", np.nan))), "position.* is NaN"),
    "infinite size": (lambda: tilt_bytes(stroke_data([Stroke(size=np.inf)])), "size is NaN, infinite"),
    "layer": (lambda: tilt_bytes(stroke_data([Stroke(extensions={4: word(2**32 - 1)})])), "1,000 layers"),
    "checksum": (lambda: patched(tilt_bytes(GOOD), 120, b"\1"), "damaged"),
    "metadata": (lambda: tilt_bytes(GOOD, b"{"), "metadata is damaged"),
    "deep metadata": (lambda: tilt_bytes(GOOD, b"[" * 200_000), "metadata is damaged"),
    "no strokes": (lambda: tilt_bytes(GOOD).replace(b"data.sketch", b"data.sketcx"), "no data.sketch"),
    "large": (lambda: with_stated_size(tilt_bytes(GOOD), reader.MAX_STROKE_BYTES + 1), "limit of 256 MiB"),
    "bomb": (lambda: tilt_bytes(GOOD, bytes(17 * 2**20), zipfile.ZIP_DEFLATED), "limit of 16 MiB"),
    "lying bomb": (
        lambda: with_stated_size(tilt_bytes(bytes(20 * 2**20), compression=zipfile.ZIP_DEFLATED), 100),
        "damaged",
    ),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_names_its_cause_and_changes_nothing(tmp_path, case):
    content, cause = BAD[case]
    good, before = write(tmp_path, [Stroke()], "Good.tilt"), census()
    (tmp_path / "Bad.tilt").write_bytes(content())
    tracemalloc.start()
    try:
        with pytest.raises(api.CurvedScreenError, match=f"Bad.tilt.*{cause}"):
            api.import_tilt([good, tmp_path / "Bad.tilt"])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4 * 2**20
    assert census() == before


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        extreme = chance.choice([0, 1, 2**31, 2**32 - 1, 0x7FC00000, 0x7F800001, 0x49000000, 0xC9000000])
        data = chance.choice(
            [
                patched(data, at, chance.randbytes(1)),
                patched(data, at, bytes([chance.choice(b'0[]{}",-e')])),
                patched(data, at // 4 * 4, word(extreme)),
                patched(data, at // 4 * 4, word(extreme)),
                data[:at] + data[at + chance.randint(1, 40) :],
            ]
        )
    return data


@pytest.mark.parametrize("part", ["strokes", "metadata", "zip"])
def test_mutations_are_read_or_refused(tmp_path, part):
    strokes = with_copies(scribbles(3, points=3), (1, 2, 3), 1)
    strokes[0].extensions = {1: struct.pack("<f", 2), 4: word(1), 16: b"blob"}
    layers = [{"Name": "A", "Visible": True, "Transform": [[1, 2, 3], [0, 0.6, 0, 0.8], 2.0]}] * 2
    data, metadata = stroke_data(strokes), json.dumps({"BrushIndex": BRUSHES[:1], "Layers": layers}).encode()
    chance, refused = random.Random(part), 0
    for _ in range(500):
        if part == "zip":
            content = mutated(tilt_bytes(data, metadata, chance.choice([0, 8])), chance)
        elif part == "strokes":
            content = tilt_bytes(mutated(data, chance), metadata)
        else:
            content = tilt_bytes(data, mutated(metadata, chance))
        try:
            result = strokes_of(read(tmp_path, content))
        except api.CurvedScreenError:
            refused += 1
            continue
        assert all(np.isfinite(values).all() for values in result)
        assert all(np.isfinite(plane.normal).all() for plane in find_planes(result))
    assert 0 < refused < 500
