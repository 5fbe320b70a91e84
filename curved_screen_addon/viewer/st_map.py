"""The ST map that warps footage from the viewer's camera into the screen's content."""

from pathlib import Path

import numpy as np
from bpy.types import Camera

from ..blender.context import sure
from ..blender.evaluation import showing
from ..blender.files import FilePath, absolute_path, is_folder, staged
from ..core.camera_split import st_map
from ..core.errors import CurvedScreenError
from ..core.view_metrics import require_in_front
from ..screen.model import ScreenModel
from .content_scene import users_scene
from .output import write_exr
from .viewer_refs import eye_of, require_resolution, require_viewer


def export_st_map(screen: ScreenModel, filepath: FilePath) -> tuple[Path, float]:
    """Writes the map, for footage that has the shape of the scene's own render.

    Returns its file, and the share of the display that the camera's frame holds.
    """
    viewer, path, render = require_viewer(screen.object), absolute_path(filepath), sure(users_scene().render)
    if not isinstance(viewer.data, Camera) or viewer.data.type != "PERSP":
        raise CurvedScreenError(
            f'An ST map needs a perspective camera as the viewer, and "{viewer.name}" is not one'
        )
    if is_folder(filepath):
        raise CurvedScreenError(f'"{path}" is a folder: name a file')
    require_resolution(screen.object.name, screen.resolution)
    with showing([screen.object, viewer]) as depsgraph:
        surface, camera = screen.surface(), viewer.evaluated_get(depsgraph)
        require_in_front(surface, eye_of(camera), screen.object.name)
        frame = {"x": render.resolution_x, "y": render.resolution_y}
        lens = camera.calc_matrix_camera(
            depsgraph, **frame, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
        )
        projection = np.array(lens) @ np.linalg.inv(np.array(camera.matrix_world.normalized()))
    path = path if path.suffix.lower() == ".exr" else path.with_name(f"{path.name}.exr")
    with staged(path) as temp_path:
        write_exr(temp_path, st_map(surface, projection), is_data=True)
    clip = surface.point_at(surface.samples(129, 65)) @ projection[:, :3].T + projection[:, 3]
    return path, float((np.abs(clip[:, :2]).max(axis=1) <= clip[:, 3] * (1 + 1e-4)).mean())
