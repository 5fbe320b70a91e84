"""Making a stage and exporting its show, for ten times the pixels and ten times the screens."""

import tempfile

import bpy

from curved_screen_addon import api
from tests.support.stage import add_wall

from .measure import growth


def exporting(screens):
    stage = api.add_stage(screens)

    def export():
        with tempfile.TemporaryDirectory() as folder:
            stage.export(f"{folder}/show")

    return export


def totems(count):
    return [add_wall(f"Totem {number}", 2, 6, (2 * number, 0, 0), pixels=176) for number in range(count)]


def making(count):
    screens = totems(count)
    return lambda: api.add_stage(screens)


def dragging(count):
    wall = api.add_stage(totems(count)).screens[0]

    def drag():
        for step in range(10):
            wall.joint_angle = step / 100
            bpy.context.view_layer.update()

    return drag


def rows():
    def long_wall(cabinets):
        return exporting([add_wall("Wall", cabinets // 10, 10, angle=90, pixels=176)])

    yield from growth("Export Show, {:,} cabinets of 176 × 176 pixels", long_wall, 160)
    yield from growth("Export Show, {:,} screens", lambda count: exporting(totems(count)), 4)
    yield from growth("Make Stage of {:,} screens", making, 4)
    yield from growth("Drag one wall in a stage of {:,} screens", dragging, 12)
