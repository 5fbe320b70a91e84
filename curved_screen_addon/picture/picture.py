"""Puts an image on a display, and keeps the display's nodes in step with it."""

from collections.abc import Callable

import bpy
from bpy.types import Image

from ..blender.checks import has
from ..blender.drivers import drive
from ..screen.measures import Measures
from .display import PICTURE, Display, find_display
from .files import OPENED, frame_numbers, picture_size, stored_orientation
from .generated import Fitting, drawing_for, image_of, is_drawn_from, is_test_picture
from .groups import SIZE, STORED, WHOLE

MOVING = ("MOVIE", "SEQUENCE")
_FIRST = "curved_screen_first_frame"


# What a display knows of a picture that has no shape of its own.
_SHAPELESS = {**dict.fromkeys((*SIZE, *STORED, *WHOLE, "Always Fill", "Deep Video"), 0), "Pixel Aspect": 1}
# Features whose own test picture a screen may show instead.
PATTERNS: list[Callable[[Measures], Fitting | None]] = []


def show(display: Display, image: Image | None) -> None:
    old = display.image
    is_ours = old and (
        is_test_picture(old) or (has(old, OPENED) and not old.is_dirty and not old.packed_file)
    )
    display.texture.image = image
    display.texture[PICTURE] = ""
    follow_image(display)
    if old and is_ours and not old.users:
        bpy.data.images.remove(old)


def show_pattern(display: Display, fitting: Fitting) -> None:
    show(display, image_of(fitting.drawing))
    display.write(fitting.inputs)


def follow_image(display: Display) -> None:
    """A shader can't ask an image for its size or length, so they are written beside it."""
    image, texture = display.image, display.texture
    display.write({"Use Picture": float(bool(image))})
    if not image or is_test_picture(image):
        if texture[PICTURE] != "none":
            texture[PICTURE] = "none"
            display.write(_SHAPELESS)
            hold_first_frame(display)
        return
    source = f"{image.source} {image.name} {bpy.path.basename(image.filepath)}"
    is_new = texture[PICTURE] != source
    # While a file is missing, what was known of it is kept.
    if (not is_new and image.source == "SEQUENCE") or not all(size := picture_size(image)):
        return
    stored = stored_orientation(image) if is_new else tuple(map(display.read, STORED))
    way = -1 if stored[1] % 180 else 1
    known = dict(zip((*SIZE, *STORED), (*size[::way], *stored), strict=True))
    known["Deep Video"] = int(image.source == "MOVIE" and image.is_float)
    display.write(
        {**_SHAPELESS, **known, "Pixel Aspect": (image.display_aspect[0] / image.display_aspect[1]) ** way}
    )
    if is_new:
        texture[PICTURE] = source
        if frames := frame_numbers(image):
            user = texture.image_user
            user.frame_duration, user.frame_offset, user.use_auto_refresh = len(frames), frames[0] - 1, True
            texture[_FIRST] = frames[0]
        hold_first_frame(display)


def hold_first_frame(display: Display) -> None:
    """Before its start, Blender asks a sequence for the frame ahead of its first, and shows pink."""
    texture, user = display.texture, display.texture.image_user
    if user.driver_remove("frame_offset"):
        user.frame_offset = texture.get(_FIRST, 1) - 1
    if display.image and display.image.source == "SEQUENCE" and not user.use_cyclic:
        # Blender evaluates an expression this simple without Python.
        expression = f"{user.frame_offset} + (frame < {user.frame_start})"
        drive(user, "frame_offset", expression)


def shown_frame(display: Display, frame: int) -> int:
    """The number, in its file or files, of the picture that is shown on a frame of the scene."""
    user = display.texture.image_user
    length, played = max(user.frame_duration, 1), frame - user.frame_start
    is_sequence = display.image.source == "SEQUENCE"
    first = display.texture.get(_FIRST, 1) if is_sequence else user.frame_offset + 1
    return int(first + (played % length if user.use_cyclic else min(max(played, 0), length - 1)))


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
