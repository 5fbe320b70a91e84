"""What `export_runtime` writes. tests/engines runs it."""

import json

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush
from tests.support.bend import farthest, panel, primitive, text, wrapped
from tests.support.blender import add_object, evaluated
from tests.support.content import save_video
from tests.support.scene import census, corners, select, triangle

pytestmark = pytest.mark.usefixtures("trees")
TO_GLTF = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def played(folder):
    """The world's points in metres, worked out from the model alone. Replaces the scene."""
    points = []
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / "model.glb"))
    [root] = (obj for obj in bpy.data.objects if not obj.parent)
    frame, settings = np.array(root.matrix_world), root["curved_screen"].to_dict()
    scale = np.linalg.norm(frame[:3, :3], axis=0) if settings.get("keepRadius") else 1
    for obj in (obj for obj in bpy.data.objects if obj.type == "MESH"):
        own = (evaluated(obj).points - frame[:3, 3]) @ np.linalg.inv(frame[:3, :3]).T
        if obj.name == "Display" and "width" in settings:
            np.testing.assert_allclose(
                np.ptp(own, axis=0), (settings["width"], 0, settings["height"]), atol=1e-5
            )
        if obj.name == "Body" and "thickness" in settings:
            assert np.ptp(own[:, 1]) == pytest.approx(settings["thickness"], abs=1e-5)
        if obj.parent.name == "Live" and "operations" in settings:
            operations = TO_GLTF.T @ np.reshape(settings["operations"], (-1, 4, 4)) @ TO_GLTF
            own = np.vstack([own, *(own @ each[:3, :3].T + each[:3, 3] for each in operations)])
        elif obj.parent.name == "Live":
            radii = (settings[name] / settings["amount"] for name in ("radius", "verticalRadius"))
            own = wrapped(own * scale, *radii) / scale
        points.append(own @ frame[:3, :3].T + frame[:3, 3])
    return np.vstack(points)


def a_screen(keep_radius=True):
    screen = api.add_screen(width=1.2, height=0.6, radius=0.8, radius_vertical=-3, segments=16)
    screen.amount, screen.object.scale = 0.6, (-1.5, 2, 0.8)
    screen.keep_radius = keep_radius
    screen.attach(panel("Live", 0.3, 0.2, location=(0.3, -0.02, 0.1)))
    return screen.object


def a_monitor():
    screen = api.add_screen(width=1.2, height=0.6, radius=0.8, segments=32, resolution=(64, 32))
    screen.bezel, screen.chin, screen.shading = 0.03, 0.08, "GLASS"
    return screen.object


def a_bend(**settings):
    sign = text("Hi", parent=add_object("Logo", scale=(1.2, 1, 1)), location=(0.4, 0, 0))
    return api.bend(sign.parent, radius=-0.9, center="MIDDLE", tolerance=0.001, **settings).object


def a_label(slid=0):
    cup, label = primitive("cylinder"), panel("Label", 1, 0.4, location=(0, -2, 0))
    api.bend(label).wrap_around(cup)
    label.location.x += slid
    cup.hide_render = cup.hide_viewport = True
    return label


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
    "stretched": (lambda: a_screen(keep_radius=False), ""),
    "monitor": (a_monitor, "bezel"),
    "bend": (lambda: a_bend(direction=0.4), ""),
    "arch": (lambda: a_bend(arch=True), ""),
    "wallpaper": (lambda: a_mirror(group="p3", cell=2, repeat=2), ""),
    "limits": (lambda: a_bend(limits=(0, 0.2)), "limits"),
    "ring": (
        lambda: api.bend(text("Ring"), angle=5, hold_angle=True, center="RING", tolerance=0.001).object,
        "",
    ),
    "roll": (lambda: a_bend(roll_gap=0.2), "roll"),
    "label": (a_label, ""),
    "slid label": (lambda: a_label(slid=0.2), "slid"),
    "cone": (lambda: a_bend(cone=0.3), "cone"),
    "wings": (with_wings, "sections"),
    "wall": (lambda: api.add_led_wall(columns=3, rows=1).object, "cabinets"),
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_the_model_and_the_settings_give_what_is_shown(name, tmp_path):
    make, word = SUBJECTS[name]
    root = make()
    top = root.parent or root
    top.location, top.rotation_euler = (1, 2, 3), (0.3, 0.2, 0.1)
    bpy.context.scene.unit_settings.scale_length = 0.5
    shown = corners()[:, :3]
    flush()
    before = census()
    notes = api.export_runtime(root, tmp_path, "hlsl").notes
    assert census() == before
    np.testing.assert_allclose(corners()[:, :3], shown, atol=1e-6)
    assert len(notes) == bool(word) and all(word in note for note in notes)
    readme = (tmp_path / "README.md").read_text("utf-8")
    assert all(note in readme for note in notes)
    name = root.name
    points = played(tmp_path)
    assert not bpy.data.objects[name].parent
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
        assert (tmp_path / "model.tscn").read_text().count("Transform3D(") == 1 + count


def nodes_of(folder):
    """The names of each node's children."""
    data = (folder / "model.glb").read_bytes()
    nodes = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["nodes"]
    return {
        node["name"]: sorted(nodes[child]["name"] for child in node.get("children", ())) for node in nodes
    }


def texts_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".glb")
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def test_attachments_go_out_as_they_are_shown(tmp_path):
    screen = api.add_screen(resolution=(64, 36))
    anchor, hidden = add_object("Anchor", location=(0.5, -0.05, 0)), panel("Hidden", 0.1, 0.1)
    add_object("Knob", triangle(), parent=anchor)
    for obj, mode in ((anchor, "RIGID"), (hidden, "BEND"), (panel("Display", 0.1, 0.1), "BEND")):
        screen.attach(obj, mode)
    layer = bpy.data.collections.new("Layer")
    bpy.context.scene.collection.children.link(layer)
    hidden.users_collection[0].objects.unlink(hidden)
    layer.objects.link(hidden)
    layer.hide_render = True
    nodes = nodes_of(api.export_runtime(screen.object, tmp_path).folder)
    assert [nodes[name] for name in ("Live", "Rigid", "Anchor")] == [
        ["Body", "Display", "Display Part"],
        ["Anchor"],
        ["Knob"],
    ]


@pytest.mark.parametrize(
    ("engine", "page", "library"),
    [
        ("GODOT", "curved_screen.tscn", "addons/curved_screen/screen.gd"),
        ("THREE", "index.html", "curved_screen.js"),
    ],
)
def test_exporting_again_renews_the_library_and_keeps_the_users_files(engine, page, library, tmp_path):
    api.export_runtime(api.add_sketch().parent, tmp_path, engine)
    first = texts_in(tmp_path)
    assert all("MIT" in text for name, text in first.items() if name != "curved_screen_files.json")
    for name in (page, library, "mine.txt"):
        (tmp_path / name).write_text("Mine")
    api.export_runtime(a_bend(), tmp_path, engine)
    second = texts_in(tmp_path)
    assert (second[page], second["mine.txt"], second[library]) == ("Mine", "Mine", first[library])
    api.export_runtime(a_mirror(), tmp_path, "HLSL")
    assert {page, "mine.txt", "CurvedScreen.hlsl"} <= set(texts_in(tmp_path)) and not (
        tmp_path / library
    ).exists()


def test_exports_in_one_godot_project_share_one_addon(tmp_path):
    (tmp_path / "project.godot").touch()
    root = a_mirror()
    root.name = 'My "Sketch" 1.5'
    api.export_runtime(root, tmp_path / "one")
    select(root)
    assert bpy.ops.curved_screen.export(filepath=str(tmp_path / "deep" / "two"), target="GODOT") == {
        "FINISHED"
    }
    texts = texts_in(tmp_path)
    assert [name for name, text in texts.items() if "class_name Mirror3D" in text] == [
        "addons/curved_screen/mirror_3d.gd"
    ]
    assert all(
        '"res://addons/curved_screen/mirror_3d.gd"' in texts[f"{each}/curved_screen.gd"]
        for each in ("one", "deep/two")
    )
    assert 'name="My _Sketch_ 1_5"' in texts["one/curved_screen.tscn"]


def test_a_video_goes_out_or_the_notes_say_why_not(tmp_path):
    screen = api.add_screen(resolution=(64, 36))
    screen.picture = save_video(tmp_path / "clip.mp4", 2)
    assert api.export_runtime(screen.object, tmp_path / "web", "THREE").notes == []
    assert (tmp_path / "web" / "video.mp4").read_bytes() == (tmp_path / "clip.mp4").read_bytes()
    assert "only .ogv" in api.export_runtime(screen.object, tmp_path / "game", "GODOT").notes[0]
    screen.crop = (0.2, 0, 1, 1)
    assert "cropped" in api.export_runtime(screen.object, tmp_path / "web", "THREE").notes[0]
    assert not (tmp_path / "web" / "video.mp4").exists()
