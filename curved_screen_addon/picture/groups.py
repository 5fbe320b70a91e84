"""The two shader groups of a display's material: one in front of its image node, and one behind."""

from typing import Any

import numpy as np

from ..core.fit import FITS, Mapping, real_pixel
from ..nodes.port import Port
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec, clamped_input
from ..screen.groups.screen_mesh import FORMAT, UV_MAP

MOST_TILES, LARGEST_GAP = 10_000, 0.9
CROP = ("Crop Left", "Crop Bottom", "Crop Right", "Crop Top")
TILING, OFFSET = ("Tiling X", "Tiling Y"), ("Offset X", "Offset Y")
SIZE = ("Picture Width", "Picture Height")
_WHITE = (1.0, 1.0, 1.0, 1.0)


def mapping(read: Any) -> Mapping:
    """`read` gives an input of the Fit group by its name."""
    groups: Any = (tuple(map(read, names)) for names in (SIZE, CROP, TILING, OFFSET))
    return Mapping(read("Fit"), *groups)


def _build_fit(graph: Graph) -> dict[str, Socket]:
    with graph.frame("Real pixels"):
        aspect, *resolution = graph.node("ShaderNodeAttribute", attribute_name=FORMAT)["Vector"]
        u, v, _ = graph.add("ShaderNodeUVMap", uv_map=UV_MAP)
        shown, gap = graph.input("Show Pixels"), clamped_input(graph, FIT.port("Pixel Gap"))
        light: Any = 1.0
        uv = []
        for along, pixels in zip((u, v), resolution, strict=True):
            centre, lit = real_pixel(along, pixels, gap)
            uv.append(along + (centre - along) * shown)
            light *= 1 + (lit - 1) * shown
    with graph.frame("Fit"):
        fitted = mapping(graph.input)
        axes = fitted.axes(aspect)
    with graph.frame("Place"):
        place = []
        for axis, along, texels in zip(axes, uv, fitted.size, strict=True):
            inside, beyond = axis.place(along)
            # Half a texel in, so that nothing from beyond the crop is blended in. Blender's x / 0 is 0.
            margin = 0.5 / texels
            place.append(np.clip(inside, axis.low + margin, axis.high - margin))
            light *= 1 - np.maximum(np.sign(beyond), 0)
        return {"Vector": graph.vector(place), "Mask": light}


def _build_shading(graph: Graph) -> dict[str, Socket]:
    read = graph.input
    with graph.frame("Colour"):
        picture = graph.vector_math("MULTIPLY", read("Picture"), read("Alpha"))
        tinted = (1 + (picture - 1) * read("Use Picture")) * read("Color")
        color = tinted * (read("Mask") * (1 - graph.node("ShaderNodeNewGeometry")["Backfacing"]))
    with graph.frame("Unlit or Standard"):
        unlit = graph.add("ShaderNodeEmission", {"Color": color, "Strength": read("Brightness")})
        surface = {"Base Color": color, "Metallic": read("Metallic"), "Roughness": read("Roughness")}
        standard = graph.add("ShaderNodeBsdfPrincipled", surface)
        return {"Shader": graph.add("ShaderNodeMixShader", {0: read("Standard"), 1: unlit, 2: standard})}


def _share(name: str, default: float, description: str, high: float = 1) -> Port:
    return Port(name, "Float", default, description, 0, high, "FACTOR")


FIT = TreeSpec(
    name="Curved Screen Fit",
    version=1,
    description="Fits, crops and tiles a picture on a screen",
    inputs=(
        Port(
            "Fit", "Float", FITS["FIT"], "1 shows the whole picture, −1 fills the display, 0 stretches", -1, 1
        ),
        *(Port(name, "Float", 0, "In pixels. 0 is the shape of the display", 0) for name in SIZE),
        *(
            _share(name, default, "Edge of the part that is shown, from the picture's lower left")
            for name, default in zip(CROP, (0, 0, 1, 1), strict=True)
        ),
        *(
            Port(name, "Float", 1, "How often the picture repeats", -MOST_TILES, MOST_TILES)
            for name in TILING
        ),
        *(Port(name, "Float", 0, "Scrolls the picture. 1 is a whole tile") for name in OFFSET),
        _share("Show Pixels", 0, "1 shows the picture at the screen's own resolution"),
        _share("Pixel Gap", 0.15, "The dark share of the way from one pixel to the next", LARGEST_GAP),
    ),
    build=_build_fit,
    outputs=(Port("Vector", "Vector"), Port("Mask")),
    is_modifier=False,
    kind="ShaderNodeTree",
)

SHADING = TreeSpec(
    name="Curved Screen Shading",
    version=1,
    description="Shows a picture on the front of a screen, glowing or lit",
    inputs=(
        Port("Picture", "Color", _WHITE),
        _share("Alpha", 1, "Where the picture is transparent, the display is black"),
        Port("Mask", "Float", 1, "0 on the bars beside the picture and between pixels"),
        _share("Use Picture", 0, "0 shows the colour alone"),
        Port("Color", "Color", _WHITE, "Tints the picture. White leaves it as it is"),
        _share("Standard", 0, "0 is Unlit, 1 is Standard"),
        Port(
            "Brightness", "Float", 1, "How strongly the display glows. 1 keeps the picture's values", 0, 1e6
        ),
        _share("Metallic", 0, "How much the display reflects like a metal"),
        _share("Roughness", 0.4, "How blurred the display's reflections are"),
    ),
    build=_build_shading,
    outputs=(Port("Shader", "Shader"),),
    is_modifier=False,
    kind="ShaderNodeTree",
)
