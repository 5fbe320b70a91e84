import math
import tempfile
import threading
import time
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender import ui
from tests.support.blender import add_camera, add_object
from tests.support.content import noise, save_picture
from tests.support.scene import triangle
from tests.support.viewer import add_markers, seated, snapshot, use_cycles

from . import driver


def press(operator, **properties):
    with driver.in_view():
        return getattr(bpy.ops.curved_screen, operator)("INVOKE_DEFAULT", True, **properties)


class TakingTurns:
    """Lets either the window draw or a render run.

    On a virtual display, Blender dies of GLXBadContext when both happen at once, also without the add-on.
    """

    def __init__(self):
        self.is_waiting, self.may_run, self.has_ended = (threading.Event() for _ in range(3))
        self.handlers = {"render_init": self._hold, "render_complete": self._end, "render_cancel": self._end}

    def __enter__(self):
        for event, handler in self.handlers.items():
            getattr(bpy.app.handlers, event).append(handler)
        return self

    def __exit__(self, *_):
        self.may_run.set()
        for event, handler in self.handlers.items():
            getattr(bpy.app.handlers, event).remove(handler)

    def _hold(self, *_):
        self.is_waiting.set()
        self.may_run.wait()
        self.may_run.clear()

    def _end(self, *_):
        self.has_ended.set()

    def finish_render(self):
        assert self.is_waiting.wait(120)
        self.is_waiting.clear()
        self.may_run.set()
        assert self.has_ended.wait(120)
        self.has_ended.clear()
        # The render's thread lets go of its context last.
        time.sleep(0.5)

    def until(self, condition):
        for _ in driver.wait_for(condition):
            if self.is_waiting.is_set():
                self.finish_render()
            yield


def is_done():
    return len(bpy.data.scenes) == 1


def fills_the_view(screen):
    region = driver.region()
    rim = screen.point_at([(u, v) for u in np.linspace(0, 1, 9) for v in (0, 1)])
    left, right = driver.region("TOOLS").width, driver.region("UI").width
    places = np.array([driver.on_screen(point) for point in rim]) - (region.x + left, region.y)
    places /= (region.width - left - right, region.height)
    return 0.35 < abs(places - 0.5).max() < 0.5


def test_add_a_viewer_and_look_through_it():
    screen, own = api.add_corner(pixels_down=64), add_camera((0, -9, 0))
    ui.select_only(bpy.context, [screen.object])
    with driver.in_view():
        bpy.ops.ed.undo_push(message="Screen")
    with driver.panels_open("viewer"):
        yield from driver.open_sidebar()
        yield from driver.click_button("add_viewer")
        yield from driver.click_button("look_through_viewer")
        yield from driver.screenshot("viewer")
    assert driver.area().spaces.active.camera == screen.viewer
    assert bpy.context.scene.camera == own
    assert fills_the_view(screen) and screen.object.display_type == "BOUNDS"
    screen.viewer = eye = add_object("Head", location=(5, -5, -2))
    press("look_through_viewer")
    yield from driver.settle()
    view = driver.area().spaces.active.region_3d
    assert (view.view_matrix.inverted().translation - eye.location).length < 1e-3
    assert fills_the_view(screen)
    for _ in range(3):
        yield from driver.undo()
    assert sorted(bpy.data.objects.keys()) == ["Camera", "Corner"]


def test_the_panel_follows_the_viewer_into_the_content_scene_and_back():
    wall = api.add_led_wall(30, 6, cabinet_pixels=(8, 8), standing=True)
    wall.arc_angle = math.radians(270)
    add_object("Prop", triangle(), location=(0, 2, 1))
    ui.select_only(bpy.context, [wall.add_viewer()])
    with driver.panels_open("viewer"):
        yield from driver.open_sidebar()
        assert "curved_screen.look_through_viewer" in (yield from driver.drawn_in("viewer_open"))
        press("look_through_viewer")
        yield from driver.screenshot("viewer_in_a_volume")
        assert wall.viewer.data.lens > 15
        yield from driver.move(driver.region("UI").x + 4, driver.region("UI").y + 200)
        yield from driver.press("PAGE_DOWN")
        yield from driver.click_button("set_up_content_scene")
    content = driver.window().scene
    bpy.data.scenes["Scene"].collection.objects.link(bpy.data.objects.new("Later", None))
    yield from driver.screenshot("content_scene")
    yield from driver.click_button("set_up_content_scene")
    assert content.name == "LEDWall Content" and "Later" in content.objects
    yield from driver.click_button("leave_content_scene", 0.7)
    assert driver.window().scene.name == "Scene"
    press("preview_content", filepath=str(save_picture(Path(bpy.app.tempdir, "a.png"), noise(4, 2))))
    assert wall.object.display_type == "TEXTURED"


def test_esc_stops_an_animation_and_it_resumes():
    """Of views: a simulated Esc reaches operators, but not a render that is under way."""
    screen, scene = seated("convex"), use_cycles(1)
    ui.select_only(bpy.context, [screen.object])
    bpy.context.preferences.view.render_display_type = "NONE"
    screen.resolution, scene.render.use_overwrite = (32, 16), False
    with tempfile.TemporaryDirectory() as name, TakingTurns() as turns:
        folder, scene.render.filepath, scene.frame_end = Path(name), f"{name}/", 250
        assert screen.picture
        before = snapshot()
        assert press("render_content", animation=True, method="VIEWS") == {"RUNNING_MODAL"}
        yield from turns.until(lambda: any(folder.iterdir()))
        turns.finish_render()
        yield from driver.press("ESC")
        yield from turns.until(is_done)
        assert snapshot() == before
        stamps = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
        assert len(stamps) < 250
        scene.frame_end = len(stamps) + 1
        press("render_content", animation=True, method="VIEWS")
        yield from turns.until(is_done)
        assert len(list(folder.iterdir())) == len(stamps) + 1
        assert all(path.stat().st_mtime_ns == stamp for path, stamp in stamps.items())


def test_render_content_shows_the_picture_and_preview_puts_it_on_the_screen():
    screen, scene = seated("corner"), use_cycles(4)
    add_markers(screen)
    ui.select_only(bpy.context, [screen.object])
    bpy.context.preferences.view.render_display_type = "WINDOW"
    with tempfile.TemporaryDirectory() as name, TakingTurns() as turns:
        scene.render.filepath = f"{name}/"
        press("render_content")
        yield from turns.until(is_done)
        yield from driver.screenshot("viewer_rendered")
        window = bpy.context.window_manager.windows[-1]
        assert window.screen.areas[0].spaces.active.image.filepath == f"{name}/CurvedScreen_0001.png"
        with bpy.context.temp_override(window=window):
            bpy.ops.wm.window_close()
        yield from driver.settle()
        press("preview_content")
        assert screen.picture.filepath == f"{name}/CurvedScreen_0001.png"
        press("look_through_viewer")
        yield from driver.screenshot("viewer_preview")
        press("set_up_content_scene")
        yield from driver.settle()
        assert driver.window().scene.name == "CurvedScreen Content"
