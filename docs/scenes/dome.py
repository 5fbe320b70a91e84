"""A tilted dome, from behind its last row of seats."""

import math

from curved_screen_addon import api

from . import studio


def build() -> None:
    studio.stage(size=4, floor=-2.4)
    api.add_dome(diameter=12, aperture=math.radians(165), tilt=math.radians(20), resolution=2048)
    cloth = studio.material("Seat", (0.25, 0.03, 0.04), roughness=0.7)
    for row in range(4):
        seat = studio.box("Seats", (-3.2, 2 - 1.2 * row, -2.1 + 0.25 * row), (0.56, 0.16, 1.1), cloth)
        seat.modifiers.new("Bevel", "BEVEL").segments = 4
        seat.modifiers.new("Row", "ARRAY").count = 11
        seat.modifiers["Row"].relative_offset_displace[0] = 1.14
    studio.camera((0, -4.6, 0.2), (0, 3, 2.6), lens=11)
