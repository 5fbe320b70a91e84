"""Places a camera in front of a screen, and looks through it. See Through draws the screen as an outline meanwhile."""

import math
from typing import cast

import bpy
import numpy as np
from bpy.types import Area, Camera, Object, SpaceView3D
from mathutils import Matrix

from ..blender.checks import data_of, has, require_editable
from ..blender.context import WINDOW, current, sure
from ..blender.gpu_draw import draw_lines
from ..blender.hierarchy import collections_of
from ..blender.registry import in_viewport
from ..blender.scratch import claim
from ..core.arrays import Array, transformed, unit
from ..core.camera_split import facing, on_film
from ..core.surface import Surface
from ..core.view_metrics import best_eye, display_size, middle_of, require_in_front
from ..picture.solid import drawn_mesh, drawn_screens
from ..screen.model import ScreenModel
from .viewer_refs import eye_of, require_viewer, screens_of, set_viewer

# Marks the cameras that Add Viewer made. No other camera is ever aimed.
_OURS = "curved_screen_seat"
_ROOM = 1.12
# Tangents of half the view. No lens frames a screen that reaches round the viewer, who sees its middle 90°.
_WIDEST, _NATURAL = 3.5, 1.0
_OUTLINE_COLOR = (0.3, 0.8, 1.0, 1.0)
# Files of format 2 have such a screen as wire, and this wireframe threshold in their viewports.
_OLD_THRESHOLD = 2**-10


def _framing(surface: Surface, eye: Array, aspect: float) -> tuple[Matrix, float]:
    """Returns the rotation of a view of the screen, and the tangent of half its width."""
    right, up, ahead = axes = facing(surface, eye)
    across, down = abs(on_film(axes, surface.point_at(surface.samples(65, 33)) - eye)).max(axis=0)
    reach = float(max(across, down * aspect) * _ROOM)
    if reach > _WIDEST:
        ahead, reach = unit(surface.point_at(middle_of(surface))[0] - eye), _NATURAL
        right = unit(np.cross(ahead, surface.upright))
        up = np.cross(right, ahead)
    return Matrix(np.array([right, up, -ahead]).T.tolist()), reach


def add_viewer(screen: ScreenModel) -> Object:
    require_editable(screen.object)
    surface = screen.surface()
    eye, size = best_eye(surface), display_size(surface)
    require_in_front(surface, eye, screen.object.name)
    name = f"{screen.object.name} Viewer"
    lens = claim(bpy.data.cameras.new(name))
    camera = claim(bpy.data.objects.new(name, lens))
    camera[_OURS], camera.location = True, eye.tolist()
    lens.display_size = size / 10
    lens.clip_start, lens.clip_end = size / 200, size * 500
    _aim(camera, surface, eye)
    collections_of(screen.object)[0].objects.link(camera)
    set_viewer(screen.object, camera)
    scene = current().scene
    scene.camera = scene.camera or camera
    return camera


def _aim(camera: Object, surface: Surface, eye: Array) -> None:
    render = sure(current().scene.render)
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    rotation, reach = _framing(surface, eye, aspect)
    camera.matrix_world = Matrix.LocRotScale(eye.tolist(), rotation, None)
    lens = data_of(camera, Camera)
    lens.sensor_fit, lens.shift_x, lens.shift_y = "HORIZONTAL", 0, 0
    lens.lens = lens.sensor_width / 2 / reach


def _may_aim(viewer: Object) -> bool:
    if not has(viewer, _OURS) or not isinstance(viewer.data, Camera) or viewer.data.type != "PERSP":
        return False
    is_held = any(each.library or each.animation_data for each in (viewer, viewer.data))
    return not (is_held or viewer.constraints)


def look_through(screen: ScreenModel, area: Area) -> None:
    """Puts a viewport at the viewer's eye, and turns See Through on. The scene's own camera stays what it is."""
    viewer, surface, context = require_viewer(screen.object), screen.surface(), current()
    space = cast(SpaceView3D, area.spaces.active)
    eye, view = eye_of(viewer), sure(space.region_3d)
    regions = {region.type: region for region in area.regions}
    require_in_front(surface, eye, screen.object.name)
    for obj in screens_of(viewer, context.scene):
        set_see_through(obj, True)
    # The toolbar and the sidebar lie over the view. These are shares of its width.
    region, is_covered = regions["WINDOW"], sure(context.preferences.system).use_region_overlap
    left, right = (regions[side].width / region.width if is_covered else 0 for side in ("TOOLS", "UI"))
    free, shift = max(1 - left - right, 0.2), (right - left) / 2
    if _may_aim(viewer):
        _aim(viewer, surface, eye)
        space.use_local_camera = viewer != context.scene.camera
        space.camera, view.view_perspective = viewer, "CAMERA"
        with context.temp_override(region=region):
            bpy.ops.view3d.view_center_camera()
        # Blender magnifies the camera's frame by (√2 + zoom / 50)² / 4.
        root = (math.sqrt(2) + view.view_camera_zoom / 50) * math.sqrt(free)
        view.view_camera_zoom = (root - math.sqrt(2)) * 50
        view.view_camera_offset = (2 * shift / root**2, 0)  # type: ignore[assignment]
        return
    aspect = region.width / region.height
    rotation, reach = _framing(surface, eye, aspect * free)
    reach /= free
    rotation @= Matrix.Rotation(-math.atan(2 * shift * reach), 3, "Y")
    # A 3D view has a sensor of 72 mm along its longer side.
    space.lens = 36 / (reach * max(1, 1 / aspect))
    view.view_perspective, view.view_rotation = "PERSP", rotation.to_quaternion()
    view.view_distance = float(np.linalg.norm(surface.point_at((0.5, 0.5)) - eye))
    view.view_location = (eye - np.array(rotation)[:, 2] * view.view_distance).tolist()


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
