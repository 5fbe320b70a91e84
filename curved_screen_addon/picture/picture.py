"""Puts an image on a display, and keeps the display's nodes in step with it."""

from typing import Any

import bpy

from ..screen.measures import Measures
from . import generated
from .display import PICTURE, Display, find_display
from .files import OPENED, frame_numbers, picture_size
from .groups import SIZE

MOVING = ("MOVIE", "SEQUENCE")
_FIRST = "curved_screen_first_frame"


def show(display: Display, image: Any) -> None:
    old = display.image
    is_ours = old and (
        generated.is_test_picture(old) or (OPENED in old and not old.is_dirty and not old.packed_file)
    )
    display.texture.image = image
    display.texture[PICTURE] = ""
    follow_image(display)
    if is_ours and not old.users:
        bpy.data.images.remove(old)


def follow_image(display: Display) -> None:
    """A shader can't ask an image for its size or length, so they are written beside it."""
    image, texture = display.image, display.texture
    display.write({"Use Picture": float(bool(image))})
    is_generated = not image or generated.is_test_picture(image)
    source = "none" if is_generated else f"{image.source} {image.name} {bpy.path.basename(image.filepath)}"
    is_new = texture[PICTURE] != source
    if not (is_new or is_generated) and image.source == "SEQUENCE":
        return
    size = (0, 0) if is_generated else picture_size(image)
    # While a file is missing, what was known of it is kept.
    if not (is_generated or all(size)):
        return
    display.write(dict(zip(SIZE, size, strict=True)))
    if is_new:
        texture[PICTURE] = source
        if frames := image and frame_numbers(image):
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
        user.driver_add("frame_offset").driver.expression = expression


def shown_frame(display: Display, frame: int) -> int:
    """The number, in its file or files, of the picture that is shown on a frame of the scene."""
    user = display.texture.image_user
    length, played = max(user.frame_duration, 1), frame - user.frame_start
    is_sequence = display.image.source == "SEQUENCE"
    first = display.texture.get(_FIRST, 1) if is_sequence else user.frame_offset + 1
    return int(first + (played % length if user.use_cyclic else min(max(played, 0), length - 1)))


def redraw_if_stale(screen: Measures) -> None:
    display = find_display(screen.object)
    if display and not display.material.library and generated.is_stale(display.image, screen):
        show(display, generated.picture_for(screen))
        # The old one had the name, and the new one got a ".001".
        title = display.image.name.rpartition(".")[0]
        if title and title not in bpy.data.images:
            display.image.name = title
