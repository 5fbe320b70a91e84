"""What files say of their pictures, and Blender doesn't read: a photo's orientation, and a video's pixel aspect."""

import re
import struct
from pathlib import Path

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


def _display_aspect(matroska: bytes) -> float:
    """Reads DisplayWidth over DisplayHeight, or 0. Each is an ID, a length byte and the number."""
    size = re.search(rb"\x54\xb0([\x81-\x84])(.{1,4}?)\x54\xba([\x81-\x84])(.{4})", matroska, re.DOTALL)
    height = int.from_bytes(size[4][: size[3][0] - 0x80], "big") if size else 0
    return int.from_bytes(size[2], "big") / height if size and height else 0.0


def pixel_aspect(path: Path, width: int, height: int) -> float:
    """Reads the pixel aspect of a Matroska, WebM, MP4 or QuickTime file. It is 1 for any other."""
    with path.open("rb") as file:
        if (head := file.read(8192)).startswith(b"\x1a\x45\xdf\xa3"):
            return _display_aspect(head) * height / width or 1.0
        file.seek(0)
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
