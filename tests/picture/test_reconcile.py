"""What follows from edits: duplicates, test pictures, and undo."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush, paused
from curved_screen_addon.picture.display import find_display
from tests.support.content import noise, save_picture
from tests.support.user_data import user_data_kept
from tests.support.viewer import SCREEN_TREES

pytestmark = pytest.mark.usefixtures("trees")
TREES = SCREEN_TREES


def update():
    bpy.context.view_layer.update()


def small_wall():
    return api.add_led_wall(columns=4, rows=3, cabinet_pixels=(64, 64))


def shown(name="LEDWall"):
    return find_display(bpy.data.objects[name])


def settle_undo():
    """Stores steps until two are equal. Undo then leaves alone the data-blocks that the next step doesn't change."""
    for _ in range(3):
        update()
        bpy.ops.ed.undo_push()


def full_copy():
    update()
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.evaluated_depsgraph_get()


def test_a_test_picture_waits_for_a_flush_and_a_panel_does_not_draw_it():
    wall = small_wall()
    first = shown().image
    wall.columns = 6
    update()
    assert api.Screen(wall.object, read_only=True).picture == first
    flush()
    second = shown().image
    assert second.size[0] / second.size[1] == 2
    flush()
    assert list(bpy.data.images) == [second]
    wall.columns = 3
    assert wall.picture.size[0] == wall.picture.size[1]


@pytest.mark.parametrize("is_redrawn_late", [False, True])
def test_undo_keeps_the_test_picture_on_its_display(is_redrawn_late):
    wall = small_wall()
    settle_undo()
    if is_redrawn_late:
        wall.columns = 6
    bpy.ops.ed.undo_push()
    flush()
    bpy.ops.ed.undo()
    image = shown().image
    assert image in bpy.data.images.values() and image.size[0] / image.size[1] == pytest.approx(4 / 3)


def test_undo_keeps_a_material_that_was_copied_after_its_step():
    small_wall()
    # A script's operators run the handlers first. A window stores its step before they run.
    with paused():
        full_copy()
        settle_undo()
    assert len(bpy.data.materials) == 2
    flush()
    bpy.ops.ed.undo()
    materials = {obj.material_slots[0].material for obj in bpy.data.objects}
    assert len(materials) == 2 and materials <= set(bpy.data.materials)


@pytest.mark.parametrize("before", ["file", "test picture", "none"])
def test_the_first_edit_of_a_full_copy_stays_in_its_scene(before, tmp_path):
    wall = small_wall()
    if before != "test picture":
        wall.picture = save_picture(tmp_path / "old.png", noise(4, 2)) if before == "file" else None
    old, size = wall.picture, shown().mapping.size
    new = bpy.data.images.load(str(save_picture(tmp_path / "new.png", noise(2, 2))))
    full_copy()
    edited = shown("LEDWall.001")
    edited.texture.image, edited.playback.frame_start = new, 9
    edited.shading.inputs["Brightness"].default_value = 3
    update()
    assert (wall.picture, shown().mapping.size, wall.video_start, wall.brightness) == (old, size, 1, 1)
    copy = api.Screen(bpy.data.objects["LEDWall.001"])
    assert (copy.picture, copy.video_start, copy.brightness) == (new, 9, 3)


def test_solid_view_has_the_color_of_the_node():
    small_wall().picture = None
    shown().shading.inputs["Color"].default_value = (0.25, 0.5, 0.125, 1)
    update()
    assert tuple(shown().material.diffuse_color) == (0.25, 0.5, 0.125, 1)


def test_a_duplicate_keeps_its_material_through_an_export(tmp_path):
    wall = small_wall()
    update()
    bpy.context.scene.collection.objects.link(duplicate := wall.object.copy())
    api.Screen(duplicate).export(tmp_path / "duplicate.obj")
    assert find_display(duplicate).material != shown().material


def test_edits_of_the_picture_leave_the_users_data_alone():
    wall, random = small_wall(), np.random.default_rng(3)
    wall.picture = bpy.data.images.new("Mine", 4, 2)
    wall.picture.use_fake_user = True
    inputs = shown().shading.inputs
    with user_data_kept():
        for name in random.choice(["Opacity", "Use Alpha", "Brightness", "Color"], 12):
            inputs[name].default_value = random.random(4) if name == "Color" else random.integers(2)
            random.choice([update, flush])()
