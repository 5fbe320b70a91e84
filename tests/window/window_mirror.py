import time

import bpy
import numpy as np
from mathutils import Euler

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from tests.support.blender import add_object
from tests.support.mirror import (
    add_collection,
    add_sketch,
    add_stroke,
    assert_right,
    is_helper,
    operations_of,
)
from tests.support.scene import select, without_the_add_on
from tests.window import driver


def look_from_the_front():
    """With the least drawing: without a GPU, smooth edges and the grid take most of the time."""
    system = bpy.context.preferences.system
    system.viewport_aa, system.use_overlay_smooth_wire = "OFF", False
    space = driver.area().spaces.active
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_outline_selected = False
    view = space.region_3d
    view.view_rotation, view.view_location = Euler((np.pi / 2, 0, 0)).to_quaternion(), (0, 0, 0)
    view.view_perspective, view.view_distance = "ORTHO", 12
    yield


def drawn(*points):
    """Whether anything but the grey background shows near each point, with the overlays off."""
    overlay = driver.area().spaces.active.overlay
    overlay.show_overlays = False
    yield from driver.settle()
    overlay.show_overlays = True
    picture = driver.pixels().astype(int)
    places = [map(round, driver.on_screen(point)) for point in points]
    return [bool(np.abs(picture[y - 3 : y + 4, x - 3 : x + 4] - 62).max() > 25) for x, y in places]


def run(operator, **properties):
    with driver.in_view():
        operator("INVOKE_DEFAULT", True, **properties)
    yield


def push():
    yield from run(bpy.ops.ed.undo_push, message="Set up")


def keys(key, **modifiers):
    yield from driver.hover_view()
    yield from driver.press(key, **modifiers)


def in_outliner(operator, row, **properties):
    """Click a row of the Outliner, counted from the top, and run an operator there."""
    [area] = (area for area in driver.window().screen.areas if area.type == "OUTLINER")
    [region] = (region for region in area.regions if region.type == "WINDOW")
    yield from driver.click(region.x + 95, region.y + region.height - 12 - 21 * row)
    with bpy.context.temp_override(window=driver.window(), area=area, region=region):
        operator("EXEC_DEFAULT", True, **properties)
    yield from driver.settle()


def activate_brush(mode):
    """Some builds of Blender come without brushes."""
    brush = bpy.data.brushes.new("Test", mode=mode)
    if mode == "PAINT_GREASE_PENCIL":
        bpy.data.brushes.create_gpencil_data(brush)
        brush.gpencil_settings.pen_strength = 1
        if hasattr(brush.gpencil_settings, "stroke_type"):
            brush.gpencil_settings.stroke_type = "STROKE"
    brush.asset_mark()
    yield from run(
        bpy.ops.brush.asset_activate, asset_library_type="LOCAL", relative_asset_identifier="Brush/Test"
    )
    return brush


def line(start, end):
    return [driver.on_screen(point) for point in np.linspace(start, end, 6)]


def test_a_drawn_stroke_lands_on_both_sides_and_undoes():
    yield from look_from_the_front()
    yield from run(bpy.ops.curved_screen.add_stroke)
    yield from driver.drag(*line((1, 0, 1), (3, 0, 1)))
    assert (yield from drawn((2, 0, 1), (-2, 0, 1), (-2, 0, 2))) == [True, True, False]
    yield from driver.undo()
    assert (yield from drawn((2, 0, 1), (-2, 0, 1))) == [False, False]
    yield from driver.undo()
    assert not bpy.data.objects and not bpy.data.collections
    yield from driver.redo()
    yield from driver.redo()
    assert (yield from drawn((2, 0, 1), (-2, 0, 1))) == [True, True]
    yield from run(bpy.ops.curved_screen.add_stroke, kind="GREASE_PENCIL")
    yield from activate_brush("PAINT_GREASE_PENCIL")
    yield from driver.drag(*line((1, 0, -1), (3, 0, -1)))
    assert (yield from drawn((2, 0, -1), (-2, 0, -1))) == [True, True]


def test_copy_follows_sculpting():
    yield from look_from_the_front()
    yield from run(bpy.ops.mesh.primitive_ico_sphere_add, subdivisions=3, radius=0.5, location=(1.5, 0, 0))
    bpy.context.view_layer.objects.active.parent = parent = add_object("Sketch")
    api.mirror_children(parent)
    yield from run(bpy.ops.sculpt.sculptmode_toggle)
    brush = yield from activate_brush("SCULPT")
    setattr(brush, "sculpt_tool" if hasattr(brush, "sculpt_tool") else "sculpt_brush_type", "GRAB")
    brush.strength = 1
    assert (yield from drawn((1.5, 0, 1), (-1.5, 0, 1))) == [False, False]
    yield from driver.drag(*line((1.5, 0, 0.3), (1.5, 0, 1.8)))
    assert (yield from drawn((1.5, 0, 1), (-1.5, 0, 1))) == [True, True]


def test_back_faces_are_culled_and_hiding_keys_reach_the_copies():
    yield from look_from_the_front()
    driver.area().spaces.active.shading.show_backface_culling = True
    parent = add_object("Sketch")
    facing, _, away = (add_stroke(parent, (1, 0, height)) for height in (0, 1, 2))
    away.data.flip_normals()
    api.mirror_children(parent)
    copies = [(-1.2, 0, height + 0.15) for height in (0, 1, 2)]
    assert (yield from drawn(*copies)) == [True, True, False]
    select(facing)
    yield from keys("H", shift=True)
    assert (yield from drawn(*copies)) == [True, False, False]
    yield from keys("H")
    assert (yield from drawn(*copies)) == [False, False, False]
    yield from keys("H", alt=True)
    assert (yield from drawn(*copies)) == [True, True, False]


def test_duplicate_and_delete_undo_and_redo():
    yield from look_from_the_front()
    parent, strokes = add_sketch()
    add_collection("Art", parent, *strokes)
    select(parent)
    yield from push()
    yield from run(bpy.ops.curved_screen.mirror_children)
    yield from keys("A")
    yield from keys("D", shift=True)
    yield from driver.move(*driver.on_screen((0, 2, 2)))
    yield from driver.press("RET")
    assert_right(total=8)
    yield from keys("DEL")
    totals = [4, 8, 4, 4, 2]
    for total in totals[1:]:
        yield from driver.undo()
        assert_right(total=total)
    assert not any(map(is_helper, bpy.data.objects))
    for total in totals[-2::-1]:
        yield from driver.redo()
        assert_right(total=total)


def test_outliner_duplicates_and_deletes_a_collection():
    yield from look_from_the_front()
    parent, strokes = add_sketch()
    add_collection("Art", parent, *strokes)
    api.mirror_children(parent)
    yield from push()
    yield from in_outliner(bpy.ops.outliner.collection_duplicate, 1)
    bpy.data.objects["Sketch.001"].location.z += 1
    assert_right(total=8)
    yield from in_outliner(bpy.ops.outliner.collection_hierarchy_delete, 1)
    assert_right(total=4)
    yield from driver.undo()
    assert_right(total=8)


def test_deleting_our_collections_without_the_add_on_loses_no_stroke():
    yield from look_from_the_front()
    parent, strokes = add_sketch()
    api.mirror_children(parent)
    with without_the_add_on():
        yield from driver.settle()
        yield from in_outliner(bpy.ops.outliner.collection_hierarchy_delete, 1)
        assert not bpy.context.scene.collection.children
        assert {parent, *strokes} <= set(bpy.context.scene.objects)
    add_stroke(parent)
    assert_right(total=6)


def test_undo_after_disabling_the_add_on():
    yield from look_from_the_front()
    api.mirror_children(add_sketch()[0])
    for _ in range(2):
        yield from push()
    add_stroke(bpy.data.objects["Sketch"])
    # As after an operator: the step is stored before the mirror has seen the stroke.
    with handlers.paused():
        yield from push()
    handlers.flush()
    with without_the_add_on():
        for _ in range(2):
            yield from run(bpy.ops.ed.undo)
        assert_right(total=4)


def test_panel_states_and_the_plane():
    yield from look_from_the_front()
    yield from driver.open_sidebar()
    parent = add_object("Sketch")
    stroke = add_stroke(parent, (1, 0, 1))
    for obj in (stroke, parent):
        select(obj)
        yield from driver.settle(1)
    api.mirror_children(parent)
    bpy.context.scene.tool_settings.use_transform_skip_children = True
    with driver.in_view():
        bpy.ops.transform.translate(value=(-1, 0, 0))
    assert (yield from drawn((1.2, 0, 1.15), (-3.2, 0, 1.15))) == [True, True]
    yield from driver.settle()
    x, y = map(round, driver.on_screen((-1, 0, 2)))
    red, _, blue = driver.pixels()[y, x - 2 : x + 3].astype(int).T
    assert (blue - red).max() > 60
    bpy.context.scene.curved_screen_mirror.group = "Cnv"
    assert_right(operations_of, total=12)
    yield from run(bpy.ops.curved_screen.mirror_move_plane)
    select(stroke)
    with driver.panels_open():
        yield from driver.screenshot("mirror_panel")
    yield from run(bpy.ops.curved_screen.mirror_select)
    assert bpy.context.view_layer.objects.active == parent
    parent["curved_screen_mirror"] = "damaged"
    yield from driver.screenshot("mirror_damaged")


def pause():
    """Long enough for a setting's undo step, and between two clicks."""
    until = time.monotonic() + 0.45
    yield from driver.wait_for(lambda: time.monotonic() > until)


def test_settings_and_lines_undo_one_by_one_while_drawing():
    yield from look_from_the_front()
    yield from driver.open_sidebar()
    yield from run(bpy.ops.curved_screen.add_stroke)

    def change(name, value):
        setattr(bpy.context.scene.curved_screen_mirror, name, value)
        yield from pause()

    def state():
        mirror = api.Mirror(bpy.data.objects["Sketch"])
        return mirror.group, mirror.order, len(bpy.data.objects["Stroke"].data.splines)

    yield from change("group", "Cnv")
    for height in (1, 2):
        yield from driver.drag(*line((1, 0, height), (3, 0, height)))
    yield from change("order", 4)
    yield from driver.screenshot("mirror_drawing")
    for wanted in (("Cnv", 6, 2), ("Cnv", 6, 1), ("Cnv", 6, 0), (None, 6, 0)):
        yield from driver.undo()
        assert state() == wanted


def test_an_added_cube_joins_and_a_click_on_its_copy_selects_it():
    yield from look_from_the_front()
    select(api.add_sketch().parent)
    yield from push()
    yield from run(bpy.ops.mesh.primitive_cube_add, size=1, location=(2, 0, 0))
    assert_right(total=2)
    yield from driver.undo()
    yield from driver.redo()
    assert_right(total=2)
    yield from run(bpy.ops.curved_screen.add_stroke)
    yield from driver.drag(*line((1, 0, 2), (3, 0, 2)))
    yield from run(bpy.ops.curved_screen.add_stroke, kind="GREASE_PENCIL")
    yield from activate_brush("PAINT_GREASE_PENCIL")
    yield from driver.drag(*line((1, 0, -2), (3, 0, -2)))
    yield from driver.screenshot("mirror_pencil")
    yield from run(bpy.ops.curved_screen.mirror_select)
    for point, names in (
        ((-2, 0, 0), ["Cube"]),
        ((-2, 0, 2), ["Stroke"]),
        ((-1.8, 0, -2), ["Stroke.001"]),
        ((-4, 0, 1), []),
    ):
        yield from driver.click(*driver.on_screen(point))
        assert [obj.name for obj in bpy.context.view_layer.objects.selected] == names


def test_local_view_box_select_and_changing_sides():
    yield from look_from_the_front()
    yield from run(bpy.ops.mesh.primitive_cube_add, size=1, location=(2, 0, 0))
    yield from run(bpy.ops.curved_screen.mirror_objects)
    cube = bpy.data.objects["Cube"]
    select(cube.parent, cube)
    yield from keys("NUMPAD_SLASH")
    yield from pause()
    yield from look_from_the_front()
    assert (yield from drawn((2, 0, 0), (-2, 0, 0))) == [True, True]
    select(cube.parent)
    yield from driver.drag(*line((-3, 0, 1), (-1, 0, -1)))
    yield from driver.wait_for(cube.select_get)
    yield from driver.move(*driver.on_screen((-2, 0, 0)))
    yield from driver.press("Q", shift=True, alt=True)
    assert cube.matrix_world.translation.x == -2
    assert_right(total=2)


def test_a_drawn_line_takes_the_pen_and_leaves_the_earlier_ones():
    yield from look_from_the_front()
    yield from run(bpy.ops.curved_screen.add_stroke)
    for height, color in enumerate(((1, 0, 0), (0, 0, 1))):
        with driver.in_view():
            bpy.context.scene.curved_screen_stroke.color = color
        yield from driver.drag(*line((1, 0, height), (3, 0, height)))
    curve = bpy.data.objects["Stroke"].data
    colors = [curve.materials[spline.material_index].diffuse_color[:3] for spline in curve.splines]
    assert colors == [(1, 0, 0), (0, 0, 1)]


def test_drawing_a_wallpaper():
    yield from look_from_the_front()
    yield from driver.look(9, pitch=0, turn=0)
    yield from driver.open_sidebar()
    yield from run(bpy.ops.curved_screen.add_stroke)
    fields = bpy.context.scene.curved_screen_mirror
    fields.group, fields.cell_size = "p4g", 1.5
    yield from driver.drag(*map(driver.on_screen, [(0.1, 0, 0), (0.3, 0.2, 0), (0.5, 0.15, 0), (0.55, 0, 0)]))
    assert (yield from drawn((0.3, 0.2, 0), (-0.2, 0.3, 0), (-1.2, 1.7, 0))) == [True] * 3
    with driver.panels_open():
        yield from driver.screenshot("mirror_wallpaper")


def test_drawing_a_pendant_that_prints():
    yield from look_from_the_front()
    yield from driver.look(6, pitch=0, turn=0)
    yield from driver.open_sidebar()
    yield from run(bpy.ops.curved_screen.add_stroke)
    bpy.context.scene.curved_screen_mirror.group = "Cnv"
    with driver.in_view():
        bpy.context.scene.curved_screen_stroke.thickness = 0.15
    petal = [(-0.1, 0.4, 0), (0.3, 0.6, 0), (0.6, 0.9, 0), (0.3, 1.3, 0), (-0.1, 1.5, 0)]
    yield from driver.drag(*map(driver.on_screen, petal))
    yield from run(bpy.ops.curved_screen.bake, join=True, bisect=True)
    yield from driver.press("RET")
    yield from driver.wait_for(lambda: bpy.context.mode == "OBJECT" and not driver.window().modal_operators)
    yield from driver.screenshot("mirror_pendant")
    [pendant] = (obj for obj in bpy.context.view_layer.objects.selected if obj.type == "MESH")
    assert set(np.bincount([loop.edge_index for loop in pendant.data.loops])) == {2}
