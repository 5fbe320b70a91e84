"""Mirrors recovered from the strokes."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree

from curved_screen_addon import api
from curved_screen_addon.core.tilt import planes
from curved_screen_addon.core.tilt.reader import read_tilt
from tests.support.blender import unit, values
from tests.support.tilt import Stroke, in_blender, scribbles, shown, with_copies, word, write


def shown_strokes():
    """The centre line and colour of each stroke on display, copies included."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "CURVES":
            curves, matrix = instance.object.original.data, np.array(instance.matrix_world)
            points = (
                values(curves.attributes["position"].data, "vector", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            )
            starts = values(curves.curves, "first_point_index", dtype=np.int32)
            colors = values(curves.attributes["curved_screen_color"].data, "color", 4)
            yield from zip(np.split(points, starts[1:]), colors, strict=True)


def assert_each_is_shown_once(path):
    records, left = read_tilt(path).records, dict(enumerate(shown_strokes()))
    assert len(left) == len(records.counts)
    tree = KDTree(len(left))
    for index, (points, _) in left.items():
        tree.insert(points[0], index)
    tree.balance()
    lines = np.split(in_blender(records.positions), np.cumsum(records.counts)[:-1])
    for line, color in zip(lines, records.colors[:, :3], strict=True):
        linear = np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
        misses = {
            index: np.linalg.norm(left[index][0] - line, axis=1).max()
            for _, index, _ in tree.find_range(line[0], 0.001)
            if index in left
            and len(left[index][0]) == len(line)
            and abs(left[index][1][:3] - linear).max() < 1e-5
        }
        assert min(misses.values()) < 0.001
        del left[min(misses, key=misses.get)]


@pytest.mark.parametrize("name", ["TiltMech", "Liz_Edwards_Portrait", "Intro_Sketch_Simple", "Credits"])
def test_samples(samples, name):
    expected = json.loads((samples / "expected.json").read_text())[f"{name}.tilt"]
    sketch = api.Sketch(api.import_tilt(samples / f"{name}.tilt"))
    found = sketch.found
    assert found.strokes == expected["strokes"]
    assert found.pairs >= 0.9 * expected["mirrored_pairs"]
    assert len(sketch.stroke_objects) <= found.planes + 1
    assert sum(len(obj.data.curves) for obj in sketch.stroke_objects) == found.strokes - found.pairs
    assert_each_is_shown_once(samples / f"{name}.tilt")


def test_oblique_planes_give_the_same_surfaces_as_no_recovery(tmp_path):
    normals = [(1, 2, 3), (0, 1, 0), (-1, 0, 0.01)]
    strokes = scribbles(5, seed=9)
    for seed, normal in enumerate(normals):
        strokes += with_copies(scribbles(9 - seed, seed), normal, seed)
    path = write(tmp_path, strokes)
    root = api.import_tilt(path, shape="RIBBON")
    assert api.Sketch(root).found == (53, 24, 3, 0)
    recovered = shown()
    parents = [child for child in root.children if api.is_mirrored(child)]
    for parent, normal in zip(parents, unit(in_blender(normals)), strict=True):
        assert abs(np.array(parent.matrix_world)[:3, 0] @ normal) == pytest.approx(1, abs=1e-6)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert api.Sketch(api.import_tilt(path, recover_mirrors=False, shape="RIBBON")).found == (53, 0, 0, 0)
    ours, plain = (np.hstack([each.points, each.colors]) for each in (recovered, shown()))
    assert ours.shape == plain.shape
    assert np.linalg.norm(plain[:, None] - ours, axis=2).min(axis=1).max() < 0.001


def test_a_pair_that_does_not_fit_stays_two_strokes(tmp_path):
    strokes = with_copies([replace(stroke, brush=Stroke.brush) for stroke in scribbles(7)])
    strokes[1].points[3, 1] += 0.012
    strokes[3].color = (0, 0, 0, 1)
    strokes[5].size *= 2
    strokes[7].orientation = (0, 0, 0, 1)
    strokes[9].points = strokes[9].points[:-1]
    path = write(tmp_path, strokes)
    assert api.Sketch(api.import_tilt(path)).found == (14, 2, 1, 0)
    assert_each_is_shown_once(path)


def test_no_stroke_is_in_two_pairs(tmp_path):
    [stroke] = scribbles(1)
    path = write(
        tmp_path, [stroke, copy := stroke.mirrored(), copy.mirrored(), copy.mirrored((0, 0, 1)), copy]
    )
    api.import_tilt(path)
    assert_each_is_shown_once(path)


def test_a_duplicate_in_place_is_no_mirror(tmp_path):
    path = write(tmp_path, [Stroke(), Stroke(extensions={0: word(2)})])
    assert api.Sketch(api.import_tilt(path)).found.planes == 0


def test_pairs_beyond_the_last_plane_stay_two_strokes(tmp_path, monkeypatch):
    monkeypatch.setattr(planes, "MAX_PLANES", 2)
    strokes = [each for n, stroke in enumerate(scribbles(4)) for each in with_copies([stroke], (1, n, 0))]
    path = write(tmp_path, strokes)
    assert api.Sketch(api.import_tilt(path)).found == (8, 2, 2, 0)
    assert_each_is_shown_once(path)


def test_editing_one_side_edits_both(tmp_path):
    path = write(tmp_path, with_copies([Stroke([(2, 0, 0), (9, 0, 0)])]))
    [obj] = api.Sketch(api.import_tilt(path)).stroke_objects
    obj.data.points[1].position.x = 3
    obj.data.update_tag()
    assert sorted(set(shown().points[:, 0].round(4))) == [-3, -0.2, 0.2, 3]


def test_a_sketch_with_several_planes_gets_a_collection(tmp_path):
    strokes = with_copies(scribbles(6, 1), (1, 0, 0), 1) + with_copies(scribbles(6, 2), (1, 2, 0), -1)
    root = api.import_tilt(write(tmp_path, strokes, "Moth.tilt"))
    assert api.Sketch(root).found.planes == 2
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    assert (scene.collection.children.keys(), scene.collection.objects.keys()) == (
        ["Moth", "Mirror Data"],
        [],
    )
