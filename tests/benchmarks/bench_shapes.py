"""Screens of each kind, at ten times the size."""

import math
from itertools import product

import numpy as np

from curved_screen_addon import api
from tests.support.bend import primitive

from .measure import growth


def many_screens(count):
    api.add_screen()
    return lambda: [api.add_screen() for _ in range(count)]


def sections(count):
    screen = api.add_screen(segments=16)
    return lambda: [screen.add_section("RIGHT", 0.5, 2, 0.1) for _ in range(count)]


def holes(count):
    wall = api.add_led_wall(count // 10, 20, joint_angle=0.001, cabinet_pixels=(16, 16))

    def edit():
        wall.joint_angles = np.linspace(0, 0.002, wall.columns - 1)
        wall.remove_cabinets(product(range(1, wall.columns + 1), range(1, 21, 2)))

    return edit


def own_mesh(faces):
    side = round(math.sqrt(faces))
    api.make_screen(primitive("plane"))
    obj = primitive("grid", x_subdivisions=side, y_subdivisions=side)

    def make():
        screen = api.make_screen(obj)
        screen.ray_cast((0, 0, 1), screen.point_at(np.random.default_rng(0).random((1000, 2))) - (0, 0, 1))
        return screen.warnings

    return make


def rows():
    yield from growth("Add {:,} screens", many_screens, 30)
    yield from growth("Add {:,} sections", sections, 9)
    yield from growth("Set every joint, and remove {:,} cabinets", holes, 2000)
    yield from growth("Make a screen of {:,} faces, check its UVs and cast rays", own_mesh, 20_000)
