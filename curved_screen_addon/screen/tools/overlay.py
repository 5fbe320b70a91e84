"""Draws the centres of curvature of the selected screens, and the joints that are chosen or can't be built."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from ...blender.context import current
from ...blender.gpu_draw import draw_lines
from ...blender.registry import in_viewport
from ...core.arrays import Array, transformed
from ...core.bend import FLAT, Triple, turn
from ...core.profile_surface import ProfileSurface
from ..measures import Measures
from ..model import is_screen
from ..ui import choices
from .picking import chosen_joints

_AMBER, _RED, _BLUE = (1.0, 0.75, 0.25), (1.0, 0.1, 0.1, 1.0), (0.2, 0.7, 1.0, 1.0)
# Past this many screens, or arcs in one, the lines say nothing, and would slow the viewport.
_MOST = 16


def centre_lines(surface: ProfileSurface) -> tuple[Array, Array]:
    """Returns pairs of world points: a cross and an axis at each arc's centre, and spokes to its edges."""
    profile, size = surface.profile, min(surface.profile.total_width, surface.profile.height)
    marks: list[Array] = []
    spokes: list[Array | Triple] = []
    runs = profile.runs if len(profile.runs) <= _MOST else []
    for run in runs:
        if abs(run.rate) > FLAT:
            half = profile.cabinet / 2
            reach = half / np.tan(run.rate * half) if half else 1 / run.rate
            x, y = turn(0.0, -reach, run.heading)
            centre = np.array([run.x + x, run.y + y, 0])
            for arm in np.diag([size / 16, size / 16, profile.height / 2]):
                marks += [centre - arm, centre + arm]
            for edge in (run.low, run.high):
                inside = edge + (run.low + run.high - 2 * edge) * 1e-6
                spokes += [centre, profile.place((edge, 0.0, 0.0), inside)]
    if abs(profile.k_vertical) > FLAT:
        centre = np.array([0, -1 / profile.k_vertical, 0])
        for arm in np.identity(3) * size / 16:
            marks += [centre - arm, centre + arm]
        for edge in (-profile.height / 2, profile.height / 2):
            spokes += [centre, profile.place((0.0, 0.0, edge))]
    crosses, lines = (transformed(np.array(each).reshape(-1, 3), surface.matrix) for each in (marks, spokes))
    return crosses, lines


def evened_out(surface: ProfileSurface) -> ProfileSurface:
    """Gives each section its mean joint, if a wall's joints keep changing. Each pair of columns would have a centre."""
    profile = surface.profile
    if len(profile.runs) <= len(profile.sections) + 3:
        return surface
    joints = tuple(
        (key, float(profile.hinges[first : end - 1].mean()))
        for first, end in pairwise(profile.starts)
        for key in profile.keys[first + 1 : end]
    )
    return replace(surface, profile=replace(profile, joints=joints))


@in_viewport()
def _draw() -> None:
    context = current()
    if not context.space_data.overlay.show_overlays:
        return
    selected = filter(is_screen, context.selected_objects)
    for screen in (Measures(obj, read_only=True) for obj in islice(selected, _MOST)):
        if screen.has_flat_state and choices(context).show_centre:
            marks, spokes = centre_lines(evened_out(screen.profile_surface()))
            draw_lines(marks, (*_AMBER, 0.9), 2)
            draw_lines(spokes, (*_AMBER, 0.4))
        if screen.is_wall:
            surface = screen.profile_surface()
            chosen = chosen_joints(context, screen) if screen.object == context.object else ()
            for joints, color, width in ((chosen, _BLUE, 5), (screen.joint_faults, _RED, 2)):
                ends = surface.points(surface.seams[list(joints), None], np.array([0.0, 1.0]))
                draw_lines(ends, color, width)
