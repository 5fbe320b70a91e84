"""Brushes, colours, animation frames, and strokes that are drawn into an imported sketch."""

import csv
import json

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.tilt import brushes
from tests.support.blender import add_camera, render
from tests.support.tilt import LIGHT, MARKER, Stroke, shown, word, write


def test_brushes_agree_with_the_apps_descriptors(samples):
    shapes = {"ribbon": brushes.RIBBON, "tube": brushes.TUBE, "hull": brushes.HULL}
    with (samples / "brushes.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["class"] in shapes]
    assert len(rows) == 109
    for row in rows:
        brush = brushes.BRUSHES[row["guid"].lower()]
        assert brush.shape == shapes[row["class"]]
        assert (brush.shading == brushes.GLOW) == (row["blend"] == "additive")
        assert (brush.shading == brushes.LIT) == (row["blend"] != "additive" and row["shading"] == "lit")
        assert row["class"] == "hull" or brush.thinnest == float(row["min_size"])


def test_drawings_play_in_turn_and_are_held(tmp_path):
    strokes = [Stroke([(0, 10 * n, 0), (9, 10 * n, 0)], extensions={5: word(n)}) for n in (0, 1, 3)]
    api.import_tilt(write(tmp_path, strokes, AnimationTracks={"numFrames": 4}))
    for frame, height in enumerate((0, 1, 1, 3, 0), 1):
        bpy.context.scene.frame_set(frame)
        assert set(shown().points[:, 2].round()) == {height}
    api.import_tilt(write(tmp_path, strokes))
    assert set(shown().points[:, 2].round()) == {0, 1, 3}


def test_a_layer_whose_transform_is_all_zeros_is_not_moved(tmp_path):
    api.import_tilt(write(tmp_path, [Stroke()], Layers=[{"Transform": [[0] * 3, [0] * 4, 0]}]))
    assert np.allclose(np.ptp(shown().points, axis=0), (1, 0, 0.1), atol=1e-5)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Only Blender 5 has a working color space")
def test_colours_in_acescg(tmp_path):
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    api.import_tilt(write(tmp_path, [Stroke([(-9, 0, 0), (9, 0, 0)], MARKER, (0.2, 0.7, 0.4, 1), 9)]))
    add_camera((0, -5, 0), ortho_scale=0.5)
    bpy.context.scene.view_settings.view_transform = "Standard"
    assert np.allclose(render(tmp_path / "out.png", (4, 4), 1)[2, 2, :3], (0.2, 0.7, 0.4), atol=0.01)


def test_a_stroke_drawn_into_a_sketch_is_a_coloured_tube_like_the_others(tmp_path):
    [obj] = api.import_tilt(write(tmp_path, [Stroke()])).children
    obj.data.add_curves([2])
    for point, x in zip(obj.data.points[3:], (0, 1), strict=True):
        point.position, point.radius = (x, 0, 5), 1
    obj.data.update_tag()
    result = shown()
    is_new = result.points[:, 2] > 2
    assert np.allclose(np.ptp(result.points[is_new], axis=0), (1, 0.1, 0.1), atol=0.001)
    assert result.colors[is_new, 0].min() > 0.5


@pytest.mark.parametrize("brush", [MARKER, LIGHT])
def test_strokes_that_take_no_light_are_unlit_and_coloured_in_gltf(brush, tmp_path):
    api.bake(api.import_tilt(write(tmp_path, [Stroke(brush=brush)])), replace=True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.gltf"), export_format="GLTF_SEPARATE")
    gltf = json.loads((tmp_path / "out.gltf").read_text())
    [primitive] = gltf["meshes"][0]["primitives"]
    material = gltf["materials"][primitive["material"]]
    assert "COLOR_0" in primitive["attributes"] and "KHR_materials_unlit" in material["extensions"]
    assert (material.get("alphaMode") == "BLEND") == (brush == LIGHT)
