"""Draws the centre of curvature of the selected screens, and Pick Pixel's label."""

from collections.abc import Iterator
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.arrays import Array
from ...core.bend import FLAT, turn
from ...core.errors import CurvedScreenError
from ...core.surface import Surface
from ...host.registry import in_viewport, while_enabled
from ..model import ScreenModel, is_screen

_COLOUR = (1.0, 0.75, 0.25)
# Past this many selected screens the lines say nothing, and would slow the viewport.
_MOST_SCREENS = 16


def centre_lines(surface: Surface) -> tuple[Array, Array]:
    """Pairs of world points: a cross and an axis at each curved section's centre, and spokes to its edges."""
    shape = surface.shape
    marks: list[Any] = []
    spokes: list[Any] = []
    size = min(shape.total_width, shape.height)
    for section in shape.sections():
        if section.high > section.low and abs(section.rate) > FLAT:
            half_joint = section.rate * shape.cabinet / 2
            reach = shape.cabinet / 2 / np.tan(half_joint) if shape.cabinet else 1 / section.rate
            x, y = turn(0.0, -reach, section.heading)
            centre = np.array([section.x + x, section.y + y, 0])
            for arm in np.diag([size / 16, size / 16, shape.height / 2]):
                marks += [centre - arm, centre + arm]
            middle = (section.low + section.high) / 2
            for edge in (section.low, section.high):
                spokes += [centre, shape.place((edge, 0.0, 0.0), anchor=edge + (middle - edge) * 1e-6)]
    if abs(shape.k_vertical) > FLAT:
        centre = np.array([0, -1 / shape.k_vertical, 0])
        for arm in np.identity(3) * size / 16:
            marks += [centre - arm, centre + arm]
        for edge in (-shape.height / 2, shape.height / 2):
            spokes += [centre, shape.place((0.0, 0.0, edge))]
    rotation, origin = surface.matrix[:3, :3].T, surface.matrix[:3, 3]
    return np.reshape(marks, (-1, 3)) @ rotation + origin, np.reshape(spokes, (-1, 3)) @ rotation + origin


@in_viewport()
def _draw() -> None:
    context: Any = bpy.context
    if not (context.scene.curved_screen.show_centre and context.space_data.overlay.show_overlays):
        return
    for obj in list(filter(is_screen, context.selected_objects))[:_MOST_SCREENS]:
        try:
            marks, spokes = centre_lines(ScreenModel(obj).surface(update=False))
        except CurvedScreenError:
            # A damaged node group: the panel says so.
            continue
        _draw_lines(marks, width=2, alpha=0.9)
        _draw_lines(spokes, width=1, alpha=0.4)


def _draw_lines(points: Array, width: float, alpha: float) -> None:
    if len(points):
        shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width)
        shader.uniform_float("color", (*_COLOUR, alpha))
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "LINES", {"pos": points.tolist()}).draw(shader)
        gpu.state.blend_set("NONE")


class Pointer:
    """A crosshair with a label. It is not the operator's own, which may be unregistered while it runs."""

    region: Any = None
    mouse, text, is_on = (0, 0), "", False

    def begin(self, context: Any, status: str) -> None:
        self.is_on = True
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(status)

    def end(self) -> None:
        self.is_on, self.region = False, None
        context: Any = bpy.context
        for window in context.window_manager.windows:
            window.cursor_modal_restore()
            with context.temp_override(window=window):
                window.workspace.status_text_set(None)
            for area in window.screen.areas:
                area.tag_redraw()

    def draw(self) -> None:
        context: Any = bpy.context
        if self.is_on and context.region == self.region:
            scale = context.preferences.system.ui_scale
            blf.size(0, 13 * scale)
            blf.color(0, 1, 1, 1, 1)
            blf.enable(0, blf.SHADOW)
            blf.shadow(0, 6, 0, 0, 0, 1)
            blf.shadow_offset(0, 0, 0)
            blf.position(0, self.mouse[0] + 16 * scale, self.mouse[1] + 16 * scale, 0)
            blf.draw(0, self.text)
            blf.disable(0, blf.SHADOW)


pointer = Pointer()


in_viewport("POST_PIXEL")(pointer.draw)


@while_enabled
def _() -> Iterator[None]:
    yield
    if pointer.is_on:
        pointer.end()
