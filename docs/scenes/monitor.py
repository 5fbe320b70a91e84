"""A 49″ 1000R monitor on a desk by a window, showing a sunset under glass."""

from typing import Any

import bpy
import numpy as np

from curved_screen_addon import api

from . import studio


def build() -> None:
    add_room()
    screen = api.add_screen(preset="G91F", thickness=0.016, shading="GLASS")
    screen.update({"bezel": 0.008, "chin": 0.02, "corner_radius": 0.004, "roughness": 0.05})
    screen.object.location.z = 0.3
    screen.picture = sunset(2048, 576)
    metal = studio.material("Stand", (0.5, 0.51, 0.55), roughness=0.35, metallic=1)
    block((0, 0.035, 0.15), (0.07, 0.03, 0.3), metal)
    block((0, -0.01, 0.005), (0.36, 0.2, 0.01), metal)
    block((0, -0.33, 0.005), (0.385, 0.125, 0.01), metal)
    plastic = studio.material("Keys", (0.05, 0.052, 0.06), roughness=0.4)
    key = block((-0.175, -0.378, 0.012), (0.0215, 0.0205, 0.006), plastic)
    for count, step in ((15, (0.025, 0, 0)), (5, (0, 0.024, 0))):
        array = key.modifiers.new("Keys", "ARRAY")
        array.count, array.use_relative_offset = count, False
        array.use_constant_offset, array.constant_offset_displace = True, step
    studio.camera((0.5, -1.9, 0.52), (0.03, -0.1, 0.23), lens=46)


def add_room() -> None:
    """A desk at a wall, lit by a window whose panes show in the glass."""
    studio.stage(size=2, floor=-0.75)
    block((0, -0.2, -0.02), (2.4, 1.1, 0.04), studio.material("Desk", (0.42, 0.27, 0.16), roughness=0.4))
    studio.box("Wall", (0, 0.6, 0.5), (12, 0.1, 5), studio.material("Wall", (0.3, 0.35, 0.42), roughness=0.9))
    for y in (-2.45, -1.75):
        for z in (0.1, 0.6):
            pane = studio.light((-1.7, y, z), (0, y + 1.5, z), 0.06, (0.9, 0.95, 1))
            pane.data.size = 0.44


def block(location: studio.Point, size: studio.Point, material: Any) -> Any:
    box = studio.box("Block", location, size, material)
    bevel = box.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments = min(size) / 3, 3
    return box


def sunset(width: int, height: int) -> Any:
    x, y = np.linspace(0, width / height, width), np.linspace(0, 1, height)[:, None]
    sky = ((1, 0.82, 0.45), (1, 0.5, 0.36), (0.7, 0.28, 0.55), (0.22, 0.17, 0.5))
    glow = np.hypot((x - 2.1) / 3.2, y - 0.55)
    pixels = np.stack([np.interp(glow, (0, 0.2, 0.42, 0.75), part) for part in zip(*sky, strict=True)], -1)

    def cover(depth: Any, color: Any) -> None:
        pixels[:] += (color - pixels) * np.clip(depth * height, 0, 1)[..., None]

    cover(0.12 - np.hypot(x - 2.1, y - 0.63), (1, 0.96, 0.8))
    random = np.random.default_rng(4)
    ridges = (
        (0.88, 0.42, 0.47),
        (0.62, 0.27, 0.5),
        (0.38, 0.18, 0.46),
        (0.19, 0.12, 0.35),
        (0.07, 0.06, 0.2),
    )
    for index, color in enumerate(ridges):
        ridge = 0.52 - 0.105 * index + 0.03 * (x - 2) ** 2
        for knots in (9, 19, 43, 101, 251):
            ridge += np.interp(x, np.linspace(0, x[-1], knots), random.normal(0, 0.4 / knots, knots))
        cover(ridge - y, color + np.clip(ridge - y, 0, 0.3)[..., None] * (0.5, 0.25, 0.25))
    image = bpy.data.images.new("Sunset", width, height)
    image.pixels.foreach_set(np.dstack([pixels, np.ones((height, width))]).astype(np.float32).ravel())
    image.pack()
    return image
