"""The bezel, against outlines worked out by hand."""

from collections import Counter
from math import pi, radians

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.screen.sections import add_section
from tests.support.blender import evaluated
from tests.support.scene import reopen
from tests.support.shapes import bent

pytestmark = pytest.mark.usefixtures("trees")


def quads(shown, slot):
    return shown.corners[shown.material_index == slot].reshape(-1, 4, 3)


def front_area(faces):
    x, y, z = faces.T
    areas = (x * np.roll(z, -1, 0) - z * np.roll(x, -1, 0)).sum(axis=0) / 2
    return areas[abs(y).max(axis=0) < 1e-6]


def furthest(points, others):
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1).max()


@pytest.mark.parametrize("thickness", [0.02, 0])
@pytest.mark.parametrize(
    ("bezel", "chin", "corner"), [(0.008, 0, 0), (0.008, 0.02, 0.03), (0, 0.02, 0), (0.01, 0.004, 0.05)]
)
def test_the_outline_is_the_displays_moved_outward(bezel, chin, corner, thickness):
    screen = api.add_screen(0.8, 0.4, 0, thickness=thickness, segments=4)
    screen.corner_radius = corner
    before = evaluated(screen.object)
    screen.bezel, screen.chin = bezel, chin
    shown, below, rounding = evaluated(screen.object), chin or bezel, corner and corner + bezel
    low, high = np.array([-0.4 - bezel, 0, -0.2 - below]), np.array([0.4 + bezel, thickness, 0.2 + bezel])
    assert (*shown.points.min(axis=0), *shown.points.max(axis=0)) == pytest.approx((*low, *high), abs=1e-6)
    now, then = (np.c_[each.corners, each.uv][each.material_index == 0] for each in (shown, before))
    assert len(now) == len(then) and furthest(now, then) < 1e-6
    frame = front_area(quads(shown, 1))
    whole = (high - low)[::2].prod() - (4 - pi) * rounding**2
    assert frame.min() > 0 and frame.sum() == pytest.approx(whole - 0.32 + (4 - pi) * corner**2, abs=1e-5)
    if corner:
        added = shown.points[
            np.linalg.norm(shown.points[:, None] - before.points, axis=2).min(axis=1) > 1e-6, ::2
        ]
        centres = added.clip(low[::2] + rounding, high[::2] - rounding)
        assert np.linalg.norm(added - centres, axis=1) == pytest.approx(rounding, abs=1e-5)
    edges = Counter(pair for face in shown.faces for pair in zip(face, (*face[1:], face[0]), strict=True))
    assert set(edges.values()) == {1} and (not thickness or all((b, a) in edges for a, b in edges))


@pytest.mark.parametrize(("radius", "vertical", "amount"), [(1, 0, 1), (-0.7, 0, 0.5), (1, 3, 1)])
def test_it_follows_the_curve_and_leaves_rays_alone(radius, vertical, amount):
    screen = api.add_screen(1.2, 0.3, radius, vertical, thickness=0.02, segments=16)
    screen.update({"bezel": 0.008, "chin": 0.02, "amount": 0})
    x, y, z = evaluated(screen.object).points.T
    screen.amount = amount
    expected = bent(np.c_[x, z] + 0.5, 1, 1, radius / amount, vertical / amount, y)[0]
    assert np.abs(evaluated(screen.object).points - expected).max() < 1e-5
    assert screen.size == pytest.approx((1.2, 0.3)) and screen.resolution == (1920, 1080)
    assert screen.ray_cast([(0, -0.3, -0.16), (0, -0.3, -0.14)], (0, 1, 0)).hit.tolist() == [False, True]


def test_each_section_of_a_rig_has_its_own_as_far_as_the_gap_allows():
    screen = api.add_screen(0.6, 0.3, 0, thickness=0, segments=1)
    screen.bezel = 0.01
    screen.add_section("LEFT", gap=0.008)
    screen.add_section("RIGHT", hinge=radians(90), gap=0.04)
    screen.add_section("RIGHT", width=0.1)
    top = evaluated(screen.object).points
    top = top[top[:, 2] > 0.155, :2]
    ends = [(-0.918, 0), (-0.304, 0), (0.31, 0), (0.32, -0.01), (0.32, -0.62), (0.32, -0.73)]
    assert len(top) == 8 and max(furthest(top, ends), furthest(np.array(ends), top)) < 1e-6


@pytest.mark.parametrize("radius", [1.5, -1, 0.4])
def test_a_curved_rig_has_all_of_its_frames(radius):
    screen = api.add_screen(0.6, 0.3, radius, thickness=0, segments=32)
    screen.bezel = 0.008
    for side, gap in (("LEFT", 0.016), ("RIGHT", 0.02), ("RIGHT", 0)):
        screen.add_section(side, radius=radius, hinge=0.35, gap=gap)
    a, b, c, d = quads(evaluated(screen.object), 1).swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(c - a, d - b), axis=1) / 2
    assert areas.min() > 1e-5
    assert areas.sum() == pytest.approx((2.4 + 6 * 0.008) * 0.316 - 2.4 * 0.3, rel=1e-3)


def test_a_section_added_by_hand_is_like_its_opposite_or_its_neighbour():
    screen = api.add_screen(0.6, 0.3, 1.5, segments=1)
    screen.bezel = 0.01

    def added(view, side, *names):
        section = add_section(view, side, {}, like_others=True)
        return pytest.approx(
            [getattr(section, name) for name in names or ("width", "radius", "hinge", "gap")]
        )

    assert added(screen, "RIGHT") == [0.6, 1.5, 0, 0.02]
    screen.right_wing.update({"width": 0.4, "hinge": 0.5})
    for _ in ("opposite", "neighbour"):
        assert added(screen, "LEFT") == [0.4, 1.5, 0.5, 0.02]
    wall = api.add_led_wall(3, 1, cabinet_pixels=(4, 4))
    assert added(wall, "LEFT", "columns") == [3]
    assert wall.joint_angles == pytest.approx([radians(5)] * 5)
    wall = api.add_led_wall(25, 1, cabinet_pixels=(4, 4), joint_angle=radians(7.5))
    assert added(wall, "RIGHT", "columns", "joint_angle", "hinge") == [25, 0, 0] and not wall.warnings


def test_an_override_keeps_a_bezel_of_its_own(tmp_path):
    api.add_screen(1, 0.5, 0, segments=1).bezel = 0.01
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, target):
        target.objects = ["CurvedScreen"]
    bpy.context.scene.collection.objects.link(target.objects[0])
    api.Screen(target.objects[0].override_create(remap_local_usages=True)).chin = 0.05
    reopen(tmp_path / "user.blend")
    assert np.ptp(evaluated(bpy.context.scene.objects[0]).points, axis=0) == pytest.approx((1.02, 0.01, 0.56))
