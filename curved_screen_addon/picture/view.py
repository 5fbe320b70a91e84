"""The part of `api.Screen` that is about its picture."""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError, checked_choice, checked_count, checked_number
from ..core.fit import FITS, LEAST_CROP
from ..host.checks import require_editable
from ..screen.measures import Measures
from . import picture, scene
from .display import Display, find_display, require_display, require_editable_display
from .files import open_picture
from .generated import picture_for
from .groups import CROP, OFFSET, TILING
from .material import SHADINGS, separate_duplicates, use_screen_material

LAST_FRAME = 1_048_574


def own_display(obj: Any) -> Display:
    """For writing. A script's duplicate may not have been through an update yet."""
    display = require_editable_display(obj)
    if display.material.users > 1 or obj.data.users > 1:
        separate_duplicates()
    return require_display(obj)


def _numbers(name: str, value: Any, *counts: int) -> tuple[Any, ...]:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) not in counts:
        raise CurvedScreenError(f"{name} must be {counts[0]} numbers, not {value!r}")
    return tuple(value)


def _flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise CurvedScreenError(f"{name} must be True or False, not {value!r}")
    return bool(value)


class _Sockets:
    """An attribute that reads and writes one input of the display's nodes, or several as a tuple."""

    def __init__(self, *names: str) -> None:
        self.names = names

    def __set_name__(self, owner: type, name: str) -> None:
        self.label = name.replace("_", " ").capitalize()

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        return self if view is None else self.decode(*map(require_display(view.object).read, self.names))

    def __set__(self, view: Any, value: Any) -> None:
        values = dict(zip(self.names, self.encode(value), strict=True))
        own_display(view.object).write(values)

    def decode(self, *values: Any) -> Any:
        return values if len(values) > 1 else values[0]

    def encode(self, value: Any) -> tuple[Any, ...]:
        return _numbers(self.label, value, len(self.names)) if len(self.names) > 1 else (value,)


class _Choice(_Sockets):
    def __init__(self, name: str, choices: dict[str, int]) -> None:
        super().__init__(name)
        self.choices = choices

    def decode(self, *values: Any) -> str:
        return min(self.choices, key=lambda choice: abs(self.choices[choice] - values[0]))

    def encode(self, value: Any) -> tuple[Any, ...]:
        return (self.choices[checked_choice(self.label, value, tuple(self.choices))],)


class _Flag(_Sockets):
    def decode(self, *values: Any) -> bool:
        return bool(values[0] > 0.5)

    def encode(self, value: Any) -> tuple[Any, ...]:
        return (float(_flag(self.label, value)),)


class _Color(_Sockets):
    def __set__(self, view: Any, value: Any) -> None:
        super().__set__(view, value)
        require_display(view.object).material.diffuse_color = self.encode(value)[0]

    def decode(self, *values: Any) -> Any:
        return tuple(values[0][:3])

    def encode(self, value: Any) -> tuple[Any, ...]:
        parts = [checked_number(self.label, part, 0, 1e6) for part in _numbers(self.label, value, 3, 4)]
        return ((*parts[:3], 1.0),)


class _Crop(_Sockets):
    def encode(self, value: Any) -> tuple[Any, ...]:
        edges = super().encode(value)
        left, bottom, right, top = (checked_number(*edge, 0, 1) for edge in zip(CROP, edges, strict=True))
        if min(right - left, top - bottom) < LEAST_CROP:
            raise CurvedScreenError(
                f"A crop is (left, bottom, right, top), and {edges} leaves nothing to show"
            )
        return left, bottom, right, top


class ContentView(Measures):
    shading = _Choice("Standard", {name: index for index, name in enumerate(SHADINGS)})
    color = _Color("Color")
    brightness = _Sockets("Brightness")
    metallic = _Sockets("Metallic")
    roughness = _Sockets("Roughness")
    fit = _Choice("Fit", FITS)
    crop = _Crop(*CROP)
    tiling = _Sockets(*TILING)
    offset = _Sockets(*OFFSET)
    show_pixels = _Flag("Show Pixels")
    pixel_gap = _Sockets("Pixel Gap")

    def keyframe(self, setting: str, frame: float | None = None) -> None:
        """Key a setting's present value, on the current frame unless one is given."""
        sockets = getattr(type(self), setting, None)
        if not isinstance(sockets, _Sockets):
            super().keyframe(setting, frame)
            return
        when = {} if frame is None else {"frame": checked_number("Frame", frame)}
        display = own_display(self.object)
        for name in sockets.names:
            display.socket(name).keyframe_insert("default_value", **when)

    @property
    def picture(self) -> Any:
        """The image on the display. Takes an image, the path of an image or a video, or None."""
        picture.redraw_if_stale(self)
        return require_display(self.object).image

    @picture.setter
    def picture(self, value: Any) -> None:
        if value is None or isinstance(value, bpy.types.Image):
            picture.show(own_display(self.object), value)
        else:
            self.open_picture(value)

    def open_picture(self, filepath: Any, sequence: bool = False) -> Any:
        """With `sequence`, or with #### for the number, all the files that are numbered like this one."""
        display = own_display(self.object)
        picture.show(display, open_picture(filepath, sequence))
        return display.image

    def show_test_picture(self) -> None:
        """On a wall, its pixel map."""
        picture.show(own_display(self.object), picture_for(self))

    def use_screen_material(self) -> None:
        """Go back from a material of your own."""
        require_editable(self.object)
        if not find_display(self.object):
            use_screen_material(self.object)

    @property
    def video_start(self) -> int:
        """The scene's frame on which a video or sequence begins."""
        return int(require_display(self.object).texture.image_user.frame_start)

    @video_start.setter
    def video_start(self, frame: int) -> None:
        self._set_playback("frame_start", checked_count("Start", frame, -LAST_FRAME, LAST_FRAME))

    @property
    def video_loop(self) -> bool:
        return bool(require_display(self.object).texture.image_user.use_cyclic)

    @video_loop.setter
    def video_loop(self, loop: bool) -> None:
        self._set_playback("use_cyclic", _flag("Loop", loop))

    @property
    def video_length(self) -> int:
        """In frames. 0 for a still."""
        display = require_display(self.object)
        is_moving = display.image and display.image.source in picture.MOVING
        return int(display.texture.image_user.frame_duration) if is_moving else 0

    def _set_playback(self, name: str, value: Any) -> None:
        display = own_display(self.object)
        setattr(display.texture.image_user, name, value)
        picture.hold_first_frame(display)

    def match_scene(self) -> None:
        """Give the scene the video's frame rate, and end it with the video."""
        scene.match_scene(bpy.context.scene, require_display(self.object))

    def match_aspect(self) -> None:
        """Change the height so that the picture, as cropped and tiled, just fills the display."""
        mapping = require_display(self.object).mapping
        if not all(mapping.size):
            raise CurvedScreenError(f'"{self.object.name}" has no picture to match: open one first')
        width, height = self.size
        aspect = float(mapping.aspect(width / height))
        if self.is_wall:
            self.height *= width / aspect / height
        else:
            # The pixels stay square.
            down = max(round(self.resolution[0] / aspect), 1)
            self.inputs.update({"Height": self.height * width / aspect / height, "Resolution Y": down})

    def picture_uv(self, uv: Any) -> Array:
        """Where (N, 2) points of the display lie in the fitted picture. NaN on a bar beside it."""
        placed: Array = np.array(uv, dtype=float)
        display = find_display(self.object)
        if not display:
            return placed
        mapping = display.mapping
        # Reading the display's size takes longer than mapping a few rays.
        width, height = self.size if mapping.fit and any(mapping.size) else (1, 1)
        for index, axis in enumerate(mapping.axes(width / height)):
            if not axis.is_identity:
                placed[..., index], beyond = axis.place(placed[..., index])
                placed[beyond > 0] = np.nan
        return placed
