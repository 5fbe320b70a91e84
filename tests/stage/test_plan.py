"""The plan, read as a rigger reads it."""

import re
import xml.etree.ElementTree as ET
from datetime import date
from itertools import combinations, pairwise

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.canvas import Rect
from tests.support.stage import add_wall

pytestmark = [pytest.mark.usefixtures("trees"), pytest.mark.filterwarnings("ignore::UserWarning")]
NAME = '=<Ceil&ing> "Ω"'


def words_of(path):
    return " ".join(each.text for each in ET.parse(path).iterfind("{*}text"))


@pytest.mark.parametrize(
    ("unit", "scale", "chord"), [("METERS", 1, "2.732 m"), ("MILLIMETERS", 0.001, "2732 mm")]
)
def test_the_plan_is_to_scale_in_the_scenes_units(unit, scale, chord, tmp_path):
    units = bpy.context.scene.unit_settings
    units.length_unit, units.scale_length = unit, scale
    wall = add_wall(NAME, 6, 2)
    wall.joint_angles = np.radians([0, 30, 0, 30, 0])
    words = words_of(path := api.add_stage([wall]).export(tmp_path / "plan.svg"))
    assert all(
        each in words for each in (NAME, f"chord {chord}", "30°", "112.2 kg", "2,280 W", "pitch 31.25 mm")
    )
    ratio = float(re.search(r"1:([\d.]+)", words)[1])
    marks = [(float(each.get("cx")), float(each.get("cy"))) for each in ET.parse(path).iterfind("{*}circle")]
    assert np.allclose(
        [np.hypot(*np.subtract(*pair)) * ratio for pair in pairwise(sorted(marks))], [1000] * 3, atol=0.1
    )


@pytest.mark.parametrize("way", [1, -1])
def test_a_j_shaped_wall_has_one_chord_and_a_mark_at_each_jamb(way, tmp_path):
    wall = add_wall("Wall", 18, 6, angle=90)
    wall.add_section("RIGHT", columns=8)
    wall.remove_cabinets([(column, row) for column in (22, 23) for row in (3, 4, 5, 6)])
    wall.object.scale.x = way
    api.add_stage([wall]).export(tmp_path / "plan.svg")
    words = " ".join(map(words_of, tmp_path.glob("*.svg")))
    first, last, *jambs = wall.point_at([(0, 0), (1, 0), (21 / 26, 0), (23 / 26, 0)])
    assert set(re.findall(r"chord ([\d.]+)", words)) == {f"{np.linalg.norm(last - first):.3f}"}
    for side, (x, y, _) in zip(("left", "right"), jambs[::way], strict=True):
        assert f"{side} jamb of opening 1: X {x:.3f} m, Y {y:.3f} m" in words
    door = "22–23" if way == 1 else "4–5"
    assert f"{door}: 18.7 kg" in words and "1.000 m clear × 2.000 m" in words


@pytest.mark.parametrize(
    ("rotation", "load"),
    [
        ((0, np.pi / 2, 0), "each column 1: 18.7 kg + 46.75 kg; 2: 74.8 kg"),
        ((np.pi / 2, 0, 0), "9.35 kg each"),
    ],
)
def test_a_load_is_of_what_hangs_together(rotation, load, tmp_path):
    wall = add_wall("Wall", 8, 2, rotation=rotation)
    wall.remove_cabinets([(3, 2)])
    assert load in words_of(api.add_stage([wall]).export(tmp_path / "plan.svg"))


def test_each_sheet_is_a3_and_no_label_lies_on_another(tmp_path):
    walls = [add_wall(f"Totem {number}", 2, 6, (number * 1.1, 0, 0)) for number in range(14)]
    stage = api.add_stage([*walls, add_wall("Main", 70, 8, (7, 3, 0), angle=200)])
    stage.revision = "B"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Tour.blend"))
    stage.export(tmp_path / "plan.svg")
    paths = list(tmp_path.glob("plan*.svg"))
    assert 1 < len(paths) == (tmp_path / "plan_all.html").read_text("utf-8").count("<svg")
    for path in paths:
        root, boxes = ET.parse(path).getroot(), []
        assert (root.get("width"), root.get("height")) == ("420mm", "297mm")
        assert all(each in words_of(path) for each in ("Tour", "revision B", str(date.today().year)))
        for text in root.iterfind("{*}text"):
            x, y, size = (float(text.get(name)) for name in ("x", "y", "font-size"))
            # Arial's digits are this wide, and its letters mostly narrower.
            width = 0.556 * size * len(text.text)
            left = x - width * {"middle": 0.5, "end": 1, None: 0}[text.get("text-anchor")]
            boxes.append(Rect(left, y - 0.72 * size, width, 0.9 * size))
        assert all(box.x > 5 and box.right < 415 and box.bottom < 292 for box in boxes)
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
