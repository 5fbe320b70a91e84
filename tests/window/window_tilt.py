"""Importing a sketch and editing one side of it, in the window."""

import shutil
import tempfile
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api
from docs.scenes.sketch_file import write_sketch
from tests.support.tilt import shown

from . import driver


def expect_colors_and_go_back_to_solid():
    """Before a redraw: Material Preview takes most of a minute to start without a GPU."""
    shading = driver.area().spaces.active.shading
    assert shading.type == "MATERIAL"
    shading.type = "SOLID"


def look_from_the_front():
    with driver.in_view():
        bpy.ops.view3d.view_axis(type="FRONT")
    view = driver.area().spaces.active.region_3d
    view.view_location, view.view_distance = (0, 0, 1.15), 2.2
    yield from driver.settle()


def test_drop_edit_and_undo():
    with tempfile.TemporaryDirectory() as folder, driver.in_view():
        write_sketch(Path(folder, "Butterfly.TILT"))
        bpy.ops.wm.drop_import_file(
            "INVOKE_DEFAULT", True, directory=folder, files=[{"name": "Butterfly.TILT"}]
        )
    expect_colors_and_go_back_to_solid()
    yield from driver.open_sidebar()
    yield from look_from_the_front()
    yield from driver.screenshot("tilt-imported")
    assert api.Sketch(bpy.context.view_layer.objects.active).found.planes == 1
    before = shown().points

    with driver.in_view():
        bpy.ops.curved_screen.edit_strokes("EXEC_DEFAULT", True)
        assert not any(point.value for point in bpy.context.object.data.attributes[".selection"].data)
    curves = bpy.context.view_layer.objects.active
    assert api.is_mirrored(curves.parent)
    places = [curves.matrix_world @ point.position for point in curves.data.points]
    x, y, z = tip = max(places, key=lambda place: abs(place.x))
    yield from driver.click(*driver.on_screen((-x, y, z)))
    assert [
        place
        for place, each in zip(places, curves.data.attributes[".selection"].data, strict=True)
        if each.value
    ] == [tip]
    with driver.in_view():
        bpy.ops.curves.select_all("EXEC_DEFAULT", True, action="SELECT")
    yield from driver.hover_view()
    yield from driver.press("G")
    yield from driver.press("Z")
    yield from driver.type_text("1")
    yield from driver.press("RET")
    assert np.allclose(shown().points - before, (0, 0, 1), atol=0.002)
    yield from driver.undo()
    yield from driver.screenshot("tilt-editing")
    assert np.allclose(shown().points, before, atol=1e-5)
    for _ in range(4):
        yield from driver.undo()
    assert not bpy.data.objects
    yield from driver.redo()
    assert len(shown().points) == len(before)


def test_the_file_browser_imports_a_folder_that_it_has_entered():
    with tempfile.TemporaryDirectory() as folder:
        write_sketch(Path(folder, "Zipped.tilt"))
        shutil.unpack_archive(Path(folder, "Zipped.tilt"), Path(folder, "Folder.tilt"), "zip")
        driver.area().spaces.active.shading.type = "WIREFRAME"
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
        with driver.in_view():
            bpy.ops.curved_screen.import_tilt("INVOKE_DEFAULT")
        yield from driver.settle()
        driver.area().spaces.active.params.directory = bytes(Path(folder, "Folder.tilt"))
        with driver.in_view():
            bpy.ops.file.refresh()
        yield from driver.settle(10)
        yield from driver.screenshot("tilt-browser")
        with driver.in_view():
            bpy.ops.file.execute()
        yield from driver.settle()
    assert api.Sketch(bpy.data.objects["Folder"]).found.planes == 1
