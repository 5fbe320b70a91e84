"""A stage's rows in the table of export targets. Every file has the scene's origin."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..add.api import Screen
from ..blender.context import metres_per_unit, progress
from ..blender.scratch import temporary
from ..core.arrays import Array
from ..core.canvas import Rect
from ..export.cabinets import Columns, cabinet_columns, require_countable, write_table
from ..export.disguise import for_disguise, require_few_vertices, save_obj
from ..export.exporters import in_empty_scene
from ..export.gltf import is_gltf_companion, write_gltf
from ..export.sheets import display_sheet, display_sheets, uv_of
from ..export.targets import TARGETS, Target
from ..screen.model import is_wall
from .drawings import write_plan, write_wiring
from .maps import full_maps, template
from .members import Member
from .model import FrozenStage, StageModel
from .resolume import write_preset
from .unreal import write_ndisplay

_CONTENTS = "show_contents.txt"
# The most samples a side that tell where a display without cabinets is lit.
_FINEST = 1024

Write = Callable[[StageModel, Path], None]


def _write_show(stage: StageModel, folder: Path) -> None:
    parts = dict(_parts_of_show(stage))
    # What can be refused is, before the long work.
    ports = sum(map(len, stage.patch.ports.values()))
    for screen in stage.screens if "DISGUISE" in parts else ():
        require_few_vertices(screen)
    lines = [
        f"Revision {stage.revision}. Every file has the same origin.",
        "Canvas: {} x {} pixels.".format(*stage.canvas),
        "Outputs: {} of {} x {} pixels.".format(len(stage.patch.by_output), *stage.output_size),
        f"Data ports: {ports}.",
    ]
    with progress() as show:
        for done, (name, relative) in enumerate(parts.items()):
            show(done / len(parts))
            label, description, _, write = _PARTS[name]
            before = _files_in(folder)
            (path := folder / relative).parent.mkdir(parents=True, exist_ok=True)
            write(stage, path)
            lines += ["", f"{label}: {description}", *sorted(_files_in(folder) - before)]
    (folder / _CONTENTS).write_text("\n".join([*lines, ""]), encoding="utf-8")


def _parts_of_show(stage: StageModel) -> Iterator[tuple[str, str]]:
    """Yields each target that the show has, and where it lies in the folder."""
    servers = {
        "RESOLUME": "resolume.xml",
        "NDISPLAY": "unreal/stage.ndisplay",
        "DISGUISE": "disguise/stage.obj",
    }
    yield from (each for each in servers.items() if stage.media_server in ("ALL", each[0]))
    yield "PIXEL_MAP", "pixel_maps/canvas.png"
    if stage.layout == "AUDIENCE":
        yield "TEMPLATE", "template.png"
    yield "PLAN", "plan.svg"
    if stage.walls:
        yield from (("CABINETS", "cabinets.csv"), ("WIRING", "wiring.svg"))


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _listed_in(folder: Path) -> list[Path]:
    """Lists the files of a show that version 2.0 wrote, whose only list is its table of contents."""
    if not (contents := folder / _CONTENTS).is_file():
        return []
    lines = contents.read_text("utf-8-sig", "replace").splitlines()
    if not any(line.endswith("Every file has the same origin.") for line in lines[:1]):
        return []
    return [contents, *(folder / name for name in _files_in(folder).intersection(lines))]


def _write_disguise(stage: StageModel, path: Path) -> None:
    """Writes a mesh for each screen, as disguise takes them. The file with all of them is for checking their places."""
    for screen in (screens := stage.screens):
        require_few_vertices(screen)
    with temporary():
        meshes = display_sheets(stage.orientations, in_place=True, scale=metres_per_unit())
        names = stage.file_names
        objects = dict(zip(names, map(for_disguise, screens, meshes, names), strict=True))
        with in_empty_scene():
            save_obj(list(objects.values()), path)
            for name, obj in objects.items():
                save_obj([obj], path.with_name(f"{path.stem}_{name}.obj"))


def _write_pixel_maps(stage: StageModel, path: Path) -> None:
    for number, raster in enumerate(full_maps(stage.canvas, stage.patch)):
        (path.with_name(f"{path.stem}_output_{number}.png") if number else path).write_bytes(raster.png())


def _write_template(stage: StageModel, path: Path) -> None:
    path.write_bytes(template(stage.canvas, {each.feed: _lit(each) for each in stage.members}).png())
    write_table(list(map(_region_row, stage.members)), path.with_name(f"{path.stem}_regions.csv"))


def _lit(member: Member) -> Array:
    """Says where a screen has pixels, in rows from the top."""
    screen = Screen(member.object)
    if screen.is_wall or (screen.is_smooth and not screen.corner_radius):
        return member.feed.present
    columns, rows = (min(side, _FINEST) for side in member.pixels)
    u, v = np.meshgrid((np.arange(columns) + 0.5) / columns, 1 - (np.arange(rows) + 0.5) / rows)
    return screen.ideal().covers(np.column_stack([u.ravel(), v.ravel()])).reshape(rows, columns)


def _region_row(member: Member) -> Columns:
    screen, own = Screen(member.object), Rect(0, 0, *member.pixels)
    pitches = np.divide(screen.size, member.pixels) * metres_per_unit()
    if screen.is_own_mesh:
        # It may use only a part of its picture.
        uv = (uv_of(display_sheet(screen, in_place=True)).clip(0, 1) * (1, -1) + (0, 1)) * member.pixels
        own = Rect(*np.rint([*uv.min(axis=0), *np.ptp(uv, axis=0)]).astype(int).tolist())
    (width, height), region = (own[2:] * pitches).tolist(), member.feed.on_canvas(own)
    row = {"screen": member.object.name, **region._asdict(), "turn_degrees": 90 * member.feed.turn}
    row |= {"pixel_width": own.width, "pixel_height": own.height, "width_m": width, "height_m": height}
    row["pitch_mm"] = float(pitches[0] * 1000)
    return {heading: [value] for heading, value in row.items()}


def _write_cabinets(stage: StageModel, path: Path) -> None:
    tables = []
    for wall, feed in zip(stage.walls, stage.patch.ports, strict=True):
        own = cabinet_columns(wall, in_place=True)
        tables.append({**own, "screen": [feed.name] * len(own["name"]), **stage.patch.cabinets(feed)})
    write_table(tables, path)


def _without_wall(stage: StageModel) -> str | None:
    if any(map(is_wall, stage.objects)):
        return None
    return "The stage has no LED wall, and so no cabinet list or wiring map"


def _row(name: str, label: str, description: str, suffixes: tuple[str, ...], write: Write) -> Target:
    """Makes a stage's row. A stage is always written in place."""

    def measure_and_write(stage: StageModel, path: Path, in_place: bool) -> None:
        once = FrozenStage(stage.objects[0])
        require_countable(once.walls)
        write(once, path)

    row = Target(StageModel, name, label, description, suffixes, measure_and_write, "Stage")
    row = row._replace(has_place=False, keeps_list=True, listed_before=_listed_in)
    return row._replace(refusal=_without_wall) if name in ("CABINETS", "WIRING") else row


_PARTS: dict[str, tuple[str, str, tuple[str, ...], Write]] = {
    "SHOW": ("Whole Show", "A folder for the media server and the crew", (), _write_show),
    "RESOLUME": ("Resolume Preset", "Every output and slice, for Arena", (".xml",), write_preset),
    "NDISPLAY": ("Unreal nDisplay", "The configuration and its meshes", (".ndisplay", ".fbx"), write_ndisplay),
    "DISGUISE": ("disguise", "A mesh for each screen, in place", (".obj",), _write_disguise),
    "PIXEL_MAP": ("Pixel Maps", "Of the canvas, and of each output", (".png",), _write_pixel_maps),
    "TEMPLATE": ("Template", "For designers: clear where there are no LEDs, with a table", (".png",), _write_template),
    "CABINETS": ("Cabinet List", "With places, angles, outputs and ports", (".csv",), _write_cabinets),
    "PLAN": ("Plan", "A3 sheets to scale, with floor marks and loads", (".svg",), write_plan),
    "WIRING": ("Wiring Map", "The data runs, seen from behind", (".svg",), write_wiring),
}  # fmt: skip
TARGETS.extend(_row(name, *part) for name, part in _PARTS.items())
TARGETS.append(
    Target(
        StageModel, "GLTF", "glTF", "All screens with their pictures", (".glb", ".gltf"),
        lambda stage, path, _: write_gltf(stage.screens, path, in_place=True), "Stage",
        is_companion=is_gltf_companion, has_place=False,
    )
)  # fmt: skip
