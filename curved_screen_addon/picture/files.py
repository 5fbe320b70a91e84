"""Opens images, image sequences and videos."""

import re
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ..blender.checks import has
from ..blender.files import FilePath, absolute_path, source_path
from ..blender.scratch import claim
from ..blender.versions import TURNS_VIDEOS
from ..core.errors import CurvedScreenError
from .metadata import orientation, video_header

VIDEO_SUFFIXES: frozenset[str] = vars(bpy.path)["extensions_movie"]
IMAGE_SUFFIXES: frozenset[str] = vars(bpy.path)["extensions_image"]
# Marks the images that we opened, which go again when no screen shows them.
_OPENED = "curved_screen_opened"
# A video's frame rate is kept on its image for the panel, which can't open a file to ask.
FRAME_RATE = "curved_screen_frame_rate"
# Enough of a JPEG to hold its EXIF.
_HEAD = 1 << 17
# The last run of digits in a name is the frame's number, as in Blender. "####" stands for it.
_NUMBERED = re.compile(r"(.*?)([0-9]+|#+)([^0-9#]*)")


def open_picture(filepath: FilePath, sequence: bool = False) -> Image:
    """Loads a file as an image, and refuses one that Blender can't decode."""
    path = absolute_path(filepath)
    try:
        sequence = sequence or ("#" in path.stem and not path.exists())
        if sequence:
            path = _whole_sequence(path)
        if not path.is_file():
            raise CurvedScreenError(
                f'"{path}" is a folder' if path.is_dir() else f'There is no file "{path}"'
            )
        path.open("rb").close()
        image = claim(bpy.data.images.load(str(path)))
    except (OSError, RuntimeError) as error:
        raise CurvedScreenError(f'"{path}" can\'t be read: {getattr(error, "strerror", error)}') from error
    # A multilayer file has a size only for whoever picks a layer.
    if not all(picture_size(image)) and image.type != "MULTILAYER":
        bpy.data.images.remove(image)
        raise CurvedScreenError(f'"{path}" is damaged, or not an image or video that Blender can read')
    if sequence and image.source == "FILE":
        image.source = "SEQUENCE"
    image[_OPENED] = True
    if bpy.data.filepath and str(filepath).startswith("//"):
        image.filepath_raw = bpy.path.relpath(str(path))
    image = _only_copy(image)
    if image.source == "MOVIE":
        aspect, turn = video_header(path)
        if TURNS_VIDEOS and turn % 180:
            aspect = 1 / aspect
        image.display_aspect = max(aspect, 1), max(1 / aspect, 1)
        # Videos have straight alpha, but Blender takes that of a deep one as multiplied in already.
        image.alpha_mode = "CHANNEL_PACKED"
    if rate := frame_rate(image):
        image[FRAME_RATE] = rate
    return image


def is_opened_by_us(image: Image) -> bool:
    """Tells whether we opened the image, and the user has neither painted on it nor packed it."""
    return has(image, _OPENED) and not (image.library or image.is_dirty or image.packed_file)


def picture_size(image: Image) -> tuple[int, int]:
    """Returns the width and the height in pixels, which are 0 if the file is missing."""
    if image.source == "SEQUENCE":
        # A sequence has a size only while its current frame is loaded. Without its first file, that has to do.
        with suppress(RuntimeError):
            size = picture_size(still := bpy.data.images.load(str(source_path(image))))
            bpy.data.images.remove(still)
            return size
    width, height = np.array(image.size).tolist()
    return width, height


def stored_orientation(image: Image) -> tuple[int, int]:
    if image.packed_file:
        return orientation(image.packed_file.data[:_HEAD])
    if not source_path(image).is_file():
        return 0, 0
    if image.source == "MOVIE":
        return 0, 0 if TURNS_VIDEOS else video_header(source_path(image)).turn
    with source_path(image).open("rb") as file:
        return orientation(file.read(_HEAD))


def frame_numbers(image: Image) -> range:
    """Returns the frame numbers of a video or a sequence. A still has none."""
    if image.source == "MOVIE":
        return range(1, image.frame_duration + 1)
    frames = _frames(source_path(image)) if image.source == "SEQUENCE" else None
    return range(min(frames), max(frames) + 1) if frames else range(0)


def frame_rate(image: Image) -> float | None:
    """Returns a video's frame rate, which only a movie clip tells."""
    if image.source != "MOVIE" or not source_path(image).is_file():
        return None
    clip = bpy.data.movieclips.load(str(source_path(image)))
    rate = clip.fps
    bpy.data.movieclips.remove(clip)
    return rate


def _frames(path: Path) -> dict[int, Path]:
    """Finds the files that are numbered like `path`."""
    parts = _NUMBERED.fullmatch(path.stem)
    if not parts or not path.parent.is_dir():
        return {}
    pattern = re.compile(f"{re.escape(parts[1])}([0-9]+){re.escape(parts[3] + path.suffix)}")
    matches = ((pattern.fullmatch(file.name), file) for file in path.parent.iterdir())
    return {int(match[1]): file for match, file in matches if match}


def _whole_sequence(path: Path) -> Path:
    """Returns the first file of a sequence, and refuses one with a gap."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return path
    frames = _frames(path)
    if not frames:
        raise CurvedScreenError(f'There are no numbered files like "{path}"')
    first = min(frames)
    if max(frames) >= 2**31:
        raise CurvedScreenError(f'Blender counts frames up to {2**31 - 1:,}: renumber the sequence "{path}"')
    for number in range(first, first + len(frames)):
        if number not in frames:
            raise CurvedScreenError(f'Frame {number} of the sequence "{path}" is missing')
    return frames[first]


def _only_copy(image: Image) -> Image:
    """Swaps a new image for an older one of the same file, so that screens share its memory."""
    for other in bpy.data.images:
        is_same_file = (other.filepath, other.source) == (image.filepath, image.source)
        if other != image and is_same_file and is_opened_by_us(other):
            bpy.data.images.remove(image)
            other.reload()
            return other
    return image
