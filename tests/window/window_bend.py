"""Bend Object, attachments and Bake, in the real window."""

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.deform.attachment.panels import CURVED_SCREEN_PT_attachments
from curved_screen_addon.deform.bending.panels import CURVED_SCREEN_PT_bend_division
from tests.support.bend import panel, text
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


def unfold(panel_class):
    """Python can't open a sub-panel, but it can register one that starts open."""
    bpy.utils.unregister_class(panel_class)
    panel_class.bl_options = set()
    bpy.utils.register_class(panel_class)


def depth(name):
    return np.ptp(evaluated(bpy.data.objects[name]).points[:, 1])


def test_bend_bake_and_remove_are_one_undo_step_each():
    label = text(
        "Bend me",
        parent=panel(width=4, height=1.5),
        rotation_euler=(np.pi / 2, 0, 0),
        location=(0, -0.05, -0.3),
    )
    unfold(CURVED_SCREEN_PT_bend_division)
    yield from start(label.parent)
    yield from driver.screenshot("bend_before")
    yield from run("bend")
    yield from driver.screenshot("bend_piece")
    assert depth("Panel") > 0.9 and depth("Text") > 0.5
    for name in ("bake", "bend_remove"):
        yield from run(name)
        assert not bpy.context.view_layer.objects.active.modifiers
        yield from driver.undo()
        assert len(bpy.data.objects) == 2 and depth("Text") > 0.5
    select(bpy.data.objects["Text"])
    api.Bend(bpy.data.objects["Text"]).radius = 0.5
    yield from driver.screenshot("bend_child")
    yield from driver.undo()
    assert depth("Panel") == 0
    yield from driver.redo()
    assert depth("Text") > 0.5


def test_attach_and_detach_are_one_undo_step_each():
    screen = api.add_screen().object
    button = panel("Button", 0.8, 0.3, location=(0.4, -0.02, 0))
    unfold(CURVED_SCREEN_PT_attachments)
    yield from start(button, screen)
    yield from run("attach", mode="RIGID")
    yield from driver.screenshot("attach_screen")
    select(button)
    yield from driver.screenshot("attach_rigid")
    yield from run("attach", mode="BEND")
    yield from driver.screenshot("attach_bent")
    yield from run("detach")
    assert depth("Button") == 0
    yield from driver.undo()
    assert depth("Button") > 0.1 and len(bpy.data.objects) == 2
    yield from driver.undo()
    assert bpy.data.objects["Button"].parent_type == "VERTEX_3"
    yield from driver.undo()
    assert depth("Button") == 0 and len(bpy.data.objects) == 2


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
