from itertools import pairwise

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.core.symmetry import GROUPS
from curved_screen_addon.mirror import desired_state, reconcile
from tests.support.blender import add_camera, add_object, render
from tests.support.mirror import (
    add_collection,
    add_sketch,
    add_stroke,
    add_strokes_of_every_kind,
    assert_right,
    is_helper,
    operations_of,
    shown,
)
from tests.support.scene import census, select, triangle, without_the_add_on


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
    bpy.context.view_layer.update()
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
    before = census()
    for _ in range(20):
        mirror = api.mirror_children(parent, group="Dn")
        mirror.leave_out(stroke)
        mirror.remove()
    assert census() == before
    assert not parent.keys() and not stroke.keys()
    assert_right(total=2)


def test_every_kind_of_stroke_is_shown_twice_and_nothing_else_is():
    parent = add_object("Body", triangle())
    add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=parent)
    add_camera((1, 0, 0)).parent = parent
    helper = add_stroke(parent, name="Anchor")
    helper["curved_screen_helper"] = True
    add_stroke(helper, name="Rider")
    api.mirror_children(parent)
    add_strokes_of_every_kind(parent)
    sides = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type != "EMPTY":
            sides.setdefault(instance.object.name, set()).add(instance.matrix_world.is_negative)
    single = {name for name, hands in sides.items() if hands == {False}}
    assert single == {"Body", "Lamp", "Camera", "Anchor"}
    assert set(sides) - single == {"Rider", "Stroke", "Stroke.001", "Hair", "Text", "Prop"}


def test_copy_renders_as_the_mirror_image(tmp_path):
    """Red is the UV, green the vertex colour, blue the light; a back face is black."""
    parent = add_object("Sketch")
    stroke = add_stroke(parent, (0.1, 0, -0.25))
    stroke.data.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 0, 1])
    stroke.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data[2].color = (0, 0, 0, 1)
    stroke.data.materials.append(None)
    stroke.material_slots[0].link = "OBJECT"
    stroke.material_slots[0].material = material = bpy.data.materials.new("Probe")
    tree = node_tree_of(material)
    kinds = ("UVMap", "VertexColor", "NewGeometry", "CombineXYZ", "Emission", "BsdfDiffuse", "AddShader")
    uv, paint, geometry, colour, glow, lit, both = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    culled = tree.nodes.new("ShaderNodeMixShader")
    lit.inputs[0].default_value = (0, 0, 1, 1)
    for source, target in [
        (uv.outputs[0], colour.inputs[0]), (paint.outputs[0], colour.inputs[1]),
        (colour.outputs[0], glow.inputs[0]), (glow.outputs[0], both.inputs[0]),
        (lit.outputs[0], both.inputs[1]), (geometry.outputs["Backfacing"], culled.inputs[0]),
        (both.outputs[0], culled.inputs[1]), (culled.outputs[0], tree.nodes["Material Output"].inputs[0]),
    ]:  # fmt: skip
        tree.links.new(source, target)
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(np.pi / 2, 0, 0))
    add_camera((0, -5, 0), ortho_scale=2.5)
    api.mirror_children(parent)
    picture = render(tmp_path / "front.exr", (48, 24))[..., :3]
    left, right = picture[:, :24][:, ::-1], picture[:, 24:]
    assert (right.max(axis=(0, 1)) > 0.2).all()
    assert np.abs(left - right).max() < 0.03
    add_camera((0, 5, 0), (np.pi / 2, 0, np.pi), ortho_scale=2.5)
    assert render(tmp_path / "back.exr", (48, 24))[..., :3].max() == 0


@pytest.mark.parametrize(
    ("hide", "in_view", "rendered"),
    [
        (lambda stroke, collection: stroke.hide_set(True), 0, True),
        (lambda stroke, collection: setattr(stroke, "hide_viewport", True), 0, True),
        (lambda stroke, collection: setattr(stroke, "hide_render", True), 2, False),
        (lambda stroke, collection: setattr(collection.collection, "hide_viewport", True), 0, True),
        (lambda stroke, collection: setattr(collection.collection, "hide_render", True), 2, False),
        (lambda stroke, collection: setattr(collection, "hide_viewport", True), 0, True),
        (lambda stroke, collection: setattr(collection, "exclude", True), 0, False),
    ],
)
def test_copy_hides_with_its_stroke(hide, in_view, rendered, tmp_path):
    parent = add_object("Sketch")
    add_stroke(parent, (0.1, 0, -1), name="Other")
    stroke = add_stroke(parent, (0.1, 0, 0.1))
    add_collection("Layer", stroke)
    api.mirror_children(parent)
    hide(stroke, bpy.context.view_layer.layer_collection.children["Layer"])
    assert_right(total=2 + in_view)
    add_camera((0, -5, 0), ortho_scale=2.5)
    bpy.context.scene.render.film_transparent = True
    quarters = render(tmp_path / "hidden.exr", (16, 16), 1)[..., 3].reshape(2, 8, 2, 8).any(axis=(1, 3))
    assert quarters.tolist() == [[rendered, rendered], [True, True]]


def test_copy_follows_edit_mode():
    parent = add_object("Sketch")
    select(add_stroke(parent, (1, 0, 0)))
    api.mirror_children(parent)
    bpy.ops.object.mode_set(mode="EDIT")
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    bmesh.ops.translate(mesh, verts=mesh.verts, vec=(3, 0, 0))
    bmesh.update_edit_mesh(bpy.context.object.data)
    reach = [
        (each.matrix_world @ Vector(each.object.bound_box[7])).x
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH"
    ]
    assert sorted(reach) == pytest.approx([-5, 5])


def test_nested_to_the_limit_even_with_instanced_geometry():
    parents = [add_sketch(1, f"Level {level}")[0] for level in range(desired_state.MAX_NESTING + 1)]
    for inner, outer in pairwise(parents):
        inner.parent = outer
    for parent in parents[:-1]:
        api.mirror_children(parent)
    assert_right(total=16 + 8 + 4 + 2 + 1)
    with pytest.raises(api.CurvedScreenError, match="nest mirrors 5 deep"):
        api.mirror_children(parents[-1])
    add_strokes_of_every_kind(parents[0])
    assert {len(shown()[name]) for name in ("Prop", "Text")} == {16}


def test_a_large_sketch_is_split_and_stays_right(monkeypatch):
    monkeypatch.setattr(desired_state, "RIG_SIZE", 2)
    parent, strokes = add_sketch(5)
    api.mirror_children(parent)
    assert_right(total=10)
    bpy.data.objects.remove(strokes[0])
    strokes[3].hide_set(True)
    assert_right(total=6)


def test_leave_out_takes_the_branch():
    parent, (branch, _) = add_sketch()
    add_stroke(branch)
    mirror = api.mirror_children(parent)
    mirror.leave_out(branch)
    assert_right(total=4)
    mirror.leave_out(branch, False)
    assert_right(total=6)


def test_moving_the_plane_leaves_animated_strokes_where_they_are():
    parent, strokes = add_sketch()
    strokes[0].keyframe_insert("location", frame=1)
    mirror = api.mirror_children(parent)
    target = Matrix.Translation((3, 1, 0)) @ Matrix.Rotation(1, 4, "Y")
    bpy.context.view_layer.update()
    before = [np.array(stroke.matrix_world) for stroke in strokes]
    mirror.move_plane(target)
    bpy.context.scene.frame_set(2)
    assert np.allclose(parent.matrix_world, target, atol=1e-6)
    assert np.allclose([stroke.matrix_world for stroke in strokes], before, atol=1e-5)
    assert_right(total=4)


def test_helpers_stay_out_of_the_way():
    parent, strokes = add_sketch()
    api.mirror_children(parent, group="Ih")
    bpy.ops.object.select_all(action="SELECT")
    assert set(bpy.context.selected_objects) == {parent, *strokes}
    assert set(parent.children) == set(strokes)
    parent.name = "Star"
    strokes[0].select_set(False)
    bpy.context.view_layer.update()
    rows = [obj.name for obj in bpy.context.view_layer.objects if is_helper(obj) and not obj.parent]
    assert rows == ["Star Mirror"]


def test_operators():
    parent, strokes = add_sketch()
    select(parent)
    bpy.ops.curved_screen.mirror_children(group="Cn", order=3)
    bpy.ops.curved_screen.mirror_children(order=4)
    assert_right(operations_of, total=8)
    select(strokes[0])
    bpy.context.scene.cursor.location = (1, 2, 3)
    bpy.ops.curved_screen.mirror_move_plane()
    assert tuple(parent.location) == pytest.approx((1, 2, 3))
    bpy.ops.curved_screen.add_stroke()
    assert (bpy.context.mode, bpy.context.object.parent) == ("EDIT_CURVE", parent)
    bpy.ops.curved_screen.add_stroke(kind="GREASE_PENCIL")
    assert (bpy.context.mode, bpy.context.object.parent) == ("PAINT_GREASE_PENCIL", parent)
    bpy.ops.curved_screen.mirror_select()
    bpy.ops.curved_screen.bake()
    select(parent)
    bpy.ops.curved_screen.mirror_show_strokes()
    assert all(stroke.visible_get() for stroke in strokes)
    bpy.ops.curved_screen.mirror_remove()
    assert not api.is_mirrored(parent) and not any(map(is_helper, bpy.data.objects))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"axes": "W"}, "Axes"), ({"axes": ""}, "Axes"), ({"axes": 1}, "Axes"), ({"group": "C6v"}, "Group"),
        ({"axes": "X", "group": "Cn"}, "not both"), ({"order": 0}, "at least 1"), ({"order": 2.5}, "whole"),
        ({"order": float("nan")}, "finite"), ({"group": "Cn", "order": 10**9}, "at most 120"),
    ],
)  # fmt: skip
def test_bad_settings_change_nothing(settings, message):
    parent, _ = add_sketch()
    before = census()
    with pytest.raises(api.CurvedScreenError, match=message):
        api.mirror_children(parent, **settings)
    assert census() == before and not api.is_mirrored(parent)


def test_bad_objects_are_refused():
    lonely, (parent, (stroke, gone)) = add_object("Lonely"), add_sketch()
    mirror = api.mirror_children(parent)
    bpy.data.objects.remove(gone)
    for request, message in [
        (lambda: api.mirror_children(lonely), "no children"),
        (lambda: api.mirror_children(None), "Expected an object"),
        (lambda: api.mirror_children(gone), "deleted"),
        (lambda: api.Mirror(stroke), "no mirror"),
        (lambda: mirror.leave_out(lonely), "not a child"),
        (lambda: mirror.move_plane(Matrix.Scale(0, 4)), "4 × 4"),
        (lambda: mirror.move_plane("left"), "4 × 4"),
        (lambda: api.add_stroke(parent, radius=-1), "at least 0"),
    ]:
        with pytest.raises(api.CurvedScreenError, match=message):
            request()
    assert_right(total=2)


def test_too_many_copies_are_refused_or_suspended():
    (inner, _), (outer, _) = add_sketch(150), add_sketch(1)
    api.mirror_children(inner, group="Ih")
    api.mirror_children(outer, group="Ih")
    inner.parent = outer
    bpy.context.view_layer.update()
    assert "18,001 objects × 119 copies" in handlers.cache_of(reconcile.LastSync).wanted.refusals[outer]
    api.Mirror(inner).group = "AXES"
    before = census()
    with pytest.raises(api.CurvedScreenError, match="limit is 2,000,000"):
        api.mirror_children(inner, group="Ih")
    assert census() == before and api.Mirror(inner).axes == "X"
    bpy.context.view_layer.update()
    assert handlers.cache_of(reconcile.LastSync).wanted.copies[outer] == 301 * 119


def test_too_many_collections_are_refused():
    parent, strokes = add_sketch(85)
    for stroke in strokes:
        add_collection(stroke.name, stroke)
    with pytest.raises(api.CurvedScreenError, match="85 collections × 119 copies"):
        api.mirror_children(parent, group="Ih")
    assert not api.is_mirrored(parent)


def test_damaged_settings_are_named_and_can_be_removed():
    parent, _ = add_sketch()
    mirror = api.mirror_children(parent)
    parent["curved_screen_mirror"] = 3
    with pytest.raises(api.CurvedScreenError, match="damaged"):
        api.mirror_children(parent)
    mirror.remove()
    assert_right(total=2)


def test_transforms_edits_and_selections_run_no_sync(monkeypatch):
    parent, (stroke, _) = add_sketch()
    api.mirror_children(parent)
    bpy.context.view_layer.update()
    calls, sync = [], reconcile.sync
    monkeypatch.setattr(reconcile, "sync", lambda *given, **named: calls.append(1) or sync(*given, **named))
    for change in (
        lambda: setattr(parent, "location", (1, 1, 1)),
        stroke.data.update,
        lambda: stroke.select_set(True),
        lambda: bpy.context.scene.frame_set(5),
    ):
        change()
        bpy.context.view_layer.update()
    assert not calls
    stroke.parent = None
    bpy.context.view_layer.update()
    assert calls


def test_disabling_leaves_no_handler():
    def ours():
        lists = [each for each in bpy.app.handlers if isinstance(each, list)]
        return [handler for each in lists for handler in each if handler.__module__ == handlers.__name__]

    before = ours()
    with without_the_add_on():
        assert not ours() and not hasattr(bpy.types.Scene, "curved_screen_mirror")
    assert before and ours() == before


def test_a_baked_source_that_is_shown_by_hand_has_its_copy_again():
    parent, [stroke] = add_sketch(1)
    api.bake(api.mirror_children(parent).parent)
    bpy.context.view_layer.update()
    stroke.hide_viewport = False
    assert len(shown()[stroke.name]) == 2
