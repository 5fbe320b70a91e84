"""A stage for the tests."""

from math import radians

import bpy
import numpy as np

from curved_screen_addon import api


def add_wall(name, columns, rows, location=(0, 0, 0), rotation=(0, 0, 0), angle=0, pixels=16):
    wall = api.add_led_wall(columns=columns, rows=rows, preset="ROE BP2V2")
    wall.standing = True
    wall.cabinet_pixels, wall.arc_angle = (pixels, pixels), radians(angle)
    wall.object.name, wall.object.location, wall.object.rotation_euler = name, location, rotation
    return wall


def add_screens(pixels=16):
    """A curved wall, a ceiling and two totems, none of them in the audience's order."""
    return [
        add_wall("Right Totem", 2, 6, (6, -3, 0), (0, 0, -0.5), pixels=pixels),
        add_wall("Main", 18, 6, angle=120, pixels=pixels),
        add_wall("Ceiling", 8, 4, (0, -1, 3.2), (radians(90), 0, 0), pixels=pixels),
        add_wall("Left Totem", 2, 6, (-6, -3, 0), (0, 0, 0.5), pixels=pixels),
    ]


def read_picture(path):
    """RGBA, with the top row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty((*image.size[:][::-1], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[::-1]
