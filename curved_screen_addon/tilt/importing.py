"""From .tilt files to sketches in the scene."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import CurvedScreenError
from ..core.tilt.planes import find_planes
from ..core.tilt.reader import read_tilt
from ..core.tilt.strokes import strokes_of
from .build import Builder
from .settings import Sketch


def import_tilt(
    filepath: Any,
    recover_mirrors: bool = True,
    shape: str = "BRUSH",
    shading: str = "BRUSH",
    grease_pencil: bool = False,
) -> Any:
    """The sketch's root or, for a list of paths, a list of roots. If one file is bad, none comes in."""
    for name, value in (("recover_mirrors", recover_mirrors), ("grease_pencil", grease_pencil)):
        if value not in (True, False):
            raise CurvedScreenError(f"{name} must be True or False, not {value!r}")
    values = {"reveal": 1, "width": 1, "shape": shape, "shading": shading}
    settings = {name: Sketch.setting(name).checked(value) for name, value in values.items()}
    if grease_pencil:
        del settings["shape"]
    scene: Any = bpy.context.scene
    if scene.library:
        raise CurvedScreenError(f'The scene "{scene.name}" is linked from another file')
    is_many = isinstance(filepath, list | tuple)
    paths = [_path(each) for each in (filepath if is_many else [filepath])]

    roots: list[Any] = []
    with _progress() as show, ExitStack() as undo:
        files = [read_tilt(path) for path in paths]
        undo.callback(_remove_shared_except, _shared())

        def progress(share: float) -> None:
            show((len(roots) + share) / len(files))

        for file in files:
            progress(0.1)
            strokes = strokes_of(file)
            progress(0.4)
            planes = find_planes(strokes) if recover_mirrors else []
            progress(0.7)
            builder = Builder(file, strokes, planes, grease_pencil, undo)
            roots.append(builder.build(settings, lambda share: progress(0.7 + 0.3 * share)))
        undo.pop_all()
    return roots if is_many else roots[0]


def summary(root: Any) -> str:
    found = Sketch(root).found
    text = f'"{root.name}": {_counted(found.strokes, "stroke")}, {_counted(found.planes, "mirror plane")}'
    if found.pairs:
        text += f" with {_counted(found.pairs, 'pair')}"
    if found.hidden_layers:
        text += f", {_counted(found.hidden_layers, 'hidden layer')}"
    return text


def _shared() -> set[Any]:
    """Sketches share their materials and node groups, which the first one makes."""
    data: Any = bpy.data
    return {*data.materials, *data.node_groups}


def _remove_shared_except(kept: set[Any]) -> None:
    bpy.data.batch_remove(list(_shared() - kept))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _path(filepath: Any) -> Path:
    if not isinstance(filepath, str | os.PathLike) or not (text := os.fsdecode(filepath)) or "\0" in text:
        raise CurvedScreenError(f"Expected the path of a .tilt file, not {filepath!r}")
    # Not Path.expanduser, which raises for a file named "~backup.tilt".
    return Path(os.path.expanduser(bpy.path.abspath(text)))  # noqa: PTH111


@contextmanager
def _progress() -> Iterator[Callable[[float], None]]:
    """Blender's own counter, at the mouse pointer."""
    manager: Any = bpy.context.window_manager
    manager.progress_begin(0, 1)
    try:
        yield manager.progress_update
    finally:
        manager.progress_end()
