"""Parts that their mirror maps onto themselves."""

import bpy
import pytest
from mathutils import Matrix

from curved_screen_addon import api
from curved_screen_addon.mirror.mirror import MirrorPart
from tests.support.blender import add_object
from tests.support.mirror import add_cube, add_sketch, add_stroke, assert_right, shown
from tests.support.scene import nothing_freed_after_updates, reopen, select


def showings():
    return len(shown()["Cube"])


@pytest.fixture
def hull():
    """A part that joined as its own mirror image, and has since been pulled out of shape."""
    hull = add_cube(add_object("Ship"), location=(0, 1, 0), rotation=(0, 0, 1.5707963))
    api.mirror_children(hull.parent)
    assert showings() == 1
    hull.data.vertices[0].co.y += 0.1
    select(hull)
    return hull


def test_an_edited_part_stays_single_on_the_plane(hull, tmp_path):
    hull.location.z, hull.scale.y, hull.parent.name = 2, 3, "Boat"
    hull.keyframe_insert("color")
    hull.shape_key_add()
    assert showings() == 1
    bpy.ops.object.transform_apply()
    assert showings() == 1
    bpy.ops.object.duplicate()
    assert len(shown()["Cube.001"]) == 1
    hull.location.x = 2
    assert showings() == 2
    reopen(tmp_path / "ship.blend")
    assert showings() == 2
    bpy.data.objects["Cube"].location.x = 0
    assert showings() == 1


@pytest.mark.parametrize(
    "leave",
    [
        lambda hull: hull.data.transform(Matrix.Translation((0, 1, 0))) or hull.data.update(),
        lambda hull: api.Mirror(hull.parent).move_plane(Matrix.Translation((0.1, 0, 0))),
        lambda hull: hull.keyframe_insert("location"),
        lambda hull: (
            setattr(api.Mirror(hull.parent), "group", "p1") or api.mirror_children(hull.parent, repeat=(2, 1))
        ),
    ],
)
def test_what_takes_a_part_off_the_plane_is_undone(hull, leave):
    bpy.ops.ed.undo_push()
    leave(hull)
    bpy.ops.ed.undo_push()
    assert showings() == 2
    for step, count in ((bpy.ops.ed.undo, 1), (bpy.ops.ed.redo, 2), (bpy.ops.ed.undo, 1)):
        step()
        assert showings() == count


def test_a_part_is_tested_anew_when_it_joins_again(hull):
    ship, hull.parent = hull.parent, None
    assert showings() == 1 and not hull.keys()
    hull.parent = ship
    assert showings() == 2


def test_what_maps_onto_itself_is_shown_once_while_it_stays_on_the_plane():
    parent, _ = add_sketch(1)
    head = add_cube(parent, location=(0, 1, 2))
    add_stroke(head, name="Ear")
    mirror = api.mirror_children(parent)

    def counts():
        return [len(shown()[name]) for name in ("Cube", "Ear")]

    assert counts() == [1, 2] and MirrorPart(head).way == "SINGLE"
    head.location.x = 0.01
    assert counts() == [2, 2]
    head.location.x = 0
    assert counts() == [1, 2]
    head.data.vertices[0].co *= 0.5
    assert counts() == [1, 2]
    mirror.axes = "Y"
    assert counts() == [2, 2]
    mirror.axes = "X"
    parent.parent = add_object("Outer", location=(3, 0, 0))
    api.mirror_children(parent.parent)
    assert counts() == [2, 4]
    mirror.leave_out(head, False)
    assert counts() == [4, 4]


def test_an_animated_object_that_starts_on_the_plane_is_mirrored():
    cube = add_cube(add_object("Sketch"))
    cube.keyframe_insert("location", frame=1)
    api.mirror_children(cube.parent)
    assert_right(total=2)


@nothing_freed_after_updates()
def test_a_lone_head_takes_its_copies_away_safely():
    parent = add_object("Body")
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.parent = parent
    api.mirror_children(parent)
    assert len(shown()["Cube"]) == 1 and len(bpy.context.scene.objects) == 2
    parent.location.z = 1
    bpy.context.view_layer.update()
    assert len(bpy.data.objects) == 2
