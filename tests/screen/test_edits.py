"""A screen under Apply Scale, undo and cancelled drags, and what its commands leave alone."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import all_curves, set_input
from curved_screen_addon.nodes.tree import identifier_of
from curved_screen_addon.screen.tools.gizmos import ScreenDrag
from tests.screen.test_real_scenes import KINDS, rig, wall
from tests.support.bend import farthest, primitive
from tests.support.blender import evaluated
from tests.support.scene import select
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")


def apply_scale(obj, scale):
    obj.scale = scale
    select(obj)
    bpy.ops.object.transform_apply()


def key(screen, setting, *values):
    for frame, value in zip((5, 1), values, strict=True):
        setattr(screen, setting, value)
        screen.keyframe(setting, frame)


def keys(obj):
    return [point.co.y for curve in all_curves(obj) for point in curve.keyframe_points]


def stored(screen, setting):
    return screen.object.path_resolve(screen.data_path(setting))


def test_apply_scale_moves_into_the_modifier_also_after_undo_and_redo():
    screen = api.add_screen(2, 1, segments=4)
    key(screen, "amount", 0, 1)
    screen.object.scale = (2, 1, 3)
    select(screen.object)
    bpy.ops.ed.undo_push()
    bpy.ops.object.transform_apply()
    bpy.ops.ed.undo_push()
    for step, size in ((bpy.ops.ed.undo, (2, 1)), (bpy.ops.ed.redo, (4, 3))):
        step()
        screen = api.Screen(bpy.data.objects["CurvedScreen"])
        assert (stored(screen, "width"), stored(screen, "height")) == pytest.approx(size)
        assert (*screen.size, screen.radius) == pytest.approx((4, 3, 2))


def test_apply_scale_leaves_keyframes_alone_until_the_button_is_clicked():
    screen = api.add_screen(2, 1, 0, segments=4)
    key(screen, "width", 3, 2)
    twin = bpy.data.objects.new("Twin", None)
    twin.animation_data_create().action = action = screen.object.animation_data.action
    apply_scale(screen.object, (2, 2, 2))
    for expected_keys in ([2, 3], [4, 6]):
        assert keys(screen.object) == pytest.approx(expected_keys)
        for frame, width in ((5, 6), (1, 4)):
            bpy.context.scene.frame_set(frame)
            assert (screen.width, screen.height) == pytest.approx((width, 2))
            assert np.ptp(evaluated(screen.object).points, axis=0)[::2] == pytest.approx((width, 2))
        if screen.object.animation_data.action == action:
            bpy.ops.curved_screen.scale_keyframes()
    assert twin.animation_data.action == action != screen.object.animation_data.action


@pytest.mark.parametrize(
    ("make", "keep_radius", "scale"),
    [(rig, True, (2, 3, 4)), (rig, False, (2, 2, 2)), (wall, True, (2, 3, 4))],
)
def test_a_scale_that_stays_in_the_mesh_gives_the_same_settings(make, keep_radius, scale):
    """One screen has keyframes, which keep the scale out of its modifier."""
    found = []
    for is_keyed in (False, True):
        screen = make()
        screen.keep_radius = keep_radius
        if is_keyed:
            screen.keyframe("thickness")
        before = stored(screen, "thickness")
        apply_scale(screen.object, scale)
        assert stored(screen, "thickness") == pytest.approx(before if is_keyed else before * scale[1])
        numbers = [screen.height, screen.thickness, screen.arc_angle]
        numbers += [getattr(each, name) for each in screen.sections for name in ("width", "radius", "gap")]
        screen.add_section("LEFT", 2, 5, 0.1, 0.2)
        screen.radius = 7
        if screen.is_wall:
            numbers += screen.joint_angles
            screen.joint_angles = np.linspace(0, 0.1, len(screen.joint_angles))
            screen.apply_preset("BP2V2")
        found.append(([*numbers, *screen.resolution], evaluated(screen.object).points))
    assert found[0][0] == pytest.approx(found[1][0], rel=1e-4)
    assert farthest(found[0][1], found[1][1]) < 1e-4


def test_a_driven_size_reads_true_and_its_driver_stays():
    screen = api.add_screen(segments=4)
    screen.object.driver_add(screen.data_path("width")).driver.expression = "frame * 3"
    apply_scale(screen.object, (2, 1, 1))
    assert (screen.width, screen.size[0]) == pytest.approx((6, 6))
    with pytest.raises(RuntimeError, match="driver"):
        bpy.ops.curved_screen.scale_keyframes()


@pytest.mark.parametrize(("across", "at_3"), [(2000, 4000), (2003, 4000), (3000, 3000)])
def test_a_cancelled_drag_of_a_wing_puts_the_pixels_back(across, at_3):
    """The drag passes a width at which 3000 pixels are square."""
    screen = api.add_screen(1, 1, segments=4)
    screen.right_wing.width = 1
    screen.resolution = (across, 1000)
    select(screen.object)
    bpy.context.scene.curved_screen.section = 1
    fields = bpy.context.scene.curved_screen_section
    for fields.width in (2, 900, 3):
        pass
    assert screen.resolution == (at_3, 1000)
    fields.width = 1
    assert screen.resolution == (across, 1000)


@pytest.mark.parametrize("handle", ["width", "height", "arc_angle"])
def test_a_cancelled_drag_of_a_handle_puts_the_wall_back(handle):
    screen = wall()
    screen.keyframe("thickness")
    apply_scale(screen.object, (2, 2, 2))
    before, drag = evaluated(screen.object).points, ScreenDrag(screen, handle)
    drag.move(1.5)
    assert not np.array_equal(evaluated(screen.object).points, before)
    drag.cancel()
    assert np.array_equal(evaluated(screen.object).points, before)


@pytest.mark.parametrize("operator", ["add", "add_led_wall", "add_corner", "add_dome"])
def test_adding_and_deleting_a_screen_leaves_the_rest_alone(operator):
    primitive("cube")
    with user_data_kept("objects.active"):
        getattr(bpy.ops.curved_screen, operator)()
        bpy.ops.object.delete()
        bpy.data.orphans_purge(do_recursive=True)


def test_make_screen_changes_only_the_material_slots():
    obj = primitive("grid", x_subdivisions=2, y_subdivisions=2)
    obj.data.materials.append(mine := bpy.data.materials.new("Mine"))
    with user_data_kept("material_slots[0]", "active_material", "images["):
        api.make_screen(obj)
    assert obj.data.materials[:] == [mine] and not mine.use_fake_user


def test_a_collider_changes_only_the_rigid_body_world():
    screen = KINDS["screen"]()
    with user_data_kept("rigidbody_world", "RigidBodyWorld", "collection_objects[1]"):
        screen.make_collider()
        screen.make_collider()


def test_a_cabinet_width_typed_into_the_modifier_keeps_the_sections_columns_and_joints():
    def typed(width):
        modifier = screen.object.modifiers[0]
        set_input(modifier, identifier_of(modifier.node_group, "Cabinet Width"), width)
        # Blender stores a field's undo step before any handler hears of it.
        bpy.ops.ed.undo_push()
        bpy.context.view_layer.update()

    def check(width):
        assert [section.columns for section in screen.sections] == [2, 7, 5]
        assert screen.joint_angles == pytest.approx(joints, abs=1e-6)
        shown = evaluated(screen.object)
        corners = shown.corners.reshape(-1, 4, 3)
        assert len(corners) == 13 and screen.missing_cabinets == [(12, 1)]
        assert np.linalg.norm(np.ptp(corners, axis=1)[:, :2], axis=1) == pytest.approx(width, abs=1e-5)

    screen = api.add_led_wall(2, 1, cabinet_pixels=(4, 4), thickness=0)
    for columns, angle in ((7, 0.1), (5, -0.2)):
        screen.add_section("RIGHT", columns=columns, joint_angle=angle)
    screen.remove_cabinets([(12, 1)])
    joints = screen.joint_angles
    bpy.ops.ed.undo_push()
    for width in (0.6, 0.25):
        typed(width)
        check(width)
    for step, width in ((bpy.ops.ed.undo, 0.6), (bpy.ops.ed.undo, 0.5), (bpy.ops.ed.redo, 0.6)):
        step()
        screen = api.Screen(bpy.data.objects["LEDWall"])
        check(width)
    screen.keep_radius = False
    apply_scale(screen.object, (2, 2, 2))
    check(1.2)


def test_an_animated_cabinet_width_leaves_the_sections_alone():
    screen = api.add_led_wall(2, 1, cabinet_pixels=(4, 4))
    key(screen, "cabinet_size", (1, 1), (0.5, 0.5))
    section, animation = screen.add_section("RIGHT", columns=4), screen.object.animation_data
    animation.nla_tracks.new().strips.new("Grow", 1, animation.action)
    animation.action = None
    for frame in (5, 2, 1):
        bpy.context.scene.frame_set(frame)
        screen.rows += 1
        bpy.context.view_layer.update()
        assert section.width == 2
