"""What files say of their pictures, and Blender doesn't read: a photo's orientation, and a video's pixel aspect."""

import re
import struct
from pathlib import Path

# For each EXIF orientation: whether to mirror the stored picture, and how far to turn it clockwise then.
_ORIENTATIONS = {2: (1, 0), 3: (0, 180), 4: (1, 180), 5: (1, 270), 6: (0, 90), 7: (1, 90), 8: (0, 270)}
_ORIENTATION_TAG = 0x0112


def orientation(jpeg: bytes) -> tuple[int, int]:
    """From the start of a file."""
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


def pixel_aspect(path: Path) -> float:
    """Of an MP4 or QuickTime file, whose top-level box `moov` holds it. 1 for any other."""
    with path.open("rb") as file:
        while len(header := file.read(8)) == 8 and header[4:].isalnum():
            size, start = int.from_bytes(header[:4], "big"), file.tell() - 8
            size = int.from_bytes(file.read(8), "big") if size == 1 else size
            if header[4:] == b"moov" and (
                box := re.search(rb"\0\0\0\x10pasp(.{8})", file.read(size or -1), re.DOTALL)
            ):
                across, down = struct.unpack(">II", box[1])
                return across / down if across and down else 1.0
            if not 8 <= size <= path.stat().st_size:
                break
            file.seek(start + size)
    return 1.0
