"""Walls as planners change them: another cabinet, the nearest buildable arc, and pasted angles."""

from itertools import product
from math import pi, radians, tau

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.joint_text import parse_angles, parse_numbers
from tests.support.blender import evaluated
from tests.support.shapes import walk

pytestmark = pytest.mark.usefixtures("trees")
WRITTEN = [
    "5, 5, 2.5, -1", "2x5 2.5 -1", "5°;5°;2,5°;−1°", "5\r\n5\r\n2,5\r\n–1\r\n\r\n", "2 × 5, 1X2.5, -1",
    "5,5,2.5,-1", "5\n5\n2.5E+00\n-1", "5\t5\t2.5\t-1", "5, 5,\n2.5, -1", "\ufeffWall 2\nWinkel (°)\n5\n5\n2,5\n-1",
    '"5"\n"5"\n"2,5"\n"-1"', "1\t5\n2\t5\n3\t2,5\n4\t-1", "Joint,Angle\n1,5\n2,5\n3,2.5\n4,-1",
    'Joint,Angle\n1,5\n2,5\n3,"2,5"\n4,-1', "Nr;Winkel;Notiz\n1;5;\n2;5;Tür\n3;2,5;\n4;-1;\n;;",
    "1 5\n2 5\n3 2.5\n4 -1", "Joint\t1\t2\t3\t4\nAngle\t5\t5\t2.5\t-1", "J1\t5°\nJ2\t5°\nJ3\t2.5°\nJ4\t-1°",
    "x\tAngle\n0.5\t5\n1\t5\n1.5\t2.5\n2\t-1",
]  # fmt: skip


def test_angles_as_people_write_them():
    for text in WRITTEN:
        assert np.degrees(parse_angles(text, 4)) == pytest.approx([5, 5, 2.5, -1]), text
    for text in ("2,5", "2.5°\n", "Angle\n2,5"):
        assert np.degrees(parse_angles(text, 2)) == pytest.approx([2.5, 2.5]), text
    assert parse_numbers("C11-C12, c3–4", "column", 20) == [3, 4, 11, 12]
    wall = api.add_led_wall(5, 1, cabinet_pixels=(4, 4))
    wall.joint_angles = WRITTEN[9]
    for text, cause in (
        ("2,5\n2,5\n", "4 joints.*2 angles"),
        ("1,5\n2,5\n3,5\n4,5", "could be one angle"),
        ("a\tb\n5\t6\n5\t6", "several columns"),
        ("Joint\tAngle\n1\t\n2\t\n3\t\n4\t", "only the joints' numbers"),
        ("1\t5\n2\t\n3\t\n4\t", "no angle for joint 2"),
        ("5\nfive\n5\n5", "'five'"),
    ):
        with pytest.raises(api.CurvedScreenError, match=cause):
            wall.joint_angles = text
    assert wall.joint_list == "2x5 2.5 -1"


def test_a_circle_closes_and_a_half_has_parallel_legs():
    wall = api.add_led_wall(4, 1, cabinet_pixels=(4, 4))
    wall.joint_limits = radians(10), radians(10)
    for step, radius in product((0, 2.5, 1), (3.3, -7.64, 2)):
        wall.joint_step = radians(step)
        wall.fit_arc(radius, tau)
        assert abs(walk([(0, 0.5), *((angle, 0.5) for angle in wall.joint_angles)])[-1]) < 1e-4
        assert wall.joint_summary.endswith("The ring closes.") and wall.warnings == []
        assert wall.radius == pytest.approx(radius if radius != 2 else 2.87, rel=0.06)
        wall.fit_arc(radius, pi)
        assert abs(sum(wall.joint_angles)) == pytest.approx(pi) and wall.warnings == []
    wall.add_section("LEFT", columns=2, hinge=radians(5))
    wall.add_section("RIGHT", columns=2)
    wall.fit_arc(4, pi)
    assert wall.turn == pytest.approx(pi) and wall.joint_summary.endswith("The ends are parallel.")


def j_wall(size):
    wall = api.add_led_wall(12, 6, size, (4, 4), radians(5), standing=True)
    wall.add_section("RIGHT", columns=12)
    wall.add_section("RIGHT", columns=6, joint_angle=radians(-5), hinge=0.3)
    wall.remove_cabinets(product(range(16, 19), range(3, 7)))
    return wall


def test_sections_keep_their_columns_and_joints_when_the_cabinet_changes():
    wall = j_wall((0.5, 0.5))
    angles, holes = wall.joint_angles, wall.missing_cabinets
    wall.cabinet_size = 0.6, 0.3375
    assert wall.joint_angles == pytest.approx(angles, abs=1e-6) and wall.missing_cabinets == holes
    assert np.abs(evaluated(wall.object).points - evaluated(j_wall((0.6, 0.3375)).object).points).max() < 1e-5


def test_another_cabinet_can_keep_the_walls_size_curve_and_door():
    wall, uv = j_wall((1, 1)), np.random.default_rng(0).random((200, 2))
    wall.joint_angles = [*np.radians([5] * 5 + [0] * 6), *wall.joint_angles[11:]]
    points = wall.point_at(uv)
    wall.apply_preset("RB2.6", keep_size=True)
    assert [each.columns for each in wall.sections] == [24, 24, 12] and wall.size == pytest.approx((30, 6))
    assert set(wall.missing_cabinets) == set(product(range(31, 37), range(5, 13)))
    assert np.abs(wall.point_at(uv) - points).max() < 0.3


def test_a_small_opening_outlasts_larger_cabinets_and_an_empty_wall_is_named():
    wall = api.add_led_wall(10, 10, (0.1, 0.1), (4, 4), 0)
    wall.remove_cabinets([(1, 10)])
    wall.apply_preset("RB2.6", keep_size=True)
    assert (wall.grid, wall.missing_cabinets) == ((2, 2), [(1, 2)])
    wall.columns = wall.rows = 1
    assert "Every cabinet is missing" in wall.warnings[0]


def test_a_refusal_names_the_wall_in_the_scenes_units_and_keeps_the_radius_sign():
    wall = api.add_led_wall(4, 1, cabinet_pixels=(4, 4))
    bpy.context.scene.unit_settings.length_unit = "MILLIMETERS"
    with pytest.raises(api.CurvedScreenError, match=r'"LEDWall".* -100 mm: the tightest is -353.55 mm'):
        wall.radius = -0.1
