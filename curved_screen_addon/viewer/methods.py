"""Two ways to a screen's linear picture: through Cycles' ray portal, or by warping a few perspective views."""

from collections.abc import Generator
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Camera, Collection, Object, Scene
from mathutils import Matrix

from ..blender.context import sure
from ..blender.scratch import claim
from ..core import reproject
from ..core.arrays import Array
from ..core.camera_split import OVERSAMPLING, CameraView, plan_views
from ..core.view_metrics import display_size
from ..screen.model import ScreenModel
from .exr import read_exr, write_linear
from .portal import film_portal, suit_portal
from .poses import Pose
from .scene_copy import add_helper, copy_scene, share_objects
from .shots import Shot, only, shoot
from .viewer_refs import require_viewer

Picture = Generator[Shot, None, Array]


class Portal:
    """Renders each frame in one pass of Cycles."""

    def __init__(self, screen: ScreenModel, source: Scene, poses: dict[int, Pose], folder: Path) -> None:
        self.folder, self.name = folder, screen.object.name
        self.scene = copy_scene(source, f"{self.name} Part")
        suit_portal(self.scene, screen)
        film_portal(self.scene, source, screen, next(iter(poses.values())).surface.resolution)
        write_linear(self.scene)

    def picture(self, frame: int) -> Picture:
        return _read_and_delete(
            (yield from shoot(self.scene, self.folder, only(frame), f"Frame {frame}, {self.name}"))
        )


class Views:
    """Renders each frame as a few perspective views, in any engine."""

    def __init__(self, screen: ScreenModel, source: Scene, poses: dict[int, Pose], folder: Path) -> None:
        self.poses, self.folder = poses, folder
        # The views are worked out anew only when the pose changes.
        self.pose_key: object = None
        self.views: list[CameraView] = []
        self.scene = copy_scene(source, f"{screen.object.name} View")
        collection = share_objects(self.scene, source, screen.object)
        self.lens = self._add_camera(collection, require_viewer(screen.object))
        write_linear(self.scene)
        # Freestyle counts in pixels, and a view has more of them.
        sure(self.scene.render).line_thickness *= OVERSAMPLING

    def picture(self, frame: int) -> Picture:
        pose = self.poses[frame]
        if self.pose_key != pose.key:
            self.pose_key, self.views = pose.key, plan_views(*pose)
        content, views = reproject.blank(pose.surface), self.views
        for index, view in enumerate(views):
            self._aim(view)
            progress = f"Frame {frame}, view {index + 1} of {len(views)}"
            written = yield from shoot(self.scene, self.folder, only(frame), progress)
            reproject.add_view(content, *pose, views, index, _read_and_delete(written))
        return content

    def _add_camera(self, collection: Collection, viewer: Object) -> Camera:
        lens = claim(bpy.data.cameras.new("View"))
        camera = self.scene.camera = add_helper(collection, "View", lens)
        # Following the viewer gives the eye's own motion blur.
        camera.constraints.new("COPY_LOCATION").target = viewer  # type: ignore[attr-defined]
        size = display_size(next(iter(self.poses.values())).surface)
        lens.sensor_fit, lens.clip_start, lens.clip_end = "HORIZONTAL", size / 1000, size * 1000
        if isinstance(viewer.data, Camera):
            lens.clip_start, lens.clip_end = viewer.data.clip_start, viewer.data.clip_end
        return lens

    def _aim(self, view: CameraView) -> None:
        render, film = sure(self.scene.render), np.array(view.size) / view.density
        sure(self.scene.camera).rotation_euler = Matrix((view.axes.T * (1, 1, -1)).tolist()).to_euler()
        render.resolution_x, render.resolution_y = view.size
        self.lens.lens = self.lens.sensor_width / film[0]
        self.lens.shift_x, self.lens.shift_y = (view.corner + film / 2) / film[0]


def _read_and_delete(path: Path) -> Array:
    pixels = read_exr(path)
    path.unlink()
    return pixels
