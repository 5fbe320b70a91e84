import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.sketch.bake import bake_mirror
from tests.test_mirror_support import add_sketch, add_stroke, assert_same_rows, corners


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 0.5)])
def test_bake_shows_the_same_with_no_negative_scale(replace, scale):
    parent, (first, second) = add_sketch()
    parent.scale = scale
    first.data.shade_smooth()
    first.data.normals_split_custom_set([(0.6, -0.8, 0), (0, -0.8, 0.6), (-0.6, -0.8, 0)])
    second.modifiers.new("Thick", "SOLIDIFY").thickness = 0.2
    api.mirror_children(parent, group="Cnv", order=3)
    live = corners()
    baked = bake_mirror(parent, replace)
    assert len(baked) == 12
    assert_same_rows(corners(), live, 1e-3)
    assert all(not obj.modifiers and not obj.parent and min(obj.scale) > 0 for obj in baked)
    assert (set(bpy.data.objects) == set(baked)) == replace
    assert all(mesh.users for mesh in bpy.data.meshes)


def test_bake_shares_one_mesh_for_each_hand():
    parent, (stroke,) = add_sketch(1)
    add_stroke(parent, data=stroke.data)
    api.mirror_children(parent, group="Ih")
    baked = bake_mirror(parent, replace=True)
    assert (len(baked), len(bpy.data.meshes)) == (240, 2)
