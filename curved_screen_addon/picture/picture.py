"""Puts an image on a display, and keeps the display's nodes in step with it."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Image, Object

from ..blender.drivers import drive
from ..screen.measures import Measures
from .display import PICTURE, Display, find_display
from .files import frame_numbers, is_opened_by_us, picture_size, stored_orientation
from .generated import Fitting, drawing_for, image_of, is_drawn_from, is_test_picture
from .groups import SIZE, STORED, WHOLE

# On our image node: the number of a sequence's first file.
_FIRST = "curved_screen_first_frame"
# What a display knows of a picture that has no shape of its own.
_SHAPELESS = {**dict.fromkeys((*SIZE, *STORED, *WHOLE, "Always Fill", "Deep Video"), 0), "Pixel Aspect": 1}
# Features add a test picture that a screen may show instead of its own.
PATTERNS: list[Callable[[Measures], Fitting | None]] = []
# Features add what to do with a screen after a command has set its picture or its timing.
AFTER_CHOICE: list[Callable[[Object], None]] = []


def show(display: Display, image: Image | None) -> None:
    """Puts an image on a display. The last one is removed, if it is ours and nothing else shows it."""
    old = display.image
    display.texture.image = image
    display.texture[PICTURE] = ""
    follow_image(display)
    if old and not old.users and (is_test_picture(old) or is_opened_by_us(old)):
        bpy.data.images.remove(old)


def show_pattern(display: Display, fitting: Fitting) -> None:
    show(display, image_of(fitting.drawing))
    display.write(fitting.inputs)


def signature(image: Image | None) -> str:
    """Returns a text that changes when a display has to be set up anew for its image."""
    if not image or is_test_picture(image):
        return "none"
    return f"{image.source} {image.name} {bpy.path.basename(image.filepath)}"


def follow_image(display: Display) -> None:
    """Writes the image's size, orientation and length beside it, since a shader can't ask for them."""
    image, texture = display.image, display.texture
    display.write({"Use Picture": float(bool(image))})
    is_new = texture[PICTURE] != signature(image)
    if not image or is_test_picture(image):
        if is_new:
            texture[PICTURE] = signature(image)
            display.write(_SHAPELESS)
            hold_first_frame(display)
        return
    # While a file is missing, what was known of it is kept.
    if (not is_new and image.source == "SEQUENCE") or not all(size := picture_size(image)):
        return
    stored = stored_orientation(image) if is_new else tuple(map(display.read, STORED))
    pixel_aspect = image.display_aspect[0] / image.display_aspect[1]
    if stored[1] % 180:
        size, pixel_aspect = (size[1], size[0]), 1 / pixel_aspect
    known = dict(zip((*SIZE, *STORED), (*size, *stored), strict=True))
    known["Deep Video"] = int(image.source == "MOVIE" and image.is_float)
    display.write({**_SHAPELESS, **known, "Pixel Aspect": pixel_aspect})
    if is_new:
        texture[PICTURE] = signature(image)
        if frames := frame_numbers(image):
            user = display.playback
            user.frame_duration, user.frame_offset, user.use_auto_refresh = len(frames), frames[0] - 1, True
            texture[_FIRST] = frames[0]
        hold_first_frame(display)


def follow_color(display: Display) -> None:
    """Copies Color to the material's viewport colour, which Solid view draws where there is no picture."""
    color, shown = display.read("Color")[:3], np.array(display.material.diffuse_color)
    if not np.array_equal(shown[:3], color):
        display.material.diffuse_color = (*color, shown[3])  # type: ignore[assignment]


def copy_timing(display: Display, source: Display) -> None:
    """Makes a video start and loop as on another display."""
    own, wanted = display.playback, source.playback
    if (own.frame_start, own.use_cyclic) != (wanted.frame_start, wanted.use_cyclic):
        own.frame_start, own.use_cyclic = wanted.frame_start, wanted.use_cyclic
        hold_first_frame(display)


def hold_first_frame(display: Display) -> None:
    """Makes a sequence show its first file until it starts. Blender would ask for the one before, and show pink."""
    user = display.playback
    if user.driver_remove("frame_offset"):
        user.frame_offset = display.texture.get(_FIRST, 1) - 1
    if _is_sequence(display) and not user.use_cyclic:
        # Blender evaluates an expression this simple without Python.
        drive(user, "frame_offset", f"{user.frame_offset} + (frame < {user.frame_start})")


def shown_frame(display: Display, frame: int) -> int:
    """Returns the number, in its file or files, of the picture that is shown on a frame of the scene."""
    user = display.playback
    length, played = max(user.frame_duration, 1), frame - user.frame_start
    first = display.texture.get(_FIRST, 1) if _is_sequence(display) else user.frame_offset + 1
    return int(first + (played % length if user.use_cyclic else min(max(played, 0), length - 1)))


def _is_sequence(display: Display) -> bool:
    return bool(display.image and display.image.source == "SEQUENCE")


def wanted_pattern(screen: Measures) -> Fitting:
    return next(filter(None, (find(screen) for find in PATTERNS)), None) or drawing_for(screen)


def redraw_if_stale(screen: Measures) -> None:
    display = find_display(screen.object)
    if not display or display.material.library or not display.image or not is_test_picture(display.image):
        return
    fitting = wanted_pattern(screen)
    if is_drawn_from(display.image, fitting.drawing):
        display.write({**_SHAPELESS, **fitting.inputs})
    else:
        show_pattern(display, fitting)
        # The old one had the name, and the new one got a ".001".
        if fitting.drawing.title not in bpy.data.images:
            display.image.name = fitting.drawing.title
