"""An imported butterfly, and the same one after an edit to its right wing."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from curved_screen_addon import api

from . import studio
from .sketch_file import write_sketch


def build() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "butterfly.tilt")
        write_sketch(path)
        plain, edited = api.import_tilt([path, path])
    for root, side in ((plain, -1), (edited, 1)):
        root.location, root.rotation_euler = (0.92 * side, 0, -0.42), (0, 0, -0.3 * side)
    [plane] = filter(api.is_mirrored, edited.children)
    _sweep_wing_tips(plane.children[0].data)
    studio.stage(size=3)
    studio.light((0, -4, 1.6), (0, 0, 0.8), 0.55)
    studio.camera((0, -5.2, 1.2), (0, 0, 0.76), lens=50)


def _sweep_wing_tips(curves: Any) -> None:
    """Two pulls, as with proportional editing."""
    positions = curves.attributes["position"].data
    points = np.empty((len(positions), 3), np.float32)
    positions.foreach_get("vector", points.ravel())
    for towards, pull, reach in (((1, 0, 1), (0.06, 0, 0.24), 0.3), ((1, 0, -0.75), (0.16, 0, -0.2), 0.16)):
        tip = points[np.argmax(points @ towards - 10 * (points[:, 1] > 0))]
        points += np.outer(np.exp(-((points - tip) ** 2).sum(axis=1) / reach**2), pull)
    positions.foreach_set("vector", points.ravel())
    curves.update_tag()
