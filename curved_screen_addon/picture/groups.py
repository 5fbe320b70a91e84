"""The two shader groups of a display's material: one in front of its image node, and one behind.

Blender's glTF exporter walks every path through a material, and each value that is read twice doubles those.
So u and v travel as one vector, and are read as seldom as can be.
"""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from ..core.arrays import Value
from ..core.fit import FITS, Axis, Mapping, behind_gaps, equirectangular, real_pixel, video_color
from ..nodes.socket_spec import Choice, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec, clamped_input
from ..screen.groups.inputs import Read
from ..screen.groups.screen_mesh import FORMAT, HAS_SPARE_UV_MAP, LAYOUT, SPARE_UV_MAP, UV_MAP

MOST_TILES, LARGEST_GAP = 10_000, 0.9
CROP = ("Crop Left", "Crop Bottom", "Crop Right", "Crop Top")
TILING, OFFSET = ("Tiling X", "Tiling Y"), ("Offset X", "Offset Y")
SIZE = ("Picture Width", "Picture Height")
STORED, WHOLE = ("Stored Flip", "Stored Turn"), ("Whole X", "Whole Y")
_WHITE, _UPPER_LEFT = (1.0, 1.0, 1.0, 1.0), (0.0, 1.0, 0.0)
_FITS = (
    Choice("FIT", "Fit", "Show the whole picture, with black bars where its shape differs", FITS["FIT"]),
    Choice("FILL", "Fill", "Cover the display, and cut off what is left over", FITS["FILL"]),
    Choice(
        "STRETCH", "Stretch", "Cover the display with the whole picture, whatever its shape", FITS["STRETCH"]
    ),
)
_SHADINGS = (
    Choice("UNLIT", "Unlit", "The picture glows, whatever the light"),
    Choice("STANDARD", "Lit", "The picture is lit like a print"),
    # On the far side of Unlit, so that keyframes fade from that to either of the others.
    Choice("GLASS", "Glass", "The picture glows under the room's reflections", -1),
)
_PROJECTIONS = (
    Choice("DOME_MASTER", "Dome Master", "A square fisheye picture, with the zenith in its middle"),
    Choice("EQUIRECTANGULAR", "Equirectangular", "A 360° panorama, twice as wide as it is high"),
)
_TURNS = tuple(Choice(str(turn), f"{turn}°", "Clockwise", turn) for turn in (0, 90, 180, 270))


def mapping(read: Read) -> Mapping:
    """Builds the mapping from the Fit group's inputs, which `read` gives by name."""
    size, crop, tiling, offset, stored = (
        tuple(map(read, names)) for names in (SIZE, CROP, TILING, OFFSET, STORED)
    )
    fit = read("Fit") + (FITS["FILL"] - read("Fit")) * read("Always Fill")
    return Mapping._make([fit, size, crop, tiling, offset, read("Turn"), read("Pixel Aspect"), stored])


def part_of_whole(resolution: Sequence[Value], read: Read) -> list[Value]:
    """Returns the share that a wall has, each way, of a pixel map that was drawn for more pixels than it has now."""
    return [
        1 + np.sign(read(name)) * (pixels / np.maximum(read(name), 1) - 1)
        for name, pixels in zip(WHOLE, resolution, strict=True)
    ]


def _mixed(first: Value, second: Value, share: Value) -> Socket:
    return cast(Socket, first * (1 - share) + second * share)


def _attribute(graph: Graph, name: str) -> Socket:
    """Reads an attribute of the screen's mesh. One that it lacks is 0."""
    return graph.node("ShaderNodeAttribute", attribute_name=name)["Vector"]


def _turned_back(uv: Socket, degrees: Value) -> Socket:
    inputs = {"Vector": uv, "Center": (0.5, 0.5, 0.0), "Angle": degrees * (math.pi / 180)}
    return uv.graph.add("ShaderNodeVectorRotate", inputs, rotation_type="Z_AXIS")


def _build_fit(graph: Graph) -> dict[str, Value]:
    def pair(u: Value, v: Value) -> Socket:
        return graph.vector((u, v, 0.0))

    with graph.frame("Real pixels"):
        aspect, *resolution = _attribute(graph, FORMAT)
        plain, spare = graph.add("ShaderNodeUVMap", uv_map=UV_MAP), _attribute(graph, SPARE_UV_MAP)
        uv, shown = _mixed(plain, spare, _attribute(graph, HAS_SPARE_UV_MAP)), graph.input("Show Pixels")
        centre, lit = real_pixel(uv, pair(*resolution), clamped_input(graph, FIT.socket_spec("Pixel Gap")))
        across, up, _ = 1 + (lit - 1) * shown
        uv, light = _mixed(uv, centre, shown), across * up
    with graph.frame("Behind a rig's bezels, or all round a dome"):
        before, gaps, aperture = _attribute(graph, LAYOUT)
        is_behind, is_panorama = graph.input("Behind Bezels"), graph.input("Projection") * np.sign(aperture)
        plane = behind_gaps(uv, pair(before * is_behind, 0.0), pair(gaps * is_behind, 0.0))
        right, front, _ = outward = (uv - 0.5) * (1.0, -1.0, 0.0)
        panorama = equirectangular(right, front, graph.vector_math("LENGTH", outward), aperture)
        uv = _mixed(plane, pair(*panorama), is_panorama)
    with graph.frame("Fit"):
        fitted = mapping(graph.input)
        axes = Axis(*map(pair, *fitted.axes(_mixed(aspect / (1 - gaps * is_behind), 2.0, is_panorama))))
    with graph.frame("Place"):
        uv = (uv - _UPPER_LEFT) * pair(*part_of_whole(resolution, graph.input)) + _UPPER_LEFT
        inside, beyond = axes.place(_turned_back(uv, fitted.turn))
        # Half a texel in, so that nothing from beyond the crop is blended in. Blender's x / 0 is 0.
        margin = 0.5 / pair(*fitted.size)
        inside = np.minimum(np.maximum(inside, axes.low + margin), axes.high - margin)
        flip, turn = fitted.stored
        in_file = _turned_back(cast(Socket, inside), turn) * pair(1 - 2 * flip, 1.0) + pair(flip, 0.0)
        on_bar = graph.vector_math("DOT_PRODUCT", np.maximum(beyond, 0), (1.0, 1.0, 0.0))
        return {"Vector": in_file, "Mask": light * (1 - np.sign(on_bar))}


def _build_shading(graph: Graph) -> dict[str, Socket]:
    def power(color: Value, exponent: Value) -> Socket:
        # Vector Math has no Power before Blender 4.5. Here it only makes a vector of the colour.
        return graph.vector_math("ADD", graph.add("ShaderNodeGamma", {0: color, 1: exponent}))

    read = graph.input
    with graph.frame("Colour"):
        alpha = 1 + (read("Alpha") - 1) * read("Use Picture")
        picture = video_color(read("Picture"), alpha, read("Deep Video"), power)
        picture *= _mixed(alpha, 1.0, read("Use Alpha"))
        tinted = (1 + (picture - 1) * read("Use Picture")) * read("Color")
        is_dark = graph.node("ShaderNodeNewGeometry")["Backfacing"] * (1 - read("Both Sides"))
        color = tinted * (read("Mask") * (1 - is_dark))
    with graph.frame("Unlit, Lit or Glass"):
        unlit = graph.add("ShaderNodeEmission", {"Color": color, "Strength": read("Brightness")})
        # The glTF exporter reads the first Principled BSDF, and black under the glow is right for it.
        pane = {"Base Color": (0.0, 0.0, 0.0, 1.0), "Roughness": read("Roughness")}
        reflection = graph.add("ShaderNodeBsdfPrincipled", pane)
        glass = graph.add("ShaderNodeMixShader", {0: -read("Standard"), 2: reflection})
        surface = {"Base Color": color, "Metallic": read("Metallic"), "Roughness": read("Roughness")}
        standard = graph.add("ShaderNodeBsdfPrincipled", surface)
        shader = graph.add("ShaderNodeMixShader", {0: read("Standard"), 1: unlit, 2: standard})
        shader = graph.add("ShaderNodeAddShader", {0: shader, 1: glass})
    with graph.frame("What shows through"):
        cover = read("Opacity") * (1 + (alpha * np.minimum(read("Mask"), 1) - 1) * read("Use Alpha"))
        clear = graph.add("ShaderNodeBsdfTransparent")
        return {"Shader": graph.add("ShaderNodeMixShader", {0: cover, 1: clear, 2: shader})}


def _share(name: str, default: float, description: str, high: float = 1) -> SocketSpec:
    return SocketSpec(name, "Float", default, description, 0, high, "FACTOR")


def _menu(name: str, default: str, description: str, choices: tuple[Choice, ...]) -> SocketSpec:
    """Declares a choice that is stored as its number. Before Blender 5, shaders have no menus."""
    spec = SocketSpec(name, "Float", default, description, choices=choices)
    return spec._replace(low=min(spec.numbers.values()), high=max(spec.numbers.values()))


def _known(name: str, default: float, description: str, high: float = math.inf) -> SocketSpec:
    return SocketSpec(name, "Float", default, description, 0, high, panel="From the File")


def _flag(name: str, description: str) -> SocketSpec:
    return SocketSpec(name, "Flag", False, description, 0, 1, "FACTOR")


FIT = TreeSpec(
    name="Curved Screen Fit",
    version=5,
    description="Fits, crops and tiles a picture on a screen",
    inputs=(
        _menu("Fit", "FIT", "How the picture meets the display", _FITS),
        *(SocketSpec(name, "Float", 0, "In pixels. 0 is the shape of the display", 0) for name in SIZE),
        *(
            _share(name, default, "Edge of the part that is shown, from the picture's lower left")
            for name, default in zip(CROP, (0, 0, 1, 1), strict=True)
        ),
        *(
            SocketSpec(name, "Float", 1, "How often the picture repeats", -MOST_TILES, MOST_TILES)
            for name in TILING
        ),
        *(SocketSpec(name, "Float", 0, "Scrolls the picture. 1 is a whole tile") for name in OFFSET),
        _flag("Show Pixels", "Show the picture at the screen's own resolution, with gaps between the pixels"),
        _share("Pixel Gap", 0.15, "The dark share of the way from one pixel to the next", LARGEST_GAP),
        _menu("Turn", "0", "Turns the picture clockwise, as for a monitor on its side", _TURNS),
        _known("Pixel Aspect", 1, "Width over height of the picture's own pixels"),
        _known(STORED[0], 0, "1 if the file holds its picture mirrored"),
        _known(STORED[1], 0, "The clockwise degrees that set the file's picture upright"),
        _known("Always Fill", 0, "1 for a test picture of a screen whose size is animated"),
        *(_known(name, 0, "The pixels that an animated wall's map was drawn for") for name in WHOLE),
        _flag("Behind Bezels", "The picture runs on behind bezels and gaps, as a view through windows does"),
        _menu("Projection", "DOME_MASTER", "How a dome's picture was made", _PROJECTIONS),
    ),
    build=_build_fit,
    outputs=(SocketSpec("Vector", "Vector"), SocketSpec("Mask")),
    is_modifier=False,
    kind="ShaderNodeTree",
)

SHADING = TreeSpec(
    name="Curved Screen Shading",
    version=4,
    description="Shows a picture on a screen: glowing, lit or under glass",
    inputs=(
        SocketSpec("Picture", "Color", _WHITE),
        _share("Alpha", 1, "The picture's own"),
        SocketSpec("Mask", "Float", 1, "0 on the bars beside the picture and between pixels"),
        _share("Use Picture", 0, "0 shows the colour alone"),
        SocketSpec("Color", "Color", _WHITE, "Tints the picture. White leaves it as it is"),
        _menu("Standard", "UNLIT", "How the picture answers light", _SHADINGS)._replace(label="Shading"),
        SocketSpec(
            "Brightness", "Float", 1, "How strongly the display glows. 1 keeps the picture's values", 0, 1e6
        ),
        _share("Metallic", 0, "How much the display reflects like a metal"),
        _share("Roughness", 0.4, "How blurred the display's reflections are. 0 is gloss, and 0.5 is matt"),
        _share("Opacity", 1, "Under 1, the scene shows through the screen"),
        _flag("Use Alpha", "The scene shows through where the picture is transparent, and beside it"),
        _known("Deep Video", 0, "1 for a video of more than 8 bits", 1),
        _flag("Both Sides", "The picture shows through to the back, as on a projection screen"),
    ),
    build=_build_shading,
    outputs=(SocketSpec("Shader", "Shader"),),
    is_modifier=False,
    kind="ShaderNodeTree",
)
