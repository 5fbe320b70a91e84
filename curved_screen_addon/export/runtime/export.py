"""Writes the folder of a run-time export."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...blender.context import metres_per_unit
from ...blender.files import FilePath, absolute_path
from ...core.errors import checked_choice
from ...screen.measures import Measures
from ...screen.model import is_screen
from ..gltf import require_picture, save_gltf
from ..targets import writing
from .engines import ENGINES, TO_GLTF, EngineFigures
from .model import Model, build_model
from .subject import Subject, subject_of

# How each README of ours starts.
_TITLE = b"# A live "


@dataclass(frozen=True)
class RuntimeExport:
    """What was written, also usable as the folder's path. `notes` say what won't be live, and what was left out."""

    folder: Path
    notes: list[str]

    def __fspath__(self) -> str:
        return str(self.folder)


def export_runtime(obj: Object, folder: FilePath, engine: str = "GODOT") -> RuntimeExport:
    """Writes a screen, a bend or a mirror, with a shader that keeps it live in "GODOT", "THREE" or "HLSL"."""
    files, target = ENGINES[checked_choice("Engine", engine, tuple(ENGINES))].files, absolute_path(folder)
    readme = target / "README.md"
    # Only an earlier export is overwritten, and never a project's own files.
    with writing(target, lambda _: readme.is_file() and readme.read_bytes().startswith(_TITLE)) as temp_path:
        subject = subject_of(obj)
        if is_screen(subject.root):
            require_picture(Measures(subject.root))
        temp_path.mkdir()
        model = build_model(subject)
        save_gltf(model.objects, temp_path / "model.glb", export_animations=False)
        figures = _figures(subject, model)
        for name, text in files(figures).items():
            (temp_path / name).write_text(text, "utf-8", newline="\n")
    return RuntimeExport(target, figures.notes)


def _figures(subject: Subject, model: Model) -> EngineFigures:
    scale, curve = metres_per_unit(), subject.curve
    into = TO_GLTF @ Matrix.Scale(scale, 4)
    operations = (
        None if subject.operations is None else [into @ each @ into.inverted() for each in subject.operations]
    )
    low, high = (TO_GLTF @ Vector(corner.tolist()) for corner in model.box)
    middles = np.array([each @ ((low + high) / 2) for each in (Matrix(), *(operations or ()))])
    middle = (middles.min(axis=0) + middles.max(axis=0)) / 2
    reach = (high - low).length / 2 + float(np.linalg.norm(middles - middle, axis=1).max())
    notes = []
    if subject.fixed:
        notes.append(f"Not live, but real geometry: {'; '.join(subject.fixed)}.")
    if model.missing:
        notes.append(f"Left out: {', '.join(model.missing)}.")
    curve = curve._replace(radius=curve.radius * scale, vertical_radius=curve.vertical_radius * scale)
    return EngineFigures(
        TO_GLTF @ model.frame @ TO_GLTF.inverted(), curve, operations, Vector(middle.tolist()), reach, notes
    )
