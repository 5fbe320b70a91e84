"""Bend Object, attachments and Bake, in the real window."""

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.deform.bending.gizmos import handles
from curved_screen_addon.deform.bending.ui_cache import active_bend
from tests.support.bend import panel, primitive, text
from tests.support.blender import evaluated
from tests.support.scene import select

from . import driver


def run(name, **properties):
    with driver.in_view():
        getattr(bpy.ops.curved_screen, name)("INVOKE_DEFAULT", True, **properties)
    yield from driver.settle()


def start(*objects):
    select(*objects, active=objects[-1])
    with driver.in_view():
        bpy.ops.view3d.view_all()
        bpy.ops.ed.undo_push(message="Lay out")
    yield from driver.open_sidebar()


def depth(name):
    return np.ptp(evaluated(bpy.data.objects[name]).points[:, 1])


def test_bend_bake_and_remove_are_one_undo_step_each():
    label = text(
        "Bend me",
        parent=panel(width=4, height=1.5),
        rotation_euler=(np.pi / 2, 0, 0),
        location=(0, -0.05, -0.3),
    )
    yield from start(label.parent)
    yield from driver.screenshot("bend_before")
    yield from run("bend")
    yield from driver.screenshot("bend_group")
    assert depth("Panel") > 0.7 and depth("Text") > 0.3
    for name in ("bake", "bend_remove"):
        yield from run(name)
        if name == "bake":
            yield from driver.press("RET")
            yield from driver.wait_for(
                lambda: "Panel Baked" in bpy.data.objects and not driver.window().modal_operators
            )
        assert not bpy.context.view_layer.objects.active.modifiers
        yield from driver.undo()
        assert len(bpy.data.objects) == 4 and depth("Text") > 0.3
    select(bpy.data.objects["Text"])
    api.Bend(bpy.data.objects["Text"]).radius = 0.5
    yield from driver.screenshot("bend_child")
    yield from driver.undo()
    assert depth("Panel") == 0
    yield from driver.redo()
    assert depth("Text") > 0.3


def test_a_button_turns_on_what_later_particles_need():
    sheet = api.bend(panel()).object
    settings = sheet.modifiers.new("Dust", "PARTICLE_SYSTEM").particle_system.settings
    yield from start(sheet)
    yield from driver.screenshot("bend_obstacle")
    assert "curved_screen.clear_obstacles" in (yield from driver.drawn_in("bend"))
    yield from run("clear_obstacles")
    assert settings.use_modifier_stack
    assert "curved_screen.clear_obstacles" not in (yield from driver.drawn_in("bend"))


def test_attach_and_detach_are_one_undo_step_each():
    screen = api.add_screen().object
    button = panel("Button", 0.8, 0.3, location=(0.4, -0.02, 0))
    yield from start(button, screen)
    yield from run("attach", mode="RIGID")
    yield from driver.screenshot("attach_screen")
    select(button)
    yield from driver.screenshot("attach_rigid")
    yield from run("attach", mode="BEND")
    yield from driver.screenshot("attach_bent")
    assert "curved_screen.detach" in (yield from driver.drawn_in("attachments"))
    assert (yield from driver.drawn_in("screen"))
    yield from run("detach")
    assert depth("Button") == 0
    yield from driver.undo()
    assert depth("Button") > 0.1 and len(bpy.data.objects) == 2
    yield from driver.undo()
    assert bpy.data.objects["Button"].constraints
    yield from driver.undo()
    assert depth("Button") == 0 and len(bpy.data.objects) == 2


def drag_handle(name, distance):
    point, axis = handles(active_bend(bpy.context))[name]
    base, ahead = (np.array(driver.on_screen(point + axis * far)) for far in (0, distance))
    way = (ahead - base) * np.sign(distance) / np.linalg.norm(ahead - base)
    yield from driver.move(*(base + way * 29))
    yield from driver.drag(*(base + way * 30 + (ahead - base) * share for share in (0, 0.5, 1)))


def test_handles_set_the_curve_and_the_limits():
    yield from start(primitive("plane"))
    assert (yield from driver.drawn_in("bend")) == ["curved_screen.bend", "curved_screen.wrap_around"]
    yield from run("bend")
    yield from driver.look(6)
    yield from driver.wait_for(lambda: handles(active_bend(bpy.context)))
    yield from driver.screenshot("bend_handles")
    yield from drag_handle("CURVE", -0.6)
    angle = api.Bend(bpy.context.object).angle
    assert abs(angle - (np.pi / 2 - 2.4)) < 0.1
    yield from drag_handle("START", -0.7)
    yield from drag_handle("END", -0.3)
    assert np.allclose(api.Bend(bpy.context.object).limits, (-0.3, 0.7), atol=0.05)
    yield from drag_handle("DIRECTION", 0.3)
    assert abs(api.Bend(bpy.context.object).direction - 0.3) < 0.05
    with driver.panels_open():
        yield from driver.screenshot_sidebar("bend_limits", 1)
    yield from driver.undo()
    yield from driver.undo()
    yield from driver.undo()
    bend = api.Bend(bpy.context.object)
    assert bend.limits is None and abs(bend.angle - angle) < 1e-5


def test_a_label_goes_round_a_cup_and_opens_the_export_dialog():
    label = text("Coffee", 0, location=(0, -2, 0), scale=(0.6,) * 3)
    yield from start(label, primitive("cone", radius1=0.7, radius2=1))
    yield from run("wrap_around")
    yield from driver.screenshot("bend_wrapped")
    assert api.Bend(label).cone > 0.1
    assert bpy.context.object == label
    with driver.in_view():
        bpy.ops.transform.translate(value=(1, 0, 0.4))
    yield from driver.screenshot("bend_slid")
    yield from run("export")
    yield from driver.screenshot("bend_export")
    for window in bpy.context.window_manager.windows[1:]:
        with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
            bpy.ops.file.cancel()
    yield from driver.settle()


def test_the_node_group_opens_in_the_editor():
    obj = api.bend(panel()).object
    select(obj)
    area = driver.area()
    area.ui_type = "GeometryNodeTree"
    yield from driver.settle(5)
    with driver.in_view():
        bpy.ops.node.select_all(action="DESELECT")
        bpy.ops.node.view_all()
    yield from driver.screenshot("bend_nodes")
    assert area.spaces.active.edit_tree == obj.modifiers[0].node_group
    area.ui_type = "VIEW_3D"
