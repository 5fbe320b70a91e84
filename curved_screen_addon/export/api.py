"""`api.export`, and the part of `api.Screen` that hands it to other tools: as a file, or as an OpenXR layer."""

import math
from pathlib import Path
from typing import SupportsFloat

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..bake.sources import nearest_root
from ..blender.checks import require_object
from ..blender.context import metres_per_unit
from ..blender.files import FilePath
from ..core.errors import CurvedScreenError, checked_flag
from ..screen.measures import Measures
from ..viewer.api import ViewerView
from . import targets

# OpenXR has Y up and looks along −Z, which is Blender's +Y.
_AXES = ((1, 0, 0), (0, 0, 1), (0, -1, 0))


def export(obj: Object, filepath: FilePath, target: str | None = None, *, in_place: bool = True) -> Path:
    """Writes the screen, bend, mirror or sketch that the object belongs to as it is shown, and returns the path."""
    root = nearest_root(require_object(obj))
    return targets.export(root, filepath, target, checked_flag("In Place", in_place))


class ExportView(ViewerView):
    def export(self, filepath: FilePath, target: str | None = None, *, in_place: bool | None = None) -> Path:
        """Writes the screen, and returns the file's path. Without a `target`, the suffix decides.

        With `in_place`, it keeps its place in the scene, as a wall's list and nDisplay mesh do by default.
        """
        return targets.export(self, filepath, target, in_place)

    def cylinder_layer(self) -> dict[str, object]:
        """Returns the members of OpenXR's XrCompositionLayerCylinderKHR, in metres and radians."""
        if reason := layer_refusal(self):
            raise CurvedScreenError(reason)
        profile, matrix = self.profile_surface().profile, self.profile_surface().matrix
        across, deep, up = stretch = np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-30)
        turn = matrix[:3, :3] / stretch
        if np.linalg.det(turn) < 1 - 1e-6 or abs(across - deep) > 1e-5 * across:
            raise CurvedScreenError(
                "A cylinder layer can't be mirrored, sheared or squashed: check the scale"
            )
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


def _short(number: SupportsFloat) -> float:
    return round(float(number), 6) + 0.0
