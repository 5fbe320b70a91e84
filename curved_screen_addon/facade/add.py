"""Makes new screens and LED walls."""

import math
from collections.abc import Mapping
from typing import Any

import bpy

from ..core.errors import CurvedScreenError, checked_choice
from ..nodes.modifier import Inputs
from ..nodes.tree import TreeSpec
from ..picture.material import SHADINGS, dress
from ..screen.cage import fill_cage
from ..screen.groups.smooth import SCREEN
from ..screen.groups.wall import WALL
from .screen import Screen


def add_screen(
    width: float = 1.92,
    height: float = 1.08,
    radius: float | str = 2.0,
    radius_vertical: float = 0.0,
    thickness: float = 0.01,
    segments: int = 128,
    shading: str = "UNLIT",
    resolution: tuple[int, int] = (1920, 1080),
    *,
    diagonal: float | None = None,
    arc_angle: float | None = None,
    chord: float | None = None,
    depth: float | None = None,
    preset: str | None = None,
) -> Screen:
    """Add a screen at the 3D cursor.

    `preset` or `diagonal` stands in for the size, and `preset`, `arc_angle`, `chord` or `depth` for the radius.
    """
    if [arc_angle, chord, depth].count(None) < 2:
        raise CurvedScreenError("Give only one of arc_angle, chord and depth")
    settings = {
        "width": width,
        "height": height,
        "radius": radius,
        "radius_vertical": radius_vertical,
        "thickness": thickness,
        "segments": segments,
        "resolution": resolution,
    }
    views = {"diagonal": diagonal, "arc_angle": arc_angle, "chord": chord, "depth": depth}
    given = {name: value for name, value in views.items() if value is not None}
    return _add("CurvedScreen", SCREEN, shading, settings, preset, given)


def add_led_wall(
    columns: int = 20,
    rows: int = 8,
    cabinet_size: tuple[float, float] = (0.5, 0.5),
    cabinet_pixels: tuple[int, int] = (176, 176),
    joint_angle: float = math.radians(5),
    *,
    thickness: float = 0.09,
    shading: str = "UNLIT",
    preset: str | None = None,
) -> Screen:
    """Add a wall of flat cabinets at the 3D cursor. `preset` stands in for the cabinet's figures."""
    settings = {
        "columns": columns,
        "rows": rows,
        "cabinet_size": cabinet_size,
        "cabinet_pixels": cabinet_pixels,
        "joint_angle": joint_angle,
        "thickness": thickness,
    }
    return _add("LEDWall", WALL, shading, settings, preset, {})


def _add(
    name: str,
    spec: TreeSpec,
    shading: str,
    settings: Mapping[str, Any],
    preset: str | None,
    views: Mapping[str, Any],
) -> Screen:
    """A refused value leaves nothing behind."""
    shading = checked_choice("Shading", shading, SHADINGS)
    trees, cage = set(bpy.data.node_groups), bpy.data.meshes.new(name)
    obj: Any = bpy.data.objects.new(name, cage)
    try:
        screen = Screen(Inputs.add(obj, spec, {}).object)
        for setting, value in settings.items():
            setattr(screen, setting, value)
        if preset is not None:
            screen.apply_preset(preset)
        for setting, value in views.items():
            setattr(screen, setting, value)
    except CurvedScreenError:
        bpy.data.batch_remove([obj, cage, *set(bpy.data.node_groups) - trees])
        raise
    fill_cage(cage, screen.width, screen.height, 1 if screen.is_wall else screen.segments)
    context: Any = bpy.context
    obj.location = context.scene.cursor.location
    is_ours = not (context.collection.library or context.collection.override_library)
    (context.collection if is_ours else context.scene.collection).objects.link(obj)
    dress(screen, shading)
    return screen
