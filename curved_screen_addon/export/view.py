"""The part of `api.Screen` that hands it to other tools."""

from pathlib import Path
from typing import Any

from ..core.errors import CurvedScreenError, checked_choice
from ..host.paths import absolute_path
from ..screen.measures import Measures
from . import openxr
from .writers import write

# The first suffix is the one that is added to a bare name.
SUFFIXES = {
    "GLTF": (".glb", ".gltf"),
    "NDISPLAY": (".fbx",),
    "DISGUISE": (".obj",),
    "PIXEL_MAP": (".png",),
    "CABINETS": (".csv",),
}


def target_of(path: Path) -> str | None:
    return next((target for target, suffixes in SUFFIXES.items() if path.suffix.lower() in suffixes), None)


def with_suffix(path: Path, target: str) -> Path:
    """Another target's suffix is replaced. Any other, as in "wall v1.2", is part of the name."""
    if target_of(path) == target:
        return path
    return path.with_name((path.stem if target_of(path) else path.name) + SUFFIXES[target][0])


class ExportView(Measures):
    def export(self, filepath: Any, target: str | None = None, *, in_place: bool = False) -> Path:
        """Write the screen as it is on this frame, and return the file's path.

        Without a `target`, the suffix decides. With `in_place`, a mesh keeps its place in the scene.
        """
        path = absolute_path(filepath)
        target = (
            (target_of(path) or "GLTF") if target is None else checked_choice("Target", target, (*SUFFIXES,))
        )
        if not path.name or str(filepath).endswith(("/", "\\")):
            raise CurvedScreenError(f'"{path}" is a folder: give the file a name')
        path = with_suffix(path, target)
        write(self, path, target, in_place)
        return path

    def cylinder_layer(self) -> dict[str, Any]:
        """The members of OpenXR's XrCompositionLayerCylinderKHR, in metres and radians."""
        return openxr.cylinder_layer(self)
