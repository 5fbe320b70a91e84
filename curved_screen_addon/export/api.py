"""`api.export`, and the part of `api.Screen` that hands it to other tools."""

from pathlib import Path

from bpy.types import Object

from ..bake.sources import nearest_root
from ..blender.checks import require_object
from ..blender.files import FilePath
from ..core.errors import checked_flag
from ..viewer.api import ViewerView
from . import openxr, targets


def export(obj: Object, filepath: FilePath, target: str | None = None, *, in_place: bool = True) -> Path:
    """Writes the screen, bend, mirror or sketch that the object belongs to as it is shown, and returns the path."""
    return targets.export(
        nearest_root(require_object(obj)), filepath, target, checked_flag("In Place", in_place)
    )


class ExportView(ViewerView):
    def export(self, filepath: FilePath, target: str | None = None, *, in_place: bool | None = None) -> Path:
        """Writes the screen, and returns the file's path. Without a `target`, the suffix decides.

        With `in_place`, it keeps its place in the scene, as a wall's list and nDisplay mesh do by default.
        """
        return targets.export(self, filepath, target, in_place)

    def cylinder_layer(self) -> dict[str, object]:
        """Returns the members of OpenXR's XrCompositionLayerCylinderKHR, in metres and radians."""
        return openxr.cylinder_layer(self)
