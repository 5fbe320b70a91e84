"""Sections, single joints, missing cabinets, corners, domes and users' meshes."""

import math
from itertools import product
from math import radians

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix

from curved_screen_addon import api
from tests.screen.test_sections import plan_of
from tests.support.bend import primitive
from tests.support.blender import add_object, degrees_between, evaluated
from tests.support.scene import census, reopen, select, triangle
from tests.support.shapes import arc_steps, walk

pytestmark = pytest.mark.usefixtures("trees")


def test_sections_follow_a_walk_along_the_plan():
    screen = api.add_screen(width=0.8, radius=1.5, segments=4)
    sides = {
        "LEFT": [(0.5, -0.7, -0.6, 0.0), (0.3, 0.4, 0.2, 0.1)],
        "RIGHT": [(0.6, 1.0, 0.9, 0.04), (1.0, -2.0, 0.0, 0.0), (0.2, 0.0, -1.2, 0.3)],
    }
    ends = []
    for side, sections in sides.items():
        steps, corners = arc_steps(0.4, 1.5, 2), [0, 1, 3]
        for width, radius, hinge, gap in sections:
            screen.add_section(side, width, radius, hinge, gap)
            steps += [(0, gap / 2), (hinge, gap / 2), *arc_steps(width, radius, 4)]
            corners += range(len(steps) - 9, len(steps), 2)
        path = np.r_[0, walk(steps)[corners[1:]]]
        ends.append(np.concatenate([part.repeat(2)[1:-1] for part in np.split(path, range(3, len(path), 5))]))
    u, plan = plan_of(screen)
    expected = np.r_[-np.conj(ends[0][::-1]), ends[1]]
    assert np.abs(plan - expected).max() < 1e-5
    inside = u + np.tile([1e-9, -1e-9], len(u) // 2) * 200
    assert np.abs(screen.point_at(np.c_[inside, 0 * u])[:, :2] @ (1, 1j) - expected).max() < 1e-5
    assert [each.width for each in screen.sections] == pytest.approx([0.3, 0.5, 0.8, 0.6, 1, 0.2])
    assert (screen.sections[1], screen.sections[3]) == (screen.left_wing, screen.right_wing)
    screen.amount = 0
    assert np.abs(plan_of(screen)[1].imag).max() < 1e-6
    screen.sections[4].remove()
    screen.left_wing.remove()
    assert [each.width for each in screen.sections] == pytest.approx([0.3, 0.8, 0.6, 0.2])
    assert np.ptp(plan_of(screen)[1].real) == pytest.approx(1.9 + 0.44)


@given(st.lists(st.sampled_from([0, 2.5, 5, -5, 10]), min_size=3, max_size=40))
def test_each_joint_has_its_own_angle(degrees):
    wall = api.add_led_wall(len(degrees) - 1, 1, cabinet_pixels=(4, 4))
    wall.add_section("LEFT", columns=2)
    wall.joint_angles = np.radians(degrees)
    assert wall.joint_angles == pytest.approx(np.radians(degrees), abs=1e-6)
    plan = plan_of(wall)[1]
    expected = np.r_[0, walk([(0, 0.5), *((radians(angle), 0.5) for angle in degrees)])].repeat(2)[1:-1]
    assert np.abs((plan - plan[0]) / (plan[1] - plan[0]) * 0.5 - expected).max() < 2e-4
    uv = np.random.default_rng(0).random((50, 2))
    points, normals = wall.point_at(uv), wall.normal_at(uv)
    assert np.abs(wall.ray_cast(points + normals * 0.01, -normals).uv - uv).max() < 1e-7
    assert np.abs(wall.point_at([(0, 0), (1, 0)])[:, :2] @ (1, 1j) - plan[[0, -1]]).max() < 1e-5


def test_a_long_wall_does_not_drift():
    wall = api.add_led_wall(130, 1, cabinet_pixels=(4, 4), joint_angle=radians(2.1))
    radius = 0.25 / math.sin(wall.joint_angle / 2)
    assert np.abs(abs(plan_of(wall)[1] + radius * 1j) - radius).max() < 1e-5


def test_bad_joints_and_cabinets_are_named_and_change_nothing():
    wall = api.add_led_wall(5, 2, cabinet_pixels=(4, 4))
    before = census()
    for angles, cause in (
        ([0] * 3, "4 joints.*3 angles"),
        ("5 five 5 5", "'five'"),
        ([0, 0, 2, 0], 'Joint 3 of "LEDWall".*90°, not 114.59°'),
        (5, "list"),
    ):
        with pytest.raises(api.CurvedScreenError, match=cause):
            wall.joint_angles = angles
    for cabinets, cause in (([(1, 1), (6, 1)], r"\(6, 1\)"), ([(0, 1)], r"\(0, 1\)"), ([1, 2], "pair"),
                            (product(range(1, 6), (1, 2)), "at least one")):  # fmt: skip
        with pytest.raises(api.CurvedScreenError, match=cause):
            wall.remove_cabinets(cabinets)
    for settings in ({"side": "UP"}, {"columns": 0}, {"hinge": 4}, {"columns": 4001}):
        with pytest.raises(api.CurvedScreenError):
            wall.add_section(**settings)
    assert (census(), wall.cabinet_count, len(wall.sections)) == (before, 10, 1)


def test_locks_mark_joints_and_give_the_nearest_wall():
    wall = api.add_led_wall(52, 1, cabinet_pixels=(4, 4))
    wall.arc_angle, wall.joint_step = radians(270), radians(2.5)
    assert len(wall.joint_faults) == 51 and "5.1923°" in wall.warnings[0]
    wall.fit_arc(wall.radius, radians(270))
    assert (wall.columns, wall.joint_angle, wall.warnings) == (54, pytest.approx(radians(5)), [])
    wall.fit_arc(7.64, radians(180))
    assert set(np.degrees(wall.joint_angles).round(3)) == {2.5, 5} and not wall.warnings
    assert wall.radius == pytest.approx(7.64, rel=0.02) and wall.chord == pytest.approx(15.28, rel=0.02)
    wall.joint_angle = 0.1
    assert wall.joint_angles == pytest.approx([0.1] * 48)


def test_a_door_stays_on_the_floor_and_lets_rays_through():
    wall = api.add_led_wall(4, 3, cabinet_pixels=(8, 8), joint_angle=0, standing=True)
    wall.remove_cabinets([(2, 2), (2, 3)])
    wall.rows, wall.cabinet_weight = 4, 10
    wall.add_section("LEFT", columns=1)
    assert (wall.missing_cabinets, wall.cabinet_count, wall.resolution) == ([(3, 3), (3, 4)], 18, (40, 32))
    assert (wall.weight, wall.column_weights) == (180, [40, 40, 20, 40, 40])
    shown = evaluated(wall.object)
    centres = shown.corners[shown.material_index == 0].reshape(-1, 4, 3).mean(axis=1)
    every = [(x, 0, z) for x in np.arange(-1.25, 1, 0.5) for z in np.arange(0.25, 2, 0.5)]
    there = [not (x == -0.25 and z < 1) for x, _, z in every]
    assert sorted(map(tuple, centres.round(5))) == [
        place for place, is_there in zip(every, there, strict=True) if is_there
    ]
    assert wall.ray_cast(np.subtract(every, (0, 1, 0)), (0, 1, 0)).hit.tolist() == there
    wall.restore_cabinets([(3, 3), (3, 4)])
    assert wall.cabinet_count == 20 and list(bpy.data.objects) == [wall.object]


def test_a_duplicate_and_an_override_change_their_own_table(tmp_path):
    wall = api.add_led_wall(4, 2, cabinet_pixels=(4, 4))
    wall.remove_cabinets([(1, 1)])
    select(wall.object)
    bpy.ops.object.duplicate()
    api.Screen(bpy.context.object).remove_cabinets([(2, 2)])
    assert wall.missing_cabinets == [(1, 1)]
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {wall.object})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, target):
        target.objects = ["LEDWall"]
    bpy.context.scene.collection.objects.link(target.objects[0])
    api.Screen(target.objects[0].override_create(remap_local_usages=True)).remove_cabinets([(4, 2)])
    reopen(tmp_path / "shot.blend")
    [obj] = bpy.context.scene.objects
    assert api.Screen(obj).missing_cabinets == [(1, 1), (4, 2)] and len(evaluated(obj).points) == 6 * 8


@pytest.mark.parametrize("radius", [0, 0.5])
def test_a_corner(radius):
    screen = api.add_corner(3, 5, radians(90), radius, 2)
    left, right = screen.point_at([(0, 0.5), (1, 0.5)])
    assert np.linalg.norm(right - left) == pytest.approx(math.hypot(3 + radius, 5 + radius))
    assert screen.resolution[0] % 2 == 0
    assert (screen.turn, screen.pitch[0]) == pytest.approx((-math.pi / 2, screen.pitch[1]), rel=1e-3)


def test_round_corners_are_cut_from_the_mesh_and_from_rays():
    screen = api.add_screen(2, 1, 0)
    screen.corner_radius = 0.25
    shown = evaluated(screen.object)
    x, _, z = shown.corners[shown.material_index == 0].reshape(-1, 4, 3).T
    area = (x * np.roll(z, -1, 0) - z * np.roll(x, -1, 0)).sum() / 2
    assert area == pytest.approx(2 - (4 - math.pi) / 16, abs=5e-4)
    assert np.abs(screen.point_at(shown.uv) - shown.corners)[shown.material_index == 0].max() < 1e-5
    assert screen.ray_cast([(0.95, -1, 0.45), (0.9, -1, 0.4)], (0, 1, 0)).hit.tolist() == [False, True]


@pytest.mark.parametrize(("aperture", "tilt"), [(180, 0), (180, 15), (360, -30), (100, 0)])
def test_a_dome_shows_a_dome_master(aperture, tilt):
    dome = api.add_dome(12, radians(aperture), radians(tilt), 512)
    shown = evaluated(dome.object)
    x, y = (shown.uv * 2 - 1).T
    angle, bearing = np.hypot(x, y) * radians(aperture) / 2, np.arctan2(y, x)
    upright = np.c_[np.cos(bearing) * np.sin(angle), -np.sin(bearing) * np.sin(angle), np.cos(angle)]
    expected = upright @ np.array(Matrix.Rotation(radians(tilt), 3, "X"))
    assert np.hypot(x, y).max() == pytest.approx(1, abs=1e-6)
    assert (
        max(np.abs(points - 6 * expected).max() for points in (shown.corners, dome.point_at(shown.uv))) < 1e-5
    )
    inner = np.hypot(x, y) < 0.95
    assert degrees_between(shown.normals[inner], -expected[inner]).max() < 0.5
    hits = dome.ray_cast((0.3, 0.2, 0.1), 6 * expected[inner] - (0.3, 0.2, 0.1))
    assert hits.front.all() and np.abs(hits.uv - shown.uv[inner]).max() < 1e-6
    assert dome.ray_cast((0, 0, 0), (0, 0, -1)).hit[0] == (aperture == 360)


def test_a_users_mesh_keeps_its_geometry_and_materials():
    obj = primitive("grid", x_subdivisions=6, y_subdivisions=4, rotation=(1, 0, 0.5), scale=(1, 1, 1))
    for vertex in obj.data.vertices:
        vertex.co.z = vertex.co.x**2 / 2
    obj.data.uv_layers[0].name = "Architect"
    obj.data.materials.append(plaster := bpy.data.materials.new("Plaster"))
    before = evaluated(obj)
    screen = api.make_screen(obj, resolution=(300, 100))
    assert np.array_equal(evaluated(obj).points, before.points) and list(obj.data.materials) == [plaster]
    assert np.abs(screen.point_at(before.uv) - before.corners).max() < 1e-5
    uv = np.random.default_rng(0).random((200, 2))
    hits = screen.ray_cast(screen.point_at(uv) + screen.normal_at(uv) * 0.05, -screen.normal_at(uv))
    assert hits.front.all() and np.abs(hits.uv - uv).max() < 1e-6
    assert screen.pitch_range == pytest.approx((2 * math.hypot(1, 1 / 6) / 300, 2 / 100), rel=1e-4)
    assert screen.warnings == [] and screen.picture


def test_faults_of_uvs_are_named():
    obj = primitive("grid", x_subdivisions=3, y_subdivisions=1)
    uv, screen = obj.data.uv_layers[0].uv, api.make_screen(obj)
    for corner in uv[:4]:
        corner.vector.x = 0.6 - corner.vector.x
    for corner in uv[8:]:
        corner.vector.x += 0.5
    obj.data.update()
    assert [
        word in text for word, text in zip(("overlap", "flipped", "range"), screen.warnings, strict=True)
    ] == [True] * 3
    bare = add_object("Bare", triangle())
    with pytest.raises(api.CurvedScreenError, match="Unwrap"):
        api.make_screen(bare)
    assert not bare.modifiers


def test_a_setting_that_means_nothing_for_a_shape_is_refused():
    dome, mesh, wall = api.add_dome(), api.make_screen(primitive("plane")), api.add_led_wall(2, 1)
    for screen, names in (
        (dome, "width radius amount arc_angle columns"),
        (mesh, "amount thickness tilt"),
        (wall, "corner_radius diameter"),
    ):
        for name in names.split():
            with pytest.raises(api.CurvedScreenError):
                setattr(screen, name, 1)
    for refused in (
        dome.add_section,
        lambda: mesh.remove_cabinets([(1, 1)]),
        lambda: dome.apply_preset("G91F"),
    ):
        with pytest.raises(api.CurvedScreenError):
            refused()


def test_holes_and_joints_stay_in_their_section_when_others_change():
    wall = api.add_led_wall(4, 2, joint_angle=0, cabinet_pixels=(4, 4))
    left, right = wall.add_section("LEFT", columns=3), wall.add_section("RIGHT", columns=3)
    far = wall.add_section("RIGHT", columns=2)
    wall.joint_angles = "0 1 0 0 0 2 0 3 0 0 4"
    wall.remove_cabinets([(2, 2), (9, 1), (12, 2)])
    wall.columns, left.columns = 2, 4

    def check(degrees, holes):
        assert np.degrees(wall.joint_angles) == pytest.approx(degrees, abs=1e-4)
        assert sorted(wall.missing_cabinets) == holes
        shown = evaluated(wall.object)
        front = shown.material_index == 0
        assert np.abs(wall.point_at(shown.uv[front]) - shown.corners[front]).max() < 1e-5
        cells = np.ceil((shown.uv[front].reshape(-1, 4, 2).mean(axis=1) * (1, -1) + (0, 1)) * wall.grid)
        assert len(cells) == 2 * len(degrees) + 2 - len(holes) and not set(map(tuple, cells)) & set(holes)

    check([0, 0, 1, 0, 0, 0, 3, 0, 0, 4], [(3, 2), (8, 1), (11, 2)])
    wall.add_section("RIGHT", columns=1)
    wall.remove_cabinets([(12, 1)])
    far.remove()
    right.remove()
    check([0, 0, 1, 0, 0, 0], [(3, 2), (7, 1)])


def test_a_panel_follows_a_mesh_that_changes():
    screen = api.make_screen(primitive("plane"))
    drawn = api.Screen(screen.object, read_only=True)
    for width, change in (
        (2, lambda: None),
        (4, lambda: setattr(screen.object, "scale", (2, 1, 1))),
        (12, lambda: (screen.object.data.transform(Matrix.Scale(3, 4)), screen.object.data.update())),
    ):
        change()
        bpy.context.view_layer.update()
        assert drawn.size[0] == pytest.approx(width)
