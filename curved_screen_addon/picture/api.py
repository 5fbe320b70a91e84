"""The part of `api.Screen` that is about its picture."""

from numbers import Real
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Image, Object
from numpy.typing import ArrayLike

from ..blender.checks import require_editable
from ..blender.context import current, sure
from ..blender.files import FilePath
from ..blender.handlers import flush
from ..blender.meshes import mesh_of
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag, checked_number, checked_numbers
from ..core.fit import LEAST_CROP
from ..core.surface import checked_rows
from ..nodes.setting import SettingOf, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import LAST_FRAME, Store
from ..screen.measures import Measures
from ..screen.model import ScreenModel
from . import picture
from .display import Display, find_display, picture_aspect, require_display, unfolded
from .files import frame_rate, open_picture
from .generated import is_drawn_from, is_test_picture
from .groups import CROP, FIT, OFFSET, SHADING, TILING
from .material import follow_opacity, separate_duplicates, use_screen_material

_START = SocketSpec("Start", "Int", 1, "The scene's frame on which the video begins", -LAST_FRAME, LAST_FRAME)
_LOOP = SocketSpec("Loop", "Bool", True, "Play the video again and again, or hold its last frame")
T = TypeVar("T")


def own_display(obj: Object) -> Display:
    """Returns the display, to write to it. A script's duplicate may still share it with the original."""
    material = require_display(require_editable(obj)).material
    if material.library:
        raise CurvedScreenError(f'The material "{material.name}" is linked from another file: make it local')
    if material.users > 1 or mesh_of(obj).users > 1:
        separate_duplicates()
    return require_display(obj)


class _OnDisplay(SettingOf[ScreenModel, T]):
    """A setting that is stored in inputs of the nodes of the display's material."""

    def __init__(self, *names: str, **options: Stored) -> None:
        known = FIT.inputs_by_name | SHADING.inputs_by_name
        super().__init__(*(known[name] for name in names), **options)

    def store(self, view: ScreenModel) -> Store:
        return require_display(view.object).inputs

    def keyed(self, view: ScreenModel) -> tuple[Store, list[str]]:
        return own_display(view.object).inputs, self.names(view)

    def write(self, view: ScreenModel, value: Stored) -> None:
        display = own_display(view.object)
        super().write(view, value)
        picture.follow_color(display)
        follow_opacity(view.object)


class _Projection(_OnDisplay[str]):
    def write(self, view: ScreenModel, value: Stored) -> None:
        if value != "DOME_MASTER" and not view.is_dome:
            raise CurvedScreenError(f'"{view.object.name}" is not a dome, so it has no projection')
        super().write(view, value)


def _checked_crop(value: object) -> tuple[float, ...]:
    edges = checked_numbers("Crop", value, 4)
    left, bottom, right, top = (checked_number(*edge, 0, 1) for edge in zip(CROP, edges, strict=True))
    if min(right - left, top - bottom) < LEAST_CROP:
        raise CurvedScreenError(f"A crop is (left, bottom, right, top), and {edges} leaves nothing to show")
    return left, bottom, right, top


def _as_turn(value: object) -> object:
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value) % 360:g}"
    return value.strip().removesuffix("°") if isinstance(value, str) else value


class PictureSettings(Measures):
    shading = _OnDisplay[str]("Standard")
    color = _OnDisplay[tuple[float, float, float]]("Color")
    brightness = _OnDisplay[float]("Brightness")
    metallic = _OnDisplay[float]("Metallic")
    roughness = _OnDisplay[float]("Roughness")
    opacity = _OnDisplay[float]("Opacity")
    use_alpha = _OnDisplay[bool]("Use Alpha")
    fit = _OnDisplay[str]("Fit")
    crop = _OnDisplay[tuple[float, float, float, float]](*CROP, label="Crop", parse=_checked_crop)
    tiling = _OnDisplay[tuple[float, float]](*TILING, label="Tiling")
    offset = _OnDisplay[tuple[float, float]](*OFFSET, label="Offset")
    show_pixels = _OnDisplay[bool]("Show Pixels", label="Pixel Grid")
    pixel_gap = _OnDisplay[float]("Pixel Gap")
    both_sides = _OnDisplay[bool]("Both Sides")
    behind_bezels = _OnDisplay[bool]("Behind Bezels")
    projection = _Projection("Projection")
    turn_choice = _OnDisplay[str]("Turn", parse=_as_turn)

    @computed(FIT.socket_spec("Turn"), keys="turn_choice", parse=_as_turn)
    def picture_turn(self) -> int:
        return int(self.turn_choice)

    @picture_turn.setter
    def _set_picture_turn(self, turn: int) -> None:
        self.turn_choice = turn

    @property
    def picture(self) -> Image | None:
        """The image on the display. Takes an image, the path of an image or a video, or None."""
        image = require_display(self.object).image
        is_pattern = not self.read_only and is_test_picture(image)
        if image and is_pattern and not is_drawn_from(image, picture.wanted_pattern(self).drawing):
            # A script never comes to rest, so the redraw that is due would never happen.
            flush()
        return require_display(self.object).image

    @picture.setter
    def picture(self, value: Image | FilePath | None) -> None:
        if value is None or isinstance(value, bpy.types.Image):
            picture.show(own_display(self.object), value)
            self._pass_on()
        else:
            self.open_picture(value)

    def open_picture(self, filepath: FilePath, sequence: bool = False) -> Image | None:
        """Shows a file. With `sequence`, or with #### for the number, it plays all that are numbered like it."""
        display = own_display(self.object)
        picture.show(display, open_picture(filepath, checked_flag("Sequence", sequence)))
        self._pass_on()
        return display.image

    def show_test_picture(self) -> None:
        """Shows the test picture. On a wall, that is its pixel map."""
        picture.show_pattern(own_display(self.object), picture.wanted_pattern(self))
        self._pass_on()

    def _pass_on(self) -> None:
        for react in picture.AFTER_CHOICE:
            react(self.object)

    def use_screen_material(self) -> None:
        """Goes back from a material of your own."""
        require_editable(self.object)
        if not find_display(self.object):
            use_screen_material(self.object)

    @computed(_START)
    def video_start(self) -> int:
        return require_display(self.object).playback.frame_start

    @video_start.setter
    def _set_video_start(self, frame: int) -> None:
        self._set_playback("frame_start", frame)

    @computed(_LOOP)
    def video_loop(self) -> bool:
        return require_display(self.object).playback.use_cyclic

    @video_loop.setter
    def _set_video_loop(self, loop: bool) -> None:
        self._set_playback("use_cyclic", loop)

    @property
    def video_length(self) -> int:
        """The number of frames, or 0 for a still."""
        display = require_display(self.object)
        return int(display.playback.frame_duration) if display.is_moving else 0

    def _set_playback(self, name: str, value: int) -> None:
        display = own_display(self.object)
        setattr(display.playback, name, value)
        picture.hold_first_frame(display)
        self._pass_on()

    def match_scene(self) -> None:
        """Gives the scene the video's frame rate, and ends it with the video."""
        scene, display = current().scene, require_display(self.object)
        if not display.image or not display.is_moving:
            raise CurvedScreenError("The picture is not a video or an image sequence")
        if display.last_frame < 0:
            raise CurvedScreenError("The video ends before frame 0: give it a later start")
        # Blender shows one picture on each frame, whatever the video's rate.
        if rate := frame_rate(display.image):
            render = sure(scene.render)
            render.fps = max(round(rate), 1)
            render.fps_base = render.fps / rate
        scene.frame_end = display.last_frame

    def match_aspect(self) -> None:
        """Changes the height so that the picture, as cropped and tiled, just fills the display."""
        mapping = require_display(self.object).mapping
        if not all(mapping.size):
            raise CurvedScreenError(f'"{self.object.name}" has no picture to match: open one first')
        if not self.has_flat_state:
            raise CurvedScreenError(f'"{self.object.name}" keeps its shape: choose Fit, Fill or Stretch')
        width, height = self.size
        aspect = float(mapping.upright(mapping.wider(1.0))) * self.aspect / self.picture_aspect
        if self.is_wall:
            self.height *= width / aspect / height
        else:
            # The pixels stay square.
            down = max(round(self.resolution[0] / aspect), 1)
            self.inputs.update({"Height": self.height * width / aspect / height, "Resolution Y": down})

    def match_projection(self) -> None:
        """Takes a dome's picture as equirectangular if it is twice as wide as high, and else as a dome master."""
        whole = require_display(self.object).mapping._replace(crop=(0, 0, 1, 1), tiling=(1, 1))
        is_panorama = abs(float(whole.wider(1.0)) - 2) < 0.01
        self.projection = "EQUIRECTANGULAR" if is_panorama else "DOME_MASTER"

    @property
    def picture_aspect(self) -> float:
        """Width over height of the area that the picture is fitted to."""
        return picture_aspect(self)

    def unfolded(self, uv: Array) -> Array:
        """Maps points of the display into the area that the picture is fitted to."""
        return unfolded(self, uv)

    def picture_uv(self, uv: ArrayLike) -> Array:
        """Maps (N, 2) points of the display into the fitted picture. On a bar beside it they are NaN."""
        rows, display = self.unfolded(checked_rows("UV", uv, 2)), find_display(self.object)
        mapping = display.mapping if display else None
        # Reading the display's size takes longer than mapping a few rays.
        aspect = self.picture_aspect if mapping and mapping.fit and any(mapping.size) else 1
        if not mapping or (not mapping.turn and all(axis.is_identity for axis in mapping.axes(aspect))):
            return np.array(rows).reshape(np.shape(uv))
        u, v, beyond = mapping.in_picture(rows[:, 0], rows[:, 1], aspect)
        return np.where(beyond > 0, np.nan, np.array([u, v])).T.reshape(np.shape(uv))
