"""Reads Blender's preset files for monitors and cabinets: ours, and those that the user has saved."""

import ast
import math
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import CurvedScreenError, checked_number, checked_numbers
from ...host.scene import metres_per_unit
from ..model import ScreenModel

# Blender looks in "presets" under this folder.
ROOT = Path(__file__).parents[2]
MONITORS, CABINETS = "curved_screen/monitor", "curved_screen/cabinet"


def preset_files(subdir: str) -> dict[str, Path]:
    """By the names that Blender's menu shows."""
    folders = [ROOT / "presets" / subdir, *map(Path, bpy.utils.preset_paths(subdir))]
    paths = (path for folder in folders for path in sorted(folder.glob("*.py")))
    return {bpy.path.display_name(path.name, title_case=False): path for path in paths}


def read_preset(subdir: str, name: str) -> dict[str, Any]:
    """A preset's data-sheet figures. Any part of its name that no other has will do, in any letter case."""
    files = preset_files(subdir)
    wanted = _plain(str(name))
    matches = [known for known in files if _plain(known) == wanted]
    matches = matches or [known for known in files if wanted in _plain(known)]
    if len(matches) != 1:
        problem = "fits several presets" if matches else "is not a preset. There are"
        raise CurvedScreenError(f"{name!r} {problem}: {', '.join(matches or files)}")
    try:
        lines = ast.parse(files[matches[0]].read_bytes()).body
        return {
            target.attr: ast.literal_eval(line.value)
            for line in lines
            if isinstance(line, ast.Assign) and isinstance(target := line.targets[0], ast.Attribute)
        }
    except (OSError, SyntaxError, ValueError) as error:
        raise CurvedScreenError(f'The preset "{matches[0]}" can\'t be read: {error}') from error


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _sheet_inputs(is_wall: bool) -> dict[str, tuple[tuple[str, ...], float]]:
    """For each figure of a preset: the modifier inputs that it sets, and their units per one of its own."""
    millimetre = 0.001 / metres_per_unit()
    if is_wall:
        return {
            "size_mm": (("Cabinet Width", "Cabinet Height"), millimetre),
            "thickness_mm": (("Thickness",), millimetre),
            "pixels": (("Cabinet Pixels X", "Cabinet Pixels Y"), 1),
            "joint_limits_degrees": (("Concave Limit", "Convex Limit"), math.radians(1)),
        }
    return {
        "size_mm": (("Width", "Height"), millimetre),
        "radius_mm": (("Radius",), millimetre),
        "pixels": (("Resolution X", "Resolution Y"), 1),
    }


def figure(screen: ScreenModel, name: str) -> Any:
    if name not in (known := _sheet_inputs(screen.is_wall)):
        raise CurvedScreenError(f'"{screen.object.name}" has no figure {name}')
    names, unit = known[name]
    numbers = [
        value if unit == 1 and isinstance(value, int) else value / unit
        for value in screen.inputs.read(*names)
    ]
    return numbers if len(numbers) == 2 else numbers[0]


def apply_figures(screen: ScreenModel, figures: dict[str, Any]) -> None:
    values: dict[str, float] = {}
    for name, (inputs, unit) in _sheet_inputs(screen.is_wall).items():
        if name in figures:
            numbers = checked_numbers(name, figures[name], 2) if len(inputs) == 2 else [figures[name]]
            values.update(
                zip(inputs, (checked_number(name, number) * unit for number in numbers), strict=True)
            )
    screen.inputs.update(values)


def apply_preset(screen: ScreenModel, name: str) -> None:
    apply_figures(screen, read_preset(CABINETS if screen.is_wall else MONITORS, name))
