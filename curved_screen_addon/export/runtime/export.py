"""Writes the folder of a run-time export."""

import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...blender.context import metres_per_unit, sure
from ...blender.files import FilePath, absolute_path, source_path, staged
from ...core.errors import checked_choice
from ...nodes.socket_spec import Stored
from ...picture.api import PictureSettings
from ...picture.display import find_display
from ...screen.model import is_screen
from ..gltf import require_picture, save_gltf
from ..targets import TARGETS, Target, writing
from .engines import ADDON, ENGINES, TO_GLTF, Engine, EngineFigures, godot_addon, number, numbers
from .model import Model, build_model, node_name
from .subject import LiveSubject, runtime_root, subject_of

# How the README of a 2.0 export starts, and its other files that aren't the user's to edit.
_OLD_TITLES = (b"# A live bend", b"# A live mirror")
_OLD_FILES = (
    "README.md", "model.glb", "curved_screen.gd", "curved_screen.gdshaderinc", "formulas.gd", "material.gdshader",
    "materials.gd", "curved_screen.js", "curved_screen.glsl.js", "formulas.js", "materials.js", "settings.js",
    "CurvedScreen.hlsl", "settings.json",
)  # fmt: skip


@dataclass(frozen=True)
class RuntimeExport:
    """What was written, also usable as the folder's path. `notes` say what won't be live, and what was left out."""

    folder: Path
    notes: list[str]

    def __fspath__(self) -> str:
        return str(self.folder)


def export_runtime(obj: Object, folder: FilePath, engine: str = "GODOT") -> RuntimeExport:
    """Writes a screen, a bend or a mirror, with the code that keeps it live in "GODOT", "THREE" or "HLSL"."""
    engine, target = checked_choice("Engine", engine, tuple(ENGINES)), absolute_path(folder)
    project = _godot_project(target) if engine == "GODOT" else None
    with ExitStack() as stack:
        # A folder that is the project itself has the addon where it belongs.
        if project and project != target:
            addon = staged(project / ADDON, keeps_list=True, is_editable=_is_editable)
            _write(stack.enter_context(addon), godot_addon())
        options = {"keeps_list": True, "is_editable": _is_editable, "listed_before": _old_files(target)}
        temp_path = stack.enter_context(writing(target, lambda _: False, **options))
        subject = subject_of(obj)
        if is_screen(subject.root):
            require_picture(subject.root)
        temp_path.mkdir()
        model = build_model(subject)
        settings = _settings(subject)
        notes = [f"Not live, but real geometry: {'; '.join(subject.fixed)}."] if subject.fixed else []
        notes += [f"Left out: {', '.join(model.missing)}."] if model.missing else []
        for screen in model.videos:
            if reason := _video_refusal(screen, subject, ENGINES[engine]):
                notes.append(f'Only one frame of the video on "{screen.name}" went out: {reason}.')
            else:
                settings["video"] = _copy_video(screen, temp_path)
        root = {"name": node_name(subject.root), "extras": {"curved_screen": settings}}
        save_gltf(model.objects, temp_path / "model.glb", lambda gltf: _root_node(gltf).update(root))
        frame, shares_addon = TO_GLTF @ model.frame @ TO_GLTF.inverted(), project not in (None, target)
        figures = EngineFigures(
            subject.root.name, frame, settings, *_ball(model, settings), notes, shares_addon
        )
        _write(temp_path, ENGINES[engine].files(figures))
    return RuntimeExport(target, notes)


def _godot_project(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / "project.godot").is_file()), None)


def _is_editable(path: Path) -> bool:
    is_example = path.suffix == ".gd" and path.parent.name == "examples"
    return is_example or path.suffix in (".tscn", ".html") or path.name in ("package.json", "LICENSE")


def _old_files(folder: Path) -> list[Path]:
    readme = folder / "README.md"
    is_ours = readme.is_file() and readme.read_bytes().startswith(_OLD_TITLES)
    return [folder / name for name in _OLD_FILES] if is_ours else []


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="\n")


def _root_node(gltf: Stored) -> Stored:
    return gltf["nodes"][gltf["scenes"][0]["nodes"][0]]


def _ball(model: Model, settings: dict[str, Stored]) -> tuple[Vector, float]:
    """Returns the middle and the radius of a ball round the model and its copies."""
    low, high = (TO_GLTF @ Vector(corner.tolist()) for corner in model.box)
    operations = np.reshape([np.identity(4).ravel(), *settings.get("operations", ())], (-1, 4, 4))
    middles = operations[:, :3] @ (*((low + high) / 2)[:], 1)
    middle = (middles.min(axis=0) + middles.max(axis=0)) / 2
    spread = float(np.linalg.norm(middles - middle, axis=1).max())
    return Vector(middle.tolist()), (high - low).length / 2 + spread


def _settings(subject: LiveSubject) -> dict[str, Stored]:
    scale, curve = metres_per_unit(), subject.curve
    if subject.operations is not None:
        into = TO_GLTF @ Matrix.Scale(scale, 4)
        return {"operations": [numbers(into @ each @ into.inverted()) for each in subject.operations]}
    lengths = {"radius": curve.radius, "verticalRadius": curve.vertical_radius, **subject.size}
    settings: dict[str, Stored] = {name: number(length * scale) for name, length in lengths.items()}
    if is_screen(subject.root) and find_display(subject.root):
        settings["fit"] = PictureSettings(subject.root).fit
    return settings | {"amount": number(curve.amount), "keepRadius": curve.keep_radius}


def _video_refusal(obj: Object, subject: LiveSubject, engine: Engine) -> str | None:
    """Says why a screen's video can't play in an engine as it does here."""
    screen, display = PictureSettings(obj), sure(find_display(obj))
    image, corners = sure(display.image), np.array([(0.01, 0.02), (0.97, 0.99)])
    placing = [*screen.crop, *screen.tiling, *screen.offset, screen.picture_turn]
    is_plain = np.allclose(placing, (0, 0, 1, 1, 1, 1, 0, 0, 0))
    # Only a screen whose geometry the engine makes can be fitted there.
    is_fitted = bool(subject.size) or np.allclose(screen.picture_uv(corners), corners, atol=1e-3)
    if not engine.videos or obj != subject.root:
        return f"give it to a video player in {engine.label}"
    if image.source != "MOVIE" or source_path(image).suffix.lower() not in engine.videos:
        return f"{engine.label} plays only {' and '.join(engine.videos)} files"
    if not (is_plain and is_fitted):
        return "it is cropped, turned, tiled or fitted in a way that only Blender plays"
    tint = np.multiply(screen.color[:3], min(screen.brightness, 1))
    return None if np.allclose(tint, 1) else "it is tinted or dimmed"


def _copy_video(obj: Object, folder: Path) -> dict[str, Stored]:
    display = sure(find_display(obj))
    source = source_path(sure(display.image))
    copy = shutil.copyfile(source, folder / f"video{source.suffix.lower()}")
    return {"file": copy.name, "loop": display.playback.use_cyclic}


def _target(name: str, engine: Engine) -> Target:
    return Target(
        Object, name, f"{engine.label}, Live", engine.description, (),
        lambda obj, path, _: export_runtime(obj, path, name).notes,
        heading="Game Engine", has_place=False, stages_itself=True,
        refusal=lambda obj: None if runtime_root(obj) else f'"{obj.name}" is not a screen, a bent object or a mirror',
    )  # fmt: skip


TARGETS.extend(_target(name, engine) for name, engine in ENGINES.items())
