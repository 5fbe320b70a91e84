"""A display's material in the terms that glTF has: one still picture, unlit or lit."""

import math
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.raster import Canvas
from ..host.evaluation import shown_points
from ..host.paths import source_path
from ..host.versions.shading import node_tree_of
from ..nodes.tracer import Graph
from ..picture.display import Display
from ..picture.files import picture_size
from ..picture.generated import packed_image
from ..picture.picture import shown_frame
from .geometry import new_object

LONGEST_SIDE, MOST_TEXELS = 16_384, 4096 * 4096


def plain_material(display: Display, aspect: float, collection: Any, cleanup: ExitStack) -> Any:
    material: Any = bpy.data.materials.new("Display")
    cleanup.callback(bpy.data.materials.remove, material)
    material.use_backface_culling = True
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph, color = Graph(tree), tuple(min(part, 1) for part in display.read("Color"))
    source: Any = color
    if display.image:
        image = _fitted_image(display, aspect, collection, cleanup)
        source = graph.add("ShaderNodeTexImage", image=image, extension="EXTEND")
    if display.read("Standard") > 0.5:
        surface = {"Base Color": source, **{name: display.read(name) for name in ("Metallic", "Roughness")}}
        shader = graph.add("ShaderNodeBsdfPrincipled", surface)
    else:
        # The exporter writes a Background as KHR_materials_unlit.
        shader = graph.add("ShaderNodeBackground", {"Color": source})
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    return material


def _fitted_image(display: Display, aspect: float, collection: Any, cleanup: ExitStack) -> Any:
    """The picture itself if it fills the display as it is. Otherwise what the display shows on this frame."""
    image, axes, tint = display.image, display.mapping.axes(aspect), tuple(display.read("Color"))[:3]
    size = picture_size(image)
    if not all(size):
        raise CurvedScreenError(f'The picture "{source_path(image)}" is missing or can\'t be read')
    is_plain = image.source == "FILE" and image.depth == 24 and image.colorspace_settings.name == "sRGB"
    if is_plain and tint == (1, 1, 1) and all(axis.is_identity for axis in axes):
        return image
    width, height = (
        max(texels * abs(axis.tiling) * axis.zoom * (axis.high - axis.low), 1)
        for texels, axis in zip(size, axes, strict=True)
    )
    share = min(1, LONGEST_SIDE / max(width, height), math.sqrt(MOST_TEXELS / (width * height)))
    (u, beside), (v, above) = (
        axis.place((np.arange(count) + 0.5) / count)
        for axis, count in zip(axes, (max(round(side * share), 1) for side in (width, height)), strict=True)
    )
    linear = (_sampled(display, u, v, collection) * np.array(tint, np.float32)).clip(0, 1)
    linear[above > 0] = linear[:, beside > 0] = 0
    srgb = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    fitted = packed_image(
        f"{collection.name} Picture", Canvas((srgb[::-1] * 255 + 0.5).astype(np.uint8)).png()
    )
    cleanup.callback(bpy.data.images.remove, fitted)
    return fitted


def _sampled(display: Display, u: Array, v: Array, collection: Any) -> Array:
    """Linear colours on a grid. Geometry nodes can read any frame of a video, which Python can't."""
    context: Any = bpy.context
    tree: Any = bpy.data.node_groups.new("Sample", "GeometryNodeTree")
    mesh = bpy.data.meshes.new("Samples")
    obj = new_object("Samples", mesh, collection)
    try:
        places = np.zeros((len(v), len(u), 3), np.float32)
        places[..., 0], places[..., 1] = u, v[:, None]
        mesh.vertices.add(len(u) * len(v))
        mesh.vertices.foreach_set("co", places.ravel())
        for direction in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
        graph, frame = Graph(tree), shown_frame(display, context.scene.frame_current)
        inputs = {"Image": display.image, "Vector": graph.add("GeometryNodeInputPosition"), "Frame": frame}
        texture = graph.node("GeometryNodeImageTexture", inputs, interpolation="Closest", extension="EXTEND")
        color = graph.vector_math("MULTIPLY", texture["Color"], texture["Alpha"])
        moved = graph.add("GeometryNodeSetPosition", {0: graph.add("NodeGroupInput"), "Position": color})
        graph.node("NodeGroupOutput", {0: moved})
        obj.modifiers.new("Sample", "NODES").node_group = tree
        return shown_points(obj, context.evaluated_depsgraph_get()).reshape(places.shape)
    finally:
        bpy.data.batch_remove([obj, mesh, tree])
        # The nodes leave a float copy of the pixels on the image.
        if not display.image.is_dirty:
            display.image.buffers_free()
