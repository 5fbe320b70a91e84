import csv
import json
import math
import struct
import sys

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from curved_screen_addon import api
from tests.support.bend import farthest
from tests.support.blender import add_object, degrees_between, evaluated, read_image, values
from tests.support.content import grey_of, noise, save_picture, save_sequence, save_video
from tests.support.scene import full_disk
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")


def imported(path):
    """In a new file, in metres."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importers = {".fbx": bpy.ops.import_scene.fbx, ".obj": bpy.ops.wm.obj_import}
    importers.get(path.suffix, bpy.ops.import_scene.gltf)(filepath=str(path))
    [obj] = bpy.data.objects
    return obj


def glb(path):
    """The description, and the first picture as bytes."""
    data = path.read_bytes()
    [length] = struct.unpack_from("<I", data, 12)
    description = json.loads(data[20 : 20 + length])
    if "images" not in description:
        return description, None
    view = description["bufferViews"][description["images"][0]["bufferView"]]
    path.with_suffix(".png").write_bytes(
        data[28 + length + view.get("byteOffset", 0) :][: view["byteLength"]]
    )
    return description, np.rint(read_image(path.with_suffix(".png"))[..., :3] * 255)


def state():
    context = bpy.context
    kinds = ("objects", "meshes", "materials", "images", "collections", "node_groups", "scenes")
    # A name with a dot in front is a cache's.
    blocks = [
        [(each.name, each.users) for each in getattr(bpy.data, kind) if each.name[0] != "."] for kind in kinds
    ]
    return blocks, context.selected_objects, context.object, context.scene.frame_current, context.collection


@pytest.mark.parametrize("target", ["GLTF", "NDISPLAY", "DISGUISE"])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_the_curve_comes_back_in_metres(tmp_path, target, unit):
    bpy.context.scene.unit_settings.scale_length = unit
    screen = api.add_screen(1 / unit, 0.5 / unit, 1.5 / unit, thickness=0.05 / unit, segments=16)
    obj = screen.object
    obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (0.3, 0.2, 1), (2, 1, 1)
    result = imported(screen.export(tmp_path / "screen", target))
    shown = evaluated(result)
    on = shown.material_index == 0
    assert on.all() == (target != "GLTF")
    uv = shown.uv[on]
    angle = (uv[:, 0] - 0.5) * 2 / 1.5
    expected = np.stack([1.5 * np.sin(angle), 1.5 * (np.cos(angle) - 1), (uv[:, 1] - 0.5) * 0.5], axis=1)
    if target == "DISGUISE":
        expected[:, 1] -= expected[:, 1].min() / 2
    assert abs(shown.corners[on] - expected).max() < 1e-5
    assert [*uv.min(axis=0), *uv.max(axis=0)] == pytest.approx([0, 0, 1, 1], abs=1e-6)
    inward = np.stack([-np.sin(angle), -np.cos(angle), 0 * angle], axis=1)
    assert degrees_between(shown.normals[on], inward).max() < (0.1 if bpy.app.version >= (4, 5) else 2.5)
    if target == "NDISPLAY":
        assert values(result.data.uv_layers[1].uv, "vector", 2) == pytest.approx(uv * (1, 0.25), abs=1e-6)


def test_ndisplay_is_in_centimetres_with_z_up(tmp_path):
    from io_scene_fbx import parse_fbx

    def child(element, name):
        return next(each for each in element.elems if each.id == name)

    path = api.add_led_wall(4, 2, cabinet_pixels=(8, 8), joint_angle=0).export(tmp_path / "wall.fbx")
    root = parse_fbx.parse(str(path))[0]
    settings = {p.props[0]: p.props[-1] for p in child(child(root, b"GlobalSettings"), b"Properties70").elems}
    assert (settings[b"UpAxis"], settings[b"UpAxisSign"], settings[b"UnitScaleFactor"]) == (2, 1, 1)
    geometry = child(child(root, b"Objects"), b"Geometry")
    points = np.reshape(child(geometry, b"Vertices").props[0], (-1, 3))
    assert (len(points), *np.ptp(points, axis=0)) == pytest.approx((15, 200, 0, 100), abs=1e-3)
    assert child(geometry, b"LayerElementSmoothing")


@pytest.mark.parametrize("how", ["plain", "mirrored", "applied", "one material"])
def test_a_wall_in_place_is_its_display_alone(tmp_path, how):
    wall = api.add_led_wall(5, 2, cabinet_pixels=(8, 8), joint_angle=-0.2)
    obj = wall.object
    wall.left_wing.columns, wall.left_wing.hinge = 2, 0.5
    obj.location, obj.rotation_euler.z = (1, 2, 3), 0.7
    if how in ("mirrored", "applied"):
        obj.scale.x = -1
    if how == "applied":
        obj.select_set(True)
        bpy.ops.object.transform_apply(location=False, rotation=False)
    if how == "one material":
        obj.data.materials[1] = obj.data.materials[0]
    surface = wall.surface()
    result = imported(wall.export(tmp_path / "wall.obj", in_place=True))
    shown = evaluated(result)
    assert (len(shown.points), len(shown.faces)) == (8 * 3, 7 * 2 * 2)
    assert abs(shown.corners - surface.point_at(shown.uv)).max() < 1e-5
    facing = surface.normal_at(shown.uv.reshape(-1, 3, 2).mean(axis=1))
    a, b, c = shown.corners.reshape(-1, 3, 3).swapaxes(0, 1)
    assert degrees_between(np.cross(b - a, c - a), facing).max() < 0.05
    assert degrees_between(shown.normals[::3], facing).max() < 0.05


def test_gltf_has_the_picture_as_it_is_fitted(tmp_path):
    screen, pixels = api.add_screen(width=2, height=1, segments=2), noise(8, 8)
    description, picture = glb(screen.export(tmp_path / "test.glb"))
    assert "KHR_materials_unlit" in description["materials"][0]["extensions"]
    assert picture.shape[:2] == tuple(screen.picture.size)[::-1]
    screen.picture = save_picture(tmp_path / "square.png", pixels)
    assert np.array_equal(
        glb(screen.export(tmp_path / "fit.glb"))[1], np.pad(pixels, ((0, 0), (4, 4), (0, 0)))
    )
    screen.fit, screen.shading, screen.metallic = "FILL", "STANDARD", 0.25
    description, picture = glb(screen.export(tmp_path / "fill.glb"))
    assert np.array_equal(picture, pixels[2:6])
    assert description["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] == 0.25
    screen.picture, screen.shading, screen.color = None, "UNLIT", (1, 0.5, 0)
    description, _ = glb(screen.export(tmp_path / "plain.glb"))
    assert description["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 1]


@pytest.mark.parametrize("kind", ["video", "sequence"])
def test_gltf_has_the_current_frame(tmp_path, kind):
    file = (
        save_video(tmp_path / "clip.mp4", 5) if kind == "video" else save_sequence(tmp_path, range(7, 12))[0]
    )
    screen = api.add_screen(width=2, height=1, segments=2)
    screen.open_picture(file, sequence=True)
    bpy.context.scene.frame_set(8)
    assert abs(glb(screen.export(tmp_path / "a.glb"))[1] - grey_of(3)).max() <= 5


def test_gltf_keeps_the_users_material_and_brings_its_files(tmp_path):
    screen = api.add_screen(segments=2)
    path = screen.export(tmp_path / "a.gltf")
    files = [item["uri"] for kind in ("buffers", "images") for item in json.loads(path.read_text())[kind]]
    assert len(files) == 2
    assert all((tmp_path / name.replace("%20", " ")).is_file() for name in files)
    screen.object.material_slots[0].material = bpy.data.materials.new("Mine")
    assert glb(screen.export(tmp_path / "b.glb"))[0]["materials"][0]["name"] == "Mine"


def test_the_scene_is_unchanged_whether_or_not_it_works(tmp_path):
    wall = api.add_led_wall(2, 1, cabinet_pixels=(8, 8))
    wall.tiling, wall.object.hide_viewport = (2, 1), True
    bpy.context.view_layer.objects.active = add_object("Chosen")
    bpy.context.object.select_set(True)
    bpy.context.scene.frame_set(7)
    bpy.context.scene.unit_settings.length_unit = "MILLIMETERS"
    before = state()
    (locked := tmp_path / "a file").write_text("")
    for name in ("a.glb", "a.FBX", "стена 1.obj", "a.png", "a.csv"):
        with user_data_kept():
            assert wall.export(tmp_path / name).stat().st_size
        (tmp_path / "taken" / name).mkdir(parents=True)
        for folder, cause in {locked: "written", tmp_path / "taken": "folder"}.items():
            with pytest.raises(api.CurvedScreenError, match=cause):
                wall.export(folder / name)
        assert state() == before
    assert len(list(tmp_path.iterdir())) == 7


def test_refusals_keep_the_old_file(tmp_path):
    screen, old = api.add_screen(segments=2), tmp_path / "old.glb"
    old.write_text("old")
    screen.picture = save_picture(tmp_path / "gone.png", noise(2, 2))
    (tmp_path / "gone.png").unlink()
    screen.picture.reload()
    before = state()
    for target, cause in (("GLTF", r"gone\.png"), ("USD", "Target must be"), ("CABINETS", "not an LED wall")):
        with pytest.raises(api.CurvedScreenError, match=cause):
            screen.export(old, target)
    screen.object.scale.z = 0
    with pytest.raises(api.CurvedScreenError, match="scaled to nothing"):
        screen.export(old)
    assert (old.read_text(), list(tmp_path.iterdir()), state()) == ("old", [old], before)


def test_disguise_has_a_limit_of_vertices(tmp_path):
    screen = api.add_screen(segments=600, radius_vertical=0.4, thickness=0)
    with pytest.raises(api.CurvedScreenError, match="under 150,000 vertices"):
        screen.export(tmp_path / "a.obj")


def test_the_operator_and_suffixes(tmp_path):
    bpy.context.view_layer.objects.active = api.add_screen(segments=2).object
    bpy.ops.curved_screen.export(filepath=str(tmp_path / "v1.2"), target="DISGUISE")
    bpy.ops.curved_screen.export(filepath=str(tmp_path / "b.glb"), target="NDISPLAY")
    bpy.ops.curved_screen.export(filepath=str(tmp_path / "c.obj"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.fbx", "c.obj", "v1.2.obj"]


def test_the_cylinder_layer_lies_on_the_screen():
    bpy.context.scene.unit_settings.scale_length = 0.01
    screen = api.add_screen(width=120, height=60, radius=150)
    obj = screen.object
    obj.location, obj.rotation_euler, obj.scale = (10, 200, 160), (0.2, 0.1, 0.9), (2, 1, 1)
    layer = screen.cylinder_layer()
    assert (layer["radius"], layer["centralAngle"], layer["aspectRatio"]) == pytest.approx((1.5, 1.6, 4))
    turn = Quaternion([layer["pose"]["orientation"][part] for part in "wxyz"])
    upper_right = Vector((1.5 * math.sin(0.8), 0.3, -1.5 * math.cos(0.8)))
    x, y, z = turn @ upper_right + Vector(layer["pose"]["position"].values())
    assert screen.point_at((1, 1))[0] / 100 == pytest.approx((x, -z, y), abs=1e-4)
    obj.scale.x = -1
    for screen.radius, cause in ((150, "mirrored"), (0, "concave"), (-150, "concave"), (10, "360")):
        with pytest.raises(api.CurvedScreenError, match=cause):
            screen.cylinder_layer()


@pytest.mark.parametrize("name", ["a.glb", "a.fbx", "a.obj", "a.png", "a.csv"])
def test_a_full_disk_is_named_and_keeps_the_old_file(tmp_path, name, monkeypatch):
    # Blender prints what its own exporters raise.
    monkeypatch.setattr(sys, "excepthook", lambda *error: None)
    wall, path = api.add_led_wall(20, 5, cabinet_pixels=(16, 16)), tmp_path / name
    path.write_text("old")
    with full_disk(), pytest.raises(api.CurvedScreenError, match="too large"):
        wall.export(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_only_the_files_that_were_asked_for_are_written(tmp_path):
    screen = api.add_screen(segments=2)
    with pytest.raises(api.CurvedScreenError, match=r"as \.jpg"):
        screen.export(tmp_path / "map.jpg")
    (tmp_path / "a.bin").write_text("mine")
    with pytest.raises(api.CurvedScreenError, match="would be overwritten"):
        screen.export(tmp_path / "a.gltf")
    screen.export(tmp_path / "new" / "a.gltf")
    screen.radius = 3
    assert screen.export(tmp_path / "new" / "a.gltf").is_file()


@pytest.mark.parametrize(("make", "count"), [("wall", 3), ("screen", 4), ("dome", 4), ("ball", None)])
def test_no_ndisplay_mesh_spans_half_a_turn(tmp_path, make, count):
    if make == "wall":
        screen = api.add_led_wall(30, 2, cabinet_pixels=(8, 8))
        screen.arc_angle = math.radians(270)
        screen.remove_cabinets([(15, 2)])
    elif make == "screen":
        screen = api.add_screen(width=6.2, radius=1, segments=32)
    else:
        screen = api.add_dome(aperture=math.pi * (2 if make == "ball" else 1), resolution=64)
    surface, aspect = screen.surface(), screen.aspect
    screen.export(tmp_path / "a.fbx", in_place=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert count is None or len(bpy.data.objects) == count
    for obj in bpy.data.objects:
        shown = evaluated(obj)
        assert degrees_between(shown.normals[::7, None], shown.normals[None, ::7]).max() < 140
        assert [*shown.uv.min(axis=0), *shown.uv.max(axis=0)] == pytest.approx([0, 0, 1, 1], abs=1e-5)
        whole = values(obj.data.uv_layers[1].uv, "vector", 2) * (1, aspect)
        assert abs(surface.point_at(whole) - shown.corners).max() < 1e-4
    assert make != "wall" or sum(len(mesh.polygons) for mesh in bpy.data.meshes) == 59


@pytest.mark.parametrize("in_place", [None, False])
def test_a_walls_list_and_mesh_have_one_origin(tmp_path, in_place):
    wall = api.add_led_wall(4, 2, cabinet_pixels=(8, 8), joint_angle=0.1)
    wall.object.location, wall.object.rotation_euler.z, wall.cabinet_model = (1, 2, 3), 0.5, "=A1"
    wall.remove_cabinets([(2, 2)])
    with wall.export(tmp_path / "a.csv", in_place=in_place).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["number"] for row in rows] == list("1234578")
    assert (rows[1]["joint_degrees"], rows[1]["tilt_degrees"], rows[1]["model"]) == (
        "5.7296",
        "0.0000",
        "'=A1",
    )
    centres = (
        evaluated(imported(wall.export(tmp_path / "a.fbx", in_place=in_place)))
        .corners.reshape(-1, 4, 3)
        .mean(axis=1)
    )
    assert farthest(np.array([[float(row[f"{axis}_m"]) for axis in "xyz"] for row in rows]), centres) < 2e-4
    assert (centres[:, 2].min() > 2) == (in_place is None)
