"""The show's folder, read back by readers that also read the real examples."""

import csv
import json
import xml.etree.ElementTree as ET

import bpy
import numpy as np
import pytest
from mathutils import Euler

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush
from tests.support.blender import add_object
from tests.support.scene import census, corners
from tests.support.stage import add_screens, add_wall, read_picture
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")
NAME = '=<Ceil&ing> "Ω"'


@pytest.fixture
def stage():
    _, main, ceiling, _ = screens = add_screens()
    ceiling.object.name = NAME
    main.remove_cabinets([(9, 5), (9, 6)])
    stage = api.add_stage(screens)
    stage.output_size, stage.port_pixels = (200, 120), 30 * 256
    stage.viewer = add_object("Eye", location=(0.5, -4, 1.5))
    return stage


def pixels(path):
    return read_picture(path)[..., :3]


def rect(element):
    (x, y), _, (right, bottom), _ = ((int(v.get("x")), int(v.get("y"))) for v in element)
    return slice(y, bottom), slice(x, right)


def screen_corners(path):
    """The top left and bottom right of each flat screen, in Unreal's space."""
    scene = json.loads(path.read_text())["nDisplay"]["scene"]

    def place(entry, point):
        pitch, yaw, roll = np.radians([entry["rotation"][name] for name in ("pitch", "yaw", "roll")])
        point = np.array(Euler((-roll, -pitch, yaw)).to_matrix()) @ point + [*entry["location"].values()]
        return place(scene["xforms"][entry["parentId"]], point) if entry["parentId"] else point

    return {
        name: [
            place(entry, np.array([0, -entry["size"]["width"], entry["size"]["height"]]) * way)
            for way in (0.5, -0.5)
        ]
        for name, entry in scene["screens"].items()
    }


def test_the_folder_agrees_with_itself(stage, tmp_path):
    flush()
    before = census()
    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    with user_data_kept():
        show = stage.export(tmp_path / "show")
        stage.export(tmp_path / "stage.glb")
    assert census() == before and stage.export(tmp_path / "show") == show

    canvas, preset = pixels(show / "pixel_maps/canvas.png"), ET.parse(show / "resolume.xml")
    rebuilt = np.zeros_like(canvas)
    for number, output in enumerate(preset.iter("Screen"), 1):
        picture = pixels(show / f"pixel_maps/canvas_output_{number}.png")
        assert picture.shape[:2] == (120, 200)
        for each in output.iter("Slice"):
            rebuilt[rect(each.find("InputRect"))] += picture[rect(each.find("OutputRect"))]
    assert np.array_equal(rebuilt, canvas) and canvas.shape[1::-1] == stage.canvas
    assert any(each.get("value").startswith(NAME) for each in preset.iter("Param"))
    hues = {tuple(np.argsort(canvas[y + 3, x + 3])) for x, y, *_ in map(stage.region, stage.screens)}
    assert len(hues) > 2

    with (show / "cabinets.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len({(row["port"], row["place_in_run"]) for row in rows}) == len(rows) == 162
    assert all(canvas[int(row["canvas_y"]) + 3, int(row["canvas_x"]) + 3].any() for row in rows)
    assert {row["tilt_degrees"] for row in rows if NAME in row["screen"]} == {"-90.0000"}

    centres = [[float(row[f"{axis}_m"]) for axis in "xyz"] for row in rows]
    for folder, pattern, read in (
        ("unreal", "*.fbx", bpy.ops.import_scene.fbx), ("disguise", "stage_*.obj", bpy.ops.wm.obj_import)
    ):  # fmt: skip
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        for path in (show / folder).glob(pattern):
            read(filepath=str(path))
        distances = np.linalg.norm(corners()[:, None, :3] - centres, axis=2).min(axis=0)
        assert np.allclose(distances, 0.5**1.5, atol=1e-3)


def test_unreal_gets_flat_screens_and_names_its_meshes(stage, tmp_path):
    totem, stage.output_size = stage.screens[0], (400, 200)
    totem.object.rotation_euler = (0.2, 0.3, 0.5)
    path = stage.export(tmp_path / "stage", "ndisplay")
    config, found = json.loads(path.read_text())["nDisplay"], screen_corners(path)
    assert [*config["scene"]["cameras"]["DefaultViewPoint"]["location"].values()] == [50, 400, 150]
    viewports = [each for node in config["cluster"]["nodes"].values() for each in node["viewports"].values()]
    for policy in (viewport["projectionPolicy"] for viewport in viewports):
        [name] = policy["parameters"].values()
        assert any(name.encode() in each.read_bytes() for each in tmp_path.glob("*.fbx"))
        assert (policy["type"], name in found) == (("mesh", False) if "Main" in name else ("simple", True))
    assert np.allclose(found["Left_Totem__1"], totem.point_at([(0, 1), (1, 0)]) * (100, -100, 100), atol=0.01)


@pytest.mark.parametrize("kind", ["dome", "volume"])
def test_the_view_point_is_inside_and_no_viewport_is_too_wide(kind, tmp_path):
    if kind == "dome":
        screen, centre = api.add_dome(diameter=2, resolution=64), (0, 0)
    else:
        screen = add_wall("Wall", 60, 1, angle=130, pixels=320)
        centre = 0, 100 * screen.radius
    stage = api.add_stage([screen])
    stage.output_size = (32_000, 400)
    config = json.loads(stage.export(tmp_path / "stage.ndisplay").read_text())["nDisplay"]
    x, y, z = config["scene"]["cameras"]["DefaultViewPoint"]["location"].values()
    assert np.allclose((x, y), centre, rtol=0.01, atol=1) and (0 < z < 100 if kind == "dome" else z == 170)
    regions = [each["region"] for each in config["cluster"]["nodes"]["node_1"]["viewports"].values()]
    assert len(regions) > 1 and max(each["w"] for each in regions) <= 15_360
    for path in tmp_path.glob("*.fbx"):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.import_scene.fbx(filepath=str(path))
        ways = corners()[::5, :3] - np.array([x, -y, z]) / 100
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        assert (ways @ ways.mean(axis=0)).min() > 0


def test_an_fbx_has_all_meshes_and_a_show_only_the_chosen_servers_files(tmp_path):
    stage = api.add_stage([add_wall(name, 2, 2, (x, 0, 0)) for x, name in enumerate(("wall", "Wall"))])
    show = stage.export(tmp_path / "show")
    assert len({path.name.casefold() for path in (show / "disguise").iterdir()}) == 3
    stage.media_server = "RESOLUME"
    names = {path.name for path in stage.export(show).iterdir()}
    assert "resolume.xml" in names and not names & {"unreal", "disguise"}
    bpy.ops.import_scene.fbx(filepath=str(stage.export(tmp_path / "x.fbx")))
    assert sorted(obj.name for obj in bpy.context.selected_objects) == ["x_mesh_1", "x_mesh_2"]


def test_a_folder_of_version_2_is_taken_over_and_a_users_file_is_not(tmp_path):
    stage = api.add_stage([add_wall("Wall", 2, 2)])
    stage.media_server = "RESOLUME"
    for name in ("plan.svg", "gone.obj", "mine.txt"):
        (tmp_path / name).write_text("old")
    with pytest.raises(api.CurvedScreenError, match=r"plan\.svg"):
        stage.export(tmp_path, "SHOW")
    contents = "Canvas: 1 x 1 pixels. Every file has the same origin.\n\nplan.svg\ngone.obj\n"
    (tmp_path / "show_contents.txt").write_text(contents)
    stage.export(tmp_path, "SHOW")
    assert [path.name for path in tmp_path.glob("*.*") if path.read_text("utf-8") == "old"] == ["mine.txt"]


@pytest.mark.parametrize("how", ["ARRAY", "MIRROR", "live mirror"])
def test_cabinets_that_cant_be_counted_stop_the_export(how, tmp_path):
    wall = add_wall("Wall", 2, 2, (3, 0, 0))
    stage = api.add_stage([wall])
    wall.object.modifiers.new("Harmless", "DISPLACE")
    stage.export(tmp_path / "fine.csv")
    if how == "live mirror":
        wall.object.parent = add_object("Center")
        api.mirror_children(wall.object.parent)
    else:
        wall.object.modifiers.new("More", how)
    for subject in (stage, wall):
        with pytest.raises(api.CurvedScreenError, match=r'"Wall".*can.t be counted'):
            subject.export(tmp_path / "a.csv")


def test_a_script_is_warned_of_what_cant_be_built(tmp_path):
    with pytest.warns(UserWarning, match='"Wall": Joint 1 can.t be built'):
        api.add_stage([add_wall("Wall", 3, 1, angle=120)]).export(tmp_path / "a.csv")


def test_ours_are_made_like_the_real_examples(stage, samples, tmp_path):
    real = screen_corners(samples / "stage/cave.ndisplay")
    assert np.allclose(real["scr_left"], [(-150, -150, 210), (150, -150, 10)], atol=0.01)
    assert np.allclose(real["scr_floor"], [(150, -150, 10), (-150, 150, 10)], atol=0.01)

    def kinds(element, above=""):
        name = element.get("name") if "Param" in element.tag else ""
        here = f"{above}/{element.tag}{sorted(element.attrib)}{name}"
        return {here}.union(*(kinds(each, here) for each in element))

    ours = kinds(ET.parse(stage.export(tmp_path / "out.xml")).getroot())
    theirs = kinds(ET.parse(samples / "stage/resolume-preset.xml").getroot())
    assert theirs <= ours and all("OutputDeviceVirtual" in each for each in ours - theirs)


def test_the_wiring_map_is_seen_from_behind(tmp_path):
    stage = api.add_stage([add_wall("Wall", 4, 2)])
    stage.port_pixels, stage.cable_corner = 4 * 256, "top left"
    texts = ET.parse(stage.export(tmp_path / "wiring", "WIRING")).iterfind("{*}text")
    x = {each.text: float(each.get("x")) for each in texts}
    assert x["1"] == x["C1"] > x["2"] == x["C3"]


def test_a_show_that_fails_leaves_the_last_one(stage, tmp_path):
    stage.export(tmp_path / "show", "SHOW")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    stage.port_pixels, stage.output_size = 5, (300, 300)
    with pytest.raises(api.CurvedScreenError, match="a port carries only"):
        stage.export(tmp_path / "show")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_stage_of_every_kind_of_screen(tmp_path):
    bpy.ops.mesh.primitive_grid_add(location=(9, 0, 0))
    screens = [
        api.make_screen(bpy.context.object, resolution=(64, 64)),
        api.add_dome(diameter=8, resolution=128),
    ]
    stage = api.add_stage([*screens, api.add_screen(resolution=(160, 90))])
    stage.output_size = (256, 256)
    names = {path.name for path in stage.export(tmp_path / "show").iterdir()}
    assert {
        "resolume.xml",
        "unreal",
        "disguise",
        "pixel_maps",
        "plan.svg",
    } <= names and "wiring.svg" not in names
    words = " ".join(ET.parse(tmp_path / "show/plan.svg").getroot().itertext())
    assert (
        "Spans X 8.000 m to 10.000 m, Y -1.000 m to 1.000 m" in words
        and "Above the origin: 0.000 m to 4.000 m" in words
    )


def test_a_second_show_takes_its_own_stale_files_away_and_no_others(tmp_path):
    walls = [add_wall(name, 2, 2, (x, 0, 0)) for name, x in (("Kept", 0), ("Struck", 2))]
    stage = api.add_stage(walls)
    stage.output_size = (32, 32)
    show = stage.export(tmp_path / "show")
    (show / "disguise/stage_mine.obj").write_text("v 0 0 0")
    stage.remove(walls[1])
    names = {path.name for path in stage.export(show).rglob("*")}
    assert {"stage_mine.obj", "stage_Kept.obj", "canvas_output_1.png"} <= names
    assert not [name for name in names if "Struck" in name or "output_2" in name]


def test_the_suffix_chooses_unless_a_target_does(tmp_path):
    wall = add_wall("Wall", 2, 2)
    api.add_stage([wall])
    bpy.context.view_layer.objects.active = wall.object
    bpy.ops.curved_screen.export_show(filepath=str(tmp_path / "a.xml"), target="CABINETS")
    bpy.ops.curved_screen.export_show(filepath=str(tmp_path / "b.XML"))
    bpy.ops.curved_screen.export_show("INVOKE_DEFAULT", filepath=str(tmp_path / "v1.2"), target="WIRING")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.XML", "v1.2.svg"]


def test_a_name_steps_aside_for_a_doorway_and_for_the_numbers(tmp_path):
    wall = add_wall("Main", 12, 4, pixels=32)
    wall.remove_cabinets([(column, row) for column in (6, 7) for row in (2, 3, 4)])
    canvas = pixels(api.add_stage([wall]).export(tmp_path / "map.png"))
    assert not canvas[34:-2, 5 * 32 + 2 : 7 * 32 - 2].any()
    wall.object.name = "Another name"
    changed = (pixels(api.Stage(wall).export(tmp_path / "map.png")) != canvas).any(axis=(1, 2))
    # A cabinet's number and name lie between 33% and 78% of its height.
    assert changed.any() and not changed.reshape(4, 32)[:, 11:25].any()
