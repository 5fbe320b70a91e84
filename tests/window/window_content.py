import json
import tempfile
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender import ui
from tests.support.content import grey_of, save_picture, save_video
from tests.support.scene import select

from . import driver
from .driver import wait_for


def add(make=api.add_screen, distance=3.2, **settings):
    with driver.in_view():
        screen = make(**settings)
        ui.select_only(bpy.context, [screen.object])
        bpy.ops.view3d.view_axis(type="FRONT")
        bpy.ops.ed.undo_push(message="Add")
    space = driver.area().spaces.active
    space.region_3d.view_distance, space.region_3d.view_location = distance, (0, 0, 0)
    return screen


def color_at(point):
    x, y = driver.on_screen(point)
    return driver.pixels()[round(y), round(x)].astype(int)


def test_solid_view_shows_the_test_picture():
    screen = add()
    yield from driver.open_sidebar()
    left, right = screen.point_at([(0.1, 0.62), (0.8, 0.62)])
    yield from wait_for(lambda: color_at(left)[2] > color_at(left)[0] + 80)
    assert color_at(right)[0] > color_at(right)[2] + 80
    yield from driver.screenshot("content_new")
    with driver.panels_open():
        yield from driver.screenshot_sidebar("content_panels", 3)
    with driver.in_view():
        bpy.ops.curved_screen.copy_cylinder_layer()
    assert json.loads(bpy.context.window_manager.clipboard)["radius"] == 2
    screen.object.material_slots[0].material = bpy.data.materials.new("Mine")
    yield from driver.screenshot("content_own_material")


def test_shift_d_makes_an_independent_screen_in_one_undo_step():
    add()
    yield from driver.hover_view()
    yield from driver.press("D", shift=True)
    yield from driver.press("RET")
    assert len({obj.material_slots[0].material for obj in bpy.data.objects}) == 2
    yield from driver.undo()
    assert (len(bpy.data.objects), len(bpy.data.materials)) == (1, 2)
    yield from driver.redo()
    assert len({obj.material_slots[0].material for obj in bpy.data.objects}) == 2


def test_the_pixel_map_follows_the_wall():
    def size():
        return tuple(bpy.data.objects["LEDWall"].material_slots[0].material.node_tree.nodes.active.image.size)

    wall = add(api.add_led_wall, 8, columns=4, rows=3)
    yield from driver.open_sidebar()
    wall.columns = 9
    with driver.in_view():
        bpy.ops.ed.undo_push(message="Columns")
    yield from wait_for(lambda: size() == (9 * 176, 3 * 176))
    yield from driver.screenshot("content_wall")
    yield from driver.undo()
    yield from wait_for(lambda: size() == (4 * 176, 3 * 176))
    yield from driver.redo()
    yield from wait_for(lambda: size() == (9 * 176, 3 * 176))


def drop(path):
    """As Blender takes a drop. For an image or a video it shows a menu first."""
    with driver.in_view():
        bpy.ops.wm.drop_import_file(
            "INVOKE_DEFAULT", directory=f"{path.parent}/", files=[{"name": path.name}]
        )
    yield from driver.settle()
    yield from driver.move(driver.pointer["x"] - 100, driver.pointer["y"] - 20)
    yield from driver.screenshot("content_drop_menu")
    yield from driver.press("S")
    yield from driver.settle()


def test_a_picture_lands_where_it_was_dropped_and_solid_view_fits_it():
    with tempfile.TemporaryDirectory() as folder:
        left, right = add(radius=0), add(radius=0, distance=6)
        left.object.location.x, right.object.location.x = -1, 1
        select(left.object)
        yield from driver.settle()
        yield from driver.move(*driver.on_screen((0.1, 0, 0.2)))
        yield from drop(save_picture(Path(folder, "green.png"), np.full((8, 8, 3), (40, 200, 90))))
        assert (right.picture.name, left.picture.name[:4]) == ("green.png", "Test")
        yield from driver.screenshot("content_dropped")
        assert color_at((0.3, 0, 0.25)).max() < 8 and abs(color_at((0.8, 0, 0.25)) - (40, 200, 90)).max() < 6


def test_a_dropped_video_plays_on_the_screen_under_the_pointer():
    with tempfile.TemporaryDirectory() as folder:
        with driver.in_view():
            clip = save_video(Path(folder, "clip.mp4"), 6)
        target, active = add(), add()
        active.object.location.z = 5
        yield from driver.open_sidebar()
        yield from driver.move(*driver.on_screen((-0.3, 0, 0.2)))
        with driver.in_view():
            bpy.ops.ed.undo_push(message="Move")
        yield from drop(clip)
        assert (target.video_length, active.video_length) == (6, 0)
        with driver.in_view():
            assert bpy.context.active_operator.name == "Show on Screen"
            assert bpy.ops.ed.undo_redo() == {"FINISHED"}
        assert [api.Screen(obj).video_length for obj in bpy.data.objects] == [6, 0]
        for frame in (2, 5):
            bpy.context.scene.frame_set(frame)
            yield from wait_for(lambda frame=frame: abs(color_at((-0.3, 0, 0.2)) - grey_of(frame)).max() < 8)
        yield from driver.screenshot("content_video")


def test_material_preview_shows_the_fit():
    with tempfile.TemporaryDirectory() as folder:
        screen = add(radius=0)
        screen.picture = save_picture(Path(folder, "green.png"), np.full((8, 8, 3), (40, 200, 90)))
        bpy.context.scene.view_settings.view_transform = "Standard"
        driver.area().spaces.active.shading.type = "MATERIAL"
        yield from wait_for(lambda: color_at((-0.8, 0, 0.25)).max() < 8)
        assert abs(color_at((-0.25, 0, 0.25)) - (40, 200, 90)).max() < 4
        driver.area().spaces.active.shading.type = "SOLID"


def test_the_export_dialog_writes_the_chosen_file():
    add(api.add_led_wall, 8, columns=4, rows=3)
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
        with driver.in_view():
            bpy.ops.curved_screen.export("INVOKE_DEFAULT", filepath=f"{folder}/a.glb", target="NDISPLAY")
        yield from driver.screenshot("content_export_dialog")
        yield from driver.hover_view()
        yield from driver.press("RET")
        yield from wait_for(Path(folder, "LEDWall.fbx").exists)
