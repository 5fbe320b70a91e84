"""Patterns, adoption, lamps, hues and looks."""

import colorsys

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.mirror import desired_state, reconcile
from curved_screen_addon.mirror.look import Look
from tests.support import tilt
from tests.support.blender import add_camera, add_object, render
from tests.support.mirror import (
    add_collection,
    add_cube,
    add_sketch,
    add_stroke,
    assert_right,
    is_helper,
    operations_of,
    shown,
)
from tests.support.scene import census, reopen, select
from tests.support.user_data import user_data_kept


def front_row(folder, count):
    """The colour at x = …, -0.5, 0.5, …"""
    add_camera((0, -5, 0), ortho_scale=count)
    return render(folder / "row.exr", (9 * count, 9), 1)[4, 4::9]


def test_patterns_reuse_their_empties():
    parent, _ = add_sketch(1)
    mirror = api.mirror_children(parent, group="P4M", cell=2, repeat=(2, 1))
    assert (mirror.cell, mirror.repeat) == ((2, 2), (2, 1))
    assert_right(operations_of, total=16)
    before = {obj.session_uid for obj in bpy.data.objects}
    mirror.repeat = 2
    assert_right(operations_of, total=32)
    assert before < {obj.session_uid for obj in bpy.data.objects}
    api.mirror_children(parent, group="HELIX", order=5, turn=1, rise=0.3, growth=1.2)
    assert_right(operations_of, total=5)
    assert before > {obj.session_uid for obj in bpy.data.objects}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": "p6m", "repeat": 10**6}, "limit is 10,000"), ({"cell": (0, 1)}, "at least"),
        ({"repeat": (1, 2, 3)}, "pair"), ({"group": "HELIX", "order": 99, "growth": 2}, "nearer to 1"),
        ({"lights": "yes"}, "True or False"), ({"hue_shift": float("inf")}, "finite"), ({"repaet": 2}, "repeat"),
    ],
)  # fmt: skip
def test_bad_patterns_change_nothing(settings, message):
    parent, _ = add_sketch()
    before = census()
    with pytest.raises(api.CurvedScreenError, match=message):
        api.mirror_children(parent, **settings)
    assert census() == before and not api.is_mirrored(parent)


@pytest.mark.parametrize("count", [2, 40])
def test_a_loop_syncs_once_and_is_saved_whole(count, monkeypatch, tmp_path):
    parents = [add_sketch(1, f"Sketch {number}")[0] for number in range(count)]
    calls, sync = [], reconcile.sync
    monkeypatch.setattr(reconcile, "sync", lambda *given, **named: calls.append(1) or sync(*given, **named))
    for parent in parents:
        api.mirror_children(parent)
    assert not calls
    reopen(tmp_path / "many.blend")
    assert_right(total=2 * count)
    assert [each.name for each in bpy.context.scene.collection.children] == ["Mirror Data"]


def test_add_leaves_objects_and_their_keys_in_place():
    parent, _ = add_sketch(1)
    other, (limb, _) = add_sketch(name="Other")
    loose, child = add_stroke(None), add_stroke(limb)
    limb.keyframe_insert("location", frame=1)
    mirror = api.mirror_children(parent)
    bpy.context.view_layer.update()
    before = [np.array(obj.matrix_world) for obj in (limb, child, loose)]
    select(parent, limb, child, loose)
    bpy.ops.curved_screen.mirror_add()
    bpy.context.scene.frame_set(2)
    assert [obj.parent for obj in (limb, child, loose)] == [parent, limb, parent]
    assert np.allclose([obj.matrix_world for obj in (limb, child, loose)], before, atol=1e-5)
    assert_right(total=9)
    parent.parent = other
    with pytest.raises(api.CurvedScreenError, match="can't become a child"):
        mirror.add([other])
    select(other, parent)
    bpy.context.view_layer.objects.active = parent
    assert not bpy.ops.curved_screen.mirror_add.poll()


@pytest.mark.parametrize("is_hidden", [False, True])
def test_add_leaves_a_constrained_child_of_another_parent_in_place(is_hidden):
    mirror = api.mirror_children(add_sketch()[0])
    above = add_object("Above", location=(3, 0, 0), hide_viewport=is_hidden)
    child = add_stroke(above, (1, 0, 0))
    lift = child.constraints.new("COPY_LOCATION")
    lift.target, lift.use_offset, child.hide_viewport = (
        add_object("Lift", location=(0, 0, 5)),
        True,
        is_hidden,
    )
    mirror.add(child)
    child.hide_viewport = False
    bpy.context.view_layer.update()
    assert child.parent == mirror.parent and np.allclose(child.matrix_world.translation, (4, 0, 5), atol=1e-5)


def test_adopts_only_what_is_added_while_it_is_active(tmp_path):
    stranger = add_cube(location=(5, 0, 0))
    bpy.data.libraries.write(str(tmp_path / "lib.blend"), {stranger})
    bpy.context.scene.cursor.location = (1, 2, 3)
    mirror = api.add_sketch()
    assert mirror.adopt
    select(mirror.parent)
    added = [add_cube(location=(3, 0, height)) for height in (0, 1)]
    assert np.allclose([obj.matrix_world.translation for obj in added], [(3, 0, 0), (3, 0, 1)])
    add_object("Scripted")
    bpy.ops.wm.append(directory=f"{tmp_path}/lib.blend/Object/", filename="Cube")
    select(stranger)
    bpy.ops.object.duplicate()
    add_cube()
    select(mirror.parent)
    mirror.adopt = False
    add_cube()
    assert set(mirror.parent.children) == set(added)


def test_an_import_is_not_adopted_but_the_next_added_object_is(tmp_path):
    (tmp_path / "part.obj").write_text("v 1 0 0\nv 2 0 0\nv 1 0 1\nf 1 2 3\n")
    parent = api.add_sketch().parent
    select(parent)
    # With an undo step, as from the menu.
    bpy.ops.wm.obj_import("EXEC_DEFAULT", True, filepath=str(tmp_path / "part.obj"))
    assert bpy.context.object.name == "part" and not parent.children
    select(parent)
    assert add_cube(location=(3, 0, 0)).parent == parent


@pytest.mark.parametrize("name", ["A Lamp", "The Lamp"])
def test_an_outer_mirror_without_lights_copies_the_inner_meshes_and_not_the_lamps(name):
    (inner, [stroke]), outer = add_sketch(1), add_object("Outer", location=(5, 0, 0))
    inner.parent = outer
    lamp = add_object(name, bpy.data.lights.new(name, "POINT"), parent=inner, location=(1, 0, 0))
    # With the same look as the mesh, only its type keeps it out of that one's rig.
    lamp.visible_camera = lamp.is_shadow_catcher = stroke.is_shadow_catcher = True
    assert Look.of(lamp) == Look.of(stroke)
    api.mirror_children(inner, lights=True)
    api.mirror_children(outer)
    kinds = [each.object.type for each in bpy.context.evaluated_depsgraph_get().object_instances]
    assert (kinds.count("MESH"), kinds.count("LIGHT")) == (4, 2)


def test_both_headlights_shine(tmp_path):
    parent = add_object("Car")
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=parent, location=(1.5, -0.2, 0))
    bpy.ops.mesh.primitive_plane_add(size=9, rotation=(np.pi / 2, 0, 0))
    mirror = api.mirror_children(lamp.parent, lights=True)
    left, *_, right = front_row(tmp_path, 4)[:, 0]
    assert left == pytest.approx(right, rel=0.1) and right > 1
    mirror.lights = False
    assert front_row(tmp_path, 4)[0, 0] < right / 50


def drawn_tube(_):
    stroke = api.add_stroke(api.add_sketch().parent, radius=0.2, color=(1, 0, 0))
    line = stroke.data.splines.new("POLY").points
    line.add(1)
    line.foreach_set("co", [-0.9, 0, 0, 1, -0.1, 0, 0, 1])
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1, 0, 0))
    return stroke.parent


def imported_ribbon(folder):
    stroke = tilt.Stroke([(1, 0, 0), (9, 0, 0)], tilt.MARKER, (1, 0, 0, 1), size=4)
    return api.import_tilt(tilt.write(folder, [stroke]))


@pytest.mark.parametrize("make", [drawn_tube, imported_ribbon])
def test_hue_turns_from_copy_to_copy_and_in_the_bake(make, tmp_path):
    parent = make(tmp_path)
    own = bpy.data.materials.new("Own")
    nodes = len(node_tree_of(own).nodes)
    add_stroke(parent, (0, 0, 9)).data.materials.append(own)
    api.mirror_children(parent, group="p1", repeat=(4, 1), hue_shift=0.8)

    def hues():
        return [round(colorsys.rgb_to_hsv(*color[:3])[0], 3) % 1 for color in front_row(tmp_path, 6)[1:5]]

    live = hues()
    assert live == pytest.approx([0.2, 0, 0.4, 0.6], abs=0.01)
    assert sorted(live) == pytest.approx(desired_state.hues(parent), abs=0.01)
    assert len(own.node_tree.nodes) == nodes
    api.bake(parent)
    assert hues() == pytest.approx(live, abs=0.01)


def test_hue_shift_leaves_a_users_material_and_their_nodes_in_ours():
    mirror = api.add_sketch()
    ours, theirs = (api.add_stroke(mirror.parent) for _ in range(2))
    theirs.active_material = ours.active_material.copy()
    del theirs.active_material["curved_screen_kind"]
    nodes = ours.active_material.node_tree.nodes
    nodes.new("ShaderNodeHueSaturation").name = "Hue Shift"
    before = nodes.keys()
    with user_data_kept():
        mirror.hue_shift = 1
    assert len(nodes) > len(before)
    with user_data_kept():
        mirror.hue_shift = 0
    assert nodes.keys() == before


def test_a_new_stroke_continues_the_last_one_also_after_reopening(tmp_path):
    parent = api.add_sketch().parent
    api.add_stroke(parent, radius=0.1).name = "Tail"
    api.add_stroke(parent, radius=0.5)
    reopen(tmp_path / "sketch.blend")
    assert api.add_stroke(bpy.data.objects["Sketch"]).data.bevel_depth == 0.5


def test_copies_follow_their_strokes_colour_holdout_and_visibility(tmp_path):
    material = bpy.data.materials.new("Own Color")
    tree = node_tree_of(material)
    tree.links.new(
        tree.nodes.new("ShaderNodeObjectInfo").outputs["Color"], tree.nodes["Material Output"].inputs[0]
    )
    parent = add_object("Sketch")
    red, keyed, masked, unseen = cubes = [add_cube(parent, location=(x + 0.5, 0, 0)) for x in range(4)]
    for cube in cubes:
        cube.data.materials.append(material)
    api.mirror_children(parent)
    bpy.context.view_layer.update()
    red.color = (1, 0, 0, 1)
    assert [
        tuple(each.object.color) for each in bpy.context.evaluated_depsgraph_get().object_instances
    ].count((1, 0, 0, 1)) >= 2
    masked.is_holdout, unseen.visible_camera = True, False
    for frame, color in ((1, (0, 1, 0, 1)), (5, (0, 0, 1, 1))):
        keyed.color = color
        keyed.keyframe_insert("color", frame=frame)
    bpy.context.view_layer.update()
    with handlers.paused():
        for frame, color in ((1, (0, 1, 0)), (5, (0, 0, 1))):
            bpy.context.scene.frame_set(frame)
            row = front_row(tmp_path, 8)[:, :3]
            assert np.allclose([row[3::-1], row[4:]], [(1, 0, 0), color, (0, 0, 0), (0, 0, 0)], atol=0.01)


def test_a_boolean_goes_on_cutting_and_its_hidden_cutters_stay_hidden(tmp_path):
    parent = add_object("Sketch")
    cutter, body = add_stroke(parent), add_cube(location=(0.7, 0, 0.1))
    cutter.data, cutter.location = body.data.copy(), (0.5, 0, 0)
    cutters = add_collection("Cutters", cutter)
    api.mirror_children(parent)
    boolean = body.modifiers.new("Cut", "BOOLEAN")
    boolean.operand_type, boolean.collection = "COLLECTION", cutters
    assert_right(total=3)
    assert len(body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices) > 8
    cutters.hide_viewport = cutters.hide_render = bpy.context.scene.render.film_transparent = True
    assert_right(total=1)
    assert front_row(tmp_path, 2)[0, 3] == 0


@pytest.mark.parametrize("use_hierarchy", [False, True])
def test_instances_made_real_are_not_mirrored_again(use_hierarchy):
    parent, strokes = add_sketch()
    art = add_collection("Art", parent, *strokes)
    api.mirror_children(parent, group="Cn", order=3)
    select(add_object("Instance", instance_type="COLLECTION", instance_collection=art, location=(0, 0, 5)))
    before = np.sort([matrix for each in shown().values() for matrix in each], axis=0)
    bpy.ops.ed.undo_push()
    bpy.ops.object.duplicates_make_real("EXEC_DEFAULT", True, use_hierarchy=use_hierarchy)
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()
    assert np.allclose(
        np.sort([matrix for each in shown().values() for matrix in each], axis=0), before, atol=1e-5
    )
    assert sum(map(is_helper, bpy.data.objects)) == 3


def test_past_the_limit_of_looks_the_panel_is_told_and_a_bake_has_the_colours(monkeypatch):
    monkeypatch.setattr(desired_state, "MAX_LOOKS", 2)
    parent, strokes = add_sketch(2)
    api.mirror_children(parent)
    for red in (0.25, 0.5, 0.75):
        strokes[0].color[0] = red
        assert_right(total=2 * len(strokes))
        assert (parent in handlers.cache_of(reconcile.LastSync).wanted.plain) == (len(strokes) > 2)
        strokes.insert(0, add_stroke(parent))
    assert sorted(obj.color[0] for obj in api.bake(parent))[:6] == [0.25, 0.25, 0.5, 0.5, 0.75, 0.75]
