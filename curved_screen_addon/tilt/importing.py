"""From .tilt files to sketches in the scene."""

from collections.abc import Sequence

from bpy.types import Object

from ..blender.context import current, progress
from ..blender.files import FilePath, absolute_path
from ..blender.handlers import paused
from ..blender.scratch import rollback
from ..blender.ui import counted
from ..core.errors import CurvedScreenError, checked_flag
from ..core.tilt.planes import find_planes
from ..core.tilt.reader import read_tilt
from ..core.tilt.strokes import camera_of, strokes_of
from .build import SketchBuilder
from .settings import Sketch


def import_tilt(
    filepath: FilePath | Sequence[FilePath],
    recover_mirrors: bool = True,
    shape: str = "BRUSH",
    shading: str = "BRUSH",
    grease_pencil: bool = False,
    *,
    camera: bool = False,
    glow: float = 1,
) -> Object | list[Object]:
    """Imports a sketch and returns its root, or a list of them for a list. If one file is bad, none comes in."""
    checked_flag("recover_mirrors", recover_mirrors)
    checked_flag("camera", camera)
    values = {"reveal": 1, "width": 1, "shape": shape, "shading": shading, "glow": glow}
    settings = {name: Sketch.setting(name).checked(value) for name, value in values.items()}
    if checked_flag("grease_pencil", grease_pencil):
        del settings["shape"], settings["glow"]
    if (scene := current().scene).library:
        raise CurvedScreenError(f'The scene "{scene.name}" is linked from another file')
    many = filepath if isinstance(filepath, list | tuple) else None
    paths = [absolute_path(each) for each in ([filepath] if many is None else many)]

    roots: list[Object] = []
    with progress() as show, rollback(), paused():
        files = [read_tilt(path) for path in paths]

        def report(share: float) -> None:
            show((len(roots) + share) / len(files))

        for file in files:
            report(0.1)
            strokes = strokes_of(file)
            report(0.4)
            planes = find_planes(strokes) if recover_mirrors else []
            report(0.7)
            builder = SketchBuilder(file, strokes, planes, grease_pencil=grease_pencil)
            roots.append(builder.build(settings, lambda share: report(0.7 + 0.3 * share)))
            if camera and (pose := camera_of(file)) is not None:
                builder.add_camera(pose)
    return roots[0] if many is None else roots


def summary(root: Object) -> str:
    found = Sketch(root).found
    text = f'"{root.name}": {counted(found.strokes, "stroke")}, {counted(found.planes, "mirror plane")}'
    if found.pairs:
        text += f" with {counted(found.pairs, 'pair')}"
    if found.hidden_layers:
        text += f", {counted(found.hidden_layers, 'hidden layer')}"
    return text
