"""A concave screen as an XrCompositionLayerCylinderKHR."""

import math
from typing import SupportsFloat

import numpy as np
from mathutils import Matrix

from ..blender.context import metres_per_unit
from ..core.errors import CurvedScreenError
from ..screen.measures import Measures

# OpenXR has Y up and looks along −Z, which is Blender's +Y.
_AXES = ((1, 0, 0), (0, 0, 1), (0, -1, 0))


def poll_reason(screen: Measures) -> str | None:
    """Why the screen is not a cylinder layer, whatever its transform."""
    if screen.kind != "SCREEN":
        return "Only a smooth curved screen is a cylinder layer"
    shape = Measures(screen.object, read_only=True).plan().shape
    if shape.k <= 0:
        return "A cylinder layer is concave: give the screen a positive radius"
    if shape.k_vertical or len(shape.sections) > 1:
        return "A cylinder layer has no wings and no vertical curve"
    if shape.width * shape.k >= math.tau:
        return "A cylinder layer spans less than 360°"
    return None


def cylinder_layer(screen: Measures) -> dict[str, object]:
    if reason := poll_reason(screen):
        raise CurvedScreenError(reason)
    shape, matrix = screen.plan().shape, screen.plan().matrix
    across, deep, up = stretch = np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-30)
    turn = matrix[:3, :3] / stretch
    if np.linalg.det(turn) < 1 - 1e-6 or abs(across - deep) > 1e-5 * across:
        raise CurvedScreenError("A cylinder layer can't be mirrored, sheared or squashed: check the scale")
    axes, metres = np.array(_AXES), metres_per_unit()
    axis = (matrix @ (0, -1 / shape.k, 0, 1))[:3] * metres
    w, x, y, z = Matrix((axes @ turn @ axes.T).tolist()).to_quaternion()[:]
    return {
        "radius": _short(across / shape.k * metres),
        "centralAngle": _short(shape.width * shape.k),
        "aspectRatio": _short(shape.width * across / (shape.height * up)),
        "pose": {
            "orientation": dict(zip("xyzw", map(_short, (x, y, z, w)), strict=True)),
            "position": dict(zip("xyz", map(_short, axes @ axis), strict=True)),
        },
    }


def _short(number: SupportsFloat) -> float:
    return round(float(number), 6) + 0.0
