"""What a display shows on this frame, as one picture that needs no fitting."""

import math
from typing import cast

import bpy
import numpy as np
from bpy.types import Image

from ..blender.context import current, sure
from ..blender.evaluation import showing, shown_points
from ..blender.files import source_path
from ..blender.scratch import Scratch
from ..blender.shading import srgb_bytes, to_rec709
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.fit import video_color
from ..core.raster import Raster
from ..nodes.tracer import Graph, Socket
from ..picture.api import PictureSettings
from ..picture.display import Display
from ..picture.files import picture_size
from ..picture.generated import packed_image
from ..picture.picture import shown_frame
from .timeline import add_nodes

LONGEST_SIDE, MOST_TEXELS = 16_384, 4096 * 4096
_PROBES = np.array([(0.01, 0.02), (0.97, 0.04), (0.3, 0.99)])


def still_picture(screen: PictureSettings, display: Display, tint: Array) -> Image:
    """Returns the fitted picture, or the picture itself if it fills the display as it is."""
    image = cast(Image, display.image)
    size = picture_size(image)
    if not all(size):
        raise CurvedScreenError(f'The picture "{source_path(image)}" is missing or can\'t be read')
    is_plain = (
        image.source == "FILE" and image.depth == 24 and str(sure(image.colorspace_settings).name) == "sRGB"
    )
    if (
        is_plain
        and not display.mapping.is_turned
        and np.allclose(tint, 1)
        and np.allclose(screen.picture_uv(_PROBES), _PROBES, atol=1e-6)
    ):
        return image
    width, height = _texels(screen, display, size)
    grid = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    places = screen.picture_uv(np.stack(grid, axis=-1).reshape(-1, 2))
    in_file = np.column_stack(display.mapping.in_file(*np.nan_to_num(places).T))
    is_shown = ~np.isnan(places[:, :1])
    linear = _sampled(display, in_file, "Color") * is_shown
    if image.depth not in (24, 96) or screen.use_alpha:
        alpha = _sampled(display, in_file, "Alpha")[:, :1] * is_shown
        # The node has multiplied by alpha this many times.
        is_deep = bool(display.read("Deep Video"))
        times = {"STRAIGHT": 2 - is_deep, "PREMUL": 1 - is_deep}.get(image.alpha_mode, 0)
        linear /= alpha.clip(1e-6) ** times
        linear = np.multiply(
            video_color(linear, alpha) if is_deep else linear, 1 if screen.use_alpha else alpha
        )
    pixels = srgb_bytes(linear * tint.astype(np.float32) @ to_rec709().astype(np.float32))
    if screen.use_alpha:
        pixels = np.hstack([pixels, (alpha * 255 + 0.5).astype(np.uint8)])
    pixels = pixels.reshape(height, width, -1)
    return packed_image(f"{screen.object.name} Picture", Raster(pixels[::-1]).png())


def _texels(screen: PictureSettings, display: Display, size: tuple[int, int]) -> list[int]:
    """Returns a width and a height with one texel for each of the picture's own."""
    axes = display.mapping.axes(screen.picture_aspect)
    if display.mapping.stored[1] % 180:
        size = size[1], size[0]
    width, height = (
        max(float(texels * np.abs(axis.tiling) * axis.zoom * (axis.high - axis.low)), 1.0)
        for texels, axis in zip(size, axes, strict=True)
    )
    share = min(1, LONGEST_SIDE / max(width, height), math.sqrt(MOST_TEXELS / (width * height)))
    if screen.picture_turn % 180:
        width, height = height, width
    return [max(round(side * share), 1) for side in (width, height)]


def _sampled(display: Display, places: Array, output: str) -> Array:
    """Samples the picture with geometry nodes. They can read any frame of a video, which Python can't."""

    def sample(graph: Graph, points: Socket) -> Socket:
        frame = shown_frame(display, current().scene.frame_current)
        inputs = {"Image": display.image, "Vector": graph.add("GeometryNodeInputPosition"), "Frame": frame}
        texture = graph.node("GeometryNodeImageTexture", inputs, interpolation="Closest", extension="EXTEND")
        return graph.move(points, texture[output])

    with Scratch() as scratch:
        mesh = scratch.add(bpy.data.meshes.new("Samples"))
        obj = scratch.add(bpy.data.objects.new("Samples", mesh))
        mesh.vertices.add(len(places))
        mesh.vertices.foreach_set("co", np.pad(places.astype(np.float32), ((0, 0), (0, 1))).ravel())
        add_nodes(scratch, {obj: 0}, sample)
        colors = shown_points(obj, scratch.enter_context(showing([obj])))
    # The nodes leave a float copy of the pixels on the image.
    if not (image := sure(display.image)).is_dirty:
        image.buffers_free()
    return colors
