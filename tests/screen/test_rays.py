import math

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from tests.support.blender import add_object, degrees_between, evaluated, unit
from tests.support.shapes import bent

pytestmark = pytest.mark.usefixtures("trees")


def winged(screen):
    left, right = screen.left_wing, screen.right_wing
    left.width, left.hinge, left.gap, left.radius = 1, 1.2, 0.1, -2
    right.width, right.hinge, right.radius = 1.5, -0.7, 0.9
    return screen


KINDS = {
    "flat": lambda: api.add_screen(radius=0),
    "concave": lambda: api.add_screen(segments=512),
    "convex": lambda: api.add_screen(radius=-0.8, segments=512),
    "past 300 degrees": lambda: api.add_screen(arc_angle=math.radians(290), segments=1024),
    "100 km": lambda: api.add_screen(radius=1e5),
    "sphere": lambda: api.add_screen(radius=0.8, radius_vertical=0.8, segments=256),
    "saddle": lambda: api.add_screen(radius=0.6, radius_vertical=-0.7, segments=256),
    "vertical": lambda: api.add_screen(radius=0, radius_vertical=0.5, segments=2),
    "through its axis": lambda: api.add_screen(0.5, 1.9, 0.3, 0.4, segments=128),
    "wings": lambda: winged(api.add_screen(segments=512)),
    "doubly curved wings": lambda: winged(api.add_screen(radius_vertical=2, segments=128)),
    "wall": lambda: api.add_led_wall(9, 2, joint_angle=math.radians(30)),
    "flat wall": lambda: api.add_led_wall(4, 2, joint_angle=0),
    "convex wall with wings": lambda: winged(api.add_led_wall(4, 2, joint_angle=math.radians(-20))),
}


@pytest.fixture(params=KINDS)
def screen(request):
    screen = KINDS[request.param]()
    screen.thickness = 0
    screen.object.parent = add_object("Parent", scale=(1, 1.2, 0.9), location=(3, 1, -2))
    screen.object.scale, screen.object.rotation_euler = (-1, 0.8, 1), (0.3, -0.4, 0.9)
    return screen


def test_rays_aimed_at_known_points(screen):
    random = np.random.default_rng(1)
    uv = np.r_[random.random((2000, 2)), [[0, 0], [1, 1], [0.5, 0.5], [0, 0.5]]]
    points, normals = screen.point_at(uv), screen.normal_at(uv)
    side = random.choice([-1, 1], (len(uv), 1))
    away = unit(side * normals + 0.6 * unit(random.normal(size=points.shape)))
    hits = screen.ray_cast(points + away * 1e-5, -7 * away)
    assert hits.hit.all()
    assert np.abs(hits.uv - uv).max() < 1e-6
    assert np.abs(hits.position - points).max() < 1e-7
    assert np.abs(hits.distance - 1e-5).max() < 1e-7
    assert degrees_between(hits.normal, normals)[:2000].max() < 1e-3
    assert (hits.front == (side[:, 0] > 0)).all()


def test_nearest_hits_agree_with_the_mesh(screen):
    shown, random = evaluated(screen.object), np.random.default_rng(2)
    tree = BVHTree.FromPolygons(shown.points.tolist(), shown.faces)
    middle, size = shown.points.mean(0), np.ptp(shown.points, axis=0).max()
    origins, targets = (middle + random.normal(size=(1500, 3)) * size * share for share in (0.6, 0.25))
    hits = screen.ray_cast(origins, targets - origins)
    distances = [tree.ray_cast(*ray)[3] for ray in zip(origins, targets - origins, strict=True)]
    distances = np.array(distances, float)
    assert 50 < hits.hit.sum() < 1450
    # Facets and the true curve differ at edges and in grazing rays.
    assert (~np.isclose(hits.distance, distances, atol=2e-3, equal_nan=True)).sum() <= 4
    assert np.abs(screen.point_at(hits.uv) - hits.position)[hits.hit].max() < 1e-6


def test_uv_against_the_formula_from_far_away():
    uv = np.random.default_rng(3).random((20_000, 2))
    for radius_vertical in (0, 3):
        points = bent(uv, 2, 1, 2, radius_vertical)[0]
        hits = api.add_screen(2, 1, 2, radius_vertical).ray_cast((1e5, -1e6, 0), points - (1e5, -1e6, 0))
        assert np.abs(hits.uv - uv).max() < 1e-6


def test_misses_and_grazing_rays():
    screen = api.add_screen(width=2, height=1, radius=2)
    rays = [
        ((0, -1, 0), (0, -1, 0)), ((0, -1, 0), (0, 0, 1)), ((0, -1, 0.501), (0, 1, 0)),
        ((0.96, -1, 0), (0, 1, 0)), ((-5, 1e-7, 0), (1, 0, 0)), ((-5, -1e-7, 0), (1, 0, 0)),
    ]  # fmt: skip
    hits = screen.ray_cast(*zip(*rays, strict=True))
    assert hits.hit.tolist() == [False] * 5 + [True]
    assert hits.position[5, 0] == pytest.approx(-math.sqrt(4e-7))
    assert not hits.front.any()
    assert all(
        np.isnan(part[:5]).all()
        for part in (hits.position, hits.normal, hits.distance, hits.uv, hits.picture_uv)
    )
    assert (hits.pixel[:5] == -1).all()
    screen.radius = 0
    assert not screen.ray_cast((-5, 0, 0), (1, 0, 0)).hit.any()


def test_pixels_count_from_the_upper_left():
    screen = api.add_screen(resolution=(200, 100))
    points = screen.point_at([(0, 1), (1, 0), (0.2524, 0.896), (0.9999, 0.9999)])
    hits = screen.ray_cast((0, -2, 0), points - (0, -2, 0))
    assert hits.pixel.tolist() == [[0, 0], [199, 99], [50, 10], [199, 0]]
    assert hits.pixel.dtype.kind == "i"


def test_one_ray_and_none():
    screen = api.add_screen()
    screen.object.location.y = 1
    assert screen.ray_cast((0, -2, 0), (0, 1, 0)).distance.tolist() == [3]
    for nothing in ([], np.empty((0, 3))):
        hits = screen.ray_cast(nothing, nothing)
        assert (hits.hit.shape, hits.position.shape, hits.pixel.shape) == ((0,), (0, 3), (0, 2))
    assert screen.point_at([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("origins", "directions", "cause"),
    [
        ([(0, 0)], [(0, 1, 0)], "shape"),
        ([(0, 0, 0)] * 2, [(0, 1, 0)] * 3, "2 origins for 3"),
        ([(0, math.nan, 0)], [(0, 1, 0)], "finite"),
        ([(0, 0, 0)], [(0, 1, 0), (0, 0, 0)], "Ray 1 .* some length"),
        ("here", [(0, 1, 0)], "numbers"),
    ],
)
def test_bad_rays(origins, directions, cause):
    with pytest.raises(api.CurvedScreenError, match=cause):
        api.add_screen().ray_cast(origins, directions)


def drop_ball():
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.1, location=(0.25, 0, 0.4))
    bpy.ops.rigidbody.object_add()
    ball = bpy.context.object
    ball.rigid_body.collision_shape = "SPHERE"
    ball.rigid_body.linear_damping = ball.rigid_body.angular_damping = 0.8
    return ball


def resting_place(ball):
    for frame in range(1, 200):
        bpy.context.scene.frame_set(frame)
    return tuple(ball.matrix_world.translation)


@pytest.mark.parametrize("case", ["plain", "negative scale", "keyframes", "wall", "refreshed", "lifted"])
def test_a_ball_comes_to_rest_inside(case):
    screen = (
        api.add_led_wall(9, 4, (0.25, 0.25), joint_angle=0.3) if case == "wall" else api.add_screen(radius=1)
    )
    obj = screen.object
    obj.rotation_euler.x = -math.pi / 2
    if case == "negative scale":
        obj.scale = (-1.3, 2, 1)
    if case == "keyframes":
        screen.keyframe("radius", 1)
        screen.keyframe("radius", 50)
    if case == "refreshed":
        screen.radius = -1
        screen.make_collider()
        screen.radius = 1
    collider = screen.make_collider()
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (2, 2)
    assert np.abs(evaluated(collider).points - evaluated(obj).points).max() < 1e-5
    assert tuple(collider.matrix_world.to_scale()) == pytest.approx((1, 1, 1))
    assert collider.hide_render and not collider.visible_get()
    if case == "lifted":
        obj.keyframe_insert("location", frame=1)
        obj.location.z = 0.2
        obj.keyframe_insert("location", frame=40)
    x, y, z = resting_place(drop_ball())
    assert (x, y) == pytest.approx((0, 0), abs=0.13 if case == "wall" else 0.04)
    assert z == pytest.approx(0.1 + 0.2 * (case == "lifted"), abs=0.004)
