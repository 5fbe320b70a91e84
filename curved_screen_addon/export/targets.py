"""The table of what a screen can be exported as."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..blender.files import FilePath, absolute_path, staged
from ..core.errors import CurvedScreenError, checked_choice, checked_flag
from ..picture.generated import full_drawing
from ..screen.measures import Measures
from .cabinets import write_cabinets
from .disguise import write_disguise
from .gltf import pictures_of, write_gltf
from .ndisplay import write_ndisplay


class Target(NamedTuple):
    """The first suffix is added to a bare name. `for_crew` files of a wall share the scene's origin by default."""

    label: str
    description: str
    icon: str
    suffixes: tuple[str, ...]
    write: Callable[[Sequence[Measures], Path, bool], None]
    has_place: bool = True
    for_crew: bool = False
    needs_wall: bool = False


def _write_pixel_map(screens: Sequence[Measures], path: Path, in_place: bool) -> None:
    [screen] = screens
    path.write_bytes(full_drawing(screen).draw().png())


TARGETS = {
    "GLTF": Target(
        "glTF", "The screen with its picture, attachments and animation, for the web and game engines",
        "MESH_DATA", (".glb", ".gltf"), write_gltf,
    ),
    "NDISPLAY": Target(
        "Unreal nDisplay", "The display in centimeters, Z up, with both UV maps, in parts of under 180°",
        "MESH_DATA", (".fbx",), write_ndisplay, for_crew=True,
    ),
    "DISGUISE": Target("disguise", "The display in meters, Y up and centered", "MESH_DATA", (".obj",), write_disguise),
    "PIXEL_MAP": Target(
        "Pixel Map", "The test picture at the screen's own resolution",
        "IMAGE_DATA", (".png",), _write_pixel_map, has_place=False,
    ),
    "CABINETS": Target(
        "Cabinet List", "Each cabinet's pixels, position and angles, for a spreadsheet",
        "SPREADSHEET", (".csv",), write_cabinets, for_crew=True, needs_wall=True,
    ),
}  # fmt: skip


def target_of(path: Path) -> str | None:
    return next((name for name, target in TARGETS.items() if path.suffix.lower() in target.suffixes), None)


def with_suffix(path: Path, name: str) -> Path:
    """Another target's suffix is replaced. Any other, as in "wall v1.2", is part of the name."""
    if target_of(path) == name:
        return path
    return path.with_name((path.stem if target_of(path) else path.name) + TARGETS[name].suffixes[0])


def is_placed_by_default(screen: Measures, name: str) -> bool:
    return TARGETS[name].for_crew and screen.is_wall


def export_screens(
    screens: Sequence[Measures], filepath: FilePath, name: str | None, in_place: bool | None
) -> Path:
    path = absolute_path(filepath)
    if not path.name or str(filepath).endswith(("/", "\\")):
        raise CurvedScreenError(f'"{path}" is a folder: give the file a name')
    if name is None and not target_of(path) and path.suffix[1:].isalpha() and len(path.suffix) in (4, 5):
        known = ", ".join(suffix for target in TARGETS.values() for suffix in target.suffixes)
        raise CurvedScreenError(f"A screen can't be exported as {path.suffix}: use one of {known}")
    name = (target_of(path) or "GLTF") if name is None else checked_choice("Target", name, (*TARGETS,))
    in_place = (
        is_placed_by_default(screens[0], name) if in_place is None else checked_flag("In Place", in_place)
    )
    path = with_suffix(path, name)
    # What lies beside a .gltf is only ours if that is.
    own = (
        (path, path.with_suffix(".bin"), pictures_of(path))
        if path.suffix.lower() == ".gltf" and path.exists()
        else (path,)
    )
    with staged(path, lambda old: any(map(old.is_relative_to, own))) as draft:
        TARGETS[name].write(screens, draft, in_place)
    return path
