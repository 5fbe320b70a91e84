"""The pen, and the order of hues."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.mirror.hue import HUE
from curved_screen_addon.mirror.strokes import pen_of
from tests.support.scene import select

RED, GREEN, BLUE = np.eye(3).tolist()


def draw(stroke, height, start=(1, 0)):
    line = stroke.data.splines.new("POLY").points
    line.add(1)
    line.foreach_set("co", [*start, height, 1, 2 * start[0], 2 * start[1], height, 1])
    return line


def look_at(stroke, height):
    """The colour and thickness of the line at this height."""
    mesh = stroke.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    faces = [face for face in mesh.polygons if abs(face.center.z - height) < 0.5]
    heights = [mesh.vertices[index].co.z for face in faces for index in face.vertices]
    return list(mesh.materials[faces[0].material_index].diffuse_color[:3]), round(np.ptp(heights), 4)


def test_the_pen_changes_the_next_line_and_a_button_the_selected_ones():
    parent = api.add_sketch().parent
    earlier, stroke = api.add_stroke(parent, radius=0.05, color=RED), api.add_stroke(parent)
    draw(earlier, 0), draw(stroke, 0)
    pen = pen_of(stroke)
    for step in (0.5, 1):
        pen.color, pen.thickness = (0, step, 0), 0.3 * step
    draw(stroke, 1)[0].select = True
    assert [look_at(stroke, height) for height in (0, 1)] == [(RED, 0.1), (GREEN, 0.3)]
    assert len(stroke.material_slots) == 2
    select(stroke)
    bpy.ops.object.mode_set(mode="EDIT")
    pen.color = BLUE
    bpy.ops.curved_screen.recolor_lines()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert [look_at(stroke, height) for height in (0, 1)] == [(RED, 0.1), (BLUE, 0.3)]
    assert look_at(earlier, 0) == (RED, 0.1)


def test_the_pen_leaves_a_users_material():
    stroke = api.add_stroke(api.add_sketch().parent)
    stroke.active_material = own = bpy.data.materials.new("Own")
    pen_of(stroke).color = GREEN
    assert own.diffuse_color[0] > 0.5 and list(pen_of(stroke).color) == GREEN


def test_the_pencil_follows_the_same_rules():
    pencil = api.add_stroke(api.add_sketch().parent, "GREASE_PENCIL", color=RED)
    drawing = pencil.data.layers[0].frames[0].drawing
    drawing.add_strokes([2])

    def color():
        return list(pencil.data.materials[drawing.strokes[0].material_index].grease_pencil.color[:3])

    pen_of(pencil).color = GREEN
    assert color() == RED
    select(pencil)
    bpy.ops.curved_screen.recolor_lines()
    assert color() == GREEN


@pytest.mark.parametrize(("group", "order"), [("Cnv", 6), ("Cnv", 3), ("Dn", 4), ("Sn", 2)])
def test_hue_goes_round_by_angle_wherever_the_first_line_is_drawn(group, order):
    mirror = api.add_sketch()
    stroke = api.add_stroke(api.mirror_children(mirror.parent, group=group, order=order, hue_shift=1).parent)
    for start in ((0.2, 1), (-0.2, 1), (1, -0.3)):
        stroke.data.splines.clear()
        draw(stroke, 0, start)
        found = []
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            if each.object.type == "MESH" and each.parent.original != stroke:
                x, y, _ = each.matrix_world.to_3x3() @ each.object.data.vertices[0].co
                found.append((np.angle(complex(x, y) / complex(*start)) % (2 * np.pi), each.parent[HUE]))
        assert [hue for _, hue in sorted(found)] == pytest.approx(np.arange(1, 2 * order) / (2 * order))
