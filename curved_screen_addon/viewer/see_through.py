"""See Through: the viewport draws a screen's outline, so that one can build the scene behind it."""

import bpy
import numpy as np
from bpy.types import Object, SpaceView3D

from ..blender.checks import has
from ..blender.context import WINDOW, current, sure
from ..blender.gpu_draw import draw_lines
from ..blender.registry import in_viewport
from ..core.arrays import transformed
from ..picture.solid import drawn_mesh, drawn_screens

_OUTLINE_COLOR = (0.3, 0.8, 1.0, 1.0)
# Files of format 2 have such a screen as wire, and this wireframe threshold in their viewports.
_OLD_THRESHOLD = 2**-10


def is_see_through(screen: Object) -> bool:
    return has(screen, WINDOW) and screen.display_type in ("BOUNDS", "WIRE")


def set_see_through(screen: Object, is_on: bool) -> None:
    """Displays a screen as its bounds, or as it was before. A Display As that the user has chosen since stays."""
    if screen.library:
        return
    if is_on and not is_see_through(screen):
        screen[WINDOW], screen.display_type = screen.display_type, "BOUNDS"
    elif not is_on and has(screen, WINDOW):
        if is_see_through(screen):
            screen.display_type = screen[WINDOW]
        del screen[WINDOW]
        _restore_thresholds()


def _restore_thresholds() -> None:
    for space in (space for layout in bpy.data.screens for area in layout.areas for space in area.spaces):
        if isinstance(space, SpaceView3D) and sure(space.overlay).wireframe_threshold == _OLD_THRESHOLD:
            sure(space.overlay).wireframe_threshold = 1


@in_viewport()
def _draw_outlines() -> None:
    context = current()
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    if not depsgraph or not sure(space.overlay).show_overlays:
        return
    for obj in drawn_screens(context.scene):
        if is_see_through(obj) and obj.mode == "OBJECT" and obj.visible_get(viewport=space):
            outline = drawn_mesh(obj, depsgraph).outline
            draw_lines(transformed(outline, np.array(obj.matrix_world)), _OUTLINE_COLOR, width=2)
