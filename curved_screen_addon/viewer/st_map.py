"""The ST map that warps footage from the viewer's camera into the screen's content."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core import warp
from ..core.errors import CurvedScreenError
from ..core.sight import require_in_front
from ..host.evaluation import showing
from ..screen.model import ScreenModel
from .exr import write_exr
from .links import eye_of, require_viewer
from .output import checked_path, is_folder, make_folder
from .poses import require_resolution


def export_st_map(screen: ScreenModel, filepath: Any) -> Path:
    """The footage has the shape of the scene's own render."""
    viewer, path = require_viewer(screen.object), checked_path(filepath)
    if viewer.type != "CAMERA" or viewer.data.type != "PERSP":
        raise CurvedScreenError(
            f'An ST map needs a perspective camera as the viewer, and "{viewer.name}" is not one'
        )
    if is_folder(filepath):
        raise CurvedScreenError(f'"{path}" is a folder: name a file')
    require_resolution(screen)
    render: Any = bpy.context.scene.render  # type: ignore[union-attr]
    with showing([screen.object, viewer]) as depsgraph:
        surface, camera = screen.surface(), viewer.evaluated_get(depsgraph)
        require_in_front(surface, eye_of(camera))
        frame = {"x": render.resolution_x, "y": render.resolution_y}
        lens = camera.calc_matrix_camera(
            depsgraph, **frame, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
        )
        projection = np.array(lens) @ np.linalg.inv(camera.matrix_world.normalized())
    path = path if path.suffix.lower() == ".exr" else path.with_name(f"{path.name}.exr")
    make_folder(path)
    write_exr(path, warp.st_map(surface, projection), is_data=True)
    return path
