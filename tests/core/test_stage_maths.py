"""Packing outputs and cabling ports."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

from curved_screen_addon.core.cabling import CORNERS, DIRECTIONS, cabling, route
from curved_screen_addon.core.canvas import Rect, bounds, free_place, in_rows
from curved_screen_addon.core.errors import CurvedScreenError
from curved_screen_addon.core.outputs import Tile, pack


def cover(size, rects):
    counts = np.zeros(size[::-1], int)
    for x, y, width, height in rects:
        assert min(x, y) >= 0 and x + width <= size[0] and y + height <= size[1]
        counts[y : y + height, x : x + width] += 1
    return counts


@pytest.mark.parametrize("seed", range(20))
def test_every_pixel_is_in_one_slice_cut_at_cabinet_edges(seed):
    random = np.random.default_rng(seed)
    cells = random.choice([1, 8, 11, 16], (5, 1)).repeat(2, axis=1)
    regions = []
    for width, height in (cells * random.integers(1, 30, (5, 2))).tolist():
        regions.append(free_place(Rect(0, 0, width, height), regions, bounds(regions)))
    pieces = [Tile(str(number), region, tuple(cells[number])) for number, region in enumerate(regions)]
    outputs = pack(pieces, (240, 135))
    slices = [each for output in outputs for each in output.slices]
    wanted = cover(bounds(regions), regions)
    assert wanted.max() == 1 and np.array_equal(
        cover(bounds(regions), [each.source for each in slices]), wanted
    )
    assert all(cover((240, 135), [each.target for each in output.slices]).max() == 1 for output in outputs)
    for name, source, target in slices:
        _, region, cell = pieces[int(name)]
        assert source[2:] == target[2:]
        assert not np.any(np.subtract(source, (*region[:2], 0, 0)) % (cell * 2))
    assert len(outputs) <= math.ceil(wanted.sum() / (240 * 135) * 1.2)


def test_a_long_wall_is_folded_into_the_fewest_outputs_and_a_small_one_stays_whole():
    # 480 cabinets, and 21 × 12 fit an output.
    assert len(pack([Tile("Wall", Rect(0, 0, 10560, 1408), (176, 176))], (3840, 2160))) == 2
    regions = in_rows([[(1920, 1080)] * 4])
    [output] = pack([Tile("", region, (1, 1)) for region in regions], (3840, 2160))
    assert [each.source for each in output.slices] == regions


def test_a_wall_stays_on_one_output_where_that_costs_none():
    sizes = {"Main": 24, "Ceiling": 12, "Left": 2, "Right": 2}
    tiles = [Tile(name, Rect(0, 0, 176 * columns, 1408), (176, 176)) for name, columns in sizes.items()]
    names = [sorted(each.screen for each in output.slices) for output in pack(tiles, (3840, 2160))]
    assert names == [["Main"] * 3, ["Ceiling", "Left", "Right"]]


def test_refusals():
    with pytest.raises(CurvedScreenError, match="doesn't fit an output"):
        pack([Tile("Wall", Rect(0, 0, 400, 400), (200, 200))], (1920, 100))
    with pytest.raises(CurvedScreenError, match="limit is 256"):
        pack([Tile("Wall", Rect(0, 0, 9000, 9000), (1, 1))], (2, 2))
    with pytest.raises(CurvedScreenError, match="a port carries only 1,000"):
        cabling(np.ones((2, 2), bool), (128, 128), 1000, "TOP_LEFT", "VERTICAL")


@pytest.mark.parametrize(("corner", "direction"), list(product(CORNERS, DIRECTIONS)))
def test_the_published_wall_takes_four_ports(corner, direction):
    runs = cabling(np.ones((7, 16), bool), (128, 128), 650_000, corner.lower().replace("_", " "), direction)
    assert list(map(len, runs)) == ([35, 35, 35, 7] if direction == "VERTICAL" else [32, 32, 32, 16])
    assert runs[0][0] == (16 if "RIGHT" in corner else 1, 7 if "BOTTOM" in corner else 1)
    assert (runs[0][0][0] == runs[0][1][0]) == (direction == "VERTICAL")
    assert all(math.dist(*step) == 1 for run in runs for step in pairwise(run))


@pytest.mark.parametrize("seed", range(16))
def test_runs_hold_each_cabinet_once_within_the_rectangle_rule(seed):
    random = np.random.default_rng(seed)
    present, capacity = random.random((9, 14)) > 0.15, int(random.integers(1, 60))
    runs = cabling(present, (10, 10), capacity * 100 + 99, CORNERS[seed % 4], DIRECTIONS[seed // 8])
    assert sorted(each for run in runs for each in run) == sorted(map(tuple, np.argwhere(present.T) + 1))
    assert all(np.prod(np.ptp(run, axis=0) + 1) <= capacity for run in runs)


def test_no_cable_crosses_a_doorway():
    present = np.ones((4, 7), bool)
    present[1:, 2:5] = False
    [run] = cabling(present, (1, 1), 28, "BOTTOM_LEFT", "HORIZONTAL")
    assert set(route(run)) == set(run) and all(math.dist(*step) == 1 for step in pairwise(route(run)))
