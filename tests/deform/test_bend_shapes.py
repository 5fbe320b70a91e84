"""Angle, middle, limits, direction, cone, arch and Wrap Around, against answers worked out another way."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from tests.support.bend import (
    carried_normals,
    farthest,
    lathe,
    panel,
    primitive,
    surface_samples,
    text,
    unwrapped,
    walked,
)
from tests.support.blender import add_object, degrees_between, evaluated
from tests.support.scene import census, select

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]


@pytest.mark.parametrize("seed", range(12))
def test_positions_and_normals_match_a_walk_along_the_curve(seed):
    random = np.random.default_rng(seed)
    obj = primitive("monkey", size=0.8)
    obj.scale = random.uniform(0.5, 1.5, 3) * (random.choice([-1, 1]), 1, 1)
    obj.data.transform(Matrix.Translation(random.uniform(-0.2, 0.2, 3)))
    if seed % 2:
        obj.data.shade_smooth()
    flat, flip = evaluated(obj), np.sign(obj.scale)
    shape = {
        "radius": random.choice([-1, 1]) * random.uniform(1.5, 3),
        "direction": random.uniform(-3, 3) * (seed % 3 > 0),
        "cone": random.uniform(-1, 1) * (seed % 4 > 0),
        "limits": tuple(np.sort(random.uniform(-0.5, 0.5, 2))) if seed > 2 else None,
    }
    middle = (flat.points.min(axis=0) + flat.points.max(axis=0)) / 2 * (seed > 6)
    api.bend(obj, facing="-Y", max_faces=0, center="MIDDLE" if seed > 6 else "ORIGIN", **shape)

    def mapping(points):
        return walked((points - middle) * flip, **shape) * flip + middle

    shown = evaluated(obj)
    assert shown.points == pytest.approx(mapping(flat.points), abs=1e-5)
    if CAN_SET_NORMALS:
        assert (
            degrees_between(shown.normals, carried_normals(mapping, flat.corners, flat.normals)).max() < 0.01
        )


@pytest.mark.parametrize("width", [0.05, 7.0])
def test_a_full_turn_closes_a_ring_about_the_middle(width):
    obj = panel(width=width, height=width / 10, scale=(2, 1, 1))
    obj.data.transform(Matrix.Translation((3 * width, 0, 0)))
    obj.modifiers.new("Twice", "ARRAY")
    bend = api.bend(obj, angle=2 * np.pi, center="middle")
    radius, points = 2 * width / np.pi, evaluated(obj).points - (7 * width, 0, 0)
    assert (bend.radius, bend.angle, bend.warnings) == (pytest.approx(radius), pytest.approx(2 * np.pi), [])
    assert np.hypot(points[:, 0], points[:, 1] + radius) == pytest.approx(radius, abs=1e-5)
    assert (points[:, 1] < -2 * radius + 1e-5).sum() >= 4
    bend.limits, bend.angle = (-width, np.inf), -1
    assert bend.radius == pytest.approx(-3 * width)
    bend.angle = 0
    assert (bend.radius, bend.angle) == (0, 0)


@pytest.mark.parametrize("shape", [{}, {"direction": 0.6}, {"cone": 0.4}])
def test_only_the_part_within_the_limits_is_divided(shape):
    obj = panel(width=4)
    bend = api.bend(obj, radius=0.4, limits=(0.3, 0.8), **shape)
    samples = surface_samples(obj)
    bend.amount, bend.cone = 0, 0
    if "cone" not in shape:
        across = evaluated(obj).points @ (np.cos(bend.direction), 0, np.sin(bend.direction))
        assert ((across < 0.3 - 1e-5) | (across > 0.8 + 1e-5)).sum() <= 4
        exact = walked(surface_samples(obj), 0.4, limits=(0.3, 0.8), **shape)
        assert np.linalg.norm(samples - exact, axis=1).max() < 1.1e-4
    assert 20 < len(evaluated(obj).faces) < 100


@pytest.mark.parametrize("is_family", [False, True])
def test_two_limited_bends_make_an_s(is_family):
    root = add_object("Root") if is_family else None
    obj = panel(width=4, parent=root)
    flat = evaluated(obj).points
    first = api.bend(root or obj, radius=0.5, limits=(0.2, 0.8))
    second = api.bend(root or obj, angle=-1.2, limits=(-0.8, -0.2), another=True)
    assert (first.radius, api.Bend(obj, 1).radius) == pytest.approx((0.5, -0.5))
    once = walked(flat, 0.5, limits=(0.2, 0.8))
    assert farthest(walked(once, -0.5, limits=(-0.8, -0.2)), evaluated(obj).points) < 1e-5
    second.remove()
    assert farthest(once, evaluated(obj).points) < 1e-5


def test_every_new_setting_is_keyed_followed_and_baked():
    root = panel("Root")
    child = panel("Child", 0.5, 0.2, parent=root, location=(0.5, -0.01, 0.2))
    flat = evaluated(child).points
    bend = api.bend(root, radius=1)
    poses = {
        1: {"direction": 0.2, "cone": -0.3, "limits": (0, 0.6)},
        3: {"direction": 0.6, "cone": 0.2, "limits": (0.3, 1)},
    }
    for frame, pose in poses.items():
        bend.update(pose)
        for name in (*pose, "angle", "center", "arch"):
            bend.keyframe(name, frame)
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        assert farthest(walked(flat, 1, **pose), evaluated(child).points) < 1e-5
    _, baked = api.bake(root, shape_keys=False)
    assert farthest(walked(flat, 1, **poses[3]), evaluated(baked).points) < 1e-5


@pytest.mark.parametrize("make", [lambda: text("COIN", 0.01), panel], ids=["text", "upright"])
def test_an_arch_stays_in_its_plane(make):
    obj = make()
    flat = evaluated(obj).points
    order = [0, 1, 2] if obj.type == "FONT" else [0, 2, 1]
    api.bend(obj, radius=3, arch=True)
    assert farthest(flat[:, order], unwrapped(evaluated(obj).points[:, order], 3)) < 1e-5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limits": (0.8, 0.3)}, "wrong order"),
        ({"limits": 0.3}, "pair"),
        ({"cone": np.pi / 2}, "under 90°"),
        ({"angle": 1, "limits": (5, 6)}, "no length within"),
        ({"angle": 1, "facing": "X"}, "no length"),
        ({"angle": 1, "radius": 1}, "not both"),
        ({"center": "LEFT"}, "Center"),
    ],
)
def test_bad_shapes_change_nothing(options, message):
    obj = panel()
    with pytest.raises(api.CurvedScreenError, match=message):
        api.bend(obj, **options)
    assert not obj.modifiers


@pytest.mark.parametrize("size", [0.1, 9])
def test_the_first_click_bends_a_selection_as_one_about_its_middle(size):
    parts = [panel(f"Part {x}", size / 3, size / 4, location=(x * size / 3, 0, 0)) for x in (1, 2, 3)]
    before = census("objects")
    select(*parts)
    bpy.ops.curved_screen.bend()
    flat = unwrapped(
        np.vstack([evaluated(part).points for part in parts]) - (size * 2 / 3, 0, 0), size * 2 / np.pi
    )
    assert flat[:, 1] == pytest.approx(0, abs=1e-5)
    assert np.diff(np.sort(flat[:, 0])).max() < np.radians(6.2) * size * 2 / np.pi
    assert api.Bend(parts[2]).angle == pytest.approx(np.pi / 2)
    bpy.ops.curved_screen.bend_remove()
    assert census("objects") == before
    bpy.ops.curved_screen.bend()
    shown = np.vstack([evaluated(part).points for part in parts])
    baked = api.bake(parts[0], replace=True)
    assert census("objects") == before
    assert not any(obj.modifiers for obj in baked)
    assert np.vstack([evaluated(obj).points for obj in baked]) == pytest.approx(shown, abs=1e-5)


# Radius and height. The label goes at a height of 0.05.
PROFILES = {
    "cylinder": [(0, 0), (0.04, 0), (0.04, 0.2), (0, 0.2)],
    "cup": [(0, 0), (0.03, 0), (0.045, 0.1), (0.043, 0.1), (0.028, 0.002), (0, 0.002)],
    "bottle": [(0, 0), (0.05, 0), (0.04, 0.1), (0.012, 0.15), (0.012, 0.2)],
}


@pytest.mark.parametrize("pose", ["upright", "tilted", "applied"])
@pytest.mark.parametrize("name", PROFILES)
def test_wrap_around_lays_the_label_on_the_surface(name, pose):
    target, label = lathe(PROFILES[name]), panel("Label", 0.1, 0.02, scale=(1.2, 1, 1))
    wide, high, turn = (1, 1, Euler()) if pose == "upright" else (1.5, 2, Euler((0.5, 0.3, 1)))
    frame = Matrix.LocRotScale((1, 2, 3), turn, None)
    target.matrix_world = frame @ Matrix.Diagonal((wide, wide, high, 1))
    if pose == "applied":
        select(target)
        bpy.ops.object.transform_apply()
    label.location = frame @ Matrix.Translation((0.2, 0, 0.05 * high)).translation
    api.bend(label).wrap_around(target, offset=0.001)
    (low, _), (top, height) = np.multiply(PROFILES[name][1:3], (wide, high))
    shown = evaluated(label)
    x, y, z = ((shown.points - (1, 2, 3)) @ np.array(turn.to_matrix())).T
    slope = np.arctan2(top - low, height)
    assert (np.hypot(x, y) - low) * np.cos(slope) - z * np.sin(slope) == pytest.approx(0.001, abs=1e-5)
    assert (z.min() + z.max()) / 2 == pytest.approx(0.05 * high, abs=1e-5)
    assert np.ptp(np.arctan2(y, x)) * (np.hypot(x, y).min() + np.hypot(x, y).max()) / 2 == pytest.approx(
        0.12, abs=1e-5
    )
    # It faces out, and reads from left to right and upright.
    corners = (shown.corners - (1, 2, 3)) @ np.array(turn.to_matrix())
    assert ((shown.normals @ np.array(turn.to_matrix()) * corners)[:, :2].sum(axis=1) > 0).all()
    assert (
        np.corrcoef(shown.uv[:, 0], corners[:, 1])[0, 1]
        > 0.8
        < np.corrcoef(shown.uv[:, 1], corners[:, 2])[0, 1]
    )


def test_wrap_around_by_click_takes_a_lying_text_and_refuses_what_is_not_round():
    label = text("Tea", 0.002, location=(0, -3, 0.2), scale=(0.5,) * 3)
    for target, reason in (
        (primitive("cube"), "nearer the middle"),
        (primitive("cylinder", scale=(1.1, 1, 1)), "nearer the middle"),
        (primitive("cylinder", location=(0, 0, 5)), "height"),
        (add_object("Empty"), "no surface"),
    ):
        select(target, label)
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.curved_screen.wrap_around()
        assert not label.modifiers
    select(primitive("cylinder"), label)
    bpy.ops.curved_screen.wrap_around(offset=0.01)
    points = evaluated(label).points
    assert np.hypot(*points[:, :2].T).min() == pytest.approx(1.01, abs=1e-5)
    assert points[:, 1].max() < 0 and points[points[:, 2].argmax(), 0] < 0


def test_the_first_click_bends_a_pole_along_its_length():
    pole = primitive("cylinder", vertices=8, radius=0.01, depth=3)
    bpy.ops.curved_screen.bend()
    assert np.ptp(evaluated(pole).points[:, 2]) == pytest.approx(np.sqrt(2) * 6 / np.pi, abs=0.02)


@pytest.mark.parametrize(
    ("setting", "within", "beyond"),
    [
        ("radius", -1e9, -1.01e9), ("tolerance", 1e6, 1.01e6), ("tolerance", 1e-7, 0.99e-7),
        ("max_faces", 10_000_000, 10_000_001), ("cone", np.radians(89.9), np.radians(89.91)),
        ("max_angle", np.radians(0.1), np.radians(0.099)), ("amount", 0, -0.01),
    ],
)  # fmt: skip
def test_limits(setting, within, beyond):
    bend = api.bend(panel(width=0.2, height=0.01), **{setting: within})
    with pytest.raises(api.CurvedScreenError, match="must be"):
        setattr(bend, setting, beyond)
    assert getattr(bend, setting) == pytest.approx(within)
    assert np.ptp(evaluated(bend.object).points[:, 0]) == pytest.approx(0.2, abs=1e-3)
