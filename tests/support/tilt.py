"""Writes sketches byte by byte, and reads back what Blender shows of one. Holds no tests."""

import io
import json
import struct
import zipfile
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from .blender import values

FLAT = "2d35bcf0-e4d8-452c-97b1-3311be063130"
LIGHT_WIRE = "4391aaaa-df81-4396-9e33-31e4e4930b27"
MARKER = "429ed64a-4e97-4466-84d3-145a861ef684"
LIGHT = "2241cd32-8ba2-48a5-9ee7-2caef7e9ed62"
MATTE_HULL = "79348357-432d-4746-8e29-0e25c112e3aa"
BRUSHES = [FLAT, LIGHT_WIRE, MARKER, LIGHT, MATTE_HULL]


@dataclass
class Stroke:
    """In the file's units and axes. `extensions` holds the bytes for each bit of the stroke mask."""

    points: object = ((0, 0, 0), (5, 0, 0), (10, 0, 0))
    brush: str = FLAT
    color: tuple = (1, 0.5, 0.2, 1)
    size: float = 1
    orientation: tuple = (0, 0, 0, 1)
    pressure: float = 1
    began: int = 1000
    point_mask: int = 3
    extensions: dict = field(default_factory=dict)

    def packed(self):
        mask = sum(1 << bit for bit in self.extensions)
        data = struct.pack("<i5fII", BRUSHES.index(self.brush), *self.color, self.size, mask, self.point_mask)
        for bit, value in sorted(self.extensions.items()):
            data += value if bit < 16 else word(len(value)) + value
        data += word(len(self.points))
        for index, point in enumerate(self.points):
            data += struct.pack("<7f", *point, *self.orientation)
            data += struct.pack("<f", self.pressure) * (self.point_mask & 1)
            data += word(self.began + 10 * index) * (self.point_mask >> 1 & 1)
            data += b"\xff" * 4 * (self.point_mask >> 2).bit_count()
        return data

    def mirrored(self, normal=(1, 0, 0), offset=0):
        """The copy that the app saves after this stroke."""
        normal, points = np.array(normal) / np.linalg.norm(normal), np.array(self.points, float)
        turn = np.array(Quaternion(np.roll(self.orientation, 1)).to_matrix())
        turn = (np.eye(3) - 2 * np.outer(normal, normal)) @ turn @ np.diag([-1, 1, 1])
        return replace(
            self,
            points=points - 2 * np.outer(points @ normal - offset, normal),
            orientation=tuple(np.roll(Matrix(turn).to_quaternion(), -1)),
            extensions={**self.extensions, 0: word(2)},
        )


def word(value):
    return struct.pack("<I", value)


def stroke_data(strokes, version=5, extra=b""):
    head = struct.pack("<IiiI", 0xC576A5CD, version, 0, len(extra)) + extra + word(len(strokes))
    return head + b"".join(stroke.packed() for stroke in strokes)


def tilt_bytes(data, metadata=None, compression=zipfile.ZIP_STORED):
    if not isinstance(metadata, bytes):
        metadata = json.dumps({"BrushIndex": BRUSHES, **(metadata or {})})
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", compression) as members:
        members.writestr(zipfile.ZipInfo("data.sketch"), data, compression)
        members.writestr(zipfile.ZipInfo("metadata.json"), metadata, compression)
    return struct.pack("<4sHH8x", b"tilT", 16, 1) + archive.getvalue()


def write(folder, strokes, name="Test.tilt", **metadata):
    (folder / name).write_bytes(tilt_bytes(stroke_data(strokes), metadata))
    return folder / name


def scribbles(count, seed=0, points=6):
    random = np.random.default_rng(seed)
    return [
        Stroke(
            random.uniform(-10, 10, 3) + np.cumsum(random.normal(0, 0.5, (points, 3)), axis=0),
            BRUSHES[number % 3],
            (*random.random(3), 1),
            random.uniform(0.1, 0.5),
            tuple((turn := random.normal(size=4)) / np.linalg.norm(turn)),
            began=1000 * (number + 1),
        )
        for number in range(count)
    ]


def with_copies(strokes, *plane):
    return [each for stroke in strokes for each in (stroke, stroke.mirrored(*plane))]


def in_blender(points):
    x, y, z = np.array(points, float).T
    return np.column_stack([-x, -z, y]) / 10


def shown():
    """Every vertex on display, copies included, in world space, with its colour."""
    points, colors = [np.empty((0, 3))], [np.empty((0, 4))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        mesh, matrix = instance.object.data, np.array(instance.matrix_world)
        if instance.object.type == "MESH" and "Color" in mesh.attributes:
            points.append(values(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3])
            colors.append(values(mesh.attributes["Color"].data, "color", 4))
    return SimpleNamespace(points=np.vstack(points), colors=np.vstack(colors))
