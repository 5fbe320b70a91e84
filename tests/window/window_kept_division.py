"""The kept division under real playback, a real drag, undo and the window's own render."""

import bpy
import numpy as np

from curved_screen_addon import api
from tests.support.bend import primitive
from tests.support.blender import add_camera, evaluated
from tests.support.scene import select

from . import driver


def helpers():
    return [obj for obj in bpy.data.objects if obj.is_runtime_data]


def start():
    obj = primitive("monkey")
    bend = api.bend(obj, tolerance=0.001)
    for frame, bend.amount in ((1, 0.5), (250, 1)):
        bend.keyframe("amount", frame)
    select(obj)
    with driver.in_view():
        bpy.ops.ed.undo_push(message="Lay out")
    yield from driver.look(5)
    yield from driver.hover_view()
    return obj


def test_playback_keeps_the_division_until_it_stops():
    obj = yield from start()
    yield from driver.press("SPACE")
    yield from driver.wait_for(lambda: bpy.context.scene.frame_current > 5)
    [helper] = helpers()
    kept = helper.data.session_uid
    yield from driver.screenshot("kept_playing")
    assert helpers()[0].data.session_uid == kept
    obj.data.uv_layers[0].uv.foreach_set("vector", np.zeros(2 * len(obj.data.loops), np.float32))
    obj.data.update()
    assert not evaluated(obj).uv.any()
    yield from driver.press("SPACE")
    yield from driver.wait_for(lambda: not helpers())


def test_undo_and_redo_of_a_move_leave_no_helper():
    before = evaluated((yield from start())).points
    yield from driver.press("G")
    for step in range(1, 6):
        yield from driver.move(driver.pointer["x"] + 10 * step, driver.pointer["y"])
    assert helpers()
    yield from driver.press("RET")
    after = evaluated(bpy.context.view_layer.objects.active).points
    for command, points in ((driver.undo, before), (driver.redo, after)):
        yield from command()
        assert not helpers()
        assert np.allclose(evaluated(bpy.context.view_layer.objects.active).points, points, atol=1e-5)


def test_a_render_starts_without_helpers():
    scene, seen = bpy.context.scene, []
    add_camera((0, -5, 0))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage = 1
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from start()

    def note(*_):
        seen.append(helpers())

    for frame in (2, 3, 4):
        scene.frame_set(frame)
    assert helpers()
    bpy.app.handlers.render_pre.append(note)
    with driver.in_view():
        bpy.ops.render.render("INVOKE_DEFAULT")
    yield from driver.wait_for(lambda: not bpy.app.is_job_running("RENDER"))
    bpy.app.handlers.render_pre.remove(note)
    assert seen == [[]]
