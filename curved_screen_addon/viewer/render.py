"""Renders the content of a screen, or of several on one canvas."""

import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Camera, Collection, Object, Scene
from mathutils import Matrix

from ..blender.context import sure
from ..blender.files import FilePath, source_path
from ..blender.handlers import flush
from ..blender.scratch import LEFTOVER, claim
from ..blender.versions import strips
from ..core.arrays import Array
from ..core.camera_split import OVERSAMPLING, CameraView, add_view, blank, plan_views
from ..core.canvas import Orientation, Size
from ..core.errors import CurvedScreenError, checked_choice, checked_count, checked_flag
from ..core.view_metrics import display_size
from ..screen.model import ScreenModel
from .content_scene import users_scene
from .output import direct_output, frame_file, read_exr, require_writable, write_exr, write_linear
from .portal import film_portal, portal_obstacle, scene_reader, suit_portal
from .scene_copy import add_helper, copy_scene, run_simulations, share_objects
from .shots import Shot, Shots, deliver, only, render_scratch, shoot
from .viewer_refs import LEAST_SIDE, Pose, checked_poses, require_resolution, require_viewer

DRAFT = " draft"
# These take only even sizes.
_EVEN_CODECS = ("H264", "H265", "AV1")
Picture = Generator[Shot, None, Array]


class CanvasPart(NamedTuple):
    """A screen and the upper left of its region on a canvas. Without a `size`, that has the screen's pixels."""

    screen: ScreenModel
    x: int = 0
    y: int = 0
    size: Size | None = None
    orientation: Orientation = Orientation()


class RenderCanvas(NamedTuple):
    """The picture to render, with the screens on it. `name` goes into the default output path."""

    name: str
    size: tuple[int, int]
    parts: Sequence[CanvasPart]

    @classmethod
    def of(cls, screen: ScreenModel) -> "RenderCanvas":
        return cls(screen.object.name, screen.resolution, [CanvasPart(screen)])


def content_shots(
    canvas: RenderCanvas,
    filepath: FilePath | None = None,
    *,
    animation: bool = False,
    method: str = "AUTO",
    percentage: int = 100,
) -> Shots:
    """Yields the shots of a render, and returns its first file. What can be refused is, before the first shot."""
    source, method = users_scene(), checked_choice("Method", method, ("AUTO", "VIEWS"))
    animation = checked_flag("Animation", animation)
    share = checked_count("Percentage", percentage, 1, 100) / 100
    frames = only(source.frame_current)
    if animation:
        frames = range(source.frame_start, source.frame_end + 1, source.frame_step)
    require_resolution(canvas.name, canvas.size)
    try:
        with render_scratch() as scratch, tempfile.TemporaryDirectory() as folder:
            flush()
            poses = [checked_poses(part.screen, source, frames) for part in canvas.parts]
            if animation:
                run_simulations(source, frames[-1])
            with scratch.claiming():
                writer = _Writer(canvas, source, Path(folder))
                path = writer.set_output(filepath, share, animation=animation)
                if animation and scene_reader(source):
                    writer.moves_source = True
                    scratch.callback(source.frame_set, source.frame_current, subframe=source.frame_subframe)
                writer.set_up(poses, method)
            for block in scratch.blocks():
                block[LEFTOVER] = True
            if writer.render.is_movie_format:
                yield from writer.movie(frames, path)
            elif animation:
                yield from writer.pictures({frame: frame_file(writer.scene, frame) for frame in frames})
            else:
                yield from writer.pictures({frames[0]: path})
    except OSError as error:
        raise CurvedScreenError(f"The content can't be written: {error.strerror or error}") from error
    _reload_previews(path)
    return path


def _reload_previews(path: Path) -> None:
    for image in bpy.data.images:
        if not (image.is_dirty or image.packed_file) and image.filepath and source_path(image) == path:
            image.reload()


class _Portal:
    """Renders each frame in one pass of Cycles."""

    def __init__(self, screen: ScreenModel, source: Scene, poses: dict[int, Pose], folder: Path) -> None:
        self.folder, self.name = folder, screen.object.name
        self.scene = copy_scene(source, f"{self.name} Part")
        suit_portal(self.scene, screen)
        film_portal(self.scene, source, screen, next(iter(poses.values())).surface.resolution)
        write_linear(self.scene)

    def picture(self, frame: int) -> Picture:
        written = yield from shoot(self.scene, self.folder, only(frame), f"Frame {frame}, {self.name}")
        return _read_and_delete(written)


class _Views:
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
        content, views = blank(pose.surface), self.views
        for index, view in enumerate(views):
            self._aim(view)
            progress = f"Frame {frame}, view {index + 1} of {len(views)}"
            written = yield from shoot(self.scene, self.folder, only(frame), progress)
            add_view(content, *pose, views, index, _read_and_delete(written))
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


class _Writer:
    """Writes the files, from a scene with the user's output settings. It shows the content, or its pasted parts."""

    def __init__(self, canvas: RenderCanvas, source: Scene, folder: Path) -> None:
        self.canvas, self.source, self.folder = canvas, source, folder
        self.scene = copy_scene(source, f"{canvas.name} Render")
        self.render = sure(self.scene.render)
        self.parts: list[tuple[_Portal | _Views, int, int, Orientation]] = []
        # Whether the user's scene has to be on the frame that is rendered, because a driver reads it.
        self.moves_source = False

    def set_output(self, filepath: FilePath | None, share: float, *, animation: bool) -> Path:
        """Sets the format, and the size to a share of the canvas's. Returns the first file."""
        render, name = self.render, self.canvas.name if share == 1 else self.canvas.name + DRAFT
        path = direct_output(self.scene, self.source, name, filepath, animation=animation)
        self.size = np.rint(np.multiply(self.canvas.size, share)).clip(LEAST_SIDE).astype(int)
        is_even = render.is_movie_format and (share < 1 or sure(render.ffmpeg).codec in _EVEN_CODECS)
        render.resolution_x, render.resolution_y = (self.size + self.size % 2 * is_even).tolist()
        require_writable(self.scene, path, resumes=animation and not render.is_movie_format)
        return path

    def set_up(self, poses: list[dict[int, Pose]], method: str) -> None:
        """Chooses how the screens are rendered, and makes the scenes for that."""
        canvas, source, screen = self.canvas, self.source, self.canvas.parts[0].screen
        eyes = (pose.eye for by_frame in poses for pose in by_frame.values())
        if is_alone := canvas == RenderCanvas.of(screen)._replace(name=canvas.name):
            # One screen fills a movie that has been made even. On a canvas, the extra pixels stay black.
            self.size = np.array([self.render.resolution_x, self.render.resolution_y])
        if method != "AUTO" or str(sure(source.render).engine) != "CYCLES" or portal_obstacle(source, eyes):
            self._add_parts(poses, _Views)
        elif not is_alone or (self.moves_source and self.render.is_movie_format):
            self._add_parts(poses, _Portal)
        else:
            # The render goes straight into the file, with all of its passes.
            suit_portal(self.scene, screen)
            film_portal(self.scene, source, screen, (self.render.resolution_x, self.render.resolution_y))

    def _add_parts(self, poses: list[dict[int, Pose]], way: type[_Portal | _Views]) -> None:
        scale = self.size / self.canvas.size
        for (screen, x, y, size, orientation), by_frame in zip(self.canvas.parts, poses, strict=True):
            low, high = np.rint(np.cumsum([(x, y), size or screen.resolution], axis=0) * scale).astype(int)
            pixels = orientation.turned(tuple(np.maximum(high - low, LEAST_SIDE).tolist()))
            sized = {frame: pose.with_resolution(pixels) for frame, pose in by_frame.items()}
            left, top = low.tolist()
            self.parts.append((way(screen, self.source, sized, self.folder), left, top, orientation))
        self.render.use_sequencer, self.render.use_compositing = True, False
        self.channel = max((strip.channel for strip in strips(self.scene)), default=0) + 1

    def movie(self, frames: range, path: Path) -> Iterator[Shot]:
        if self.parts:
            # One black frame tells whether the encoder takes these settings.
            write_exr(black := self.folder / "trial.exr", np.zeros((LEAST_SIDE, LEAST_SIDE, 4), np.float32))
            trial = strips(self.scene).new_image("Trial", str(black), self.channel, frames[0])
            (yield from shoot(self.scene, self.folder, only(frames[0]), "Trying the encoder")).unlink()
            strips(self.scene).remove(trial)
        for frame in frames:
            yield from self._prepare(frame)
        deliver((yield from shoot(self.scene, self.folder, frames, "Writing the movie")), path)

    def pictures(self, paths: dict[int, Path]) -> Iterator[Shot]:
        """Writes each frame as soon as it is whole, so that a render that is stopped can resume."""
        # A shot changes these two settings.
        keeps, wants_placeholder = not self.render.use_overwrite, self.render.use_placeholder
        for frame, path in paths.items():
            if keeps and path.exists():
                continue
            has_placeholder = wants_placeholder and not path.exists()
            try:
                if has_placeholder:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch()
                yield from self._prepare(frame)
                deliver((yield from shoot(self.scene, self.folder, only(frame), f"Frame {frame}")), path)
                self._file(frame).unlink(missing_ok=True)
            finally:
                if has_placeholder and path.exists() and not path.stat().st_size:
                    path.unlink()

    def _file(self, frame: int) -> Path:
        return self.folder / f"{frame}.exr"

    def _prepare(self, frame: int) -> Iterator[Shot]:
        if self.moves_source:
            self.source.frame_set(frame)
        if not self.parts:
            return
        render = self.render
        whole = np.zeros((render.resolution_y, render.resolution_x, 4), np.float32)
        for way, x, y, orientation in self.parts:
            # Blender's rows run upward, and a canvas's downward.
            picture = orientation.on_canvas((yield from way.picture(frame))[::-1])
            place = whole[::-1][y : y + len(picture), x : x + picture.shape[1]]
            picture = picture[: len(place), : place.shape[1]]
            # Meshes of one UV layout share a region, and each is black where the others are.
            np.copyto(place, picture, where=~place[..., :3].any(axis=2, keepdims=True))
        if not render.film_transparent:
            whole[~whole.any(axis=2), 3] = 1
        self._show(frame, whole)

    def _show(self, frame: int, pixels: Array) -> None:
        """Puts our picture in the sequencer, so that Blender gives it the scene's colours, stamp and format."""
        write_exr(self._file(frame), pixels)
        strip = strips(self.scene).new_image("Content", str(self._file(frame)), self.channel, frame)
        strip.blend_type, strip.alpha_mode = "REPLACE", "PREMUL"
        sure(self.scene.sequencer_colorspace_settings).name = strip.colorspace_settings.name
