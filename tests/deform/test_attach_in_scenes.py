"""Attachments that are moved, duplicated or carried by a parent, and those on domes and meshes."""

import threading

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from curved_screen_addon.blender.versions import set_input
from curved_screen_addon.deform.groups.attach import BENT, FROZEN
from curved_screen_addon.nodes.modifier import find_modifier
from curved_screen_addon.nodes.tree import identifier_of
from tests.support.bend import farthest, panel, primitive, surface_samples, text, unwrapped, wrapped
from tests.support.blender import add_object, degrees_between, evaluated
from tests.support.scene import census, reopen, select, without_the_add_on
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")
each_mode = pytest.mark.parametrize("mode", ["BEND", "RIGID"])


def tag(**properties):
    return panel("Tag", 0.02, 0.01, **{"location": (0.4, -0.01, 0.1), **properties})


def middle(obj):
    points = evaluated(obj).points
    return (points.min(axis=0) + points.max(axis=0)) / 2


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_a_moved_rigid_attachment_slides_along_the_curve(scale):
    screen, obj = api.add_screen(radius=1), tag()
    screen.object.scale = scale
    screen.attach(obj, "RIGID")
    for x in (-0.7, 0.2):
        obj.location.x = x
        assert middle(obj) == pytest.approx(wrapped([(x, -0.01, 0.1)], 1)[0], abs=1e-5)
        assert degrees_between(evaluated(obj).normals, -np.array([np.sin(x), np.cos(x), 0])).max() < 0.05
    select(obj)
    obj.rotation_euler.y, obj.scale = 0.4, (2, 1, 3)
    before = evaluated(obj).points
    bpy.ops.object.transform_apply(location=False)
    assert evaluated(obj).points == pytest.approx(before, abs=1e-5)


def keyed_parent():
    parent = add_object("Slider")
    for frame, parent.location.x, parent.rotation_euler.y in ((9, 0.3, 0.5), (1, 0, 0)):
        parent.keyframe_insert("location", frame=frame)
        parent.keyframe_insert("rotation_euler", frame=frame)
    return parent


@each_mode
@pytest.mark.parametrize("is_on_a_rig", [False, True])
def test_an_earlier_parent_goes_on_moving_it(mode, is_on_a_rig):
    screen, obj, scene = api.add_screen(radius=1), tag(parent=keyed_parent()), bpy.context.scene
    scene.frame_set(9)
    flat, rig = evaluated(obj).points, add_object("Rig")
    scene.frame_set(1)
    if is_on_a_rig:
        screen.object.parent = obj.parent.parent = rig
    before = census("objects")
    for each in ("RIGID", "BEND", mode):
        screen.attach(obj, each)
    rig.location.z = 5
    scene.frame_set(9)
    assert farthest(wrapped(flat, 1), evaluated(obj).points - (0, 0, 5 * is_on_a_rig)) < (
        1e-5 if mode == "BEND" else 3e-4
    )
    screen.detach(obj)
    assert (census("objects"), obj.parent.name) == (before, "Slider")


def tube():
    obj = primitive("cylinder", vertices=96, radius=2, depth=3, end_fill_type="NOTHING")
    obj.data.shade_smooth()
    return api.make_screen(obj, resolution=(300, 100))


SCREENS = {"screen": api.add_screen, "dome": lambda: api.add_dome(diameter=4), "mesh": tube}


@each_mode
@pytest.mark.parametrize("kind", [*SCREENS, "carried"])
@pytest.mark.parametrize("with_screen", [False, True])
def test_a_duplicate_is_independent(kind, mode, with_screen, tmp_path):
    screen = SCREENS.get(kind, api.add_screen)()
    obj = (
        tag(parent=keyed_parent())
        if kind == "carried"
        else tag(location=(0.4, 1.8 * (kind != "screen"), 0.3))
    )
    screen.attach(obj, mode)
    start, count = middle(obj), len(bpy.data.objects)
    select(obj, *[screen.object] * with_screen)
    bpy.ops.object.duplicate()
    copies = bpy.context.selected_objects
    for each in copies:
        each.location.z += 3 if each != bpy.context.object else 0.1 * (not with_screen)
    moved = middle(bpy.context.object) - start
    assert moved[2] == pytest.approx(3 if with_screen else 0.1, abs=0.02)
    assert middle(obj) == pytest.approx(start)
    names = [each.name for each in copies]
    reopen(tmp_path / "copies.blend")
    assert middle(bpy.data.objects["Tag.001"]) == pytest.approx(start + moved, abs=1e-5)
    select(*(bpy.data.objects[name] for name in names))
    bpy.ops.object.delete()
    assert len(bpy.context.scene.objects) == count


@each_mode
def test_attachments_ride_on_a_dome(mode):
    dome, way = api.add_dome(diameter=4), np.array([0.6, 0.48, 0.64])
    dome.object.location = (0, 0, 0)
    label = panel("Label", 1.2, 0.3, location=way * 1.95)
    dome.attach(label, mode)
    assert len(evaluated(label).points) < 5000
    for dome.diameter in (4, 8):
        radius, shown = dome.diameter / 2 - 0.05, evaluated(label)
        if mode == "RIGID":
            assert middle(label) == pytest.approx(way * radius, abs=0.03)
            assert degrees_between(shown.normals, -way).max() < 1
        else:
            assert np.linalg.norm(surface_samples(label), axis=1) == pytest.approx(radius, abs=0.005)
            assert degrees_between(shown.normals, -shown.corners).max() < 2
        # It is level, reads from left to right, and has its length.
        left, right = (shown.corners[np.abs(shown.uv - (u, 0)).sum(axis=1).argmin()] for u in (0, 1))
        assert left[2] == pytest.approx(right[2], abs=0.02) and np.cross(left, right)[2] < 0
        assert np.linalg.norm(right - left) == pytest.approx(1.2, rel=0.05)
    assert not any(obj.modifiers for obj in api.bake(dome.object, shape_keys=False))


def test_a_label_lies_on_a_mesh_screen_and_follows_its_edits():
    screen, label = tube(), text("Hi", 0, location=(0, -2.001, 0), scale=(2, 1, 1))
    flat = evaluated(label).points
    screen.attach(label)
    for scale in (1, 1.5):
        points = unwrapped(np.add(evaluated(label).points, (0, 2 * scale, 0)), -2 * scale)
        assert points[:, 1] == pytest.approx(-0.001, abs=0.002)
        assert np.ptp(points[:, [0, 2]], axis=0) == pytest.approx(np.ptp(flat[:, :2], axis=0), rel=0.01)
        screen.object.data.transform(Matrix.Scale(1.5, 4))
        screen.object.data.update()
    screen.detach(label)
    assert np.array_equal(evaluated(label).points, flat)


def test_a_keyed_radius_keeps_one_topology():
    screen, obj = api.add_screen(), panel(width=1.5, location=(0, -0.01, 0))
    screen.attach(obj)
    for frame, screen.radius in ((1, 5), (3, 0.8)):
        screen.keyframe("radius", frame)
    faces = {tuple(evaluated(obj).faces)}
    for frame in (2, 3):
        bpy.context.scene.frame_set(frame)
        faces.add(tuple(evaluated(obj).faces))
    assert len(faces) == 1


@pytest.mark.parametrize("radius", [0.7, 2, -1])
def test_an_attachment_a_fifth_of_a_millimetre_in_front_never_crosses_its_screen(radius):
    screen, obj = api.add_screen(radius=radius), panel(width=1.3, height=0.5, location=(0.03, -0.0002, 0))
    screen.attach(obj)
    uv = np.c_[np.linspace(0.25, 0.75, 400), np.full(400, 0.51)]
    points, normals, depsgraph = (
        screen.point_at(uv),
        screen.normal_at(uv),
        bpy.context.evaluated_depsgraph_get(),
    )
    hits = {
        bpy.context.scene.ray_cast(depsgraph, point + normal * 0.1, -normal)[4]
        for point, normal in zip(points, normals, strict=True)
    }
    assert hits == {obj}


def change_radius(screen, obj, folder):
    screen.radius = 1.2


def key_amount(screen, obj, folder):
    for frame, screen.amount in ((9, 0.5), (1, 1)):
        screen.keyframe("amount", frame)
    bpy.context.scene.frame_set(9)


def change_without_the_add_on(screen, obj, folder):
    # A setter would install the handlers again, so this writes the modifier's input.
    modifier = screen.inputs.modifier
    with without_the_add_on():
        set_input(modifier, identifier_of(modifier.node_group, "Radius"), 3.0)
        assert not handlers.is_listening()
        assert middle(obj) == pytest.approx(wrapped([obj.location], 3)[0], abs=1e-4)


def rest(screen, obj, folder):
    assert bpy.app.timers.is_registered(handlers._rest)
    while handlers._rest() is not None:
        pass
    assert find_modifier(obj, BENT)


def save(screen, obj, folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "moved.blend"), copy=True)
    with bpy.data.libraries.load(str(folder / "moved.blend")) as (saved, _):
        assert sorted(saved.objects) == ["CurvedScreen", "Tag"] and FROZEN.name not in saved.node_groups


CHANGES = {
    "radius": change_radius,
    "keys": key_amount,
    "disabled": change_without_the_add_on,
    "scale": lambda screen, obj, folder: setattr(screen.object.scale, "x", 1.5),
    "place": lambda screen, obj, folder: setattr(obj.location, "x", -0.5),
    "saved": save,
    "rest": rest,
}


@pytest.mark.parametrize("change", CHANGES)
def test_dragging_a_screen_rebuilds_no_attachment_and_it_still_follows(change, tmp_path):
    screen, obj, rebuilt = api.add_screen(), tag(), []
    screen.attach(obj)
    shape, before = evaluated(obj).points, census("objects", "meshes")

    def note(scene, depsgraph):
        rebuilt.append(
            any(each.is_updated_geometry and each.id.original == obj for each in depsgraph.updates)
        )

    bpy.app.handlers.depsgraph_update_post.insert(0, note)
    for screen.object.location.x in (1, 2, 3, 4, 5, 0):
        shown = evaluated(obj).points
        assert shown - screen.object.location == pytest.approx(shape, abs=1e-6)
    bpy.app.handlers.depsgraph_update_post.remove(note)
    assert rebuilt[-3:] == [False] * 3
    CHANGES[change](screen, obj, tmp_path)
    flat = np.multiply(obj.location, screen.object.scale)
    assert middle(obj) == pytest.approx(wrapped([flat], screen.radius / screen.amount)[0], abs=1e-4)
    obj.update_tag()
    evaluated(obj)
    assert census("objects", "meshes") == before


def drag(screen):
    for _ in range(4):
        screen.object.location.x += 0.1
        bpy.context.view_layer.update()


def test_the_freeze_does_not_outlive_an_undo():
    screen, obj = api.add_screen(), tag()
    screen.attach(obj)
    bpy.ops.ed.undo_push()
    drag(screen)
    assert find_modifier(obj, FROZEN)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert find_modifier(bpy.data.objects["Tag"], BENT) and len(bpy.data.objects) == 2


@pytest.mark.parametrize("keyed", ["screen", "attachment"])
def test_a_thread_that_changes_the_frame_after_a_drag_sees_the_animation(keyed):
    screen, obj = api.add_screen(radius=1), tag()
    screen.attach(obj)
    for frame, value in ((2, 0.7), (1, 0.4)):
        if keyed == "screen":
            screen.radius = value
            screen.keyframe("radius", frame)
        else:
            obj.location.x = value
            obj.keyframe_insert("location", frame=frame)
    with user_data_kept("CurvedScreen'].location", "CurvedScreen'].matrix_basis"):
        drag(screen)
    render = threading.Thread(target=bpy.context.scene.frame_set, args=(2,))
    render.start()
    render.join()
    x, radius = (0.4, 0.7) if keyed == "screen" else (0.7, 1)
    assert middle(obj) - (0.4, 0, 0) == pytest.approx(wrapped([(x, -0.01, 0.1)], radius)[0], abs=1e-4)


@pytest.mark.parametrize(
    "add", [api.add_screen, api.add_led_wall, api.add_dome], ids=lambda add: add.__name__
)
def test_a_plain_attachment_has_no_warning(add):
    label = text("Hi", 0, location=(0, -0.01, 0.5), rotation_euler=(np.pi / 2, 0, 0), scale=(0.3,) * 3)
    add().attach(label)
    evaluated(label)
    assert [each.message for each in label.modifiers[0].node_warnings] == []
