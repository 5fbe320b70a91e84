"""Prints what the mirror and the rays cost. Only counts are asserted."""

import os

import pytest

from curved_screen_addon import api
from tests.support.bend import panel

from .engine_library import export
from .players import play


@pytest.mark.skipif(not os.environ.get("GODOT"), reason="The table is of both engines")
@pytest.mark.parametrize("engine", ["THREE", "GODOT"])
def test_speed(engine, trees, tmp_path, capsys):
    export(engine, tmp_path, api.bend(panel("Sheet", 1.92, 1.08), radius=2).object)
    [got] = play(engine, tmp_path, {"script": "speed", "size": (160, 100), "renderer": "gl_compatibility"})
    mirror, duplicates, plain = got["mirror"], got["duplicates"], got["plain"]
    rows = {
        "1,000 strokes, twelve-fold, moving parent": (
            f"{mirror['moving']:.0f} ms, {mirror['moving'] / duplicates['moving']:.2f}× duplicate nodes "
            f"({duplicates['moving']:.0f} ms); {mirror['calls'] / 1000:.1f} draw calls a stroke"
        ),
        "The same, when nothing moves": f"{mirror['still'] - plain['still']:.2f} ms of script a frame",
        "Add and erase 1,000 strokes": f"{got['objects_left']:g} objects, {got['memory_left']:g} GPU memory left",
    }
    if engine == "GODOT":
        rows["A ray while the radius changes"] = (
            f"{got['ray']:.3f} ms, {got['triangles'] / got['ray']:.0f}× as fast as on triangles, as 2.0 cast it"
        )
        rows["A new radius, with its collider"] = f"{got['rebuild']:.1f} ms"
    with capsys.disabled():
        print("", *(f"| {engine} | {work} | {figures} |" for work, figures in rows.items()), sep="\n")
    assert duplicates["calls"] == 12_000 and 0 < mirror["calls"] <= 3000
    assert (got["objects_left"], got["memory_left"]) == (0, 0)
