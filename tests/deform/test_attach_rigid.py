"""A rigid attachment is where its Location says, however that came about."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from tests.formats.scenes import FRAMES
from tests.support.bend import farthest, panel, wrapped
from tests.support.blender import add_object, degrees_between, evaluated
from tests.support.scene import reopen, select, without_the_add_on

pytestmark = pytest.mark.usefixtures("trees")
FORMATS = Path(__file__).parents[1] / "formats"


def knob(**properties):
    obj = panel("Knob", 0.02, 0.02, location=(0.7, -0.01, 0.1), **properties)
    api.add_screen(radius=1).attach(obj, "RIGID")
    select(obj)
    return obj


def assert_at(x, name="Knob", z=0.1):
    shown = evaluated(bpy.context.scene.objects[name])
    assert shown.points.mean(axis=0) == pytest.approx(wrapped([(x, -0.01, z)], 1)[0], abs=1e-5)
    assert degrees_between(shown.normals, -np.array([np.sin(x), np.cos(x), 0])).max() < 0.05


def test_moves_duplicates_undo_and_reopening_agree(tmp_path, capfd):
    knob()
    assert_at(0.7)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    # True stores the undo step before the scene is updated, as a typed value does.
    bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(-1.2, 0, 0.2))
    assert bpy.context.object.location[:] == pytest.approx((-0.5, -0.01, 0.3), abs=1e-6)
    assert_at(-0.5, z=0.3)
    bpy.ops.ed.undo()
    assert_at(0.7)
    bpy.ops.ed.redo()
    assert_at(-0.5, z=0.3)
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (0.8, 0, 0)})
    for _ in range(2):
        assert_at(-0.5, z=0.3)
        assert_at(0.3, "Knob.001", z=0.3)
        reopen(tmp_path / "knobs.blend")
    assert "cycle" not in "".join(capfd.readouterr())


def test_keyframes_and_edits_slide_it_without_the_add_on(tmp_path):
    obj = knob()
    for frame, obj.location.x in ((1, 0.7), (11, -0.3)):
        obj.keyframe_insert("location", index=0, frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "knob.blend"))
    with without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, use_scripts=False)
        for frame, x in ((6, 0.2), (11, -0.3), (1, 0.7)):
            bpy.context.scene.frame_set(frame)
            assert_at(x)
        bpy.data.objects["Knob"].location.z = -0.2
        assert_at(0.7, z=-0.2)


def test_a_bake_keeps_its_slide():
    obj, scene = knob(), bpy.context.scene
    scene.frame_end = 3
    for frame, obj.location.x in ((3, -0.3), (1, 0.7)):
        obj.keyframe_insert("location", index=0, frame=frame)
    api.bake(bpy.data.objects["CurvedScreen"], replace=True)
    assert not any(each.constraints or each.modifiers for each in bpy.data.objects)
    for frame, x in ((2, 0.2), (3, -0.3), (1, 0.7)):
        scene.frame_set(frame)
        assert_at(x)


def test_a_local_limit_of_its_rotation_leaves_it_facing_along_the_normal():
    obj = panel("Knob", 0.02, 0.02, location=(0.7, -0.01, 0.1), rotation_euler=(0, 0, 1))
    limit = obj.constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_z = "LOCAL", True
    api.add_screen(radius=1).attach(obj, "RIGID")
    assert_at(0.7)


def test_a_library_override_stays_on_the_curve_after_reopening(tmp_path):
    source, library = panel("Knob", 0.02, 0.02, location=(0.7, -0.01, 0.1)), str(tmp_path / "library.blend")
    bpy.data.libraries.write(library, {source})
    bpy.data.objects.remove(source)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Knob"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    api.add_screen(radius=1).attach(linked.objects[0].override_create(remap_local_usages=True), "RIGID")
    reopen(tmp_path / "menu.blend")
    assert_at(0.7)
    bpy.context.scene.objects["Knob"].location.x = -0.4
    assert_at(-0.4)
    override = bpy.context.scene.objects["Knob"]
    api.Screen(bpy.data.objects["CurvedScreen"]).detach(override)
    assert evaluated(override).points.mean(axis=0) == pytest.approx((-0.4, -0.01, 0.1), abs=1e-6)
    assert not override.parent and not override.constraints


@pytest.mark.parametrize("scale", [(0.5, 0.5, 0.5), (2, 1, 3)])
def test_without_keep_radius_both_kinds_scale_with_the_screen(scale):
    parts = [knob(), panel("Banner", 0.5, 0.1, location=(-0.3, -0.01, 0))]
    screen = api.Screen(bpy.data.objects["CurvedScreen"])
    screen.attach(parts[1])
    before = [evaluated(part).points for part in parts]
    screen.object.scale = scale
    assert parts[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.to_scale()[:] == (
        pytest.approx((1, 1, 1))
    )
    screen.keep_radius = False
    for part, points in zip(parts, before, strict=True):
        assert farthest(points * scale, evaluated(part).points) < 1e-5


@pytest.mark.parametrize("kind", ["screen", "wall"])
def test_converting_the_screen_leaves_both_kinds_as_they_are(kind):
    screen = api.add_screen(radius=1, radius_vertical=2) if kind == "screen" else api.add_led_wall()
    parts = [panel(mode, 1.2, 0.3, location=(0.1, -0.01, 0.1)) for mode in ("BEND", "RIGID")]
    for part in parts:
        screen.attach(part, part.name)
    screen.object.scale = (1.2, 1.2, 1.2)
    before = [evaluated(part).points for part in parts]
    select(screen.object)
    bpy.ops.object.convert(target="MESH")
    for part, points in zip(parts, before, strict=True):
        assert farthest(points, evaluated(part).points) < 1e-5


def test_a_driver_of_its_location_slides_it():
    obj, scene = knob(), bpy.context.scene
    curve = obj.driver_add("location", 0)
    curve.keyframe_points.clear()
    for rate in (0.1, -0.05):
        curve.driver.expression = f"frame * {rate}"
        bpy.context.view_layer.update()
        for frame in (8, 3):
            scene.frame_set(frame)
            assert_at(frame * rate)
    obj.driver_remove("location", 0)
    obj.location.x = 0.4
    assert_at(0.4)


def test_it_slides_in_the_space_of_its_earlier_parent():
    obj = knob(parent=add_object("Group", location=(-0.9, 0, 0), scale=(2, 1, 1)))
    assert_at(0.5)
    obj.location.x = 0.3
    assert_at(-0.3)


def test_clearing_its_animation_leaves_it_on_the_curve():
    obj = knob()
    obj.animation_data_clear()
    obj.location.x = -0.2
    assert_at(-0.2)


def test_clearing_its_parent_leaves_it_in_place_and_free():
    obj = knob()
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    assert_at(0.7)
    handlers.flush()
    assert not obj.constraints and not obj.animation_data and len(bpy.data.objects) == 2


def test_a_reconcile_of_a_whole_file_changes_nothing():
    obj = knob()
    obj.driver_add("location", 2).driver.expression = "0.1"
    handlers.flush()
    animated = [each for each in bpy.data.objects if each.animation_data]
    for each in animated:
        for curve in each.animation_data.drivers:
            curve.lock = curve.data_path != "location"
    handlers.flush()
    ours = [
        curve for each in animated for curve in each.animation_data.drivers if curve.data_path != "location"
    ]
    assert len(ours) == 8 and all(curve.lock for curve in ours)


@pytest.mark.parametrize(("file", "name"), [("1/screens", "Winged"), ("2/shapes", "Rig")])
def test_those_of_older_formats_slide_like_new_ones(file, name):
    """`test_formats.py` checks that they open where they were."""
    bpy.ops.wm.open_mainfile(filepath=str(FORMATS / f"{file}.blend"), use_scripts=False)
    bpy.context.scene.frame_set(FRAMES[-1])
    old, screen = bpy.data.objects["Knob"], api.Screen(bpy.data.objects[name])
    before = evaluated(old).points
    assert sum(obj.name.startswith("Knob") for obj in bpy.data.objects) == 4
    new = panel("New", 0.1, 0.1, location=old.location)
    screen.attach(new, "RIGID")
    old.location.x = new.location.x = 0.6
    assert farthest(before, evaluated(old).points) > 1
    assert farthest(evaluated(new).points, evaluated(old).points) < 1e-5


def test_an_edited_constraint_is_not_passed_on_to_the_next_attachment():
    first = knob()
    [constraint] = first.constraints
    constraint.influence, constraint.enabled, constraint.mix_mode = 0.5, False, "REPLACE"
    second = panel("Second", 0.02, 0.02, location=(-0.4, -0.01, 0.1))
    api.Screen(first.parent.parent.parent).attach(second, "RIGID")
    assert_at(-0.4, "Second")
    assert second.constraints.keys() == [constraint.name]
