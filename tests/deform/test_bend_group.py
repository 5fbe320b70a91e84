"""A parent and its children, bent as one."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import paused
from curved_screen_addon.blender.versions import fcurves
from curved_screen_addon.deform.bending.bend_group import follow
from curved_screen_addon.deform.stack import add_modifier
from tests.support.bend import farthest, panel, text, unwrapped, wrapped
from tests.support.blender import add_camera, add_object, evaluated, run_in_new_blender
from tests.support.scene import census, reopen, select

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]


@pytest.fixture(params=["empty", "mesh"])
def layout(request):
    root = add_object("Root") if request.param == "empty" else panel("Root")
    group = add_object("Group", parent=root, location=(0.5, -0.05, 0), scale=(0.5, 0.5, 0.5))
    button = panel("Button", 0.6, 0.3, parent=group, location=(0.4, 0, 0.2), rotation_euler=(0, 0.4, 0))
    label = text(
        "Ok", 0.01, parent=root, location=(-0.7, -0.1, 0), rotation_euler=(np.pi / 2, 0, 0), scale=(0.3,) * 3
    )
    return root, [button, label]


def assert_bent(obj, flat, radius):
    assert farthest(wrapped(flat, radius), evaluated(obj).points) < 1e-5


def test_children_share_one_circle_under_any_transform(layout):
    root, parts = layout
    root.scale = (1.5, 1, 2)
    flat = [evaluated(part).points for part in parts]
    root.location, root.rotation_euler = (3, 2, 1), (0.3, 0.2, 1)
    assert api.bend(root).facing == "-Y"
    api.Bend(parts[0]).radius = -3
    turn = np.array(root.rotation_euler.to_matrix())
    for part, points in zip(parts, flat, strict=True):
        assert farthest(wrapped(points, -3) @ turn.T + root.location, evaluated(part).points) < 1e-5


def test_every_setting_reaches_the_children(layout):
    root, parts = layout
    bend = api.bend(root)
    bend.inputs.modifier.name = "Renamed"
    bend.facing, bend.tolerance, bend.max_faces, bend.amount, bend.keep_radius = "X", 2e-5, 7, 0.25, False
    bend.radius, bend.radius_vertical = 1e5, -4
    shown = parts[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    names = ("Radius", "Amount", "Vertical Radius", "Facing", "Keep Radius", "Tolerance", "Max Faces")
    assert type(bend.inputs)(shown, bend.inputs.spec).read(*names) == bend.inputs.read(*names)


def test_animates_without_the_add_on(layout, tmp_path):
    root, (button, _) = layout
    flat = evaluated(button).points
    bend = api.bend(root, radius=2)
    for frame, bend.amount in ((1, 0), (11, 1)):
        bend.keyframe("amount", frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "piece.blend"))
    run_in_new_blender(
        "import numpy\n"
        f"bpy.ops.wm.open_mainfile(filepath={str(tmp_path / 'piece.blend')!r}, use_scripts=False)\n"
        "bpy.context.scene.frame_set(6)\n"
        "obj = bpy.data.objects['Button'].evaluated_get(bpy.context.evaluated_depsgraph_get())\n"
        "numpy.save('points', [obj.matrix_world @ vertex.co for vertex in obj.data.vertices])",
        tmp_path,
    )
    assert farthest(wrapped(flat, 4), np.load(tmp_path / "points.npy")) < 1e-5


def test_new_children_join_and_others_are_named(layout):
    root, parts = layout
    api.bend(root, radius=3)
    late, own = panel("Late", parent=root, location=(2, 0, 0)), panel("Own")
    api.bend(own, radius=7)
    own.parent = add_camera((0, 0, 0))
    own.parent.parent = root
    flat = evaluated(late).points
    select(root)
    bpy.ops.curved_screen.bend()
    assert_bent(late, flat, 3)
    skipped = api.bend(root).skipped
    assert [message.split()[0] for message in skipped] == ['"Camera"', '"Own"']
    assert api.Bend(own).radius == 7
    assert set(api.Bend(root).objects) - {root} == {late, *parts}


def test_remove_leaves_nothing(layout):
    root, parts = layout
    before = census()
    for _ in range(3):
        api.bend(root)
        select(*bpy.context.scene.objects, active=bpy.context.scene.objects[-1])
        bpy.ops.curved_screen.bend_remove()
    assert census() == before
    assert not any(obj.modifiers or obj.animation_data for obj in (root, *parts))


def test_one_child_can_leave(layout):
    root, (button, label) = layout
    flat = evaluated(button).points
    api.bend(root)
    api.Bend(button).remove()
    assert np.array_equal(evaluated(button).points, flat)
    assert api.Bend(label).radius == 2


def test_a_duplicate_has_its_own_settings(layout):
    root, (button, _) = layout
    flat = evaluated(button).points
    api.bend(root)
    select(*bpy.context.scene.objects, active=bpy.context.scene.objects[-1])
    bpy.ops.object.duplicate()
    api.Bend(bpy.data.objects["Root.001"]).radius = 5
    assert_bent(button, flat, 2)
    assert_bent(bpy.data.objects["Button.001"], flat, 5)


def test_bending_again_repairs_a_deleted_controller(layout):
    root, (button, _) = layout
    flat = evaluated(button).points
    bend = api.bend(root)
    select(bend.settings_object)
    bpy.ops.object.delete()
    with pytest.raises(api.CurvedScreenError, match="deleted"):
        api.Bend(button)
    evaluated(button)
    assert api.bend(root, radius=3).facing == "-Y"
    assert_bent(button, flat, 3)


def test_children_can_be_left_out():
    root = panel("Root")
    child = panel("Child", parent=root)
    api.bend(root, children=False)
    assert not child.modifiers
    assert unwrapped(evaluated(root).points, 2)[:, 1] == pytest.approx(0, abs=1e-6)


def test_an_override_takes_new_settings_and_keeps_its_modifiers(layout, tmp_path):
    root, (button, _) = layout
    flat = evaluated(button).points
    api.bend(root)
    collection = bpy.data.collections.new("Piece")
    for obj in bpy.data.objects:
        collection.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Piece"]
    scene = bpy.context.scene
    scene.collection.children.link(wanted.collections[0])
    objects = wanted.collections[0].override_hierarchy_create(scene, scene.view_layers[0]).objects
    bend = api.bend(objects["Root"], radius=5)
    assert_bent(objects["Button"], flat, 5)
    with pytest.raises(api.CurvedScreenError, match="another file"):
        bend.remove()
    assert_bent(objects["Button"], flat, 5)


def radii_at(name, frames):
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        shown = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
        x, y, _ = max((shown.matrix_world @ vertex.co)[:] for vertex in shown.data.vertices)
        yield -(x * x + y * y) / (2 * y)


@pytest.mark.parametrize("cause", ["a child joins", "an older file opens"])
@pytest.mark.parametrize("animation", ["keyframes", "strip", "driver"])
def test_the_animation_moves_to_the_controller(animation, cause, tmp_path):
    root, frames = panel("Root"), (1, 6, 12, 20)
    bend = api.bend(root)
    if animation == "driver":
        root.driver_add(bend.data_path("radius")).driver.expression = "1 + frame / 10"
    else:
        root.keyframe_insert("color", frame=1)
        for frame, bend.radius in ((1, 1), (9, 3)):
            bend.keyframe("radius", frame)
    if animation == "strip":
        strip = root.animation_data.nla_tracks.new().strips.new("Curl", 3, root.animation_data.action)
        strip.scale, root.animation_data.action = 2, None
    expected = list(radii_at("Root", frames))
    assert np.ptp(expected) > 1
    child = panel("Child", parent=root)
    if cause == "a child joins":
        api.bend(root)
        bend.max_faces = 999
        assert api.Bend(child).max_faces == 999
    else:
        with paused():
            follow(add_modifier(child, bend.inputs.spec, {}), bend.inputs)
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "older.blend"))
            assert bend.settings_object == root
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "older.blend"))
    root = bpy.data.objects["Root"]
    assert api.Bend(root).settings_object.name == "Root Bend"
    assert list(radii_at("Root", frames)) == pytest.approx(expected, rel=1e-4)
    assert animation != "keyframes" or {curve.data_path for curve in fcurves(root)} == {"color"}
    root.modifiers.clear()
    assert list(radii_at("Child", frames)) == pytest.approx(expected, rel=1e-4)


def test_a_root_that_a_script_appends_alone_keeps_its_settings(tmp_path):
    root = panel("Root")
    panel("Child", parent=root)
    api.bend(root, radius=3)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {root})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend")) as (_, wanted):
        wanted.objects = ["Root"]
    bpy.context.view_layer.update()
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    reopen(tmp_path / "after.blend")
    assert list(radii_at("Root", [1])) == pytest.approx([3], rel=1e-4)
    assert api.Bend(bpy.data.objects["Root"]).radius == 3
