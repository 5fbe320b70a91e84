"""Opens a .tilt, zip or folder, and reads its metadata and strokes."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CurvedScreenError, checked_count, checked_number
from .records import MAX_VALUE, Records, read_records

MAX_STROKE_BYTES = 256 * 2**20
MAX_METADATA_BYTES = 16 * 2**20
MAX_LAYERS = 1000
MAX_BRUSHES = 10_000

_STROKES = ("data.sketch",)
_METADATA = ("metadata.json", "main.json")
_MEDIA = {"models": ("ModelIndex", "Models"), "images": ("ImageIndex", "Images"), "videos": ("Videos",)}
# What zipfile raises on damaged archives. RuntimeError stands for encryption and unknown features.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


class Layer(NamedTuple):
    name: str
    visible: bool = True
    translation: tuple[float, ...] = (0, 0, 0)
    rotation: tuple[float, ...] = (0, 0, 0, 1)
    scale: float = 1


class TiltFile(NamedTuple):
    name: str
    brushes: list[str]
    layers: list[Layer]
    records: Records
    frames: int  # 1 for a still sketch.
    # As they were read, and not checked.
    metadata: Mapping[str, Any]

    @property
    def left_out(self) -> list[str]:
        """Names what the artist has placed in the sketch beside its strokes."""
        return [kind for kind, keys in _MEDIA.items() if any(map(self.metadata.get, keys))]


def read_tilt(path: Path) -> TiltFile:
    # A file browser walks into the folder form, and can only pick one of its members.
    if path.name in _STROKES + _METADATA:
        path = path.absolute().parent
    try:
        strokes, metadata = _read_folder(path) if path.is_dir() else _read_zip(path)
        records = read_records(strokes)
        brushes, layers, frames, entries = _read_metadata(metadata, int(records.layers.max(initial=0)) + 1)
    except OSError as error:
        raise CurvedScreenError(f'Cannot import "{path}": {error.strerror or error}') from error
    except CurvedScreenError as error:
        raise CurvedScreenError(f'Cannot import "{path.name}": {error}') from error
    return TiltFile(_printable(path.stem) or "Sketch", brushes, layers, records, frames, entries)


def _read_folder(path: Path) -> tuple[bytes, bytes]:
    sizes = {name: (path / name).stat().st_size for name in _STROKES + _METADATA if (path / name).is_file()}
    strokes, metadata = _members(sizes)
    return (path / strokes).read_bytes(), (path / metadata).read_bytes()


def _read_zip(path: Path) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        header = file.read(8)
        if not header.startswith(b"tilT"[: len(header)]):
            raise CurvedScreenError("it is not a Tilt Brush or Open Brush sketch (wrong magic number)")
        if len(header) == 8 and (version := int.from_bytes(header[6:], "little")) != 1:
            raise CurvedScreenError(f"its header has the unknown version {version}")
        try:
            with zipfile.ZipFile(file) as archive:
                strokes, metadata = _members({info.filename: info.file_size for info in archive.infolist()})
                return _unpack(archive, strokes), _unpack(archive, metadata)
        except (*_ZIP_ERRORS, OSError) as error:
            raise CurvedScreenError(f"it is truncated or damaged ({error})") from error


def _members(sizes: dict[str, int]) -> list[str]:
    """Returns the names of the stroke data and the metadata, once it is known that they are small enough."""
    found = []
    for names, limit in ((_STROKES, MAX_STROKE_BYTES), (_METADATA, MAX_METADATA_BYTES)):
        name = next((name for name in names if name in sizes), None)
        if not name:
            raise CurvedScreenError(f"it holds no {names[0]}")
        if sizes[name] > limit:
            raise CurvedScreenError(f"its {name} unpacks past the limit of {limit // 2**20} MiB")
        found.append(name)
    return found


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """Reads no more than the member's stated size. zipfile keeps that bound only for these two methods."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CurvedScreenError(f"its {name} is compressed by a method other than Deflate")
    with archive.open(info) as member:
        return member.read(info.file_size)


def _read_metadata(text: bytes, layers_used: int) -> tuple[list[str], list[Layer], int, dict[str, Any]]:
    try:
        metadata = json.loads(text)
        animation = metadata.get("AnimationTracks") or {}
        guids, entries = (
            metadata.get("BrushIndex") or [],
            metadata.get("Layers") or animation.get("Tracks") or [],
        )
        frames = checked_count("its number of frames", animation.get("numFrames") or 1, 1, MAX_VALUE)
        if len(guids) > MAX_BRUSHES:
            raise CurvedScreenError(f"it lists more than {MAX_BRUSHES:,} brushes")
        if max(layers_used, len(entries)) > MAX_LAYERS:
            raise CurvedScreenError(f"it has more than {MAX_LAYERS:,} layers")
        entries += [{}] * (layers_used - len(entries))
        return (
            [_printable(guid.lower()) for guid in guids],
            [_layer(*entry) for entry in enumerate(entries)],
            frames,
            metadata,
        )
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise CurvedScreenError(f"its metadata is damaged ({error})") from error


def _layer(index: int, entry: Any) -> Layer:
    name = _printable(str(entry.get("Name") or "")) or f"Layer {index + 1}"
    return _placed(Layer(name, entry.get("Visible") is not False), entry.get("Transform"))


def camera_in_room(file: TiltFile) -> tuple[Layer, Layer] | None:
    """Returns where the thumbnail's camera and the sketch stood in the artist's room, if the file says so."""
    camera, sketch = file.metadata.get("ThumbnailCameraTransformInRoomSpace"), None
    try:
        if camera:
            sketch = file.metadata.get("SceneTransformInRoomSpace")
        elif early := file.metadata.get("ThumbnailCameraTransform"):
            camera = early["position"], early["orientation"], 1
        return (_placed(Layer("Camera"), camera), _placed(Layer("Sketch"), sketch)) if camera else None
    except (ValueError, TypeError, KeyError, CurvedScreenError) as error:
        raise CurvedScreenError(f'The camera of "{file.name}" is damaged: import it without') from error


def _placed(layer: Layer, transform: Any) -> Layer:
    if not transform:
        return layer
    (x, y, z), (i, j, k, w), scale = transform
    numbers = tuple(
        checked_number("a layer's transform", value, -MAX_VALUE, MAX_VALUE)
        for value in (x, y, z, i, j, k, w, scale)
    )
    # The app saves zeros for a transform that was never set.
    return layer._replace(translation=numbers[:3], rotation=numbers[3:7], scale=numbers[7] or 1)


def _printable(text: str) -> str:
    """Drops what can't be printed. Blender refuses NUL and lone surrogates in a name."""
    return "".join(filter(str.isprintable, text[:200])).strip()
