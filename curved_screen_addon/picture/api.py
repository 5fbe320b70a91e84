"""The part of `api.Screen` that is about its picture."""

from collections.abc import Callable
from numbers import Real
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Image, Object
from numpy.typing import ArrayLike

from ..blender.checks import require_editable
from ..blender.context import current
from ..blender.files import FilePath
from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_flag, checked_number, checked_numbers
from ..core.fit import LEAST_CROP
from ..core.surface import checked_rows
from ..nodes.setting import Setting, View, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import Store
from ..screen.measures import Measures
from ..screen.model import ScreenModel
from . import picture, scene
from .display import Display, find_display, require_display, require_editable_display
from .files import open_picture
from .groups import CROP, FIT, OFFSET, SHADING, TILING
from .material import follow_opacity, separate_duplicates, use_screen_material

LAST_FRAME = 1_048_574
_START = SocketSpec("Start", "Int", 1, "The scene's frame on which the video begins", -LAST_FRAME, LAST_FRAME)
_LOOP = SocketSpec("Loop", "Bool", True, "Play the video again and again, or hold its last frame")
T = TypeVar("T")


def own_display(obj: Object) -> Display:
    """For writing. A script's duplicate may not have been through an update yet."""
    display = require_editable_display(obj)
    if display.material.users > 1 or obj.data.users > 1:
        separate_duplicates()
    return require_display(obj)


class _OnDisplay(Setting[T]):
    """Inputs of the nodes in the display's material."""

    def __init__(
        self, *names: str, label: str = "", parse: Callable[[Stored], object] = lambda value: value
    ) -> None:
        known = {socket_spec.name: socket_spec for spec in (FIT, SHADING) for socket_spec in spec.inputs}
        super().__init__(*(known[name] for name in names), label=label, parse=parse)

    def store(self, view: View) -> Store:
        assert isinstance(view, ScreenModel)
        return require_display(view.object).inputs

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        assert isinstance(view, ScreenModel)
        return own_display(view.object).inputs, self.names(view)

    def write(self, view: View, value: Stored) -> None:
        assert isinstance(view, ScreenModel)
        display = own_display(view.object)
        super().write(view, value)
        if self.name == "color":
            display.material.diffuse_color = display.read("Color")
        follow_opacity(view.object)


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
    shading = _OnDisplay[str]("Standard", label="Shading")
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
    show_pixels = _OnDisplay[bool]("Show Pixels", label="Real Pixels")
    pixel_gap = _OnDisplay[float]("Pixel Gap")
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
        picture.redraw_if_stale(self)
        return require_display(self.object).image

    @picture.setter
    def picture(self, value: Image | FilePath | None) -> None:
        if value is None or isinstance(value, bpy.types.Image):
            picture.show(own_display(self.object), value)
        else:
            self.open_picture(value)

    def open_picture(self, filepath: FilePath, sequence: bool = False) -> Image | None:
        """With `sequence`, or with #### for the number, all the files that are numbered like this one."""
        display = own_display(self.object)
        picture.show(display, open_picture(filepath, checked_flag("Sequence", sequence)))
        return display.image

    def show_test_picture(self) -> None:
        """On a wall, its pixel map."""
        picture.show_pattern(own_display(self.object), picture.wanted_pattern(self))

    def use_screen_material(self) -> None:
        """Go back from a material of your own."""
        require_editable(self.object)
        if not find_display(self.object):
            use_screen_material(self.object)

    @computed(_START)
    def video_start(self) -> int:
        return require_display(self.object).texture.image_user.frame_start

    @video_start.setter
    def _set_video_start(self, frame: int) -> None:
        self._set_playback("frame_start", frame)

    @computed(_LOOP)
    def video_loop(self) -> bool:
        return require_display(self.object).texture.image_user.use_cyclic

    @video_loop.setter
    def _set_video_loop(self, loop: bool) -> None:
        self._set_playback("use_cyclic", loop)

    @property
    def video_length(self) -> int:
        """In frames. 0 for a still."""
        display = require_display(self.object)
        is_moving = display.image and display.image.source in picture.MOVING
        return int(display.texture.image_user.frame_duration) if is_moving else 0

    def _set_playback(self, name: str, value: int) -> None:
        display = own_display(self.object)
        setattr(display.texture.image_user, name, value)
        picture.hold_first_frame(display)

    def match_scene(self) -> None:
        """Give the scene the video's frame rate, and end it with the video."""
        scene.match_scene(current().scene, require_display(self.object))

    def match_aspect(self) -> None:
        """Change the height so that the picture, as cropped and tiled, just fills the display."""
        mapping = require_display(self.object).mapping
        if not all(mapping.size):
            raise CurvedScreenError(f'"{self.object.name}" has no picture to match: open one first')
        if not self.has_flat_state:
            raise CurvedScreenError(
                f"A {self.kind_info.label.lower()} keeps its shape: choose Fit, Fill or Stretch"
            )
        width, height = self.size
        aspect = float(mapping.upright(mapping.aspect(1.0)))
        if self.is_wall:
            self.height *= width / aspect / height
        else:
            # The pixels stay square.
            down = max(round(self.resolution[0] / aspect), 1)
            self.inputs.update({"Height": self.height * width / aspect / height, "Resolution Y": down})

    def picture_uv(self, uv: ArrayLike) -> Array:
        """Where (N, 2) points of the display lie in the fitted picture. NaN on a bar beside it."""
        rows, display = checked_rows("UV", uv, 2), find_display(self.object)
        mapping = display.mapping if display else None
        # Reading the display's size takes longer than mapping a few rays.
        aspect = self.aspect if mapping and mapping.fit and any(mapping.size) else 1
        if not mapping or (not mapping.turn and all(axis.is_identity for axis in mapping.axes(aspect))):
            return np.array(uv, dtype=float)
        u, v, beyond = mapping.in_picture(rows[:, 0], rows[:, 1], aspect)
        return np.where(beyond > 0, np.nan, np.array([u, v])).T.reshape(np.shape(uv))
