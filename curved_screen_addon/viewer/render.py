"""Renders the content of a screen, or of several on one canvas."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Scene

from ..blender.files import FilePath, source_path
from ..blender.versions import strips
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_choice, checked_count, checked_flag
from ..screen.model import ScreenModel
from .content_scene import users_scene
from .exr import write_exr
from .methods import Portal, Views
from .output import direct_output, frame_file, require_writable
from .portal import film_portal, suit_portal
from .portal_limits import portal_obstacle, scene_reader
from .poses import LEAST_SIDE, Pose, checked_poses, require_resolution
from .scene_copy import copy_scene, share_objects
from .scratch import scratch, scratch_space
from .shots import Shot, Shots, deliver, only, shoot
from .simulations import run_simulations

METHODS = ("AUTO", "VIEWS")
DRAFT = " draft"


class CanvasPart(NamedTuple):
    """A screen, and the place of its upper left pixel on a canvas."""

    screen: ScreenModel
    x: int = 0
    y: int = 0


class RenderCanvas(NamedTuple):
    """`name` goes into the default output path."""

    name: str
    size: tuple[int, int]
    parts: Sequence[CanvasPart]

    @classmethod
    def of(cls, screen: ScreenModel) -> "RenderCanvas":
        return cls(screen.object.name, screen.resolution, [CanvasPart(screen)])


def content_shots(
    canvas: RenderCanvas,
    filepath: FilePath | None = None,
    animation: bool = False,
    method: str = "AUTO",
    percentage: int = 100,
) -> Shots:
    """Returns the first file. All that can be refused is, before the first frame."""
    source, method = users_scene(), checked_choice("Method", method, METHODS)
    animation, share = (
        checked_flag("Animation", animation),
        checked_count("Percentage", percentage, 1, 100) / 100,
    )
    frames = (
        range(source.frame_start, source.frame_end + 1, source.frame_step)
        if animation
        else only(source.frame_current)
    )
    require_resolution(canvas.name, canvas.size)
    try:
        with scratch_space(), tempfile.TemporaryDirectory() as temporary, ExitStack() as undo:
            poses = [checked_poses(part.screen, source, frames) for part in canvas.parts]
            if animation:
                run_simulations(source, frames[-1])
            scene = copy_scene(source, f"{canvas.name} Render", scratch)
            path = direct_output(scene, source, canvas.name + DRAFT * (share < 1), filepath, animation)
            render = scene.render
            # Video encoders want even sizes.
            step = 2 if render.is_movie_format and share < 1 else 1
            size = [max(round(side * share / step) * step, LEAST_SIDE) for side in canvas.size]
            render.resolution_x, render.resolution_y = size
            require_writable(scene, path, resumes=animation and not render.is_movie_format)
            paths = {frame: frame_file(scene, frame) if animation else path for frame in frames}
            eyes = (pose.eye for each in poses for pose in each.values())
            is_portal = (
                method == "AUTO"
                and str(source.render.engine) == "CYCLES"
                and not portal_obstacle(source, eyes)
            )
            writer, screen = _Writer(scene, Path(temporary)), canvas.parts[0].screen
            if animation and scene_reader(source):
                writer.follower = source
                undo.callback(source.frame_set, source.frame_current, subframe=source.frame_subframe)
            is_alone = canvas == RenderCanvas.of(screen)._replace(name=canvas.name)
            if is_portal and is_alone and not (writer.follower and render.is_movie_format):
                # Straight into the file, with all its passes.
                suit_portal(scene, screen)
                film_portal(
                    scene,
                    share_objects(scene, source, screen.object, scratch),
                    screen,
                    scratch,
                    (size[0], size[1]),
                )
            else:
                writer.paste(canvas, source, poses, Portal if is_portal else Views)
            yield from writer.movie(frames, path) if render.is_movie_format else writer.pictures(paths)
    except OSError as error:
        raise CurvedScreenError(f"The content can't be written: {error.strerror or error}") from error
    # A preview follows its file.
    for image in bpy.data.images:
        if not (image.is_dirty or image.packed_file) and image.filepath and source_path(image) == path:
            image.reload()
    return path


class _Writer:
    """`scene` has the user's output settings. It shows the content itself, or the parts that are pasted into it."""

    def __init__(self, scene: Scene, folder: Path) -> None:
        self.scene, self.folder = scene, folder
        self.parts: list[tuple[Portal | Views, int, int]] = []
        # The user's scene, if it has to be on the frame that is rendered.
        self.follower: Scene | None = None

    def paste(
        self, canvas: RenderCanvas, source: Scene, poses: list[dict[int, Pose]], way: type[Portal | Views]
    ) -> None:
        render = self.scene.render
        scale = np.array([render.resolution_x, render.resolution_y]) / canvas.size
        for (screen, *corner), each in zip(canvas.parts, poses, strict=True):
            low, high = (
                np.rint(end * scale).astype(int)
                for end in (np.array(corner), np.add(corner, screen.resolution))
            )
            width, height = np.maximum(high - low, LEAST_SIDE).tolist()
            sized = {frame: pose.with_resolution((width, height)) for frame, pose in each.items()}
            self.parts.append((way(screen, source, sized, self.folder), int(low[0]), int(low[1])))
        render.use_sequencer, render.use_compositing = True, False
        self.channel = max((strip.channel for strip in strips(self.scene)), default=0) + 1

    def movie(self, frames: range, path: Path) -> Iterator[Shot]:
        if self.parts:
            # One black frame tells whether the encoder takes these settings.
            write_exr(blank := self.folder / "trial.exr", np.zeros((LEAST_SIDE, LEAST_SIDE, 4), np.float32))
            trial = strips(self.scene).new_image("Trial", str(blank), self.channel, frames[0])
            (yield from shoot(self.scene, self.folder, only(frames[0]), "Trying the encoder")).unlink()
            strips(self.scene).remove(trial)
        for frame in frames:
            yield from self._prepare(frame)
        deliver((yield from shoot(self.scene, self.folder, frames, "Writing the movie")), path)

    def pictures(self, paths: dict[int, Path]) -> Iterator[Shot]:
        """Each is written as soon as it is whole, so that a render that is stopped can resume."""
        keeps, claims = not self.scene.render.use_overwrite, self.scene.render.use_placeholder
        for frame, path in paths.items():
            if keeps and path.exists():
                continue
            is_claimed = claims and not path.exists()
            try:
                if is_claimed:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch()
                yield from self._prepare(frame)
                deliver((yield from shoot(self.scene, self.folder, only(frame), f"Frame {frame}")), path)
                self._file(frame).unlink(missing_ok=True)
            finally:
                if is_claimed and path.exists() and not path.stat().st_size:
                    path.unlink()

    def _file(self, frame: int) -> Path:
        return self.folder / f"{frame}.exr"

    def _prepare(self, frame: int) -> Iterator[Shot]:
        if self.follower:
            self.follower.frame_set(frame)
        if not self.parts:
            return
        render = self.scene.render
        whole = np.zeros((render.resolution_y, render.resolution_x, 4), np.float32)
        for way, x, y in self.parts:
            # Blender's rows run upward, and a canvas's downward.
            picture = (yield from way.picture(frame))[::-1]
            place = whole[::-1][y : y + len(picture), x : x + picture.shape[1]]
            place[:] = picture[: len(place), : place.shape[1]]
        if not render.film_transparent:
            whole[~whole.any(axis=2), 3] = 1
        self._show(frame, whole)

    def _show(self, frame: int, pixels: Array) -> None:
        """Through the sequencer, Blender gives our picture its own colour management, stamp and formats."""
        write_exr(self._file(frame), pixels)
        strip = strips(self.scene).new_image("Content", str(self._file(frame)), self.channel, frame)
        strip.blend_type, strip.alpha_mode = "REPLACE", "PREMUL"
        self.scene.sequencer_colorspace_settings.name = strip.colorspace_settings.name
