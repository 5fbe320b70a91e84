"""A large pixel map, beside Blender writing the same picture."""

import tempfile
import tracemalloc
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api

from .measure import Row, median_ms, milliseconds

WORK = "Draw and save a 16,384 × 2,048 pixel map"


def rows():
    wall = api.add_led_wall(columns=128, rows=16, cabinet_pixels=(128, 128), joint_angle=0.03)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.png")
        ours = median_ms(lambda _: wall.export(path), repeats=3)
        # The export allocates in NumPy and zlib only, and tracemalloc sees both.
        tracemalloc.start()
        wall.export(path)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        peer = _save_with_blender(path)
    yield Row(WORK, "The limit", ours, 5000, 1)
    yield Row(WORK, "Blender saving the finished pixels", ours, peer, None)
    yield Row(f"{WORK}: peak memory", "The limit", peak, 1500, 1, "MB")


def _save_with_blender(path):
    finished = bpy.data.images.load(str(path))
    pixels = np.empty(len(finished.pixels), np.float32)
    finished.pixels.foreach_get(pixels)

    def save():
        image = bpy.data.images.new("Peer", *finished.size)
        image.pixels.foreach_set(pixels)
        image.save(filepath=str(path.with_name("peer.png")))

    return milliseconds(save)
