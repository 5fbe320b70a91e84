"""Makes new screens of each kind."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object

from ..blender.checks import is_local, require_editable
from ..blender.context import current, metres_per_unit, sure
from ..blender.hierarchy import new_object
from ..blender.meshes import mesh_of
from ..blender.scratch import claim, rollback
from ..core.errors import Angle, CurvedScreenError, Length, checked_flag, checked_number
from ..nodes.modifier import Inputs
from ..nodes.tree import TreeSpec
from ..picture.api import PictureSettings
from ..picture.material import assign_materials, cover
from ..screen.base_mesh import fill_base_mesh
from ..screen.groups.dome import DOME
from ..screen.groups.inputs import LARGEST_HINGE, MOST_PIXELS, SIDES, SMALLEST
from ..screen.groups.screen_mesh import OWN_MESH
from ..screen.groups.smooth import SCREEN
from ..screen.groups.wall import WALL
from ..screen.model import is_screen
from ..screen.uv_maps import follow_uv_map, unwrap_strip
from .api import Screen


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
    if sum(view is not None for view in (arc_angle, chord, depth)) > 1:
        raise CurvedScreenError("Give only one of arc_angle, chord and depth")
    views = {"diagonal": diagonal, "arc_angle": arc_angle, "chord": chord, "depth": depth}
    with _adding("CurvedScreen", SCREEN, shading) as screen:
        screen.width, screen.height, screen.thickness = width, height, thickness
        screen.radius, screen.radius_vertical = radius, radius_vertical
        screen.segments, screen.resolution = segments, resolution
        if preset is not None:
            screen.apply_preset(preset)
        screen.update({name: value for name, value in views.items() if value is not None})
    return screen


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
    standing: bool = False,
) -> Screen:
    """Add a wall of flat cabinets at the 3D cursor. `preset` stands in for the cabinet's figures."""
    with _adding("LEDWall", WALL, shading) as wall:
        wall.columns, wall.rows, wall.joint_angle, wall.standing = columns, rows, joint_angle, standing
        wall.cabinet_size, wall.cabinet_pixels, wall.thickness = cabinet_size, cabinet_pixels, thickness
        if preset is not None:
            wall.apply_preset(preset)
    return wall


def add_corner(
    left_width: float = 4.0,
    right_width: float = 4.0,
    angle: float = math.pi / 2,
    radius: float = 0.5,
    height: float = 3.0,
    *,
    inside: bool = False,
    pixels_down: int = 1080,
    shading: str = "UNLIT",
) -> Screen:
    """Add two flat faces that turn by `angle` round a corner of `radius`. The widths are those of the flat parts."""
    left, right = (
        checked_number(f"{side} width", width, SMALLEST, unit=Length)
        for side, width in zip(SIDES, (left_width, right_width), strict=True)
    )
    radius = checked_number("Radius", radius, 0, unit=Length)
    # A round corner may fold right back, as a phone does.
    angle = checked_number("Angle", angle, 0, math.pi if radius >= SMALLEST else LARGEST_HINGE, Angle)
    way = 1 if checked_flag("Inside", inside) else -1
    with _adding("Corner", SCREEN, shading) as screen:
        if angle * radius >= SMALLEST:
            screen.inputs.update({"Width": angle * radius, "Radius": way * radius, "Left Width": left})
        else:
            screen.inputs.update({"Width": left, "Radius": 0, "Right Hinge": way * angle})
        screen.inputs.update({"Right Width": right, "Height": height, "Resolution Y": pixels_down})
        screen.update({"segments": 32, "thickness": 0.01 / metres_per_unit()})
        across = screen.profile_at_rest().total_width / height * pixels_down
        # A movie needs an even width. From 1,000 pixels on, they stay square within 0.1%.
        step = 2 if across >= 1000 else 1
        screen.resolution = max(step * round(across / step), 1), pixels_down
    return screen


def add_dome(
    diameter: float = 12.0,
    aperture: float = math.pi,
    tilt: float = 0.0,
    resolution: int = 4096,
    *,
    shading: str = "UNLIT",
) -> Screen:
    """Add a dome whose sphere has its centre at the 3D cursor."""
    with _adding("Dome", DOME, shading) as dome:
        dome.update({"diameter": diameter, "aperture": aperture, "tilt": tilt})
        dome.update({"master_size" if np.isscalar(resolution) else "resolution": resolution})
    dome.both_sides = True
    return dome


def make_screen(obj: Object, resolution: tuple[int, int] | None = None, *, shading: str = "UNLIT") -> Screen:
    """Show a picture on a mesh, by its active UV map. A strip of quads that has none is unwrapped.

    Without a resolution, it has 1080 rows of square pixels.
    """
    mesh, shading = mesh_of(require_editable(obj)), PictureSettings.shading.checked(shading)
    if is_screen(obj):
        raise CurvedScreenError(f'"{obj.name}" is a screen already')
    if not mesh.polygons:
        raise CurvedScreenError(f'"{obj.name}" has no faces to show a picture on')
    if not obj.material_slots and not is_local(mesh):
        raise CurvedScreenError(
            f'The mesh of "{obj.name}" is linked, and has no material slot: make it local'
        )
    with rollback() as undo:
        if not mesh.uv_layers:
            unwrap_strip(obj, undo)
        inputs = Inputs.add(obj, OWN_MESH, {"UV Map": sure(mesh.uv_layers.active).name})
        undo.callback(obj.modifiers.remove, inputs.modifier)
        screen = Screen(obj)
        width, height = screen.size
        square = min(max(round(1080 * width / height), 1), MOST_PIXELS), 1080
        screen.resolution = square if resolution is None else resolution
        cover(obj, shading)
        follow_uv_map(inputs)
    return screen


@contextmanager
def _adding(name: str, spec: TreeSpec, shading: str) -> Iterator[Screen]:
    """Yields the screen for its settings, and then finishes it. A refused value leaves nothing behind."""
    shading = PictureSettings.shading.checked(shading)
    with rollback():
        obj = new_object(name, claim(bpy.data.meshes.new(name)))
        obj.location = current().scene.cursor.location
        screen = Screen(Inputs.add(obj, spec, {}).object, read_only=True)
        yield screen
        width, height = (screen.width, screen.height) if screen.has_flat_state else (screen.diameter,) * 2
        fill_base_mesh(mesh_of(obj), width, height, screen.segments if spec is SCREEN else 1)
        assign_materials(obj, shading)
        screen.read_only = False
