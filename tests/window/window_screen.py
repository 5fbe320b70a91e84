import bpy
import numpy as np
import pytest
from mathutils import Vector

import curved_screen_addon
from curved_screen_addon import api
from curved_screen_addon.blender.versions import all_curves
from curved_screen_addon.screen.tools.gizmos import screen_handles
from tests.support.bend import panel
from tests.support.scene import select

from . import driver
from .driver import (
    area,
    click,
    drag,
    hover_view,
    look,
    move,
    on_screen,
    press,
    redo,
    screenshot,
    settle,
    undo,
)

LAST_ROW = ["curved_screen.bake", "curved_screen.export"]


def add(operator, **arguments):
    with driver.in_view():
        operator("INVOKE_DEFAULT", True, **arguments)
    yield from settle()


def add_from_the_menu(name):
    """Only what is started from the interface remembers its values."""
    yield from hover_view()
    yield from press("A", shift=True)
    yield from driver.type_text(name)
    yield from press("RET")
    yield from settle()


def active():
    return api.Screen(bpy.context.view_layer.objects.active)


def test_add_menu_undo_and_redo():
    yield from driver.open_sidebar()
    yield from look()
    yield from hover_view()
    yield from press("A", shift=True)
    yield from screenshot("add_menu")
    yield from driver.type_text("Curved")
    yield from screenshot("add_search")
    yield from press("RET")
    assert [obj.name for obj in bpy.data.objects] == ["CurvedScreen"]
    yield from click(driver.region("HUD").x + 60, driver.region("HUD").y + 12)
    yield from screenshot("added")
    yield from undo()
    assert not bpy.data.objects
    yield from redo()
    assert active().radius == 2


def test_default_and_remembered_lengths_keep_their_size_at_any_unit_scale():
    for scale in (0.01, 0.01, 0.001, 1):
        bpy.context.scene.unit_settings.scale_length = scale
        yield from add_from_the_menu("LED Wall")
        assert (active().width * scale, active().thickness * scale) == pytest.approx((10, 0.09))
        yield from add_from_the_menu("Curved")
        assert (active().radius * scale, active().thickness * scale) == pytest.approx((2, 0.01), rel=1e-4)
        last = bpy.context.window_manager.operator_properties_last("curved_screen.add")
        last.size_by, last.curve_by = "DIAGONAL", "CHORD"
    last.size_by, last.curve_by = "WIDTH", "RADIUS"


def grab(setting, distance):
    """Drag a handle along its axis."""
    point, axis = screen_handles(active())[setting]
    start = point + axis.normalized() * area().spaces.active.region_3d.view_distance * 0.03
    yield from move(*on_screen(start))
    yield from drag(*(on_screen(start + axis * distance * share) for share in (0, 0.1, 0.5, 1)))


def test_each_gizmo_drag_is_one_undo_step():
    yield from add(bpy.ops.curved_screen.add)
    yield from look()
    yield from grab("width", 0.3)
    assert active().width == pytest.approx(2.5, abs=0.15)
    yield from grab("height", -0.2)
    assert active().height == pytest.approx(0.7, abs=0.1)
    yield from grab("arc_angle", -0.9)
    assert active().radius < 0
    yield from screenshot("gizmos")
    for setting, before in (("radius", 2), ("height", 1.08), ("width", 1.92)):
        assert getattr(active(), setting) != pytest.approx(before)
        yield from undo()
        assert getattr(active(), setting) == pytest.approx(before)


def test_the_overlay_marks_the_centre_until_it_is_turned_off():
    yield from add(bpy.ops.curved_screen.add)
    yield from look(6)
    x, y = map(round, on_screen((0, -2, 0.3)))
    for is_shown in (True, False):
        bpy.context.scene.curved_screen.show_centre = is_shown
        yield from settle()
        patch = driver.pixels()[y - 2 : y + 3, x - 2 : x + 3].astype(int)
        assert ((patch[..., 0] - patch[..., 2]).max() > 60) == is_shown


def test_pick_pixel():
    yield from add(bpy.ops.curved_screen.add, resolution=(16, 9))
    yield from look()
    with driver.in_view():
        bpy.ops.curved_screen.pick_pixel("INVOKE_DEFAULT")
    yield from move(*on_screen(active().point_at((3.5 / 16, 1 - 2.5 / 9))[0]))
    yield from screenshot("pick_pixel")
    yield from press("LEFTMOUSE")
    assert bpy.context.window_manager.clipboard == "3, 2"


def test_every_panel_draws():
    yield from driver.open_sidebar()
    with driver.panels_open():
        for operator, settings, rows in (
            ("add", {"radius": 0.25}, ["Width", "Height", "Angle", "Radius", "Amount"]),
            (
                "add_led_wall",
                {"preset": "ROE Ruby RB2.6", "joint_angle": 0.1},
                ["Columns", "Rows", "Angle", "Joint Angle", "Amount", "Standing"],
            ),
            ("add_dome", {"tilt": 0.4}, ["Diameter", "Aperture", "Tilt", "Pixels"]),
        ):
            yield from add(getattr(bpy.ops.curved_screen, operator), **settings)
            assert (yield from driver.drawn_in("screen")) == [*rows, *LAST_ROW]
            assert "curved_screen.open_picture" in (yield from driver.drawn_in("picture"))
            if active().has_flat_state:
                yield from add(bpy.ops.curved_screen.add_section)
            yield from driver.screenshot_sidebar(f"{operator}_panels")
            active().object.hide_set(True)


def test_what_is_added_is_in_plain_view():
    def is_seen(screen):
        eye = area().spaces.active.region_3d.view_matrix.inverted().translation
        point = Vector(screen.point_at((0.45, 0.45))[0])
        *_, obj, _ = bpy.context.scene.ray_cast(
            bpy.context.evaluated_depsgraph_get(), eye, (point - eye).normalized()
        )
        return obj == screen.object and (point - eye).length < area().spaces.active.clip_end

    yield from driver.fresh_file(is_empty=False)
    yield from driver.open_sidebar()
    yield from add_from_the_menu("Curved")
    yield from screenshot("first_minute")
    assert is_seen(active())
    yield from driver.fresh_file()
    bpy.context.scene.unit_settings.scale_length = 0.001
    yield from add_from_the_menu("LED Wall")
    yield from screenshot("wall_in_millimetres")
    assert is_seen(active()) and active().point_at((0.5, 0))[0, 2] == pytest.approx(0, abs=1e-3)


def test_add_leaves_the_view_of_a_working_file_alone():
    def color_at(point):
        x, y = map(round, on_screen(point))
        return driver.pixels()[y, x].astype(int)

    def view():
        return [row[:] for row in space.region_3d.view_matrix], space.shading.color_type

    space = area().spaces.active
    panel("Work", location=(0, 5, 0))
    yield from look(3, pitch=1.4, turn=0.2)
    before, bpy.context.scene.cursor.location = view(), (0.1, 0, 0)
    yield from add(bpy.ops.curved_screen.add, align="VIEW")
    screen = active()
    assert view() == before and screen.object.location[:] == pytest.approx((0.1, 0, 0))
    facing = space.region_3d.view_rotation @ Vector((0, 0, 1))
    assert screen.normal_at((0.5, 0.5))[0] == pytest.approx(facing[:], abs=1e-5)
    screen.object.name, bpy.context.scene.cursor.location = "Renamed", (0, 9, 9)
    yield from screenshot("renamed")
    red, _, blue = color_at(screen.point_at((0.1, 0.62))[0])
    assert blue > red + 80
    red, _, blue = color_at(screen.object.location)
    assert red > blue + 100, "The origin's dot is orange"


def test_a_j_shaped_volume_with_a_door():
    yield from driver.open_sidebar()
    yield from add(
        bpy.ops.curved_screen.add_led_wall, columns=18, rows=6, joint_angle=0.174533, preset="ROE BP2V2"
    )
    yield from add(bpy.ops.curved_screen.add_section, side="RIGHT", columns=8, joint_angle=0, hinge=0)
    yield from look(12, (0, -2, 1.5), turn=-0.5)

    def pick(operator, *places):
        with driver.in_view():
            operator("INVOKE_DEFAULT", True)
        for column, row in places:
            yield from click(*on_screen(active().point_at((column / 26, 1 - row / 6))[0]))
        yield from press("ESC")

    door = [(column, row) for row in (4, 5, 6) for column in (20, 21)]
    yield from pick(
        bpy.ops.curved_screen.pick_cabinets, *((c - 0.5, r - 0.5) for c, r in [(9, 2), *door, (9, 2)])
    )
    assert active().missing_cabinets == door
    yield from pick(bpy.ops.curved_screen.pick_joints, (11, 1), (12, 1), (14, 1))
    assert bpy.context.scene.curved_screen.chosen_joints == "11-12, 14"
    yield from add(bpy.ops.curved_screen.set_joints, joints="10-11", angle=0.2)
    assert list(active().joint_faults) == [10, 11]
    yield from screenshot("j_volume")
    for _ in range(3):
        yield from undo()
    assert active().missing_cabinets == []


def test_a_child_leads_back_to_its_screen():
    yield from driver.open_sidebar()
    screen, button = api.add_screen(), panel("Button", 0.4, 0.2, location=(0.3, -0.01, 0))
    screen.attach(button)
    select(button)
    assert (yield from driver.drawn_in("screen"))[0] == "Width"
    yield from add(bpy.ops.curved_screen.select_screen)
    assert active() == screen


def test_disabling_in_the_middle_of_pick_pixel():
    yield from driver.open_sidebar()
    yield from add(bpy.ops.curved_screen.add)
    with driver.in_view():
        bpy.ops.curved_screen.pick_pixel("INVOKE_DEFAULT")
    yield from move(*on_screen((0, 0, 0)))
    curved_screen_addon.unregister()
    yield from hover_view()
    yield from settle()
    curved_screen_addon.register()
    yield from look()
    yield from grab("width", 0.3)
    assert active().width > 2.2


def test_a_tilted_dome_a_corner_and_a_mesh():
    yield from driver.open_sidebar()
    yield from add_from_the_menu("Dome")
    bpy.context.scene.curved_screen.tilt = 0.35
    yield from screenshot("dome")
    x, y = map(round, on_screen(active().point_at((0.8, 0.45))[0]))
    red, _, blue = driver.pixels()[y, x].astype(int)
    assert red > blue + 60
    active().object.hide_set(True)
    yield from add_from_the_menu("Screens Corner")
    yield from look(12)
    yield from click(driver.region("HUD").x + 60, driver.region("HUD").y + 12)
    yield from screenshot("corner")
    assert active().turn == pytest.approx(-np.pi / 2)
    active().object.hide_set(True)
    yield from add(bpy.ops.mesh.primitive_uv_sphere_add, radius=3)
    assert "curved_screen.make_screen" in (yield from driver.drawn_in("new_screen"))
    yield from add(bpy.ops.curved_screen.make_screen)
    assert (yield from driver.drawn_in("screen")) == ["Pixels X", "Y", *LAST_ROW]
    yield from screenshot("mesh_screen")


def test_the_angle_drags_through_flat():
    yield from driver.open_sidebar()
    yield from add(bpy.ops.curved_screen.add)
    sidebar, angles = driver.region("UI"), []
    x, y = sidebar.x + 0.55 * sidebar.width, sidebar.y + sidebar.height - 98
    yield from move(x, y)
    driver.window().event_simulate("LEFTMOUSE", "PRESS", **driver.pointer)
    for step in range(1, 9):
        yield from move(x - 40 * step, y)
        angles.append(active().arc_angle)
    driver.window().event_simulate("LEFTMOUSE", "RELEASE", **driver.pointer)
    yield from screenshot("angle_dragged")
    assert angles[1] > 0 > angles[-1] and np.ptp(np.diff(angles[1:])) < 0.05, angles
    yield from undo()
    assert active().radius == 2
    yield from move(x - 5, y)
    yield from move(x, y)
    yield from press("I")
    assert active().object.animation_data
    active().radius = 5
    bpy.context.scene.frame_set(2)
    assert active().radius == 2


def test_i_over_a_walls_radius_keys_its_joint_angle():
    yield from driver.open_sidebar()
    yield from add(bpy.ops.curved_screen.add_led_wall)
    with driver.panels_open("joints"):
        yield from screenshot("wall_radius")
        sidebar = driver.region("UI")
        for shift in (5, 0):
            yield from move(sidebar.x + 0.65 * sidebar.width - shift, sidebar.y + sidebar.height - 516)
        yield from press("I")
    assert [curve.data_path for curve in all_curves(active().object)] == [active().data_path("joint_angle")]


def test_a_wings_field_sets_the_pixels_and_takes_a_keyframe():
    yield from driver.open_sidebar()
    yield from add(bpy.ops.curved_screen.add)
    yield from add(bpy.ops.curved_screen.add_section)
    with driver.panels_open("sections"):
        yield from screenshot("wing_field")
        yield from driver.click_button("key_section_width", share=0.84)
        assert active().object.animation_data
        x, y = driver.pointer["x"] - 70, driver.pointer["y"]
        yield from undo()
        for is_cancelled in (True, False):
            yield from move(x, y)
            driver.window().event_simulate("LEFTMOUSE", "PRESS", **driver.pointer)
            for step in range(1, 4):
                yield from move(x + 20 * step, y)
            assert active().resolution[0] == pytest.approx(active().size[0] * 1000, abs=1)
            assert active().resolution[0] > 3840
            if is_cancelled:
                yield from press("ESC")
            driver.window().event_simulate("LEFTMOUSE", "RELEASE", **driver.pointer)
            yield from settle()
            if not is_cancelled:
                yield from undo()
            assert (active().size[0], *active().resolution) == pytest.approx((3.84, 3840, 1080))
    active().keyframe("width")
    active().object.scale.x = 2
    yield from add(bpy.ops.object.transform_apply)
    yield from screenshot("keyed_and_scaled")
    yield from driver.click_button("scale_keyframes")
    assert active().object.path_resolve(active().data_path("width")) == pytest.approx(3.84)
