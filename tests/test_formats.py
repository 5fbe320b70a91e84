"""Files saved by every released format open as they were: with the add-on, without it, and upgraded."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from curved_screen_addon.deform.groups.attach import FROZEN
from curved_screen_addon.deform.groups.bend_normals import NORMALS
from curved_screen_addon.nodes.tree import KNOWN
from tests.formats.results import results, settings, shown
from tests.formats.scenes import FRAMES, PRESETS
from tests.support.scene import select, without_the_add_on

FIXTURES = sorted(Path(__file__).parent.glob("formats/*/*.blend"))
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}-{path.stem}")


def worst_normal(rows, others):
    """In degrees, between corners with the same place and UV. Infinite if one has no such partner."""
    worst = 0
    for part in np.array_split(rows, len(rows) // 256 + 1):
        is_match = np.abs(part[:, None, :5] - others[None, :, :5]).max(axis=2) < 2e-5
        gaps = np.linalg.norm(part[:, None, 5:] - others[None, :, 5:], axis=2)
        worst = max(worst, np.where(is_match, gaps, np.inf).min(axis=1).max())
    return np.degrees(worst)


def off_slivers(text):
    """For each corner. In Blender 4.3, a sliver's normal turns with the last bit of a vertex."""
    mesh = text.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    sizes = [
        np.ptp([mesh.vertices[index].co for index in face.vertices], axis=0).max() for face in mesh.polygons
    ]
    return np.array(
        [
            face.area > size / 1000
            for face, size in zip(mesh.polygons, sizes, strict=True)
            for _ in face.vertices
        ]
    )


def assert_as_saved(path, folder, with_add_on=True):
    with np.load(path.with_suffix(".npz")) as file, np.load(path.with_suffix(".exact.npz")) as with_normals:
        saved = {key: file[key] for key in file if with_add_on or not key.startswith("setting")}
        # Blender 4.3 saved the files and can't set normals. In later ones the add-on makes them exact.
        exact = dict(with_normals) if with_add_on and CAN_SET_NORMALS else {}
    found = results(folder, with_settings=with_add_on)
    # Later versions have more settings.
    assert sorted(key for key in found if key in saved or not key.startswith("setting")) == sorted(saved)
    for key, value in saved.items():
        assert found[key].shape == value.shape, key
        if key.startswith("corners"):
            assert np.isfinite(worst_normal(value, found[key])), key
            expected, shown = exact.get(key, value), found[key]
            if not CAN_SET_NORMALS and (obj := bpy.data.objects[key.split(" ", 2)[2]]).type == "FONT":
                expected, shown = (rows[off_slivers(obj)] for rows in (expected, shown))
            assert max(worst_normal(shown, expected), worst_normal(expected, shown)) < 0.1, key
        elif value.dtype.kind == "U":
            assert found[key] == value, key
        else:
            tolerance = 0.03 if key.startswith("render") else 1e-6
            np.testing.assert_allclose(found[key], value, rtol=1e-6, atol=tolerance, err_msg=key)


def open_file(path):
    bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)


def test_the_fixtures_hold_every_node_group():
    found = set()
    for path in FIXTURES:
        with bpy.data.libraries.load(str(path)) as (source, _):
            found |= {spelling for name in source.node_groups for spelling in (name, name[1:])}
    # Blender 4.3 has no use for the first, and the second is only there during a drag.
    assert set(KNOWN) - found <= {NORMALS.name, FROZEN.name}


@each_fixture
def test_opens_as_saved(path, tmp_path):
    open_file(path)
    assert_as_saved(path, tmp_path)


@each_fixture
def test_opens_without_the_add_on(path, tmp_path):
    with without_the_add_on():
        open_file(path)
        assert_as_saved(path, tmp_path, with_add_on=False)


@pytest.mark.parametrize("name", ["shapes", "stage", "whole_bends", "moving_bakes", "products"])
def test_opens_as_saved_after_its_node_groups_are_rebuilt(name, tmp_path):
    """As the next release will open it."""
    [*_, path] = (each for each in FIXTURES if each.stem == name)
    outdated = shutil.copytree(path.parent, tmp_path / "outdated") / path.name
    with without_the_add_on():
        open_file(outdated)
        ours = [tree for tree in bpy.data.node_groups if "curved_screen_version" in tree]
        assert ours
        for tree in ours:
            tree["curved_screen_version"] = 0
            tree.nodes.clear()
        bpy.ops.wm.save_mainfile()
    open_file(outdated)
    assert_as_saved(path, tmp_path)


@each_fixture
def test_links_and_overrides_as_saved(path):
    """A linked file's groups can't be upgraded, so what they lack has to read as its default."""
    with bpy.data.libraries.load(str(path), link=True) as (source, target):
        target.scenes = source.scenes
    with np.load(path.with_suffix(".npz")) as file:
        saved = {key.split(" ", 2)[2]: file[key] for key in file if key.startswith(f"corners {FRAMES[1]}")}
    scene = next(each for each in target.scenes if set(saved) <= set(each.objects.keys()))
    home = bpy.context.scene.collection
    for block in (*scene.collection.objects, *scene.collection.children):
        (home.objects if isinstance(block, bpy.types.Object) else home.children).link(block)

    def check():
        bpy.context.scene.frame_set(FRAMES[1])
        found = shown()
        assert [name for name, rows in saved.items() if np.isinf(worst_normal(rows, found[name]))] == []
        return settings()

    linked = check()
    for obj in [obj for obj in home.objects if api.is_screen(obj)]:
        screen = api.Screen(obj.override_create(remap_local_usages=True))
        if screen.has_flat_state:
            screen.thickness = screen.thickness
    assert linked and check().keys() == linked.keys()


@pytest.mark.parametrize("folder", sorted({path.parent for path in FIXTURES}), ids=lambda path: path.name)
def test_saved_presets_apply(folder, monkeypatch, trees):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(folder))
    for kind, add, names in (
        ("monitor", api.add_screen, "width height radius resolution"),
        ("cabinet", api.add_led_wall, "cabinet_size cabinet_pixels thickness joint_limits"),
    ):
        found, wanted = add(preset=f"My {kind}"), PRESETS[kind]()
        for name in names.split():
            assert getattr(found, name) == pytest.approx(getattr(wanted, name), rel=1e-5), name


def test_a_sketch_of_format_1_keeps_its_strokes_through_apply_scale():
    open_file(FIXTURES[0].with_stem("sketches"))
    strokes = next(
        obj for obj in bpy.data.objects if obj.type == "CURVES" and obj.modifiers and obj.visible_get()
    )
    strokes.scale = (0.1, 0.1, 0.1)
    before = shown()[strokes.name][:, :3]
    select(strokes)
    bpy.ops.object.transform_apply(location=False, rotation=False)
    assert np.abs(shown()[strokes.name][:, :3] - before).max() < 1e-5
