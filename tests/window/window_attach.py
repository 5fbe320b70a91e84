"""Attachments under the real mouse and keyboard, and in the window's own render."""

import tempfile

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.deform.groups.attach import BENT, FROZEN
from curved_screen_addon.nodes.modifier import find_modifier
from tests.support.bend import panel, wrapped
from tests.support.blender import add_camera
from tests.support.scene import select

from . import driver


def start(obj):
    select(obj)
    with driver.in_view():
        bpy.ops.ed.undo_push(message="Lay out")
    yield from driver.look(3)
    yield from driver.hover_view()


def along_x(text):
    yield from driver.press("X")
    yield from driver.type_text(text)
    yield from driver.press("RET")
    yield from driver.settle()


def is_at(name, x):
    return np.allclose(
        bpy.data.objects[name].matrix_world.translation, wrapped([(x, -0.02, 0)], 1)[0], atol=1e-4
    )


def test_a_rigid_attachment_slides_with_g_and_shift_d():
    button = panel("Button", 0.2, 0.2, location=(-0.8, -0.02, 0))
    api.add_screen(radius=1).attach(button, "RIGID")
    yield from start(button)
    yield from driver.press("G")
    yield from along_x("1")
    assert is_at("Button", 0.2)
    yield from driver.press("D", shift=True)
    yield from along_x("0.6")
    assert is_at("Button", 0.2) and is_at("Button.001", 0.8)
    yield from driver.screenshot("attach_rigid_moved")
    for _ in range(2):
        yield from driver.undo()
    assert is_at("Button", -0.8)
    for _ in range(2):
        yield from driver.redo()
    assert is_at("Button", 0.2) and is_at("Button.001", 0.8)


def menu():
    screen, logo = api.add_screen(radius=1), panel("Logo", 1.8, 0.2, location=(0, -0.01, 0))
    screen.attach(logo)
    return screen, logo


def test_a_drag_freezes_an_animated_menu_until_it_rests():
    screen, logo = menu()
    screen.keyframe("amount")
    yield from start(screen.object)
    groups = []

    def note(*_):
        groups.append(logo.modifiers[0].node_group["curved_screen_kind"])

    bpy.app.handlers.depsgraph_update_post.append(note)
    yield from driver.press("G")
    for _ in range(30):
        yield next(driver.move(driver.pointer["x"] + 4, driver.pointer["y"]))
    yield from driver.press("RET")
    bpy.app.handlers.depsgraph_update_post.remove(note)
    assert FROZEN.name in groups
    yield from driver.wait_for(lambda: find_modifier(logo, BENT))
    assert len(bpy.data.objects) == 2


def test_render_animation_thaws_before_its_first_frame():
    scene, (screen, logo), seen = bpy.context.scene, menu(), []
    add_camera((0, -3, 0))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage, scene.frame_end = 1, 2
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from start(screen.object)

    def note(*_):
        seen.append(logo.modifiers[0].node_group["curved_screen_kind"])

    for _ in range(4):
        screen.object.location.x += 0.1
        bpy.context.view_layer.update()
    assert find_modifier(logo, FROZEN)
    bpy.app.handlers.render_pre.append(note)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/"
        with driver.in_view():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        yield from driver.wait_for(lambda: not bpy.app.is_job_running("RENDER"))
    bpy.app.handlers.render_pre.remove(note)
    assert seen == [BENT.name] * 2
