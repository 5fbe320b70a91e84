"""A held angle, rolls, folds, rings and labels, against geometry worked out another way."""

from itertools import permutations

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from tests.support.bend import (
    carried_normals,
    farthest,
    lathe,
    panel,
    primitive,
    surface_samples,
    text,
)
from tests.support.blender import add_object, degrees_between, evaluated
from tests.support.scene import census, select, without_the_add_on

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]


def reopen_and_check(path, check):
    bpy.ops.wm.save_as_mainfile(filepath=str(path / "plain.blend"))
    with without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, use_scripts=False)
        check(bpy.data.objects)


def traced(points, turn_at, length=3.0):
    """Walks along a curve in small steps. `turn_at` gives its curvature from the length and the heading so far."""
    lengths, step = np.linspace(0, length, 30001, retstep=True)
    headings = [0.0]
    for s in lengths[:-1] + step / 2:
        headings.append(headings[-1] + step * turn_at(s, headings[-1] + step / 2 * turn_at(s, headings[-1])))
    headings = np.array(headings)
    path = np.r_[0, np.cumsum(np.exp(-0.5j * (headings[1:] + headings[:-1]))) * step]
    x, y, z = np.asarray(points, float).T
    plan = np.interp(x, lengths, path) + 1j * y * np.exp(-1j * np.interp(x, lengths, headings))
    return np.c_[plan.real, plan.imag, z]


def strip(length=3.0, **properties):
    obj = panel("Strip", length, 0.2, **properties)
    obj.data.transform(Matrix.Translation((length / 2, 0, 0)))
    return obj


def flattened(bends, read):
    for bend in bends:
        bend.amount = 0
    found = read()
    for bend in bends:
        bend.amount = 1
    return found


def assert_closed_ring(obj):
    """Its letters stand on a circle about the origin, which is as long as they are when flat."""
    x, _, z = evaluated(obj).points.T
    width = np.ptp(evaluated(text(obj.data.body, 0)).points[:, 0])
    assert np.hypot(x, z) == pytest.approx(width / (2 * np.pi), abs=1e-5)


def test_a_held_ring_stays_closed_and_its_angle_plays_without_the_add_on(tmp_path):
    bend = api.bend(text("HHHH", 0), angle=0, hold_angle=True, center="RING")
    bend.keyframe("angle", 1)
    bend.angle = -2 * np.pi
    bend.keyframe("angle", 11)
    bpy.context.scene.frame_set(11)
    bend.facing = "Z"
    points = evaluated(bend.object).points
    assert np.hypot(points[:, 0], points[:, 2]) == pytest.approx(-bend.radius, abs=1e-5)

    def check(objects):
        objects["Text"].data.body = "HHHHHHH"
        assert_closed_ring(objects["Text"])
        count = len(evaluated(objects["Text"]).points)
        bpy.context.scene.frame_set(6)
        x, _, z = evaluated(objects["Text"]).points.T
        assert (np.ptp(np.arctan2(x, z)), len(x)) == (pytest.approx(np.pi, abs=1e-4), count)

    reopen_and_check(tmp_path, check)


def test_a_group_holds_its_angle_when_a_part_changes():
    root = add_object("Root")
    words = text("HHH", 0, parent=root)
    api.bend(root, angle=-2 * np.pi, hold_angle=True, center="RING")
    assert_closed_ring(words)
    words.data.body = "HHHHHH"
    assert_closed_ring(words)


@pytest.mark.parametrize("shape", [{}, {"direction": 0.5}, {"limits": (0.2, np.inf), "roll_gap": 0.05}])
def test_holding_or_letting_go_leaves_the_shape(shape):
    obj = strip(scale=(0.5, 1, 1))
    bend = api.bend(obj, radius=-0.4, **shape)
    before, angle = evaluated(obj).points, bend.angle
    for change in (
        lambda held: setattr(bend, "hold_angle", held),
        lambda held: api.bend(obj, hold_angle=held),
    ):
        for is_held in (True, False):
            change(is_held)
            assert (bend.hold_angle, bend.radius, bend.angle) == pytest.approx(
                (is_held, -0.4, angle), rel=1e-5
            )
            assert evaluated(obj).points == pytest.approx(before, abs=1e-5)
    assert not api.bend(api.bend(obj, hold_angle=True).object, radius=1).hold_angle


@pytest.mark.parametrize("turn", [(0, 0, 0), (90, 0, 0), (-90, 0, 0), (0, -90, 0), (180, 0, 0)])
def test_the_plain_modifier_gives_what_the_button_does(turn):
    clicked, plain = primitive("plane"), primitive("plane")
    for obj in (clicked, plain):
        for angle, axis in zip(np.radians(turn), "XYZ", strict=True):
            obj.data.transform(Matrix.Translation((0.1, 0.2, 0.3)) @ Matrix.Rotation(angle, 4, axis))
    select(clicked)
    bpy.ops.curved_screen.bend()
    plain.modifiers.new("Bend", "NODES").node_group = bpy.data.node_groups["Curved Screen Bend"]
    assert evaluated(plain).points == pytest.approx(evaluated(clicked).points, abs=1e-6)
    assert api.Bend(plain).radius == pytest.approx(4 / np.pi)
    assert api.Bend(clicked).hold_angle


@pytest.mark.parametrize("radius", [0.12, -0.12])
def test_a_roll_follows_its_spiral(radius):
    obj, gap = primitive("cube", size=1), 0.012
    obj.data.transform(Matrix.LocRotScale((1.5, 0, 0), None, (3, 0.006, 0.2)))
    bend = api.bend(obj, radius=radius, limits=(0.3, 2.8), roll_gap=gap, facing="-Y")

    def mapping(points):
        tightening = gap / (2 * np.pi)
        return traced(points, lambda s, heading: (0.3 < s < 2.8) / (radius - tightening * heading))

    flat, samples = flattened([bend], lambda: (evaluated(obj), surface_samples(obj)))
    assert evaluated(obj).points == pytest.approx(mapping(flat.points), abs=2e-5)
    is_on_a_face = np.abs(samples[:, 1]) > 0.0029
    assert np.linalg.norm(surface_samples(obj) - mapping(samples), axis=1)[is_on_a_face].max() < 1.1e-4
    assert bend.warnings == []
    bend.roll_gap = 0.02
    evaluated(obj)
    assert "past its center" in " ".join(bend.warnings)


@pytest.mark.skipif(not CAN_SET_NORMALS, reason="Blender 4.3 can't set normals")
def test_a_roll_has_exact_normals():
    obj = primitive("monkey", size=0.8)
    flat = evaluated(obj)
    api.bend(obj, radius=-1, roll_gap=1.5, facing="-Y", max_faces=0)

    def mapping(points):
        x, y, z = points.T
        a = 1.5 / (2 * np.pi)
        turned = (1 - np.sqrt(1 - 2 * a * np.abs(x))) / a
        plan = (a + 1j) + np.exp(1j * turned) * (-a - 1j * (1 - a * turned - y))
        return np.c_[plan.real * np.sign(x), plan.imag, z]

    assert evaluated(obj).points == pytest.approx(mapping(flat.points), abs=1e-5)
    expected = carried_normals(mapping, flat.corners, flat.normals)
    assert degrees_between(evaluated(obj).normals, expected).max() < 0.01


def test_keyed_limits_unroll_a_screen_whose_rays_stay_right():
    obj = strip(1.0)
    bend = api.bend(obj, radius=0.06, limits=(0.1, np.inf), roll_gap=0.008)
    for frame, start in ((1, 0.1), (5, 0.7)):
        bend.limits = (start, np.inf)
        bend.keyframe("limits", frame)
    screen, counts = api.make_screen(obj), set()
    for frame, start in ((1, 0.1), (5, 0.7)):
        bpy.context.scene.frame_set(frame)
        counts.add(len(evaluated(obj).points))
        place, behind = traced(
            [(start + 0.1, 0, 0.05), (start + 0.1, -0.003, 0.05)],
            lambda s, heading, start=start: (s > start) / (0.06 - 0.008 / (2 * np.pi) * heading),
            1.0,
        )
        assert screen.ray_cast(behind, place - behind).uv[0] == pytest.approx((start + 0.1, 0.75), abs=1e-4)
    assert len(counts) == 1


@pytest.mark.parametrize("is_group", [False, True])
def test_folds_add_up_in_any_order(is_group):
    # Each panel is longer than the one before, and so passes back over that fold.
    folds = [(-0.05, 0.3), (0.04, 0.9), (-0.03, 1.8)]

    def turn_at(s, _):
        return sum((start < s < start + 0.15) / radius for radius, start in folds)

    ends = traced([(0, 0, -0.1), (3, 0, 0.1), (0.9, 0, 0.1), (1.95, 0, 0.1), (2.6, -0.001, 0.05)], turn_at)
    line = traced(np.linspace((0, 0, 0), (3, 0, 0), 20001), turn_at)
    for order in list(permutations(folds))[:: 3 if is_group else 1]:
        root = strip()
        parts = [root, panel("Stamp", 0.2, 0.1, parent=root, location=(2.5, -0.001, 0))][: 1 + is_group]
        bends = [
            api.bend(root, radius=radius, limits=(start, start + 0.15), another=True)
            for radius, start in order
        ]
        shown = np.vstack([evaluated(part).points for part in parts])
        assert farthest(ends[: 4 + is_group], shown) < 2e-5
        assert farthest(evaluated(root).points * (1, 1, 0), line) < 1e-4
        assert [bend.radius for bend in bends] == pytest.approx([radius for radius, _ in order])
        assert [bend.angle for bend in bends] == pytest.approx([0.15 / radius for radius, _ in order])
        assert not any(bend.warnings for bend in bends)


def gaps(label, target, wall):
    """How far each point of the label is from a wall, which is a function of radius and height."""
    points = evaluated(label).points
    x, y, z = (np.c_[points, np.ones(len(points))] @ np.array(target.matrix_world.inverted()).T).T[:3]
    return wall(np.hypot(x, y), z)


def cup_wall(radius, height):
    return (radius - 0.03 - 0.15 * height) / np.hypot(1, 0.15)


def labelled_cup():
    cup, label = (
        lathe([(0, 0), (0.03, 0), (0.045, 0.1)]),
        panel("Label", 0.06, 0.02, location=(0, -0.1, 0.05)),
    )
    select(cup, label)
    bpy.ops.curved_screen.wrap_around()
    return cup, label


def test_a_label_moves_with_its_cup_and_slides_on_it_without_the_add_on(tmp_path):
    labelled_cup()

    def check(objects):
        cup, label = objects["Round"], objects["Label"]
        label.location = (0.07, 0.07, 0.08)
        points = evaluated(label).points
        turns = np.arctan2(points[:, 1], points[:, 0])
        assert (turns.min() + turns.max()) / 2 == pytest.approx(np.pi / 4, abs=1e-4)
        assert np.ptp(turns) * (0.042 + 0.0005 * np.hypot(1, 0.15)) == pytest.approx(0.06, abs=1e-5)
        assert points[:, 2].mean() == pytest.approx(0.08, abs=1e-5)
        cup.location, cup.rotation_euler, cup.scale = (1, 2, 3), (0.5, 1, 2), (2, 2, 3)
        assert gaps(label, cup, cup_wall) == pytest.approx(0.0005, abs=1e-5)

    reopen_and_check(tmp_path, check)


def test_a_label_outlasts_blenders_commands_and_remove_puts_it_back():
    cup, label = labelled_cup()
    bend = api.Bend(label)
    bend.offset = 0.003
    assert gaps(label, cup, cup_wall) == pytest.approx(0.003, abs=1e-5)
    bpy.ops.curved_screen.wrap_around()
    # A kept division has a helper of its own until then.
    flush()
    assert (bend.offset, len(bpy.data.objects)) == (pytest.approx(0.003), 3)
    select(cup, label)
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (1, 0, 0)})
    twin = bpy.data.objects["Label.001"]
    assert gaps(twin, twin.parent, cup_wall) == pytest.approx(0.003, abs=1e-5)
    cup.scale = (2, 2, 2)
    shown = evaluated(label).points
    select(cup)
    bpy.ops.object.transform_apply()
    assert farthest(shown, evaluated(label).points) < 1e-4
    shown = evaluated(twin).points
    [baked] = api.bake(twin, replace=True)
    assert evaluated(baked).points == pytest.approx(shown, abs=1e-5)
    bend.remove()
    assert (label.parent, label.location[:]) == (None, pytest.approx((0, -0.1, 0.05)))
    flush()
    assert len(census("objects")["objects"]) == 4


ARC = np.linspace(-1, 1, 17)
# The outline, the label's place, and the distance from the wall toward the label's side.
WALLS = {
    "ball": (np.c_[np.cos(ARC * 1.5), np.sin(ARC * 1.5)] * 0.05, (0.1, 0, 0.025), lambda r, z: np.hypot(r, z) - 0.05),
    "barrel": (
        np.c_[np.cos(ARC / 2) * 0.15 - 0.1, np.sin(ARC / 2) * 0.15], (0, 0.1, -0.02),
        lambda r, z: np.hypot(r + 0.1, z) - 0.15,
    ),
    "bowl": (np.c_[np.cos(ARC * 1.5), np.sin(ARC * 1.5)] * 0.05, (0.02, 0, -0.02), lambda r, z: 0.05 - np.hypot(r, z)),
    "ring": (
        [(0.04, -0.03), (0.05, -0.03), (0.05, 0.03), (0.04, 0.03), (0.04, -0.03)], (0, 0.03, 0), lambda r, _: 0.04 - r,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", WALLS)
def test_a_label_fits_both_radii_and_either_side_of_a_wall(name):
    outline, place, wall = WALLS[name]
    target, label = lathe(outline), panel("Label", 0.04, 0.02, location=place)
    letters = panel("Letters", 0.01, 0.01, parent=label, location=(0.01, -0.001, 0))
    bend = api.bend(label)
    bend.wrap_around(target)
    label.location.z += 0.006
    for offset in (0.0005, 0.004):
        bend.offset = offset
        assert gaps(label, target, wall) == pytest.approx(offset, abs=2e-5)
        assert gaps(letters, target, wall) == pytest.approx(offset + 0.001, abs=2e-5)
    shown = evaluated(label)
    x, y, z = (shown.corners + shown.normals * 0.001).T
    assert wall(np.hypot(x, y), z) == pytest.approx(0.005, abs=2e-5)


def test_a_group_holds_its_angle_though_another_part_flies_in():
    root = add_object("Menu")
    title, button = panel("Title", parent=root), panel("Button", 1, parent=root, location=(1.5, 0, 0))
    bend = api.bend(root, angle=np.pi / 2, hold_angle=True, center="MIDDLE")
    for frame, button.location.x in ((20, 1.5), (1, 30)):
        button.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    bpy.context.view_layer.update()
    assert bend.radius == pytest.approx(3 / (np.pi / 2))
    title.location.x = -2
    bpy.context.view_layer.update()
    bpy.context.scene.frame_set(20)
    left, right = evaluated(title).points, evaluated(button).points
    chord = np.linalg.norm(left[left[:, 0].argmin(), :2] - right[right[:, 0].argmax(), :2])
    assert chord == pytest.approx(5 / (np.pi / 2) * np.sqrt(2), abs=1e-4)
