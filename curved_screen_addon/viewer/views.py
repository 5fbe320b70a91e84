"""Any engine's way to the content: a few perspective views, warped into one picture."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core import warp
from ..core.arrays import Array
from ..core.sight import display_size
from ..core.warp_views import View, plan_views
from ..host.versions.render import strips
from ..screen.model import ScreenModel
from .exr import read_exr, write_exr, write_linear
from .links import require_viewer
from .output import frame_file
from .poses import Pose
from .scene_copy import add_helper, copy_scene, share_objects
from .scratch import scratch
from .shots import Shot, deliver, require_written, still


class Views:
    """Renders each frame's linear picture into `folder`. `writer` has the user's output settings."""

    def __init__(
        self, screen: ScreenModel, source: Any, writer: Any, poses: dict[int, Pose], folder: Path
    ) -> None:
        self.writer, self.poses, self.folder = writer, poses, folder
        self.plan: tuple[object, list[View]] = None, []
        self.scene = copy_scene(source, f"{screen.object.name} View", scratch)
        collection = share_objects(self.scene, source, screen.object, scratch)
        self._add_camera(collection, require_viewer(screen.object))
        write_linear(self.scene.render, "NONE")
        writer.render.resolution_x, writer.render.resolution_y = screen.resolution
        writer.render.use_sequencer, writer.render.use_compositing = True, False
        self.channel = max((strip.channel for strip in strips(writer)), default=0) + 1

    def picture(self, frame: int) -> Iterator[Shot]:
        """Leaves the frame's picture where the writer reads it."""
        content = yield from self._warped(frame)
        write_exr(self._file(frame), content)
        self._hand_to_writer(frame)

    def animation(self) -> Iterator[Shot]:
        writer, render = self.writer, self.writer.render
        if render.is_movie_format:
            for frame in self.poses:
                yield from self.picture(frame)
            yield Shot(writer, True, "Writing the movie")
            return
        keeps, claims = not render.use_overwrite, render.use_placeholder
        # Each frame is written as soon as it is whole, so that a render that is stopped can resume.
        for frame, path in [(frame, frame_file(writer, frame)) for frame in self.poses]:
            if keeps and path.exists():
                continue
            try:
                if claims:
                    path.touch()
                yield from self.picture(frame)
                shot, written = still(writer, self.folder / "frame", frame, f"Frame {frame}")
                yield shot
                deliver(written, path)
                self._file(frame).unlink()
            finally:
                if claims and path.exists() and not path.stat().st_size:
                    path.unlink()

    def _file(self, frame: int) -> Path:
        return self.folder / f"{frame}.exr"

    def _warped(self, frame: int) -> Generator[Shot, None, Array]:
        pose = self.poses[frame]
        if self.plan[0] != pose.key:
            self.plan = pose.key, plan_views(*pose)
        content, views = warp.blank(pose.surface), self.plan[1]
        for index, view in enumerate(views):
            self._aim(view)
            progress = f"Frame {frame}, view {index + 1} of {len(views)}"
            shot, written = still(self.scene, self.folder / "view", frame, progress)
            yield shot
            warp.add_view(content, *pose, views, index, read_exr(require_written(written)))
            written.unlink()
        return content

    def _add_camera(self, collection: Any, viewer: Any) -> None:
        camera = self.scene.camera = add_helper(collection, "View", bpy.data.cameras.new("View"), scratch)
        # Following the viewer gives the eye's own motion blur.
        camera.constraints.new("COPY_LOCATION").target = viewer
        size, lens = display_size(next(iter(self.poses.values())).surface), camera.data
        lens.sensor_fit, lens.clip_start, lens.clip_end = "HORIZONTAL", size / 1000, size * 1000
        if viewer.type == "CAMERA":
            lens.clip_start, lens.clip_end = viewer.data.clip_start, viewer.data.clip_end

    def _aim(self, view: View) -> None:
        camera, render = self.scene.camera, self.scene.render
        camera.rotation_euler = Matrix((view.axes.T * (1, 1, -1)).tolist()).to_euler()
        render.resolution_x, render.resolution_y = view.size
        film = np.array(view.size) / view.density
        camera.data.lens = camera.data.sensor_width / film[0]
        camera.data.shift_x, camera.data.shift_y = (view.corner + film / 2) / film[0]

    def _hand_to_writer(self, frame: int) -> None:
        """Through the sequencer, Blender gives our picture its own colour management, stamp and formats."""
        strip = strips(self.writer).new_image("Content", str(self._file(frame)), self.channel, frame)
        strip.blend_type, strip.alpha_mode = "REPLACE", "PREMUL"
        self.writer.sequencer_colorspace_settings.name = strip.colorspace_settings.name
