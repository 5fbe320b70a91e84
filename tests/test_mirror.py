import bpy
import numpy as np
import pytest
from mathutils import Matrix

from curved_screen_addon import api
from curved_screen_addon.core.symmetry import GROUPS
from tests.support import add_object
from tests.test_mirror_support import add_sketch, add_stroke, assert_right, data_blocks


def operations_of(parent):
    return api.Mirror(parent).operations


def test_exact_under_a_sheared_negative_animated_parent():
    parent, (first, second) = add_sketch()
    parent.parent = add_object("Stretch", scale=(2, 0.5, 1), rotation_euler=(0, 0.4, 0))
    parent.scale = (-1, 2, 0.7)
    second.parent, second.data = first, first.data
    second.matrix_parent_inverse = Matrix.Shear("XY", 4, (0.3, 0.1))
    for obj in (parent, parent.parent, first):
        obj.keyframe_insert("rotation_euler", frame=1)
        obj.rotation_euler.z += 1
        obj.keyframe_insert("rotation_euler", frame=9)
    api.mirror_children(parent)
    for frame in (1, 4, 9):
        bpy.context.scene.frame_set(frame)
        assert_right(total=4)
    assert len(bpy.data.meshes) == 2


@pytest.mark.parametrize("group", GROUPS)
def test_every_group_stands_where_it_should_and_is_not_rebuilt(group):
    parent, _ = add_sketch(1)
    mirror = api.mirror_children(parent, group=group, order=5)
    helpers = {obj.session_uid for obj in bpy.data.objects}
    add_stroke(parent)
    assert_right(operations_of, total=2 * len(mirror.operations))
    assert helpers < {obj.session_uid for obj in bpy.data.objects}


def test_settings_change_one_at_a_time():
    parent, _ = add_sketch(1)
    mirror = api.mirror_children(parent, group="cnv", order=4)
    api.mirror_children(parent, order=3)
    assert (mirror.axes, mirror.group, mirror.order) == (None, "Cnv", 3)
    assert_right(operations_of, total=6)
    mirror.axes = "zy"
    assert (mirror.axes, mirror.group, mirror.order) == ("YZ", None, 3)
    assert_right(lambda _: [np.diag([1, y, z, 1]) for y in (1, -1) for z in (1, -1)], total=4)


def test_remove_leaves_nothing():
    parent, (stroke, _) = add_sketch()
    before = data_blocks()
    for _ in range(20):
        mirror = api.mirror_children(parent, group="Dn")
        mirror.leave_out(stroke)
        mirror.remove()
    assert data_blocks() == before
    assert not parent.keys() and not stroke.keys()
    assert_right(total=2)
