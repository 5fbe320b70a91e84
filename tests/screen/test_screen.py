import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from tests.support.blender import add_camera, add_object, degrees_between, evaluated, render
from tests.support.shapes import bent, rigid_part

pytestmark = pytest.mark.usefixtures("trees")


def display(screen):
    shown = evaluated(screen.object)
    on = shown.material_index == 0
    return shown.uv[on], shown.corners[on], shown.normals[on]


def assert_follows_formula(screen, width, height, radius, radius_vertical=0.0, rigid=None):
    uv, corners, normals = display(screen)
    points, expected_normals = bent(uv, width, height, radius, radius_vertical)
    turn, origin = rigid or rigid_part(screen.object)
    assert np.abs(corners - (points @ turn.T + origin)).max() < 1e-5
    assert np.abs(screen.point_at(uv) - corners).max() < 1e-5
    allowed = 0.01
    if not CAN_SET_NORMALS:
        segment = abs(width / radius) / screen.segments if radius else 0
        allowed += math.degrees(segment) / 2 + 0.3 * bool(radius_vertical)
    assert degrees_between(normals, expected_normals @ turn.T).max() < allowed
    assert degrees_between(screen.normal_at(uv), expected_normals @ turn.T).max() < 0.001


def test_defaults():
    bpy.context.scene.cursor.location = (1, 2, 3)
    screen = api.add_screen()
    assert (screen.object.name, screen.object.type) == ("CurvedScreen", "MESH")
    assert tuple(screen.object.location) == (1, 2, 3)
    assert (screen.thickness, screen.segments, screen.resolution) == (pytest.approx(0.01), 128, (1920, 1080))
    assert_follows_formula(screen, 1.92, 1.08, 2)
    uv = display(screen)[0]
    assert np.allclose([uv.min(0), uv.max(0)], [[0, 0], [1, 1]], atol=1e-7)
    assert len(uv) == 4 * 128


@pytest.mark.parametrize("radius", [0, 0.5, -0.8, 2, 1000, -1e5])
@pytest.mark.parametrize("radius_vertical", [0, 2, -1.5])
def test_display_follows_the_formula(radius, radius_vertical):
    screen = api.add_screen(radius=radius, radius_vertical=radius_vertical)
    assert_follows_formula(screen, 1.92, 1.08, radius, radius_vertical)


def test_a_millimetre_radius():
    assert_follows_formula(api.add_screen(0.004, 0.002, 0.001, thickness=0.0002), 0.004, 0.002, 0.001)


@given(st.floats(0.1, 5), st.floats(0.1, 3), st.floats(1, 50), st.sampled_from([-1, 1]), st.floats(0.05, 1))
def test_any_size_and_amount(width, height, radius, sign, amount):
    screen = api.add_screen(width, height, sign * radius)
    screen.amount = amount
    assert_follows_formula(screen, width, height, sign * radius / amount)


def test_equal_radii_make_a_sphere():
    corners = display(api.add_screen(radius=1.5, radius_vertical=1.5))[1]
    assert np.abs(np.linalg.norm(corners - [0, -1.5, 0], axis=1) - 1.5).max() < 1e-5


@pytest.mark.parametrize("first_segments", [128, 3])
def test_body_is_a_closed_concentric_slab_with_sharp_exact_rims(first_segments):
    screen = api.add_screen(thickness=0.2, segments=first_segments)
    screen.segments = 128
    shown = evaluated(screen.object)
    radial = (shown.corners - [0, -2, 0]) * [1, 1, 0]
    assert set(np.round(np.linalg.norm(radial, axis=1), 5)) == {2, 2.2}
    sides = [np.array([side * math.cos(0.48), -math.sin(0.48), 0]) for side in (-1, 1)]
    choices = [radial, -radial, np.array([0, 0, 1.0]), np.array([0, 0, -1.0]), *sides]
    errors = np.min([degrees_between(shown.normals, choice) for choice in choices], axis=0)
    assert errors.max() < (0.01 if CAN_SET_NORMALS else 0.23)
    assert volume(shown) == pytest.approx(0.48 * (2.2**2 - 4) * 1.08, rel=1e-4)


def volume(shown):
    a, b, c, d = shown.corners.reshape(-1, 4, 3).transpose(1, 0, 2)
    return (np.sum(a * np.cross(b, c)) + np.sum(a * np.cross(c, d))) / 6


@pytest.mark.parametrize("radius_vertical", [0, 3])
def test_no_thickness_is_one_sheet(radius_vertical):
    screen = api.add_screen(thickness=0, radius_vertical=radius_vertical)
    assert not evaluated(screen.object).material_index.any()
    assert_follows_formula(screen, 1.92, 1.08, 2, radius_vertical)


def test_amount_keeps_the_vertices():
    screen = api.add_screen(radius_vertical=2)
    count = len(evaluated(screen.object).points)
    screen.amount = 0
    assert len(evaluated(screen.object).points) == count
    assert_follows_formula(screen, 1.92, 1.08, 0)


SCALES = [(2, 1, 1), (0.5, 3, 1.5), (-2, 1, 1), (1, -2, 0.5), (-1, -1, -2)]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("radius_vertical", [0, 3])
def test_scale_widens_along_the_same_circle(scale, radius_vertical):
    screen = api.add_screen(radius_vertical=radius_vertical)
    screen.object.parent = add_object("Parent", scale=(1.5, 1.5, 1.5), rotation_euler=(0.3, 0.2, 1))
    screen.object.scale, screen.object.rotation_euler = scale, (1, 0, 0.5)
    assert_follows_formula(screen, 1.92 * abs(scale[0]) * 1.5, 1.08 * abs(scale[2]) * 1.5, 2, radius_vertical)


def test_without_keep_radius_scale_stretches():
    screen = api.add_screen()
    screen.keep_radius, screen.object.scale = False, (2, 1, 3)
    uv, corners, _ = display(screen)
    assert np.abs(corners - bent(uv, 1.92, 1.08, 2)[0] * [2, 1, 3]).max() < 1e-5
    assert np.abs(corners - screen.point_at(uv)).max() < 1e-5


def test_under_shear_point_at_agrees_with_the_mesh():
    screen = api.add_screen()
    screen.object.parent = add_object("Parent", scale=(2, 0.7, 1))
    screen.object.rotation_euler = (0.4, 0.3, 0.8)
    uv, corners, _ = display(screen)
    assert np.abs(corners - screen.point_at(uv)).max() < 1e-5


@pytest.mark.parametrize("scale", [(0, 1, 1), (1, 0, 1), (1, 1, 0), (0, 0, 0)])
def test_zero_scale_is_finite_and_recovers(scale):
    screen = api.add_screen()
    screen.object.scale = scale
    uv, corners, _ = display(screen)
    assert np.abs(corners - screen.point_at(uv)).max() < 1e-5
    assert not screen.ray_cast([(0, -1, 0)], [(0, 1, 0)]).hit.any()
    screen.object.scale = (1, 1, 1)
    assert_follows_formula(screen, 1.92, 1.08, 2)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("everything", [False, True])
def test_apply_scale_keeps_size_and_shape(scale, everything):
    screen = api.add_screen()
    obj = screen.object
    obj.scale, obj.rotation_euler, obj.location = scale, (0.3, 0.4, 0.5), (1, 2, 0.5)
    before, rigid = evaluated(obj), rigid_part(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.transform_apply(location=everything, rotation=everything, scale=True)
    assert tuple(obj.scale) == (1, 1, 1)
    after = evaluated(obj)
    assert np.linalg.norm(after.points - before.points[:, None], axis=2).min(0).max() < 1e-5
    assert volume(after) > 0
    for mode in ("OBJECT", "EDIT"):
        bpy.ops.object.mode_set(mode=mode)
        assert_follows_formula(screen, 1.92 * abs(scale[0]), 1.08 * abs(scale[2]), 2, rigid=rigid)


def test_edit_mode_shows_the_screen_and_a_box_of_its_size():
    screen = api.add_screen(3, 2)
    assert np.ptp([vertex.co for vertex in screen.object.data.vertices], axis=0)[[0, 2]].tolist() == [3, 2]
    bpy.context.view_layer.objects.active = screen.object
    bpy.ops.object.mode_set(mode="EDIT")
    assert_follows_formula(screen, 3, 2, 2)
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_follows_formula(screen, 3, 2, 2)


def test_keyframes_and_drivers():
    screen = api.add_screen()
    for frame, amount in ((1, 0.0), (11, 1.0)):
        screen.amount = amount
        screen.keyframe("amount", frame)
    screen.object.driver_add(screen.data_path("width")).driver.expression = "frame / 2"
    bpy.context.scene.frame_set(6)
    assert_follows_formula(screen, 3, 1.08, 4)


@pytest.mark.parametrize("how", ["slot", "data", "object", "same"])
@pytest.mark.parametrize("segments", [128, 5])
def test_any_material_of_the_users_own(how, segments):
    screen = api.add_screen()
    screen.segments = segments
    obj, mine = screen.object, bpy.data.materials.new("Mine")
    body = obj.data.materials[1]
    if how == "object":
        obj.material_slots[0].link = "OBJECT"
    if how == "data":
        obj.data.materials[0] = mine
    else:
        obj.material_slots[0].material = mine
    if how == "same":
        obj.data.materials[1] = body = mine
    shown = evaluated(obj)
    slots = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).material_slots
    is_front = np.abs(np.hypot(shown.corners[:, 0], shown.corners[:, 1] + 2) - 2).reshape(-1, 4).max(1) < 1e-5
    used = [slots[index].material.original for index in shown.material_index[::4].tolist()]
    assert used == [mine if front else body for front in is_front]


def test_the_shadow_is_the_curved_shapes(tmp_path):
    screen = api.add_screen(width=math.pi, radius=1, thickness=0.2)
    screen.object.location.z, screen.object.visible_camera = 1, False
    screen.object.data.materials[0] = screen.object.data.materials[1]
    bpy.ops.mesh.primitive_plane_add(size=10)
    add_object("Sun", bpy.data.lights.new("Sun", "SUN")).data.angle = 0
    add_camera((0, -1, 5), (0, 0, 0), ortho_scale=3.2)
    bpy.context.scene.cycles.max_bounces = 0
    is_dark = render(tmp_path / "shadow.exr", samples=1)[..., 0] < 0.01
    y, x = (np.mgrid[64:0:-1, 1:65] - 32.5) * 0.05
    assert (is_dark != ((y > 0) & (abs(np.hypot(x, y) - 1.1) < 0.1))).sum() <= 4


BAD = [
    ({"width": -1}, "Width"), ({"height": 0}, "Height"), ({"radius": math.nan}, "Radius"),
    ({"radius": "tight"}, "1000R"), ({"radius_vertical": math.inf}, "Vertical Radius"),
    ({"thickness": -0.1}, "Thickness"), ({"segments": 4097}, "4,096"), ({"segments": 2.5}, "whole"),
    ({"segments": 0}, "Segments"), ({"resolution": (0, 10)}, "Pixels"), ({"resolution": 5}, "pair"),
    ({"resolution": (65_537, 10)}, "65,536"), ({"width": "2"}, "Width"),
    ({"chord": 2}, "longer than the arc"), ({"depth": 1}, "deep"), ({"diagonal": -1}, "Diagonal"),
]  # fmt: skip


@pytest.mark.parametrize(("arguments", "cause"), BAD)
def test_bad_input_changes_nothing(arguments, cause):
    with pytest.raises(api.CurvedScreenError, match=cause):
        api.add_screen(**arguments)
    assert not [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials]
    screen = api.add_screen()
    [(name, value)] = arguments.items()
    with pytest.raises(api.CurvedScreenError, match=cause):
        setattr(screen, name, value)
    assert_follows_formula(screen, 1.92, 1.08, 2)
    assert screen.resolution == (1920, 1080)


def test_a_refused_first_screen_leaves_no_node_group():
    bpy.data.batch_remove(bpy.data.node_groups)
    with pytest.raises(api.CurvedScreenError):
        api.add_screen(width=-1)
    assert not bpy.data.node_groups


def test_what_is_no_screen_is_refused():
    with pytest.raises(api.CurvedScreenError, match="not a curved screen"):
        api.Screen(add_camera((0, 0, 0)))
    screen = api.add_screen()
    with pytest.raises(api.CurvedScreenError, match="no setting Columns"):
        screen.columns = 3
    with pytest.raises(AttributeError):
        screen.raduis = 3
    bpy.data.objects.remove(screen.object)
    with pytest.raises(api.CurvedScreenError, match="deleted"):
        screen.point_at([(0, 0)])


def test_suspect_shapes_warn():
    assert api.add_screen(width=math.tau, radius=1).warnings == []
    assert "360°" in api.add_screen(radius=0.3).warnings[0]
    assert "thickness" in api.add_screen(radius=-0.5, thickness=0.6).warnings[0]
