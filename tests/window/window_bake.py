import tempfile
from pathlib import Path

import bpy

from curved_screen_addon import api
from curved_screen_addon.blender import ui

from . import driver


def test_bake_a_wall_go_back_and_export_it():
    wall = api.add_led_wall(6, 3, cabinet_pixels=(8, 8), standing=True)
    wall.object.scale.x = 1.5
    ui.select_only(bpy.context, [wall.object])
    with tempfile.TemporaryDirectory() as folder:
        yield from driver.open_sidebar()
        yield from driver.click_button("curved_screen.bake(")
        yield from driver.screenshot("bake_dialog")
        yield from driver.press("RET")
        yield from driver.wait_for(lambda: not wall.object.visible_get())
        yield from driver.screenshot("baked")
        baked = bpy.context.view_layer.objects.active
        assert baked.name == "LEDWall Baked" and not wall.object.visible_get()
        yield from driver.click_button("show_source")
        assert wall.object.select_get() and not baked.visible_get()
        yield from driver.click_button("curved_screen.export(", share=0.65)
        yield from driver.wait_for(lambda: len(bpy.context.window_manager.windows) > 1)
        browser = bpy.context.window_manager.windows[-1]
        area = browser.screen.areas[0]
        yield from driver.wait_for(lambda: area.spaces.active.params)
        area.spaces.active.params.directory = folder.encode()
        yield from driver.screenshot("export_browser")
        with bpy.context.temp_override(window=browser, area=area, region=area.regions[-1]):
            bpy.ops.file.execute()
        yield from driver.wait_for(Path(folder, "LEDWall.glb").exists)
        yield from driver.screenshot("exported")


def test_esc_cancels_a_long_bake():
    screen, bpy.context.scene.frame_end = api.add_screen(resolution=(16, 8)), 3000
    for frame, screen.amount in ((1, 0), (3000, 1)):
        screen.keyframe("amount", frame)
    ui.select_only(bpy.context, [screen.object])
    yield from driver.open_sidebar()
    yield from driver.click_button("curved_screen.bake(")
    yield from driver.press("RET")
    yield from driver.wait_for(lambda: bpy.context.scene.frame_current > 1)
    yield from driver.screenshot("bake_progress")
    yield from driver.press("ESC")
    yield from driver.wait_for(lambda: not driver.window().modal_operators)
    assert list(bpy.data.objects) == [screen.object] and screen.object.visible_get()
    assert bpy.context.scene.frame_current == 1
