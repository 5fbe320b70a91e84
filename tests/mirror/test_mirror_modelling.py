"""Mirror Selected, Copy, Single and Weld, turning off, the Outliner, and changing sides."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix

from curved_screen_addon import api
from curved_screen_addon.mirror.mirror import MirrorPart
from curved_screen_addon.mirror.operators import active_mirror
from tests.support.blender import add_camera, add_object
from tests.support.mirror import (
    add_collection,
    add_cube,
    add_sketch,
    add_stroke,
    assert_right,
    assert_same_rows,
    is_helper,
    operations_of,
    shown,
)
from tests.support.scene import census, reopen, select
from tests.support.user_data import user_data_kept


def points():
    return np.array(
        [
            each.matrix_world @ vertex.co
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.object.type == "MESH"
            for vertex in each.object.data.vertices
        ]
    )


def surface(obj):
    """Whether it is closed, its Euler number, which is 2 for one ball, and its volume."""
    mesh = bmesh.new()
    mesh.from_object(obj, bpy.context.evaluated_depsgraph_get())
    euler = len(mesh.verts) - len(mesh.edges) + len(mesh.faces)
    return all(edge.is_manifold for edge in mesh.edges), euler, round(mesh.calc_volume(), 4)


def rows():
    bpy.context.view_layer.update()
    return sorted(obj.name for obj in bpy.context.scene.objects if is_helper(obj) and not obj.parent)


@pytest.fixture
def ship():
    """A cube of 0.5 that reaches 0.35 to the right of the plane, and a keyed wing."""
    bpy.context.scene.cursor.location = (1, 0, 0)
    hull, wing = add_cube(location=(1.1, 0, 0)), add_stroke(None, (2, 0, 0), name="Wing")
    for frame in (1, 9):
        wing.rotation_euler.y = frame / 10
        wing.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(3)
    return api.mirror_objects([hull, wing]), hull, wing


def test_mirror_selected_leaves_the_parts_in_place_and_selected():
    bpy.context.scene.cursor.location, bpy.context.scene.cursor.rotation_euler = (1, 2, 3), (1, 0, 0)
    rig, parts = add_sketch()
    camera = add_camera((0, -5, 0))
    select(*parts, camera)
    before = [np.array(part.matrix_world) for part in parts]
    bpy.ops.curved_screen.mirror_objects(group="Cn", order=3)
    [parent] = rig.children
    assert np.allclose(parent.matrix_world, Matrix.Translation((1, 2, 3)), atol=1e-5)
    assert set(parent.children) == set(parts) and parts[0].select_get() and not camera.parent
    assert np.allclose([part.matrix_world for part in parts], before, atol=1e-5)
    assert_right(operations_of, total=6)


def test_a_refused_mirror_leaves_the_objects_as_they_were():
    _, parts = add_sketch()
    camera, before = add_camera((0, -5, 0)), census()
    for objects, settings in ((parts, {"order": 0}), ([], {}), (camera, {}), ([parts[0], None], {})):
        with user_data_kept(), pytest.raises(api.CurvedScreenError):
            api.mirror_objects(objects, **settings)
    assert census() == before


def test_a_mirror_of_lamps_alone_mirrors_them():
    lamp = add_object("Key", bpy.data.lights.new("Key", "SPOT"), parent=add_object("Rig"))
    assert api.mirror_children(lamp.parent).lights


def test_a_part_that_is_its_own_image_is_named(capfd):
    add_cube()
    bpy.ops.curved_screen.mirror_objects()
    assert '"Cube" is its own mirror image' in capfd.readouterr().out


def test_a_weld_is_one_closed_surface_that_follows_the_axes(ship, tmp_path):
    mirror, hull, _ = ship
    smooth = hull.modifiers.new("Subdivision", "SUBSURF")
    mirror.weld(hull)
    hull.modifiers[0].name = "Renamed"
    assert surface(hull)[:2] == (True, 2) and len(shown()["Cube"]) == 1
    hull.modifiers.remove(smooth)
    assert surface(hull) == (True, 2, 0.7 * 0.5 * 0.5)
    hull.location.y = -0.15
    bpy.context.view_layer.update()
    mirror.axes = "XY"
    assert surface(hull) == (True, 2, pytest.approx(0.7 * 0.8 * 0.5))
    mirror.group, mirror.order = "Cn", 3
    assert surface(hull)[2] == 0.125 and len(shown()["Cube"]) == 3
    mirror.axes = "X"
    reopen(tmp_path / "ship.blend")
    assert surface(bpy.data.objects["Cube"])[2] == 0.175 and len(shown()["Cube"]) == 1


@pytest.mark.parametrize(
    "end",
    [
        lambda mirror, hull: mirror.weld(hull, False),
        lambda mirror, hull: mirror.remove(),
        lambda mirror, hull: bpy.data.objects.remove(mirror.parent),
    ],
)
def test_a_weld_goes_and_the_users_own_modifier_stays(ship, end):
    mirror, hull, _ = ship
    hull.modifiers.new("Own", "MIRROR").mirror_object = mirror.parent
    mirror.weld(hull)
    bpy.context.view_layer.update()
    end(mirror, hull)
    bpy.context.view_layer.update()
    assert hull.modifiers.keys() == ["Own"] and "curved_screen_weld" not in hull


def test_a_single_part_that_is_welded_and_moved_aside_is_copied_without_its_weld():
    mirror = api.mirror_objects(hull := add_cube())
    assert len(shown()["Cube"]) == 1
    mirror.weld(hull)
    hull.location.x = 2
    assert len(shown()["Cube"]) == 1 and "curved_screen_symmetric" not in hull
    mirror.weld(hull, False)
    assert len(shown()["Cube"]) == 2


@pytest.mark.parametrize("end", ["delete", "bake"])
def test_a_box_against_the_plane_is_welded_without_a_face_inside(end):
    mirror = api.mirror_objects(hull := add_cube(location=(-0.25, 1, 0), rotation=(0, 0, np.pi / 2)))
    mirror.weld(hull)
    assert surface(hull) == (True, 2, 0.25)
    mirror.enabled = False
    assert surface(hull) == (True, 2, 0.125)
    mirror.enabled = True
    if end == "bake":
        assert surface(api.bake(mirror.parent, replace=True)[0]) == (True, 2, 0.25)
    else:
        select(mirror.parent)
        bpy.ops.object.delete()
        assert not hull.modifiers


def test_an_applied_weld_is_single(ship):
    mirror, hull, _ = ship
    mirror.weld(hull)
    select(hull)
    bpy.ops.object.modifier_apply(modifier=hull.modifiers[0].name)
    assert len(shown()["Cube"]) == 1 and MirrorPart(hull).way == "SINGLE"


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"join": True}])
@pytest.mark.parametrize("enabled", [True, False])
def test_a_bake_shows_what_the_mirror_showed(ship, options, enabled):
    mirror, hull, _ = ship
    mirror.weld(hull)
    prop = bpy.data.collections.new("Prop")
    prop.objects.link(bpy.data.objects.new("Prop", add_stroke(mirror.parent).data))
    instance = add_object("Instance", instance_type="COLLECTION", instance_collection=prop)
    instance.parent, instance.location.x = mirror.parent, 3
    for part in (instance, add_stroke(mirror.parent, (1, 1, 1))):
        MirrorPart(part).way = "SINGLE"
    mirror.enabled = enabled
    before = points()
    api.bake(mirror.parent, **options)
    assert_same_rows(points(), before)


def test_single_and_weld_leave_the_children_mirrored(ship):
    _, hull, wing = ship
    wing.parent = hull
    for way, count in (("SINGLE", 1), ("WELD", 1), ("COPY", 2)):
        MirrorPart(hull).way = way
        assert (MirrorPart(hull).way, len(shown()["Cube"]), len(shown()["Wing"])) == (way, count, 2)


def test_off_keeps_every_setting(ship):
    mirror, hull, _ = ship
    mirror.weld(hull)
    mirror.axes = "XZ"
    before = points()
    with user_data_kept():
        mirror.enabled = False
    assert len(points()) == 8 + 3 and mirror.axes == "XZ"
    mirror.enabled = True
    assert_same_rows(points(), before)


def test_the_eye_of_the_mirrors_empty_hides_its_copies(tmp_path):
    parent, (stroke, _) = add_sketch()
    api.mirror_children(parent)
    stroke.color = (1, 0, 0, 1)
    assert rows() == ["Sketch Mirror"]
    bpy.data.objects["Sketch Mirror"].hide_set(True)
    bpy.context.view_layer.update()
    add_stroke(parent)
    reopen(tmp_path / "half.blend")
    assert sum(map(len, shown().values())) == 3
    bpy.context.view_layer.objects.active = folder = bpy.data.objects["Sketch Mirror"]
    assert active_mirror(bpy.context).parent.name == "Sketch"
    folder.hide_set(False)
    assert_right(total=6)


def test_hide_unselected_leaves_the_selected_part_its_copy():
    parent, (stroke, _) = add_sketch()
    api.mirror_children(parent)
    bpy.context.view_layer.update()
    for obj in set(bpy.context.view_layer.objects) - {stroke}:
        obj.hide_set(True)
    assert_right(total=2)


def test_helpers_are_few_and_named_apart():
    parent, (stroke, _) = add_sketch()
    add_collection("Wings", stroke)
    api.mirror_children(parent)
    assert rows() == ["Sketch Mirror", "Sketch Mirror (Wings)"]
    assert sum(map(is_helper, bpy.data.collections)) == 3
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    assert [each.object.original for each in instances].count(parent) == 1


def test_a_collection_made_inside_ours_is_handed_back_in_sight():
    parent, (stroke, _) = add_sketch()
    api.mirror_children(parent)
    bpy.context.view_layer.update()
    wings = add_collection("Wings", inside=bpy.data.collections["Mirror Data"])
    bpy.context.scene.collection.objects.unlink(stroke)
    wings.objects.link(stroke)
    assert_right(total=4)


@pytest.mark.parametrize(
    ("settings", "copy"), [({"axes": "X"}, 1), ({"axes": "XY"}, 3), ({"group": "Dnd"}, 5)]
)
def test_changing_sides_changes_nothing_on_any_frame(ship, settings, copy):
    mirror, hull, wing = ship
    mirror.weld(hull)
    tip, badge = add_stroke(wing, name="Tip"), add_stroke(hull, name="Badge")
    MirrorPart(badge).way = "SINGLE"
    api.mirror_children(mirror.parent, order=3, **settings)
    mirror.parent.rotation_euler = (0.2, 0.1, 0.3)

    def play():
        return [bpy.context.scene.frame_set(frame) or points() for frame in (1, 5, 9)]

    before, frame = play(), np.array(mirror.parent.matrix_world)
    wanted = [
        frame @ mirror.operations[copy] @ np.linalg.inv(frame) @ obj.matrix_world for obj in (tip, hull)
    ]
    mirror.swap(tip, copy)
    mirror.swap(hull, copy)
    for now, then in zip(play(), before, strict=True):
        assert_same_rows(now, then)
    assert np.allclose([tip.matrix_world, hull.matrix_world], wanted, atol=1e-5)


def test_what_cannot_change_sides_or_be_welded_is_refused(ship):
    mirror, hull, wing = ship
    wing.constraints.new("TRACK_TO").target = add_object("Target")
    for request, message in (
        (lambda: mirror.swap(wing), "stays behind"),
        (lambda: mirror.swap(hull, 2), "at most 1"),
        (lambda: mirror.weld(api.add_stroke(mirror.parent)), "not a mesh"),
        (lambda: api.mirror_children(mirror.parent, group="p1").swap(hull), "whole pattern"),
        (lambda: mirror.weld(hull), "set the symmetry"),
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            request()
