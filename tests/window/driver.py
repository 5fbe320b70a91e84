"""Works Blender's window. Each action is a generator: `yield from` it, and Blender runs in between."""

import os
import struct
import sys
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

from curved_screen_addon.blender import ui

SCREENSHOTS = Path(__file__).parents[2] / "build" / "screenshots"
# For a run that nobody looks at: without a GPU, the grid and smoothing take most of the time.
IS_QUICK = bool(os.environ.get("QUICK"))
pointer = {"x": 0, "y": 0}


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return max((area for area in window().screen.areas), key=lambda area: area.width * area.height)


def region(kind="WINDOW"):
    return next(region for region in area().regions if region.type == kind)


def in_view():
    """The context for calling operators as if from the 3D view."""
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def settle(steps=3):
    for _ in range(steps):
        area().tag_redraw()
        yield


def wait_for(condition):
    """Patiently: without a GPU, the first Material Preview can take over 30 s on a busy machine."""
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        yield from settle(1)


def look(distance=4.0, at=(0, 0, 0), pitch=1.2, turn=0.45):
    view = area().spaces.active.region_3d
    view.view_location, view.view_distance = at, distance
    view.view_rotation = Euler((pitch, 0, turn)).to_quaternion()
    yield from settle()


def on_screen(point):
    """The window position of a point of the scene."""
    x, y = location_3d_to_region_2d(region(), area().spaces.active.region_3d, Vector(point))
    return region().x + x, region().y + y


def move(x, y):
    pointer.update(x=round(x), y=round(y))
    window().event_simulate("MOUSEMOVE", "NOTHING", **pointer)
    yield
    yield


def press(key, **modifiers):
    window().event_simulate(key, "PRESS", **pointer, **modifiers)
    yield
    window().event_simulate(key, "RELEASE", **pointer)
    yield
    yield


def click(x, y):
    yield from move(x, y)
    yield from press("LEFTMOUSE")


def drag(*points):
    yield from move(*points[0])
    window().event_simulate("LEFTMOUSE", "PRESS", **pointer)
    yield
    for point in points[1:]:
        yield from move(*point)
    window().event_simulate("LEFTMOUSE", "RELEASE", **pointer)
    yield from settle()


def type_text(text):
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, **pointer)
        window().event_simulate("A", "RELEASE", **pointer)
    yield from settle()


def hover_view():
    yield from move(region().x + region().width * 0.3, region().y + region().height * 0.7)


def undo():
    yield from hover_view()
    yield from press("Z", ctrl=True)


def redo():
    yield from hover_view()
    yield from press("Z", ctrl=True, shift=True)


def open_sidebar():
    area().spaces.active.show_region_ui = True
    yield from settle()
    region("UI").active_panel_category = ui.TAB
    yield from settle()


def pixels():
    """The display as RGB bytes, bottom row first. Blender's own screenshot is black on a virtual display."""
    dump = Path(os.environ["FRAMEBUFFER"]).read_bytes()
    header = struct.unpack(">25I", dump[:100])
    width, height, start = header[4], header[5], header[0] + 12 * header[19]
    return np.frombuffer(dump, np.uint8, width * height * 4, start).reshape(height, width, 4)[::-1, :, 2::-1]


def screenshot(name):
    yield from settle(1 if IS_QUICK else 3)
    if IS_QUICK:
        return
    shown = pixels()
    image = bpy.data.images.new(name, shown.shape[1], shown.shape[0])
    image.pixels.foreach_set(np.dstack([shown / 255, np.ones(shown.shape[:2])]).astype(np.float32).ravel())
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(SCREENSHOTS / f"{name}.png"))
    bpy.data.images.remove(image)


@contextmanager
def panels_open(*names):
    """Python can't open a panel, but one of a new name starts open unless its class says otherwise."""
    ours = {name: getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("CURVED_SCREEN_PT_")}
    closed = {name for name, panel in ours.items() if "DEFAULT_CLOSED" in getattr(panel, "bl_options", ())}
    if names:
        closed &= {f"CURVED_SCREEN_PT_{name}" for name in names}
    blank = {"bl_idname": "", "bl_options": set(), "bl_parent_id": ""}
    before = {
        name: {member: getattr(panel, member, value) for member, value in blank.items()} | {"bl_idname": name}
        for name, panel in ours.items()
    }

    def opened(name, value):
        if isinstance(value, set):
            return value - {"DEFAULT_CLOSED"} if name in closed else value
        return value + "_open" * (value in closed)

    def depth(name):
        return depth(parent) + 1 if (parent := before[name]["bl_parent_id"]) in ours else 0

    def register_anew(change):
        for name in sorted(ours, key=depth, reverse=True):
            bpy.utils.unregister_class(ours[name])
        for name in sorted(ours, key=depth):
            for member, value in before[name].items():
                setattr(ours[name], member, change(name, value))
            bpy.utils.register_class(ours[name])

    register_anew(opened)
    try:
        yield
    finally:
        register_anew(lambda name, value: value)


def screenshot_sidebar(name, pages=3):
    sidebar = region("UI")
    yield from move(sidebar.x + 4, sidebar.y + sidebar.height / 2)
    for page in range(pages):
        yield from screenshot(f"{name}_{page + 1}")
        yield from press("PAGE_DOWN")
    for _ in range(pages):
        yield from press("PAGE_UP")


def fresh_file(is_empty=True):
    bpy.ops.wm.read_homefile(use_empty=is_empty, use_factory_startup=True)
    if IS_QUICK:
        overlay = area().spaces.active.overlay
        overlay.show_floor = overlay.show_ortho_grid = overlay.show_axis_x = overlay.show_axis_y = False
    yield from settle()
    yield from hover_view()
    yield from press("ESC")
    with in_view():
        bpy.ops.ed.undo_push(message="Start")


def play(tests):
    """Run each generator function in a fresh file, report, and quit. What a panel raises fails a test too."""
    raised = []
    sys.excepthook = lambda kind, error, trace: raised.append(error)

    def steps():
        failed = 0
        bpy.context.preferences.view.show_splash = False
        bpy.context.preferences.view.smooth_view = 0
        if IS_QUICK:
            bpy.context.preferences.system.viewport_aa = "OFF"
            bpy.context.preferences.system.use_overlay_smooth_wire = False
        for test in tests:
            start = time.process_time()
            try:
                yield from fresh_file()
                yield from test()
            except Exception as error:  # noqa: BLE001
                raised.append(error)
            print(
                "FAILED" if raised else "ok",
                test.__name__,
                f"({time.process_time() - start:.0f} s)",
                flush=True,
            )
            failed += bool(raised)
            while raised:
                traceback.print_exception(raised.pop())
        print(f"{len(tests) - failed} passed, {failed} failed", flush=True)
        os._exit(1 if failed or not tests else 0)

    running = steps()
    bpy.app.timers.register(lambda: next(running) or 0.02, first_interval=0.5, persistent=True)


class _Spy:
    """Stands in for a layout, and notes the label of each field and the name of each button that is drawn."""

    def __init__(self, layout, seen):
        vars(self).update(layout=layout, seen=seen)

    def __setattr__(self, name, value):
        setattr(self.layout, name, value)

    def __getattr__(self, name):
        def call(*arguments, **options):
            if name in ("prop", "operator"):
                self.seen.append(arguments[0] if name == "operator" else options.get("text") or arguments[1])
            result = getattr(self.layout, name)(*arguments, **options)
            return _Spy(result, self.seen) if isinstance(result, bpy.types.UILayout) else result

        return call if callable(getattr(self.layout, name)) else getattr(self.layout, name)


def drawn_in(panel_name):
    """What one of our open panels draws: fields by their labels, and buttons by their operators."""
    panel, seen = getattr(bpy.types, f"CURVED_SCREEN_PT_{panel_name}"), []
    fill = panel.draw_body

    def spied(self, context, layout):
        seen.clear()
        fill(self, context, _Spy(layout, seen))

    panel.draw_body = spied
    try:
        yield from settle()
    finally:
        panel.draw_body = fill
    return seen


def click_button(command, share=0.3):
    """The lowest button, at this share of the sidebar's width, whose Python command has this text."""
    sidebar, manager = region("UI"), bpy.context.window_manager
    x = sidebar.x + sidebar.width * share

    def is_under_pointer():
        with bpy.context.temp_override(window=window(), area=area(), region=sidebar):
            copy = bpy.ops.ui.copy_python_command_button
            return copy.poll() and copy() == {"FINISHED"} and command in manager.clipboard

    for y in range(sidebar.y + 10, sidebar.y + sidebar.height, 19):
        # Half a move is quicker, but Blender may still be on the button before.
        yield next(move(x, y))
        for back in (0, 10, 19) if is_under_pointer() else ():
            yield from move(x, y - back)
            if is_under_pointer():
                yield from press("LEFTMOUSE")
                yield from settle()
                return
    raise AssertionError(f"The sidebar has no button for {command}")
