"""A J-shaped volume with a door."""

import math

from curved_screen_addon import api

from . import studio


def build() -> None:
    studio.stage(size=12)
    wall = api.add_led_wall(rows=8, preset="BP2V2", standing=True)
    wall.joint_step = math.radians(2.5)
    wall.fit_arc(radius=4, arc_angle=math.pi)
    wall.add_section("RIGHT", columns=14)
    wall.remove_cabinets([(column, row) for column in (31, 32, 33) for row in range(4, 9)])
    studio.camera((-12, -16.5, 6.2), (0.6, -4.8, 1.2), lens=40)
