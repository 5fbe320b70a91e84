"""A few strokes in one wedge, and a six-fold kaleidoscope that makes a flower of them."""

from typing import Any

import numpy as np

from curved_screen_addon import api

from . import studio

_ALONG = np.linspace(0, 1, 60)


def draw(parent: Any, material: Any, reach: Any, degrees: Any, height: Any, radius: float) -> None:
    """A tube that tapers at both ends, in polar coordinates."""
    stroke = api.add_stroke(parent, radius=radius)
    stroke.data.materials.clear()
    stroke.data.materials.append(material)
    spline = stroke.data.splines.new("POLY")
    spline.points.add(len(_ALONG) - 1)
    angle = np.radians(90 - degrees)
    points = np.broadcast_arrays(reach * np.cos(angle), reach * np.sin(angle), height, 1)
    spline.points.foreach_set("co", np.column_stack(points).ravel())
    spline.points.foreach_set("radius", 0.25 + np.sin(np.pi * _ALONG) ** 0.7)


def build() -> None:
    mirror = api.add_sketch()
    mirror.group, mirror.order = "Cnv", 6
    parent, along, arch = mirror.parent, _ALONG, np.sin(np.pi * _ALONG)
    colours = {"Rose": (0.9, 0.06, 0.25), "Violet": (0.3, 0.08, 0.9), "Sky": (0.02, 0.45, 0.95)}
    rose, violet, sky = (studio.material(name, rgb, 0.3, glow=0.35) for name, rgb in colours.items())
    gold = studio.material("Gold", (1, 0.6, 0.15), 0.3, metallic=0.6, glow=0.25)
    for size in (1, 0.8, 0.6):
        draw(parent, sky, 0.45 + size * 0.85 * along, size * 24 * arch**1.3, 0.04 + 0.12 * along**2, 0.012)
        draw(parent, violet, 0.3 + size * 0.7 * along, 30 - size * 22 * arch, 0.07 + 0.2 * along**2, 0.012)
        draw(parent, rose, 0.08 + size * 0.52 * along, size * 28 * arch, 0.1 + 0.3 * along**1.5, 0.012)
    draw(parent, gold, 0.03 + 0.17 * along**2, 15 * along, 0.1 + 0.32 * along, 0.008)
    curl, shrink = 11 * along, (1 - along) ** 1.1 + 0.08
    draw(parent, gold, 1.16 - 0.2 * shrink * np.cos(curl), 21 - 9 * shrink * np.sin(curl), 0.04, 0.008)
    studio.stage(size=2.6)
    studio.camera((0, -3.3, 2.6), (0, -0.2, 0), lens=37)
