"""A stage's rows in the table of export targets. Every file has the scene's origin."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from ..blender.files import FilePath, absolute_path
from ..blender.scratch import temporary
from ..core.errors import CurvedScreenError
from ..export.cabinets import Columns, write_cabinets
from ..export.disguise import for_disguise, save_obj
from ..export.exporters import in_empty_scene
from ..export.gltf import write_gltf
from ..export.targets import TARGETS, Target, export, is_gltf_companion, targets_of
from ..screen.measures import Measures
from ..screen.model import is_wall
from .floor_plan import write_plan
from .maps import output_map, stage_map
from .members import Member
from .model import StageModel
from .resolume import write_preset
from .unreal import write_ndisplay_config
from .wiring import write_wiring

_CONTENTS = "show_contents.txt"
# Where each target lies in the show's folder.
_IN_SHOW = {
    "RESOLUME": "resolume.xml",
    "NDISPLAY": "unreal/stage.ndisplay",
    "DISGUISE": "disguise/stage.obj",
    "PIXEL_MAP": "pixel_maps/canvas.png",
    "CABINETS": "cabinets.csv",
    "PLAN": "plan.svg",
    "WIRING": "wiring.svg",
}


class _MeasuredOnce(StageModel):
    """A stage for the length of one export, which changes no screen."""

    @cached_property
    def members(self) -> list[Member]:
        return super().members


def export_stage(stage: StageModel, filepath: FilePath, name: str | None) -> Path:
    """Exports a stage. The crew must not load the mesh of a screen, or the map of an output, that is no more."""
    earlier = _listed_in(absolute_path(filepath))
    path = export(_MeasuredOnce(stage.objects[0]), filepath, name)
    for stale in sorted(earlier - _listed_in(absolute_path(filepath))):
        try:
            stale.unlink()
        except OSError as error:
            raise CurvedScreenError(f'"{stale}" is out of date, and can\'t be removed') from error
    return path


def _write_show(stage: StageModel, folder: Path) -> None:
    lines = ["Canvas: {} x {} pixels. Every file has the same origin.".format(*stage.canvas)]
    for name, relative in _IN_SHOW.items():
        target = targets_of(type(stage))[name]
        if not target.refusal(stage):
            before = _files_in(folder)
            (path := folder / relative).parent.mkdir(parents=True, exist_ok=True)
            target.write(stage, path, True)
            lines += ["", f"{target.label}: {target.description}", *sorted(_files_in(folder) - before)]
    (folder / _CONTENTS).write_text("\n".join([*lines, ""]), encoding="utf-8")


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _listed_in(folder: Path) -> set[Path]:
    """Lists the files that the last show in this folder wrote."""
    if not (contents := folder / _CONTENTS).is_file():
        return set()
    lines = contents.read_text("utf-8", "replace").splitlines()
    return {folder / name for name in _files_in(folder).intersection(lines)}


def _write_resolume(stage: StageModel, path: Path) -> None:
    write_preset(path, stage.canvas, stage.outputs())


def _write_disguise(stage: StageModel, path: Path) -> None:
    """Writes a mesh for each screen, as disguise takes them. The file with all of them is for checking their places."""
    with temporary():
        objects = {
            name: for_disguise(screen, name, in_place=True)
            for screen, name in zip(stage.screens, stage.file_names, strict=True)
        }
        with in_empty_scene():
            save_obj(list(objects.values()), path)
            for name, obj in objects.items():
                save_obj([obj], path.with_name(f"{path.stem}_{name}.obj"))


def _write_pixel_maps(stage: StageModel, path: Path) -> None:
    outputs = stage.outputs()
    canvas = stage_map(stage.members).draw()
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

    write_cabinets(list(cabling), path, in_place=True, extra=extra)


def _write_gltf(stage: StageModel, path: Path) -> None:
    write_gltf(stage.screens, path, in_place=True)


def _without_wall(stage: StageModel) -> str | None:
    return (
        None
        if any(map(is_wall, stage.objects))
        else "The stage has no LED wall, and so no cabinet list or wiring map"
    )


def _has_its_stem(path: Path, other: Path) -> bool:
    return other.name.startswith(f"{path.stem}_")


def _row(
    name: str,
    label: str,
    description: str,
    suffixes: tuple[str, ...],
    write: Callable[[StageModel, Path], None],
) -> Target:
    """Makes a stage's row. A stage is always written in place, and files that go with one have its stem."""
    return Target(
        StageModel, name, label, description, suffixes, lambda stage, path, _: write(stage, path),
        is_companion=_has_its_stem, has_place=False,
    )  # fmt: skip


TARGETS.extend([
    _row("SHOW", "Whole Show", "A folder with all of these but glTF", (), _write_show),
    _row("RESOLUME", "Resolume Preset", "Every output and slice, for Arena", (".xml",), _write_resolume),
    _row("NDISPLAY", "Unreal nDisplay", "The configuration and its meshes", (".ndisplay",), write_ndisplay_config),
    _row("DISGUISE", "disguise", "A mesh for each screen, in place", (".obj",), _write_disguise),
    _row("PIXEL_MAP", "Pixel Maps", "Of the canvas, and of each output", (".png",), _write_pixel_maps),
    _row("CABINETS", "Cabinet List", "With places, angles and ports", (".csv",), _write_cabinets)
    ._replace(refusal=_without_wall),
    _row("PLAN", "Plan", "Top view and elevation to scale, with floor marks and totals", (".svg",), write_plan),
    _row("WIRING", "Wiring Map", "The data runs, seen from behind", (".svg",), write_wiring)
    ._replace(refusal=_without_wall),
    _row("GLTF", "glTF", "All screens with their pictures", (".glb", ".gltf"), _write_gltf)
    ._replace(is_companion=is_gltf_companion),
])  # fmt: skip
