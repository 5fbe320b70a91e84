"""Objects laid out on the flat screen follow its curve."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from curved_screen_addon.deform.attachment.attach import attach, detach
from curved_screen_addon.deform.deformable import wrapping_of
from tests.support.bend import carried_normals, farthest, panel, surface_samples, text, unwrapped, wrapped
from tests.support.blender import add_camera, add_object, degrees_between, evaluated, run_in_new_blender
from tests.support.scene import census, select
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")
PLACE = np.array([0.6, -0.02, 0.3])


def button(**properties):
    return panel("Button", 0.5, 0.2, location=PLACE, rotation_euler=(0, 0.3, 0), **properties)


def rigidly(flat, place, *radii):
    """`flat` about PLACE, carried to where `place` is on the curve."""
    axes = [
        wrapped([place + step], *radii)[0] - wrapped([place - step], *radii)[0] for step in np.eye(3) * 1e-5
    ]
    return wrapped([place], *radii) + (flat - PLACE) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))


def expected(mode, flat, scale, *radii):
    return wrapped(flat * scale, *radii) if mode == "BEND" else rigidly(flat, PLACE * scale, *radii)


@pytest.mark.parametrize("mode", ["BEND", "RIGID"])
def test_follows_radius_scale_and_motion(mode):
    screen, obj = api.add_screen(), button()
    flat = evaluated(obj).points
    attach(screen.object, obj, mode)
    screen.object.location, screen.object.rotation_euler = (3, 1, 2), (0.2, 0.4, 1)
    turn = np.array(screen.object.rotation_euler.to_matrix())
    for radii, scale in (
        ((2, 0), (1, 1, 1)),
        ((-1.5, 3), (1, 1, 1)),
        ((0, 0), (1, 1, 1)),
        ((2, 0), (2.5, 1, 0.5)),
    ):
        screen.radius, screen.radius_vertical = radii
        screen.object.scale = scale
        wanted = expected(mode, flat, scale, *radii) @ turn.T + (3, 1, 2)
        assert farthest(wanted, evaluated(obj).points) < 1e-5


@pytest.mark.parametrize("mode", ["BEND", "RIGID"])
@pytest.mark.parametrize("scale", [(2, 1, 0.5), (-2, 1, 1), (1, 1, -1)])
@pytest.mark.parametrize("is_applied", [False, True])
def test_attaching_to_a_scaled_screen_keeps_the_layout(mode, scale, is_applied):
    screen, obj = api.add_screen(), button(parent=add_object("Group"))
    screen.object.scale = scale
    if is_applied:
        select(screen.object)
        bpy.ops.object.transform_apply()
    flat = evaluated(obj).points
    attach(screen.object, obj, mode)
    assert farthest(expected(mode, flat, 1, 2), evaluated(obj).points) < 1e-5


@pytest.mark.parametrize("mode", ["BEND", "RIGID"])
def test_applying_the_screens_scale_moves_nothing(mode):
    screen, obj = api.add_screen(), panel(width=0.3, height=0.2, location=PLACE)
    attach(screen.object, obj, mode)
    screen.object.scale = (2, 1, 0.5)
    before = evaluated(obj).points
    select(screen.object)
    bpy.ops.object.transform_apply()
    assert farthest(before, evaluated(obj).points) < 1e-5


def test_bent_attachment_is_smooth_whatever_the_amount():
    screen, obj = api.add_screen(radius=1), panel(width=1.8, location=(0, -0.01, 0))
    attach(screen.object, obj)
    assert unwrapped(surface_samples(obj), 1)[:, 1] == pytest.approx(-0.01, abs=0.001)
    shown = evaluated(obj)
    wanted = carried_normals(
        lambda p: wrapped(p, 1), unwrapped(shown.corners, 1), shown.normals * 0 + (0, -1, 0)
    )
    assert degrees_between(shown.normals, wanted).max() < (0.01 if CAN_SET_NORMALS else 3)
    screen.amount = 0
    assert evaluated(obj).faces == shown.faces


def winged_screen():
    screen = api.add_screen(width=1.5, segments=256)
    screen.left_wing.width, screen.left_wing.hinge = 1, 1.0
    screen.right_wing.width, screen.right_wing.radius, screen.right_wing.hinge = 1, -0.8, -0.4
    return screen


def winged_wall():
    wall = api.add_led_wall(columns=4, rows=2, joint_angle=0.15)
    wall.left_wing.width, wall.left_wing.hinge, wall.right_wing.width = 1, 0.6, 1
    return wall


@pytest.mark.parametrize("make", [winged_screen, winged_wall])
def test_attachments_lie_on_walls_and_wings(make):
    screen = make()
    screen.thickness = 0
    shown = evaluated(screen.object)
    display = BVHTree.FromPolygons(shown.points.tolist(), shown.faces)
    strip = panel("Strip", 3.2, 0.3)
    tags = [panel("Tag", 0.01, 0.01, location=(x, 0, 0.2)) for x in (-1.4, 0.3, 1.3)]
    attach(screen.object, strip)
    for tag in tags:
        attach(screen.object, tag, "RIGID")
    for point in surface_samples(strip):
        nearest, normal, _, _ = display.find_nearest(point)
        assert abs((point - nearest) @ normal) < 0.00105
    wrapping_of(strip)["Divide in Steps"] = False
    assert len(evaluated(strip).faces) < 150
    for tag in tags:
        shown = evaluated(tag)
        nearest, normal, _, _ = display.find_nearest(shown.points.mean(axis=0))
        assert abs((shown.points.mean(axis=0) - nearest) @ normal) < 1e-5
        assert degrees_between(shown.normals, np.array(normal)).max() < 0.2
    shown, sizes = evaluated(strip), [len(face) for face in evaluated(strip).faces]
    centres = [shown.points[list(face)].mean(axis=0) for face in shown.faces]
    normals = np.repeat([display.find_nearest(centre)[1] for centre in centres], sizes, axis=0)
    if CAN_SET_NORMALS:
        assert degrees_between(shown.normals, normals).max() < (0.01 if screen.is_wall else 3.5)


def test_animates_without_the_add_on(tmp_path):
    screen, objects = api.add_screen(), {mode: button() for mode in ("BEND", "RIGID")}
    flat = evaluated(objects["BEND"]).points
    for mode, obj in objects.items():
        obj.name = mode
        attach(screen.object, obj, mode)
    for frame, screen.amount, screen.radius, screen.object.scale.x in ((1, 0, 1, 1), (11, 1, 2, 3)):
        screen.keyframe("amount", frame)
        screen.keyframe("radius", frame)
        screen.object.keyframe_insert("scale", frame=frame)
    path = str(tmp_path / "menu.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    run_in_new_blender(
        f"import numpy\nbpy.ops.wm.open_mainfile(filepath={path!r}, use_scripts=False)\n"
        "bpy.context.scene.frame_set(6)\n"
        "assert all(c.driver.is_simple_expression for c in bpy.data.objects['BEND'].animation_data.drivers)\n"
        "for name in 'BEND', 'RIGID':\n"
        "    obj = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())\n"
        "    numpy.save(name, [obj.matrix_world @ vertex.co for vertex in obj.data.vertices])",
        tmp_path,
    )
    for mode in objects:
        assert farthest(expected(mode, flat, (2, 1, 1), 3), np.load(tmp_path / f"{mode}.npy")) < 1e-5


@pytest.mark.parametrize("modes", [["BEND"], ["RIGID"], ["BEND", "RIGID", "RIGID", "BEND"]])
@pytest.mark.parametrize("has_parent", [False, True])
def test_detach_restores_everything(modes, has_parent):
    screen = api.add_screen()
    parent = add_object("Parent", location=(0.1, 0, 0), scale=(1, 1, 2)) if has_parent else None
    obj = button(parent=parent)
    obj.matrix_parent_inverse.translation = (0, 0, 0.1)
    label = text(parent=obj, scale=(0.1, 0.1, 0.1))
    before, shapes = census(), [evaluated(part).points for part in (obj, label)]
    with user_data_kept():
        for mode in modes:
            attach(screen.object, obj, mode)
            assert len(label.modifiers) == (mode == "BEND")
            assert farthest(shapes[1][:5], evaluated(label).points) > 0.01
        detach(screen.object, obj)
    assert (census(), obj.parent) == (before, parent)
    for part, shape in zip((obj, label), shapes, strict=True):
        assert not part.modifiers and not part.animation_data and set(part.keys()) <= {"cycles"}
        assert np.array_equal(evaluated(part).points, shape)


@pytest.mark.parametrize("add", [api.add_screen, api.add_dome], ids=lambda add: add.__name__)
def test_detach_keeps_keyframes_drivers_and_constraints(add):
    screen, obj = add(), button()
    obj.keyframe_insert("location")
    obj.driver_add("scale", 0).driver.expression = "2"
    first, _ = (obj.constraints.new(kind) for kind in ("LIMIT_SCALE", "LIMIT_LOCATION"))
    obj.constraints.active, obj.parent_vertices = first, (3, 4, 5)
    with user_data_kept():
        for mode in ("RIGID", "BEND", "RIGID"):
            screen.attach(obj, mode)
        screen.detach(obj)


def test_attaching_a_moved_duplicate_again_keeps_both_places():
    screen, obj = api.add_screen(), button()
    flat = evaluated(obj).points
    attach(screen.object, obj, "RIGID")
    select(obj)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.location.x = -0.4
    bpy.ops.curved_screen.attach(mode="RIGID")
    assert farthest(rigidly(flat, PLACE - (1, 0, 0), 2), evaluated(copy).points) < 1e-5
    assert farthest(rigidly(flat, PLACE, 2), evaluated(obj).points) < 1e-5


@pytest.mark.parametrize("mode", ["BEND", "RIGID"])
def test_detaches_from_a_deleted_screen(mode):
    obj = button()
    flat = evaluated(obj).points
    screen = api.add_screen()
    attach(screen.object, obj, mode)
    select(screen.object)
    bpy.ops.object.delete()
    assert np.isfinite(evaluated(obj).points).all()
    select(obj)
    bpy.ops.curved_screen.detach()
    assert np.array_equal(evaluated(obj).points, flat)
    assert list(bpy.context.scene.objects) == [obj]


def test_refusals_change_nothing():
    screen, obj, camera = api.add_screen().object, button(), add_camera((0, 0, 0))
    screen.parent = add_object("Stand")
    bent = api.bend(panel("Bent")).object
    before = census()
    for arguments, message in (
        ((screen, obj, "GLUE"), "Mode"),
        ((obj, camera), "not a curved screen"),
        ((screen, screen), "itself"),
        ((screen, screen.parent, "RIGID"), "its own child"),
        ((screen, camera), '"Camera".*Rigid'),
        ((screen, bent), '"Bent" has a curve of its own'),
        ((screen, None), "Expected an object"),
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            attach(*arguments)
    with pytest.raises(api.CurvedScreenError, match="not attached"):
        detach(screen, obj)
    with pytest.raises(api.CurvedScreenError, match="is a screen"):
        api.bend(screen)
    assert census() == before
    assert not (obj.parent or camera.parent or bent.parent)


def test_operator_does_the_rest_of_the_selection():
    screen, obj, camera = api.add_screen().object, button(), add_camera((0, 0, 0))
    select(obj, camera, active=screen)
    assert bpy.ops.curved_screen.attach() == {"FINISHED"}
    assert (obj.parent, camera.parent) == (screen, None)
    bpy.ops.curved_screen.detach()
    assert obj.parent is None
