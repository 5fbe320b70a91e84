"""Three monitors in a rig, with one picture that runs on behind their bezels."""

from math import radians
from pathlib import Path

from curved_screen_addon import api

from . import studio
from .monitor import add_room, block, sunset


def build() -> None:
    add_room()
    screen = api.add_screen(preset="VG27VQ3B", thickness=0.014, shading="GLASS")
    screen.update({"bezel": 0.008, "chin": 0.018, "roughness": 0.3})
    for side in ("LEFT", "RIGHT"):
        screen.add_section(side, radius=screen.radius, hinge=radians(20), gap=0.016)
    screen.object.location = 0, 0.1, 0.29
    screen.picture, screen.behind_bezels = sunset(3132, 576), True
    screen.fit = "FILL"
    metal, places = studio.material("Stand", (0.5, 0.51, 0.55), 0.35, 1), [(u / 6, 0.5) for u in (1, 3, 5)]
    for (x, y, _), (a, b, _), turn in zip(
        screen.point_at(places), screen.normal_at(places), (0.75, 0, -0.75), strict=True
    ):
        for height, size in ((0.15, (0.05, 0.025, 0.3)), (0.005, (0.22, 0.16, 0.01))):
            block((x - 0.03 * a, y - 0.03 * b, height), size, metal).rotation_euler.z = turn
    studio.camera((0, -2.3, 0.6), (0, -0.1, 0.23), lens=42)


def render(path: Path) -> None:
    studio.render(path, (1200, 480), samples=12)
