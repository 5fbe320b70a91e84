"""What `export_runtime` writes. tests/engines runs it."""

import json

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.bend import farthest, panel, primitive, text, wrapped
from tests.support.blender import add_object, evaluated
from tests.support.scene import census, corners, select, triangle

pytestmark = pytest.mark.usefixtures("trees")
TO_GLTF = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def played(folder):
    """The world's points in metres, worked out from the model and the settings alone. Replaces the scene."""
    settings, points = json.loads((folder / "settings.json").read_text()), []
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / "model.glb"))
    frame = np.array(bpy.data.objects["CurvedScreen"].matrix_world)
    scale = np.linalg.norm(frame[:3, :3], axis=0)
    for obj in (obj for obj in bpy.data.objects if obj.type == "MESH"):
        own = (evaluated(obj).points - frame[:3, 3]) @ np.linalg.inv(frame[:3, :3]).T
        if obj.parent.name == "Live" and "operations" in settings:
            operations = TO_GLTF.T @ np.reshape(settings["operations"], (-1, 4, 4)) @ TO_GLTF
            own = np.vstack([own, *(own @ each[:3, :3].T + each[:3, 3] for each in operations)])
        elif obj.parent.name == "Live":
            radii = (settings[name] / settings["amount"] for name in ("radius", "verticalRadius"))
            own = wrapped(own * scale, *radii) / scale
        points.append(own @ frame[:3, :3].T + frame[:3, 3])
    return np.vstack(points)


def a_screen():
    screen = api.add_screen(width=1.2, height=0.6, radius=0.8, radius_vertical=-3, segments=16)
    screen.amount, screen.object.scale = 0.6, (-1.5, 1, 0.8)
    screen.attach(panel("Live", 0.3, 0.2, location=(0.3, -0.02, 0.1)))
    return screen.object


def a_bend(**settings):
    sign = text("Hi", parent=add_object("Logo", scale=(1.2, 1, 1)), location=(0.4, 0, 0))
    return api.bend(sign.parent, radius=-0.9, center="MIDDLE", tolerance=0.001, **settings).object


def a_mirror(**settings):
    parent = add_object("Sketch", scale=(1, 2, 1))
    add_object("Stroke", triangle(), parent=parent, location=(1, 0.3, 0), rotation_euler=(0, 0, 0.5))
    return api.mirror_children(parent, **settings).parent


def with_wings():
    screen = api.add_screen(segments=8)
    screen.picture = None
    screen.left_wing.width, screen.left_wing.hinge = 0.5, 0.4
    return screen.object


SUBJECTS = {
    "screen": (a_screen, ""),
    "bend": (lambda: a_bend(direction=0.4), ""),
    "arch": (lambda: a_bend(arch=True), ""),
    "wallpaper": (lambda: a_mirror(group="p3", cell=2, repeat=2), ""),
    "limits": (lambda: a_bend(limits=(0, 0.2)), "limits"),
    "cone": (lambda: a_bend(cone=0.3), "cone"),
    "wings": (with_wings, "wings"),
    "wall": (lambda: api.add_led_wall(columns=3, rows=1).object, "cabinets"),
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_the_model_and_the_settings_give_what_is_shown(name, tmp_path):
    make, word = SUBJECTS[name]
    root = make()
    root.location, root.rotation_euler = (1, 2, 3), (0.3, 0.2, 0.1)
    bpy.context.scene.unit_settings.scale_length = 0.5
    shown, before = corners()[:, :3], census()
    notes = api.export_runtime(root, tmp_path, "hlsl").notes
    assert census() == before
    np.testing.assert_allclose(corners()[:, :3], shown, atol=1e-6)
    assert len(notes) == bool(word) and all(word in note for note in notes)
    readme = (tmp_path / "README.md").read_text("utf-8")
    assert all(note in readme for note in notes) and len(readme.splitlines()) <= 10
    points = played(tmp_path)
    # The two are divided differently.
    for way in np.random.default_rng(1).normal(size=(40, 3)):
        assert (points @ way).max() == pytest.approx((shown @ way).max() / 2, abs=2e-3 * np.linalg.norm(way))
    assert farthest(shown[::50] / 2, points) < 0.04


def test_a_flat_quad_is_divided_for_any_radius(tmp_path):
    api.export_runtime(api.bend(panel(), radius=0).object, tmp_path, "HLSL")
    x, _, z = played(tmp_path).T
    assert max(np.diff(np.unique(x)).max(), np.diff(np.unique(z)).max()) < 0.08


def test_refusals_write_nothing(tmp_path):
    screen, cube, folder = api.add_screen().object, primitive("cube"), tmp_path / "new" / "folder"
    (tmp_path / "README.md").write_text("Mine")
    before = census()
    for arguments, message in (
        ((screen, folder, "UNITY"), "GODOT, THREE"),
        ((cube, folder), "not a screen, a bent object or a mirror"),
        ((None, folder), "object"),
        ((screen, ""), "path"),
        ((screen, tmp_path / "README.md"), "is a file"),
        ((screen, tmp_path), "would be overwritten"),
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            api.export_runtime(*arguments)
    with pytest.raises(api.CurvedScreenError, match="GLSL"):
        api.shader_source("WGSL")
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
    assert census() == before


def test_the_button_exports_the_whole_of_a_part_again(tmp_path):
    root = a_mirror(axes="X")
    select(root.children[0])
    for axes, count in (("X", 1), ("XZ", 3)):
        api.Mirror(root).axes = axes
        assert bpy.ops.curved_screen.export_runtime(folder=str(tmp_path), engine="GODOT") == {"FINISHED"}
        assert (tmp_path / "curved_screen.tscn").read_text().count("Transform3D(") == 1 + count
