"""The one table of export targets, and the one way to write them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from bpy.types import Object

from ..bake.sources import nearest_root
from ..blender.files import FilePath, absolute_path, staged
from ..blender.handlers import flush, paused
from ..blender.scratch import temporary
from ..core.errors import CurvedScreenError, checked_choice, checked_flag
from ..picture.generated import full_drawing
from ..screen.measures import Measures
from ..screen.model import is_screen
from . import formats
from .cabinets import write_cabinets
from .disguise import write_disguise
from .gltf import is_gltf_companion, write_gltf, write_shown_gltf
from .ndisplay import write_ndisplay


class Target(NamedTuple):
    """One way to export the instances of `subject`, such as a screen or a stage."""

    subject: type
    name: str
    label: str
    description: str
    # The first is added to a bare name. A folder has none.
    suffixes: tuple[str, ...]
    # Takes the instance, the path, and whether to keep its place in the scene. It may name what it left out.
    write: Callable[[Any, Path, bool], Sequence[str] | None]
    # The group that it is listed in.
    heading: str = "Model"
    # Says why the target doesn't suit an instance.
    refusal: Callable[[Any], str | None] = lambda _: None
    # Whether the second file goes with the first, and so may be replaced with it though no list names it.
    is_companion: Callable[[Path, Path], bool] = lambda *_: False
    # Whether the files that it writes are listed beside them, as a folder's always are.
    keeps_list: bool = False
    # The files that an export from before those lists has left at a path.
    listed_before: Callable[[Path], Iterable[Path]] = lambda _: ()
    # Whether `write` gets the real path, and calls `writing` itself.
    stages_itself: bool = False
    # Whether keeping its place is offered, and its default for an instance.
    has_place: bool = True
    is_placed: Callable[[Any], bool] = lambda _: False


class SubjectKind(NamedTuple):
    """A class that has targets. `find` gives the instance that an object stands for, if any."""

    kind: type
    # Sets its targets apart in the Export dialog, where those of all classes meet.
    prefix: str
    find: Callable[[Object], object]


# A class's first row is its default. Features that import this module may add rows to both tables.
TARGETS: list[Target] = []
# Where two have a target of the same name, the dialog offers that of the first.
SUBJECTS = [
    SubjectKind(Measures, "", lambda obj: Measures(obj) if is_screen(obj) else None),
    SubjectKind(Object, "", nearest_root),
]


def targets_of(subject: type) -> dict[str, Target]:
    return {target.name: target for target in TARGETS if issubclass(subject, target.subject)}


def export(subject: object, filepath: FilePath, name: str | None, in_place: bool | None = None) -> Path:
    """Writes a target for a script, and returns its path. What the button would report is a Python warning."""
    path, notes = write_target(subject, filepath, name, in_place)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return path


def write_target(
    subject: object, filepath: FilePath, name: str | None, in_place: bool | None
) -> tuple[Path, list[str]]:
    """Writes a target, whole or not at all, and returns its path and notes. Without a name, the suffix decides."""
    targets, path = targets_of(type(subject)), absolute_path(filepath)
    target = implied(path, targets) if name is None else targets[checked_choice("Target", name, (*targets,))]
    if not path.name or (target.suffixes and str(filepath).endswith(("/", "\\"))):
        raise CurvedScreenError(f'"{path}" is a folder: give the file a name')
    if reason := target.refusal(subject):
        raise CurvedScreenError(reason)
    in_place = target.is_placed(subject) if in_place is None else checked_flag("in_place", in_place)
    if target.suffixes:
        path = with_suffix(path, target, targets)
    if target.stages_itself:
        return path, list(target.write(subject, path, in_place) or ())
    # What lies beside the file is only ours if the file is there too.
    is_again, keeps_list = path.exists(), target.keeps_list or not target.suffixes
    options = {"keeps_list": keeps_list, "listed_before": list(target.listed_before(path))}
    with writing(path, lambda old: is_again and target.is_companion(path, old), **options) as temp_path:
        notes = target.write(subject, temp_path, in_place)
    return path, [*(notes or ()), *getattr(subject, "warnings", ())]


@contextmanager
def writing(path: Path, may_replace: Callable[[Path], bool], **options: Any) -> Iterator[Path]:
    """Yields where to write an export. The file is up to date first, and what is made for the export goes again.

    The `options` are those of `staged`.
    """
    flush()
    with staged(path, may_replace, **options) as temp_path, paused(), temporary():
        yield temp_path


def with_suffix(path: Path, target: Target, targets: Mapping[str, Target]) -> Path:
    """Replaces another target's suffix. Any other, as in "wall v1.2", is part of the name."""
    if path.suffix.lower() in target.suffixes:
        return path
    stem = path.stem if _by_suffix(path, targets) else path.name
    return path.with_name(stem + target.suffixes[0] if target.suffixes else stem)


def _by_suffix(path: Path, targets: Mapping[str, Target]) -> Target | None:
    return next((target for target in targets.values() if path.suffix.lower() in target.suffixes), None)


def implied(path: Path, targets: Mapping[str, Target]) -> Target:
    """Returns the suffix's target, or the default. A suffix that looks like another format's is refused."""
    if target := _by_suffix(path, targets):
        return target
    default = next(iter(targets.values()))
    if default.suffixes and path.suffix[1:].isalpha() and len(path.suffix) in (4, 5):
        known = ", ".join(suffix for target in targets.values() for suffix in target.suffixes)
        raise CurvedScreenError(f"This can't be exported as {path.suffix}: use one of {known}")
    return default


def _write_pixel_map(screen: Measures, path: Path, in_place: bool) -> None:
    path.write_bytes(full_drawing(screen).draw().png())


def _not_a_wall(screen: Measures) -> str | None:
    return None if screen.is_wall else f'"{screen.object.name}" is not an LED wall'


_OfObject = partial(Target, Object, is_companion=formats.is_companion, is_placed=lambda _: True)
_IS_WALL = attrgetter("is_wall")
TARGETS.extend([
    _OfObject("GLTF", "glTF", "With animation, for the web and game engines", (".glb", ".gltf"), write_shown_gltf,
           is_companion=is_gltf_companion),
    _OfObject("FBX", "FBX", "With pictures and animation, for other 3D programs", (".fbx",), formats.write_fbx),
    _OfObject("USD", "USD", "With pictures and animation", (".usdc", ".usd", ".usda", ".usdz"), formats.write_usd,
           refusal=formats.without_usd),
    _OfObject("OBJ", "OBJ", "This frame's shape, with its pictures beside it", (".obj",), formats.write_obj),
    _OfObject("STL", "STL", "This frame's shape alone, for 3D printing", (".stl",), formats.write_stl),
    Target(
        Measures, "GLTF", "glTF",
        "The screen with its picture, attachments and animation, for the web and game engines",
        (".glb", ".gltf"), lambda screen, *rest: write_gltf([screen], *rest), is_companion=is_gltf_companion,
    ),
    Target(
        Measures, "NDISPLAY", "Unreal nDisplay",
        "The display in centimeters, Z up, with both UV maps, in parts of under 180°",
        (".fbx",), write_ndisplay, "This Screen", is_placed=_IS_WALL,
    ),
    Target(
        Measures, "DISGUISE", "disguise", "The display in meters, Y up and centered",
        (".obj",), write_disguise, "This Screen",
    ),
    Target(
        Measures, "PIXEL_MAP", "Pixel Map", "The test picture at the screen's own resolution",
        (".png",), _write_pixel_map, "This Screen", has_place=False,
    ),
    Target(
        Measures, "CABINETS", "Cabinet List", "Each cabinet's pixels, position and angles, for a spreadsheet",
        (".csv",), write_cabinets, "This Screen", refusal=_not_a_wall, is_placed=_IS_WALL,
    ),
])  # fmt: skip
