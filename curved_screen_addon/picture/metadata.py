"""What files say of their pictures, and Blender doesn't read: which way is up, and the shape of a video's pixels."""

import math
import re
import struct
from pathlib import Path
from typing import NamedTuple

# For each EXIF orientation: whether to mirror the stored picture, and how far to turn it clockwise then.
_ORIENTATIONS = {2: (1, 0), 3: (0, 180), 4: (1, 180), 5: (1, 270), 6: (0, 90), 7: (1, 90), 8: (0, 270)}
_ORIENTATION_TAG = 0x0112


def orientation(jpeg: bytes) -> tuple[int, int]:
    """Reads the flip and the turn that set a photo upright, from the start of its file."""
    header = jpeg.startswith(b"\xff\xd8") and re.search(rb"\xff\xe1..Exif\0\0(II|MM)", jpeg, re.DOTALL)
    if not header:
        return 0, 0
    tiff = jpeg[header.start(1) :]

    def number(start: int, size: int) -> int:
        return int.from_bytes(tiff[start : start + size], "little" if tiff.startswith(b"II") else "big")

    first = number(4, 4)
    entries = range(first + 2, first + 2 + 12 * number(first, 2), 12)
    value = next((number(entry + 8, 2) for entry in entries if number(entry, 2) == _ORIENTATION_TAG), 1)
    return _ORIENTATIONS.get(value, (0, 0))


class VideoHeader(NamedTuple):
    """Width over height of the stored pixels, and the clockwise degrees that set the picture upright."""

    pixel_aspect: float = 1.0
    turn: int = 0


def video_header(path: Path) -> VideoHeader:
    """Reads a Matroska, WebM, MP4 or QuickTime file. Any other counts as upright, with square pixels."""
    with path.open("rb") as file:
        if (head := file.read(8192)).startswith(b"\x1a\x45\xdf\xa3"):
            return _matroska_header(head)
        file.seek(0)
        while len(header := file.read(8)) == 8 and header[4:].isalnum():
            size, start = int.from_bytes(header[:4], "big"), file.tell() - 8
            size = int.from_bytes(file.read(8), "big") if size == 1 else size
            if header[4:] == b"moov":
                return _mp4_header(file.read(size or -1))
            if not 8 <= size <= path.stat().st_size:
                break
            file.seek(start + size)
    return VideoHeader()


def _mp4_header(movie: bytes) -> VideoHeader:
    box = re.search(rb"\0\0\0\x10pasp(.{8})", movie, re.DOTALL)
    across, down = struct.unpack(">II", box[1]) if box else (1, 1)
    # A track's header ends with its matrix and its size, and a sound has no size.
    tracks = re.findall(rb"tkhd(?:\0.{39}|\x01.{51})(.{8}).{28}(?!\0{8})", movie, re.DOTALL)
    cosine, sine = struct.unpack(">ii", tracks[0]) if tracks else (1, 0)
    turn = _quarters(math.degrees(math.atan2(sine, cosine)))
    return VideoHeader(across / down if across and down else 1.0, turn)


def _matroska_header(head: bytes) -> VideoHeader:
    shown, stored = _ratio(head, b"\x54\xb0", b"\x54\xba"), _ratio(head, b"\xb0", b"\xba")
    # The projection's roll, which counts anticlockwise.
    roll = re.search(rb"\x76\x70.{1,40}?\x76\x75\x88(.{8})", head, re.DOTALL)
    degrees = struct.unpack(">d", roll[1])[0] if roll else 0.0
    turn = _quarters(-degrees) if math.isfinite(degrees) else 0
    return VideoHeader(shown / stored if shown and stored else 1.0, turn)


def _ratio(head: bytes, width_id: bytes, height_id: bytes) -> float:
    """Reads a width over the height that follows it, or 0. Each is an ID, a length byte and the number."""
    size = re.search(
        width_id + rb"[\x81-\x84](.{1,4}?)" + height_id + rb"([\x81-\x84])(.{4})", head, re.DOTALL
    )
    height = int.from_bytes(size[3][: size[2][0] - 0x80], "big") if size else 0
    return int.from_bytes(size[1], "big") / height if size and height else 0.0


def _quarters(degrees: float) -> int:
    return round(degrees / 90) % 4 * 90
