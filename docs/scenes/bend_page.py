"""A page whose corner turns."""

import math

from curved_screen_addon import api

from . import studio

_LINES = """Only the part between two limits
curves. The rest runs straight on,
with no kink. Turn the direction,
and the curve lifts a corner.
Give the limits keyframes,
and the page rolls over,
with its words on it."""


def build() -> None:
    studio.stage(size=0.6)
    paper, ink = (
        studio.material("Paper", (0.7, 0.67, 0.58), 0.8),
        studio.material("Ink", (0.02, 0.02, 0.04), 0.8),
    )
    studio.box("Cover", (0, 0, 0.002), (0.44, 0.3, 0.004), studio.material("Cloth", (0.03, 0.12, 0.35)))
    for x in (-0.106, 0.106):
        studio.box("Pages", (x, 0, 0.008), (0.21, 0.28, 0.008), paper)
    page = studio.box("Page", (0.106, 0, 0.0125), (0.21, 0.28, 0.0003), paper)
    studio.text(_LINES, 0.0135, ink, parent=page, location=(0, 0.03, 0.0004)).data.space_line = 1.5
    studio.text("A turning\npage", 0.04, ink, location=(-0.106, 0.02, 0.0123))
    api.bend(page, radius=0.028, direction=math.radians(-35), limits=(0.03, 0.105))
    studio.camera((0.1, -0.62, 0.44), (0, -0.01, 0), lens=50)
