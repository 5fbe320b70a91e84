"""A data sheet's figures: as arguments, as views, in the Add operators and in presets."""

import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curved_screen_addon import api
from curved_screen_addon.screen.presets import MONITORS, preset_files
from tests.support.blender import evaluated

pytestmark = pytest.mark.usefixtures("trees")


def active():
    return api.Screen(bpy.context.object)


@pytest.mark.parametrize("unit_scale", [1, 0.01, 0.001])
def test_the_g91f(unit_scale):
    bpy.context.scene.unit_settings.scale_length = unit_scale
    screen = api.add_screen(preset="g91f")
    assert math.degrees(screen.arc_angle) == pytest.approx(68.29, abs=0.005)
    assert np.multiply((screen.chord, screen.depth), unit_scale) == pytest.approx((1.1226, 0.1724), abs=5e-5)
    assert (screen.rating, screen.resolution) == ("1000R", (5120, 1440))
    shown = evaluated(screen.object)
    size = np.ptp(shown.corners[shown.material_index == 0], axis=0) * unit_scale
    assert size == pytest.approx((1.1226, 0.1724, 0.335232), abs=5e-5)


@given(st.floats(0.05, 4.6), st.sampled_from([1, -1]), st.sampled_from([1, 2.5]))
def test_each_view_sets_the_radius(angle, sign, scale):
    screen = api.add_screen(width=2)
    screen.object.scale.x = scale
    radius = 2 * scale / angle
    for name, value in [
        ("arc_angle", sign * angle),
        ("chord", 2 * radius * math.sin(angle / 2)),
        ("depth", sign * radius * (1 - math.cos(angle / 2))),
    ]:
        screen.radius = sign * 50
        setattr(screen, name, value)
        assert screen.radius == pytest.approx(sign * radius, rel=1e-5)
        assert getattr(screen, name) == pytest.approx(value, rel=1e-5)


def test_flat_views():
    for name, value in (("arc_angle", 0), ("chord", 1.92), ("depth", 0), ("rating", " FLAT")):
        screen = api.add_screen()
        setattr(screen, name, value)
        assert (screen.radius, screen.depth, screen.chord) == (0, 0, pytest.approx(1.92))


def test_a_walls_views_set_the_joint_angle():
    for name, value in (
        ("arc_angle", math.radians(92.5)),
        ("chord", 16.5567),
        ("depth", 3.5326),
        ("radius", 11.4601),
    ):
        wall = api.add_led_wall(columns=37, rows=1)
        setattr(wall, name, value)
        assert math.degrees(wall.joint_angle) == pytest.approx(2.5, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "1800R",
        "1800r",
        " R1800 ",
        "1,800R",
        "1.800 R",
        "1 800R",
        "R 1800 mm",
        "1800",
        "1800mm",
        "1.8 m",
        "1,8m",
        "180 CM",
    ],
)
def test_ratings_as_people_type_them(text):
    assert api.add_screen(radius=text).radius == pytest.approx(1.8)


@pytest.mark.parametrize("text", ["1.8R", "1800 ft", "R", "1800R1", ""])
def test_unclear_ratings_are_refused(text):
    with pytest.raises(api.CurvedScreenError, match="1000R"):
        api.add_screen(radius=text)


def test_diagonal_takes_its_aspect_from_the_pixels():
    screen = api.add_screen(diagonal=math.hypot(1.191936, 0.335232), resolution=(5120, 1440))
    assert (screen.width, screen.height) == pytest.approx((1.191936, 0.335232))


def test_the_operators_take_the_apis_arguments():
    bpy.ops.curved_screen.add(
        width=3, height=2, radius=-4, radius_vertical=5, segments=9, resolution=(30, 20)
    )
    screen = active()
    assert (screen.width, screen.height, screen.radius, screen.radius_vertical) == (3, 2, -4, 5)
    assert (screen.segments, screen.resolution, bpy.context.selected_objects) == (
        9,
        (30, 20),
        [screen.object],
    )
    bpy.ops.curved_screen.add(diagonal=5, resolution=(400, 300), arc_angle=2)
    assert (active().width, active().height, active().radius) == pytest.approx((4, 3, 2))
    bpy.ops.curved_screen.add(rating="1500R")
    assert (active().width, active().radius) == pytest.approx((1.92, 1.5))
    bpy.ops.curved_screen.add_led_wall(columns=3, rows=2, preset="ROE Ruby RB1.5F")
    assert (active().resolution, active().thickness) == ((960, 640), pytest.approx(0.073))


@pytest.mark.parametrize(
    "arguments",
    [{"width": -1}, {"radius": math.nan}, {"radius": math.inf}, {"segments": 10**6}, {"chord": 3}],
)
def test_the_operator_refuses_bad_values(arguments):
    with pytest.raises(RuntimeError, match=r"(?i)" + next(iter(arguments))):
        bpy.ops.curved_screen.add(**arguments)
    assert not bpy.data.objects


def test_the_panels_fields_are_views():
    bpy.ops.curved_screen.add()
    fields = bpy.context.scene.curved_screen
    fields.rating = "1000"
    assert (active().radius, fields.arc_angle) == pytest.approx((1, 1.92))
    with pytest.raises(api.CurvedScreenError, match="longer"):
        active().chord = 5
    assert active().radius == pytest.approx(1)


def test_unknown_and_ambiguous_presets():
    for name, cause in (("Odyssey", "several presets: Samsung"), ("Nokia", "not a preset.*ASUS")):
        with pytest.raises(api.CurvedScreenError, match=cause):
            api.add_screen(preset=name)


def test_blender_runs_our_presets_and_saves_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    bpy.ops.curved_screen.add()
    path = preset_files(MONITORS)["ASUS VG27VQ3B 27in"]
    bpy.ops.script.execute_preset(filepath=str(path), menu_idname="CURVED_SCREEN_PT_monitor_presets")
    assert (active().width, active().radius) == pytest.approx((0.597888, 1.5))
    active().resolution = (640, 360)
    bpy.ops.curved_screen.monitor_preset_add(name="Mine")
    assert (tmp_path / "presets" / MONITORS / "Mine.py").exists()
    mine = api.add_screen(preset="Mine")
    assert (mine.width, mine.radius, *mine.resolution) == pytest.approx((0.597888, 1.5, 640, 360))
