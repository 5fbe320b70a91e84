"""Words as pixels, in Blender's own fonts. A text object gives its outlines in every version."""

import math
from functools import lru_cache
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import TextCurve

from ..core.arrays import Array
from ..core.tilt.runs import ramp
from .meshes import read, vectors
from .scratch import claim

# Scan lines in each row of pixels.
_FINE = 4
# The default font writes 1 as it writes I.
_MONOSPACED, _GLYPHS = "DejaVuSansMono.woff2", "0123456789×CLR"


@lru_cache(maxsize=256)
def _edges(words: str, font: str = "") -> Array:
    """Returns the (N, 2, 2) ends of each triangle's sides, from the upper left, for a font size of 1."""
    fonts = set(bpy.data.fonts)
    text = cast(TextCurve, claim(bpy.data.curves.new("Lettering", "FONT")))
    text.body, text.resolution_u = words, 6
    if font:
        folder = bpy.utils.system_resource("DATAFILES", path="fonts")  # type: ignore[attr-defined]
        text.font = bpy.data.fonts.load(str(Path(folder, font)))
    obj = claim(bpy.data.objects.new("Lettering", text))
    mesh, corners = obj.to_mesh(), np.empty((0, 3, 2))
    if mesh and mesh.polygons:
        triangles = read(mesh.loop_triangles, "vertices", 3, np.int32)
        corners = vectors(mesh.vertices, "co")[triangles, :2] * (1, -1)
        corners -= corners.min(axis=(0, 1))
    # Nothing uses them, and a search for users would go through the whole file.
    bpy.data.objects.remove(obj, do_unlink=False)
    bpy.data.curves.remove(text, do_unlink=False)
    for loaded in set(bpy.data.fonts) - fonts:
        loaded.user_clear()
        bpy.data.fonts.remove(loaded, do_unlink=False)
    return np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 2)


def lettering(words: str, size: float, longest: float) -> Array:
    """Returns how much of each pixel the words cover. They shrink to be at most `longest` pixels wide."""
    if not len(edges := _edges(words)):
        return np.zeros((0, 0))
    return _coverage(edges * min(size, longest / edges[..., 0].max()))


@lru_cache(maxsize=64)
def glyph(letter: str, height: int) -> Array:
    """Returns the coverage of a digit, or of another of the few letters that test pictures repeat so often."""
    # The font takes long to load, so all are outlined at once, at equal steps.
    edges = _edges("  ".join(_GLYPHS), _MONOSPACED)
    step = edges[..., 0].max() / (len(_GLYPHS) - 1)
    own = edges[np.rint(edges[:, 0, 0] / step) == _GLYPHS.index(letter)]
    return _coverage((own - (own[..., 0].min(), 0)) * height / edges[..., 1].max()).astype(np.float32)


def _coverage(edges: Array) -> Array:
    width, height = (math.ceil(extent) + 1 for extent in edges.max(axis=(0, 1)))
    (x0, y0), (x1, y1) = edges.transpose(1, 2, 0) * np.array([[1], [_FINE]])
    first, end = np.ceil(np.sort([y0, y1], axis=0) - 0.5).astype(int)
    which = np.repeat(np.arange(len(edges)), end - first)
    line = first[which] + ramp(end - first)
    x = x0[which] + (line + 0.5 - y0[which]) * (x1 - x0)[which] / (y1 - y0)[which]
    # Each crossing switches the cover on or off from there to the right.
    steps, column, way = np.zeros((height, width + 1)), x.astype(int), np.sign(y1 - y0)[which] / _FINE
    np.add.at(steps, (line // _FINE, column), way * (1 - (x - column)))
    np.add.at(steps, (line // _FINE, column + 1), way * (x - column))
    return np.abs(steps.cumsum(axis=1)).clip(0, 1)
