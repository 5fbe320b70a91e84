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


def layer_refusal(screen: Measures) -> str | None:
    """Says why the screen is not a cylinder layer, whatever its transform."""
    if not screen.is_smooth:
        return "Only a smooth curved screen is a cylinder layer"
    profile = Measures(screen.object, read_only=True).profile_surface().profile
    if profile.k <= 0:
        return "A cylinder layer is concave: give the screen a positive radius"
    if profile.k_vertical or len(profile.sections) > 1:
        return "A cylinder layer has no wings and no vertical curve"
    if profile.width * profile.k >= math.tau:
        return "A cylinder layer spans less than 360°"
    return None


def cylinder_layer(screen: Measures) -> dict[str, object]:
    if reason := layer_refusal(screen):
        raise CurvedScreenError(reason)
    profile, matrix = screen.profile_surface().profile, screen.profile_surface().matrix
    across, deep, up = stretch = np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-30)
    turn = matrix[:3, :3] / stretch
    if np.linalg.det(turn) < 1 - 1e-6 or abs(across - deep) > 1e-5 * across:
        raise CurvedScreenError("A cylinder layer can't be mirrored, sheared or squashed: check the scale")
    axes, metres = np.array(_AXES), metres_per_unit()
    axis = (matrix @ (0, -1 / profile.k, 0, 1))[:3] * metres
    w, x, y, z = Matrix((axes @ turn @ axes.T).tolist()).to_quaternion()[:]
    return {
        "radius": _short(across / profile.k * metres),
        "centralAngle": _short(profile.width * profile.k),
        "aspectRatio": _short(profile.width * across / (profile.height * up)),
        "pose": {
            "orientation": dict(zip("xyzw", map(_short, (x, y, z, w)), strict=True)),
            "position": dict(zip("xyz", map(_short, axes @ axis), strict=True)),
        },
    }


def _short(number: SupportsFloat) -> float:
    return round(float(number), 6) + 0.0
