"""Screens among other modifiers, and under Blender's own commands."""

from math import radians

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.bend import farthest, primitive
from tests.support.blender import evaluated
from tests.support.mirror import add_collection
from tests.support.scene import reopen, select, without_the_add_on

pytestmark = pytest.mark.usefixtures("trees")


def wall():
    screen = api.add_led_wall(4, 2, cabinet_pixels=(4, 4), standing=True)
    screen.add_section(columns=1, hinge=0.3)
    screen.add_section(columns=3, joint_angle=-0.1, gap=0.1)
    screen.joint_angles = "5 0 10 20 0 3 -4"
    screen.remove_cabinets([(2, 2)])
    return screen


def rig():
    screen = api.add_screen(segments=4, radius_vertical=9)
    screen.add_section("LEFT", 1, -2, 0.3, 0.1)
    screen.add_section("LEFT", 0.5, 1)
    return screen


def dome():
    screen = api.add_dome(3, tilt=0.2)
    screen.segments = 8
    return screen


KINDS = {"screen": lambda: api.add_screen(segments=4), "rig": rig, "wall": wall, "dome": dome,
         "mesh": lambda: api.make_screen(primitive("grid", x_subdivisions=2, y_subdivisions=2))}  # fmt: skip
COMMANDS = {
    "Apply Scale": lambda: bpy.ops.object.transform_apply(location=False, rotation=False),
    "Apply All": lambda: bpy.ops.object.transform_apply(),
    "Apply Modifier": lambda: bpy.ops.object.modifier_apply(modifier=bpy.context.object.modifiers[0].name),
    "Convert": lambda: bpy.ops.object.convert(target="MESH"),
    "Duplicate": lambda: bpy.ops.object.duplicate(),
    "Full Copy": lambda: bpy.ops.scene.new(type="FULL_COPY"),
    "Unpack": lambda: bpy.ops.file.unpack_all(method="WRITE_LOCAL"),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("kind", KINDS)
def test_blenders_commands_keep_what_is_shown(kind, command, tmp_path):
    screen, uv = KINDS[kind](), [(0.3, 0.6), (0.7, 0.4)]
    obj = screen.object
    obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (0.1, 0.2, 0.3), (1.5, 1.2, 2)
    select(obj)
    before, points, size = evaluated(obj).points, screen.point_at(uv), screen.size
    if command == "Unpack":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    COMMANDS[command]()
    for is_reopened in (False, True):
        bpy.context.view_layer.update()
        result = bpy.context.view_layer.objects.active
        after = evaluated(result).points
        assert len(after) == len(before) and farthest(after, before) < 2e-5
        if api.is_screen(result):
            assert api.Screen(result).point_at(uv) == pytest.approx(points, abs=2e-5)
            assert api.Screen(result).size == pytest.approx(size, rel=1e-5)
            assert api.Screen(result).picture_uv(uv) == pytest.approx(np.array(uv))
        if not is_reopened:
            if result != obj:
                api.Screen(result).brightness = 5
                assert screen.brightness == 1
            reopen(tmp_path / "scene.blend")


@pytest.mark.parametrize("kind", ["screen", "wall", "dome"])
def test_what_is_joined_stays(kind):
    screen = KINDS[kind]()
    other, stand = api.add_screen(1, 1, segments=2).object, primitive("cube", size=0.4, location=(0, 0, -3))
    other.location.z = 9
    before, points = (
        np.r_[evaluated(screen.object).points, evaluated(stand).points],
        screen.point_at((0.3, 0.6)),
    )
    select(screen.object, stand, other)
    with without_the_add_on():
        bpy.ops.object.join()
        unaided = evaluated(screen.object).points
    after = evaluated(screen.object).points
    assert np.array_equal(unaided, after)
    assert farthest(before, after) < 1e-5 and (after[:, 2] > 8).sum() == 12
    assert screen.point_at((0.3, 0.6)) == pytest.approx(points)
    screen.object.scale = (2, 2, 2)
    before, width = evaluated(screen.object).points, screen.size[0]
    bpy.ops.object.transform_apply()
    assert farthest(before, evaluated(screen.object).points) < 2e-5 and screen.size[0] == pytest.approx(width)


def test_points_and_rays_follow_further_modifiers():
    screen = api.add_screen(segments=16)
    twist = screen.object.modifiers.new("Twist", "SIMPLE_DEFORM")
    twist.angle = radians(30)
    shown = evaluated(screen.object)
    on = shown.material_index == 0
    assert np.abs(screen.point_at(shown.uv[on]) - shown.corners[on]).max() < 1e-5
    _, place, *_ = screen.object.ray_cast((0.6, -2, 0.4), (0, 1, 0))
    assert screen.ray_cast((0.6, -2, 0.4), (0, 1, 0)).position[0] == pytest.approx(place[:], abs=1e-5)
    assert screen.arc_angle == pytest.approx(0.96)


def test_an_excluded_screen_is_where_its_keyframes_put_it():
    screen = api.add_screen(radius=0)
    for frame, screen.width in ((10, 6), (1, 2)):
        screen.keyframe("width", frame)
    add_collection("Away", screen.object)
    bpy.context.view_layer.layer_collection.children["Away"].exclude = True
    bpy.context.scene.frame_set(10)
    assert screen.point_at((1, 0.5))[0] == pytest.approx((3, 0, 0), abs=1e-6)


@pytest.mark.parametrize("unit", [1, 0.001])
def test_a_rig_keeps_square_pixels_and_a_real_thickness(unit):
    bpy.context.scene.unit_settings.scale_length = unit
    screen = api.add_screen(preset="XG32VQR")
    screen.left_wing.width = screen.width
    screen.add_section("RIGHT")
    assert screen.resolution == (3 * 2560, 1440)
    screen.apply_preset("VG27VQ3B")
    assert screen.resolution == (3 * 1920, 1080)
    assert (screen.size[0] * unit, screen.thickness * unit) == pytest.approx((3 * 0.597888, 0.01))


def test_touching_depth_past_the_deepest_arc_stays_there():
    screen = api.add_screen(arc_angle=radians(300))
    screen.depth *= 1.0001
    assert screen.arc_angle == pytest.approx(radians(300), abs=0.005)


def test_a_users_preset_may_have_the_name_of_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    screen = api.add_led_wall(2, 1, preset="ROE Ruby RB2.6")
    select(screen.object)
    screen.thickness, screen.cabinet_model = 0.08, 'It\'s "mine"'
    bpy.ops.curved_screen.cabinet_preset_add(name="ROE Ruby RB2.6")
    ours, mine = (api.add_led_wall(2, 1, preset=name) for name in ("ROE Ruby RB2.6", "rb2.6"))
    assert (ours.thickness, mine.thickness, mine.weight, *mine.power) == pytest.approx(
        (0.073, 0.08, 17, 320, 160)
    )
    assert (ours.cabinet_model, mine.cabinet_model) == ("ROE Ruby RB2.6", 'It\'s "mine"')
