"""The show's folder, read back by readers that also read the real examples."""

import csv
import json
import re
import xml.etree.ElementTree as ET
from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Euler

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush
from tests.support.blender import add_object
from tests.support.scene import census, corners
from tests.support.stage import add_screens, add_wall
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
    image = bpy.data.images.load(str(path))
    return np.reshape(image.pixels, (*image.size[:][::-1], 4))[::-1, :, :3]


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
    totem = stage.screens[0]
    totem.object.rotation_euler = (0.2, 0.3, 0.5)
    path = stage.export(tmp_path / "stage", "ndisplay")
    config, found = json.loads(path.read_text())["nDisplay"], screen_corners(path)
    assert [*config["scene"]["cameras"]["DefaultViewPoint"]["location"].values()] == [50, 400, 150]
    viewports = config["cluster"]["nodes"][config["cluster"]["primaryNode"]["id"]]["viewports"].values()
    for screen, viewport in zip(stage.screens, viewports, strict=True):
        policy = viewport["projectionPolicy"]
        [name] = policy["parameters"].values()
        assert (tmp_path / f"stage_{name}.fbx").exists() and (*viewport["region"].values(),) == stage.region(
            screen
        )
        assert policy["type"] == ("mesh" if screen.radius else "simple")
        assert screen.radius or np.allclose(
            found[name], screen.point_at([(0, 1), (1, 0)]) * (100, -100, 100), atol=0.01
        )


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


@pytest.mark.parametrize(
    ("unit", "scale", "chord"), [("METERS", 1, "2.7321 m"), ("MILLIMETERS", 0.001, "2732.1 mm")]
)
def test_the_plan_is_to_scale_in_the_scenes_units(unit, scale, chord, tmp_path):
    units = bpy.context.scene.unit_settings
    units.length_unit, units.scale_length = unit, scale
    wall = add_wall(NAME, 6, 2)
    wall.joint_angles = np.radians([0, 30, 0, 30, 0])
    plan = ET.parse(api.add_stage([wall]).export(tmp_path / "plan.svg"))
    words = " ".join(plan.getroot().itertext())
    assert all(
        each in words for each in (NAME, f"chord {chord}", "30°", "112.2 kg", "2,280 W", "planning figures")
    )
    ratio = float(re.search(r"1:([\d.]+)", words)[1])
    marks = [(float(each.get("cx")), float(each.get("cy"))) for each in plan.iterfind("{*}circle")]
    assert np.allclose(
        [np.hypot(*np.subtract(*pair)) * ratio for pair in pairwise(marks)], [500] * 6, atol=0.1
    )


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
    assert names == {"resolume.xml", "unreal", "disguise", "pixel_maps", "plan.svg", "show_contents.txt"}
    words = " ".join(ET.parse(tmp_path / "show/plan.svg").getroot().itertext())
    assert "Spans X 8 m to 10 m, Y -1 m to 1 m" in words and "Above the origin: 0 m to 4 m" in words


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


def test_a_name_steps_aside_for_a_doorway(tmp_path):
    wall = add_wall("Main", 12, 4, pixels=32)
    wall.remove_cabinets([(column, row) for column in (6, 7) for row in (2, 3, 4)])
    canvas = pixels(api.add_stage([wall]).export(tmp_path / "map.png"))
    assert not canvas[34:-2, 5 * 32 + 2 : 7 * 32 - 2].any()
