"""Tools that pick on the screen with the mouse: pixels, cabinets and joints."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Event, Region

from ...blender import ui
from ...blender.context import Context, current
from ...blender.gpu_draw import draw_text, pointer_ray, region_at
from ...blender.handlers import journal_of
from ...blender.registry import in_viewport, while_enabled
from ...core.errors import Angle, CurvedScreenError
from ...core.joint_text import cabinet_name, format_numbers, parse_numbers
from ...core.surface import Hits, Surface
from ..measures import Measures
from ..ui import ScreenOperator, WallOperator, choices, drawn_screen


class _Pointer:
    """A crosshair with a label. It is not the operator's own, which may be unregistered while it runs."""

    region: Region | None = None
    mouse, text, is_on = (0, 0), "", False

    def begin(self, context: Context, status: str) -> None:
        self.is_on = True
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(status)

    def end(self) -> None:
        self.is_on, self.region, context = False, None, current()
        for window in context.window_manager.windows:
            window.cursor_modal_restore()
            with context.temp_override(window=window):
                window.workspace.status_text_set(None)
            for area in window.screen.areas:
                area.tag_redraw()


def _pointer() -> _Pointer:
    return journal_of(_Pointer)


@in_viewport("POST_PIXEL")
def _draw() -> None:
    pointer, context = _pointer(), current()
    if pointer.is_on and context.region == pointer.region:
        aside = 16 * context.preferences.system.ui_scale
        draw_text(pointer.text, pointer.mouse[0] + aside, pointer.mouse[1] + aside)


@while_enabled
def _() -> Iterator[None]:
    yield
    if _pointer().is_on:
        _pointer().end()


class _Picker(ScreenOperator):
    """A tool that runs until Esc, Enter, a right click or a click outside. The view can still be turned."""

    bl_options = {"UNDO"}

    def label(self, screen: Measures, hits: Hits) -> str:
        raise NotImplementedError

    def click(self, context: Context, screen: Measures, hits: Hits) -> bool:
        """Returns whether to go on."""
        raise NotImplementedError

    def surface(self, screen: Measures) -> Surface:
        """Returns what the mouse can hit, which includes a wall's holes."""
        surface = screen.profile_surface()
        return replace(surface, profile=replace(surface.profile, missing=()))

    def run(self, context: Context) -> None:
        raise CurvedScreenError(f"{self.bl_label} needs the mouse, in a 3D view")

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        self._area = context.area
        _pointer().begin(context, f"{self.__doc__}")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> ui.Result:
        is_click = event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt
        is_undo = event.type == "Z" and (event.ctrl or event.oskey)
        is_ended = is_undo or event.type in ("ESC", "RIGHTMOUSE", "RET")
        goes_on = not is_ended and context.area == self._area and self.poll(context)
        if goes_on and (is_click or event.type == "MOUSEMOVE"):
            screen = drawn_screen(context)
            try:
                hits = self._hover(screen, event)
                if is_click:
                    goes_on = hits is not None and (not hits.hit[0] or self.click(context, screen, hits))
            except CurvedScreenError as error:
                _pointer().text = str(error)
        if not goes_on:
            _pointer().end()
            return {"FINISHED"}
        return {"RUNNING_MODAL" if is_click else "PASS_THROUGH"}

    def cancel(self, context: object) -> None:
        _pointer().end()

    def _hover(self, screen: Measures, event: Event) -> Hits | None:
        self._area.tag_redraw()
        _pointer().region = region = region_at(self._area, event.mouse_x, event.mouse_y)
        if not region:
            return None
        _pointer().mouse = (event.mouse_x - region.x, event.mouse_y - region.y)
        hits = self.surface(screen).ray_cast(*map(np.array, pointer_ray(region, _pointer().mouse)))
        _pointer().text = self.label(screen, hits) if hits.hit[0] else "Hover over the screen"
        return hits


class CURVED_SCREEN_OT_pick_pixel(_Picker):
    """Hover over the screen to read its UV and pixel. Click to copy the pixel, Esc to stop"""

    bl_idname = "curved_screen.pick_pixel"
    bl_label = "Pick Pixel"
    bl_options = set()

    def surface(self, screen: Measures) -> Surface:
        return screen.surface()

    def label(self, screen: Measures, hits: Hits) -> str:
        return "Pixel {}, {}    UV {:.4f}, {:.4f}".format(*hits.pixel[0], *hits.uv[0])

    def click(self, context: Context, screen: Measures, hits: Hits) -> bool:
        context.window_manager.clipboard = "{}, {}".format(*hits.pixel[0])
        self.report_info(self.label(screen, hits))
        return False


def _cabinet(wall: Measures, hits: Hits) -> tuple[int, int]:
    column, row = (hits.pixel[0] // wall.cabinet_pixels + 1).tolist()
    return column, row


class CURVED_SCREEN_OT_pick_cabinets(_Picker, WallOperator):
    """Click a cabinet to take it out, and again to put it back. Esc when you are done"""

    bl_idname = "curved_screen.pick_cabinets"
    bl_label = "Click Cabinets"

    def label(self, screen: Measures, hits: Hits) -> str:
        return cabinet_name(*_cabinet(screen, hits))

    def click(self, context: Context, screen: Measures, hits: Hits) -> bool:
        column, row = _cabinet(screen, hits)
        if screen.present[row - 1, column - 1]:
            screen.remove_cabinets([(column, row)])
        else:
            screen.restore_cabinets([(column, row)])
        return True


def _joint(wall: Measures, hits: Hits) -> int:
    if (columns := wall.grid[0]) < 2:
        raise CurvedScreenError("One column has no joints")
    return min(max(round(hits.uv[0, 0] * columns), 1), columns - 1)


def chosen_joints(context: Context, wall: Measures) -> set[int]:
    try:
        return set(parse_numbers(choices(context).chosen_joints, "joint", wall.grid[0] - 1))
    except CurvedScreenError:
        # Empty, or half typed. Set says what is wrong with it.
        return set()


class CURVED_SCREEN_OT_pick_joints(_Picker, WallOperator):
    """Click joints to choose them, and again to drop them. Esc when you are done"""

    bl_idname = "curved_screen.pick_joints"
    bl_label = "Pick Joints"

    def label(self, screen: Measures, hits: Hits) -> str:
        joint = _joint(screen, hits)
        return f"Joint {joint}: {Angle(screen.joint_angles[joint - 1])}"

    def click(self, context: Context, screen: Measures, hits: Hits) -> bool:
        chosen = chosen_joints(context, screen) ^ {_joint(screen, hits)}
        choices(context).chosen_joints = format_numbers(chosen)
        return True
