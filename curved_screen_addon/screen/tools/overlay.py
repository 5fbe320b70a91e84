"""Draws the centres of curvature of the selected screens, and the joints that are chosen or can't be built."""

from itertools import islice

import numpy as np

from ...blender.context import current
from ...blender.gpu_draw import draw_lines
from ...blender.registry import in_viewport
from ...core.arrays import Array
from ...core.bend import FLAT, Triple, turn
from ...core.profile_surface import ProfileSurface
from ..fields import choices
from ..measures import Measures
from ..model import is_screen
from .picking import chosen_joints

_AMBER, _RED, _BLUE = (1.0, 0.75, 0.25), (1.0, 0.1, 0.1, 1.0), (0.2, 0.7, 1.0, 1.0)
# Past this many screens, or arcs in one, the lines say nothing, and would slow the viewport.
_MOST = 16


def centre_lines(surface: ProfileSurface) -> tuple[Array, Array]:
    """Pairs of world points: a cross and an axis at each arc's centre, and spokes to its edges."""
    shape, size = surface.shape, min(surface.shape.total_width, surface.shape.height)
    marks: list[Array] = []
    spokes: list[Array | Triple] = []
    for run in shape.runs if len(shape.runs) <= _MOST else ():
        if abs(run.rate) > FLAT:
            reach = (
                shape.cabinet / 2 / np.tan(run.rate * shape.cabinet / 2) if shape.cabinet else 1 / run.rate
            )
            x, y = turn(0.0, -reach, run.heading)
            centre = np.array([run.x + x, run.y + y, 0])
            for arm in np.diag([size / 16, size / 16, shape.height / 2]):
                marks += [centre - arm, centre + arm]
            for edge in (run.low, run.high):
                spokes += [
                    centre,
                    shape.place((edge, 0.0, 0.0), edge + (run.low + run.high - 2 * edge) * 1e-6),
                ]
    if abs(shape.k_vertical) > FLAT:
        centre = np.array([0, -1 / shape.k_vertical, 0])
        for arm in np.identity(3) * size / 16:
            marks += [centre - arm, centre + arm]
        for edge in (-shape.height / 2, shape.height / 2):
            spokes += [centre, shape.place((0.0, 0.0, edge))]
    rotation, origin = surface.matrix[:3, :3].T, surface.matrix[:3, 3]
    return np.reshape(marks, (-1, 3)) @ rotation + origin, np.reshape(
        np.array(spokes), (-1, 3)
    ) @ rotation + origin


@in_viewport()
def _draw() -> None:
    context = current()
    selected = filter(is_screen, context.selected_objects) if context.space_data.overlay.show_overlays else ()
    for screen in (Measures(obj, read_only=True) for obj in islice(selected, _MOST)):
        if screen.has_flat_state and choices(context).show_centre:
            marks, spokes = centre_lines(screen.plan())
            draw_lines(marks, (*_AMBER, 0.9), 2)
            draw_lines(spokes, (*_AMBER, 0.4))
        if screen.is_wall:
            plan, chosen = (
                screen.plan(),
                chosen_joints(context, screen) if screen.object == context.object else (),
            )
            for joints, color, width in ((screen.joint_faults, _RED, 2), (chosen, _BLUE, 4)):
                draw_lines(plan.points(plan.seams[list(joints), None], np.array([0.0, 1.0])), color, width)
