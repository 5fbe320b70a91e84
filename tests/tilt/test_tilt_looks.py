"""Brushes, colours, animation frames, and strokes that are drawn into an imported sketch."""

import csv
import json

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.tilt import brushes
from curved_screen_addon.mirror.strokes import pen_of
from tests.support.blender import add_camera, render
from tests.support.scene import select
from tests.support.tilt import LIGHT, MARKER, Stroke, in_blender, scribbles, shown, with_copies, word, write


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


def draw(obj, height):
    obj.data.add_curves([2])
    for point, x in zip(obj.data.points[-2:], (0, 1), strict=True):
        point.position, point.radius = (x, 0, height), 1
    obj.data.update_tag()


def look_at(height):
    result = shown()
    is_near = abs(result.points[:, 2] - height) < 1
    return result.colors[is_near, :3].mean(axis=0).round(2).tolist(), round(
        np.ptp(result.points[is_near, 2]), 3
    )


def test_lines_drawn_into_a_sketch_keep_their_look_and_come_last(tmp_path):
    root = api.import_tilt(write(tmp_path, [Stroke()]))
    [obj] = root.children
    draw(obj, 5)
    pen = pen_of(obj)
    pen.color, pen.thickness = (0, 0, 1), 0.3
    draw(obj, 9)
    assert [look_at(5), look_at(9)] == [([0.9, 0.25, 0.03], 0.1), ([0, 0, 1], 0.3)]
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    obj.data.attributes[".selection"].data[3].value = True
    pen.color = (0, 1, 0)
    bpy.ops.curved_screen.recolor_lines()
    assert [look_at(5), look_at(9)] == [([0, 1, 0], 0.1), ([0, 0, 1], 0.3)]
    api.Sketch(root).reveal = 0.99
    assert shown().points[:, 2].max() < 1


@pytest.mark.parametrize("scale", [0.1, 3])
def test_apply_scale_changes_nothing_that_is_shown(scale, tmp_path):
    root = api.import_tilt(write(tmp_path, scribbles(2) + with_copies(scribbles(3, 1), (1, 2, 0), 1)))
    root.scale = (scale,) * 3
    before = shown().points
    select(root, *root.children_recursive)
    bpy.ops.object.transform_apply(location=False, rotation=False)
    assert np.allclose(shown().points, before, atol=1e-4)


def test_pulling_a_point_keeps_the_width(tmp_path):
    [obj] = api.import_tilt(write(tmp_path, [Stroke()])).children
    obj.data.points[2].position.x = -9
    obj.data.update_tag()
    assert look_at(0)[1] == 0.1


def test_glow_strength_multiplies_the_light(tmp_path):
    path = write(tmp_path, [Stroke([(-9, 0, 0), (9, 0, 0)], LIGHT, (1, 1, 1, 1), 9)])
    sketch = api.Sketch(api.import_tilt(path, glow=3))
    add_camera((0, -5, 0), ortho_scale=0.5)
    bright = render(tmp_path / "out.exr", (4, 4), 1)[..., 0].sum()
    sketch.glow = 1
    assert bright / render(tmp_path / "out.exr", (4, 4), 1)[..., 0].sum() == pytest.approx(3, rel=0.01)


def test_the_camera_stands_where_it_stood_in_the_sketch(tmp_path):
    """In the room, the sketch is half its size, at x = 4, and turned so that its −X lies along the camera's +Z."""
    half = 0.5**0.5
    room = {
        "SceneTransformInRoomSpace": [[4, 0, 0], [0, half, 0, half], 0.5],
        "ThumbnailCameraTransformInRoomSpace": [[4, 3, -10], [0, 0, 0, 1], 1],
    }
    root = api.import_tilt(write(tmp_path, [Stroke()], **room), camera=True)
    camera = bpy.context.scene.camera
    _, up, back, place = np.array(camera.matrix_basis)[:3].T
    assert camera.parent == root and not camera.matrix_basis.is_negative
    assert np.allclose([place, -back, up], in_blender([(20, 6, 0), (-10, 0, 0), (0, 10, 0)]), atol=1e-5)
    damaged = write(tmp_path, [Stroke()], ThumbnailCameraTransformInRoomSpace=[1])
    with pytest.raises(api.CurvedScreenError, match="camera"):
        api.import_tilt(damaged, camera=True)
    assert api.import_tilt(damaged)


@pytest.mark.parametrize("brush", [MARKER, LIGHT])
def test_strokes_that_take_no_light_are_unlit_and_coloured_in_gltf(brush, tmp_path):
    api.bake(api.import_tilt(write(tmp_path, [Stroke(brush=brush)])), replace=True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.gltf"), export_format="GLTF_SEPARATE")
    gltf = json.loads((tmp_path / "out.gltf").read_text())
    [primitive] = gltf["meshes"][0]["primitives"]
    material = gltf["materials"][primitive["material"]]
    assert "COLOR_0" in primitive["attributes"] and "KHR_materials_unlit" in material["extensions"]
    assert (material.get("alphaMode") == "BLEND") == (brush == LIGHT)
