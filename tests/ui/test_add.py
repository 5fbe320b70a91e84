"""Add puts a screen where Blender's own Add would put an object."""

import math

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.add.frame_view import is_factory_file
from curved_screen_addon.screen.preset_menus import CURVED_SCREEN_OT_cabinet_preset_add
from curved_screen_addon.screen.tools.overlay import centre_lines, evened_out

pytestmark = pytest.mark.usefixtures("trees")


@pytest.mark.parametrize(
    "placement", [{}, {"align": "CURSOR"}, {"location": (1, 0, -2), "rotation": (0.3, 0, 1)}]
)
@pytest.mark.parametrize("name", ["add", "add_led_wall"])
def test_a_screen_is_placed_as_a_cube_is(name, placement):
    cursor, matrices = bpy.context.scene.cursor, []
    cursor.location, cursor.rotation_euler = (3, 4, 5), (0.1, 0.2, 0.3)
    for operator in (bpy.ops.mesh.primitive_cube_add, getattr(bpy.ops.curved_screen, name)):
        operator(**placement)
        bpy.context.view_layer.update()
        matrices.append(np.array(bpy.context.object.matrix_world))
    assert matrices[1] == pytest.approx(matrices[0], abs=1e-6)


@pytest.mark.parametrize(
    "work",
    [
        lambda: bpy.ops.object.empty_add(),
        lambda: bpy.ops.transform.translate(value=(1, 0, 0)),
        lambda: bpy.ops.object.modifier_add(type="BEVEL"),
        lambda: setattr(bpy.context.object.data.vertices[0], "co", (2, 1, 1)),
    ],
)
def test_any_work_ends_the_factory_file(work):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert is_factory_file()
    work()
    assert not is_factory_file()


def test_a_presets_name_keeps_its_dot():
    file = CURVED_SCREEN_OT_cabinet_preset_add.as_filename("Absen PL3.9") + ".py"
    assert bpy.path.display_name(file, title_case=False) == "Absen PL3.9"


def test_alternating_joints_have_one_centre():
    wall = api.add_led_wall(21, 2, cabinet_pixels=(8, 8))
    wall.joint_angles = [math.radians(2.5), math.radians(5)] * 10
    marks, _ = centre_lines(evened_out(wall.profile_surface()))
    assert len(marks) == 6
    assert marks.mean(axis=0) == pytest.approx((0, -0.25 / math.tan(math.radians(3.75) / 2), 0), abs=1e-4)
