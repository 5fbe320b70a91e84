"""Exports and failed bakes leave the file as it was, and a bake leaves no unused data-block."""

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.bake.bake import bake_hierarchy
from curved_screen_addon.bake.results import BakeOptions
from curved_screen_addon.blender.baked import results_of, show_sources
from tests.support import tilt
from tests.support.bend import panel, primitive, text
from tests.support.blender import add_object
from tests.support.mirror import add_strokes_of_every_kind, assert_same_rows
from tests.support.scene import census, corners, triangle
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")


def blocks():
    """Our node groups and shared materials are made when they are first needed."""
    return {block for block in bpy.data.user_map() if "curved_screen_kind" not in block}


def key_location(obj):
    for frame, obj.location.z in ((1, 0), (3, 0.1)):
        obj.keyframe_insert("location", frame=frame)


def a_menu(folder):
    screen = api.add_screen(segments=4, resolution=(16, 8))
    badge = panel("Badge", 0.2, 0.1, location=(0.2, -0.02, 0))
    badge.active_material = material = bpy.data.materials.new("Clouds")
    material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexNoise")
    screen.attach(badge)
    screen.attach(knob := text("I", location=(-0.2, -0.02, 0)), "RIGID")
    key_location(knob)
    for frame, screen.amount in ((1, 0), (3, 1)):
        screen.keyframe("amount", frame)
    return screen.object


def a_sketch(folder):
    root = api.import_tilt(tilt.write(folder, [tilt.Stroke(brush=tilt.LIGHT)]))
    key_location(text("I", parent=root, location=(1, 0, 0)))
    api.mirror_children(root, hue_shift=1)
    return root


@pytest.fixture(params=[a_menu, a_sketch])
def root(request, tmp_path, trees):
    scene = bpy.context.scene
    scene.frame_end = 3
    root = request.param(tmp_path)
    scene.frame_set(2)
    bpy.context.view_layer.update()
    return root


def test_exports_change_nothing(root, tmp_path, gltf_hooks):
    before = blocks()
    with user_data_kept():
        api.export_runtime(root, tmp_path / "runtime", "HLSL")
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "live.glb"), export_animations=False)
        if root.type == "MESH":
            api.Screen(root).export(tmp_path / "ours.glb")
    assert blocks() == before


@pytest.mark.parametrize(("join", "is_second"), [(False, False), (True, True)])
def test_a_failed_bake_changes_nothing(root, join, is_second, monkeypatch):
    add_object("Camera").constraints.new("TRACK_TO").target = root
    if is_second:
        api.bake(root)

    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("curved_screen_addon.bake.hand_over.Memberships.pass_on", fail)
    before = blocks()
    with user_data_kept(), pytest.raises(MemoryError):
        api.bake(root, join=join)
    assert blocks() == before


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"join": True}], ids=str)
def test_a_bake_leaves_nothing_unused(root, options):
    before = blocks()
    assert api.bake(root, **options)
    assert [block for block in blocks() - before if not block.users] == []


def test_back_to_source_keeps_a_walls_holes():
    wall = api.add_led_wall(columns=4, rows=2, cabinet_pixels=(8, 8))
    wall.remove_cabinets([(1, 1), (2, 1), (3, 1)])
    wanted = corners()
    api.bake(wall.object)
    show_sources(wall.object)
    assert_same_rows(corners(), wanted)


def test_back_to_source_restores_collisions():
    parent, cube = add_object("Sketch"), primitive("cube", size=1)
    cube.parent, cube.location.x = parent, 2
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    cube.rigid_body.collision_collections = layers = [index in (1, 4) for index in range(20)]
    bpy.context.scene.frame_end = 2
    api.mirror_children(parent)
    api.bake(parent)
    baked = results_of(cube)[0]
    assert not any(cube.rigid_body.collision_collections)
    show_sources(parent)
    assert list(cube.rigid_body.collision_collections) == layers
    assert not any(baked.rigid_body.collision_collections)


def test_replace_can_be_cancelled_at_every_step(root):
    name, wanted = root.name, corners()
    if root.type == "EMPTY":
        tube, *others = add_strokes_of_every_kind(root)
        bpy.data.batch_remove(others)
        add_object("Plain", triangle(), parent=tube, location=(1, 1, 1)).rotation_euler.x = 1
        wanted = corners()
    options = BakeOptions(replace=True, shape_keys=True, join=False, bisect=False)
    before = census("objects", "meshes", "curves", "actions", "materials")
    for last in ("Reading", "Making the copies", "Finishing"):
        steps = bake_hierarchy(bpy.data.objects[name], options)
        assert any(status.startswith(last) for status in steps)
        steps.close()
        assert census(*before) == before
        assert_same_rows(corners(), wanted)
    if name == "CurvedScreen":
        screen = api.Screen(bpy.data.objects[name])
        bpy.context.scene.frame_set(3)
        assert screen.amount == 1


def test_too_many_frames_are_refused_before_they_are_played(monkeypatch):
    monkeypatch.setattr("curved_screen_addon.bake.shapes.MOST_POINTS", 1000)
    screen = api.add_screen(segments=4)
    for frame, screen.amount in ((1, 0), (200, 1)):
        screen.keyframe("amount", frame)
    steps = bake_hierarchy(
        screen.object, BakeOptions(replace=False, shape_keys=True, join=False, bisect=False)
    )
    next(steps)
    with pytest.raises(api.CurvedScreenError, match="vertices × frames"):
        next(steps)
