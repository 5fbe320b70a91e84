from collections import Counter

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from tests.support.blender import add_object, evaluated
from tests.support.mirror import (
    add_sketch,
    add_stroke,
    add_strokes_of_every_kind,
    assert_right,
    assert_same_rows,
    is_helper,
    shown,
)
from tests.support.scene import census, corners

pytestmark = pytest.mark.usefixtures("trees")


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
    baked = api.bake(parent, replace)
    assert len(baked) == 12
    assert_same_rows(corners(), live, 1e-3)
    assert all(not obj.modifiers and obj.parent == parent and min(obj.scale) > 0 for obj in baked)
    assert not any(obj.matrix_parent_inverse.is_negative for obj in baked)
    assert (set(bpy.data.objects) == {parent, *baked}) == replace
    assert all(mesh.users for mesh in bpy.data.meshes)


def test_bake_shares_one_mesh_for_each_hand():
    parent, (stroke,) = add_sketch(1)
    add_stroke(parent, data=stroke.data)
    api.mirror_children(parent, group="Ih")
    baked = api.bake(parent, replace=True)
    assert (len(baked), len(bpy.data.meshes)) == (240, 2)


def test_every_kind_of_stroke():
    parent = api.add_sketch().parent
    for stroke in add_strokes_of_every_kind(parent):
        stroke.location.y += 0.5
    api.mirror_children(parent, group="Cnv", order=2)
    live = corners()
    baked = api.bake(parent, replace=True)
    assert_same_rows(corners(), live, 1e-3)
    assert Counter(obj.type for obj in baked) == {"MESH": 12, "CURVES": 4, "GREASEPENCIL": 4}
    assert len({obj.data for obj in baked if obj.type == "GREASEPENCIL"}) == 1


def test_sheared_curves_keep_their_shear():
    parent = api.add_sketch().parent
    parent.scale.x = 2
    hair = add_strokes_of_every_kind(parent)[1]
    mirror = api.mirror_children(parent, group="Cn", order=3)
    bpy.context.view_layer.update()
    wanted = np.array(hair.matrix_world) @ mirror.operations
    baked = api.bake(parent)
    bpy.context.view_layer.update()
    assert_same_rows([obj.matrix_world for obj in baked if obj.type == "CURVES"], wanted)


def test_uvs_colours_and_materials_stay_with_their_corners():
    parent = add_object("Sketch")
    stroke = add_stroke(parent, (0, 0, 0))
    stroke.data.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 0, 0.5])
    stroke.data.materials.append(None)
    stroke.material_slots[0].link = "OBJECT"
    stroke.material_slots[0].material = paint = bpy.data.materials.new("Paint")
    stroke.color = (1, 0, 0, 1)
    api.mirror_children(parent)
    for obj in api.bake(parent, replace=True):
        mesh = evaluated(obj)
        assert np.allclose(mesh.uv, abs(mesh.corners[:, [0, 2]]))
        assert (obj.material_slots[0].material, obj.color[:]) == (paint, (1, 0, 0, 1))


def test_a_copy_with_an_object_space_normal_map_keeps_its_reflected_axes():
    parent, (stroke,) = add_sketch(1)
    stroke.active_material = material = bpy.data.materials.new("Relief")
    node_tree_of(material).nodes.new("ShaderNodeNormalMap").space = "OBJECT"
    api.mirror_children(parent)
    live = shown()["Stroke"]
    assert_same_rows([obj.matrix_world for obj in api.bake(parent)], live)


def test_hidden_strokes_are_baked_hidden_and_the_sources_can_come_back():
    parent, (_, eyed, disabled, unrendered) = add_sketch(4)
    eyed.hide_set(True)
    disabled.hide_viewport = unrendered.hide_render = True
    mirror = api.mirror_children(parent)
    for _ in range(2):
        baked = api.bake(parent)
        assert [obj.visible_get() for obj in baked[::2]] == [True, False, False, True]
        assert [obj.hide_render for obj in baked[1::2]] == [False, False, False, True]
        assert all(stroke.hide_render for stroke in set(parent.children) - set(baked))
        bpy.data.batch_remove(baked)
        assert not shown()
    mirror.show_strokes()
    assert_right(total=4)
    assert [stroke.hide_render for stroke in parent.children] == [False, False, False, True]


def test_replace_leaves_what_was_not_mirrored_in_place():
    parent, (stroke, single) = add_sketch()
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=stroke, location=(0, 1, 0))
    api.mirror_children(parent).leave_out(single)
    live, pose = corners(), lamp.matrix_world.copy()
    api.bake(parent, replace=True)
    assert_same_rows(corners(), live)
    assert np.allclose(lamp.matrix_world, pose, atol=1e-5)
    assert not api.is_mirrored(parent) and not any(map(is_helper, bpy.data.objects))


@pytest.mark.parametrize("which", ["Inner", "Outer"])
def test_nested(which):
    (inner, _), (outer, _) = add_sketch(name="Inner"), add_sketch(name="Outer")
    inner.parent = outer
    api.mirror_children(inner, group="Cn", order=3)
    api.mirror_children(outer)
    live = corners()
    api.bake(bpy.data.objects[which], replace=True)
    assert_same_rows(corners(), live)


def test_refusals_change_nothing():
    parent, strokes = add_sketch(900)
    api.mirror_children(parent, group="Ih")
    bpy.context.view_layer.update()
    before = census()
    with pytest.raises(api.CurvedScreenError, match="108,000 objects"):
        api.bake(parent)
    with pytest.raises(api.CurvedScreenError, match="nothing to bake"):
        api.bake(strokes[0])
    assert census() == before


def add_screen(parent):
    screen = api.add_screen(segments=4).object
    screen.parent, screen.location, screen.scale = parent, (2, 0, 0), (1.5, 1, 1)


def add_wall(parent):
    wall = api.add_led_wall(columns=3, rows=2).object
    wall.parent, wall.location = parent, (2, 0, 0)


def add_bent_strokes(parent):
    add_stroke(parent, (0.5, 0, 0))
    add_stroke(parent, (1, 0, 1))
    api.bend(parent, radius=2, tolerance=0.02)


@pytest.mark.parametrize("add", [add_screen, add_wall, add_bent_strokes])
def test_screens_and_bends_are_mirrored_and_baked(add):
    parent = add_object("Sketch")
    add(parent)
    single = corners()
    assert np.ptp(single[:, 1]) > 0.02
    api.mirror_children(parent)
    both = np.vstack([single, single * np.tile((-1, 1, 1), 3)])
    assert_same_rows(corners(), both)
    baked = api.bake(parent, replace=True)
    assert_same_rows(corners(), both, 1e-3)
    assert set(bpy.data.objects) == {parent, *baked}
