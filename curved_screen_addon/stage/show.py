"""The table of what a stage can be exported as. Every file has the scene's origin."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..blender.files import FilePath, absolute_path, staged
from ..blender.scratch import temporary
from ..core.errors import CurvedScreenError, checked_choice
from ..export.cabinets import Columns, write_cabinets
from ..export.disguise import for_disguise, save_obj
from ..export.exporters import in_empty_scene
from ..export.targets import export_screens
from ..screen.measures import Measures
from .floor_plan import write_plan
from .maps import MapRegion, StageMap, output_map
from .model import StageModel
from .reconcile import held
from .resolume import write_preset
from .unreal import write_ndisplay
from .wiring import write_wiring

_CONTENTS = "show_contents.txt"


class Target(NamedTuple):
    """`in_show` is its path in the show's folder. Files that go with it start with its stem and an underscore."""

    label: str
    description: str
    in_show: str
    write: Callable[[StageModel, Path], None]
    needs_wall: bool = False

    @property
    def suffix(self) -> str:
        return Path(self.in_show).suffix


def _write_show(stage: StageModel, folder: Path) -> None:
    lines = ["Canvas: {} x {} pixels. Every file has the same origin.".format(*stage.canvas)]
    for target in TARGETS.values():
        if target.in_show and (stage.walls or not target.needs_wall):
            before = _files_in(folder)
            (path := folder / target.in_show).parent.mkdir(parents=True, exist_ok=True)
            target.write(stage, path)
            lines += ["", f"{target.label}: {target.description}", *sorted(_files_in(folder) - before)]
    (folder / _CONTENTS).write_text("\n".join([*lines, ""]), encoding="utf-8")


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _listed_in(folder: Path) -> set[str]:
    """The files that the last show in this folder wrote."""
    if not (contents := folder / _CONTENTS).is_file():
        return set()
    return _files_in(folder).intersection(contents.read_text("utf-8", "replace").splitlines())


def _write_resolume(stage: StageModel, path: Path) -> None:
    write_preset(path, stage.canvas, stage.outputs())


def _write_disguise(stage: StageModel, path: Path) -> None:
    """disguise takes a mesh for each screen. The file with all of them is for checking their places."""
    with temporary():
        objects = {
            name: for_disguise(screen, name, True)
            for screen, name in zip(stage.screens, stage.file_names, strict=True)
        }
        with in_empty_scene():
            save_obj(list(objects.values()), path)
            for name, obj in objects.items():
                save_obj([obj], path.with_name(f"{path.stem}_{name}.obj"))


def _write_pixel_maps(stage: StageModel, path: Path) -> None:
    outputs = stage.outputs()
    canvas = StageMap(stage.canvas, tuple(map(MapRegion.of, stage.members))).draw()
    path.write_bytes(canvas.png())
    for number, output in enumerate(outputs, 1):
        path.with_name(f"{path.stem}_output_{number}.png").write_bytes(output_map(canvas, output).png())


def _write_cabinets(stage: StageModel, path: Path) -> None:
    cabling, regions = stage.cabling(), {each.object: each.region for each in stage.members}
    runs = {wall.object: ports for wall, ports in cabling.items()}

    def extra(wall: Measures) -> Columns:
        cabinets, region, (across, down) = wall.cabinets, regions[wall.object], wall.cabinet_pixels
        places = {
            at: (port, place) for port, run in runs[wall.object].items() for place, at in enumerate(run, 1)
        }
        ports, order = zip(
            *(places[at] for at in zip(cabinets.column.tolist(), cabinets.row.tolist(), strict=True)),
            strict=True,
        )
        return {
            "screen": [wall.object.name] * len(ports),
            "canvas_x": (region.x + (cabinets.column - 1) * across).tolist(),
            "canvas_y": (region.y + (cabinets.row - 1) * down).tolist(),
            "port": ports,
            "place_in_run": order,
        }

    write_cabinets(list(cabling), path, True, extra)


TARGETS = {
    "SHOW": Target("Whole Show", "A folder with all of these", "", _write_show),
    "RESOLUME": Target("Resolume Preset", "Every output and slice, for Arena", "resolume.xml", _write_resolume),
    "NDISPLAY": Target("Unreal nDisplay", "The configuration and its meshes", "unreal/stage.ndisplay", write_ndisplay),
    "DISGUISE": Target("disguise", "A mesh for each screen, in place", "disguise/stage.obj", _write_disguise),
    "PIXEL_MAP": Target("Pixel Maps", "Of the canvas, and of each output", "pixel_maps/canvas.png", _write_pixel_maps),
    "CABINETS": Target("Cabinet List", "With places, angles and ports", "cabinets.csv", _write_cabinets, True),
    "PLAN": Target("Plan", "Top view and elevation to scale, with floor marks and totals", "plan.svg", write_plan),
    "WIRING": Target("Wiring Map", "The data runs, seen from behind", "wiring.svg", write_wiring, True),
}  # fmt: skip


def export_stage(stage: StageModel, filepath: FilePath, name: str | None) -> Path:
    path = absolute_path(filepath)
    by_suffix = {each.suffix: key for key, each in reversed(TARGETS.items()) if each.suffix}
    known = {**by_suffix, ".glb": "GLTF", ".gltf": "GLTF", ".fbx": "NDISPLAY"}.get(path.suffix.lower())
    name = (known or "SHOW") if name is None else checked_choice("Target", name, (*TARGETS, "GLTF"))
    if name == "GLTF" or (name, path.suffix.lower()) == ("NDISPLAY", ".fbx"):
        return export_screens(stage.screens, filepath, name, True)
    target = TARGETS[name]
    if target.needs_wall and not stage.walls:
        raise CurvedScreenError(f"The stage has no LED wall, and so no {target.label.lower()}")
    if not path.name or (target.suffix and str(filepath).endswith(("/", "\\"))):
        raise CurvedScreenError(f'"{path}" is a folder: give the file a name')
    if target.suffix and path.suffix.lower() != target.suffix:
        path = path.with_name((path.stem if known else path.name) + target.suffix)
    is_again, earlier = path.exists(), _listed_in(path)
    # What lies beside the file is only ours if that is.
    with (
        held(),
        staged(
            path, lambda old: old.is_relative_to(path) or (is_again and old.name.startswith(f"{path.stem}_"))
        ) as draft,
    ):
        target.write(stage, draft)
    # The crew would load the mesh of a screen, or the map of an output, that is no more.
    for stale in earlier - _listed_in(path):
        try:
            (path / stale).unlink()
        except OSError as error:
            raise CurvedScreenError(f'"{path / stale}" is out of date, and can\'t be removed') from error
    return path
