"""Reads Blender's preset files for monitors and cabinets: ours, and those that the user has saved."""

import ast
import math
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

import bpy

from ..blender.context import metres_per_unit
from ..core.errors import CurvedScreenError, checked_number, checked_numbers
from ..nodes.socket_spec import SocketSpec
from .cabinets import WallView, same_size
from .groups.inputs import MOST_PIXELS
from .kinds import SMOOTH_KIND, WALL_KIND
from .model import ScreenModel
from .sections import sections_of

# Blender looks in "presets" under this folder.
ROOT = Path(__file__).parents[1]
MONITORS, CABINETS = SMOOTH_KIND.presets, WALL_KIND.presets
# The figures of each kind of preset, and the inputs that they set.
FIGURES: dict[str, dict[str, tuple[str, ...]]] = {
    MONITORS: {"size_mm": ("Width", "Height"), "radius_mm": ("Radius",), "pixels": ("Resolution X", "Resolution Y")},
    CABINETS: {
        "size_mm": ("Cabinet Width", "Cabinet Height"),
        "thickness_mm": ("Thickness",),
        "pixels": ("Cabinet Pixels X", "Cabinet Pixels Y"),
        "joint_limits_degrees": ("Concave Limit", "Convex Limit"),
        "joint_step_degrees": ("Joint Step",),
        "model": ("Cabinet Model",),
        "weight_kg": ("Cabinet Weight",),
        "power_watts": ("Largest Power", "Typical Power"),
    },
}  # fmt: skip
# In metres. Monitors' data sheets give no thickness that would suit a slab.
_PANEL_THICKNESS = 0.01


def preset_files(subdir: str) -> dict[str, Path]:
    """Lists the preset files, by the names that Blender's menu shows."""
    folders = [ROOT / "presets" / subdir, *map(Path, bpy.utils.preset_paths(subdir))]
    paths = (path for folder in folders for path in sorted(folder.glob("*.py")))
    return {bpy.path.display_name(path.name, title_case=False): path for path in paths}


def find_preset(subdir: str, name: str) -> Path:
    """Finds a preset by any part of its name that no other has. A user's preset hides ours of its name."""
    files, wanted = preset_files(subdir), _plain(str(name))
    matches = [name] if str(name) in files else [known for known in files if _plain(known) == wanted][-1:]
    matches = matches or list({_plain(known): known for known in files if wanted in _plain(known)}.values())
    if len(matches) != 1:
        problem = "fits several presets" if matches else "is not a preset. There are"
        raise CurvedScreenError(f"{name!r} {problem}: {', '.join(matches or files)}")
    return files[matches[0]]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def apply_file(screen: ScreenModel, path: Path, *, keep_size: bool = False) -> None:
    """Applies a preset file. What it doesn't say of a cabinet is unknown, and not that of the last one.

    A wall keeps its columns and rows or, with `keep_size`, its size.
    """
    try:
        figures = {
            target.attr: ast.literal_eval(line.value)
            for line in ast.parse(path.read_bytes()).body
            if isinstance(line, ast.Assign) and isinstance(target := line.targets[0], ast.Attribute)
        }
    except (OSError, SyntaxError, ValueError) as error:
        raise CurvedScreenError(f'The preset "{path.stem}" can\'t be read: {error}') from error
    model = bpy.path.display_name(path.name, title_case=False)
    unknown = {"model": model, "weight_kg": 0, "power_watts": (0, 0), "joint_step_degrees": 0}
    with same_size(WallView(screen.object)) if keep_size and screen.is_wall else nullcontext():
        apply_figures(screen, {**unknown, **figures})


def _unit(name: str) -> float:
    """Returns the inputs' units in one of a figure's own, which ends its name."""
    units = {"mm": 0.001 / metres_per_unit(), "degrees": math.radians(1)}
    return units.get(name.rpartition("_")[2], 1)


def figure(screen: ScreenModel, name: str) -> object:
    """Reads one figure of a preset from the screen, or None if it has none. A monitor's are those of the centre."""
    if not (names := FIGURES.get(screen.kind_info.presets, {}).get(name)):
        return None
    values = [value if _unit(name) == 1 else value / _unit(name) for value in screen.inputs.read(*names)]
    if "Resolution X" in names:
        values[0] = round(values[0] * screen.width / screen.profile_at_rest().total_width)
    return values if len(values) == 2 else values[0]


def apply_figures(screen: ScreenModel, figures: Mapping[str, object]) -> None:
    values: dict[str, object] = {}
    for name, inputs in FIGURES.get(screen.kind_info.presets, {}).items():
        if name in figures:
            parts = checked_numbers(name, figures[name], 2) if len(inputs) == 2 else [figures[name]]
            scaled = (
                part if _unit(name) == 1 else checked_number(name, part) * _unit(name) for part in parts
            )
            values.update(zip(inputs, scaled, strict=True))
    if screen.is_wall:
        screen.inputs.update(values)
    else:
        _apply_monitor(screen, values)


def _apply_monitor(screen: ScreenModel, values: Mapping[str, object]) -> None:
    """Applies a monitor's figures to the centre, and to the sections of a rig that are like it."""
    checked, centre = screen.inputs.checked(values), (screen.width, screen.radius)
    outer = [section for section in sections_of(screen) if section.number]
    twins = [section for section in outer if math.isclose(section.width, centre[0], rel_tol=1e-3)]
    curved = [each for each in twins if math.isclose(each.radius, centre[1], rel_tol=1e-3)]
    if "Width" in checked and math.isclose(screen.thickness, _PANEL_THICKNESS, rel_tol=1e-6):
        checked["Thickness"] = _PANEL_THICKNESS / metres_per_unit()
    screen.inputs.update(checked)
    for name, sections in (("Width", twins), ("Radius", curved)):
        for section in sections:
            section.inputs[section.stored_name(SocketSpec(name))] = screen.inputs[name]
    if "Resolution X" in checked:
        across = round(checked["Resolution X"] * screen.profile_at_rest().total_width / screen.width)
        screen.inputs["Resolution X"] = min(across, MOST_PIXELS)
