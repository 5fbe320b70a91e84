"""LED walls and wings."""

from math import radians

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from tests.support.blender import degrees_between, evaluated
from tests.support.shapes import arc_steps, walk

pytestmark = pytest.mark.usefixtures("trees")


def plan_of(screen):
    """The display's lower edge from left to right: u, and x + iy, with both ends of every face."""
    shown = evaluated(screen.object)
    on = (shown.material_index == 0) & (shown.uv[:, 1] < 1e-6)
    u, corners = shown.uv[on, 0].reshape(-1, 2), shown.corners[on].reshape(-1, 2, 3)
    order = np.lexsort((u.ravel(), np.repeat(u.mean(1), 2)))
    corners = corners.reshape(-1, 3)[order]
    return u.ravel()[order], corners[:, 0] + 1j * corners[:, 1]


def right_half(columns, width, angle):
    if columns % 2:
        return [(0, width / 2)] + [(angle, width)] * (columns // 2)
    return [(angle / 2, width)] + [(angle, width)] * (columns // 2 - 1)


def test_the_planners_37_columns():
    wall = api.add_led_wall(columns=37, joint_angle=radians(2.5))
    assert (wall.radius, wall.chord, wall.depth) == pytest.approx((11.4601, 16.5567, 3.5326), abs=5e-5)
    assert (wall.arc_angle, wall.turn) == pytest.approx((radians(92.5), radians(90)))
    assert (wall.resolution, wall.cabinet_count) == ((37 * 176, 8 * 176), 296)
    assert wall.pitch == pytest.approx((0.5 / 176,) * 2)
    plan = plan_of(wall)[1]
    assert (abs(plan[-1] - plan[0]), -plan[0].imag) == pytest.approx((16.5567, 3.5326), abs=5e-5)


@pytest.mark.parametrize("columns", [1, 2, 7, 20])
@pytest.mark.parametrize("degrees", [0, 5, -12, 0.001])
def test_cabinets_are_flat_and_joined(columns, degrees):
    wall = api.add_led_wall(columns, 3, (0.6, 0.3375), (128, 72), radians(degrees))
    u, plan = plan_of(wall)
    joints = walk(right_half(columns, 0.6, radians(degrees)))
    joints = np.r_[-joints[::-1].conj(), [0] * (1 - columns % 2), joints]
    assert np.abs(plan - np.repeat(joints, 2)[1:-1]).max() < 1e-5
    assert np.abs(u - np.repeat(np.linspace(0, 1, columns + 1), 2)[1:-1]).max() < 2e-7
    shown = evaluated(wall.object)
    on = shown.material_index == 0
    assert on.sum() == 4 * columns * 3
    middles = np.repeat(shown.uv[on].reshape(-1, 4, 2).mean(1), 4, axis=0)
    along = np.diff(joints)[(middles[:, 0] * columns).astype(int)]
    normals = np.c_[along.imag, -along.real, 0 * along.real]
    assert degrees_between(shown.normals[on], normals).max() < 0.01
    assert degrees_between(wall.normal_at(middles), normals).max() < 1e-4
    assert np.abs(wall.point_at(shown.uv[on]) - shown.corners[on]).max() < 1e-5
    assert np.abs(shown.corners[on, 2] - (shown.uv[on, 1] - 0.5) * 3 * 0.3375).max() < 1e-6


def test_a_wall_is_live_and_scales_along_its_circle():
    wall = api.add_led_wall()
    wall.columns, wall.rows, wall.radius, wall.cabinet_pixels = 10, 2, 4, (100, 50)
    assert (wall.width, wall.height, wall.resolution) == (5, 1, (1000, 100))
    wall.object.scale.x = 2
    plan = plan_of(wall)[1]
    assert np.abs(abs(plan + 4j) - 4).max() < 1e-5
    assert np.abs(abs(plan[1::2] - plan[::2]) - 1).max() < 1e-5


def test_joints_past_the_cabinets_limit_warn():
    wall = api.add_led_wall(preset="BP2V2", joint_angle=radians(10))
    assert wall.warnings == []
    wall.joint_angle = radians(10.5)
    assert "concave limit of 10°" in wall.warnings[0]
    wall.joint_angle = radians(-1)
    assert "convex limit of 0°" in wall.warnings[0]
    wall.joint_angle, wall.left_wing.columns, wall.left_wing.hinge = 0, 3, radians(30)
    assert "30°" in wall.warnings[0]


def test_limits_of_walls():
    wall = api.add_led_wall(1000, 100, joint_angle=0)
    for setting, value, cause in [
        ("rows", 101, "100,000 cabinets"), ("columns", 4001, "4,000"), ("cabinet_pixels", (8193, 1), "8,192"),
        ("radius", 0.2, "tightest is 0.35355"), ("resolution", (10, 10), "cabinet_pixels"), ("segments", 4, "Segments"),
    ]:  # fmt: skip
        with pytest.raises(api.CurvedScreenError, match=cause):
            setattr(wall, setting, value)
    with pytest.raises(api.CurvedScreenError, match="100,000 cabinets"):
        wall.left_wing.columns = 1
    assert wall.cabinet_count == 100_000
    bpy.data.objects.remove(wall.object)
    assert api.add_led_wall(4000, 2, joint_angle=0).grid == (4000, 2)
    assert api.add_led_wall(2, 1000).grid == (2, 1000)


def test_wings_follow_a_walk_along_the_plan():
    screen = api.add_screen(width=0.8, radius=1.5, segments=4)
    wings = {"left_wing": (0.5, -0.7, -0.6, 0.0), "right_wing": (0.6, 1.0, 0.9, 0.04)}
    ends = []
    for name, (width, radius, hinge, gap) in wings.items():
        wing = getattr(screen, name)
        wing.width, wing.radius, wing.hinge, wing.gap = width, radius, hinge, gap
        path = walk([*arc_steps(0.4, 1.5, 2), (0, gap / 2), (hinge, gap / 2), *arc_steps(width, radius, 4)])
        ends.append(np.r_[0, path[1:4:2]].repeat(2)[1:-1].tolist() + path[5::2].repeat(2)[1:-1].tolist())
    u, plan = plan_of(screen)
    assert np.abs(plan - np.r_[-np.conj(ends[0][::-1]), ends[1]]).max() < 1e-5
    lengths = np.r_[0, np.cumsum([0.125] * 4 + [0.2] * 4 + [0.15] * 4)]
    assert np.abs(u - lengths.repeat(2)[1:-1] / 1.9).max() < 1e-6
    assert screen.turn == pytest.approx(0.8 / 1.5 - 0.6 - 0.5 / 0.7 + 0.9 + 0.6)


@pytest.mark.parametrize("radius_vertical", [0, 3])
def test_points_and_normals_of_wings_agree_with_the_mesh(radius_vertical):
    screen = api.add_screen(radius=-1, radius_vertical=radius_vertical, segments=32)
    screen.left_wing.width, screen.left_wing.hinge, screen.left_wing.radius = 1, -0.5, 2
    screen.object.scale, screen.amount = (1.5, 1, -0.7), 0.8
    shown = evaluated(screen.object)
    on = shown.material_index == 0
    uv = shown.uv[on].reshape(-1, 4, 2)
    inside = (uv + (uv.mean(1, keepdims=True) - uv) * 2e-5).reshape(-1, 2)
    assert np.abs(screen.point_at(inside) - shown.corners[on]).max() < 1e-5
    allowed = 0.01 if CAN_SET_NORMALS else 2.5
    assert degrees_between(screen.normal_at(inside), shown.normals[on]).max() < allowed


def test_a_u_shaped_wall():
    wall = api.add_led_wall(columns=6, rows=2, joint_angle=radians(15))
    wall.left_wing.width = 1.1
    wall.right_wing.columns, wall.right_wing.joint_angle, wall.right_wing.hinge = 3, radians(-8), radians(40)
    centre = right_half(6, 0.5, radians(15))
    left = walk([*centre, (0, 0.5), (0, 0.5)])
    right = walk([*centre, (radians(40), 0.5), *[(radians(-8), 0.5)] * 2])
    assert np.abs(plan_of(wall)[1] - np.r_[-left[::-1].conj(), 0, right].repeat(2)[1:-1]).max() < 1e-5
    assert (wall.grid, wall.resolution) == ((11, 2), (11 * 176, 352))


@pytest.mark.parametrize("is_wall", [False, True])
def test_no_body_shows_through_a_convex_corner(is_wall):
    screen = api.add_led_wall(4, 2, joint_angle=0) if is_wall else api.add_screen(2, 1, 0, thickness=0.09)
    screen.right_wing.width, screen.right_wing.hinge = 1, radians(-90)
    points = evaluated(screen.object).points
    is_on_a_display = (abs(points[:, 0] - 1) < 1e-5) | (abs(points[:, 1]) < 1e-5)
    assert is_on_a_display.sum() == len(points) / 2
    assert points[~is_on_a_display, 0].max() == pytest.approx(0.91)
