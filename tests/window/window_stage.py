"""From four walls to the show's folder, in the window."""

import tempfile
from pathlib import Path

import bpy

from curved_screen_addon import api
from tests.support.blender import add_object
from tests.support.scene import select
from tests.support.stage import add_screens

from . import driver


def run(operator, **properties):
    with driver.in_view():
        operator("INVOKE_DEFAULT", True, **properties)
    yield from driver.settle()


def test_make_a_stage_duplicate_a_totem_undo_and_export():
    with driver.in_view():
        screens = add_screens(pixels=64)
    select(*(each.object for each in screens))
    driver.area().spaces.active.shading.color_type = "TEXTURE"
    yield from driver.look(17, (0, -1, 1.5), 1.5, 0)
    yield from driver.open_sidebar()
    yield from run(bpy.ops.ed.undo_push)
    yield from driver.screenshot("stage_selected")
    yield from run(bpy.ops.curved_screen.add_stage)
    stage = api.Stage(screens[0])
    before = stage.canvas
    select(screens[0].object)
    yield from run(bpy.ops.object.duplicate)
    assert len(stage.screens) == 5
    yield from driver.undo()
    assert len(stage.screens) == 4 and stage.canvas == before
    select(bpy.data.objects["Right Totem"])
    with driver.in_view():
        bpy.ops.curved_screen.stage_place(x=1300, y=0)
    assert stage.region(bpy.data.objects["Right Totem"])[:2] == (1300, 0)
    yield from driver.wait_for(lambda: tuple(stage.picture.size) == stage.canvas)
    stage.viewer = add_object("Eye", location=(0, -6, 1.6))
    with driver.panels_open():
        sidebar = driver.region("UI")
        yield from driver.move(sidebar.x + 4, sidebar.y + sidebar.height / 2)
        for _ in range(8):
            yield from driver.press("PAGE_DOWN")
        yield from driver.screenshot("stage_panel")
    with tempfile.TemporaryDirectory() as folder:
        yield from run(bpy.ops.curved_screen.export_show, filepath=f"{folder}/show")
        assert Path(folder, "show/plan.svg").exists()
    yield from run(bpy.ops.curved_screen.stage_show_canvas)
    window = bpy.context.window_manager.windows[1]
    assert window.screen.areas[0].spaces.active.image == stage.picture
    yield from driver.screenshot("stage_canvas")
    with bpy.context.temp_override(window=window):
        bpy.ops.wm.window_close()
