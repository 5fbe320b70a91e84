"""The part of `api.Screen` that hands it to other tools."""

from pathlib import Path

from ..blender.files import FilePath
from ..viewer.api import ViewerView
from . import openxr
from .targets import export


class ExportView(ViewerView):
    def export(self, filepath: FilePath, target: str | None = None, *, in_place: bool | None = None) -> Path:
        """Writes the screen, and returns the file's path. Without a `target`, the suffix decides.

        With `in_place`, it keeps its place in the scene, as a wall's list and nDisplay mesh do by default.
        """
        return export(self, filepath, target, in_place)

    def cylinder_layer(self) -> dict[str, object]:
        """Returns the members of OpenXR's XrCompositionLayerCylinderKHR, in metres and radians."""
        return openxr.cylinder_layer(self)
