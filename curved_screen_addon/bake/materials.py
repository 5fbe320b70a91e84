"""Gives baked objects their own copies of our materials, with a second output in glTF's terms."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Node, Object

from ..blender.context import current, sure
from ..blender.evaluation import forget_us, showing, shown_points
from ..blender.hierarchy import HELPER
from ..blender.meshes import integers, items_of, mesh_of, read, store, vectors
from ..blender.pointers import pointers
from ..blender.scratch import Scratch, copy_of
from ..blender.shading import nodes_in, srgb_bytes, to_rec709, works_in_rec709
from ..core.arrays import Array
from ..core.fit import video_color
from ..core.tilt.brushes import GLOW, LIT
from ..mirror.hue import HUE, TAKES_HUE
from ..nodes.gltf_output import show_to_exporter, unlit, with_alpha
from ..nodes.tracer import Graph, Socket
from ..picture.api import PictureSettings
from ..picture.display import Display, display_in, find_display
from ..picture.files import picture_size
from ..picture.generated import packed_image
from ..picture.material import BODY
from ..picture.picture import shown_frame
from ..picture.raster import Raster
from ..screen.groups.screen_mesh import FORMAT, display_uv_map
from ..screen.model import is_screen
from ..tilt.groups import MESH_ACROSS, MESH_COLOR, MESH_GLOW
from ..tilt.materials import STROKE_MATERIALS
from .animation import baked_copy
from .geometry import corner_colors, corner_slots
from .shapes import SampledShape
from .timeline import add_nodes

_EDGE_UV, _EXPORT_COLOR = "Edge", "Export Color"
_FRAME = "For glTF"
LONGEST_SIDE, MOST_TEXELS = 16_384, 4096 * 4096
_PROBES = np.array([(0.01, 0.02), (0.97, 0.04), (0.3, 0.99)])


def is_turning(obj: Object) -> bool:
    """Whether the colour of one of its materials passes through Hue Shift."""
    materials = filter(None, (slot.material for slot in obj.material_slots))
    nodes = (node for each in materials if each.get(TAKES_HUE) for node in nodes_in(each.node_tree))
    return any(getattr(node, "attribute_name", "") == HUE for node in nodes)


def _gltf_frames(material: Material) -> list[Node]:
    return [node for node in material.node_tree.nodes if node.label == _FRAME] if material.node_tree else []


def as_principled(original: Material) -> Material:
    """Returns one of our baked materials as a Principled BSDF, which is all that FBX, OBJ and USD read."""
    if not _gltf_frames(original):
        return original
    material = copy_of(original)
    tree = sure(material.node_tree)
    # A bake of a bake has several such frames, and the exporter's output is in the last.
    frame = _gltf_frames(material)[-1]
    kept = [node for node in tree.nodes if node.parent == frame]
    for node in [node for node in tree.nodes if node not in kept and node.type != "FRAME"]:
        tree.nodes.remove(node)
    nodes = {node.type: node for node in kept}
    if "BSDF_PRINCIPLED" not in nodes:
        graph, source = Graph(tree), nodes.get("VERTEX_COLOR") or nodes.get("TEX_IMAGE")
        color = Socket(graph, source.outputs[0]) if source else nodes["EMISSION"].inputs[0].default_value[:]  # type: ignore[attr-defined]
        inputs = {"Base Color": color, "Emission Color": color, "Emission Strength": 1, "Roughness": 1}
        if "BSDF_TRANSPARENT" in nodes:
            alpha: Any = nodes["OUTPUT_MATERIAL"].inputs[0].links[0].from_node.inputs[0]  # type: ignore[index, union-attr]
            links = alpha.links
            inputs["Alpha"] = Socket(graph, links[0].from_socket) if links else alpha.default_value
        shader = graph.add("ShaderNodeBsdfPrincipled", inputs)
        for node in [node for node in kept if node.type == "OUTPUT_MATERIAL"]:
            tree.nodes.remove(node)
        graph.node("ShaderNodeOutputMaterial", {0: shader})
    return material


class _ConvertedScreen(PictureSettings):
    """What Blender's Convert leaves of a screen: its material, and its aspect on the vertices."""

    converted: Object

    def __init__(self, obj: Object) -> None:
        self.converted = obj

    @property
    def object(self) -> Object:
        return self.converted

    @property
    def picture_aspect(self) -> float:
        return float(vectors(items_of(mesh_of(self.object), FORMAT), "vector")[:, 0].max())

    def unfolded(self, uv: Array) -> Array:
        return uv


def is_converted_screen(obj: Object) -> bool:
    """Whether it has a screen's mesh and live material, which an exporter can't read, but is no screen."""
    if not isinstance(obj.data, Mesh) or FORMAT not in obj.data.attributes or is_screen(obj):
        return False
    return bool((display := find_display(obj)) and not _gltf_frames(display.material))


def assign_display_materials(shapes: Mapping[Object, SampledShape], *, in_place: bool = False) -> None:
    """Gives each screen's shape copies of our materials. `in_place` changes those that it alone has."""
    screens = [obj for obj in bpy.data.objects if is_screen(obj) and not obj.get(HELPER)]
    views = [PictureSettings(each) for each in screens if each in shapes]
    for screen in (*views, *map(_ConvertedScreen, filter(is_converted_screen, shapes))):
        source, shape = screen.object, shapes[screen.object]
        materials = sure(shape.own).materials
        uv_map = display_uv_map(cast(Mesh, shape.data))
        shared = {slot.material for obj in screens if obj != source for slot in obj.material_slots}
        own = {
            each: each if in_place and each not in shared and not each.library else baked_copy(each)
            for each in dict.fromkeys(materials)
            if each and (display_in(each) or BODY.describes(each))
        }
        for material in own.values():
            for pointer in pointers(material):
                if isinstance(pointer.target, Material) and pointer.target in own:
                    pointer.owner.id = own[pointer.target]
            _add_gltf_output(screen, material, uv_map)
        for mesh in (each for each in (shape.data, *shape.frame_meshes) if isinstance(each, Mesh)):
            for index, old in enumerate(mesh.materials[:]):
                if old in own:
                    mesh.materials[index] = own[old]
        materials[:] = [own.get(each, each) if each else None for each in materials]


def _add_gltf_output(screen: PictureSettings, material: Material, uv_map: str) -> None:
    """Adds the output to a copy of a screen's material. A missing picture is left out: it may come back."""
    if not find_display(screen.object):
        return
    if display := display_in(material):
        if not display.image or all(picture_size(display.image)):
            _add_display_output(screen, display, uv_map)
    elif BODY.describes(material) and (screen.opacity < 1 or screen.use_alpha):
        graph = Graph(material.node_tree)
        with graph.frame(_FRAME):
            color, alpha = (
                np.array(material.diffuse_color).tolist(),
                0.0 if screen.use_alpha else screen.opacity,
            )
            inputs = {"Base Color": tuple(color), "Alpha": alpha}
            show_to_exporter(graph, graph.add("ShaderNodeBsdfPrincipled", inputs))
        material.use_backface_culling = True


def _add_display_output(screen: PictureSettings, display: Display, uv_map: str) -> None:
    """Shows the exporter one still picture, which is unlit, lit, or glows."""
    is_lit = screen.shading == "STANDARD"
    brightness = 1.0 if is_lit else screen.brightness
    tint = np.array(screen.color[:3]) * min(brightness, 1)
    image = _still_picture(screen, display, tint) if display.image else None
    graph = Graph(display.material.node_tree)
    with graph.frame(_FRAME):
        place = {"Vector": graph.add("ShaderNodeUVMap", uv_map=uv_map)}
        texture = graph.node("ShaderNodeTexImage", place, image=image, extension="EXTEND") if image else None
        color = texture["Color"] if texture else (*(tint @ to_rec709()).clip(0, 1).tolist(), 1.0)
        # The exporter drops an unlit picture whose alpha is a plain number.
        is_clear = screen.use_alpha or screen.opacity < 1
        alpha = texture["Alpha"] * screen.opacity if texture and is_clear else screen.opacity
        if is_lit:
            inputs = {"Base Color": color, "Metallic": screen.metallic, "Roughness": screen.roughness}
            shader = graph.add("ShaderNodeBsdfPrincipled", {**inputs, "Alpha": alpha})
        elif brightness > 1 or screen.shading == "GLASS":
            matt = {"Specular IOR Level": 0.0, "Roughness": 1.0}
            pane = {"Roughness": screen.roughness} if screen.shading == "GLASS" else matt
            glow = {"Emission Color": color, "Emission Strength": max(brightness, 1)}
            inputs = {"Base Color": (0, 0, 0, 1), "Alpha": alpha, **pane, **glow}
            shader = graph.add("ShaderNodeBsdfPrincipled", inputs)
        else:
            shader = unlit(graph, color)
            if isinstance(alpha, Socket) or alpha < 1:
                shader = with_alpha(graph, shader, alpha)
        show_to_exporter(graph, shader)
    if texture and not screen.video_length:
        # Solid view shows the active picture, and this one is fitted.
        graph.tree.nodes.active = texture.node


def assign_stroke_materials(objects: Iterable[Object]) -> None:
    """Gives a baked sketch materials of its own. A glow's soft edge becomes a texture."""
    own = cache(_stroke_material)
    for obj in (obj for obj in objects if isinstance(obj.data, Mesh) and MESH_COLOR in obj.data.attributes):
        shadings = {
            index: kind
            for index, slot in enumerate(obj.material_slots)
            for kind, spec in STROKE_MATERIALS.items()
            if spec.describes(slot.material)
        }
        if not shadings:
            continue
        layer = _add_stroke_data(mesh_of(obj), [index for index, kind in shadings.items() if kind == GLOW])
        for index, shading in shadings.items():
            obj.material_slots[index].material = own(obj.material_slots[index].material, layer, shading)


def _stroke_material(shared: Material, layer: str, shading: int) -> Material:
    material, takes_hue = baked_copy(shared), shared.get(TAKES_HUE)
    forget_us(material)
    if takes_hue:
        material[TAKES_HUE] = takes_hue
    graph = Graph(material.node_tree)
    with graph.frame(_FRAME):
        color = graph.add("ShaderNodeVertexColor", layer_name=layer)
        lit = {"Base Color": color, "Roughness": 0.6, "Specular IOR Level": 0.2}
        if shading == GLOW:
            place = {"Vector": graph.add("ShaderNodeUVMap", uv_map=_EDGE_UV)}
            edge = graph.node("ShaderNodeTexImage", place, image=_soft_edge(), extension="EXTEND")
            # The exporter looks for the alpha's picture in the colour.
            color = graph.add(
                "ShaderNodeMix", {0: 1, 1: edge["Color"], 2: color}, data_type="RGBA", blend_type="MULTIPLY"
            )
            shader = with_alpha(graph, unlit(graph, color), edge["Alpha"])
        else:
            shader = graph.add("ShaderNodeBsdfPrincipled", lit) if shading == LIT else unlit(graph, color)
        show_to_exporter(graph, shader)
    return material


def _add_stroke_data(mesh: Mesh, glowing_slots: list[int]) -> str:
    """Adds what glTF needs, and returns the name of the colours for it.

    It has no way to add light. So a glow gets its hue at full brightness, and its own brightness as its opacity.
    """
    if works_in_rec709() and not glowing_slots:
        return MESH_COLOR
    if _EXPORT_COLOR in mesh.attributes:
        return _EXPORT_COLOR
    vertices, colors = integers(mesh.loops, "vertex_index"), corner_colors(mesh, MESH_COLOR)
    colors[:, :3] = (colors[:, :3] @ to_rec709()).clip(0)
    if glowing_slots:
        glows, brightness = np.isin(corner_slots(mesh), glowing_slots), colors[:, :3].max(axis=1)
        colors[glows, :3] /= brightness[glows, None].clip(1e-6)
        if MESH_GLOW in mesh.attributes:
            brightness *= 1 + read(items_of(mesh, MESH_GLOW), "value")[vertices]
        has_edge = MESH_ACROSS in mesh.attributes
        across = read(items_of(mesh, MESH_ACROSS), "value")[vertices] if has_edge else np.zeros(len(vertices))
        # The texture's rows go by the square root, so that dim glows have enough of them.
        places = np.c_[(across + 1) / 2, np.sqrt(brightness.clip(0, 1))]
        sure(mesh.uv_layers.new(name=_EDGE_UV)).uv.foreach_set("vector", places.astype(np.float32).ravel())
    store(mesh, _EXPORT_COLOR, "FLOAT_COLOR", "CORNER", colors)
    return _EXPORT_COLOR


def _soft_edge() -> Image:
    """Makes a white picture whose alpha is the glow's falloff across, and its brightness upward."""
    pixels = np.full((64, 64, 4), 255, np.uint8)
    falloff, brightness = 2 * (1 - np.abs(np.linspace(-1, 1, 64))) ** 3, np.linspace(1, 0, 64) ** 2
    pixels[..., 3] = 255 * np.outer(brightness, falloff).clip(0, 1)
    return packed_image("Soft Edge", Raster(pixels).png())


def _still_picture(screen: PictureSettings, display: Display, tint: Array) -> Image:
    """Returns the fitted picture, or the picture itself if it fills the display as it is."""
    image = cast(Image, display.image)
    size = picture_size(image)
    is_srgb = image.depth == 24 and str(sure(image.colorspace_settings).name) == "sRGB"
    is_unmoved = not display.mapping.is_turned and np.allclose(screen.picture_uv(_PROBES), _PROBES, atol=1e-6)
    if image.source == "FILE" and is_srgb and is_unmoved and np.allclose(tint, 1):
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
        straight = video_color(linear, alpha) if is_deep else linear
        linear = np.multiply(straight, 1 if screen.use_alpha else alpha)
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
        inputs = {"Image": display.image, "Vector": graph.position(), "Frame": frame}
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
